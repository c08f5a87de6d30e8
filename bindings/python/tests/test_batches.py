"""Arrays in and out."""

import tracemalloc

import numpy as np
import pandas as pd
import pyarrow
import pytest

import taquin

EIGHTY = [0, 12, 9, 13, 15, 11, 10, 14, 3, 7, 2, 5, 4, 8, 6, 1]


@pytest.mark.parametrize("threads", [1, 3])
def test_every_3x2_board_is_labelled_as_by_breadth_first_search(census, threads):
    boards, distances, best = (np.concatenate([it] * 20) for it in census)
    solver = taquin.Solver(threads)
    assert np.array_equal(solver.distances(boards), distances)
    found = solver.hints(boards)
    assert np.array_equal(found[0], distances) and np.array_equal(found[1], best)


@pytest.mark.parametrize("name, metric", [("random2000", "single"), ("multi300", "multi")])
def test_the_reference_lengths(published, name, metric):
    boards, lengths = published(name)
    assert taquin.distances(boards, metric=metric).tolist() == lengths


@pytest.mark.parametrize(
    "change",
    [
        *[lambda it, kind=kind: it.astype(kind) for kind in [*np.typecodes["AllInteger"], ">i4"]],
        np.asfortranarray,
        lambda it: it[::-1, ::-1].copy()[::-1, ::-1],
        lambda it: np.repeat(it, 2, axis=2)[:, :, ::2],
        lambda it: np.where(it == 0, -1, it),
        lambda it: it.reshape(-1, 6),
        lambda it: it.astype(float),
        lambda it: it.tolist(),
        lambda it: [" ".join(map(str, board.flat)) for board in it],
    ],
)
def test_any_type_or_stride(census, change):
    boards, distances, _ = census
    assert np.array_equal(taquin.distances(change(boards), size="3x2"), distances)


def masked(boards):
    """The boards with each blank masked. A tile's number lies under the mask."""
    return np.ma.array(np.maximum(boards, 1), mask=boards == 0)


def arrow_tensors(boards):
    """The boards as a column of tensors, in which masked cells are null."""
    cells = pyarrow.FixedSizeListArray.from_arrays(pyarrow.array(boards.ravel()), 6)
    tensor = pyarrow.fixed_shape_tensor(pyarrow.int64(), boards.shape[1:])
    return pyarrow.ExtensionArray.from_storage(tensor, cells)


def encoded(boards):
    return [" ".join(map(str, board.flat)).encode() for board in boards]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [
        masked,
        lambda it: masked(it).astype(np.uint8),
        lambda it: masked(it).astype(float),
        lambda it: list(masked(it)),
        lambda it: [list(board) for board in masked(it)],
        lambda it: [list(board.ravel()) for board in masked(it)],
        lambda it: np.where(it == 0, pd.NA, it).tolist(),
        lambda it: pd.DataFrame(masked(it).reshape(-1, 6).tolist(), dtype="Int64"),
        lambda it: pd.DataFrame(masked(it).reshape(-1, 6).tolist(), dtype="int8[pyarrow]"),
        lambda it: pyarrow.array(masked(it).tolist()),
        lambda it: arrow_tensors(masked(np.concatenate([it[-1:], it])))[1:],
        encoded,
        lambda it: it.astype("S"),
        lambda it: np.array(encoded(it)),
        lambda it: list(map(bytearray, encoded(it))),
        lambda it: pd.Series(encoded(it)),
        lambda it: pyarrow.array(encoded(it)),
        lambda it: list(pyarrow.array(encoded(it))),
    ],
)
def test_a_missing_cell_is_the_blank_and_bytes_are_text(census, change):
    boards, distances, _ = census
    assert np.array_equal(taquin.distances(change(boards), size="3x2"), distances)


@pytest.mark.parametrize("wrap", [np.asarray, np.ma.asarray, pd.DataFrame])
def test_an_array_of_integers_is_not_copied(wrap):
    array = np.tile(np.int64([1, 2, 3, 4, 5, 6, 7, 8, 0]), (100_000, 1))
    boards = wrap(array)
    tracemalloc.start()
    try:
        taquin.distances(boards)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < array.nbytes / 5


def test_a_goal_gives_flat_boards_their_shape():
    assert taquin.distances([[1, 2, 3, 4, 0, 5]], goal="1 2 3/0 4 5").tolist() == [1]
    assert taquin.distances([[[1, 2, 3], [4, 0, 5]]], goal=[1, 2, 3, 0, 4, 5]).tolist() == [1]


def test_an_arrow_tensor_keeps_its_shape():
    column = pyarrow.FixedShapeTensorArray.from_numpy_ndarray(taquin.scramble(3, "8x2", 8))
    for boards in [column, pyarrow.chunked_array([column[:1], column[1:]])]:
        assert taquin.distances(boards).tolist() == [8] * 3
    assert taquin.solve(column[0]).length == 8


def test_no_boards_give_no_labels():
    for boards, goal in [([], None), (np.empty((0, 3, 4), int), np.arange(12))]:
        assert [it.shape for it in taquin.hints(boards, goal=goal)] == [(0,), (0, 4)]


@pytest.mark.parametrize("tile", [9, 99, -2, 2**32 - 1, 2**32])
def test_a_bad_row_is_named(tile):
    boards = np.tile(np.int64(EIGHTY), (5000, 1))
    boards[4321, 0] = tile
    with pytest.raises(ValueError, match="row 4321: "):
        taquin.distances(boards)


@pytest.mark.parametrize(
    "boards, options, words",
    [
        ([EIGHTY, EIGHTY[1:]], {}, "row 1: "),
        ([EIGHTY, list(range(9))], {}, "row 1: its shape"),
        (["123405786", None], {}, "row 1: a board is text"),
        (np.full((1, 9), 2**64 - 1, np.uint64), {}, "row 0: "),
        (EIGHTY, {}, r"not \(16,\)"),
        (np.reshape(EIGHTY, (4, 4)), {}, "could be one board"),
        (np.reshape(EIGHTY, (1, 2, 8)), {"size": "2x8"}, "8 wide and 2 high"),
        ([EIGHTY], {"goal": "123456780"}, "cells"),
        ("123405786", {}, "use solve"),
        (bytearray(b"123405786"), {}, "use solve"),
        ([b"123405786", b"\xff"], {}, "row 1: .*UTF-8"),
        (np.ma.array(["123405786"] * 2, mask=[False, True]), {}, "row 1: a board is text"),
        (np.ma.masked_equal([range(9)], 5), {}, "row 0: .*5 is missing"),
    ],
)
def test_what_is_no_batch_is_refused(boards, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        taquin.distances(boards, **options)


def test_a_length_that_is_not_proven_is_never_a_distance():
    easy = taquin.scramble(3, size=6, distance=(4, 6), seed=1)
    boards = np.concatenate([easy, taquin.scramble(1, size=6, seed=1), easy])
    for label in [taquin.distances, taquin.hints]:
        with pytest.raises(taquin.LimitError, match="row 3: not proven") as raised:
            label(boards)
        error = raised.value
        assert (error.row, error.reason) == (3, "effort") and error.lower_bound > 50
        distances = error.results if label is taquin.distances else error.results[0]
        assert distances.tolist() == [4, 5, 6]


def test_scrambles_are_the_command_s():
    boards = taquin.scramble(5000, seed=1)
    assert boards.shape == (5000, 4, 4) and len(np.unique(boards, axis=0)) == 5000
    assert boards[1].tolist() == [[7, 0, 1, 9], [4, 13, 3, 11], [6, 12, 2, 14], [5, 15, 8, 10]]
    assert taquin.scramble(1, size="17x16").max() == 271
    assert taquin.scramble(0, size="4x3").shape == (0, 3, 4)


@pytest.mark.parametrize("distance", [(7, 9), range(7, 10), "7-9"])
def test_scrambles_take_their_distances_in_turn(distance):
    boards = taquin.scramble(6, "3x3", distance, goal="snail")
    assert taquin.distances(boards, goal="snail").tolist() == [7, 8, 9] * 2


def test_scrambles_that_run_out_are_kept():
    with pytest.raises(taquin.LimitError, match="every board at distance 6") as raised:
        taquin.scramble(3, "2x2", 6)
    assert raised.value.results.tolist() == [[[0, 3], [2, 1]]]
    with pytest.raises(ValueError, match="more than 80"):
        taquin.scramble(1, distance=81)


def test_scrambles_that_are_not_uniform_are_warned_of_once():
    with pytest.warns(RuntimeWarning, match="not a uniform sample") as warned:
        taquin.scramble(3, distance=70, seed=1)
    assert [it.filename for it in warned] == [__file__]


def test_progress_is_shown_only_if_it_is_wanted(capsys, monkeypatch):
    monkeypatch.setattr("taquin._progress._QUIET_SECONDS", 0)
    taquin.distances([EIGHTY] * 3)
    assert capsys.readouterr().err == ""
    taquin.distances([EIGHTY] * 3, progress=True)
    assert "3/3" in capsys.readouterr().err
    taquin.solve(EIGHTY, progress=True)
    assert "at least 80" in capsys.readouterr().err
