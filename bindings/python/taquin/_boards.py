"""Boards, batches and moves, from the forms that callers have to those that the library reads."""

import itertools
import math
import operator
import sys
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# NumPy would import this on first use, and a child that is forked during an import can hang.
import numpy.ma
from numpy.typing import ArrayLike, NDArray

from ._native import Question

MOVES = ("D", "L", "R", "U")
"""Where the blank goes. This is the order of the columns of `hints`."""

Board: TypeAlias = str | Sequence[Any] | ArrayLike
Boards: TypeAlias = Sequence[Any] | ArrayLike
Size: TypeAlias = str | int | None
Given: TypeAlias = str | list[list[str]]


class Group(NamedTuple):
    """The boards of a batch that have one shape, as integers, and their rows in the batch."""

    boards: NDArray[Any]
    rows: Sequence[int]


def given(board: Board, name: str = "a board") -> Given:
    """Text as it is, and anything else as rows of cells, or one row of them all."""
    if getattr(board, "ndim", 0) > 2:
        raise ValueError(f"{name} has one or two dimensions; take one row of a batch")
    cells = _builtin(board)
    if isinstance(cells, str):
        return cells
    if not isinstance(cells, list):
        kind = type(board).__name__
        raise TypeError(f"{name} is text, a list, a list of rows or an array, not {kind}")
    rows = cells if all(isinstance(row, list) for row in cells) else [cells]
    return [[str(cell) for cell in row] for row in rows]


def _builtin(value: Any) -> Any:
    """A value in Python's own types: lists for arrays, text for bytes, and None if missing."""
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, int | str):
        return value
    if _has_arrow_tensors(value) and hasattr(value, "as_py"):
        # A single tensor's `as_py` would flatten it.
        import pyarrow

        return _builtin(_from_arrow_tensors(pyarrow.repeat(value, 1))[0])
    if hasattr(value, "as_py"):
        return _builtin(value.as_py())
    if hasattr(value, "__array__"):
        # `asarray` drops a mask, and a masked array's `tolist` gives None for each masked cell.
        value = (value if np.ma.isMaskedArray(value) else np.asarray(value)).tolist()
    if isinstance(value, bytes | bytearray):
        return _decoded(value)
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_builtin(item) for item in value]
    # A caller who has `pandas.NA` has imported pandas already.
    return None if value is getattr(sys.modules.get("pandas"), "NA", None) else value


def _decoded(text: bytes | bytearray) -> str:
    # Every board has a tile 1, and no text has the byte 1.
    if 1 in text:
        raise ValueError("bytes are read as text; for a number in each byte, use numpy.frombuffer")
    try:
        return text.decode()
    except UnicodeDecodeError:
        raise ValueError("bytes are read as text, and these are not UTF-8") from None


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
    (tiles, _), *others = grouped_by_shape(boards, goal, size)
    if others:
        raise ValueError(f"row {others[0].rows[0]}: its shape is not that of the first board")
    if tiles.shape == (0,):
        return tiles, question(None, goal, size, **options)
    if tiles.ndim not in (2, 3):
        raise ValueError(f"a batch is (n, cells) or (n, height, width), not {tiles.shape}")
    if tiles.shape[1:] == (4,) and size is None and goal is None:
        raise ValueError("these rows of 4 could be one board, which goes in a list, or need size=2")
    # A board in order is never at fault, so any error here is about the shape.
    model = np.arange(math.prod(tiles.shape[1:])).reshape(tiles.shape[1:])
    return tiles, question(given(model), goal, size, **options)


def grouped_by_shape(boards: Boards, goal: Board | None, size: Size) -> list[Group]:
    """A batch as one group for each shape, in order of first appearance.

    An array of integers is one group, and is not copied. Other boards are read one by one.
    """
    whole = _as_array(boards)
    if whole.dtype.kind in "iu" or len(whole) == 0:
        # A masked cell is the blank. `filled` makes a copy only if there is one.
        return [Group(np.ma.filled(whole, 0), range(len(whole)))]
    tiles: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("H"))
    rows: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("q"))
    for row, board in enumerate(whole):
        try:
            asked = question(given(board), goal, size)
            shape = asked.shape()
        except (TypeError, ValueError) as error:
            raise type(error)(f"row {row}: {error}") from None
        tiles[shape].extend(asked.tiles())
        rows[shape].append(row)
    return [Group(np.asarray(tiles[shape]).reshape(-1, *shape), rows[shape]) for shape in rows]


def _as_array(boards: Any) -> NDArray[Any]:
    """An array, perhaps masked, that has a board in each row. Its rows may be Python objects."""
    if np.ma.isMaskedArray(boards):
        whole: NDArray[Any] = boards
    elif _has_arrow_tensors(boards):
        whole = _from_arrow_tensors(boards)
    elif isinstance(boards, Sequence) and _would_be_misread(boards):
        whole = np.fromiter(boards, dtype=object)
    else:
        listed = boards.to_pylist() if hasattr(boards, "to_pylist") else boards
        try:
            whole = np.asarray(listed)
        except ValueError:
            whole = np.fromiter(listed, dtype=object)
    if whole.ndim == 0 or isinstance(boards, bytearray):
        kind = type(boards).__name__
        raise TypeError(f"a batch is an array or a list of boards, not {kind}; for one, use solve")
    return whole


def _would_be_misread(items: Sequence[Any]) -> bool:
    """Whether `np.asarray` would drop a mask or take bytes for numbers, in these nested lists."""
    kinds = set(map(type, items))
    # Arrow's scalars have `as_py`, and NumPy takes its binary ones for numbers too.
    if any(issubclass(it, np.ma.MaskedArray | bytearray) or hasattr(it, "as_py") for it in kinds):
        return True
    if not any(issubclass(it, list | tuple) for it in kinds):
        return False
    nested = (item for item in items if isinstance(item, list | tuple))
    return _would_be_misread(list(itertools.chain.from_iterable(nested)))


def _has_arrow_tensors(value: Any) -> bool:
    name = getattr(getattr(value, "type", None), "extension_name", None)
    return name == "arrow.fixed_shape_tensor"


def _from_arrow_tensors(column: Any) -> NDArray[Any]:
    """An Arrow column of tensors, with 0 for each null cell. NumPy would flatten each tensor."""
    import pyarrow

    column = column.combine_chunks() if hasattr(column, "combine_chunks") else column
    if column.null_count:
        row = column.is_null().index(True).as_py()
        raise TypeError(f"row {row}: a board is text, a list, a list of rows or an array, not null")
    cells = column.storage.flatten()
    if cells.null_count:
        # `to_numpy_ndarray` would give whatever lies under a null.
        filled = pyarrow.FixedSizeListArray.from_arrays(
            cells.fill_null(0), type=column.storage.type
        )
        column = pyarrow.ExtensionArray.from_storage(column.type, filled)
    tensors: NDArray[Any] = column.to_numpy_ndarray()
    return tensors


def written(moves: str | Sequence[Any] | ArrayLike, notation: str) -> str:
    """Moves as text in a notation. Integers are indices into MOVES, or in "numbers" tiles."""
    listed = _builtin(moves)
    if isinstance(listed, str):
        return listed
    if not isinstance(listed, list):
        raise TypeError(f"moves are text, a list or an array, not {type(moves).__name__}")
    if None in listed:
        raise ValueError(f"move {listed.index(None) + 1} is missing")
    if notation.lower() == "numbers" or all(isinstance(move, str) for move in listed):
        return " ".join(map(str, listed))
    letters = MOVES[::-1] if notation.lower() == "tile" else MOVES
    for number, index in enumerate(map(operator.index, listed), 1):
        if index not in range(len(MOVES)):
            raise ValueError(f"move {number} is {index}, which is no index into taquin.MOVES")
    return "".join(letters[index] for index in listed)
