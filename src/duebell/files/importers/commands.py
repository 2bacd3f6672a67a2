"""Finds the one curl or wget call that a command makes, and checks that it does nothing else."""

import re
from pathlib import PurePosixPath

from duebell.files.importers.calls import to_call
from duebell.files.importers.curl import read_curl
from duebell.files.importers.jobs import Call, NotConverted
from duebell.files.importers.request import Request, whole_seconds
from duebell.files.importers.shell import Operator, Token, split_script
from duebell.files.importers.variables import Variables
from duebell.files.importers.wget import read_wget

SHELLS = ("sh", "bash", "dash", "ash", "ksh")
_MAX_LENGTH = 100_000
_MAX_WRAPPERS = 10
_CHANGES_THE_CALL = re.compile(
    r"(?i:https?_proxy|all_proxy)|CURL_HOME|CURL_CA_BUNDLE|SSL_CERT_FILE|SSL_CERT_DIR|WGETRC|BASH_ENV"
)
_NICENESS = re.compile(r"-(n ?-?)?[0-9]+ ")
_FILE_IS_NOT_REPLACED = (
    "The command replaced a file with the response, and Duebell writes no file. "
    "If anything reads that file, keep this job where it is."
)
_OUTPUT_IS_DROPPED = (
    "The command wrote its output to a file or log. Duebell keeps the first 1,024 bytes of each response "
    "with the attempt, and writes no file."
)


def convert_command(words: list[str], variables: Variables, stdin: str = "") -> Call:
    """The call that running the argument list `words` would make. Raises NotConverted."""
    if sum(map(len, words)) > _MAX_LENGTH:
        raise NotConverted(f"the command is longer than {_MAX_LENGTH:,} characters")
    request = _read(words, variables, stdin)
    for name, value in variables.values.items():
        if value and _CHANGES_THE_CALL.fullmatch(name):
            raise NotConverted(f"{name} is set, and Duebell has no equivalent for a single call")
    return to_call(request, variables)


def program_of(words: list[str]) -> str:
    return PurePosixPath(words[0]).name if words else ""


def _read(words: list[str], variables: Variables, stdin: str) -> Request:
    request = Request()
    for _ in range(_MAX_WRAPPERS):
        program, arguments = program_of(words), words[1:]
        if words and re.match(r"\w+=", words[0]):
            raise NotConverted("it sets a variable for the command")
        if program in ("curl", "wget"):
            if not re.fullmatch(r"((/usr(/local)?|/opt/homebrew|/snap)?/bin/)?(curl|wget)", words[0]):
                raise NotConverted(f"its {program} is not in a system directory, so it may be a wrapper")
            if program == "curl":
                read_curl(arguments, stdin, request)
            else:
                read_wget(arguments, request)
            return request
        if program in SHELLS and len(arguments) == 2 and re.fullmatch(r"-[eux]*c[eux]*", arguments[0]):
            words = _only_command(split_script(arguments[1], variables), request)
        elif program == "timeout" and arguments and re.fullmatch(r"[0-9.]+[smhd]?", arguments[0]):
            request.limit_time(whole_seconds(arguments[0], "timeout"))
            words = arguments[1:]
        elif program == "nice" and (level := _NICENESS.match(" ".join(arguments[:2]) + " ")):
            words = arguments[level[0].count(" ") :]
        elif program in ("exec", "env", "nice", "chronic") and arguments and arguments[0][:1] != "-":
            words = arguments
        else:
            shown = program if re.fullmatch(r"[\w.+-]{1,40}", program) else "another program"
            raise NotConverted(f"it runs {shown}, not curl or wget")
    raise NotConverted("it nests too many shells")


def _only_command(tokens: list[Token], request: Request) -> list[str]:
    commands = [(joint, words) for joint, words in _simple_commands(tokens, request) if not _is_setup(words)]
    if not commands:
        raise NotConverted("it has no command")
    (_, first), *others = commands
    for joint, words in others:
        if joint == "|" and program_of(words) == "logger":
            request.warnings.append(_OUTPUT_IS_DROPPED)
        elif joint == "&":
            raise NotConverted("an unquoted & ends the command early. If it is part of a URL, quote the URL")
        elif joint == "|":
            raise NotConverted("it is a pipeline, and Duebell makes only the call")
        elif words not in (["true"], ["/bin/true"], [":"], ["exit", "0"]):
            raise NotConverted("it runs several commands, and a schedule makes one call")
    return first


def _is_setup(words: list[str]) -> bool:
    return not words or bool(re.fullmatch(r"set( -[eux]+| -[eux]*o pipefail)+", " ".join(words)))


def _simple_commands(tokens: list[Token], request: Request) -> list[tuple[str, list[str]]]:
    """Each command's words without its redirections, and the operator before it."""
    commands: list[tuple[str, list[str]]] = [("", [])]
    remaining = iter(tokens)
    for token in remaining:
        if isinstance(token, str):
            commands[-1][1].append(token)
        elif token.text in "()":
            raise NotConverted("it has unquoted parentheses")
        elif "<" in token.text or ">" in token.text:
            _check_redirection(token.text, next(remaining, None), request)
        elif commands[-1][1]:
            commands.append((token.text, []))
        elif token.text != "\n":
            raise NotConverted(f"the shell would refuse it: no command comes before {token.text}")
    if commands[-1] in (("&&", []), ("||", []), ("|", [])):
        raise NotConverted(f"the shell would refuse it: no command follows {commands[-1][0]}")
    return commands


def _check_redirection(operator: str, target: Token | None, request: Request) -> None:
    if target is None or isinstance(target, Operator):
        raise NotConverted(f"the shell would refuse it: no file follows {operator}")
    if target == "/dev/null" or (operator.endswith(">&") and target in ("1", "2", "-")):
        return
    if "<" in operator:
        raise NotConverted("it reads its input from a file")
    is_download = operator in (">", "1>", ">|") and not target.startswith("/dev/")
    request.warnings.append(_FILE_IS_NOT_REPLACED if is_download else _OUTPUT_IS_DROPPED)
