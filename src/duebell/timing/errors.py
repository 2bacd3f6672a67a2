"""What the timing package raises."""

_LONGEST_QUOTE = 40


class TimingError(ValueError):
    """Timing input that cannot be used. `field` is its wire name, or empty when no one field is at fault."""

    def __init__(self, field: str, detail: str) -> None:
        super().__init__(field, detail)
        self.field = field
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class TzdataError(Exception):
    """Time zone data that is missing, damaged or not the expected release."""


def quote(text: str) -> str:
    """Show input in a message: short, on one line, and with look-alike characters made visible."""
    shown = ascii(text[:_LONGEST_QUOTE])[1:-1]
    cut = len(text) > _LONGEST_QUOTE or len(shown) > _LONGEST_QUOTE
    return f"'{shown[:_LONGEST_QUOTE]}{'...' if cut else ''}'"
