"""Encrypting the secrets in a shared state.

A sealed text is a Fernet token, followed by the part that anyone may see.
"""

import hashlib
import os
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..model.errors import InvalidInput, Refused, StateError
from .damage import UnreadableRow

_SEALED = "sealed:"
_HOW = "set STACKVIEW_KEY to it, or name its file with STACKVIEW_KEY_FILE or `key_file:`"
_KEY_BYTES = 32


@dataclass(frozen=True, slots=True)
class EncryptionKey:
    """The Fernet key of a shared state."""

    text: bytes = field(repr=False)
    # Where it was found, for messages.
    source: str

    def digest(self, text: str) -> str:
        import hmac

        own = hmac.digest(self.text, b"stackview digests", "sha256")
        return hmac.digest(own, text.encode(errors="surrogatepass"), "sha256").hex()

    @property
    def fingerprint(self) -> str:
        return self.digest("fingerprint")


def new_key() -> str:
    return urlsafe_b64encode(os.urandom(_KEY_BYTES)).decode()


def find_key(configured: Path | None) -> EncryptionKey | None:
    """Return the key from STACKVIEW_KEY, STACKVIEW_KEY_FILE or the configured file, if any."""
    if given := os.environ.get("STACKVIEW_KEY"):
        return _parse_key(os.fsencode(given), "STACKVIEW_KEY")
    named = os.environ.get("STACKVIEW_KEY_FILE") or configured
    if not named:
        return None
    path = Path(named).expanduser()
    try:
        with path.open("rb") as file:
            return _parse_key(file.read(4096), str(path))
    except OSError as error:
        raise StateError(f"cannot read the key file {path}: {error.strerror}") from None


def _parse_key(given: bytes, source: str) -> EncryptionKey:
    from ..language.files import decode

    try:
        text = "".join(decode(given, source).split())
        raw = urlsafe_b64decode(text)
    except (InvalidInput, ValueError):
        text, raw = "", b""
    if len(raw) != _KEY_BYTES or len(text) != len(urlsafe_b64encode(raw)):
        raise StateError(
            f"{source} does not hold a Fernet key, which is 44 characters that end in '='; "
            "`stackview state keygen FILE` makes one"
        )
    return EncryptionKey(urlsafe_b64encode(raw), source)


class Cipher:
    """The cipher of a state that only its owner can read, which leaves all text as it is.

    Its subclasses are for an encrypted state, with the key and without it.
    """

    # Whether secrets are sealed and there is no key for them.
    locked = False

    def require(self, what: str) -> None:
        """Raise `Refused`, naming `what`, if the state is encrypted and there is no key."""

    def seal(self, text: str, public: Callable[[], str] = str) -> str:
        """Return the text in its stored form, which is encrypted if the state is.

        `public` returns the part that is stored in the clear, for readers without the key.
        """
        return text

    def open(self, stored: str) -> str:
        """Return the text that was sealed. Raises `Refused` if there is no key."""
        return stored

    def peek(self, stored: str) -> str:
        """Return the whole of a sealed text if there is a key, and otherwise its public part."""
        return self.open(stored)

    def digest(self, text: str) -> str:
        """Return an id for the text. In an encrypted state it reveals nothing without the key."""
        return hashlib.sha256(text.encode()).hexdigest()

    def blind(self, text: str) -> str:
        """Return a stand-in for a possibly secret text, by which it can be stored and looked up.

        That is a digest in an encrypted state, and otherwise the text itself.
        """
        return text


class _FernetCipher(Cipher):
    def __init__(self, key: EncryptionKey) -> None:
        from cryptography.fernet import Fernet, InvalidToken

        self._key, self._fernet, self._invalid = key, Fernet(key.text), InvalidToken

    def seal(self, text: str, public: Callable[[], str] = str) -> str:
        return f"{_SEALED}{self._fernet.encrypt(text.encode()).decode()} {public()}"

    def open(self, stored: str) -> str:
        if not stored.startswith(_SEALED):
            return stored
        try:
            return self._fernet.decrypt(stored[len(_SEALED) :].partition(" ")[0]).decode()
        except (self._invalid, ValueError):
            raise UnreadableRow("a row cannot be decrypted") from None

    def digest(self, text: str) -> str:
        return self._key.digest(text)

    blind = digest


class _LockedCipher(Cipher):
    locked = True

    def __init__(self, label: str) -> None:
        self._label = label

    def _refusal(self, what: str) -> Refused:
        return Refused(
            f"{what} needs the key with which secrets in {self._label} are encrypted; {_HOW}"
        )

    def require(self, what: str) -> None:
        raise self._refusal(what)

    def seal(self, text: str, public: Callable[[], str] = str) -> str:
        raise self._refusal("a change")

    def open(self, stored: str) -> str:
        raise self._refusal("reading a template, its parameters or a plan")

    def peek(self, stored: str) -> str:
        return stored.partition(" ")[2] if stored.startswith(_SEALED) else stored


def key_for_new_state(configured: Path | None, label: str) -> EncryptionKey:
    """Return the key with which to create a shared state, or raise `Refused` if there is none."""
    key = find_key(configured)
    if key is None:
        raise Refused(
            f"{label} has no state yet, and a shared state needs a key for its secrets. Make one "
            "with `stackview state keygen FILE`, and name the file with STACKVIEW_KEY_FILE or "
            "`key_file:`, or set STACKVIEW_KEY to the key"
        )
    return key


def cipher_for(fingerprint: str | None, configured: Path | None, label: str) -> Cipher:
    """Return the cipher for a state whose key has this fingerprint, or that has no key.

    Raises `Refused` if another key was given.
    """
    if fingerprint is None:
        return Cipher()
    key = find_key(configured)
    if key is None:
        return _LockedCipher(label)
    if key.fingerprint != fingerprint:
        raise Refused(
            f"the key in {key.source} is the wrong key: secrets in {label} are encrypted with "
            "another. Ask a colleague for that one, or give no key to watch only"
        )
    return _FernetCipher(key)
