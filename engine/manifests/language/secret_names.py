"""Recognises the usual names of variables and fields that hold secrets."""

import os
import re
from functools import lru_cache

from ...model.values import Value

# The words of a name in snake_case, kebab-case or camelCase. Digits only separate them.
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_KEYS = (
    "api|secret|access|private|priv|stackview|auth|app|client|master|license|licence|account"
    "|encryption|encrypt|signing|shared|preshared|session|fernet|tls|ssl|unseal|temp ?url"
)
_ACCOUNTS = "admin|root|db|user"
# Searched for in the lower-case words of a name, joined by spaces.
_SECRET = re.compile(
    rf"((pass ?word|passwd|pwd|secret|token)({_ACCOUNTS}|hash|value)?|pswd|pass ?phrase|passcode"
    r"|credential|authorization|cookie"
    rf"|({_KEYS}) ?key|secretdata|basic auth|^pin$|^pin code|({_ACCOUNTS}) pin"
    rf"|\b({_ACCOUNTS}|sql|mysql|pg|redis|rabbit|ldap|mail|ftp|ssh|smtp|bind|key|store)?(pass|ps?w)"
    r"|\b(cred|psk|jwt|otp))s?\b"
)
# After a secret's name, these words name a fact about it, as in `password_length`.
_ABOUT_A_SECRET = re.compile(
    r"\b(id|uuid|name|username|type|kind|url|uri|endpoint|host|port|path|file|filename|dir|folder"
    r"|length|len|size|min|max|count|limit|rate|policy|policie|pattern|regex|format|algorithm|class"
    r"|ttl|timeout|lifetime|expiry|expire|expiration|age|day|hour|minute|second|at|date|time"
    r"|enabled|disabled|required|state|status|mode|method|authentication|schema|filter|group|scope"
    r"|provider|backend|driver|source|store|manager|version|ref|arn|label|prompt|field|prefix"
    r"|issuer|audience|domain|region|check|reset|rotation|change|changed|through|description)s?\b"
)
# In a map of credentials, these keys only identify their owner, and are not secret.
_LABEL = re.compile(r"(^|[-_])(id|name|user|username|type|region|email|state|at)$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_secret_name(name: str, within_secret: bool = False) -> bool:
    """Return whether a name, such as `db_password`, suggests that its value is secret.

    `within_secret` says that it is a key of a map that has a secret's name.
    """
    words = " ".join(_WORD.findall(name)).lower()
    # An odd use of capitals, as in PASSword, must not hide a word.
    for spelling in (words, " ".join(_WORD.findall(name.lower()))):
        found = list(_SECRET.finditer(spelling))
        if found and not _ABOUT_A_SECRET.search(spelling, found[-1].end()):
            return True
        # In `password_domain_admin`, the word `domain` only says which administrator is meant.
        if found and spelling.endswith((" admin", " root")):
            return True
    return within_secret and not _LABEL.search(name)


def is_secret_entry(name: str, value: Value, within_secret: bool = False) -> bool:
    """Return whether a named value is secret. A working directory named `pwd` is not."""
    if not is_secret_name(name, within_secret):
        return False
    if within_secret or not (isinstance(value, str) and value.startswith("/")):
        return True
    return not (name in ("PWD", "OLDPWD") or (name == "pwd" and os.path.isdir(value)))  # noqa: PTH112
