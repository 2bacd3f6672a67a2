"""Take the light distribution's files from the repository's one source tree."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface):
    def initialize(self, version, build_data):
        here = Path(self.root)
        is_unpacked_sdist = (here / "PKG-INFO").exists()
        source = (here if is_unpacked_sdist else here.parents[1]) / "src/duebell"
        target = "src/duebell" if self.target_name == "sdist" else "duebell"
        for part in self.config["parts"]:
            build_data["force_include"][str(source / part)] = f"{target}/{part}"
