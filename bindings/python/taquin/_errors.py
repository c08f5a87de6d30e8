"""The two exceptions that Python has none of its own for."""

from typing import Any


class UnsolvableError(ValueError):
    """No moves lead from the board to the goal."""

    __module__ = "taquin"


class LimitError(RuntimeError):
    """A search was stopped before its proof.

    Attributes:
        reason: "timeout", "memory", "effort", or "length" for `at_most`.
        lower_bound: The moves that the board is proven to need, if its search had begun.
        generated: The nodes that its search generated.
        row: In a batch, the index of that board.
        results: In a batch, what the call would have returned for the rows before that one.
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
