"""Converts callers' boards, batches and moves to the forms that the Rust extension accepts."""

import functools
import itertools
import math
import operator
import sys
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# Import numpy.ma now, not on first use: a child process that is forked during an import can hang.
import numpy.ma
from numpy.typing import ArrayLike, NDArray

from ._native import Question

MOVES = ("D", "L", "R", "U")
"""The four directions in which the blank can move, in the order of the columns of `hints`."""

Board: TypeAlias = str | Sequence[Any] | ArrayLike
Boards: TypeAlias = Sequence[Any] | ArrayLike
Size: TypeAlias = str | int | None
TextOrCells: TypeAlias = str | list[list[str]]


class ShapeGroup(NamedTuple):
    """An integer array of same-shaped boards from a batch, and each board's index in the batch."""

    boards: NDArray[Any]
    rows: Sequence[int]


def text_or_cells(board: Board, name: str = "a board") -> TextOrCells:
    """Converts a board or goal to rows of cells as strings, or leaves it as text if it is text.

    A flat list becomes a single row. Error messages refer to the value as `name`.
    """
    if getattr(board, "ndim", 0) > 2:
        raise ValueError(f"{name} has one or two dimensions; take one row of a batch")
    cells = _to_builtin(board)
    if isinstance(cells, str):
        return cells
    if not isinstance(cells, list):
        kind = type(board).__name__
        raise TypeError(f"{name} is text, a list, a list of rows or an array, not {kind}")
    rows = cells if all(isinstance(row, list) for row in cells) else [cells]
    return [[str(cell) for cell in row] for row in rows]


def _to_builtin(value: Any) -> Any:
    """Converts arrays to lists, bytes to text, and missing values such as NaN to None."""
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, int | str):
        return value
    if _has_arrow_tensors(value) and hasattr(value, "as_py"):
        # `as_py` would flatten an Arrow tensor, so convert the tensor as a column of one row.
        import pyarrow

        return _to_builtin(_from_arrow_tensors(pyarrow.repeat(value, 1))[0])
    if hasattr(value, "as_py"):
        return _to_builtin(value.as_py())
    if hasattr(value, "__array__"):
        # Skip `asarray` for a masked array: it drops the mask. `tolist` makes masked cells None.
        value = (value if np.ma.isMaskedArray(value) else np.asarray(value)).tolist()
    if isinstance(value, bytes | bytearray):
        return _decoded(value)
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_to_builtin(item) for item in value]
    # Recognise `pandas.NA` without importing pandas: a caller who passes NA has imported it.
    return None if value is getattr(sys.modules.get("pandas"), "NA", None) else value


def _decoded(text: bytes | bytearray) -> str:
    # A byte of value 1 shows that the bytes are tile numbers and not text: every board has a
    # tile 1, while a board written as text never contains that control character.
    if 1 in text:
        raise ValueError("bytes are read as text; for a number in each byte, use numpy.frombuffer")
    try:
        return text.decode()
    except UnicodeDecodeError:
        raise ValueError("bytes are read as text, and these are not UTF-8") from None


def make_question(
    board: TextOrCells | None, goal: Board | None, size: Size, **options: Any
) -> Question:
    """Bundles a board, its goal and the search options into a `Question` for the Rust extension.

    If `board` is None, the goal serves as the board. A `size` that does not match is an error.
    """
    if isinstance(size, int | np.integer):
        size = f"{size}x{size}"
    elif not isinstance(size, str | None):
        raise TypeError("size is a square's side, or text with the width first, such as '4x3'")
    question = Question(
        board, None if goal is None else text_or_cells(goal, "a goal"), size, **options
    )
    if size is not None and question.shape() != Question(None, None, size).shape():
        height, width = question.shape()
        raise ValueError(f"the board is {width} wide and {height} high, but size is {size!r}")
    return question


def read_batch(
    boards: Boards, goal: Board | None, size: Size, **options: Any
) -> tuple[NDArray[Any], Question]:
    """Converts a batch to an integer array with one board a row. All must have the same shape.

    Also returns a `Question` that holds the boards' shape, the goal and the search options.
    """
    (tiles, _), *others = grouped_by_shape(boards, goal, size)
    if others:
        raise ValueError(f"row {others[0].rows[0]}: its shape is not that of the first board")
    if tiles.shape == (0,):
        return tiles, make_question(None, goal, size, **options)
    if tiles.ndim not in (2, 3):
        raise ValueError(f"a batch is (n, cells) or (n, height, width), not {tiles.shape}")
    if tiles.shape[1:] == (4,) and size is None and goal is None:
        raise ValueError("these rows of 4 could be one board, which goes in a list, or need size=2")
    return tiles, make_question(_ordered_board(tiles.shape[1:]), goal, size, **options)


@functools.lru_cache(maxsize=8)
def _ordered_board(shape: tuple[int, ...]) -> TextOrCells:
    """A board of tiles 0, 1, 2, ..., on which a shape is checked with no error about a tile."""
    return text_or_cells(np.arange(math.prod(shape)).reshape(shape))


def grouped_by_shape(boards: Boards, goal: Board | None, size: Size) -> list[ShapeGroup]:
    """Splits a batch of boards into one group for each shape, in order of first appearance.

    An array of integers is one group, and is not copied. Other boards are read one by one.
    """
    whole = _as_integers_if_whole(_as_array(boards))
    if whole.dtype.kind in "iu" or len(whole) == 0:
        # A masked cell is the blank, 0. `filled` copies the array only if some cell is masked.
        return [ShapeGroup(np.ma.filled(whole, 0), range(len(whole)))]
    tiles: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("H"))
    rows: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("q"))
    for row, board in enumerate(whole):
        try:
            question = make_question(text_or_cells(board), goal, size)
            shape = question.shape()
        except (TypeError, ValueError) as error:
            raise type(error)(f"row {row}: {error}") from None
        tiles[shape].extend(question.tiles())
        rows[shape].append(row)
    return [ShapeGroup(np.asarray(tiles[shape]).reshape(-1, *shape), rows[shape]) for shape in rows]


def _as_integers_if_whole(boards: NDArray[Any]) -> NDArray[Any]:
    """Converts an array of floats that are all whole numbers, which need not be read one by one."""
    # Flat rows of 4 floats are left alone. As integers they would need a `size`.
    if boards.dtype.kind != "f" or np.ma.isMaskedArray(boards) or math.prod(boards.shape[1:]) <= 4:
        return boards
    with np.errstate(invalid="ignore"):
        integers = boards.astype(np.int16)
    return integers if np.array_equal(integers, boards) else boards


def _as_array(boards: Any) -> NDArray[Any]:
    """Converts a batch to an array with one board a row. It may be masked or of dtype object."""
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
    """Whether `np.asarray(items)` would drop a mask, or read bytes as numbers, at any depth."""
    kinds = set(map(type, items))
    # `as_py` identifies an Arrow scalar. NumPy reads Arrow's binary scalars as numbers, not text.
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
    """Converts an Arrow column of tensors to a NumPy array, with 0 for each null cell.

    Unlike `np.asarray`, this function keeps each tensor's shape.
    """
    import pyarrow

    column = column.combine_chunks() if hasattr(column, "combine_chunks") else column
    if column.null_count:
        row = column.is_null().index(True).as_py()
        raise TypeError(f"row {row}: a board is text, a list, a list of rows or an array, not null")
    cells = column.storage.flatten()
    if cells.null_count:
        # Replace null cells with 0 first: `to_numpy_ndarray` gives arbitrary values for nulls.
        filled = pyarrow.FixedSizeListArray.from_arrays(
            cells.fill_null(0), type=column.storage.type
        )
        column = pyarrow.ExtensionArray.from_storage(column.type, filled)
    tensors: NDArray[Any] = column.to_numpy_ndarray()
    return tensors


def moves_as_text(moves: str | Sequence[Any] | ArrayLike, notation: str) -> str:
    """Converts a list or array of moves to text in `notation`. Text is returned unchanged.

    Integers are indices into `MOVES`, except in the notation "numbers", where they are tiles.
    """
    listed = _to_builtin(moves)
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


def read_moves(moves: ArrayLike, count: int) -> NDArray[Any]:
    """Checks that `moves` has a move, or a row of moves, for each of `count` boards.

    Returns them as an integer array. A single number is the move for every board.
    """
    rule = "moves are indices into taquin.MOVES, in rows that are padded with -1 to one length"
    try:
        indices = np.ma.filled(moves, -1) if np.ma.isMaskedArray(moves) else np.asarray(moves)
    except ValueError:
        raise ValueError(rule) from None
    if indices.size == 0:
        indices = indices.astype(np.int8)
    elif indices.dtype.kind not in "iu":
        raise TypeError(f"{rule}, and not of the type {indices.dtype}")
    if indices.ndim == 0:
        indices = np.broadcast_to(indices, count)
    if indices.ndim > 2 or len(indices) != count:
        raise ValueError(
            f"moves for {count} boards are ({count},) or ({count}, k), not {indices.shape}"
        )
    if indices.size and (indices.min() < -1 or indices.max() >= len(MOVES)):
        place = np.argwhere((indices < -1) | (indices >= len(MOVES)))[0]
        raise ValueError(f"row {place[0]}: {indices[tuple(place)]} is no move; {rule}")
    return indices
