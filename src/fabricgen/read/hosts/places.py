"""The places where a host gives all its programs their variables."""

import re
from enum import IntEnum, auto
from pathlib import PurePath


class Place(IntEnum):
    """Where two give one variable, the later wins.

    NCCL and UCX let their files fill in only what the environment lacks.
    """

    LIBRARY = auto()
    USER_LIBRARY = auto()
    LOGIN = auto()
    PROFILE = auto()
    USER_PROFILE = auto()
    CONTAINERS = auto()
    JOB = auto()  # Any other file, which counts only once it is run or sourced.
    TASK_PROLOG = auto()  # Slurm applies what it prints to the job's environment.


_PLACES = (
    (r"/environment(?:\.d/[^/]+)?", Place.LOGIN),
    (r"/profile\.d/[^/]+|/etc/(?:profile|(?:bash\.)?bashrc)", Place.PROFILE),
    (r"/\.?(?:bashrc|bash_profile|profile|zshrc|zshenv)", Place.USER_PROFILE),
    (r"/environ\.d/[^/]+", Place.CONTAINERS),
    (r"/[^/]*task[-_.]?prolog[^/]*(?:/[^/]+)?", Place.TASK_PROLOG),
    (r"/\.nccl\.conf|/(?:home/[^/]+|root)/ucx\.conf", Place.USER_LIBRARY),
    (r"/[^/]*(?:nccl|ucx)\.conf[^/]*", Place.LIBRARY),
)


def place_of(path: PurePath) -> Place:
    text = "/" + path.as_posix().lower()
    return next((place for name, place in _PLACES if re.search(f"(?:{name})$", text)), Place.JOB)
