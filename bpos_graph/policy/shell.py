"""Parse a shell command into the programs that it would call. Nothing is run."""

import os
import re
import shlex
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from bpos_graph.errors import AgentError
from bpos_graph.policy.effort import Effort
from bpos_graph.policy.rules import root_of
from bpos_graph.policy.words import UNKNOWN, expand, options, quoted, unquoted

MAX_COMMAND = 100_000
MAX_SHELLS = 50
PARSING_SECONDS = 0.3

SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
PREFIXES = {
    **dict.fromkeys(["builtin", "busybox", "command", "nohup", "npx", "setsid"], ""),
    "doas": "-u",
    "env": "-u -C -S --unset --chdir --split-string",
    "exec": "-a",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D --user --group --chdir",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter",
}
"""Programs that run the rest of their line, each with its flags that take a value."""

_BASH = Language(tree_sitter_bash.language())
_SUBSHELLS = {"subshell", "command_substitution", "process_substitution"}
_WRITING = {">", ">>", ">|", "&>", "&>>", ">&"}
_PIPED_HEREDOC = re.compile(r"""(<<-? *['"]?\w+['"]?) +(2>&1|2> */dev/null)(?= *[|&])""")
"""The grammar takes such a redirection before a heredoc, where it means the same, but not after."""


class Call(NamedTuple):
    words: list[str]
    """The program and its arguments. A redirection is a call of `tee`."""
    folder: Path


class Shell:
    """Follows the folder, the variables and the last output, as far as the text tells them."""

    def __init__(self, folder: Path, effort: Effort, variables: dict[str, str] | None = None, depth: int = 0) -> None:
        if depth > MAX_SHELLS:
            raise AgentError(f"The command nests past the limit of {MAX_SHELLS} shells. Write it more simply.")
        self.folder, self.output, self._effort, self._depth = folder, UNKNOWN, effort, depth
        self.variables = dict(variables or os.environ) | {"PWD": str(folder)}
        self._substituted: dict[Node, str] = {}
        effort.spend(len(self.variables))

    def calls(self, command: str) -> Iterator[Call]:
        if len(command) > MAX_COMMAND:
            size = f"{len(command):,} characters, and the limit is {MAX_COMMAND:,}"
            raise AgentError(f"The command has {size}. Put long text in a file.")
        self._effort.spend(len(command))
        # The grammar would join a line that starts with a backslash to the one before.
        command = command.replace("\n\\", "\n \\")
        tree = _parse(command.encode())
        if tree.has_error and _PIPED_HEREDOC.search(command):
            tree = _parse(_PIPED_HEREDOC.sub(r"\2 \1", command).encode())
        if tree.has_error or "\0" in command:
            raise AgentError("The command can't be parsed. Check its quotes, or split it into simpler commands.")
        yield from self._visit(tree)

    def run(self, words: list[str], stdin: str = UNKNOWN) -> Iterator[Call]:
        """The calls that a list of words comes to, once prefixes such as `sudo` and `sh -c` are seen through."""
        self._effort.spend(sum(map(len, words)) + 20 * len(words) + len(stdin) + len(str(self.folder)))
        self.output = UNKNOWN
        if not words:
            return
        program, rest = words[0].rpartition("/")[2], words[1:]
        if program in PREFIXES:
            yield from self._prefixed(program, rest, stdin)
        elif program in ("uv", "poetry", "pipenv") and rest[:1] == ["run"]:
            yield from self.run(options(rest[1:], "-p --python --with --group --extra", in_order=True).operands)
        elif program in SHELLS:
            given = options(rest, "-o -O", in_order=True)
            if given.has("-c") or not given.operands:
                script, *arguments = given.operands or [stdin]
                shell = self._copy()
                shell.variables |= {str(number): word for number, word in enumerate(arguments)}
                shell.variables["@"] = " ".join(arguments[1:])
                yield from shell.calls(script)
        elif program == "eval":
            yield from self.calls(" ".join(rest))
        elif program == "trap":
            yield from self._copy().calls("".join(options(rest).operands[:1]))
        elif program in ("cd", "pushd", "popd"):
            place = "-" if program == "popd" else [*options(rest).operands, "~"][0]
            place = self.variables.get("OLDPWD", ".") if place == "-" else str(Path.home()) if place == "~" else place
            if UNKNOWN not in place:
                before, self.folder = self.folder, Path(os.path.normpath(self.folder / place))
                self.variables |= {"OLDPWD": str(before), "PWD": str(self.folder)}
        else:
            self.output = self._printed(program, rest, stdin)
            yield Call([program, *rest], self.folder)
            if program == "find":
                yield from self._find(rest)

    def _prefixed(self, program: str, words: list[str], stdin: str) -> Iterator[Call]:
        given = options(words, PREFIXES[program], in_order=True)
        words, shell = given.operands[program == "timeout" :], self
        if program == "command" and given.has("-v", "-V"):
            return
        if program in ("env", "sudo"):
            words = [*shlex.split(" ".join(given.values("-S", "--split-string"))), *words]
            while words and re.match(r"\w+=|-$", words[0]):
                words.pop(0)
            folder = self.folder.joinpath(*given.values("--chdir", "-C" if program == "env" else "-D"))
            shell = self._copy(folder)
        if program == "xargs" and given.has("-I"):
            for line in stdin.splitlines():
                yield from shell.run(self._filled(words, given.values("-I")[0], line))
        else:
            yield from shell.run([*words, *stdin.split()] if program == "xargs" and words else words, stdin)

    def _find(self, words: list[str]) -> Iterator[Call]:
        from bpos_graph.policy.finding import found

        output = self.output = "\n".join(names := found(words, self.folder))
        if "-delete" in words:
            yield Call(["rm", "--", *names], self.folder)
        for start, word in enumerate(words, 1):
            if word in ("-exec", "-execdir", "-ok"):
                end = next((end for end in range(start, len(words)) if words[end] in (";", "+")), len(words))
                for name in names or [f"{os.devnull}/nothing"]:
                    yield from self._copy().run(self._filled(words[start:end], "{}", name))
        self.output = output

    def _filled(self, words: list[str], mark: str, text: str) -> list[str]:
        self._effort.spend(len(text) * sum(word.count(mark) for word in words))
        return [word.replace(mark, text) for word in words]

    def _printed(self, program: str, words: list[str], stdin: str) -> str:
        match program, options(words).operands:
            case "echo", _:
                return " ".join(words[words[:1] in (["-n"], ["-e"]) :])
            case "cat", []:
                return stdin
            case "ls", [_, *_] as names:
                return "\n".join(names)
            case "pwd", _:
                return str(self.folder)
            case "mktemp", _:
                return "/tmp/tmp.new"
            case "which", [name]:
                return name
            case "git", ["rev-parse"] if "--show-toplevel" in words:
                return str(root_of(self.folder))
        return UNKNOWN

    def _visit(self, node: Node, stdin: str = UNKNOWN, more: tuple[Node, ...] = ()) -> Iterator[Call]:
        """`more` are the words after a redirection, which the grammar doesn't give to their command."""
        self._effort.spend()
        children = node.named_children
        if node.type in ("command", "redirected_statement"):
            yield from self._command(node, stdin, more)
        elif node.type == "variable_assignment":
            value = node.child_by_field_name("value")
            yield from self._inside(node)
            text = re.sub(r"^~(?=/|$)", lambda _: str(Path.home()), self._text(value) if value else "")
            self.variables[_source(children[0])] = unquoted(text)
        elif node.type == "for_statement":
            values = node.children_by_field_name("value")
            yield from self._inside(*values)
            for word in self._words(values) or [UNKNOWN]:
                self.variables[_source(children[0])] = word
                yield from self._visit(children[-1])
        elif node.type == "pipeline":
            for child in children:
                shell = self._copy()
                yield from shell._visit(child, stdin, more if child == children[-1] else ())
                stdin = self.output = shell.output
        else:
            shell = self._copy() if node.type in _SUBSHELLS else self
            for child in children:
                yield from shell._visit(child, stdin, more if child == children[-1] else ())
            self.output = shell.output

    def _command(self, node: Node, stdin: str, more: tuple[Node, ...]) -> Iterator[Call]:
        redirects = [child for child in node.named_children if child.type.endswith("_redirect")]
        parts = [child for child in node.named_children if not child.type.endswith("_redirect")]
        targets, following = [], []
        for redirect in redirects:
            if redirect.type == "file_redirect":
                destination = redirect.children_by_field_name("destination")
                more = (*more, *destination[1:])
                targets += destination[:1] if any(child.type in _WRITING for child in redirect.children) else []
                yield from self._inside(*destination[:1])
                continue
            more = (*more, *redirect.children_by_field_name("argument"))
            # The grammar puts the rest of a heredoc's first line inside it.
            for child in redirect.named_children:
                if child.type.endswith("_redirect"):
                    redirects.append(child)
                elif child.type == "heredoc_body" or redirect.type == "herestring_redirect":
                    yield from self._inside(child)
                    yield from self._backquoted(redirect, child)
                    stdin = _source(child) if child.type == "heredoc_body" else unquoted(self._text(child))
                else:
                    following.append(child)
        if node.type == "command":
            yield from self._inside(*parts, *more)
            words = self._words([part for part in (*parts, *more) if part.type != "variable_assignment"])
            yield from self.run(words, stdin)
        else:
            for part in parts:
                yield from self._visit(part, stdin, more)
        if targets:
            yield Call(["tee", "--", *self._words(targets)], self.folder)
        for child in following:
            yield from self._visit(child, self.output)

    def _backquoted(self, redirect: Node, body: Node) -> Iterator[Call]:
        """The grammar misses backquotes in a heredoc, which run unless its delimiter is quoted."""
        if any(child.type == "heredoc_start" and _source(child).isidentifier() for child in redirect.children):
            for command in re.findall(r"`([^`]*)`", re.sub(r"\\.", "", _source(body))):
                yield from self._copy().calls(command)

    def _inside(self, *nodes: Node) -> Iterator[Call]:
        """The calls in these words' substitutions, whose outputs are kept for `_text`."""
        for node in nodes:
            self._effort.spend()
            if node.type in _SUBSHELLS:
                shell = self._copy()
                for child in node.named_children:
                    yield from shell._visit(child)
                self._substituted[node] = shell.output
            else:
                yield from self._inside(*node.named_children)

    def _words(self, nodes: list[Node]) -> list[str]:
        return [word for node in nodes for word in expand(self._text(node), self.folder, self._effort)]

    def _text(self, node: Node) -> str:
        self._effort.spend(len(source := _source(node)))
        match node.type:
            case "word" | "number" | "string_content":
                escape = r'(?s)\\([$`"\\\n])' if node.type == "string_content" else r"(?s)\\(.)"
                return re.sub(escape, lambda found: quoted(found[1].strip("\n")), source)
            case "raw_string":
                return quoted(source[1:-1])
            case "ansi_c_string":
                return quoted(
                    re.sub(r"\\(['nt])", lambda found: {"n": "\n", "t": "\t"}.get(found[1], "'"), source[2:-1])
                )
            case "string":
                raw, text, end = node.text or b"", "", 1
                for child in node.named_children:
                    text += raw[end : child.start_byte - node.start_byte].decode() + self._text(child)
                    end = child.end_byte - node.start_byte
                return quoted(text + raw[end:-1].decode())
            case "concatenation" | "command_name":
                return "".join(self._text(child) for child in node.children)
            case "simple_expansion" | "expansion":
                if parts := re.fullmatch(r"(\s*)\$\{?(\w+|@)(?::?[-=]([^$]*)|:?\?.*)?\}?", source):
                    value = self.variables.get(parts[2], (parts[3] or UNKNOWN).removesuffix("}"))
                    self._effort.spend(len(value))
                    return parts[1] + value
            case "command_substitution":
                return source[: len(source) - len(source.lstrip())] + self._substituted[node]
        return UNKNOWN if node.is_named else source

    def _copy(self, folder: Path | None = None) -> "Shell":
        return Shell(folder or self.folder, self._effort, self.variables, self._depth + 1)


def _parse(source: bytes) -> Node:
    """The grammar gets over mistakes in quadratic time, so it is first tried on input that can be cut off."""
    end = time.thread_time() + PARSING_SECONDS
    Parser(_BASH).parse(lambda at, _: source[at : at + 256] if time.thread_time() < end else b"")
    if time.thread_time() >= end:
        raise AgentError(f"The command can't be parsed within the limit of {PARSING_SECONDS} seconds. Split it.")
    return Parser(_BASH).parse(source).root_node


def _source(node: Node) -> str:
    return (node.text or b"").decode()
