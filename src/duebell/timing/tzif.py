"""One zone's TZif file (RFC 8536): checked, loaded and fingerprinted."""

import hashlib
import re
import struct
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing.errors import TzdataError, quote

_HEADER = struct.Struct(">4s16x6L")
_ABBREVIATION = re.compile(rb"<[^>]*>|[A-Za-z]{3,}")
_FOOTER = re.compile(rb"\n([!-~]+)\n")
_SECONDS_IN_DAY = 86_400


class _Offsets(NamedTuple):
    initial: int
    transitions: list[tuple[int, int]]  # (second since 1970, offset from then on)
    lasting_rule: bytes  # the POSIX TZ string that applies after the last transition
    daylight_flags: range  # their positions in the file


def load_zone(name: str, tzif: bytes) -> ZoneInfo:
    try:
        # ZoneInfo trusts its input. A last line that is cut short makes it loop for ever, and wrong
        # daylight flags can crash the interpreter. Offsets do not depend on the flags, so they are cleared.
        cleared = bytearray(tzif)
        for position in _read_offsets(tzif).daylight_flags:
            cleared[position] = 0
        return ZoneInfo.from_file(BytesIO(cleared), key=name)
    except (ValueError, IndexError, struct.error):
        raise TzdataError(f"the zone file for {quote(name)} is damaged or cut short") from None


def fingerprint(tzif: bytes) -> str:
    """A digest of the zone's offsets from 1970 on. Abbreviations and earlier history do not count."""
    offsets = _read_offsets(tzif)
    changes = [(0, offsets.initial)]
    for second, offset in offsets.transitions:
        if second <= 0:
            changes = [(0, offset)]
        elif offset != changes[-1][1]:
            changes.append((second, offset))
    # When a yearly rule takes over matters, even if the offset stays the same at that moment.
    is_yearly = b"," in offsets.lasting_rule
    takeover = max(0, offsets.transitions[-1][0]) if is_yearly and offsets.transitions else 0
    essence = (changes, takeover, _ABBREVIATION.sub(b"_", offsets.lasting_rule))
    return hashlib.sha256(repr(essence).encode()).hexdigest()[:16]


def _read_offsets(tzif: bytes) -> _Offsets:
    # A block with 32-bit times, kept for old readers, comes before the one that counts.
    *_, second_header = _read_header(tzif, 0, time_size=4)
    time_count, type_count, end = _read_header(tzif, second_header, time_size=8)
    footer = _FOOTER.fullmatch(tzif, end)
    if footer is None:
        raise ValueError("no closing rule")
    times_start = second_header + _HEADER.size
    indexes_start = times_start + 8 * time_count
    types_start = indexes_start + time_count
    types_end = types_start + 6 * type_count
    times = struct.unpack_from(f">{time_count}q", tzif, times_start)
    offsets = [offset for (offset,) in struct.iter_unpack(">l2x", tzif[types_start:types_end])]
    if any(abs(offset) >= _SECONDS_IN_DAY for offset in offsets) or any(a >= b for a, b in pairwise(times)):
        raise ValueError("impossible offsets or times")
    indexes = tzif[indexes_start:types_start]
    transitions = [(second, offsets[index]) for second, index in zip(times, indexes, strict=True)]
    return _Offsets(offsets[0], transitions, footer[1], range(types_start + 4, types_end, 6))


def _read_header(tzif: bytes, start: int, *, time_size: int) -> tuple[int, int, int]:
    """A block's number of transitions and of offset types, and where it ends."""
    magic, ut_flags, standard_flags, leaps, times, types, characters = _HEADER.unpack_from(tzif, start)
    if magic != b"TZif" or tzif[start + 4] < ord("2"):
        raise ValueError("not TZif version 2 or later")
    size = times * (time_size + 1) + types * 6 + characters + leaps * (time_size + 4)
    return times, types, start + _HEADER.size + size + standard_flags + ut_flags
