"""Finds the one curl or wget call that a command makes, and checks that it does nothing else."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from duebell.files.format.likely_secrets import looks_random
from duebell.files.importers.calls import to_call
from duebell.files.importers.curl import read_curl
from duebell.files.importers.flock import read_flock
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

# The operator before a command, and its words without redirections.
_Command = tuple[str, list[str]]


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
    hides_failure = False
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
            if hides_failure:
                request.fails_on = "nothing"
            return request
        if program in SHELLS and len(arguments) == 2 and re.fullmatch(r"-[eux]*c[eux]*", arguments[0]):
            commands = _simple_commands(split_script(arguments[1], variables), request)
            words = _only_command(commands, request)
            hides_failure |= _hides_failure(commands, arguments[0])
        elif program == "timeout" and arguments and re.fullmatch(r"[0-9.]+[smhd]?", arguments[0]):
            request.limits.limit_job(whole_seconds(arguments[0], "timeout"))
            words = arguments[1:]
        elif program == "flock" and request.lock is None:
            request.lock, words = read_flock(arguments)
        elif program == "nice" and (level := _NICENESS.match(" ".join(arguments[:2]) + " ")):
            words = arguments[level[0].count(" ") :]
        elif program in ("exec", "env", "nice", "chronic") and arguments and arguments[0][:1] != "-":
            words = arguments
        else:
            is_name = re.fullmatch(r"[\w.+-]{1,40}", program) and not looks_random(program)
            shown = program if is_name else "another program"
            raise NotConverted(f"it runs {shown}, not curl or wget")
    raise NotConverted("it nests too many shells")


def _only_command(script: list[_Command], request: Request) -> list[str]:
    commands = [(joint, words) for joint, words in script if not _is_setup(words)]
    if not commands:
        raise NotConverted("it has no command")
    (_, first), *others = commands
    for joint, words in others:
        if joint == "|" and program_of(words) == "logger":
            request.write_log()
        elif joint == "&":
            raise NotConverted("an unquoted & ends the command early. If it is part of a URL, quote the URL")
        elif joint == "|":
            raise NotConverted("it is a pipeline, and Duebell makes only the call")
        elif words not in (["true"], ["/bin/true"], [":"], ["exit", "0"]):
            raise NotConverted("it runs several commands, and a schedule makes one call")
    return first


def _hides_failure(script: list[_Command], shell_flags: str) -> bool:
    """Whether the script succeeds although its first command fails, as with `|| true`."""
    flags = " ".join([shell_flags, *(" ".join(words[1:]) for _, words in script if _is_setup(words))])
    passes_failure_on = {"&&"}
    if "pipefail" in flags:
        passes_failure_on.add("|")
    if re.search(r"-[ux]*c?[ux]*e", flags):
        passes_failure_on |= {";", "\n"}
    joints = [joint for joint, words in script if not _is_setup(words)][1:]
    return not passes_failure_on.issuperset(joints)


def _is_setup(words: list[str]) -> bool:
    return not words or bool(re.fullmatch(r"set( -[eux]+| -[eux]*o pipefail)+", " ".join(words)))


def _simple_commands(tokens: list[Token], request: Request) -> list[_Command]:
    commands: list[_Command] = [("", [])]
    # A download does not have error messages mixed into it.
    is_log = (Operator("2>&"), "1") in pairwise(tokens)
    remaining = iter(tokens)
    for token in remaining:
        if isinstance(token, str):
            commands[-1][1].append(token)
        elif token.text in "()":
            raise NotConverted("it has unquoted parentheses")
        elif "<" in token.text or ">" in token.text:
            _check_redirection(token.text, next(remaining, None), is_log, request)
        elif commands[-1][1]:
            commands.append((token.text, []))
        elif token.text != "\n":
            raise NotConverted(f"the shell would refuse it: no command comes before {token.text}")
    if commands[-1] in (("&&", []), ("||", []), ("|", [])):
        raise NotConverted(f"the shell would refuse it: no command follows {commands[-1][0]}")
    return commands


def _check_redirection(operator: str, target: Token | None, is_log: bool, request: Request) -> None:
    if target is None or isinstance(target, Operator):
        raise NotConverted(f"the shell would refuse it: no file follows {operator}")
    if target == "/dev/null" or (operator.endswith(">&") and target in ("1", "2", "-")):
        return
    if "<" in operator:
        raise NotConverted("it reads its input from a file")
    if operator in (">", "1>", ">|") and not is_log:
        request.save_response(target, f"its {operator}")
    else:
        request.write_log()
