"""A worker's own solver."""

import functools
import math
from typing import Any

import ray

from .. import Solver


def share(threads: int, memory: int | None) -> dict[str, Any]:
    """What to ask Ray for, for each task."""
    if threads < 1:
        raise ValueError("a worker needs at least one thread")
    return {"num_cpus": threads} | ({} if memory is None else {"memory": memory})


def solver() -> Solver:
    """The solver that fits what Ray has given the present task."""
    context: Any = ray.get_runtime_context()
    given = context.get_assigned_resources()
    memory = given.get("memory")
    return _solver(math.ceil(given.get("CPU", 1)), None if memory is None else int(memory))


@functools.lru_cache(maxsize=1)
def _solver(threads: int, memory: int | None) -> Solver:
    return Solver(threads, memory)
