"""Numbers in a schedule's data keep their value on the way through Python."""

from decimal import Decimal


def exact_number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    number = float(text)
    return number if Decimal(repr(number)) == Decimal(text) else Decimal(text)
