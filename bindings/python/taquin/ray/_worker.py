"""A worker's share of its machine, and the solver that fits it."""

import functools
import warnings
from dataclasses import dataclass
from typing import Any

import ray

from .. import Solver

# What Ray sets aside for a worker by default: enough for the 4x4 tables and a search. The solver's
# own default ceiling, 1 GiB, would leave CPUs idle on small nodes and fit none that has less. Nor is
# it needed for each worker, since most of it goes to tables, which the workers of a node share.
_DEFAULT_RESERVED_BYTES = 256 << 20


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

        Ray Data fuses neighbouring steps that ask for the same resources, and the later step then
        sets the size of the tasks. Asking for memory keeps `label` apart from ordinary steps.
        """
        return {"num_cpus": self.threads, "memory": self.memory or _DEFAULT_RESERVED_BYTES}

    def warn_if_no_node_fits(self) -> None:
        """Warns the caller of `label` or `solve` that its tasks would wait for another node.

        It is no error, since a node may yet join, and Ray has no public way to ask if one can.
        """
        # Unlike `ray.nodes`, this call starts Ray if the caller has not.
        ray.get_runtime_context()
        memory = self.resources()["memory"]
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        totals = [node["Resources"] for node in nodes if node["Alive"]]
        if not any(
            it.get("CPU", 0) >= self.threads and it.get("memory", 0) >= memory for it in totals
        ):
            cpus = "1 CPU" if self.threads == 1 else f"{self.threads} CPUs"
            message = (
                f"no node has {cpus} and {memory / 2**20:.0f} MiB for a worker, so tasks will wait "
                "until such a node joins; if the cluster cannot grow, lower threads or memory"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=3)


@functools.lru_cache(maxsize=1)
def solver(share: Share) -> Solver:
    """The one solver of this worker."""
    return Solver(share.threads, share.memory)
