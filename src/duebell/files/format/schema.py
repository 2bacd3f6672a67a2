"""The file's JSON Schema. `python -m duebell.files.format.schema` prints it."""

import json
from typing import Any

from duebell.files.format.models import Manifest

_VARIABLE = {"type": "string", "pattern": r"\$\{[A-Za-z_][A-Za-z0-9_]*\}"}


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Manifest.model_json_schema()}
    for model in (schema, *schema["$defs"].values()):
        for field in model.get("properties", {}).values():
            _allow_variables(field)
    schema["$defs"]["Variable"] = _VARIABLE
    return json.dumps(schema, indent=2) + "\n"


def _allow_variables(field: dict[str, Any]) -> None:
    """An editor sees the file before its variables are filled."""
    variable = {"$ref": "#/$defs/Variable"}
    if names := field.get("patternProperties"):
        names[_VARIABLE["pattern"]] = next(iter(names.values()))
    elif "anyOf" in field:
        if any(map(_refuses_variables, field["anyOf"])):
            field["anyOf"].append(variable)
    elif _refuses_variables(field):
        rules = {
            name: field.pop(name) for name in list(field) if name not in ("title", "description", "default")
        }
        field["anyOf"] = [rules, variable]


def _refuses_variables(rules: dict[str, Any]) -> bool:
    return rules.get("type") in ("integer", "number", "boolean") or "enum" in rules or "pattern" in rules


if __name__ == "__main__":
    print(schema_text(), end="")
