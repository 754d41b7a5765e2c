"""The words for a credential in languages other than English, as patterns.

No grammar is known for these, so a plain word is never taken for a password: it may mean "required".
"""

# RE2's \b knows ASCII alone.
_START, _END = r"(?:^|[^\pL])", r"(?:$|[^\pL])"

PASSWORD = (
    r"(?i:passw(?:ort|örter)|kennw(?:ort|örter)|zugangsdaten|contrase[ñn]a|mots? de passe|palavra-passe"
    r"|wachtwoord|lösenord|adgangskode|passord|salasana|jelsz[oó]|has[łl]o\b|şifre|kata sandi|mật khẩu"
    r"|credenciales|credenciais|credenziali|identifiants|парол|κωδικός|סיסמ|كلمة (?:ال)?(?:مرور|سر)|رمز عبور"
    r"|पासवर्ड|รหัสผ่าน|密码|密碼|口令|パスワード|暗証番号|비밀번호|패스워드|암호"
    rf"|{_START}(?:senhas?|claves?|mdp|heslo|parola|parolă|sifre|kodeord){_END})"
)
KEY = (
    r"(?i:schl(?:ü|ue)ssel|geheimnis|sleutel|nyckel|nøgle|nøkkel|klucz|klíč|anahtar|ключ|токен|секрет|مفتاح"
    r"|מפתח|密钥|密鑰|秘钥|金鑰|令牌|凭证|憑證"
    r"|トークン|シークレット|キー|鍵|토큰|시크릿|(?:API|비밀|인증|액세스) ?키"
    rf"|{_START}(?:cl[ée]s?|clef|chaves?|chiave|llaves?|jetons?"
    r"|secreto|segredo|segreto|kunci|avain|kulcs|khóa)"
    rf"{_END})"
)
ANY = f"{PASSWORD}|{KEY}"
# Beside a word for "key", these say that it is no secret.
NOT_SECRET = (
    r"(?i)p[uú]bli[cq]|pubblic|öffentlich|openbare|публичн|открыт|公開|公开|공개|prim[aáä][ri]|for[aá]nea|étrang"
    r"|fremd|cach[eé]|缓存|キャッシュ|gpg|pgp|fingerabdruck|empreinte|huella"
)
# What stands right before a value that a sentence states.
STATES = (
    r"(?i)(?:[:=是为為はがを은는]|(?:^|\s)(?:-|ist|lautet|war|es|era|est|é|è|is|är|er|on|to|jest|je|este|adalah"
    r"""|là|это|هي))[\s"'`]*$"""
)
