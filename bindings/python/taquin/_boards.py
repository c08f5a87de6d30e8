"""Boards, batches and moves, from the forms that callers have to those that the library reads."""

import math
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Question

MOVES = ("D", "L", "R", "U")
"""Where the blank goes. This is the order of the columns of `hints`."""

Board: TypeAlias = str | Sequence[Any] | ArrayLike
Boards: TypeAlias = Sequence[Any] | ArrayLike
Size: TypeAlias = str | int | None
Given: TypeAlias = str | list[list[str]]


def given(board: Board, name: str = "a board") -> Given:
    """Text as it is, and anything else as rows of cells, or one row of them all."""
    if isinstance(board, str):
        return board
    if getattr(board, "ndim", 0) > 2:
        raise ValueError(f"{name} has one or two dimensions; take one row of a batch")
    cells = _listed(board)
    if cells is None:
        kind = type(board).__name__
        raise TypeError(f"{name} is text, a list, a list of rows or an array, not {kind}")
    rows = [row for row in map(_listed, cells) if row is not None]
    return [[str(cell) for cell in row] for row in (rows if len(rows) == len(cells) else [cells])]


def _listed(cells: Any) -> list[Any] | None:
    if hasattr(cells, "__array__"):
        cells = np.asarray(cells).tolist()
    return list(cells) if isinstance(cells, Sequence) and not isinstance(cells, str) else None


def question(board: Given | None, goal: Board | None, size: Size, **options: Any) -> Question:
    """A question about a board, or without one about the goal."""
    if isinstance(size, int | np.integer):
        size = f"{size}x{size}"
    elif not isinstance(size, str | None):
        raise TypeError("size is a square's side, or text with the width first, such as '4x3'")
    asked = Question(board, None if goal is None else given(goal, "a goal"), size, **options)
    if size is not None and asked.shape() != Question(None, None, size).shape():
        height, width = asked.shape()
        raise ValueError(f"the board is {width} wide and {height} high, but size is {size!r}")
    return asked


def batch(
    boards: Boards, goal: Board | None, size: Size, **options: Any
) -> tuple[NDArray[Any], Question]:
    """An array of integers with a board in each row, and a question that has their shape."""
    array = _as_array(boards)
    if array.shape == (0,):
        return array, question(None, goal, size, **options)
    if array.dtype.kind not in "iu" and len(array) > 0:
        array = _read_each(array, goal, size)
    if array.ndim not in (2, 3):
        raise ValueError(f"a batch is (n, cells) or (n, height, width), not {array.shape}")
    if array.shape[1:] == (4,) and size is None and goal is None:
        raise ValueError("these rows of 4 could be one board, which goes in a list, or need size=2")
    # A board in order is never at fault, so any error here is about the shape.
    model = np.arange(math.prod(array.shape[1:])).reshape(array.shape[1:])
    return array, question(given(model), goal, size, **options)


def _as_array(boards: Any) -> NDArray[Any]:
    # NumPy would flatten each tensor of an Arrow column.
    if getattr(getattr(boards, "type", None), "extension_name", None) == "arrow.fixed_shape_tensor":
        whole = boards.combine_chunks() if hasattr(boards, "combine_chunks") else boards
        boards = whole.to_numpy_ndarray()
    elif hasattr(boards, "to_pylist"):
        boards = boards.to_pylist()
    try:
        array = np.asarray(boards)
    except ValueError:
        array = np.fromiter(_listed(boards) or [], dtype=object)
    if array.ndim == 0:
        kind = type(boards).__name__
        raise TypeError(f"a batch is an array or a list of boards, not {kind}; for one, use solve")
    return array


def _read_each(boards: NDArray[Any], goal: Board | None, size: Size) -> NDArray[np.uint16]:
    """Boards as text, or with other cells than integers, as (n, height, width)."""
    array: NDArray[np.uint16] = np.empty((0, 0, 0), np.uint16)
    for row, board in enumerate(boards):
        try:
            asked = question(given(board), goal, size)
            if row == 0:
                array = np.empty((len(boards), *asked.shape()), np.uint16)
            elif asked.shape() != array.shape[1:]:
                raise ValueError("its shape is not that of the first board")
            array[row].flat = asked.tiles()
        except (TypeError, ValueError) as error:
            raise type(error)(f"row {row}: {error}") from None
    return array


def written(moves: str | Sequence[Any] | ArrayLike, notation: str) -> str:
    """Moves as text in a notation. Integers are indices into MOVES, or in "numbers" tiles."""
    if isinstance(moves, str):
        return moves
    listed = _listed(moves)
    if listed is None:
        raise TypeError(f"moves are text, a list or an array, not {type(moves).__name__}")
    if notation.lower() == "numbers" or all(isinstance(move, str) for move in listed):
        return " ".join(map(str, listed))
    letters = MOVES[::-1] if notation.lower() == "tile" else MOVES
    for number, index in enumerate(map(operator.index, listed), 1):
        if index not in range(len(MOVES)):
            raise ValueError(f"move {number} is {index}, which is no index into taquin.MOVES")
    return "".join(letters[index] for index in listed)
