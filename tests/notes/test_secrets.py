import random
import subprocess
import sys

import pytest

from benchmarks.credentials import TOKENS, filled, private_key, samples
from repo_notes.notes.document import parse_document
from repo_notes.notes.secrets.finding import ALLOW_MARK, find_secrets, mask_secrets
from tests.support import SOURCE


def made_up(shape, seed=0):
    return filled(shape, random.Random(seed))


def with_check_digit(digits):
    total = sum(sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(reversed(digits)))
    return digits + str(-total % 10)


TOKEN = made_up(TOKENS["GitHub"])
KEY = private_key(random.Random(0))
CARD = with_check_digit(made_up("4539<d11>"))


@pytest.mark.parametrize("seed", range(3))
def test_every_made_up_credential_is_found_and_masked_for_good(seed):
    for _, name, text in samples(random.Random(seed)):
        assert len(find_secrets(text)) == 1, name
        assert find_secrets(mask_secrets(text)) == [], name


@pytest.mark.parametrize("vendor", TOKENS)
def test_no_part_of_a_token_survives_masking(vendor):
    token = made_up(TOKENS[vendor]).removeprefix("https://hooks.slack.com/services/")
    text = made_up(TOKENS[vendor]).replace(token, "{}")
    assert mask_secrets(f"Use `{text.format(token)}`.") == f"Use `{text.format('(masked)')}`."


def test_a_secret_has_its_line_kind_and_span():
    text = f"# Notes\r\n\r\nİ {TOKEN} and\r\nİİ password = '{made_up('<a9>4')}'\r\n"
    first, second = find_secrets(text)
    assert (first.line, first.kind, text[first.start : first.end]) == (3, "a GitHub token", TOKEN)
    assert (second.line, text[second.start : second.end]) == (4, made_up("<a9>4"))


@pytest.mark.parametrize(
    "shape",
    [
        "password: {word}2",
        "**Password:** `{Word}{year}!`",
        "| Password | {Word}#{year}x |",
        "PGPASSWORD={word} psql",
        "SMTP_PASS={word}{year}",
        "password: '{word} horse {word} staple'",
        'dbPassword := "{word}"',
        'password: str = "{word}"',
        '{{\\"password\\": \\"{word}9\\"}}',
        "jdbc:mysql://db/app?user=app&password={word}77&ssl=1",
        "amqp://app:{word}@mq",
        "postgres://app:p@{word}@db/app",
        "mysql -u root -p{word}9 app",
        "CREATE USER app IDENTIFIED BY '{word}'",
        "machine db login app password {word}9",
        "JWT_SECRET={word}-{year}x",
        "SECRET_KEY = 'django-insecure-<l20>(#<l20>'",
        "The API key is <h32>.",
        "x-api-key: <h8>-<h4>-<h4>-<h4>-<h12>",
        "STRIPE_KEY=<a32>",
        "Authorization: Basic <a30>==",
        "https://<h40>@git.internal/app.git",
        "line one\\nAKIA<U16>",
        "acme_live_<a40>",
    ],
)
def test_secrets_as_people_write_them_are_found(shape):
    assert find_secrets(made_up(shape).format(word="marmot", Word="Marmot", year=2031))


@pytest.mark.parametrize(
    "text",
    [
        "  API_TOKEN: src/auth/tokens.py",
        "  password: app/models/user.rb",
        '  "$DB_PASSWORD": ".env.example"',
        '  "$DB_PASSWORD": "bin/setup"',
        '  "$DB_PASSWORD": Dockerfile',
        '  reset_password: "app/[id]/(auth)/v2/page.tsx"',
        "  SECRET_KEY: settings.py",
        "  access_token: services/oauth2/k8s/e2e_0042.go",
        made_up("verified: <h40>"),
        made_up("sha256:<h64> at commit <h40>, cache key: <h32>"),
        made_up("integrity: sha512-<b86>=="),
        made_up("password: $2b$12$<a53>"),
        made_up("password_hash = '<h64>'"),
        made_up("next_page_token: <a40>"),
        made_up("request <h8>-<h4>-<h4>-<h4>-<h12>, payment pi_<a24>, pk_live_<a40>"),
        "AKIAIOSFODNN7" + "EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-ant-api03-your-key-goes-right-here",
        "sk_test_" + "4eC39HqLyjWD" + "arjtT1zdp7dc",
        "task-runner-for-background-jobs, hf_hub_download_with_progress_and_retries",
        "postgres://user:password@localhost/app",
        "postgres://postgres:postgres@db:5432/test",
        "postgres://app:${DB_PASSWORD}@db and https://me:<token>@host and redis://:****@cache",
        "http://localhost:3000/@me and ssh://git@host:22/app.git",
        "POSTGRES_PASSWORD=postgres",
        "DB_PASSWORD=changeme API_KEY=your_api_key_here TOKEN=$GITHUB_TOKEN PWD=/srv/app",
        'password = os.environ["DB_PASSWORD"]',
        "password=settings.DB_PASSWORD, token=getOAuth2AccessToken(user)",
        "connect(password=hashed, api_key=openai_api_key)",
        "password: ${{ secrets.DB_PASSWORD }}",
        'password: "Password must be 8 characters"',
        "Password: required. The password is bcrypt-hashed; password: argon2id",
        "The password is 12-character minimum, and the token is base64-encoded.",
        "| password | varchar(255) | `password` must match `password_confirmation` |",
        "max_token: 200000000000 and secret: my-service-tls-cert",
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "The file starts with `-----BEGIN RSA PRIVATE KEY-----` and has 25 lines.",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        "4242 4242 4242 4242, 4111111111111111, 4000-0566-5566-5556, 378282246310005",
        "SSN 123-45-6789 or 000-12-3456, phone 415-555-0132, passport 2031-01-02",
        f"0.{CARD} and https://host/items/{CARD}",
    ],
)
def test_placeholders_references_and_hashes_pass(text):
    assert find_secrets(text) == []


def test_timestamps_pass_even_with_a_valid_check_digit():
    for shape in ("17<d10>", "17<d13>", "17<d16>", "20310102<d5>"):
        assert not any(find_secrets(with_check_digit(made_up(shape, n))) for n in range(50))


def test_card_and_national_id_numbers_are_found():
    spaced = " ".join(CARD[i : i + 4] for i in range(0, 16, 4))
    amex = with_check_digit(made_up("37<d12>"))
    for card in (CARD, spaced, spaced.replace(" ", "-"), amex):
        assert [secret.kind for secret in find_secrets(f"Paid by {card}.")] == ["a card number"]
    assert not find_secrets(CARD[:-1] + str((int(CARD[-1]) + 1) % 10))
    for shape in (
        "5<d2>-4<d1>-7<d3>",
        "SSN: 5<d8>",
        "JG <d2> <d2> <d2> B",
        "Aadhaar <d4> <d4> <d4>",
    ):
        assert [secret.kind for secret in find_secrets(made_up(shape))] == ["a national ID number"]


@pytest.mark.parametrize(
    ("start", "endings"),
    [("<d3>.<d3>.<d3>-", [f"{n:02}" for n in range(100)]), ("11010519800102<d3>", "0123456789X")],
)
def test_an_id_with_check_digits_is_found_only_when_they_fit(start, endings):
    assert sum(bool(find_secrets(made_up(start) + ending)) for ending in endings) == 1


@pytest.mark.parametrize(
    "key",
    [
        KEY,
        KEY.replace("\n", "\r\n"),
        KEY.replace("\n", "\n> "),
        KEY.replace("\n", "\\n"),
        KEY.replace("\n", " "),
        KEY.rpartition("\n")[0],
        KEY.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n", 1),
        private_key(random.Random(1), "PGP PRIVATE KEY BLOCK"),
    ],
    ids=["plain", "CRLF", "quoted", "escaped", "one line", "cut off", "encrypted", "PGP"],
)
def test_a_whole_private_key_is_masked_and_the_lines_stay(key):
    masked = mask_secrets(f"Before\n{key}\n\nAfter\n")
    assert masked.split() == ["Before", *["(masked)"] * (len(masked.split()) - 2), "After"]
    assert masked.count("\n") == key.count("\n") + 4


def test_front_matter_stays_readable():
    indented = KEY.replace("\n", "\n  ")
    text = f'---\na: {TOKEN}\nb: "x {TOKEN}"\nc: |\n  {indented}\nupdated: 2026-01-02\n---\n'
    document = parse_document(mask_secrets(text))
    assert [document.get(key) for key in ("a", "b")] == ["(masked)", "x (masked)"]
    assert set(document.get("c").split()) == {"(masked)"}
    assert document.get("updated") == "2026-01-02"


def test_the_mark_lets_only_its_own_line_through():
    assert [secret.line for secret in find_secrets(f"{TOKEN} {ALLOW_MARK}\n{TOKEN}\n")] == [2]
    assert not find_secrets(KEY.replace("\n", f" {ALLOW_MARK}\n", 1))


def test_a_secret_at_the_end_of_a_huge_line_is_found():
    for unit in ("a", "key=", "://a:", "eyJa.ey-", "1 ", "-----BEGIN PRIVATE KEY-----"):
        text = f"{unit * (200_000 // len(unit))} . {TOKEN}"
        assert find_secrets(text)[-1].end == len(text)


def test_plain_prose_compiles_no_pattern():
    script = (
        "from repo_notes.notes.secrets.finding import find_secrets, pattern\n"
        "find_secrets('- `rotate_family` in `src/billing/invoices.py` changed on 2026-01-02.')\n"
        "print(pattern.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=SOURCE).strip() == b"0"
