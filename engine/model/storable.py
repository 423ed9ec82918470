"""Makes text safe to store in a database."""


def to_storable_text(text: str) -> str:
    """Replace lone surrogates, which stand for bytes that were not UTF-8, with question marks."""
    return text if text.isascii() else text.encode(errors="replace").decode()
