"""Command-line options as curl and wget read them."""

from collections.abc import Iterator
from dataclasses import dataclass

from duebell.files.importers.jobs import NotConverted


@dataclass(frozen=True)
class Options:
    """A program's options, by long name. Any other stops the conversion, since its effect is unknown.

    getopt would not do: it takes an option that is missing here for an abbreviation of one that is not.
    """

    program: str
    letters: dict[str, str]
    switches: list[str]
    valued: list[str]
    # What the program would do that Duebell does not, and the options that ask for it.
    refused: dict[str, str]

    def read(self, arguments: list[str]) -> Iterator[tuple[str, str]]:
        """Each option's long name and value. An argument that is no option has the name `url`."""
        remaining = iter(arguments)
        for argument in remaining:
            if argument == "--":
                yield from (("url", url) for url in remaining)
            elif argument.startswith("--"):
                name, equals, value = argument[2:].partition("=")
                self._check(name, f"--{name}")
                if equals and name not in self.valued:
                    raise NotConverted(f"{self.program} --{name} is not understood with a value")
                takes_next = name in self.valued and not equals
                yield name, self._value(name, remaining) if takes_next else value
            elif argument.startswith("-") and argument != "-":
                yield from self._bundle(argument[1:], remaining)
            else:
                yield "url", argument

    def _bundle(self, letters: str, remaining: Iterator[str]) -> Iterator[tuple[str, str]]:
        for position, letter in enumerate(letters, 1):
            name = self.letters.get(letter, "")
            self._check(name, f"-{letter}")
            if name in self.valued:
                yield name, letters[position:] or self._value(name, remaining)
                return
            yield name, ""

    def _check(self, name: str, typed: str) -> None:
        for effect, names in self.refused.items():
            if name in names.split():
                raise NotConverted(f"{self.program} {typed} {effect}")
        if name not in self.switches and name not in self.valued:
            raise NotConverted(
                f"the {self.program} option {typed.split(' ')[0][:30]!r} has no known equivalent"
            )

    def _value(self, name: str, remaining: Iterator[str]) -> str:
        if (value := next(remaining, None)) is None:
            raise NotConverted(f"{self.program} --{name} has no value")
        return value
