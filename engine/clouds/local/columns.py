"""Types of columns that behave alike in SQLite and PostgreSQL. The store uses them too."""

from sqlalchemy import BigInteger, Integer

# A row's number: 64 bits in both, but SQLite counts only in a column that it calls INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")


def storable(text: str) -> str:
    """No database takes lone surrogates, which stand for bytes that were not UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()
