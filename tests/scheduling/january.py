def at(time: str, day: int = 1) -> str:
    """A UTC time in January 2027, where the test clock starts, spelt as the API answers it."""
    return f"2027-01-{day:02d}T{time}{':00.000'[len(time) - 5 :]}Z"
