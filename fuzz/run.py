"""Fuzzes parsers with atheris: python fuzz/run.py FOLDER SECONDS [TARGET...]

FOLDER keeps each target's corpus between runs. A run goes on after a crash or a hang, and saves
one input for each place in FOLDER/faults, beside its traceback. Exits 1 if there are any.
"""

import os
import random
import signal
import sys
import traceback
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["fabricgen"], exclude=["fabricgen.linting.rules"]):
    from targets import TARGETS

_HANG_SECONDS = 2  # Of CPU time.
_MOST_BYTES = 30_000
_AWKWARD = (
    *b"0 -1 65536 4294967296 1e999 [] {} null '' \0 \xff".split(),
    "²".encode(),
    b"9" * 5000,
)


class Hang(BaseException):
    pass


def _raise_hang(*_: object) -> None:
    raise Hang


def _mutate(data: bytes, most: int, seed: int) -> bytes:
    """libFuzzer alone seldom repeats a piece often enough to nest deep, or to show a slow scan."""
    chance = random.Random(seed)
    start, kind = chance.randrange(len(data) + 1), chance.random()
    if kind < 0.005:
        piece = data[start : start + chance.choice((1, 1, 2, 3, 5, 8, 20))]
        return (data[:start] + piece * chance.choice((40, 1200, 9000)) + data[start:])[:most]
    if kind < 0.25 and (words := data.split()):
        word = chance.choice(chance.choice((words, _AWKWARD)))
        return data.replace(chance.choice(words), word, 1)[:most]
    return atheris.Mutate(data, min(most, len(data) + 200))


def _try(name: str, faults: Path, data: bytes) -> None:
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
    try:
        try:
            TARGETS[name].run(data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (Exception, Hang) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((f for f in reversed(frames) if "fabricgen" in f.filename), frames[-1])
        saved = faults / f"{name}-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if not saved.exists() or len(data) < saved.stat().st_size:
            saved.write_bytes(data)
            saved.with_suffix(".txt").write_text(traceback.format_exc(-12), errors="replace")


def _fuzz(name: str, folder: Path, seconds: str) -> None:
    (corpus := folder / name).mkdir(exist_ok=True)
    for number, seed in enumerate(TARGETS[name].seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    signal.signal(signal.SIGVTALRM, _raise_hang)
    options = [f"-max_total_time={seconds}", f"-max_len={_MOST_BYTES}", "-len_control=0"]
    options += [f"-artifact_prefix={folder}/faults/{name}-", "-timeout=120", "-print_funcs=0"]
    options += ["-entropic_scale_per_exec_time=1"]
    attempt = partial(_try, name, folder / "faults")
    atheris.Setup([name, str(corpus), *options], attempt, custom_mutator=_mutate)
    atheris.Fuzz()


def main(folder: str, seconds: str, *names: str) -> bool:
    (faults := Path(folder, "faults")).mkdir(parents=True, exist_ok=True)
    for name in names or TARGETS:
        print(f"Fuzzing {name}", flush=True)
        if child := os.fork():
            os.waitpid(child, 0)
        else:
            _fuzz(name, Path(folder), seconds)  # libFuzzer ends the process.
    print(*sorted(faults.iterdir()), sep="\n")
    return any(faults.iterdir())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
