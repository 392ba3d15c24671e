"""Renders in child processes that are killed, held up or short of room."""

import itertools
import os
import signal
import sys

from tests.support.workspace import run

# What Python announces just before it changes the disk.
_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod"}


def start(arguments, prepare=lambda: None):
    """Forking spares each run the imports."""
    if pid := os.fork():
        return pid
    try:
        prepare()
        os._exit(run(*arguments).exit_code)
    finally:
        os._exit(70)


def finish(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def signal_at(step, number=signal.SIGKILL, events=_CHANGES):
    """A `prepare` that signals the child just before its step-th change to the disk."""
    steps = itertools.count()

    def watch(event, _):
        if event in events and next(steps) == step:
            os.kill(os.getpid(), number)

    return lambda: sys.addaudithook(watch)
