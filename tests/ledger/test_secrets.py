import pytest

from ledgergate.ledger import secrets

RANDOM = "q7Zr2Lw9Xk4Vb8Nc3Md6" * 3


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("used ", "ghp_" + RANDOM[:36], "."),
        ("", "AKIA" + RANDOM[:16].upper(), ""),
        ("key `", "sk-ant-api03-" + RANDOM, "`"),
        ("", "xoxb-1234-" + RANDOM, ""),
        ("postgres://shop:", RANDOM[:10], "@db/shop"),
        ("Authorization: Bearer ", RANDOM, ""),
        ('API_KEY="', RANDOM[:24], '"'),
        *((f"{code}'", RANDOM[:24], "'") for code in ("api_key: str = ", "env['API_KEY'] = ", "getenv('TOKEN', ")),
        *((f"{code}'", RANDOM[:24], "'") for code in ("secret = (\n    ", "DB_PASS = ", "token := ")),
        ("<password>", RANDOM[:24], "</password>"),
        ("SECRET_KEY = '", f"{RANDOM[:14]}*(u0i)o5", "'"),
        ("curl -s -u admin:", RANDOM[:9], " localhost"),
        ("mysql -uroot -p", RANDOM[:9], " -e 'select 1'"),
        ("", "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----", "\n"),
    ],
)
def test_a_secret_is_masked_and_stays_masked(before, secret, after):
    masked = secrets.mask(before + secret + after)
    assert masked == f"{before}[redacted]{after}" and not secrets.find(masked)


@pytest.mark.parametrize(
    "text",
    [
        "commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "sha256: " + "6ef19b41225c5369" * 4,
        "- Stage A model: vendor/alpha-large-4-5-20260101:high",
        "token: ${GITHUB_TOKEN}",
        "api_key = os.environ['API_KEY']",
        *("docker run -u 1000:1000 app", 'curl -u "$USER:$PASSWORD" localhost', "{'token', 'refresh_token_url'}"),
        "password: <your password>",
        "2026-03-02-task-rotate-the-signing-key-for-every-tenant",
        "postgres://user:password@localhost/test",
    ],
)
def test_not_a_secret(text):
    assert secrets.find(text) == []
