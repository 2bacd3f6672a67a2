"""What can go wrong in the store. Messages never quote statements or rows, which may hold secrets."""


class StoreError(Exception):
    """The database refused something, or cannot be used as it is."""


class Unavailable(StoreError):
    """The database cannot be reached or written just now. A write that raised this may have committed."""


class OtherSchema(Unavailable):
    """Another release has migrated the database since this node started."""


def first_line(driver_error: BaseException | None) -> str:
    """Later lines can quote the row."""
    return " ".join(str(driver_error).partition("\n")[0].split())
