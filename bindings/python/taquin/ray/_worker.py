"""A worker's share of its machine, and the solver that fits it."""

import functools
from dataclasses import dataclass
from typing import Any

from .. import Solver


@dataclass(frozen=True)
class Share:
    """It goes with each task, since Ray Data adds guesses of its own to what a task is given."""

    threads: int
    memory: int | None

    @staticmethod
    def of(threads: int, memory: int | None) -> "Share":
        if threads < 1 or isinstance(memory, str):
            raise ValueError("a worker has at least one thread, and memory is a number of bytes")
        return Share(int(threads), None if memory is None else int(memory))

    def resources(self) -> dict[str, Any]:
        """What to ask Ray for."""
        return {"num_cpus": self.threads} | ({"memory": self.memory} if self.memory else {})


@functools.lru_cache(maxsize=1)
def solver(share: Share) -> Solver:
    """The one solver of this worker."""
    return Solver(share.threads, share.memory)
