"""Looks things up in another product's YAML or JSON."""

from duebell.files.format.yaml_tree import Node
from duebell.files.importers.jobs import NotConverted


def at(node: Node, *path: str) -> Node | None:
    for step in path:
        if (child := node.child(step)) is None:
            return None
        node = child
    return node


def text_at(node: Node, *path: str) -> str:
    found = at(node, *path)
    return found.value if found and isinstance(found.value, str) else ""


def settings_of(node: Node, required: list[str], optional: list[str]) -> dict[str, str]:
    """Any other setting stops the conversion, since its effect is unknown."""
    given = node.value if isinstance(node.value, dict) else {}
    for name, child in given.items():
        if name not in required + optional:
            raise NotConverted(f"{name[:40]!r} is not one of {', '.join(required + optional)}")
        if not isinstance(child.value, str):
            raise NotConverted(f"its {name} is not text")
    settings = {name: str(child.value).strip() for name, child in given.items() if not child.is_null}
    for name in required:
        if not settings.get(name):
            raise NotConverted(f"it has no {name}")
    return settings
