"""Which endpoints an apply writes, and which of them belong to another file."""

from collections.abc import Collection
from dataclasses import dataclass, field

from duebell.client import Client, Schedule
from duebell.files.applying.definitions import Difference
from duebell.files.applying.endpoint_steps import EndpointStep
from duebell.files.applying.other_users import other_users, owner_of
from duebell.files.format.problems import Problem
from duebell.files.format.reader import ManifestFile


@dataclass
class EndpointPlan:
    changed: list[EndpointStep] = field(default_factory=list)  # or created
    # Alike as far as can be read back, but written for their secrets or to record their first owner.
    rewritten: list[EndpointStep] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    refusals: list[Problem] = field(default_factory=list)


def plan_endpoints(
    client: Client, file: ManifestFile, steps: Collection[EndpointStep], take_over: bool
) -> EndpointPlan:
    """`steps` are those that the file declares, and the new ones that its schedules' URLs need."""
    plan, name = EndpointPlan(), file.manifest.name
    in_question = {step.id for step in steps if step.id and (step.differences or step.owner is None)}
    users = other_users(client, file.manifest, in_question)
    for step in steps:
        others = users.get(step.id or "", [])
        owner = _owner(step, others)
        if owner not in (None, name):
            if not take_over:
                if step.differences or step.has_secrets:
                    plan.refusals.append(file.endpoint_problem(step.title, _not_ours(step, owner)))
                continue
            step.differences.append(Difference("owner", owner, name))
        if step.id is None or step.differences:
            plan.changed.append(step)
        elif step.has_secrets or step.owner is None:
            plan.rewritten.append(step)
        if others and {each.field for each in step.differences} - {"name", "owner"}:
            example = others[0].key or others[0].id
            detail = f"{step.title}: the change reaches schedules outside the file too, such as {example}."
            plan.warnings.append(file.endpoint_problem(step.title, detail))
    return plan


def _owner(step: EndpointStep, others: list[Schedule]) -> str | None:
    """Until an owner has been recorded, an endpoint belongs to any other file whose schedules call it."""
    return step.owner or next(filter(None, map(owner_of, others)), None)


def _not_ours(step: EndpointStep, owner: str | None) -> str:
    return (
        f"{step.title}: the file named {owner} owns it, so this one may not change it or set its secrets. "
        f"Rename the one here, share that one as `endpoint: {step.id}`, or add --take-over."
    )
