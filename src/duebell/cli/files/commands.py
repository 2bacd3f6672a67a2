"""Schedules as code: `duebell validate`, `duebell diff`, `duebell apply` and `duebell export`."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal.failures import ExitCode, fail, file_errors
from duebell.cli.terminal.output import Json, counted, note, print_json, progress, say
from duebell.cli.terminal.wording import tzdata
from duebell.files.format.problems import FileError

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.files.applying.execution import Execution
    from duebell.files.applying.plan import Plan

File = Annotated[str, typer.Argument(metavar="FILE", help="A schedules file, or - for standard input.")]
Prune = Annotated[bool, typer.Option("--prune", help="Delete this file's schedules that it no longer lists.")]
Keep = Annotated[bool, typer.Option("--keep", help="Let schedules that it no longer lists run on.")]
TakeOver = Annotated[
    bool, typer.Option("--take-over", help="Take over the keys and endpoints that another file owns.")
]
Var = Annotated[
    list[str] | None,
    typer.Option("--var", metavar="NAME=VALUE", help="Fills ${NAME} in the file. Repeatable."),
]
VarFile = Annotated[
    list[str] | None,
    typer.Option(
        "--var-file", metavar="FILE", help="Lines of NAME=VALUE. A later file wins, and --var over all."
    ),
]


def validate(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Schedules files, or - for standard input.")
    ],
    var: Var = None,
    var_file: VarFile = None,
) -> None:
    """Check schedules files, with no server and no secrets."""
    from duebell.files.format.reader import read_manifest

    variables = _from_files(var_file) | _from_flags(var)
    problems = []
    for path in files:
        try:
            file = read_manifest(path, tzdata(), variables)
        except FileError as error:
            problems += error.problems
        else:
            schedules = counted(len(file.manifest.schedules), "schedule")
            say(f"{file.file} is valid: {schedules} and {counted(len(file.manifest.endpoints), 'endpoint')}.")
    if problems:
        fail(*problems)


@connected
def diff(
    client: "Client",
    file: File,
    var: Var = None,
    var_file: VarFile = None,
    prune: Prune = False,
    keep: Keep = False,
    take_over: TakeOver = False,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with 6 if anything differs.")] = False,
    as_json: Json = False,
) -> None:
    """Show what applying a schedules file would change."""
    from duebell.cli.files.plans import plan_document, print_plan

    plan = _plan(client, file, var, var_file, prune, keep, take_over)
    if as_json:
        print_json(plan_document(plan))
    else:
        print_plan(plan, say)
    if plan.uncompared_urls:
        note(_hidden_urls(plan))
    for question in plan.questions:
        note(f"Applying it would be refused: {question}")
    if exit_code and (plan.has_changes or plan.questions):
        fail(code=ExitCode.DIFFERENT)


@connected
def apply(
    client: "Client",
    file: File,
    var: Var = None,
    var_file: VarFile = None,
    prune: Prune = False,
    keep: Keep = False,
    take_over: TakeOver = False,
    yes: flags.Yes = False,
    show_secrets: Annotated[
        bool, typer.Option("--show-secrets", help="Print new signing secrets even if this is no terminal.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make the server match a schedules file."""
    from duebell.cli.files.plans import plan_document, print_plan
    from duebell.files.applying.execution import Execution
    from duebell.files.format.secrets import read_secrets

    plan = _plan(client, file, var, var_file, prune, keep, take_over)
    if plan.uncompared_urls:
        fail(_hidden_urls(plan), code=ExitCode.NOT_ALLOWED)
    if plan.questions:
        fail(*(f"Nothing was changed: {question}" for question in plan.questions))
    with file_errors():
        execution = Execution(client, plan, read_secrets(plan.file, os.environ))
    if not (as_json and yes):
        print_plan(plan, (lambda line, colour: note(line)) if as_json else say)
    if plan.has_changes:
        flags.confirm("Apply these changes?", yes)
    uncompared = {
        "endpoint": sum(step.has_secrets for step in plan.endpoints.rewritten),
        "alert": len(plan.alerts.rewritten),
    }
    if holders := " and ".join(counted(count, noun) for noun, count in uncompared.items() if count):
        sent = "They are sent again." if plan.has_changes or yes else "Add --yes to send them again."
        note(f"The secrets of {holders} cannot be compared. {sent}")
    reveals = show_secrets or sys.stdout.isatty()
    if plan.has_changes or yes:
        _execute(execution, reveals, as_json)
    if as_json:
        secrets = {"signingSecrets": execution.signing_secrets} if reveals else {}
        print_json(plan_document(plan) | {"failures": execution.failures} | secrets)
    if execution.failures:
        fail(*(f"{key}: {detail}" for key, detail in execution.failures.items()))
    if plan.has_changes and not as_json:
        say("Applied.")


@connected
def export(
    client: "Client",
    owner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only what the file of this name owns.")
    ] = None,
    label: flags.LabelFilter = None,
    key_prefix: flags.KeyPrefix = None,
    name: Annotated[str | None, typer.Option(help="The new file's name. By default, the owner's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON, not YAML.")] = False,
) -> None:
    """Write unfinished, keyed schedules as a schedules file."""
    from pydantic import ValidationError

    from duebell.files.applying.export import export as build
    from duebell.files.applying.read_back import readable_text
    from duebell.files.format.field_errors import explain
    from duebell.files.format.models import OWNER_LABEL
    from duebell.files.format.writer import write_json, write_yaml

    flags.refuse_blank(owner=owner, key_prefix=key_prefix, name=name)
    labels = (flags.labels(label) or {}) | ({} if owner is None else {OWNER_LABEL: owner})
    schedules = client.schedules.list(
        status=("active", "paused", "disabled_invalid"),
        labels=labels,
        key_prefix=key_prefix,
        include="definition",
    )
    try:
        with progress("Exporting"):
            # Alerts are the whole project's, so a part of it leaves them out.
            alerts = [] if labels or key_prefix else client.destinations.list()
            exported = build(schedules, client.endpoints.list(), client.calendars.read, alerts, name or owner)
    except ValidationError as error:
        raise typer.BadParameter(next(explain(error))[1], param_hint="--name") from None
    with file_errors():
        text, unreadable = readable_text(exported.manifest, write_json if as_json else write_yaml, tzdata())
    typer.echo(text.encode(), nl=False)
    if not exported.manifest.schedules:
        note("Nothing matches, so the file lists no schedules.")
    elif label or key_prefix:
        note(f"Apply this with --keep if {exported.manifest.name} owns schedules that the filter left out.")
    if exported.unowned:
        note(
            f"Applying this makes the file named {exported.manifest.name} the owner of "
            f"{counted(exported.unowned, 'schedule')} that no file owns yet."
        )
    for reason in (*exported.left_out, *(f"{key}: {fault}" for key, fault in unreadable.items())):
        note(f"Left out: {reason}")
    if exported.variables:
        note(f"Secrets cannot be read back. Before you apply this, set {', '.join(exported.variables)}.")


def _from_flags(var: list[str] | None) -> dict[str, str]:
    from duebell.files.format.variable_values import NAME_RULE, is_variable_name

    values = flags.pairs(var, "=", "--var") or {}
    for name, value in values.items():
        if not is_variable_name(name):
            raise typer.BadParameter(f"write it as NAME=VALUE. {NAME_RULE}", param_hint="--var")
        try:
            value.encode()
        except UnicodeEncodeError:
            raise typer.BadParameter(f"the value of {name} is not UTF-8 text.", param_hint="--var") from None
    return values


def _from_files(paths: list[str] | None) -> dict[str, str]:
    from duebell.files.format.source import read_source
    from duebell.files.format.variable_values import parse_values

    values: dict[str, str] = {}
    with file_errors():
        for path in paths or ():
            values |= parse_values(read_source(path))
    return values


def _plan(
    client: "Client", path: str, var: Var, var_file: VarFile, prune: bool, keep: bool, take_over: bool
) -> "Plan":
    from duebell.files.applying.plan import Unlisted, make_plan, some_of
    from duebell.files.format.reader import read_manifest

    if prune and keep:
        raise typer.BadParameter("Give --prune or --keep, not both.")
    unlisted: Unlisted = "prune" if prune else "keep" if keep else "ask"
    typed = _from_flags(var)
    variables = _from_files(var_file) | typed
    with file_errors():
        with progress("Reading the file"):
            file = read_manifest(path, tzdata(), variables)
        for name in sorted(typed.keys() - file.variables.keys()):
            note(
                f"Warning: --var {name} fills nothing. Check its spelling; secrets come from the environment."
            )
        with progress("Comparing", len(file.manifest.schedules)) as advance:
            plan = make_plan(client, file, tzdata(), unlisted, take_over, advance)
    for warning in plan.warnings:
        note(f"Warning: {warning}")
    if keys := plan.paused_by_others:
        note(
            f"Left alone: {counted(len(keys), 'schedule')} paused by someone else ({some_of(keys)}). "
            "`paused: false` would undo that."
        )
    return plan


def _hidden_urls(plan: "Plan") -> str:
    return (
        f"The path and query of {counted(plan.uncompared_urls, 'URL')} may hold a secret, "
        "so comparing them needs the scope endpoints:write."
    )


def _execute(execution: "Execution", reveals: bool, as_json: bool) -> None:
    """A signing secret comes only once, so it is shown even if the rest fails."""
    from duebell.files.applying.execution import Stopped

    finished = False
    try:
        with progress("Applying", execution.size) as advance:
            try:
                execution.run(advance)
            except Stopped:
                note("The apply stopped early, since the rest depends on what failed.")
        finished = True
    finally:
        secrets = execution.signing_secrets
        if secrets and not reveals:
            note(
                f"The signing secrets of {counted(len(secrets), 'new endpoint')} are not shown, since this "
                "output may be a log. `duebell endpoints rotate-secret` gives a new one."
            )
        elif not (as_json and finished):
            for title, secret in secrets.items():
                say(f"Signing secret of {title}, shown only now: {secret}")
        if not finished:
            note("The apply did not finish. Run it again to do the rest.")
