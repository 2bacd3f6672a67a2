"""Store settings by name, where they were an array, and note which schedules have an end."""

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

CHUNK = 5000
# The array's members in order: each with its name, its type, and the value that is now left out.
MEMBERS = (
    ("lateness_policy", str, "skipAhead"),
    ("max_staleness_seconds", int | None, None),
    ("max_attempts", int, 7),
    ("initial_delay_seconds", int, 5),
    ("max_delay_seconds", int, 21_600),
    ("max_age_seconds", int | None, None),
    ("on_ambiguous", str, "retry"),
    ("method", str, "POST"),
    ("body", str, "envelope"),
    ("max_duration_seconds", int, 30),
    ("on_overlap", str, "skip"),
    ("spread_seconds", int, 0),
    ("starts_at", int | None, None),
    ("ends_at", int | None, None),
    ("max_occurrences", int | None, None),
    ("is_alert", bool, False),
)
# The first three were required.
ARRAY = msgspec.defstruct("Array", [*(each[:2] for each in MEMBERS[:3]), *MEMBERS[3:]], array_like=True)
DISTINCT_TEXTS = """
    SELECT settings FROM schedules UNION SELECT kept_settings FROM occurrences WHERE kept_settings IS NOT NULL
"""


def upgrade() -> None:
    op.add_column("schedules", sa.Column("has_end", sa.Boolean(), nullable=False, server_default=sa.false()))
    # Python converts each distinct text once, since SQL's JSON functions would fail on a damaged one.
    conversions = op.create_table(
        "conversions",
        sa.Column("array_text", sa.Text(), nullable=False),
        sa.Column("named_text", sa.Text(), nullable=False),
        sa.Column("has_end", sa.Boolean(), nullable=False),
        prefixes=["TEMPORARY"],
    )
    connection = op.get_bind()
    with connection.execute(sa.text(DISTINCT_TEXTS).execution_options(yield_per=CHUNK)) as found:
        for texts in found.scalars().partitions(CHUNK):
            connection.execute(conversions.insert(), [convert(text) for text in texts])
    # PostgreSQL joins by hash, and an index entry there could not hold a long damaged text.
    if connection.dialect.name == "sqlite":
        op.create_index("conversions_by_text", "conversions", ["array_text"])
    op.execute("ANALYZE conversions")
    op.execute(
        "UPDATE schedules SET settings = c.named_text, has_end = c.has_end "
        "FROM conversions AS c WHERE c.array_text = settings"
    )
    op.execute(
        "UPDATE occurrences SET kept_settings = c.named_text "
        "FROM conversions AS c WHERE c.array_text = kept_settings AND kept_settings IS NOT NULL"
    )
    op.drop_table("conversions")


def convert(text: str) -> dict[str, str | bool]:
    try:
        values = msgspec.structs.astuple(msgspec.json.decode(text, type=ARRAY))
    except msgspec.DecodeError:
        # It must stay unreadable, though it may be an object that would now read as defaults.
        return {"array_text": text, "named_text": f"damaged: {text}", "has_end": False}
    named = {name: value for (name, _, absent), value in zip(MEMBERS, values, strict=True) if value != absent}
    has_end = "ends_at" in named or "max_occurrences" in named
    return {"array_text": text, "named_text": msgspec.json.encode(named).decode(), "has_end": has_end}
