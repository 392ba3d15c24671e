"""The variables of NCCL and UCX that a script gives to the programs that it starts."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath

from fabricgen.findings.positions import Position
from fabricgen.host.variables import NETWORK_VARIABLES
from fabricgen.read.hosts.masking import own_value
from fabricgen.read.hosts.notes import Launch, Notes, Variables, variable
from fabricgen.read.hosts.places import Place, place_of
from fabricgen.read.hosts.shell.values import UNKNOWN, Value
from fabricgen.read.hosts.shell.walk import WRITE, Call, Run

NAME = r"(?:NCCL|UCX)_\w{1,80}"
# Apptainer hands such a variable to its container without the prefix.
FOR_APPTAINER = re.compile(rf"(?<![\w${{])(?:APPTAINER|SINGULARITY)ENV_(?={NAME}=)")
SETS_A_VARIABLE = re.compile(
    rf"(?<![\w${{]){NAME}=|-g?env +{NAME}|\$\{{{NAME}:?=|{FOR_APPTAINER.pattern}"
)

_LAUNCHER = re.compile(
    r"s(?:run|batch|alloc)|mpi(?:run|exec)[\w.]*|orterun|torchrun|horovodrun|deepspeed|accelerate"
    r"|python[\d.]*|uv|ray|vllm|jsrun|aprun|p?ssh|pdsh|singularity|apptainer|enroot|\w+_perf(?:_mpi)?"
)
_ENGINES = ("docker", "podman", "nerdctl")
_WORD_SETS = re.compile(rf"(?:--?e(?:nv)?=?|-x)?({NAME})=(.*)", re.DOTALL)
_TEXT_SETS = re.compile(
    rf"""(?<![\w${{])({NAME})=(?:\\?"([^"\n\\]*)\\?"|'([^'\n]*)'|([^\s;&|"'\\)]*))"""
)
# A usage text has words after the value.
_ONLY_SETS = re.compile(rf"""(?:\s*(?:export\s+|-[xe]\s+)?{NAME}=[^\s|]*(?!\S))+\s*\\?""")
# After one of these, a variable may be exported or used without its name in the script.
_MAY_PASS_ON = re.compile(
    r"""\$\{!|\bcompgen\b|\bexport\s+["$]|allexport|\bset\s+-\w*a"""
    r"|^[ \t]*(?:source|\.)[ \t](?!.*(?:activate|conda|bashrc))",
    re.MULTILINE,
)
_SBATCH_EXPORT = re.compile(r"^#SBATCH[ \t]+--export[= ](\S+)", re.MULTILINE)
_ONE_HOST = re.compile(r"(?<!\S)(?:--standalone|--(?:nnodes|num[_-](?:nodes|machines))[= ]1)(?!\S)")
_ONE_NODE = re.compile(r"^#SBATCH\b.*\s(?:-N ?|--nodes[= ])1(?!\S)", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)
_WORD = re.compile(r"[^\s;)]*")
_HOST_OPTIONS = {"-H", "-host", "--host", "-hostfile", "--hostfile", "-machinefile"}
_MOST_LAUNCHES = 64

Values = dict[str, Value]


def read_variables_of(run: Run, notes: Notes) -> None:
    """A script that starts a program has a job for each start. Any other only sets variables."""
    text, place = notes.source.text, place_of(notes.source.path)
    if not SETS_A_VARIABLE.search(text):
        return
    directives = (Value(found[1], found.start(1)) for found in _SBATCH_EXPORT.finditer(text))
    given = {name: value for word in directives for name, value in _exported(word, notes)}
    calls = [call for call in run.calls if _is_launch(call)] if place is Place.JOB else []
    started = [(_received(call, given, notes), call) for call in calls]
    is_job = any(values or not notes.facts for values, _ in started) or "#SBATCH" in text
    is_shells = place in (Place.PROFILE, Place.USER_PROFILE, Place.TASK_PROLOG)
    hidden = _not_passed(run, notes) if is_job or is_shells else set()
    # Another script may source this one, and export what it only assigns.
    last = given | (run.environment if is_job else dict(run.assigned) | run.environment)
    last = {name: value for name, value in last.items() if name not in hidden}
    # A profile may set a variable only for some users, or on some hosts.
    for name, value in (run.assigned[index] for index in run.conditional if is_shells):
        last |= {name: value.with_text(UNKNOWN)} if last.get(name) == value else {}
    launches = [
        Launch(_facts(values, notes), call.program in _ENGINES, on_one_host=_on_one_host(call))
        for values, call in started
    ]
    whole = _facts(last, notes)
    seen = {fact.position for each in launches for fact in each.variables.values()}
    if not is_job:
        notes.facts += whole.values()
    elif not seen.issuperset(fact.position for fact in whole.values()):
        launches.append(Launch(whole))
    # Where branches give a variable different values, each is a job of its own.
    for name, value in (run.assigned[index] for index in sorted(run.conditional)):
        if value.is_known and not last.get(name, value).is_known:
            launches.append(Launch(_facts({name: value}, notes), is_partial=True))
    rest = _unreached(run, launches, notes)
    if place is Place.TASK_PROLOG or _writes_a_place(run):
        notes.facts += (fact for each in rest for fact in each.values())
        notes.installs_variables = True
    else:
        launches += (Launch(each, is_partial=True) for each in rest)
    if _ONE_NODE.search(text):
        launches = [each._replace(on_one_host=True) for each in launches]
    distinct = {tuple(each.variables.values()): each for each in launches if each.variables}
    notes.launches += list(distinct.values())[:_MOST_LAUNCHES]
    if len(distinct) > _MOST_LAUNCHES:
        reason = f"it has more than {_MOST_LAUNCHES} sets of variables"
        notes.reading.skip(f"the later jobs of {notes.source.path}", reason)


def _is_launch(call: Call) -> bool:
    if call.program in _ENGINES:
        return any(word.text in ("run", "exec", "create") for word in call.arguments[:2])
    return bool(_LAUNCHER.fullmatch(call.program)) or call.has_own_variables


def _on_one_host(call: Call) -> bool:
    return bool(_ONE_HOST.search(" ".join(word.text for word in call.arguments)))


def _received(call: Call, given: Values, notes: Notes) -> Values:
    """The caller's variables, with those that the launcher's arguments add."""
    outer, words = given | call.environment, call.arguments
    values = {} if call.program in _ENGINES else dict(outer)
    for before, word in pairwise((Value("", 0), *words)):
        if before.text == "--export" or word.text.startswith("--export="):
            listed = word.with_text(word.text.removeprefix("--export="))
            own = dict(_exported(listed, notes))
            # With ALL, Slurm's manual has the caller's value win.
            values = own | values if "ALL" in listed.text.upper().split(",") else values | own
        elif found := _WORD_SETS.fullmatch(word.text):
            is_command = before.text == "-c" or call.program.endswith("ssh")
            values |= _in_text(word) if is_command else {found[1]: word.with_text(found[2])}
        elif word.text in outer:
            values.setdefault(word.text, outer[word.text])
        elif " " in word.text:
            values |= _in_text(word)
    for option, name, word in zip(words, words[1:], words[2:], strict=False):
        if option.text in ("-genv", "-env") and re.fullmatch(NAME, name.text):
            values[name.text] = word
    _check_forwarding(call, notes)
    return values


def _in_text(word: Value) -> Values:
    """The variables of a command line that is handed to another shell."""
    found = _TEXT_SETS.finditer(_COMMENT.sub("", word.text))
    return {each[1]: word.with_text(_literal(each)) for each in found}


def _literal(found: re.Match[str]) -> str:
    text = found[2] or found[3] or found[4] or ""
    is_cut = found.string.startswith("\\$", found.end())
    return UNKNOWN if is_cut or re.search(r"[$`%<]|\{\{|\.\.\.", text) else text


def _exported(word: Value, notes: Notes) -> Iterator[tuple[str, Value]]:
    """The items of Slurm's --export, which any comma outside quotes ends."""
    items = re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+""", word.text)
    for item, following in pairwise((*items, "")):
        if found := re.fullmatch(rf"({NAME})=(.*)", item.strip("\"'")):
            value = word.with_text(found[2].strip("\"'"))
            if value.is_known and re.fullmatch(r"[a-z][\w:.-]*", following):
                kept = own_value(value.text)
                message = f"Slurm ends {found[1]} at the comma, so the job gets only {kept}."
                hint = "export it in the script, and leave it out of --export"
                _warn(message, hint, _position(found[1], value, notes), notes)
                value = value.with_text(UNKNOWN)  # The cut list is no second mistake.
            yield found[1], value


def _check_forwarding(call: Call, notes: Notes) -> None:
    """Over ssh, Open MPI gives the ranks on other hosts only the variables that -x names."""
    texts = [word.text for word in call.arguments]
    named = {after.partition("=")[0] for before, after in pairwise(texts) if before == "-x"}
    is_over_ssh = call.program == "mpirun" and named and not _HOST_OPTIONS.isdisjoint(texts)
    if not is_over_ssh or re.search(r"SLURM|SBATCH|PBS|env_list|--?tune", notes.source.text):
        return
    for name, value in call.environment.items():
        is_named = re.search(rf"-x\s+[\"']?(?:{name}\b|\$)", notes.source.text)
        if name in NETWORK_VARIABLES and name.startswith("NCCL_") and not is_named:
            message = f"mpirun does not pass {name} to the ranks on other hosts."
            _warn(message, f"add `-x {name}`", _position(name, value, notes), notes)


def _not_passed(run: Run, notes: Notes) -> set[str]:
    """Reports the variables that are assigned, and then neither exported nor used."""
    code, names = _COMMENT.sub("", notes.source.text), set[str]()
    if _MAY_PASS_ON.search(code):
        return names
    for name, value in dict(run.assigned).items():
        is_alone = name in NETWORK_VARIABLES and len(re.findall(rf"\b{name}\b", code)) == 1
        if is_alone and name not in run.exported:
            message = f"{name} is not exported, so no program gets it."
            _warn(message, "put `export` in front of it", _position(name, value, notes), notes)
            names.add(name)
    return names


def _warn(message: str, hint: str, position: Position, notes: Notes) -> None:
    notes.reading.report.warning("host-variable-not-passed", message, hint, position)


def _writes_a_place(run: Run) -> bool:
    paths = (call.arguments[0].text for call in run.calls if call.program == WRITE)
    return any(place_of(PurePath(path)) is not Place.JOB for path in paths)


def _unreached(run: Run, launches: list[Launch], notes: Notes) -> list[Variables]:
    """The assignments in here-documents, in uncalled functions and in text that goes to a file."""
    source = notes.source
    lines = {fact.position.line for each in launches for fact in each.variables.values()}
    lines |= {source.index_of_line(offset) + 1 for offset in run.assignments}
    for span in filter(None, run.untaken):
        lines.update(
            range(source.index_of_line(span.start) + 1, source.index_of_line(span.stop) + 2)
        )
    is_prolog = place_of(source.path) is Place.TASK_PROLOG
    found: list[Variables] = []
    for number, line in enumerate(source.lines, 1):
        code = _COMMENT.sub("", line[:2000]) if number not in lines else ""
        is_written = re.search(r"\b(?:echo|printf)\b.*(?:>|\btee\b)", code) and ">&2" not in code
        is_printed = is_prolog and re.search(r"\becho\W+export\b", code)
        if is_written or is_printed or _ONLY_SETS.fullmatch(code):
            found += assignments_in(code, number, notes)
    return found


def assignments_in(line: str, number: int, notes: Notes) -> Iterator[Variables]:
    """Each NAME=value in a line of a shell script, as it is written."""
    for found in _TEXT_SETS.finditer(line):
        text = _literal(found)
        position = notes.at(number, found.start(found.lastindex or 0) + 1, len(text))
        yield {found[1]: variable(found[1], None if UNKNOWN in text else text, position)}


def _facts(values: Values, notes: Notes) -> Variables:
    return {
        name: variable(name, value.text if value.is_known else None, _position(name, value, notes))
        for name, value in values.items()
    }


def _position(name: str, value: Value, notes: Notes) -> Position:
    """Where a value is typed. Its offset may be that of a long string or command that holds it."""
    text, width = notes.source.text, len(value.text)
    word = found[0] if (found := _WORD.match(text, value.offset)) else ""
    if value.text and word.rstrip("\"'}").endswith(value.text):
        return notes.at_offset(value.offset + word.rindex(value.text), width)
    for quote in ("", '"', "'"):
        start = f"{name}={quote}"
        if value.is_known and (at := text.find(start + value.text, value.offset)) >= 0:
            return notes.at_offset(at + len(start), width)
    return notes.at_offset(value.offset, len(word))
