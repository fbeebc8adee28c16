"""Whether the value under a name is a secret, as in `DB_PASSWORD=...` or `"apiKey": "..."`."""

import re
from functools import lru_cache
from typing import Literal

from skribbl.secrets.values import is_code, is_like_key, is_like_password, is_literal, is_random, is_words

NameKind = Literal["password", "secret", "doubtful", "harmless"]

# These match a name as lower-case words joined by "_".
_VARIANT = r"(?:_?\d+|_(?:prod|production|staging|stage|dev|test|local|live|old|new|admin|base|data|value|b64))*$"
_PASSWORD = (
    r"(?:pass_?(?:word|wd|phrase|code)|(?:^|_)pwd?"
    r"|(?:db|pg|sql|redis|admin|root|user|smtp|mail|ftp|ssh|key|store|auth|proxy)_?(?:pass|pwd?))"
)
_SECRET = (
    r"(?:secret|credentials?|^token|^_auth"
    r"|(?:api|access|secret|private|account|auth|signing|encryption|master|license|role|app|client|subscription)_?key)"
)
_TOKEN_OF_A_PARSER = r"(?:pad|eos|bos|unk|sep|cls|mask|next|prev|last|max|stop|start|end|page|cancel\w*)_token$"
_HARMLESS = (
    r"(?:^|_)(?:public|pub|cache|primary|foreign|sort|partition|idempotency|row|object|s3)_?key|^key$"
    r"|_(?:id|ids|name|file|path|dir|url|uri|type|length|count|address|ref|arn|at)$"
)
_TYPE = r"str|string|text|bytes|any|unknown|varchar|boolean|bool|int|number|secret|hidden|\w*pass\w*|\w*pwd?"


@lru_cache(maxsize=1024)
def kind_of_name(name: str) -> NameKind:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-. ]", "_", name.lstrip("-")).lower()
    if re.search(_HARMLESS, words) or re.search(_TOKEN_OF_A_PARSER, words):
        return "harmless"
    if re.search(_PASSWORD + _VARIANT, words):
        return "password"
    if re.search(_SECRET + _VARIANT, words) or re.search(f"token{_VARIANT}", words):
        return "secret"
    if re.search(r"(?:^|_)(?:pass|pwd?|password|secret|token|key|auth)(?:_|$)", words) or words.endswith("pass"):
        return "doubtful"
    return "harmless"


def is_secret_under(name: str, value: str, place: Literal["quoted", "setting", "bare"]) -> bool:
    """A `setting` is unquoted and cannot be code or prose: `NAME=value`, a flag, or part of a connection string."""
    kind = kind_of_name(name)
    if kind == "harmless" or not is_literal(value) or (place != "quoted" and is_code(value)):
        return False
    if kind == "doubtful":
        if name.lower().endswith("pass"):
            return " " not in value and is_like_password(value) and (is_random(value) or place != "bare")
        return is_like_key(value)
    if place == "bare" and name.lower().startswith("test"):  # a test's name, followed by its result
        return is_random(value)
    if kind == "password":
        return _is_password(value, place)
    if is_random(value):
        return " " not in value
    if place == "bare":
        return len(value) >= 12 and is_like_password(value) and not is_words(value)
    if value.isdigit() or re.fullmatch(r"[A-Z_]+", value) or " " in value:
        return False
    if place == "quoted" and name.lower() == "token" and is_words(value):  # as often a lexer's
        return False
    return len(value) >= (10 if place == "quoted" else 5)


def _is_password(value: str, place: str) -> bool:
    if place == "quoted":
        is_label = re.search(r"(?i)\bpass(?:word|phrase)s?\b", value) and re.search(r"\s|^[A-Z][a-z]+:?$", value)
        return not is_label and not re.fullmatch(r"[A-Z][a-z]+(?: \S+){2,}", value)
    if place == "setting":
        return not re.fullmatch(_TYPE, value)
    if re.fullmatch(r"[a-z_]*_pass[a-z_]*\d?", value):  # a variable
        return False
    return is_like_password(value) or (value.isdigit() and len(value) >= 6)
