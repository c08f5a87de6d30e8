"""The CPUs, memory and GPU that each Ray worker gets, and the solver that a worker keeps."""

import functools
import warnings
from dataclasses import dataclass
from typing import Any

import ray

from .. import Solver


@dataclass(frozen=True)
class WorkerLimits:
    """The threads, the bytes of memory and the device that one Ray worker's solver may use.

    Each task gets these limits as an argument. A task cannot read them from the resources that Ray
    assigned to it, since Ray Data adds estimates of its own to those.
    """

    threads: int
    memory: int | None
    device: str

    @staticmethod
    def of(threads: int, memory: int | None, device: str = "cpu") -> "WorkerLimits":
        if threads < 1 or isinstance(memory, str) or (memory is not None and memory < 1):
            raise ValueError("a worker has at least one thread, and a positive number of bytes")
        if device.lower() not in ("cpu", "gpu"):
            raise ValueError(f"device is 'cpu' or 'gpu', not {device!r}")
        return WorkerLimits(int(threads), None if memory is None else int(memory), device.lower())

    @property
    def gpus(self) -> int:
        """How many GPUs the worker needs."""
        return int(self.device == "gpu")

    def resources(self) -> dict[str, Any]:
        """Returns the keyword arguments that make Ray reserve a task's CPUs, memory and GPU.

        Memory is left out unless the caller set it, so that Ray Data can fuse `label` with a plain
        write. As a step of its own, the write would have CPUs reserved for it, and leave them idle.
        """
        wanted = {"num_cpus": self.threads, "memory": self.memory, "num_gpus": self.gpus}
        return {name: amount for name, amount in wanted.items() if amount}

    def warn_if_no_node_fits(self) -> None:
        """Warns the caller of `label` or `solve` if no node has the resources for a worker.

        The tasks then wait for a larger node. Raising an error would be wrong, since such a node
        may yet join, and Ray has no public way to ask whether the cluster can grow.
        """
        # `get_runtime_context` starts Ray if the caller has not, which `ray.nodes` would not do.
        ray.get_runtime_context()
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        totals = [node["Resources"] for node in nodes if node["Alive"]]
        if not any(
            total.get("CPU", 0) >= self.threads
            and total.get("memory", 0) >= (self.memory or 0)
            and total.get("GPU", 0) >= self.gpus
            for total in totals
        ):
            cpus = "1 CPU" if self.threads == 1 else f"{self.threads} CPUs"
            memory = f" and {self.memory / 2**20:.0f} MiB" if self.memory else ""
            gpu, on_cpu = (" and a GPU", ", or use device='cpu'") if self.gpus else ("", "")
            message = (
                f"no node has {cpus}{memory}{gpu} for a worker, so tasks will wait until such a "
                f"node joins; if the cluster cannot grow, lower threads or memory{on_cpu}"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=3)


@functools.lru_cache(maxsize=1)
def solver(limits: WorkerLimits) -> Solver:
    """Returns the worker process's solver, which is cached so that its tables stay loaded."""
    return Solver(limits.threads, limits.memory, device=limits.device)
