"""Replay or dismiss by filter: count, ask, and then act on what was counted."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from duebell.cli import flags
from duebell.cli.history.filters import scope_text
from duebell.cli.terminal.output import counted, note, print_result, progress

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.answers import BulkOccurrencesAnswer

Action = Literal["replay", "dismiss"]


def act_on_matches(
    client: "Client",
    action: Action,
    typed: Mapping[str, Any],
    filters: Mapping[str, Any],
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    occurrences = client.occurrences
    act = partial(occurrences.bulk_replay if action == "replay" else occurrences.bulk_dismiss, **filters)
    with progress("Counting" if dry_run or not yes else "Working"):
        answer = act(dry_run=dry_run or not yes)
    if answer.dry_run and answer.count and not dry_run:
        scope = scope_text(client, typed, filters)
        question = f"{action.capitalize()} {counted(answer.count, 'occurrence')}?"
        flags.confirm(" ".join([f"Chosen: {scope}.", *_cautions(action, answer), question]), yes)
        with progress("Working"):
            answer = act(as_of=answer.as_of)
    else:
        for caution in _cautions(action, answer):
            note(caution)
    done = f"Would {action}" if dry_run else f"{action.capitalize()}ed"
    print_result(answer, f"{done} {counted(answer.count, 'occurrence')}.", as_json)


def _cautions(action: Action, answer: "BulkOccurrencesAnswer") -> list[str]:
    cautions = []
    if action == "replay" and answer.ambiguous:
        cautions.append(f"Ambiguous, so the receiver may have acted already: {answer.ambiguous:,}.")
    if action == "replay" and answer.of_paused_schedules:
        cautions.append(f"Of paused schedules, which does not stop a replay: {answer.of_paused_schedules:,}.")
    return cautions
