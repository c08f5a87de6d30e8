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

    def __post_init__(self) -> None:
        if self.threads < 1:
            raise ValueError("a worker needs at least one thread")

    def resources(self) -> dict[str, Any]:
        """What to ask Ray for."""
        return {"num_cpus": self.threads} | ({"memory": self.memory} if self.memory else {})


@functools.lru_cache(maxsize=1)
def solver(share: Share) -> Solver:
    """The one solver of this worker."""
    return Solver(share.threads, share.memory)
