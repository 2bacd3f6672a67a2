"""Take the light distribution's files from the repository's one source tree."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface):
    def initialize(self, version, build_data):
        here = Path(self.root)
        is_unpacked_sdist = (here / "PKG-INFO").exists()
        root = here if is_unpacked_sdist else here.parents[1]
        is_sdist, included = self.target_name == "sdist", build_data["force_include"]
        included[str(root / "LICENSE")] = "LICENSE" if is_sdist else "duebell/LICENSE"
        for part in self.config["parts"]:
            included[str(root / "src/duebell" / part)] = f"{'src/' if is_sdist else ''}duebell/{part}"
