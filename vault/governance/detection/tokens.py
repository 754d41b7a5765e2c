"""Credentials that their own shape gives away.

A format is a prefix and a minimum length, never an exact one: issuers lengthen their tokens.
"""

from vault.governance.detection.rule import EDGE, Rule, pattern_rule
from vault.governance.detection.values import is_filler, looks_random

_ALNUM = "[A-Za-z0-9]"
_URLSAFE = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_HEX = "[0-9a-f]"
_TO_THE_END = r"(?:\.?[\w-])*=*"

# Prefixes that nothing else uses: any body will do, unless it is plainly a stand-in.
_DISTINCT = {
    "github_token": rf"gh[pousr]_{_ALNUM}{{20}}|ghs_\d+_{_URLSAFE}{{16}}|github_pat_\w{{22}}",
    "aws_access_key": "(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
    "jwt_token": rf"eyJ{_URLSAFE}{{8,}}={{0,2}}\.{_URLSAFE}*={{0,2}}\.{_URLSAFE}{{4}}"
    rf"|eyJ{_URLSAFE}{{8,}}\.eyJ",
    "anthropic_key": rf"sk-ant-[a-z]+\d\d-{_URLSAFE}{{16}}",
    "google_api_key": rf"AIza{_URLSAFE}{{30}}",
    "stripe_key": rf"[sr]k_(?:live|test|prod)_{_ALNUM}{{16}}",
    "slack_token": rf"(?:xoxe\.)?xox[abcdeoprs]-\d{_URLSAFE}{{14}}|xapp-\d-{_URLSAFE}{{16}}",
    "telegram_token": rf"(?:bot)?\d{{8,12}}:AA{_URLSAFE}{{30}}",
    "age_secret_key": "AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{40}",
    "password_hash": r"\$2[abxy]\$\d\d\$[\w./]{50,}|\$argon2(?:id|i|d)\$v=\d+\$[\w=,]+\$[\w+/]+\$[\w+/]{16,}"
    r"|\$(?:6|5|y|apr1)\$[\w./=$]{28,}",
}

# Prefixes that a name in code could begin with too: the body must look random.
_SHARED = {
    "anthropic_key": rf"sk-ant-{_URLSAFE}{{20}}",
    "openrouter_key": rf"sk-or-v\d-{_ALNUM}{{32}}",
    "openai_key": rf"sk-(?:proj|svcacct|admin)-{_URLSAFE}{{20}}|sk-{_ALNUM}{{20}}",
    "gitlab_token": rf"gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct)-{_URLSAFE}{{20}}",
    "google_oauth_token": rf"ya29\.[\w.-]{{20}}|1//0{_URLSAFE}{{30}}|GOCSPX-{_URLSAFE}{{20}}",
    "aws_session_token": rf"(?:IQoJb3JpZ2lu|FwoGZXIvYXdz|ABSK|bedrock-api-key-){_BASE64}{{40,}}",
    "azure_secret": r"[\w~.]{3}\dQ~[\w~.-]{30,}|[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9+/]{20,}",
    "webhook_secret": rf"whsec_{_BASE64}{{20,}}",
    "npm_token": rf"npm_{_ALNUM}{{30}}",
    "pypi_token": rf"pypi-Ag{_URLSAFE}{{30}}",
    "registry_token": rf"rubygems_{_HEX}{{40}}|cio{_ALNUM}{{32}}|oy2[a-z0-9]{{43}}|AKCp{_ALNUM}{{60}}"
    rf"|cmVmdGtu{_ALNUM}{{40}}|dckr_(?:pat|oat)_{_URLSAFE}{{20}}",
    "huggingface_token": rf"hf_{_ALNUM}{{30}}|api_org_{_ALNUM}{{30}}",
    "model_provider_key": rf"(?:gsk_|xai-|pplx-|r8_|fw_|csk-|tvly-(?:dev-|prod-)?|fc-){_ALNUM}{{24}}"
    rf"|(?:nvapi-|pcsk_|lsv2_(?:pt|sk)_|sk-lf-|tgp_v1_|jina_|wandb_v1_){_URLSAFE}{{30}}",
    "sendgrid_key": rf"SG\.{_URLSAFE}{{16,}}\.{_URLSAFE}{{16}}",
    "mail_provider_key": rf"key-{_HEX}{{32}}|{_HEX}{{32}}-us\d|x(?:key|smtp)sib-{_HEX}{{40}}"
    rf"|re_{_ALNUM}{{8}}_{_ALNUM}{{20}}|re_{_ALNUM}{{30}}",
    "twilio_key": rf"SK{_HEX}{{32}}",
    "discord_token": rf"[MNO]{_ALNUM}{{23,27}}\.{_URLSAFE}{{6}}\.{_URLSAFE}{{27}}",
    "shopify_token": rf"shp(?:at|ca|pa|ss)_{_ALNUM}{{30}}",
    "square_token": rf"sq0(?:atp|csp)-{_URLSAFE}{{20}}",
    "meta_token": rf"EAA{_ALNUM}{_URLSAFE}{{58}}",
    "digitalocean_token": rf"do[opr]_v1_{_HEX}{{40}}",
    "hashicorp_token": rf"hv[sbr]\.{_URLSAFE}{{20}}|{_ALNUM}{{14}}\.atlasv1\.{_URLSAFE}{{30}}",
    "onepassword_token": rf"ops_eyJ{_BASE64}{{30,}}|A3-[A-Z0-9]{{6}}-[A-Z0-9-]{{28}}",
    "doppler_token": r"dp\.(?:pt|st|sa|ct|scim|audit)\.[\w.-]{30}",
    "atlassian_token": rf"AT(?:ATT|CTT|BB){_BASE64}{{24,}}",
    "tailscale_key": rf"tskey-{_URLSAFE}{{20}}",
    "fly_token": rf"(?:fo1|fm[12][ar]?)_{_BASE64}{{36,}}",
    "database_token": rf"(?:pscale_(?:tkn|pw|oauth)|sbp|sb_secret|napi)_{_URLSAFE}{{24}}|dapi{_HEX}{{32}}"
    rf"|npg_{_ALNUM}{{12}}|AVNS_{_URLSAFE}{{16}}",
    "monitoring_token": rf"(?:sntry[sua]|glsa|glc|sq[apu]|phx)_{_BASE64}{{30,}}|NR(?:AK|II)-{_URLSAFE}{{24}}"
    rf"|dt0[cs]\d\d\.[A-Z0-9]{{24}}\.",
    "hosting_token": rf"(?:nf[pcou]_|rnd_|vc[pkiar]_|HRKU-|cf(?:ut|at|k)_|pul-|bkua_|CCIPAT_){_URLSAFE}{{24}}"
    rf"|sha256~{_URLSAFE}{{40}}",
    "workspace_token": rf"(?:lin_(?:api|oauth)_|ntn_|secret_|figd_|PMAK-|CFPAT-|pat-(?:na|eu)\d-)"
    rf"{_URLSAFE}{{32}}"
    rf"|pat{_ALNUM}{{14}}\.{_HEX}{{60}}|sl\.(?:u\.)?{_URLSAFE}{{100}}|sk\.eyJ{_URLSAFE}{{20}}",
    "api_key_generic": rf"sk[_-](?:[a-z]{{2,10}}[_-])?{_ALNUM}{{24}}",
}


def _is_real(token: bytes) -> bool:
    return not is_filler(token)


def _is_random(token: bytes) -> bool:
    return _is_real(token) and looks_random(token)


RULES: tuple[Rule, ...] = tuple(
    pattern_rule(name, f"{EDGE}((?:{shape}){_TO_THE_END})", accept, trigger=f"{EDGE}(?:{shape})")
    for shapes, accept in ((_DISTINCT, _is_real), (_SHARED, _is_random))
    for name, shape in shapes.items()
)
