"""The shapes of vendors' credentials.

Each row is the kind, a literal that every match holds, and the pattern. A pattern is compiled only
once its literal is seen. A group, where there is one, is the secret part. Only the last repeat of
a pattern may be unbounded, or a scan could take quadratic time.
"""

from __future__ import annotations

SHORTEST_TOKEN = 18  # a word with fewer characters is not searched for these formats

_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_URL64 = r"[\w-]"  # the URL-safe alphabet of base64
_B64 = "[A-Za-z0-9+/=]"
_DISCORD = rf"{_ALNUM}{{22,26}}\.{_URL64}{{6}}\.{_URL64}{{27,}}"
_DOPPLER = rf"dp\.(?:pt|st|ct|sa|scim|audit)\.(?:[\w-]{{2,35}}\.)?{_ALNUM}{{40,}}"
# The random part of a token from a vendor that is not listed.
_RANDOM = (
    r"(?<!pk_live_)(?<!cs_live_)"  # publishable keys and checkout sessions open nothing
    r"(?=[a-z0-9]{0,31}[A-Z])(?=[A-Z0-9]{0,31}[a-z])"  # mixed case, which no hash has
    rf"{_ALNUM}{{32,}}"
)


def _prefixed(kind: str, prefixes: str, rest: str) -> list[tuple[str, str, str]]:
    """One (kind, prefix, pattern) row of `VENDORS` for each of the space-separated `prefixes`.

    `kind` names the credential in a message, such as "a GitHub token". `rest` is the regular
    expression for what follows the prefix.
    """
    rows = []
    for prefix in prefixes.split():
        escaped = prefix.replace(".", r"\.")
        rows.append((kind, prefix, escaped + rest))
    return rows


VENDORS = (
    *_prefixed("a 1Password token", "ops_eyJ", r"[\w+/=-]{40,}"),
    *_prefixed("an Adafruit key", "aio_", _ALNUM + "{28,}"),
    *_prefixed("an age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("an Airtable token", "pat", rf"pat{_ALNUM}{{14}}\.{_HEX}{{64,}}"),
    *_prefixed("an Alibaba Cloud key", "LTAI", _ALNUM + "{16,}"),
    *_prefixed("an Anthropic key", "sk-ant-", _URL64 + "{20,}"),
    *_prefixed("an Apify token", "apify_api_", _ALNUM + "{30,}"),
    *_prefixed("an Artifactory token", "AKCp cmVmdGtu", _ALNUM + "{50,}"),
    *_prefixed("an Atlassian token", "ATATT3 ATCTT3", r"[\w=-]{40,}"),
    *_prefixed("an AWS key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    *_prefixed("an AWS Bedrock key", "ABSK", _B64 + "{100,}"),
    ("an Azure client secret", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,}"),
    ("an Azure key", "JQQJ99", rf"{_ALNUM}{{52}}JQQJ99{_ALNUM}{{18,}}"),
    ("an Azure SAS token", "sig=", r"(?<=[?&;])sig=([A-Za-z0-9%+/]{42,64}(?:%3[dD]|=))"),
    *_prefixed("a Bitbucket password", "ATBB", _ALNUM + "{28,}"),
    *_prefixed("a Brevo key", "xkeysib- xsmtpsib-", _URL64 + "{64,}"),
    *_prefixed("a Buildkite token", "bkua_", _ALNUM + "{40,}"),
    *_prefixed("a Cerebras key", "csk-", "[a-z0-9]{48,}"),
    *_prefixed("a CircleCI token", "CCIPAT_ CCIPRJ_", r"\w{40,}"),
    *_prefixed("a Clojars token", "CLOJARS_", _ALNUM + "{60,}"),
    *_prefixed("a Contentful token", "CFPAT-", _URL64 + "{40,}"),
    ("a crates.io token", "cio", rf"cio(?=[a-z0-9]{{0,31}}[A-Z]){_ALNUM}{{32}}\b"),
    *_prefixed("a Databricks token", "dapi", _HEX + r"{32,}(?:-\d)?"),
    *_prefixed("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{60,}"),
    *_prefixed("a Discord token", "MT Mj Mz ND NT Nj Nz OD OT", _DISCORD),
    ("a Discord webhook", "/api/webhooks/", rf"api/webhooks/\d{{17,20}}/({_URL64}{{60,}})"),
    *_prefixed("a Docker token", "dckr_pat_ dckr_oat_", _URL64 + "{24,}"),
    ("a Doppler token", "dp.", _DOPPLER),
    *_prefixed("a Dropbox token", "sl.", rf"(?:u\.)?{_URL64}{{130,}}"),
    *_prefixed("a Duffel token", "duffel_live_ duffel_test_", _URL64 + "{40,}"),
    *_prefixed("a Dynatrace token", "dt0c01.", rf"{_ALNUM}{{24}}\.{_ALNUM}{{64,}}"),
    *_prefixed("an EasyPost key", "EZAK EZTK", _ALNUM + "{54,}"),
    *_prefixed("a Facebook token", "EAA", rf"[B-Z]{_ALNUM}{{90,}}"),
    *_prefixed("a Figma token", "figd_", _URL64 + "{38,}"),
    *_prefixed("a Flutterwave key", "FLWSECK- FLWSECK_TEST-", _HEX + "{32,}"),
    *_prefixed("a Fly.io token", "fo1_ fm2_", r"[\w+/=-]{40,}"),
    *_prefixed("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{20,}"),
    *_prefixed("a GitHub token", "github_pat_", r"\w{22,}"),
    *_prefixed("a GitLab token", "glpat- gldt- glrt- glptt- glcbt-", r"[\w-]{20,}(?:\.\w+)*"),
    *_prefixed("a GitLab token", "glft- gloas- glsoat- glagent- glimt-", _URL64 + "{20,}"),
    *_prefixed("a Google key", "AIza", _URL64 + "{30,}"),
    *_prefixed("a Google client secret", "GOCSPX-", _URL64 + "{24,}"),
    *_prefixed("a Google token", "ya29. 1//0", rf"(?:c\.)?{_URL64}{{40,}}"),
    *_prefixed("a Grafana token", "glsa_ glc_ eyJrIjoi", r"[\w+/=]{32,}"),
    *_prefixed("a Groq key", "gsk_", _ALNUM + "{48,}"),
    *_prefixed("a Heroku key", "HRKU-", _URL64 + "{36,}"),
    *_prefixed("a HubSpot token", "pat-na1- pat-eu1-", "[0-9a-f-]{36,}"),
    *_prefixed("a Hugging Face token", "hf_ api_org_", _ALNUM + "{30,}"),
    ("a JSON web token", ".ey", r"(?<![_-])eyJ[\w-]{8,2000}\.ey[\w-]{8,20000}\.[\w-]{16,}"),
    *_prefixed("a LangSmith key", "lsv2_pt_ lsv2_sk_", r"\w{40,}"),
    *_prefixed("a Linear key", "lin_api_ lin_oauth_", _ALNUM + "{32,}"),
    ("a Mailchimp key", "-us", r"[0-9a-f]{32}-us\d{1,2}\b"),
    ("a Mailgun key", "key-", r"(?<![_-])key-[0-9a-z]{32}\b"),
    *_prefixed("a Mapbox token", "sk.eyJ", r"[\w.-]{40,}"),
    *_prefixed("a MongoDB Atlas secret", "mdb_sa_sk_", _URL64 + "{40,}"),
    *_prefixed("a Netlify token", "nfp_", _ALNUM + "{36,}"),
    *_prefixed("a New Relic key", "NRAK- NRII- NRAA-", _URL64 + "{27,}"),
    *_prefixed("a Notion token", "ntn_ secret_", _ALNUM + "{40,}"),
    *_prefixed("an npm token", "npm_", _ALNUM + "{30,}"),
    ("a NuGet key", "oy2", r"oy2[a-z0-9]{43}\b"),
    *_prefixed("an NVIDIA key", "nvapi-", _URL64 + "{60,}"),
    *_prefixed("an OpenShift token", "sha256~", _URL64 + "{43,}"),
    *_prefixed("an OpenRouter key", "sk-or-v1-", _ALNUM + "{40,}"),
    *_prefixed("an OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _URL64 + "{20,}"),
    ("an API key", "sk-", rf"(?<!-)sk-{_ALNUM}{{20}}{_URL64}*"),
    *_prefixed("a Perplexity key", "pplx-", _ALNUM + "{40,}"),
    *_prefixed("a Pinecone key", "pcsk_", r"\w{50,}"),
    *_prefixed("a PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _URL64 + "{32,}"),
    *_prefixed("a PostHog key", "phx_", _ALNUM + "{40,}"),
    *_prefixed("a Postman key", "PMAK-", "[0-9a-f-]{50,}"),
    *_prefixed("a Prefect key", "pnu_", _ALNUM + "{36,}"),
    *_prefixed("a Pulumi token", "pul-", _HEX + "{40,}"),
    *_prefixed("a PyPI token", "pypi-Ag", _URL64 + "{50,}"),
    *_prefixed("a Render key", "rnd_", _ALNUM + "{28,}"),
    *_prefixed("a Replicate token", "r8_", _ALNUM + "{37,}"),
    ("a Resend key", "re_", rf"(?<!_)re_{_ALNUM}{{8}}_{_ALNUM}{{24,}}"),
    *_prefixed("a RubyGems key", "rubygems_", _HEX + "{48,}"),
    *_prefixed("a RunPod key", "rpa_", _ALNUM + "{40,}"),
    *_prefixed("a SendGrid key", "SG.", rf"{_URL64}{{16,32}}\.{_URL64}{{30,}}"),
    *_prefixed("a Sentry token", "sntrys_ sntryu_", r"[\w+/=]{60,}"),
    *_prefixed("a Shippo token", "shippo_live_ shippo_test_", _HEX + "{40,}"),
    *_prefixed("a Shopify token", "shpat_ shpca_ shppa_ shpss_", _HEX + "{32,}"),
    ("a Slack token", "xox", r"xox[abcdeoprs](?:\.xox[bp])?-[A-Za-z0-9%-]{16,}"),
    *_prefixed("a Slack token", "xapp-", r"\d-[A-Za-z0-9-]{24,}"),
    ("a Slack webhook", "hooks.slack.", r"hooks\.slack\.com/[a-z]{8,9}/(T[A-Za-z0-9/]{30,})"),
    *_prefixed("a SonarQube token", "sqp_ squ_ sqa_", _HEX + "{40,}"),
    *_prefixed("a Sourcegraph token", "sgp_", "[0-9a-f_]{40,}"),
    *_prefixed("a Square token", "sq0atp- sq0csp-", _URL64 + "{22,}"),
    ("a Square token", "EAAA", rf"(?<![+/])EAAA{_URL64}{{60}}(?![\w+/=-])"),
    *_prefixed("a Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_", _ALNUM + "{16,}"),
    *_prefixed("a webhook signing secret", "whsec_", _B64 + "{24,}"),
    *_prefixed("a Supabase key", "sbp_ sb_secret_", _URL64 + "{30,}"),
    *_prefixed("a Tailscale key", "tskey-", "[A-Za-z0-9-]{30,}"),
    *_prefixed("a Tavily key", "tvly-", "[A-Za-z0-9-]{32,}"),
    ("a Telegram bot token", ":AA", rf"(?:bot)?(\d{{8,10}}:AA{_URL64}{{32,}})"),
    ("a Terraform token", ".atlasv1.", rf"{_ALNUM}{{14}}\.atlasv1\.[\w=-]{{60,}}"),
    ("a Twilio key", "SK", rf"SK{_HEX}{{32}}\b"),
    *_prefixed("a Vault token", "hvs. hvb. hvr.", _URL64 + "{24,}"),
    *_prefixed("a Vercel token", "vcp_ vck_ vercel_blob_rw_", r"\w{40,}"),
    *_prefixed("a Weights & Biases key", "wandb_v1_", r"\w{70,}"),
    *_prefixed("an xAI key", "xai-", _ALNUM + "{60,}"),
    # Most other vendors say in the prefix what the token is.
    *_prefixed("an API key", "sk_ api_ key_ pat_ token_ secret_ live_ prod_ production_", _RANDOM),
)
