import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge_analyzers.base.redaction import redact, secrets_in_environment

# Put together here, so that secret scanners find nothing in this file.
BODY = "a1B2c3D4e5" * 4
KEY = "PRIVATE " + "KEY-----"


@pytest.mark.parametrize(
    "template",
    [
        "MAIL_PASSWORD={} at noon",
        "export STRIPE_KEY={}",
        "GET https://example.test/a?user=me&password={}&page=2",
        "https://example.test/a?token={}",
        "https://example.test/a?X-Amz-Signature={}",
        "postgres://app:{}@db:5432/shop",
        "cannot reach postgres://app:{}...",
        "{{'APP_ENV': 'test', 'API_TOKEN': '{}'}}",
        '{{"clientSecret": "{}"}}',
        '{{\\"password\\":\\"{}\\"}}',
        "password: {}",
        'password = "{}"',
        "env['DB_PASS'] = '{}'",
        "Server=db;Password={};",
        "deploy --token {} --force",
        "deploy --api-key={}",
        "-Ddb.password={}",
        "curl -u me:{} https://example.test",
        "mysql -u root -p{} shop",
        "docker login -u me -p {}",
        "Authorization: Bearer {}",
        "x-api-key: {}",
        "Authorization: Basic {}",
        "The staging password is {}.",
        "the password for the admin user is `{}`, so log in",
        "I changed the passphrase to {} yesterday",
        "log in with password {} and look",
        "my API key is: {}",
        "//registry.example.test/:_authToken={}",
    ],
)
def test_a_secret_is_known_by_its_place(template):
    assert redact(template.format("hunter2-example")) == template.format("[redacted]")


@pytest.mark.parametrize(
    "secret",
    [
        f"ghp_{BODY}",
        f"sk-ant-{BODY}",
        f"xoxb-{BODY}",
        "AKIA" + "A1" * 8,
        f"eyJ{BODY}.{BODY}.{BODY}",
        f"-----BEGIN RSA {KEY}\n{BODY}\n{BODY}\nab==\n-----END RSA {KEY}",
        f"-----BEGIN {KEY}\\n{BODY}\\n-----END {KEY}",
        f"-----BEGIN OPENSSH {KEY}\n{BODY}",
    ],
)
def test_a_secret_is_known_by_its_shape(secret):
    assert redact(f"refused {secret}, twice") == "refused [redacted], twice"


@pytest.mark.parametrize(
    "text",
    [
        "Fix the password reset: the token is lost when the key expires",
        "Add a --password option, and keep the secret: it must not be logged",
        "SyntaxError: Unexpected token: '}'",
        "token = lexer.next()",
        "the password is wrong, the secret is base64-encoded, and the API key is `API_KEY`",
        "The password is 8-64 characters; the token is 401, and the key is user_id2",
        "the password is SHA256, the secret is config/app2.yml, the password is 'required'",
        f'if text.startswith("-----BEGIN RSA {KEY}"):',
        "def login(password: str, api_key=None):",
        "connect(password=password, secret=self.secret, token=os.environ['T'])",
        "if password == other: pass",
        "max_tokens=4096 sort_key=name PWD=/home/dev",
        "API_TOKEN=$TOKEN docker run -p 8080:80 app",
        "tests/test_auth.py::test_password::test_token[empty] PASSED",
        "git@example.test:a/b.git https://example.test:8080/a@b",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 in task-runner-configuration-2",
    ],
)
def test_prose_and_code_are_left_alone(text):
    assert redact(text) == text


def test_a_cookie_header_goes_whole():
    assert redact("Cookie: a=1; session=abc\nHost: x") == "Cookie: [redacted]\nHost: x"


PIECES = ["password", "TOKEN", "--secret", "=", ": ", " ", "'", '"', "://", "@", "a1b2c3", "\n"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_what_surrounds_a_secret_does_not_save_it(noise):
    assert "hunter2" not in redact(f"{noise}\n\nDB_PASSWORD=hunter2\n{noise}")


@pytest.fixture
def variable(monkeypatch):
    def set_to(name, value):
        monkeypatch.setenv(name, value)
        secrets_in_environment.cache_clear()

    yield set_to
    secrets_in_environment.cache_clear()


@pytest.mark.parametrize("name", ["MY_API_TOKEN", "DB_PASS", "STRIPE_KEY", "client_secret"])
def test_a_secret_is_known_by_its_variable(variable, name):
    variable(name, "made9up8value\n")
    assert redact("test_login[made9up8value] failed") == "test_login[[redacted]] failed"


def test_each_line_of_a_long_secret_is_known(variable):
    variable("SIGNING_SECRET", f"{'a1' * 20}\n{'b2' * 20}")
    assert redact(f"E  {'b2' * 20}") == "E  [redacted]"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("POSTGRES_PASSWORD", "postgres"),
        ("MAX_OUTPUT_TOKENS", "10000000"),
        ("TOKEN_FILE", "config/token.txt"),
        ("APPLICATION_CREDENTIALS", __file__),
        ("API_TOKEN", "test"),
        ("EDITOR", "some-editor"),
    ],
)
def test_other_values_stay(variable, name, value):
    variable(name, value)
    assert redact(f"Look at {value}") == f"Look at {value}"
