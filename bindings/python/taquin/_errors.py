"""The package's own exceptions, for the two failures that no built-in exception describes."""

from typing import Any


class UnsolvableError(ValueError):
    """No moves lead from the board to the goal."""

    __module__ = "taquin"


class LimitError(RuntimeError):
    """A search hit a limit before it proved its answer.

    Attributes:
        reason: The limit that was hit: "timeout", "memory", "effort", or "length" for `at_most`.
        lower_bound: How many moves the board is proven to need, or None if no search had begun.
        generated: How many nodes the stopped search generated.
        row: In a batch, the index of the board whose search was stopped.
        results: In a batch, what the call would have returned for the boards before `row`.
    """

    __module__ = "taquin"

    def __init__(
        self,
        message: str,
        reason: str | None = None,
        lower_bound: int | None = None,
        generated: int = 0,
        row: int | None = None,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.lower_bound = lower_bound
        self.generated = generated
        self.row = row
        self.results: Any = None
