"""Splits a command into words as a POSIX shell would, and refuses whatever only running it could tell."""

import re
from dataclasses import dataclass

from duebell.files.importers.jobs import NotConverted
from duebell.files.importers.variables import Variables, unknown

_MAX_EXPANDED = 1_000_000
_OPERATOR = re.compile(r"&&|\|\||&>>?|[0-9]?(?:>>|>&|>\||>|<<|<&|<>|<)|[;&|()\n]")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_][A-Za-z0-9_]*)|\{([A-Za-z_][A-Za-z0-9_]*)\})")
# No directory is named like a URL's scheme or host, or like a header, so these patterns match no file.
_MATCHES_NO_FILE = re.compile(r"(?:--[a-z]+=)?[\w-]+[.:][^/]*/")


@dataclass(frozen=True)
class Operator:
    text: str


Token = str | Operator


def split_script(script: str, variables: Variables) -> list[Token]:
    return _Splitter(script, variables).tokens()


class _Splitter:
    def __init__(self, script: str, variables: Variables) -> None:
        self._script = script
        self._variables = variables
        self._position = 0
        self._expanded = 0
        self._tokens: list[Token] = []
        # The word so far: None between words, since '' is a word too.
        self._word: str | None = None
        self._unquoted = ""

    def tokens(self) -> list[Token]:
        while self._position < len(self._script):
            self._step()
        self._end_word()
        return self._tokens

    def _step(self) -> None:
        character = self._script[self._position]
        inside_word = self._word is not None
        operator = _OPERATOR.match(self._script, self._position)
        if operator and not (inside_word and character.isdigit()):
            self._end_word()
            self._tokens.append(Operator(operator[0]))
            self._position = operator.end()
        elif character in "$`":
            self._add_unquoted(self._expansion(quoted=False))
        elif character == "#" and not inside_word:
            self._position += len(self._script[self._position :].partition("\n")[0])
        else:
            self._position += 1
            if character == "'":
                self._add(self._single_quoted())
            elif character == '"':
                self._add(self._double_quoted())
            elif character == "\\":
                if (escaped := self._take("ends in a backslash, which cannot continue a line")) != "\n":
                    self._add(escaped)
            elif character == "~" and not inside_word:
                self._add(unknown("HOME"))
            else:
                self._add_unquoted(character)

    def _take(self, fault_at_end: str) -> str:
        if self._position == len(self._script):
            raise NotConverted(f"the command {fault_at_end}")
        self._position += 1
        return self._script[self._position - 1]

    def _single_quoted(self) -> str:
        text = ""
        while (character := self._take("has a ' quote that is never closed")) != "'":
            text += character
        return text

    def _double_quoted(self) -> str:
        unclosed = 'has a " quote that is never closed'
        text = ""
        while (character := self._take(unclosed)) != '"':
            if character in "$`":
                self._position -= 1
                text += self._expansion(quoted=True)
            elif character == "\\":
                escaped = self._take(unclosed)
                text += "" if escaped == "\n" else escaped if escaped in '$`"\\' else "\\" + escaped
            else:
                text += character
        return text

    def _expansion(self, quoted: bool) -> str:
        if variable := _VARIABLE.match(self._script, self._position):
            self._position = variable.end()
            value = self._variables.expand(variable[1] or variable[2])
            self._expanded += len(value)
            if self._expanded > _MAX_EXPANDED:
                raise NotConverted("its variables expand to more than a million characters")
            return value
        ahead = self._script[self._position : self._position + 2]
        if ahead[0] == "`" or ahead == "$(":
            raise NotConverted("it uses command substitution, whose result is known only when it runs")
        if re.fullmatch(r"\$[{\[0-9@*#?$!-]", ahead) or (not quoted and ahead in ("$'", '$"')):
            raise NotConverted(f"it uses the shell expansion {ahead}, which is not a plain variable")
        self._position += 1
        return "$"

    def _add(self, text: str) -> None:
        self._word = (self._word or "") + text

    def _add_unquoted(self, text: str) -> None:
        for character in text:
            if character in " \t\n":
                self._end_word()
            else:
                self._add(character)
                self._unquoted += character

    def _end_word(self) -> None:
        if self._word is None:
            return
        if re.search(r"[*?]|\[[^\[]*\]", self._unquoted) and not _MATCHES_NO_FILE.match(self._word):
            raise NotConverted("it has an unquoted *, ? or [ ], which the shell may replace with file names")
        if any(re.search(r",|\.\.", inside) for inside in re.findall(r"\{([^{}]*)\}", self._unquoted)):
            raise NotConverted("it has unquoted braces, which some shells expand")
        self._tokens.append(self._word)
        self._word, self._unquoted = None, ""
