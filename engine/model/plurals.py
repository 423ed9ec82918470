"""The plurals of nouns in messages."""


def plural(noun: str, number: int) -> str:
    """Return a noun in the form that goes with a number, such as `host` or `batches`."""
    return noun if number == 1 else noun + ("es" if noun.endswith(("ch", "s")) else "s")


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 host` or `1,200 batches`."""
    return f"{number:,} {plural(noun, number)}"
