"""duebell-client holds all that its commands import. tests/installed.py tries the built wheel."""

import ast
import re
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from duebell.cli import main
from tests.support.manual import ROOT
from tests.support.terminal import run_duebell

SOURCE = ROOT / "src"
FULL = tomllib.loads((ROOT / "pyproject.toml").read_text())
LIGHT = tomllib.loads((ROOT / "packaging/duebell-client/pyproject.toml").read_text())
PARTS = [SOURCE / "duebell" / part for part in LIGHT["tool"]["hatch"]["build"]["hooks"]["custom"]["parts"]]

distributions = cache(packages_distributions)


def lower_bounds(project) -> dict[str, str | None]:
    found = (re.match(r"([\w-]+)(?:>=([\d.]+))?", each) for each in project["project"]["dependencies"])
    return dict(each.groups() for each in found)


def file_of(module: str) -> Path | None:
    path = SOURCE.joinpath(*module.split("."))
    return next((each for each in (path / "__init__.py", path.with_suffix(".py")) if each.is_file()), None)


def imports(node: ast.AST, in_functions: bool):
    if isinstance(node, ast.Import):
        yield from (each.name for each in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module
        yield from filter(file_of, (f"{node.module}.{each.name}" for each in node.names))
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    elif in_functions or not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, in_functions)


def lacking(modules, in_functions: bool) -> set[str]:
    """What these modules import, however indirectly, that the light distribution does not install."""
    installed = {"pytest", *lower_bounds(LIGHT)}
    waiting, seen, missing = [(each, "a command") for each in modules], set(), set()
    while waiting:
        module, importer = waiting.pop()
        top, file = module.partition(".")[0], file_of(module)
        if not module or module in seen or top in sys.stdlib_module_names:
            continue
        seen.add(module)
        if file and any(map(file.is_relative_to, PARTS)):
            named = [module.rpartition(".")[0], *imports(ast.parse(file.read_text()), in_functions)]
            waiting += ((each, module) for each in named)
        elif file or not installed & {each.lower() for each in distributions().get(top, ())}:
            missing.add(f"{importer} imports {module}")
    return missing


def command_modules(app, leaving_out=()):
    for command in app.registered_commands:
        if (command.name or command.callback.__name__.replace("_", "-")) not in leaving_out:
            yield command.callback.__module__
    for group in app.registered_groups:
        if group.name not in leaving_out:
            yield from command_modules(group.typer_instance)


def test_the_program_starts_on_what_is_installed():
    assert lacking(["duebell.__main__"], in_functions=False) == set()


def test_the_sdk_the_fixtures_and_each_light_command_have_all_that_they_import():
    modules = ["duebell.client", "duebell.pytest_plugin", *command_modules(main.app, main.FULL_ONLY)]

    missing = lacking(modules, in_functions=True)

    assert missing == set(), "Add it to packaging/duebell-client/pyproject.toml, or the command to FULL_ONLY."


def test_the_check_sees_what_the_other_commands_lack():
    missing = {each.split()[-1] for each in lacking(command_modules(main.app), in_functions=True)}

    assert {"duebell.server.process", "aiohttp", "pydantic"} <= missing


def test_it_has_duebells_version_and_lower_bounds_and_no_cap():
    for name in ("version", "requires-python", "license", "scripts", "entry-points"):
        assert LIGHT["project"][name] == FULL["project"][name]
    assert lower_bounds(LIGHT).items() <= lower_bounds(FULL).items()
    assert not re.search("<|==|~=", " ".join(LIGHT["project"]["dependencies"]))


@pytest.mark.parametrize("command", sorted(main.FULL_ONLY))
def test_a_command_that_it_lacks_says_what_to_install(command, monkeypatch):
    monkeypatch.setattr(main, "is_light", lambda: True)

    code, _, said = run_duebell(command, "--help")

    assert code == 1 and "Install the package duebell" in said
