"""A Ray Data pipeline step that adds each board's distance from the goal to a dataset."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow
from ray.data import Dataset
from ray.data.expressions import col

from .. import LimitError
from .._boards import Board, Size, grouped_by_shape, make_question
from ._worker import WorkerLimits, solver


def label(
    dataset: Dataset,
    column: str = "board",
    *,
    goal: Board | None = None,
    size: Size = None,
    metric: str = "single",
    timeout: float | None = None,
    rows_per_task: int = 25_000,
    threads: int = 1,
    memory: int | None = None,
    device: str = "cpu",
) -> Dataset:
    """Returns the dataset with a "distance" column: each board's result from `taquin.distances`.

    Args:
        column: The column that holds the boards, as tensors, lists or text. Sizes may be mixed.
        goal, size, metric, timeout: See `taquin.Solver`.
        rows_per_task: How many rows make one Ray task, which Ray runs again if its worker dies.
            The default suits 4x4 boards.
        threads: The number of CPUs for each worker.
        memory: Each worker's memory limit in bytes, which Ray then reserves for the worker.
        device: With "gpu", each worker asks Ray for a GPU, and proves 17 to 25 cells on it.

    Warns:
        RuntimeWarning: If no node can hold a worker. The dataset then waits for one that can.
    """
    options = {"goal": goal, "size": size, "metric": metric, "timeout": timeout}
    # Check the options now, so that a bad one fails here and not on the cluster. Only a named goal
    # is checked, since reading a goal that is given as cells may need the boards' shape.
    make_question(
        None,
        goal if isinstance(goal, str) and goal.isalpha() else None,
        size,
        metric=metric,
        timeout=timeout,
    )
    limits = WorkerLimits.of(threads, memory, device)
    limits.warn_if_no_node_fits()
    labelled = dataset.repartition(target_num_rows_per_block=rows_per_task).map_batches(
        functools.partial(_with_distances, column=column, options=options, limits=limits),
        # A whole block is one batch, but Ray wants a number from a step that takes a GPU.
        batch_size=rows_per_task if limits.gpus else None,
        batch_format="pyarrow",
        **limits.resources(),
    )
    # End with a filter that keeps every row. Otherwise Ray would fuse the labelling with a later
    # step that gathers rows, such as a write with `min_rows_per_file`, and merge the labelling
    # tasks. Ray never fuses a filter with such a step.
    return labelled.filter(expr=col("distance").is_not_null(), **limits.resources())


def _with_distances(
    table: pyarrow.Table, column: str, options: dict[str, Any], limits: WorkerLimits
) -> pyarrow.Table:
    if column not in table.column_names:
        raise ValueError(f"the dataset has no column {column!r}, only {table.column_names}")
    boards = table[column]
    distances = np.empty(len(boards), np.int32)
    # `rows` maps the row number in an error message to a row of `table`. It lists every row while
    # the boards are being grouped, and then the rows of the group that is being solved.
    rows: Sequence[int] = range(len(boards))
    try:
        for group, rows in grouped_by_shape(boards, options["goal"], options["size"]):
            distances[rows] = solver(limits).distances(group, **options)
    except (ValueError, TypeError, LimitError) as error:
        # Name the board in the message, since a row number within one task's rows is of no use.
        if place := re.fullmatch(r"row (\d+): (.*)", str(error)):
            board = boards[rows[int(place[1])]].as_py()
            error.args = (f"{place[2]}, for the board {board!s:.200}",)
        raise
    kept = table.select([name for name in table.column_names if name != "distance"])
    return kept.append_column("distance", pyarrow.array(distances))
