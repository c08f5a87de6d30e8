"""A worker's share of its machine, and the solver that fits it."""

import functools
import warnings
from dataclasses import dataclass
from typing import Any

import ray

from .. import Solver


@dataclass(frozen=True)
class Share:
    """It goes with each task, since Ray Data adds guesses of its own to what a task is given."""

    threads: int
    memory: int | None

    @staticmethod
    def of(threads: int, memory: int | None) -> "Share":
        if threads < 1 or isinstance(memory, str) or (memory is not None and memory < 1):
            raise ValueError("a worker has at least one thread, and a positive number of bytes")
        return Share(int(threads), None if memory is None else int(memory))

    def resources(self) -> dict[str, Any]:
        """What to ask Ray for.

        Memory is left out by default, so that Ray Data can fuse `label` with a plain write. As a
        step of its own, the write would have CPUs reserved for it, and leave them idle.
        """
        return {"num_cpus": self.threads} | ({"memory": self.memory} if self.memory else {})

    def warn_if_no_node_fits(self) -> None:
        """Warns the caller of `label` or `solve` that its tasks would wait for another node.

        It is no error, since a node may yet join, and Ray has no public way to ask if one can.
        """
        # Unlike `ray.nodes`, this call starts Ray if the caller has not.
        ray.get_runtime_context()
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        totals = [node["Resources"] for node in nodes if node["Alive"]]
        if not any(
            total.get("CPU", 0) >= self.threads and total.get("memory", 0) >= (self.memory or 0)
            for total in totals
        ):
            cpus = "1 CPU" if self.threads == 1 else f"{self.threads} CPUs"
            memory = f" and {self.memory / 2**20:.0f} MiB" if self.memory else ""
            message = (
                f"no node has {cpus}{memory} for a worker, so tasks will wait until such a node "
                "joins; if the cluster cannot grow, lower threads or memory"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=3)


@functools.lru_cache(maxsize=1)
def solver(share: Share) -> Solver:
    """The one solver of this worker."""
    return Solver(share.threads, share.memory)
