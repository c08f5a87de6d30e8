"""Distances as a step of a Ray Data pipeline."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow
from ray.data import Dataset
from ray.data.expressions import col

from .. import LimitError
from .._boards import Board, Size, grouped_by_shape, question
from ._worker import Share, solver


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
) -> Dataset:
    """The dataset with the column "distance", which is what `taquin.distances` gives.

    Args:
        column: The boards, as tensors, lists or text. Their sizes may differ.
        goal, size, metric, timeout: See `taquin.Solver`.
        rows_per_task: What Ray hands out, and repeats if a worker dies. The default suits 4x4.
        threads: The CPUs for each worker.
        memory: The bytes for each worker, which Ray then sets aside.

    Warns:
        RuntimeWarning: If no node can hold a worker. The dataset then waits for one that can.
    """
    options = {"goal": goal, "size": size, "metric": metric, "timeout": timeout}
    # This refuses a bad option now, and not on the cluster. A goal's cells may need the boards' shape.
    question(
        None,
        goal if isinstance(goal, str) and goal.isalpha() else None,
        size,
        metric=metric,
        timeout=timeout,
    )
    share = Share.of(threads, memory)
    share.warn_if_no_node_fits()
    labelled = dataset.repartition(target_num_rows_per_block=rows_per_task).map_batches(
        functools.partial(_with_distances, column=column, options=options, share=share),
        batch_size=None,
        batch_format="pyarrow",
        **share.resources(),
    )
    # Ray would fuse this step with a later one that gathers rows, such as a write with
    # `min_rows_per_file`, and merge its tasks. It never fuses a filter with such a step, so the
    # last thing here is a filter that keeps every row.
    return labelled.filter(expr=col("distance").is_not_null(), **share.resources())


def _with_distances(
    table: pyarrow.Table, column: str, options: dict[str, Any], share: Share
) -> pyarrow.Table:
    if column not in table.column_names:
        raise ValueError(f"the dataset has no column {column!r}, only {table.column_names}")
    boards = table[column]
    distances = np.empty(len(boards), np.int32)
    # The rows of the block that an error's row number counts through: all, and later one group's.
    rows: Sequence[int] = range(len(boards))
    try:
        for group, rows in grouped_by_shape(boards, options["goal"], options["size"]):
            distances[rows] = solver(share).distances(group, **options)
    except (ValueError, TypeError, LimitError) as error:
        # A row's place in this block says nothing to the caller, so the board is shown instead.
        if place := re.fullmatch(r"row (\d+): (.*)", str(error)):
            board = boards[rows[int(place[1])]].as_py()
            error.args = (f"{place[2]}, for the board {board!s:.200}",)
        raise
    kept = table.select([name for name in table.column_names if name != "distance"])
    return kept.append_column("distance", pyarrow.array(distances))
