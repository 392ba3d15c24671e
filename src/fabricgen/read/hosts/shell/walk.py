"""Follows a script, and lists the programs that it would start and the files that it would write.

Where a condition depends on the host, every branch is followed, and each call notes its branch.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from fabricgen.host.variables import PREFIXES
from fabricgen.read.hosts.shell import tree
from fabricgen.read.hosts.shell.expansion import MOST_ITEMS, Array, Expander, merged, numbers
from fabricgen.read.hosts.shell.parser import DECLARATIONS, parse
from fabricgen.read.hosts.shell.tree import Statements, Syntax
from fabricgen.read.hosts.shell.values import (
    UNKNOWN,
    Truth,
    Value,
    all_of,
    any_of,
    holds,
    joined,
    matches,
    negated,
)

WRITE = ">"  # The pseudo-program that writes its second argument to the file in its first.

_MOST_STEPS = 100_000
# A longer script gets more steps, up to the length of one that spells out 128 NICs.
_STEPS_PER_CHARACTER, _LONGEST = 3, 150_000
_NAMES_PER_STEP = 50
_DEEPEST = 24
_LAUNCHERS = ("sudo", "env", "exec", "nohup", "time", "timeout", "nice", "setsid")
_LAUNCHER_OPTION = re.compile(r"-.*|\w+=.*|\d+[sm]?|root")

_NOTHING = Statements([])

Variables = dict[str, Array]


class Call(NamedTuple):
    program: str
    arguments: tuple[Value, ...]
    spans: tuple[range, ...]  # Its command, after the function calls that led to it.
    branches: tuple[int, ...]  # The uncertain branches that it is in, outermost first.
    loop: int  # Which loop over unknown items it is in. 0: none.
    environment: dict[str, Value]  # The variables of NCCL and UCX that it inherits.
    has_own_variables: bool  # Some are set for it alone, as in `NAME=value command`.


@dataclass(slots=True)
class Run:
    calls: list[Call] = field(default_factory=list)
    untaken: set[range] = field(default_factory=set)  # The code that a known condition skipped.
    is_whole: bool = True
    # The rest is about the variables of NCCL and UCX.
    assigned: list[tuple[str, Value]] = field(default_factory=list)
    conditional: set[int] = field(default_factory=set)  # Which of those are in a branch.
    assignments: set[int] = field(default_factory=set)  # The offsets of those that were followed.
    exported: dict[str, None] = field(default_factory=dict)
    environment: dict[str, Value] = field(default_factory=dict)  # At the script's end.


@lru_cache(maxsize=16)
def follow(text: str) -> Run:
    walker = _Walker(_MOST_STEPS + _STEPS_PER_CHARACTER * min(len(text), _LONGEST))
    try:
        walker.walk(parse(text))
    except _Jump:
        pass
    except (_TooLong, RecursionError):
        walker.run.is_whole = False
    walker.run.environment = walker.environment()
    return walker.run


class _Jump(Exception):
    """`exit`, `return`, `break` or `continue`, which is its argument."""


class _TooLong(Exception):
    pass


class _Walker(Expander):
    def __init__(self, most_steps: int) -> None:
        super().__init__()
        self.run = Run()
        self._functions: dict[str, Syntax] = {}
        self._shadowed: dict[str, Array | None] = {}  # What the current `local`s hide.
        self._entered: list[tuple[Syntax, object]] = []  # Each running function, and its state.
        self._spans: tuple[range, ...] = ()
        self._branches: tuple[int, ...] = ()
        self._loop = 0
        self._serial = count(1)
        self._steps, self._most_steps = 0, most_steps
        # For each kind of jump, the variables at every such jump in an uncertain branch.
        self._jumped: dict[str, list[Variables]] = {}
        self._seen: list[Value] = []  # Every word of the current command substitution.
        self._output: Value | None = None  # What the last command printed, if that is known.
        self._piped: Value | None = None
        self._own: dict[str, Value] = {}  # The variables in front of the running commands.
        self._exports_all = False

    def environment(self) -> dict[str, Value]:
        self._steps += len(self.run.exported) // _NAMES_PER_STEP
        values = ((name, self.variables.get(name, {}).get("0")) for name in self.run.exported)
        return {name: value for name, value in values if value} | self._own

    def walk(self, node: Syntax) -> Truth:
        self._steps += 1
        if self._steps > self._most_steps:
            raise _TooLong
        truth: Truth = None
        match node:
            case tree.SimpleCommand():
                truth = self._command(node)
            case Statements(statements):
                for statement in statements:
                    truth = self.walk(statement)
            case tree.Subshell(body):
                variables, self.variables = self.variables, dict(self.variables)
                truth, self.variables = self._walk_subshell(body), variables
            case tree.Pipeline(stages, is_negated):
                for number, stage in enumerate(stages):
                    self._piped = self._output if number else None
                    truth = self._walk_subshell(stage) if stages[1:] else self.walk(stage)
                truth = negated(truth) if is_negated else truth
            case tree.Chain(first, rest):
                truth = self.walk(first)
                for joiner, following in rest:
                    goes_on = truth if joiner == "&&" else negated(truth)
                    combine = all_of if joiner == "&&" else any_of
                    truth = combine((truth, self._choose(goes_on, following, _NOTHING)))
            case tree.If(condition, then, otherwise):
                self._choose(self.walk(condition), then, otherwise)
            case tree.For():
                self._for(node)
            case tree.While():
                self._while(node)
            case tree.Case():
                self._case(node)
            case tree.Matched():
                self._matched(node)
            case tree.Function(name, body):
                self._functions[name] = body
            case tree.Test(words):
                is_pattern = [False, *(word.plain in ("=", "==", "!=") for word in words)]
                truth = holds([each.text for each in map(self.value, words, is_pattern)])
            case tree.Calculation(expression):
                result = self.calculation(expression)
                truth = result.text != "0" if result.is_known else None
        return truth

    def _walk_subshell(self, node: Syntax) -> Truth:
        """A jump such as `exit` ends only the subshell."""
        outer, self._jumped, truth = self._jumped, {}, None
        with suppress(_Jump):
            truth = self.walk(node)
        self._jumped = outer
        return truth

    @contextmanager
    def _catching(self, kind: str) -> Iterator[None]:
        """Catches one kind of jump. After an uncertain `return`, an `exit` is uncertain too."""
        outer, early, before = self._jumped.get(kind, []), list[Variables](), self.variables
        self._jumped[kind] = early
        try:
            yield
        except _Jump as jump:
            if jump.args[0] == kind:
                early.append(self.variables)
            elif early:
                self._jumped.get(jump.args[0], []).append(self.variables)
            else:
                raise
        else:
            early.append(self.variables)
        finally:
            self._jumped[kind] = outer
        if len(early) == 1:
            self.variables = early[0]
        else:
            self._join(before, early)

    def _choose(self, condition: Truth, then: Syntax, otherwise: Syntax) -> Truth:
        if condition is None:
            self._walk_branches([then, otherwise])
            return None
        taken, untaken = (then, otherwise) if condition else (otherwise, then)
        self.run.untaken.add(range(untaken.start, untaken.end))
        return self.walk(taken)

    def _walk_branches(self, branches: list[Syntax]) -> None:
        before, outer, arguments, outcomes = self.variables, self._branches, self.arguments, []
        for branch in branches:
            self.variables, self._branches = dict(before), (*outer, next(self._serial))
            try:
                self.walk(branch)
                outcomes.append(self.variables)
            except _Jump as jump:
                self._jumped.get(jump.args[0], []).append(self.variables)
            self.arguments = arguments
        self._branches = outer
        self._join(before, outcomes)

    def _join(self, before: Variables, outcomes: list[Variables]) -> None:
        self.variables, self._output = dict(before), None
        for name in {n for each in outcomes for n in each if each[n] is not before.get(n)}:
            arrays = [each[name] for each in outcomes if name in each]
            self.variables[name] = merged(arrays, before.get(name))

    def _for(self, loop: tree.For) -> None:
        outer = self._loop
        with self._catching("break"):
            for item in self.fields(loop.items):
                self.variables[loop.name] = {"0": item}
                self._loop = outer if item.is_known else next(self._serial)
                # An unknown item may stand for none at all.
                with self._catching("continue") if item.is_known else suppress(_Jump):
                    self.walk(loop.body)
        self._loop = outer

    def _while(self, loop: tree.While) -> None:
        outer = self._loop
        with self._catching("break"):
            for _ in range(MOST_ITEMS):
                before = dict(self.variables)
                if (goes_on := self.walk(loop.condition)) is False:
                    break
                if goes_on is None:
                    # One pass stands for any number of them, so the counter is not known in it.
                    self._loop = next(self._serial)
                    self._walk_branches([loop.step or _NOTHING, _NOTHING])
                    self._walk_branches([loop.body, _NOTHING])
                    break
                with self._catching("continue"):
                    self.walk(loop.body)
                self.walk(loop.step or _NOTHING)
                if self.variables == before:
                    break
        self._loop = outer

    def _case(self, case: tree.Case) -> None:
        subject, possible = self.value(case.subject), list[Syntax]()
        for patterns, body in case.arms:
            texts = [self.value(pattern, as_pattern=True).text for pattern in patterns]
            # An init script is judged by what it does at boot.
            is_start = "start" in texts and not subject.is_known
            fits = is_start or any_of(matches(subject.text, text) for text in texts)
            if fits:
                self.run.untaken |= {range(arm.start, arm.end) for _, arm in case.arms}
                self.run.untaken.discard(range(body.start, body.end))
                self.walk(body)
                return
            if fits is None:
                possible += _alternatives(case.subject, patterns, body)
        self._walk_branches([*possible, _NOTHING])

    def _matched(self, arm: tree.Matched) -> None:
        outer = self.matched
        self.matched = outer | {arm.name: (self.holder(arm.name), self.value(arm.pattern))}
        try:
            self.walk(arm.body)
        finally:
            self.matched = outer

    def output_of(self, body: Syntax, offset: int) -> Value:
        outer, piped = (self.variables, self._seen), self._piped
        self.variables, self._seen, self._output, self._piped = dict(self.variables), [], None, None
        self._walk_subshell(body)
        clues = [clue for each in self._seen for clue in (*each.clues, each.text)]
        (self.variables, self._seen), self._piped = outer, piped
        return self._output or Value(UNKNOWN, offset, tuple(dict.fromkeys(clues))[:MOST_ITEMS])

    def _command(self, command: tree.SimpleCommand) -> Truth:
        outer, self._spans = self._spans, (*self._spans, range(command.start, command.end))
        own = self._own
        try:
            words = _without_launchers(whole := self.fields(command.words))
            self._seen += words
            if not words or words[0].text in DECLARATIONS:
                self._declare(command, [word.text for word in words])
                return None
            self._own = own | self._set_in_front(command, whole[: len(whole) - len(words)])
            self._piped = joined(self.fields(command.inputs), 0) if command.inputs else self._piped
            self._output = None
            truth = self._start(words[0].text.rpartition("/")[2], words[1:])
            for path in self.fields(command.outputs):
                self._note(WRITE, path, self._output or Value(UNKNOWN, command.start))
                self._output = None
            return truth
        finally:
            self._spans, self._piped, self._own = outer, None, own

    def _set_in_front(self, command: tree.SimpleCommand, launcher: list[Value]) -> dict[str, Value]:
        """By `NAME=value command` and by `env NAME=value command`."""
        found = {}
        for each in command.assignments:
            if each.name.startswith(PREFIXES) and isinstance(each.value, tree.ShellWord):
                found[each.name] = self.value(each.value)
                self.run.assignments.add(each.value.start)
        for word in (word for word in launcher if word.text.startswith(PREFIXES)):
            name, _, text = word.text.partition("=")
            found[name] = word.with_text(text)
        return found

    def _declare(self, command: tree.SimpleCommand, words: list[str]) -> None:
        names = [*words[1:], *(each.name for each in command.assignments)]
        if words[:1] == ["local"]:
            self._shadowed = {name: self.variables.get(name) for name in names} | self._shadowed
            self.variables |= {name: {} for name in words[1:]}
        for assignment in command.assignments:
            self.assign(assignment)
            if assignment.name.startswith(PREFIXES) and isinstance(
                assignment.value, tree.ShellWord
            ):
                self.run.assignments.add(assignment.value.start)
                value = self.variables[assignment.name].get("0")
                if value and self._branches:
                    self.run.conditional.add(len(self.run.assigned))
                self.run.assigned += [(assignment.name, value)] if value else []
        if self._exports_all or "-x" in words or (words[:1] == ["export"] and "-n" not in words):
            self.run.exported |= {n: None for n in names if n.startswith(PREFIXES) and "=" not in n}
        self._output = None

    def _start(self, program: str, arguments: list[Value]) -> Truth:
        texts = [argument.text for argument in arguments]
        unknown = Value(UNKNOWN, self._spans[-1].start)
        match program, texts:
            case _ if program in self._functions:
                self._call(self._functions[program], arguments)
            case (("exit" | "return" | "break" | "continue"), _):
                raise _Jump(program)
            case (("true" | "false" | ":"), _):
                return program != "false"
            case (("[" | "test"), _):
                return holds(texts[:-1] if program == "[" else texts)
            case "shift", _ if self.arguments is None:
                self.matched = {n: each for n, each in self.matched.items() if not n.isdigit()}
            case "shift", _ if self.arguments is not None:
                self.arguments = self.arguments[2 if texts == ["2"] else 1 :]
            case (("read" | "getopts" | "mapfile" | "readarray" | "unset"), _):
                self.variables |= {name: {"0": unknown} for name in texts}
            case "set", [flags, *_] if (
                re.fullmatch(r"[-+][a-z]*a[a-z]*", flags) or "allexport" in texts
            ):
                self._exports_all = flags.startswith("-")
            case "echo", _:
                printed = [each for each in arguments if each.text not in ("-n", "-e")]
                self._output = joined(printed, unknown.offset)
            case "printf", ["%s" | "%s\\n" | "%d" | "%d\\n", _] | [_]:
                self._output = arguments[-1].with_text(texts[-1].removesuffix("\\n"))
            case "seq", [_] | [_, _] if all(re.fullmatch("[0-9]{1,9}", text) for text in texts):
                self._output = unknown.with_text(" ".join(numbers(*map(int, ["1", *texts][-2:]))))
            case ("which", [_]) | ("command" | "type", ["-v" | "-p" | "-P", _]):
                self._output = arguments[-1]
            case "tee", _:
                for path in arguments:
                    self._note(WRITE, path, self._piped or unknown)
            case ("sh" | "bash", ["-c" | "-ec" | "-lc", _, *_]) | ("eval", [_, *_]):
                self._evaluate(joined(arguments, 0) if program == "eval" else arguments[1])
            case _:
                self._note(program, *arguments)
        return None

    def _call(self, body: Syntax, arguments: list[Value]) -> None:
        states = [state for entered, state in self._entered if entered is body]
        state = self._state(arguments) if states else None
        if state and state in states:
            return  # The function has called itself in the same state, as a retry does.
        if len(self._spans) > _DEEPEST:
            self.run.is_whole = False
            return
        outer, self.arguments, self._shadowed = (self.arguments, self._shadowed), arguments, {}
        self._entered.append((body, state))
        try:
            with self._catching("return"):
                self.walk(body)
        finally:
            self._entered.pop()
            self.variables |= {name: array or {} for name, array in self._shadowed.items()}
            self.arguments, self._shadowed = outer

    def _state(self, arguments: list[Value]) -> object:
        """Everything that decides what a call does. It is costly, so only recursion asks."""
        self._steps += (len(self.variables) + len(self._functions)) // _NAMES_PER_STEP
        bodies = list(map(id, self._functions.values()))
        return [each.text for each in arguments], bodies, dict(self.variables)

    def _evaluate(self, script: Value) -> None:
        """Follows a string as a script. Its calls get the position of the enclosing command."""
        first, spans = len(self.run.calls), self._spans
        if len(spans) > _DEEPEST:
            self.run.is_whole = False
            return
        inherited, count = self.environment(), len(self.run.assigned)
        assignments = set(self.run.assignments)
        self._walk_subshell(parse(script.text))

        def placed(name: str, value: Value) -> Value:
            return value if value is inherited.get(name) else value._replace(offset=script.offset)

        self.run.assignments = assignments
        self.run.assigned[count:] = [
            (n, placed(n, value)) for n, value in self.run.assigned[count:]
        ]
        for name, _ in self.run.assigned[count:]:
            if value := self.variables.get(name, {}).get("0"):
                self.variables[name] = {"0": placed(name, value)}
        self.run.calls[first:] = [
            call._replace(
                spans=spans,
                environment={name: placed(name, each) for name, each in call.environment.items()},
                arguments=tuple(
                    Value(each.text, spans[-1].start, each.clues or script.clues)
                    for each in call.arguments
                ),
            )
            for call in self.run.calls[first:]
        ]

    def _note(self, program: str, *arguments: Value) -> None:
        where = self._spans, self._branches, self._loop
        self.run.calls.append(Call(program, arguments, *where, self.environment(), bool(self._own)))


def _alternatives(
    subject: tree.ShellWord, patterns: list[tree.ShellWord], body: Syntax
) -> list[Syntax]:
    """In the arm `eth0 | eth1)` of `case $1`, `$1` is one of those two, and no other NIC."""
    are_names = all(re.fullmatch(r"\w[\w.:-]*", each.plain) for each in patterns)
    match [part for part in subject.parts if not isinstance(part, tree.Text) or part.text]:
        case [tree.Parameter(name, prefix="", index=None, operator="")] if are_names:
            if name.isdigit() or name.isidentifier():
                return [tree.Matched(name, pattern, body) for pattern in patterns]
    return [body]


def _without_launchers(words: list[Value]) -> list[Value]:
    """A command without the `sudo` and the like in front of it."""
    while words and words[0].text.rpartition("/")[2] in _LAUNCHERS:
        words = words[1:]
        while words and _LAUNCHER_OPTION.fullmatch(words[0].text):
            words = words[1:]
    return words
