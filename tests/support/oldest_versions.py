"""Print pip constraints that pin each dependency to the oldest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    for requirement in project["dependencies"]:
        name, version = re.match(r"([\w-]+)(?:\[.*\])?[>=]=([\d.]+)", requirement).groups()
        print(f"{name}=={version}")
