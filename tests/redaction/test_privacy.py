import pytest

from misakanet.redaction.privacy import Identity, anonymise


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("open '/home/kim/app/a.db'", "open '~/app/a.db'"),
        ("/Users/lee.wu/x: owned by lee.wu", "~/x: owned by <user>"),
        (r"C:\Users\Ann Li\app\a.exe", r"~\app\a.exe"),
        ("/mnt/c/Users/kim/x and file:///home/kim/y", "~/x and file://~/y"),
        ("/data/u/maria/.cache is full", "~/.cache is full"),
        ('role "maria" does not exist', 'role "<user>" does not exist'),
        ("denied to jo.k+ci@corp.example.com.", "denied to <email>."),
        ("tom@build-3: Permission denied", "<user>@build-3: Permission denied"),
        ("/home/dev/a: npm run dev > /dev/null", "~/a: npm run dev > /dev/null"),
        ("错误：无法发送邮件给jo@corp.example请检查", "错误：无法发送邮件给<email>请检查"),
        ("找不到文件/home/kim/a，用户kim没有权限", "找不到文件~/a，用户<user>没有权限"),
        ("目录/data/u/maria/x 或 /home/张三/y", "目录~/x 或 ~/y"),
        (
            "mysql -ukim shop: denied for user 'kim'",
            "mysql -u<user> shop: denied for user '<user>'",
        ),
        ("psql -U lee; GET /?f=%2Fhome%2Fann", "psql -U <user>; GET /?f=%2Fhome%2F<user>"),
        ("git push -u origin main && psql -U postgres", None),
        ("git@github.com: left-pad@1.2.3 mariadb src/home/page.tsx", None),
    ],
)
def test_nothing_personal_is_left(text, expected):
    assert anonymise(text, Identity("/data/u/maria", "maria")) == (expected or text)
