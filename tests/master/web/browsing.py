"""What a person does in a browser."""

PHONE = {"width": 360, "height": 740}


def new_page(browser, **options):
    page = browser.new_context(**{"locale": "en-US"} | options).new_page()
    page.context.set_default_timeout(120_000)
    return page


def signed_in(browser, hub, path="", **options):
    page = new_page(browser, **options)
    page.goto(hub.server.login_link())
    page.goto(f"{hub.url}/ui{path}")
    return page


def press(page, name, role="button"):
    """Click, and wait for the page that follows."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def follow(page, name):
    press(page, name, "link")


def act(page, verb, button, **typed):
    """Open one of a lesson's forms, fill in the fields with these names, and send it."""
    form = page.locator(f".actions > details:has([name=verb][value={verb}])")
    form.locator("> summary").click()
    for name, text in typed.items():
        form.locator(f"[name={name}]").fill(text)
    press(page, button)


def said(page):
    """The notice at the top."""
    return page.locator("main > [role]").first.inner_text()


def titles(page):
    return page.locator(".results a.title").all_inner_texts()
