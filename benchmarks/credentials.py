"""Made-up credentials in vendors' formats. They are built at run time, so none is committed."""

from __future__ import annotations

import base64
import json
import random
import re
import string
import zlib

_BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
_ALPHABETS = {
    "a": _BASE62,
    "b": _BASE62 + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "L": string.ascii_letters,
    "u": _BASE62 + "_-",
    "U": string.ascii_uppercase + "234567",
}
# `<a36>` stands for 36 characters of alphabet `a`.
TOKENS = {
    "1Password": "ops_eyJ<a250>",
    "age": "AGE-SECRET-KEY-1<U58>",
    "Airtable": "pat<a14>.<h64>",
    "Alibaba Cloud": "LTAI<a20>",
    "Anthropic": "sk-ant-api03-<u93>AA",
    "Artifactory": "AKCp<a69>",
    "Atlassian": "ATATT3xFfGF0<u171>=<h8>",
    "AWS": "AKIA<U16>",
    "Azure": "<a3>8Q~<a34>",
    "Brevo": "xkeysib-<h64>-<a16>",
    "Buildkite": "bkua_<h40>",
    "CircleCI": "CCIPAT_<a22>_<h40>",
    "Databricks": "dapi<h32>",
    "DigitalOcean": "dop_v1_<h64>",
    "Discord": "MT<a22>.<u6>.<u27>",
    "Docker": "dckr_pat_<u27>",
    "Doppler": "dp.pt.<a43>",
    "Dynatrace": "dt0c01.<U24>.<U64>",
    "Figma": "figd_<u40>",
    "GitHub": "ghp_<a30><crc>",
    "GitHub, fine-grained": "github_pat_11<a20>_<a59>",
    "GitLab": "glpat-<u20>",
    "Google": "AIzaSy<u33>",
    "Google, OAuth": "GOCSPX-<u28>",
    "Grafana": "glsa_<a32>_<h8>",
    "Groq": "gsk_<a52>",
    "Heroku": "HRKU-AA<u58>",
    "Hugging Face": "hf_<L34>",
    "Linear": "lin_api_<a40>",
    "Mailchimp": "<h32>-us14",
    "Mailgun": "key-<h32>",
    "Netlify": "nfp_<a36>",
    "New Relic": "NRAK-<U27>",
    "Notion": "ntn_<d11><a35>",
    "npm": "npm_<a30><crc>",
    "OpenAI": "sk-proj-<u74>T3BlbkFJ<u74>",
    "OpenAI, older": "sk-<a20>T3BlbkFJ<a20>",
    "OpenRouter": "sk-or-v1-<h64>",
    "Perplexity": "pplx-<a48>",
    "PlanetScale": "pscale_tkn_<u43>",
    "Postman": "PMAK-<h24>-<h34>",
    "Pulumi": "pul-<h40>",
    "PyPI": "pypi-AgEIcHlwaS5vcmc<u150>",
    "Replicate": "r8_<a37>",
    "RubyGems": "rubygems_<h48>",
    "SendGrid": "SG.<u22>.<u43>",
    "Sentry": "sntryu_<h64>",
    "Shopify": "shpat_<h32>",
    "Slack": "xoxb-<d12>-<d13>-<a24>",
    "Slack, webhook": "https://hooks.slack.com/services/T<U10>/B<U10>/<a24>",
    "SonarQube": "squ_<h40>",
    "Square": "sq0csp-<u43>",
    "Stripe": "sk_live_<a24>",
    "Supabase": "sbp_<h40>",
    "Tailscale": "tskey-api-<a12>CNTRL-<a32>",
    "Telegram": "<d10>:AA<u33>",
    "Terraform": "<a14>.atlasv1.<a67>",
    "Twilio": "SK<h32>",
    "Vault": "hvs.<u95>",
    "xAI": "xai-<a80>",
}
SETTINGS = ("Deploy with {} for now.", "- Use `{}` in staging.", 'export API_TOKEN="{}"')
PASSWORDS = {
    "Postgres URL": "postgres://app:<a14>@db.internal:5432/app",
    "Redis URL": "redis://:<a20>@cache.internal:6379",
    "MongoDB URL": "mongodb+srv://app:<a16>@cluster0.ab1cd.mongodb.net/app",
    "git URL": "https://deploy:<a12>%21@git.internal/app.git",
    ".env": "DB_PASSWORD=<a16>",
    "Python": 'password = "<a10>!<d2>"',
    "YAML": "  password: <L6><d3><L5>",
    "JSON": '{"client_secret": "<u40>"}',
    "XML": "<password><L5><d2><L7></password>",
    "ADO.NET": "Server=db;User Id=app;Password=<a14>;Encrypt=true",
    "AWS secret": "aws_secret_access_key = <b40>",
    "Azure storage": "DefaultEndpointsProtocol=https;AccountName=app;AccountKey=<b86>==",
    "hex key": "DATADOG_API_KEY=<h32>",
    "bearer header": 'curl -H "Authorization: Bearer <a40>" https://api.internal',
    "curl login": "curl -u deploy:<a14> https://api.internal",
    "flag": "psql-admin --password <L4><d2><L6>",
    "prose": "The staging password is <L5><d2><L5>.",
}


def filled(shape: str, rng: random.Random) -> str:
    def part(match: re.Match[str]) -> str:
        return "".join(rng.choices(_ALPHABETS[match[1]], k=int(match[2])))

    text = re.sub(r"<(\w)(\d+)>", part, shape)
    if not text.endswith("<crc>"):
        return text
    checksum = zlib.crc32(text[4:-5].encode())  # which a scanner may verify
    return text[:-5] + "".join(_BASE62[checksum // 62**i % 62] for i in reversed(range(6)))


def private_key(rng: random.Random, label: str = "RSA PRIVATE KEY") -> str:
    body = "".join(filled("<b64>\n", rng) for _ in range(24))
    return f"-----BEGIN {label}-----\nMIIE{body[4:]}{filled('<b6>', rng)}==\n-----END {label}-----"


def web_token(rng: random.Random) -> str:
    parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": filled("<a12>", rng), "exp": 4102444800})
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts)
    return ".".join([*encoded, filled("<u43>", rng)]).replace("=", "")


def samples(rng: random.Random) -> list[tuple[str, str, str]]:
    """One fresh set: the group, the name and a text that holds one credential."""
    tokens = [
        ("Vendor tokens", name, setting.format(filled(shape, rng)))
        for name, shape in TOKENS.items()
        for setting in SETTINGS
    ]
    passwords = [("Passwords", name, filled(shape, rng)) for name, shape in PASSWORDS.items()]
    keys = [("Private keys and JWTs", "PEM", private_key(rng))]
    return [*tokens, *passwords, *keys, ("Private keys and JWTs", "JWT", web_token(rng))]
