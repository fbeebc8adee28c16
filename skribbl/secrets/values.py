"""Whether a value is likely a secret, judged by the value alone."""

import re

_PLACEHOLDER = r"""(?ix) \$(?:\(|[a-z_]+\d?\b|\d$|\w+_\w+$) | .*\$\{ | https?:// | urn:
    | [<{\[(=>] | %[\w(] | \*\* | --?[a-z] | [~.]{0,2}/ | [a-z]:\\
    | \.\.\. | … | xxx | your | \W*$
    | (?:true|false|yes|no|on|off|none|null|nil|undefined|required|optional|include|omit|same-origin|read|write)\W*$"""
_NEVER_GENERATED = r"\$\(|.*\$\{|\$[A-Z0-9_]+$|[<{]|[~.]{0,2}/[a-zU][a-z._-]+/|https?://"
_CODE = r"[&*!.]?[A-Za-z_][\w.:?!]*[(\[<]|[&*!]?[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+\W*$"
_WORDS = r"(?:[A-Za-z]+\d{0,3}|\d+)(?:[-_.: ](?:[A-Za-z]+\d{0,3}|\d+))+|[A-Za-z]+"


def is_random(value: str) -> bool:
    """Whether some run of it changes between capitals, small letters and digits more often than a name does."""
    for run in re.findall(r"[A-Za-z0-9]{8,}", value):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
        numbers = sum(piece.isdigit() for piece in pieces)
        mean_length = len(run) / len(pieces)
        capitals = sum(piece.isupper() for piece in pieces)
        if numbers >= 3 or capitals >= 4 or mean_length < 2.3 or (numbers >= 2 and mean_length < 3):
            return True
    return bool(re.search(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value))


def is_literal(value: str) -> bool:
    """Not a reference to a secret, a path, or a blank to be filled in."""
    if not re.match(_PLACEHOLDER, value):
        return True
    # A generated value may begin with any character.
    return is_random(value) and not re.match(_NEVER_GENERATED, value)


def is_code(value: str) -> bool:
    """A call, an index or an attribute, such as `process.env.TOKEN`."""
    return bool(re.match(_CODE, value)) and (value.endswith("(") or not is_random(value))


def is_words(value: str) -> bool:
    """A word or a name made of words, such as `my-app-tls-v2`."""
    return bool(re.fullmatch(_WORDS, value)) and not is_random(value)


def is_like_password(value: str) -> bool:
    """Letters with digits or signs, as people make them up."""
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[@#$%^&*!]+\w", value)
    return len(value) >= 6 and (is_random(value) or bool(mixed)) and is_literal(value) and not is_code(value)


def is_like_key(value: str) -> bool:
    """Long and generated, for places that as often hold something harmless."""
    return len(value) >= 16 and is_random(value) and is_literal(value) and " " not in value


def is_distinctive(value: str) -> bool:
    """Whether it can be masked wherever it stands. A password such as `postgres` is an ordinary word elsewhere."""
    if value.isdigit():
        return len(value) >= 10
    if is_words(value):
        return len(value) >= 20 or (len(value) >= 10 and is_like_password(value))
    return len(value) >= 20 or is_like_password(value)
