"""Numbers in a schedule's data keep their digits on the way through Python."""

from decimal import Decimal
from typing import Self


class WrittenFloat(float):
    """A float that remembers digits which change nothing in its value, such as the last one of 1.10."""

    written: Decimal

    def __new__(cls, text: str | float) -> Self:
        number = super().__new__(cls, text)
        number.written = Decimal(text)
        return number


def exact_number(text: str) -> float | Decimal:
    """A float, unless that would change the value."""
    number, written = float(text), Decimal(text)
    shortest = Decimal(repr(number))
    if shortest != written:
        return written
    return number if shortest.same_quantum(written) else WrittenFloat(text)


def as_written(value: object) -> Decimal:
    """The `enc_hook` for msgspec, which encodes no subclass of float by itself."""
    if isinstance(value, WrittenFloat):
        return value.written
    raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")
