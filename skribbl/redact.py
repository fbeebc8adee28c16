"""Best-effort removal of secrets from text that leaves the program.

Time is linear: a repetition is bounded, or possessive, or can start only at the beginning of a word.
"""

import re
from collections.abc import Callable
from functools import partial

MASK = "[redacted]"

# Keys with a known prefix.
_KEYS = (
    r"sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}",  # OpenAI, Anthropic, OpenRouter and others
    r"[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}",  # Stripe
    r"gh[pousr]_\w{30,}|github_pat_\w{30,}|gl(?:pat|rt|dt)-[\w-]{20,}",  # GitHub, GitLab
    r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
    r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"(?:npm|hf|gsk|r8|dop_v1|shpat|sbp|lin_api|ntn)_[A-Za-z0-9]{30,}",
    r"(?:xai|pplx)-[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|sb_secret_[\w-]{20,}|hvs\.[\w-]{24,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-1\w{40,}",  # SendGrid, age
    r"\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",  # JSON Web Tokens
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd)|secret|token|credentials?|secret_key_base"
    r"|(?:api|access|secret|private|account|auth|signing|encryption|master|license|role|app)[_-]?key)"
)
_QUOTED = r"""\\"[^"\\\n]{1,500}\\"|"[^"\n]{1,500}"|'[^'\n]{1,500}'"""
_VALUE = rf"""(?P<secret>{_QUOTED}|[^\s"'`,;&\\]+)"""
_PLACEHOLDER = r"""(?ix) [$<{%\[(*/~=>-] | \.\.\. | … | x{3} | your | \W*$
    | (?:true|false|none|null|nil|undefined|required|optional|include|omit|same-origin|read|write)\W*$"""
_RANDOM = r"[/+~*%=-](?=[^.]{0,40}[A-Z]{3})(?=[^.]{0,40}[a-z])[\w/+=]{23}"  # base64 may begin as a path does
_CODE = r"[A-Za-z_][\w.:?!]*[(\[<]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+\W*$"


def _always(_: re.Match[str]) -> bool:
    return True


def _is_value(found: re.Match[str]) -> bool:
    """Not a reference to a secret, nor a blank to be filled in."""
    value = found["secret"].strip("\\\"'")
    return bool(re.match(_RANDOM, value)) or not re.match(_PLACEHOLDER, value)


def _is_long_and_random(found: re.Match[str]) -> bool:
    """For names and places that as often hold something harmless, such as CACHE_KEY."""
    value = found["secret"].strip("\\\"'")
    return len(value) >= 16 and _is_value(found) and _is_credential(found) and not re.match(_CODE, value)


def _is_credential(found: re.Match[str]) -> bool:
    """Not an ordinary word, as in "Basic authentication"."""
    word = found["secret"]
    capitals = sum(each.isupper() for each in word)
    return any(each.isdigit() for each in word) or (capitals >= 3 and not word.isupper())


def _is_assigned_secret(found: re.Match[str]) -> bool:
    """Not code, a count or prose, which also put values after such names."""
    name, sign, value = found["name"], found["sign"], found["secret"]
    if not _is_value(found):
        return False
    is_password = "pass" in name.lower() or "pwd" in name.lower()
    if value[0] in "\\\"'":
        return is_password or (" " not in value and len(value) >= 10)
    if re.match(_CODE, value):
        return False
    if name.isupper() and sign == "=":
        return is_password or not value.isdigit()
    has_digit = any(each.isdigit() for each in value)
    return has_digit and (len(value) >= 12 or (is_password and len(value) >= 6))


# Each pattern has a group named `secret`, which is masked if the function returns true.
_RULES: tuple[tuple[str, Callable[[re.Match[str]], bool]], ...] = (
    (
        r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?>(?:[^-]++|-(?!----))*)-----END [A-Z ]{0,30}-----|(?>(?:(?>(?:\s|\\n)+)[\w+/=]{16,}+)*)))",
        _always,
    ),
    (rf"(?<![\w-])(?P<secret>{'|'.join(_KEYS)})", _always),
    (r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})", _always),
    (r"://[^\s:/@]{0,200}:(?P<secret>[^\s/\"']{1,200})@", _is_value),
    (r"://(?P<secret>[\w-]{20,200})@", _is_credential),
    (r"[?&](?i:sig|signature|key|x-amz-signature)=(?P<secret>[\w%/+=-]+)", _is_long_and_random),
    (r"\b[Cc]ookie: (?P<secret>[\w.-]{1,60}=[^\n\"']{8,2000})", _always),
    (r"(?i)\bpass(?:word|phrase) is:? [`\"']?(?P<secret>(?=[^\s\d]{0,60}\d)[^\s`\"',]{6,100})", _is_value),
    (rf"""[A-Z0-9]_KEY["']? ?[:=] ?{_VALUE}""", _is_long_and_random),
    (r"\b(?:[Bb]earer|Basic|(?<=[Aa]uthorization: )[Tt]oken) (?P<secret>[\w.~+/-]{8,}=*)", _is_credential),
    (rf"(?i)(?<![\w-])--[a-z-]{{0,30}}?{_NAME}(?:=| +(?=\S*[\d\"'])){_VALUE}", _is_value),
    (r"\bcurl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,100}:(?P<secret>[^\s\"']+)", _is_value),
    (rf"\b(?:mysql(?:dump)? [^\n]{{0,200}}? -p|sshpass -p ?){_VALUE}", _is_value),
    (rf"""(?P<name>(?i:{_NAME}))(?:\\?["'])?(?P<sign> {{0,20}}(?::=|=>|[:=]) {{0,20}}){_VALUE}""", _is_assigned_secret),
)


def redact(text: str) -> str:
    """The text with everything that looks like a secret replaced by `[redacted]`."""
    for pattern, is_secret in _RULES:
        text = re.sub(pattern, partial(_mask, is_secret), text)
    return text


def _mask(is_secret: Callable[[re.Match[str]], bool], found: re.Match[str]) -> str:
    if not is_secret(found):
        return found[0]
    secret, (start, end) = found["secret"], found.span("secret")
    quote = next((mark for mark in ('\\"', '"', "'") if secret.startswith(mark)), "")
    return f"{found.string[found.start() : start]}{quote}{MASK}{quote}{found.string[end : found.end()]}"
