"""Text that a database will take."""


def to_storable_text(text: str) -> str:
    """Without lone surrogates, which stand for bytes that were not UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()
