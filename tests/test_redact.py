import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.redact import redact

# Secrets are put together here, so that no scanner takes this file for a leak.
RANDOM = "aB3x" * 9
PREFIXES = ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "npm_", "hf_"]
KEYS = [prefix + RANDOM for prefix in PREFIXES] + ["AKIA" + "A1" * 8, f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"]
BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
def test_keys_are_known_by_their_prefix(key):
    assert redact(f"use ({key}) here") == "use ([redacted]) here"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("postgres://app:{}@db:5432/shop", "p@ss" + "word"),
        ("redis://:{}@cache", "hunter"),
        ("curl -H 'Authorization: Bearer {}' localhost", RANDOM),
        ("Authorization: Basic {}", "dXNlcjpw" + "YXNz"),
        ("export SERVICE_API_KEY={} && run", "letmein"),
        ("PGPASSWORD={} psql", "1234"),
        ('DB_PASS="{}"', "two words"),
        ('{{"client_secret": "{}", "id": 7}}', RANDOM),
        ('{{\\"accessToken\\":\\"{}\\"}}', RANDOM),
        ("password: {}", "hunter" + "22"),
        ("password = '{}'", "hunter"),
        ("aws_secret_access_key = {}", RANDOM + "/+a"),
        ("AWS_SECRET_ACCESS_KEY={}", "/JalrXUt" + "nFEMIKMDENGxbPxRfiCYzzAMPLE"),
        ("STRIPE_KEY={}", RANDOM),
        ("https://{}@git.example.test/shop.git", RANDOM),
        ("The admin password is {}, so use that.", "Tr0ub4" + "dor3"),
        ("Das Passwort ist {}, bitte nicht teilen.", "Tr0ub4" + "dor3"),
        ("La contraseña es {}.", "Tr0ub4" + "dor3"),
        ("数据库密码是{}，请登录", "Tr0ub4" + "dor3"),
        ("パスワードは「{}」です", "Tr0ub4" + "dor3"),
        ("비밀번호는 {}입니다", "Tr0ub4" + "dor3"),
        ("Пароль: {}", "Tr0ub4" + "dor3"),
        ("password：{}", "Tr0ub4" + "dor3"),
        ("Cookie: {}", "session=" + RANDOM),
        ("GET /file?v=2&sig={}", RANDOM),
        ("x-api-key: {}", RANDOM),
        ("GET /items?access_token={}&page=2", RANDOM),
        ("login --password {} --verbose", "hunter" + "2"),
        ("login --api-key={}", "letmein"),
        ("curl -s -u app:{} localhost", "hunter"),
        ("mysql -u root -p{} shop", "hunter"),
        ("https://hooks.slack.com/" + "services/{}", f"T0/B0/{RANDOM}"),
        ("client-key-data: {}", RANDOM * 99),
        ('"SessionToken": "{}"', RANDOM * 99),
        ("DB_PASSWORD={}", "ab;" + RANDOM),
        ("DB_PASSWORD={}", "$" + RANDOM),
        ("before\n{}\nafter", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{RANDOM}\nab==\n{END}"),
        ("{}\n(cut short)", f"{BEGIN}\n{RANDOM}\n{RANDOM}"),
    ],
)
def test_only_the_secret_is_removed(template, secret):
    assert redact(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize("password", ["Kd8w" + "Q3nB6yTe", "Summer" + "2031!", "hunter" + "22"])
@pytest.mark.parametrize(
    "template",
    [
        "docker exec db mysql -uroot -p{} -e 'select 1'",
        "mariadb-dump -h db \\\n  -p'{}' shop",
        "docker login registry.test -u ci -p {} && make",
        'echo "{}" | docker login -u ci --password-stdin',
        "echo {} | sudo -S true",
        "redis-cli -h cache -a {} ping",
        "sqlcmd -U sa -P {}",
        "openssl pkcs12 -passout pass:{} -export",
        "htpasswd -bc users bob {}",
        "sqlplus scott/{}@orcl",
        "Data Source=db;User Id=sa;Password={};Encrypt=true",
        "host=db user=app password={} dbname=shop",
        "app:{}@tcp(db:3306)/shop",
        "spring.datasource.password={}",
        "ALTER USER bob IDENTIFIED BY '{}';",
        "<password>{}</password>",
        "- name: DB_PASSWORD\n  value: {}",
        'os.getenv("DB_PASSWORD", "{}")',
        "ENV DB_PASSWORD {}",
        "PASSWORD_STAGING={}",
        "The password for the admin account is {}.",
        "I changed the password to {}",
        "use password {} there",
        "use {} as the password",
        "**Password:** `{}`",
        "| password | {} |",
        "sign in as bob / {}",
        "İ ☃ password: {}",
    ],
)
def test_a_password_is_known_by_its_place(template, password):
    assert redact(template.format(password)) == template.format("[redacted]")


def test_a_key_joined_to_another_secret_is_found():
    assert redact(BEGIN + KEYS[0]) == "[redacted][redacted]"


def test_a_recognised_value_is_masked_all_through_the_text():
    assert redact(f"{RANDOM} failed\nTOKEN={RANDOM}\nx{RANDOM}x") == "[redacted] failed\nTOKEN=[redacted]\nx[redacted]x"


def test_a_password_that_is_an_ordinary_word_or_part_of_one_is_masked_only_in_its_place():
    assert redact("DB_PASSWORD=postgres psql postgres") == "DB_PASSWORD=[redacted] psql postgres"
    assert redact("DB_PASSWORD=abc123 git show 0abc123f") == "DB_PASSWORD=[redacted] git show 0abc123f"


@pytest.mark.parametrize(
    "text",
    [
        "git checkout sk-4821-add-oauth2-login-for-admins",
        "docker run --name mysql -p3306:3306 mysql:8",
        "mysql -P3306 -p shop",
        "docker login && docker run -p 80:80 web",
        "the password is argon2-hashed",
        "password must be 8-64 characters",
        'password: "Enter your password"',
        "FAILED test_login.py::test_wrong_password: 403!=401",
        "src/password.py:123:5: E501 line too long",
        "Tests pass: `bun test src/v2.test.ts`",
        "connect(password=db_password2)",
        "the token in commit 3f2a9c1d4e5f is wrong",
        "secret: shop-tls-v3",
        "SORT_KEY=order_date_2031_v2",
        'eos_token = "endofturn02"',
        "USE_SECRET=no",
        "commit " + "3f2a9c1d" * 5,
        "id 123e4567-e89b-12d3-a456-426614174000",
        "max_tokens=100",
        "MAX_TOKEN=4096",
        "CACHE_KEY=orders_by_customer_id",
        "TLS_PRIVATE_KEY=/etc/ssl/private/shop",
        "the password is required",
        "Das Passwort ist falsch",
        "密码是sha256加密的",
        "パスワードは bcrypt で保存します",
        "token: str",
        "password: Optional[str] = None",
        'password = os.environ["DB_PASSWORD"]',
        "const apiKey = process.env.S3_API_KEY;",
        "token = next_token()",
        "login(password=password)",
        "if token == 'identifier':",
        "API_KEY=$API_KEY",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=<your key>",
        "API_KEY=\nDEBUG=1",
        "credentials: 'same-origin'",
        "SyntaxError: Unexpected token: '}'",
        "--- PASS: TestLogin2 (0.01s)",
        "PWD=/home/app",
        "Basic authentication needs a Bearer token",
        "pass --token to log in",
        "docker login --password-stdin",
        "http://localhost:3000/@scope/name",
        "postgres://app:${PASSWORD}@db",
        "git@example.com:team/task-runner-for-the-2nd-project.git",
        "class='sk-folding-cube-spinner-large'",
        "-----BEGIN PUBLIC KEY-----",
    ],
)
def test_harmless_text_is_left_alone(text):
    assert redact(text) == text


PIECES = [*KEYS[:2], BEGIN, END, RANDOM, "TOKEN", "password", "--token", "Bearer ", "://", "curl -u ", *"=:@\"' \n\\a1"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=15).map("".join))
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@given(st.text(), st.sampled_from(KEYS), st.text())
def test_a_key_is_removed_whatever_surrounds_it(before, key, after):
    assert key not in redact(f"{before} {key} {after}")
