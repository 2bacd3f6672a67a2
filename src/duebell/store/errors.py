"""What can go wrong in the store. Messages never quote statements or rows, which may hold secrets."""


class StoreError(Exception):
    """The database refused something, or cannot be used as it is."""


class Unavailable(StoreError):
    """The database cannot be reached or written just now. A write that raised this may have committed."""

    def __init__(self, message: str, condition: str = "is not available") -> None:
        """`condition` ends the sentence "The database …", and names no host, role or file."""
        super().__init__(message)
        self.condition = condition


class OtherSchema(Unavailable):
    """Another release has migrated the database since this node started."""

    def __init__(self, message: str) -> None:
        super().__init__(message, f"cannot be used. {message.removesuffix('.')}")


def first_line(driver_error: BaseException | None) -> str:
    """Later lines can quote the row."""
    return " ".join(str(driver_error).partition("\n")[0].split())
