"""The file's JSON Schema. `python -m duebell.files.format.schema` prints it."""

import json

from duebell.files.format.models import Manifest


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Manifest.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
