"""Token-like strings are built at run time, so that no scanner finds one in this file."""

import base64
import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet.model import frontmatter
from misakanet.redaction.redact import find_secrets, redact

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


def noise(length, letters=ALNUM, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(letters, k=length))


UUID = "-".join(noise(size, HEX, seed) for seed, size in enumerate((8, 4, 4, 4, 12)))
COMMIT = noise(40, HEX)
RANDOM = noise(32)
CHOSEN = "Tr0ub4" + "dor&3x"
WORDS = "swordfish" + "taco"
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = [*(noise(64, ALNUM + "+/", seed) for seed in range(4)), noise(10) + "=="]

TOKENS = [
    ("GitHub token", "ghp" + "_" + noise(36)),
    ("GitHub token", "ghs" + "_" + "a" * 36),
    ("GitHub token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "glpat" + "-" + noise(20)),
    ("OpenAI-style key", "sk" + "-" + noise(48)),
    ("OpenAI-style key", "sk" + "-" + noise(32, HEX)),
    ("OpenAI-style key", "sk" + "-proj-" + noise(20) + "_" + noise(90, ALNUM + "-_")),
    ("Anthropic key", "sk" + "-ant-api03-" + noise(93, ALNUM + "-_") + "AA"),
    ("AWS access key", "AK" + "IA" + noise(16, UPPER)),
    ("Google API key", "AI" + "za" + noise(35)),
    ("Slack token", "xox" + "b-" + noise(12, string.digits) + "-" + noise(24)),
    ("Stripe key", "sk" + "_live_" + noise(24)),
    ("npm token", "npm" + "_" + noise(36)),
    ("PyPI token", "pypi" + "-AgEIcHlwaS5vcmc" + noise(60)),
    ("Hugging Face token", "hf" + "_" + noise(34, string.ascii_letters)),
    ("JWT", "ey" + "J" + noise(30) + ".ey" + "J" + noise(60) + "." + noise(43)),
    ("Aliyun access key", "LT" + "AI" + noise(20)),
    ("Tencent Cloud key", "AK" + "ID" + noise(32)),
    ("Telegram bot token", noise(10, string.digits) + ":A" + "A" + noise(33)),
    ("Feishu token", "t" + "-g104" + noise(36)),
    ("Feishu token", "u" + "-" + noise(44)),
    ("hub token", "msk" + "_" + noise(64, HEX)),
    ("API token", "gsk" + "_" + noise(52)),
]

IN_CONTEXT = [
    ("https://open.feishu.cn/open-apis/bot/v2/hook/@@", UUID),
    ("发到https://open.larksuite.com/open-apis/bot/v2/hook/@@即可", UUID),
    ("https://hooks.slack.com/services/@@", f"T{noise(8, UPPER)}/B{noise(9, UPPER)}/{noise(24)}"),
    ("https://oapi.dingtalk.com/robot/send?access_token=@@&timestamp=1", noise(64, HEX)),
    ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=@@", UUID),
    ("https://discord.com/api/webhooks/123456789012345678/@@", noise(68)),
    ("postgres://app:@@@db.internal:5432/app", CHOSEN),
    ("postgres://app:@@@db.internal/app", WORDS),
    ("redis://:@@@cache:6379", "p@ss" + "w0rd"),
    ("https://@@@git.internal/kb.git", COMMIT),
    ("app:@@@tcp(db:3306)/app", CHOSEN),
    ("export FEISHU_APP_SECRET=@@", RANDOM),
    ("export DB_PASSWORD=@@ && run", WORDS),
    ("DB_PASS='@@'", "a#b" + "$c 9"),
    ("[client]\npassword=@@\n", WORDS),
    ("JWT_SECRET=@@", WORDS + "s"),
    ("GITEA_TOKEN=@@", COMMIT),
    ("ARK_API_KEY=@@", UUID),
    ("MAPS_KEY=@@", RANDOM),
    ("aws_secret_access_key = @@", noise(13) + "/" + noise(7) + "/" + noise(18)),
    ("aws configure set aws_secret_access_key @@", noise(40)),
    ('{"app_id": "cli_a1b2c3d4e5f6", "app_secret": "@@"}', RANDOM),
    ('{"tenant_access_token":"@@","expire":7200}', RANDOM),
    (r'-d "{\"password\": \"@@\"}"', CHOSEN),
    ('{"password": "@@"}', r"ab\"c" + r"d\\9x"),
    ('password = "@@"', "correct horse " + "battery staple"),
    ("db:\n  password: @@\n  port: 5432", WORDS),
    ("- name: DB_PASSWORD\n  value: @@", WORDS),
    ("feishu:\n  encrypt_key: @@  # from the console", RANDOM),
    ('api_key: str = "@@"', RANDOM),
    ('os.environ["API_KEY"] = "@@"', RANDOM),
    ('os.getenv("API_TOKEN", "@@")', RANDOM),
    ("const clientSecret = '@@';", RANDOM),
    ("<password>@@</password>", WORDS),
    ("Server=db;Password=@@;Database=app", WORDS),
    ("https://host/api?access_token=@@&page=2", RANDOM),
    ("//npm.internal/:_authToken=@@", UUID),
    ("tool --password @@ --verbose", CHOSEN),
    ("tool --password=@@", WORDS),
    ("tool --api-key @@", COMMIT),
    ("mysql -u root -p@@ app", CHOSEN),
    ("sshpass -p '@@' ssh host", CHOSEN),
    ("redis-cli -h cache -a @@ ping", CHOSEN),
    ("curl -u admin:@@ https://host", CHOSEN),
    ("machine host login me password @@", CHOSEN),
    ("CREATE USER app IDENTIFIED BY '@@';", CHOSEN),
    ("ALTER ROLE app PASSWORD '@@';", WORDS),
    ("The password is @@.", CHOSEN),
    ("**App Secret**: `@@`", RANDOM),
    ("| App Secret | @@ |", RANDOM),
    ("数据库密码：@@，请勿外传", CHOSEN),
    ("密码是@@然后登录", "8675" + "3091"),
    ("应用密钥为@@。", RANDOM),
    ("飞书的app_secret是@@啊", RANDOM),
    ("İİİ token=@@", RANDOM),
    ('curl -H "Authorization: Bearer @@" https://host', RANDOM),
    ("Authorization: token @@", COMMIT),
    ("Authorization: Basic @@", base64.b64encode(f"me:{CHOSEN}".encode()).decode()),
    ("headers = {'X-Api-Key': '@@'}", RANDOM),
    ("Cookie: sessionid=@@; theme=dark", RANDOM),
    ('{"password": "@@"}', WORDS.capitalize()),
    ("SECRET_KEY=@@", WORDS),
    ("define('DB_PASSWORD', '@@');", "hunter" + "22"),
    ("Sign in as admin with password @@ first", "hunter" + "22"),
    ("tool --password '@@'", WORDS),
    ('A 5" disk, password: "@@"', CHOSEN),
    ("INSERT INTO users (name, password) VALUES ('me', '@@');", CHOSEN),
    ("{&quot;password&quot;:&quot;@@&quot;}", RANDOM),
    ("sonar.login=@@", COMMIT),
    ("Your new API key is:\n\n    @@", COMMIT),
    ("token=@@ expired", noise(3000)),
    ('token="@@" expired', noise(3000)),
]

HARMLESS = [
    "ghp_xxxx, ghp_" + "x" * 36 + ", sk-xxx, sk-..., <TOKEN>, AKIA*",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "sk-your-openai-api-key-goes-here-123456",
    f"Fixed in {COMMIT}, request {UUID}, image sha256:{noise(64, HEX)}",
    f"the commit that rotated the token {COMMIT}",
    f"idempotency_key: {UUID}\ncache-key: {COMMIT}\nkey: {RANDOM}\npage_token={RANDOM}",
    f"doc_token = '{RANDOM}'; PUBLIC_KEY={RANDOM}",
    f"git checkout task-{COMMIT} disk-{UUID} t-{UUID}",
    "pip install sk-learn-extra-estimators-for-python3",
    "GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    "PASSWORD=$DB_PASSWORD1 TOKEN=%API_TOKEN% SECRET=$(cat /run/secrets/s3)",
    "POSTGRES_PASSWORD=${POSTGRES_PASSWORD:-postgres} X=${PASSWORD:?required}",
    "POSTGRES_PASSWORD=postgres",
    "The [OAuth client](https://docs.modelcontextprotocol.invalid/v2/client/) signs in.",
    'META_KEY = "io.modelcontextprotocol/subscriptionId"',
    "PWD=/home/user1/project2 OLDPWD=/tmp",
    "token = os.environ['FEISHU_TOKEN']",
    "password = base64.b64decode(raw)",
    "connect(password=db_password, token=self.oauth2_token, secret=settings.S3_SECRET)",
    "password = form.password1\npassword=password2",
    "password: process.env.DB_PASSWORD,",
    "password: string\npassword: SecretStr\npassword: Optional[str] = None\npassword: required",
    'if password == "" or token != expected_token_v2:',
    '{"password": "Password must have 8 characters", "token": null, "max_tokens": 4096000}',
    'password = "your_password_here"; secret = "********"; api_key="changeme123"',
    'api_key="lm-studio"; token="<|endoftext|>"',
    "secret: tls-cert-2024\nexistingSecret: app-db-credentials",
    "private_key: ~/.ssh/id_ed25519\nprivate_key = server2.pem",
    "The password is base64-encoded, and the token is 128-bit. Password: SHA-256 with a salt.",
    "FATAL: password authentication failed for user app1",
    "second pass: 1200ms; bypass=route66a",
    "密码是 UTF-8 编码的，密钥：请联系管理员，密码：<你的密码>",
    "docker login --password-stdin; mysql -u root -p app_db1; docker run -u 1000:1000 curl",
    "https://user:password@host https://oauth2:<PAT>@host https://u:${PW}@host",
    "https://USERNAME:TOKEN@github.com ssh://git@host:2222/kb http://host:8080?to=a@b.org",
    "Authorization: Bearer $TOKEN, Authorization: Bearer {token}, Bearer authentication",
    "Authorization: Basic " + base64.b64encode(b"user:password").decode(),
    "https://open.feishu.cn/open-apis/bot/v2/hook/xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx",
    f"The file must begin with {BEGIN} and end with {END}.",
    f"{BEGIN}\n...\n{END}",
    f"{BEGIN}\nMIIEpAIBAAKCAQEA...\n{END}",
    "-----BEGIN PUBLIC KEY-----\n" + "\n".join(KEY_LINES) + "\n-----END PUBLIC KEY-----",
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize("around", ["@@", "use `@@`.", "用这个@@就行", r"a\n@@\nb", "TOKEN=@@"])
def test_a_known_token_is_named_and_removed_wherever_it_stands(kind, token, around):
    text = around.replace("@@", token)
    assert [secret.kind for secret in find_secrets(text)] == [kind]
    cleaned, count = redact(text)
    assert (cleaned, count) == (around.replace("@@", "[REDACTED]"), 1)
    assert find_secrets(cleaned) == []


@pytest.mark.parametrize(("around", "value"), IN_CONTEXT, ids=[text for text, _ in IN_CONTEXT])
def test_only_the_value_is_removed(around, value):
    text = around.replace("@@", value, 1)
    assert redact(text) == (around.replace("@@", "[REDACTED]", 1), 1)
    assert [secret.value for secret in find_secrets(text)] == [value]


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_placeholders_code_hashes_and_uuids_pass(text):
    assert redact(text) == (text, 0)


@pytest.mark.parametrize("letters", [ALNUM, HEX, ALNUM + "-_", ALNUM + "+/", string.ascii_letters])
def test_hardly_any_random_secret_is_mistaken_for_a_name(letters):
    missed = [
        value
        for value in (noise(32, letters, seed) for seed in range(1000))
        if value in redact(f"app_secret: {value}")[0]
    ]
    assert len(missed) <= 5, missed


@pytest.mark.parametrize("line_end", ["\n", "\r\n", r"\n", r"\\n", "\n    ", "\n> ", " "])
@pytest.mark.parametrize(
    "lines",
    [
        [BEGIN, *KEY_LINES, END],
        [BEGIN, *KEY_LINES[:2]],
        [BEGIN, "Proc-Type: 4,ENCRYPTED", "", *KEY_LINES, END],
    ],
    ids=["whole", "truncated", "encrypted"],
)
def test_a_private_key_goes_and_the_text_around_it_stays(lines, line_end):
    if line_end == " " and "" in lines:
        lines = [line for line in lines if ":" not in line]
    text = f"Before\n{line_end.join(lines)}\n\nThen restart."
    assert redact(text) == ("Before\n[REDACTED]\n\nThen restart.", 1)


def test_the_tail_of_a_private_key_goes():
    text = "\n".join(["$ tail id_rsa", *KEY_LINES, END, "done"])
    assert redact(text) == ("$ tail id_rsa\n[REDACTED]\ndone", 1)


def test_a_private_key_quoted_line_by_line_goes():
    assert json.loads(redact(json.dumps([BEGIN, *KEY_LINES, END]))[0]) == ["[REDACTED]"] * 7


def test_a_finding_gives_its_line_and_hides_its_value():
    token = TOKENS[0][1]
    found = find_secrets(f"one\n{token}\n\npassword={CHOSEN}")
    assert [(secret.kind, secret.line) for secret in found] == [
        ("GitHub token", 2),
        ("password", 4),
    ]
    assert token not in repr(found)


@pytest.mark.parametrize("tail", ["密码", "mysql -p", "password", "password\\", "password='"])
def test_a_number_after_a_json_string_is_not_cut_out_of_its_place(tail):
    text = json.dumps({tail: 86753091, "a": [tail, 86753091]}, ensure_ascii=False, separators=",:")
    assert json.loads(redact(text)[0])["a"] == [tail, 86753091]


def test_a_header_stays_readable():
    header = {"title": f'login with password="{CHOSEN}"', "tags": ["token:"], "password": 86753091}
    cleaned, count = redact(frontmatter.join(header, "body"))
    assert count == 2
    assert frontmatter.split(cleaned).header == {
        "title": 'login with password="[REDACTED]"',
        "tags": ["token:"],
        "password": "[REDACTED]",
    }


PIECES = [
    *("password", "API_TOKEN", "密码", "--secret", "Authorization", "Bearer ", "mysql -p", "pm_"),
    *("=", ":", ": ", " ", '"', "'", "`", "\\", "\n", "\x01", ",", "@", "://", "}", "]", "|", "-"),
    *(CHOSEN, RANDOM, WORDS, "12345678", BEGIN, END, KEY_LINES[0], noise(200), "[REDACTED]"),
    *('password="', "password='", "token=", "curl -u a:", "https://a:", "@host"),
    *("\x1b[0m", "Cookie: a=", "name", "value", "login(", " is ", "${", "<password>", "&quot;:"),
    *(token for _, token in TOKENS[::4]),
]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
values = st.recursive(
    texts | st.integers(10**7, 10**20) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(texts)
def test_redacted_text_is_clean_and_clean_text_is_unchanged(text):
    cleaned, count = redact(text)
    assert find_secrets(cleaned) == []
    assert (cleaned == text) == (count == 0) == (find_secrets(text) == [])


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(values, st.sampled_from([None, (",", ":")]))
def test_valid_json_stays_valid(value, separators):
    text = json.dumps({"field": value}, ensure_ascii=False, separators=separators)
    assert type(json.loads(redact(text)[0])) is dict


@pytest.mark.parametrize(
    "unit",
    [
        *("eyJ", "eyJ_", "sk-", "token=", 'password="', "://a:", "mysql ", BEGIN, END, "\\", "1"),
        *("key ", "login('a',", "a,password\n", "\x1b[", "vault login -a ", "name: password\n"),
    ],
)
def test_a_secret_is_found_after_a_long_run_of_near_misses(unit):
    """A pattern that backtracks would take hours here."""
    token = TOKENS[0][1]
    assert token not in redact(f"{BEGIN} sk-{unit * (200_000 // len(unit))}\n. {token}")[0]


@pytest.mark.parametrize("value", ["supersecretvalue", "my-s3cret-value"])
def test_an_unquoted_value_in_an_ini_file_is_redacted_and_a_name_in_code_is_not(value):
    assert redact(f"[app]\nSECRET_KEY = {value}\n") == ("[app]\nSECRET_KEY = [REDACTED]\n", 1)
    assert redact("SECRET_KEY = load_from_vault\n")[1] == 0
