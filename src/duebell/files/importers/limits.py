"""Carries a job's time limit, overlap rule and retries over, and warns of what changes."""

from typing import Any

from duebell.files.importers.jobs import Call

# At or below this time limit, Duebell does not apply onOverlap.
DEFAULT_TIME_LIMIT = 30
_LONGEST_TIME_LIMIT = 86_400
_MOST_ATTEMPTS = 50


def delivery_settings(call: Call, on_overlap: str, warnings: list[str]) -> dict[str, Any]:
    delivery = dict(call.delivery)
    settings: dict[str, Any] = {}
    if call.time_limit is None:
        warnings.append(
            f"The job had no time limit. Duebell ends a call after {DEFAULT_TIME_LIMIT} seconds: "
            "raise delivery.maxDurationSeconds for longer work."
        )
    else:
        delivery["maxDurationSeconds"] = min(call.time_limit, _LONGEST_TIME_LIMIT)
        if call.time_limit > _LONGEST_TIME_LIMIT:
            warnings.append("The time limit is cut to 24 hours, the longest that Duebell allows.")
        if call.time_limit > DEFAULT_TIME_LIMIT:
            delivery["onOverlap"] = on_overlap
    if call.attempts is None:
        warnings.append(
            "Duebell retries a call that gets no 2xx answer, for up to 7 attempts over about 2 hours. "
            "Set retry.maxAttempts to 1 if the job must never run twice."
        )
    else:
        settings["retry"] = {"maxAttempts": min(call.attempts, _MOST_ATTEMPTS)}
        if call.attempts > 1:
            warnings.append(
                f"The number of attempts is kept, up to {_MOST_ATTEMPTS}, but Duebell retries after every "
                "status except 2xx and 410, and waits longer between attempts."
            )
    return settings | {"delivery": delivery or None}
