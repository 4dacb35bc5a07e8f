"""Rarer places of secrets, each beside harmless text that looks much like it."""

import pytest

from misakanet.redaction.redact import MARK, redact

DRAWN = "q7ZkV2xHn9RbT4wLc8Jd"
PHRASE = "correct.horse.battery.staple"


def assert_only_the_value_goes(place, value):
    assert redact(place.replace("@@", value)) == (place.replace("@@", MARK), 1)


@pytest.mark.parametrize(
    "place",
    [
        "key=@@",
        "Authorization: key=@@",
        "Name  : DB_PASSWORD\nValue : @@",
        "db_password,@@\nport,5432",
        '"DB_PASSWORD";"@@"\n',
        "Master password ........ @@",
        "Enter passphrase for key '/home/me/.ssh/id': @@",
        "Enter password for user root (not shown): @@",
        "Backup codes: @@",
        "WEBHOOK_SIGNING=@@",
        'encrypt = "@@"',
        "curl -d code=@@ https://example.com",
        "code_verifier=@@&grant_type=authorization_code",
        "https://example.com/back?oauth_verifier=@@",
        "https://example.com/back?SAMLResponse=@@",
        "Get https://example.com/file?t=@@.",
        "https://example.com/a.mp4?md5=@@&expires=1712345678",
        "https://example.com/a?hdnts=acl=/*~hmac=@@",
        "https://example.com/reset-password/@@",
        "[Join](https://example.com/invite/@@)",
        'cookies = {"theme": "dark", "who": "@@"}',
        "signtool sign /f a.pfx /p @@ a.exe",
        "dotnet nuget push a.nupkg -k @@ -s feed",
        "dotnet user-secrets set Mail @@",
        "gh secret set DEPLOY --body @@",
        "db2 connect to shop user app using @@",
        "useradd -p @@ bob",
        "rclone obscure @@",
    ],
)
def test_a_random_value_goes(place):
    assert_only_the_value_goes(place, DRAWN)


@pytest.mark.parametrize("place", ["api_key = @@", "password: @@", "CI_TOKEN=@@", 'secret = "@@"'])
def test_a_dotted_passphrase_goes(place):
    assert_only_the_value_goes(place, PHRASE)


@pytest.mark.parametrize("value", ["ckRG[^Oxb9bID7Wf", "[^%7LckgYR<X"])
def test_a_password_is_no_regular_expression_for_one_open_bracket(value):
    assert_only_the_value_goes('"password": "@@"', value)


def test_a_word_after_a_gap_goes_if_no_command_follows():
    assert_only_the_value_goes("PASSWORD= @@ # for staging", "hunter2")


@pytest.mark.parametrize(
    "place", ['private_key = "@@"', "serve --SECRET_KEY @@", "serve --api-key @@ -v"]
)
def test_a_made_up_key_goes(place):
    assert_only_the_value_goes(place, "my-s3cret-value")


@pytest.mark.parametrize(
    "text",
    [
        "PASSWORD= python3 app.py",
        "secret: Base64String",
        "password: varchar_255",
        "Authentication failed for password: SQL30082N",
        "Login failed, password: ERR_AUTH_42",
        '"showPassword": "Anzeigen"',
        '"confirm_password": "Confirmer"',
        "System.Core, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089",
        "grep -o 'password=[^ ]*' app.log",
        "api_key = self.client.vendor.login",
        "api_key = project.settings.vendor.login",
        "token: entity.other.attribute.python",
        "MESSAGE_KEY=errors.form.email.invalid",
        "key: 9f86d081884c7d659a2feaa0c55ad015",
        f"key: Linux-node-{DRAWN}",
        f"https://example.com/watch?v={DRAWN}&t=1712345678901234",
        "https://example.com/a.zip?md5=9f86d081884c7d659a2feaa0c55ad015",
        "https://example.com/docs/webhooks/verifying-signatures-v2",
        "dotnet user-secrets set Logging:Level Debug",
        "gh secret set REGION --body eu-west-1",
    ],
)
def test_harmless_text_stays(text):
    assert redact(text) == (text, 0)
