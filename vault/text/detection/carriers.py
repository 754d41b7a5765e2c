"""Credentials known by their place: in a URL, an HTTP header, a cookie, a command or a statement."""

from collections.abc import Iterator

from vault.text.detection.rule import Rule, Span, compiled, fits, holds, pattern_rule, words
from vault.text.detection.values import (
    is_filler,
    is_key_like,
    is_password_like,
    is_stand_in,
    looks_random,
)
from vault.text.detection.vocabulary import is_ordinary_word

_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"""
_LITERAL = r"""(?:"([^"\n]+)"|'([^'\n]+)')"""
_SAME_COMMAND = r"(?:[ \t](?:[^\n|;]|\\\r?\n)*?)??[ \t]"
_TOKEN = r"[\w.~+/=:|%-]*[\w+/=-]"
_STOCK_WORDS = words("password passwd pass pwd pw secret token key apikey mypassword x-oauth-basic")

_URL_PASSWORD = (
    r"""://([^\s:/"'`]*):([^\s"`@]*[^\s"`@/](?:@[^\s"'`@/,]*)*?|[^\s"`/]+)"""
    r"""@[\w\[${<%/][^\s@/"',]*(?:$|[\s/"',])"""
)
_LOOPBACK = r"^@(?i:localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)\.?(?:$|[^\w.@-])"
_DEFAULTS = words("postgres mysql root admin guest test dev example minioadmin neo4j redis mongo rabbitmq")

_WEBHOOKS = "|".join(
    (
        r"hooks\.slack\.com/(?:services|workflows|triggers)/",
        r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks/",
        r"(?:webhook|outlook)\.office(?:365)?\.com/webhook(?:b2)?/",
        r"hooks\.zapier\.com/hooks/catch/",
        r"maker\.ifttt\.com/[\w/]+/key/",
        r"api\.netlify\.com/build_hooks/",
        r"api\.vercel\.com/v\d/integrations/deploy/",
        r"events\.pagerduty\.com/integration/",
        r"(?:infura\.io/v3|alchemy\.com/v2)/",
        r"hc-ping\.com/",
        r"://[\w.:-]+/(?:[\w-]+/)*(?:web)?hooks?/",
    )
)
_COMMANDS = (
    rf"\b(?:mysql\w*|mariadb[\w-]*|7z){_SAME_COMMAND}-p{_ARGUMENT}",
    rf"\b(?:sshpass|(?:docker|podman|registry|az|oc|cf) login|mongo(?:sh|dump|restore|export|import)?)"
    rf"{_SAME_COMMAND}-p[ ]?{_ARGUMENT}",
    rf"\b(?:redis|valkey)-cli{_SAME_COMMAND}-a {_ARGUMENT}",
    rf"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool){_SAME_COMMAND}-P {_ARGUMENT}",
    rf"\b(?:ldap(?:search|add|modify|whoami)|add-generic-password){_SAME_COMMAND}-w {_ARGUMENT}",
    rf"\b(?:curl|https?|xh|wget){_SAME_COMMAND}(?:-[a-zA-Z]*u ?|-a |--(?:proxy-)?user[ =]|--auth[ =])"
    r"""(?:"[^\s:"]*:([^"\n]+)"|'[^\s:']*:([^'\n]+)'|[^\s:"']*:([^\s"'`]+)|["']?([\w-]{16,}):)""",
    rf"-pass(?:in|out|word)? pass:{_ARGUMENT}",
    rf"\b(?:htpasswd -\w*b\w* \S+ \S+|rabbitmqctl (?:add_user|change_password) \S+) {_ARGUMENT}",
    rf"\becho (?:-n )?{_ARGUMENT} ?\| ?(?:sudo -S|[^\n|]*--(?:password-stdin|with-token))",
    r"""\becho ["']?\w+:([^\s"']+)["']? ?\| ?(?:sudo )?chpasswd""",
    rf"\bmc alias set \S+ \S+ \S+ {_ARGUMENT}",
    rf"\b(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\([^\n()]*?, ?{_LITERAL}[,)]",
    r"\bsqlplus (?:-\w+ )?\w+/([^\s@]+)",
    r"""\bsmbclient [^\n]*?-U ["']?[\w\\]+%([^\s"']+)""",
    rf"(?i:\bidentified (?:with \w+ )?by) {_LITERAL}|\bIDENTIFIED BY (\w+)",
    rf"(?:\bPASSWORD|(?i:\b(?:with|encrypted|login) password)|ConvertTo-SecureString) {_LITERAL}",
    rf"""(?:(?i:auth) ?[=:] ?[(\[]|(?:Auth|Credentials?|\.login)\()["'][^"'\n]*["'], ?{_LITERAL}""",
    r"\bmachine \S+\s+login \S+\s+password (\S+)",
    r"(?m)(?:^|\s)[\w.*-]+:(?:[56]\d{3}|\*):[\w*-]+:[\w-]+:(\S+)",
)


def _is_literal(value: bytes) -> bool:
    """The place leaves no doubt, so only a stand-in is turned down."""
    if fits(r"[\d.]+:[\d:]+", value):  # `docker run mysql -p3306:3306`
        return False
    return len(value) >= 3 and value.lower() not in _STOCK_WORDS and not is_stand_in(value)


def _find_url_passwords(data: bytes) -> Iterator[Span]:
    for match in compiled(_URL_PASSWORD).finditer(data):
        user, value = match.groups()
        start, end = match.span(2)
        is_port = holds(r"^\d+[/?]", value)
        is_default = value.lower() in _DEFAULTS or (value == user and value.isalpha())
        if _is_literal(value) and not is_port and not (is_default and holds(_LOOPBACK, data[end : end + 20])):
            yield start, end


def _is_header_value(value: bytes) -> bool:
    if is_key_like(value, 8) or is_password_like(value):
        return True
    return len(value) >= 12 and _is_literal(value) and not is_ordinary_word(value) and value.isalpha()


def _is_hook_secret(path: bytes) -> bool:
    return not is_filler(path) and any(
        (len(part) >= 16 and looks_random(part)) or (fits(r"\d{5,}", part) and looks_random(path))
        for part in path[:400].split(b"/")
    )


def _find_cookies(data: bytes) -> Iterator[Span]:
    for header in compiled(r"""(?:(?i:cookies?)["']?:|--cookie|\s-b) *["']?([^\n"']+)""").finditer(data):
        for cookie in compiled(r"([\w.-]+)=([^\s;,`]*[^\s;,`.)])").finditer(data, *header.span(1)):
            name, value = cookie.groups()
            is_login = holds(r"(?i)sess|sid|auth|token|jwt|remember", name)
            if not name.startswith(b"_g") and (is_key_like(value) or (is_login and is_password_like(value))):
                yield cookie.span(2)


def _find_aws_secrets(data: bytes) -> Iterator[Span]:
    """The secret half of an AWS key has no prefix. The id in the same text gives it away."""
    for run in compiled(r"[A-Za-z0-9+/]{40,}").finditer(data):
        value = run.group()
        if len(value) == 40 and value not in (value.lower(), value.upper()) and is_key_like(value):
            yield run.span()


RULES = (
    Rule("url_password", r"://[^\s:/]*:\S+@", _find_url_passwords),
    pattern_rule("url_password", r"\w:([^\s:]+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/([^\s@]+)@", _is_literal),
    pattern_rule("url_token", r"://([\w-]{16,})(?::(?:x-oauth-basic)?)?@", is_key_like),
    pattern_rule(
        "url_token",
        r"[?&;](?i:sig|[\w-]*signature|code|hmac|appid|ticket|otp)=([\w%+/=.~-]+)",
        is_key_like,
    ),
    pattern_rule("api_key_generic", r"\b(?:vault|bao|wandb) login (?:-\S+ )*([\w.-]+)", is_key_like),
    pattern_rule("webhook_url", rf"(?:{_WEBHOOKS})([\w@/%=.-]{{12,}})", _is_hook_secret),
    pattern_rule(
        "authorization_header",
        r"""(?i:authorization)(?:\\?["'`]?\]?[ ]?(?:[:=]|=>)|["'],)[ ]*\\?["'`]?"""
        rf"[A-Za-z][\w-]{{1,24}}[ ]+({_TOKEN})",
        _is_header_value,
    ),
    pattern_rule("authorization_header", rf"\b(?:(?i:bearer)|Basic|SSWS|NTLM) +({_TOKEN})", is_key_like),
    pattern_rule(
        "authorization_header",
        r"""[ ,](?:response|oauth_signature|mac)="([^"\s]+)"|[ ,]Signature=(\w+)|\btoken="([^"\s]+)\"""",
        is_key_like,
    ),
    Rule("session_cookie", r"(?:(?i:cookie)|\s-b ).*=", _find_cookies),
    Rule("api_key_generic", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b", _find_aws_secrets),
    *(pattern_rule("password", command, _is_literal) for command in _COMMANDS),
)
