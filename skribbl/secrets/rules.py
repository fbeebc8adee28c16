"""The table of what a secret looks like.

Time is linear: a pattern is tried only where one of its triggers stands, and reads a bounded stretch from there, or
else a secret that is then skipped.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from skribbl.secrets.names import is_secret_under
from skribbl.secrets.values import is_like_key, is_like_password, is_literal, is_random, is_words


class Rule(NamedTuple):
    triggers: tuple[str, ...]  # in lower case; they are found in any case
    pattern: str  # matched where the trigger begins; its group `secret` is masked
    accepts: Callable[[re.Match[str]], bool]
    behind: int = 0  # if set, the pattern is searched for in this many characters that end with the trigger


def _always(_: re.Match[str]) -> bool:
    return True


def _value(test: Callable[[str], bool]) -> Callable[[re.Match[str]], bool]:
    return lambda found: test(found["secret"])


def _is_generated(value: str) -> bool:
    """Unlike a branch named `sk-1234-fix-login`."""
    return is_random(value) or bool(re.search(r"[A-Za-z0-9]{20}|\d{10}", value))


def _is_bearer_token(value: str) -> bool:
    return _is_generated(value) or is_like_password(value)


def _is_assigned_secret(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 40, 0) : found.start()]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :] + found["name"]
    is_flag = name.startswith("--")
    if found["sign"].isspace() and not is_flag:  # prose, unless it is like `ENV DB_PASSWORD value`
        is_variable = "_" in name and (name.isupper() or is_random(found["secret"]))
        return is_variable and is_secret_under(name, found["secret"], "bare")
    if found["quote"]:
        return is_secret_under(name, found["secret"], "quoted")
    is_variable = name.isupper() and (found["sign"] == "=" or (found["sign"] == ": " and "PASSWORD" in name))
    is_setting = is_variable or (found["sign"] == "=" and (is_flag or lead.endswith((";", "?", "&")) or "." in name))
    return is_secret_under(name, found["secret"], "setting" if is_setting else "bare")


def _is_named_value(found: re.Match[str]) -> bool:
    return is_secret_under(found["name"], found["secret"], "quoted" if found["quote"] else "setting")


def _is_told_password(found: re.Match[str]) -> bool:
    value = found["secret"]
    is_stated = found["verb"] == "is" and not found[0].startswith("pass ")
    if is_stated and found["quote"]:
        return is_secret_under("password", value, "quoted")
    if is_stated and value.isdigit():
        return len(value) >= 4
    return is_like_password(value) and " " not in value and not re.fullmatch(_TERM, value)


def _is_password_after_a_space(value: str) -> bool:
    return is_like_password(value) and not is_words(value) and not re.fullmatch(_TERM, value)


def _is_authorization(found: re.Match[str]) -> bool:
    value = found["secret"]
    return is_like_password(value) or (found["scheme"] == "Basic " and value not in (value.lower(), value.upper()))


def _is_mixed_and_random(value: str) -> bool:
    """For a word that is only near a telling one. A hash or an id has letters of one case."""
    return is_random(value) and value not in (value.lower(), value.upper()) and not re.search(r"[/(]|\.[a-z]+$", value)


_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_NAME_WORDS = ("pass", "pw", "secret", "token", "key", "credential", "auth")
_BARE = r"""[^\s"'`,;&\\]"""
# In quotes, or bare. A bare value goes on past `,;&` only into something with a digit that is no further setting.
_VALUE = (
    r"""(?P<quote>\\?["'`])?(?P<secret>(?(quote)(?>(?:(?!(?P=quote))[^\n]){1,200})(?=(?P=quote)|[\w+/=-])"""
    rf"""|{_BARE}{{1,200}}(?:[,;&](?![\w -]{{1,30}}[=:])(?=[^\s,;&]{{0,20}}\d){_BARE}{{1,200}}){{0,5}}"""
    r"(?<![.:)\]}])))"
)
_SIGN = r"(?:: ?[\w\[\]&]{1,20} = |[ \t]{0,20}(?::=|=>|:-|[:=])[ \t]{0,20})"
_OPTIONS = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"  # the rest of one command
_PASSWORD = r"(?<![\w/-])(?:(?i:pass(?:word|phrase|code|wd)|pwd?)|pass)"
_TERM = r"(?i:sha|md|aes|utf|base|argon|bcrypt|pbkdf|oauth|v)-?\d+(?:id)?(?:-\w+)*|\d+-[a-z-]+|\S+\.[a-z]+(?::\d+)*"
_TOLD_ABROAD = (  # after the word for "password". In a script without spaces, the value ends where ASCII does
    r"(?: (?:ist|lautet|es|est|é)\b| ?[是为為はを는은:：=—-]){0,2} ?[\"'`“「]?"
    r"(?P<secret>[!#-&*+\--_a-~]{1,200}(?<![.:]))"
)
_START = r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))"  # of a word, also in escaped text


def _key(prefixes: str, rest: str) -> Rule:
    """A key that begins with one of these prefixes."""
    pattern = rf"{_START}(?P<secret>(?:{'|'.join(map(re.escape, prefixes.split()))})(?P<rest>{rest}))"
    return Rule(tuple(prefixes.lower().split()), pattern, lambda found: _is_generated(found["rest"]))


def _option(programs: str, flag: str) -> Rule:
    """A password that these programs take after a flag which means something else to others."""
    triggers = tuple(programs.split("|"))
    pattern = rf"(?<![\w-])(?:{programs})(?= ){_OPTIONS} (?:{flag})(?! ?[\d.]+:\d){_VALUE}"  # not Docker's ports
    return Rule(triggers, pattern, _value(is_literal))


# Secrets that are known by their own form, wherever they stand.
KEY_RULES = (
    Rule(
        ("-----begin ",),
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?>(?:[^-]++|-(?!----))*)"
        r"-----END [A-Z0-9 ]{0,30}-----|(?>(?:(?>(?:\s|\\n)+(?:\d+[\t→])?)[\w+/=]{16,}+)*)))",
        _always,
    ),
    Rule(("---- begin ssh2",), r"(?P<secret>---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----[^-]*+)", _always),
    Rule(("private-lines: ",), r"Private-Lines: \d+\s+(?P<secret>(?:[\w+/=]{16,}+\s*)+)", _always),  # PuTTY
    Rule(("-us",), r"(?<!\w)(?P<secret>[0-9a-f]{32})-us$", _always, behind=35),  # Mailchimp
    Rule(("akia", "asia", "abia", "acca"), rf"{_START}(?P<secret>A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{{16}})\b", _always),
    Rule(("eyj",), rf"{_START}(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*)", _always),  # JSON Web Tokens
    Rule((":aa",), r"(?<=\d{8}):(?P<secret>AA[\w-]{30,})", _always),  # Telegram
    _key("sk-", r"[\w-]{20,}"),  # OpenAI, Anthropic, OpenRouter and others
    _key("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_ sq0csp- sq0atp-", r"[\w-]{16,}"),  # payments
    _key("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}"),
    _key("glpat- glrt- gldt- glptt- glft- glcbt- glsoat- glimt- gloas- glagent- GR1348941", r"[\w-]{20,}"),  # GitLab
    _key("xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", r"[\w-]{10,}"),  # Slack
    _key("AIza ya29. GOCSPX-", r"[\w-]{20,}"),  # Google
    _key("npm_ hf_ gsk_ r8_ dop_v1_ doo_v1_ dor_v1_ sbp_ lin_api_ ntn_ xai- pplx- dapi rubygems_", r"[A-Za-z0-9]{30,}"),
    _key("shpat_ shpca_ shppa_ shpss_ pul- AKCp AGE-SECRET-KEY-1", r"[A-Za-z0-9]{30,}"),
    _key("pypi-AgE sb_secret_ hvs. hvb. dckr_pat_ glsa_ glc_ sntrys_ sntryu_ PMAK- ATATT3 dp.pt.", r"[\w=-]{20,}"),
    _key("pscale_pw_ pscale_tkn_ tskey- xkeysib- nfp_ fo1_ HRKU- NRAK-", r"[\w-]{20,}"),
    _key("SG.", r"[\w-]{16,}\.[\w-]{16,}"),  # SendGrid
)

# Secrets that are known by what stands around them.
CONTEXT_RULES = (
    # Under a name.
    Rule(
        _NAME_WORDS,
        rf"""(?P<name>[\w-]{{2,40}}+)(?:\\?["'`]\]?|\*\*)?(?P<sign>{_SIGN}(?:\*\* )?| (?!-)){_VALUE}""",
        _is_assigned_secret,
    ),
    Rule(  # define('NAME', 'value'), {"name": "NAME", "value": "value"}, <name>value</name> and their like
        _NAME_WORDS,
        r"""(?P<name>(?:PASSWORD|SECRET|TOKEN)\w{0,20}+|(?<=API_)KEY|(?<=<)(?i:password|secret|token))"""
        r"""(?:["']?[,\s]{1,40}["']?value["']? ?[:=] ?|["'], ?(?=["'](?![A-Z_]+["']))|>(?=[^\s<]+</))"""
        + _VALUE.replace(_BARE, r"""[^\s"'`,;&\\<]"""),
        _is_named_value,
    ),
    # In an address.
    Rule(("://",), r"://[^\s:/@]{0,200}:(?P<secret>[^\s/\"']{1,200})@", _value(is_literal)),
    Rule(("://",), r"://[\w.-]{1,60}:(?!\d+/)(?P<secret>[^\s@\"']{1,200})@[\w.-]", _value(is_random)),
    Rule(("://",), r"://(?P<secret>[\w-]{20,200})@", _value(_is_generated)),
    Rule(("@tcp(", "@unix("), r"\w:(?P<secret>[^\s:]+)@\w+\($", _value(is_literal), behind=200),
    Rule(("sig=", "signature=", "key="), r"(?<=[?&-])\w+=(?P<secret>[\w%/+=-]{1,200})", _value(is_like_key)),
    Rule(
        ("hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"),
        r"[\w.]+/(?:services|workflows|triggers|api/webhooks)/(?P<secret>[\w/-]{20,})",
        _always,
    ),
    # In a header.
    Rule(("cookie: ",), r"(?i:cookie): (?P<secret>[\w.-]{1,60}=[^\n\"'`]{8,2000})", _always),
    Rule(("bearer ",), r"[Bb]earer (?P<secret>[\w.~+/-]{8,200}=*)", _value(_is_bearer_token)),
    Rule(("basic ",), r"Basic (?P<secret>[A-Za-z0-9+/]{8,200}=*)", _value(is_random)),
    Rule(
        ("authorization",),
        r"""(?i:authorization)["']?[:=] ?["']?(?P<scheme>[A-Za-z-]{3,20} )?(?P<secret>[\w.~+/:-]{8,200}=*)""",
        _is_authorization,
    ),
    # In a command.
    _option("curl", r"""(?:-u ?|--user[ =]|--proxy-user )["']?[\w.@$\\{}/+-]{1,100}:"""),
    _option("mysql|mysqldump|mysqladmin|mysqlimport|mariadb|mariadb-dump", "-p"),
    _option("mongo|mongosh|mongodump|mongorestore|mongoimport|mongoexport|cqlsh|cypher-shell", "-p ?"),
    _option("docker login|podman login|registry login|az login|acr login|oc login|cf login|twine upload", "-p[ =]?"),
    _option("sqlcmd|bcp|mosquitto_pub|mosquitto_sub|unzip|zip|ipmitool", "-P ?"),
    _option("redis-cli|valkey-cli", "-a |--pass |AUTH "),
    _option("ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami", "-w ?"),
    _option("openssl", r"-pass(?:in|out|word)? pass:|-k "),
    _option("keytool|jarsigner", r"-storepass "),
    _option("keytool|jarsigner", r"-keypass "),
    _option("gh secret set", r"--body[ =]|-b "),
    _option("htpasswd", r"-[a-zA-Z]*b[a-zA-Z]* (?:\S+ ){1,2}(?=\S+(?:\n|$| [|&;>]))"),
    _option("smbclient|rpcclient", r"-U ?[^\s%]+%"),
    _option("rabbitmqctl", r"(?:add_user|change_password) \S+ "),
    Rule(("vault login ",), rf"vault login {_VALUE}", _value(is_like_password)),
    Rule(("sqlplus ", "oracle:thin:"), r"(?:sqlplus |oracle:thin:)\w+/(?P<secret>[^\s@]{1,100})@", _value(is_literal)),
    Rule(("auth=(",), rf"""auth=\(["'][^\s,]{{1,60}}, ?(?=["']){_VALUE}""", _value(is_literal)),
    Rule(("sshpass -p",), rf"sshpass -p ?{_VALUE}", _value(is_literal)),
    Rule(
        ("sudo -s", "--password-stdin", "--with-token", "chpasswd"),
        rf"""(?:echo|printf)(?: -n)? {_VALUE}["']? ?\|[^\n|]*(?:sudo -S|-stdin|-token|chpasswd)$""",
        _value(is_literal),
        behind=300,
    ),
    Rule(("identified ",), rf"(?i:identified (?:with \w+ )?by) (?=\\?['\"]){_VALUE}", _value(is_literal)),
    Rule(("password '",), rf"(?:PASSWORD|(?<=with )password) {_VALUE}", _value(is_literal)),
    # In prose.
    Rule(  # the password for the admin account is now X
        ("pass", "pw"),
        rf"{_PASSWORD}(?: (?:for|of|on|to)(?: [\w.@'-]{{1,40}}){{1,4}}?)?(?: (?P<verb>is|was|to|[-–—=|])|'s|:)"
        rf"(?: now| still| set to)?:?\s{_VALUE}",
        _is_told_password,
    ),
    Rule(("password ",), rf"{_PASSWORD} {_VALUE}", _value(_is_password_after_a_space)),
    Rule(
        ("passwort", "kennwort", "contrase", "mot de passe", "senha", "password"),
        rf"(?i:passwort|kennwort|contrase[nñ]a|mot de passe|senha|password(?=[：は是는])){_TOLD_ABROAD}",
        _value(_is_password_after_a_space),
    ),
    Rule(
        ("password", "passphrase", "secret", "token", "api key", "access key", "credentials", "creds"),
        r"(?<![\w-])(?i:(?:api|access) key|[a-z]+):?(?: [\w'/@.,:-]{1,30}){0,6}? [`\"'(]?"
        r"(?P<secret>(?=[^\s\d]{0,40}\d)[^\s`\"',]{8,200}(?<![.:;)]))",
        _value(_is_mixed_and_random),
    ),
    Rule(
        (" is the pass", " as the pass", " is my pass"),
        r"""(?P<secret>[^\s`"']{6,})[`"']? [ia]s \w+ pass$""",
        _value(is_like_password),
        behind=100,
    ),
    Rule(
        ("log in", "login", "sign in", "credentials", "creds"),
        r"(?i:log ?in|sign in|credentials|creds)(?::| with| as| using| are| is):? `?[\w.@+-]{1,60}`?(?: ?/ ?|:)"
        + _VALUE,
        _value(is_like_password),
    ),
)

# Triggers are found in ASCII only, so this rule's are looked for apart.
_PASSWORD_WORDS = ("密码", "密碼", "パスワード", "비밀번호", "ароль")  # the Russian without its initial, of either case
OTHER_SCRIPTS = Rule(
    _PASSWORD_WORDS,
    rf"(?:{'|'.join(_PASSWORD_WORDS)}){_TOLD_ABROAD}",
    _value(_is_password_after_a_space),
)
