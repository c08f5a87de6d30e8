"""One board at a time: solve and check, and what they refuse."""

import doctest
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow
import pytest

import taquin

NINE = "5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12"
# One of Korf and Schultze's 80-move boards.
EIGHTY = "0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1"


def test_the_examples_print_what_they_show(manual, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual(0)
    assert doctest.testmod(taquin) == (0, 3)


def test_an_80_move_board(replayed):
    solution = taquin.solve(EIGHTY)
    assert (solution.length, solution.lower_bound, solution.optimal) == (80, 80, True)
    assert solution.moves == "".join(taquin.MOVES[index] for index in solution.indices)
    assert replayed(solution) == [*range(1, 16), 0] and solution.generated > 80


@pytest.mark.parametrize(
    "board, size",
    [
        ("1 2 3/4 0 5", None),
        ("1,2,3,4,0,5", "3x2"),
        ([1, 2, 3, 4, 0, 5], "3x2"),
        ([[1, 2, 3], [4, None, 5]], None),
        ((("1", "2", "3"), ("4", "x", "5")), None),
        ([np.array([1, 2, 3]), np.array([4, -1, 5])], None),
        (np.array([[1, 4], [2, 0], [3, 5]], np.uint8).T, None),
        (np.array([[1.0, 2, 3], [4, 0, 5]]), None),
    ],
)
def test_every_form_is_the_same_board(board, size):
    assert taquin.solve(board, size=size) == taquin.solve("1 2 3/4 0 5")


@pytest.mark.parametrize(
    "board",
    [
        [[1, 2, 3], [4, pd.NA, 5]],
        pd.Series([1, 2, 3, 4, None, 5], dtype="Int8"),
        pd.Series(["1", "2", "3", "4", None, "5"], dtype="string"),
        pd.DataFrame([[1, 2, 3], [4, None, 5]], dtype="Int64"),
        pd.DataFrame([[1, 2, 3], [4, None, 5]], dtype="int64[pyarrow]"),
        np.ma.masked_equal([[1, 2, 3], [4, 99, 5]], 99),
        list(np.ma.masked_equal([[1, 2, 3], [4, 99, 5]], 99)),
        [1, 2, 3, 4, np.ma.masked, 5],
        pyarrow.array([1, 2, 3, 4, None, 5]),
        pyarrow.array([[1, 2, 3], [4, None, 5]]),
        b"1 2 3/4 0 5",
        bytearray(b"123405"),
        np.array([b"1 2 3/4 0 5"])[0],
        np.array([[1, 2, 3], [4, 0, 5]]).astype("S"),
        pyarrow.array([b"1", b"2", b"3", b"4", None, b"5"]),
        pyarrow.array([b"1 2 3/4 0 5"])[0],
    ],
)
def test_a_missing_cell_is_the_blank_and_bytes_are_text(board):
    assert taquin.solve(board, size="3x2") == taquin.solve("1 2 3/4 0 5")
    assert taquin.solve("1 2 3/0 4 5", goal=board).moves == "R"


def test_reading_a_board_imports_neither_pandas_nor_arrow():
    script = """import sys, taquin
taquin.distances([[[1, 2], [None, 3]]])
assert not {"pandas", "pyarrow"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_options_mean_what_the_command_s_do():
    assert taquin.solve(NINE, "tile").moves == "DDDLLUULU"
    assert taquin.solve(NINE, "numbers").moves == "13,9,5,1,2,3,7,11,12"
    assert taquin.solve(NINE, metric="MTM").moves == "U3R2D2RD"
    assert taquin.solve("724506831", goal="first").length == 26
    assert taquin.solve([1, 2, 3, 4, 0, 5], goal=[[1, 2, 3], [0, 4, 5]]).moves == "L"
    assert taquin.solve(NINE, goal=[[1, 2, "?", "?"], *[["?"] * 4] * 3]).moves == "UUURR"


def test_a_solution_without_a_proof_says_so(replayed):
    found = taquin.solve(taquin.scramble(1, size=7, seed=1)[0], effort=1)
    assert not found.optimal and found.lower_bound < found.length
    assert replayed(found) == [*range(1, 49), 0]


def test_a_solution_shows_as_an_animation_and_can_be_pickled():
    solution = pickle.loads(pickle.dumps(taquin.solve(NINE, "numbers")))
    picture = ElementTree.fromstring(solution._repr_svg_())
    assert len(picture.findall(".//{*}animateTransform")) == 9


@pytest.mark.parametrize(
    "moves, notation",
    [
        ("U3 R L R2 D2 R D", "blank"),
        (list("UUURLRRDDRD"), "blank"),
        (b"UUURLRRDDRD", "blank"),
        (np.array(list("UUURLRRDDRD"), "S"), "blank"),
        (b"13 9 5 1 1 1 2 3 7 11 12", "numbers"),
        ([3, 3, 3, 2, 1, 2, 2, 0, 0, 2, 0], "blank"),
        (pd.Series([3, 3, 3, 2, 1, 2, 2, 0, 0, 2, 0], dtype="Int8"), "blank"),
        (np.array([3, 3, 3, 2, 1, 2, 2, 0, 0, 2, 0], np.int8), "tile"),
        ([13, 9, 5, 1, 1, 1, 2, 3, 7, 11, 12], "numbers"),
    ],
)
def test_check_takes_text_or_indices(moves, notation):
    better = {"blank": "R", "tile": "L", "numbers": "2"}[notation]
    assert taquin.check(NINE, moves, notation) == taquin.Review(True, 11, 9, 9, 9, 0, [5], [better])


def test_check_leaves_out_what_is_not_proven():
    board = taquin.scramble(1, size=7, seed=1)[0]
    review = taquin.check(board, taquin.solve(board, effort=0).indices, effort=0)
    assert (review.finished, review.optimal, review.mistakes) == (True, None, None)
    assert review.lower_bound < review.upper_bound <= review.length
    assert taquin.check(NINE, []).remaining == 9


@pytest.mark.parametrize(
    "call, kind, words",
    [
        (lambda: taquin.solve("1 1/2 0"), ValueError, "tile 1 appears twice"),
        (lambda: taquin.solve([1, 2, 3, 4, 5, 0]), ValueError, "needs its size"),
        (lambda: taquin.solve([[1, 2, 3], [4, 0]]), ValueError, "row 2 has 2 cells"),
        (lambda: taquin.solve([]), ValueError, "no board"),
        (lambda: taquin.solve(None), TypeError, "a board is text"),
        (lambda: taquin.solve(NINE, goal="first"), taquin.UnsolvableError, 'the goal "last"'),
        (lambda: taquin.solve(NINE, size=(4, 4)), TypeError, "width first"),
        (lambda: taquin.solve([[1, 2, 3], [4, 0, 5]], size="2x3"), ValueError, "3 wide and 2 high"),
        (lambda: taquin.solve(taquin.scramble(1)), ValueError, "one row of a batch"),
        (lambda: taquin.solve(NINE, "tiles"), ValueError, "notation: "),
        (lambda: taquin.solve(NINE, effort=10), ValueError, "from 0 to 9"),
        (lambda: taquin.solve(NINE, timeout=-1), ValueError, "seconds"),
        (lambda: taquin.solve(NINE, timeout=float("nan")), ValueError, "seconds"),
        (lambda: taquin.solve(NINE, at_most=8), taquin.LimitError, "at least 9"),
        (lambda: taquin.solve(EIGHTY, timeout=0), taquin.LimitError, "time ran out"),
        (lambda: taquin.check(NINE, [3, 4]), ValueError, "move 2 is 4"),
        (lambda: taquin.check(NINE, np.ma.masked_equal([3, 2], 2)), ValueError, "2 is missing"),
        (lambda: taquin.check(NINE, pyarrow.array([3, None])), ValueError, "2 is missing"),
        (lambda: taquin.check(NINE, ["U", pd.NA]), ValueError, "2 is missing"),
        (lambda: taquin.solve(np.ma.masked_equal(range(9), 5)), ValueError, "5 is missing"),
        (lambda: taquin.solve(bytes(range(9))), ValueError, "numpy.frombuffer"),
        (lambda: taquin.solve(b"\xff"), ValueError, "UTF-8"),
        (lambda: taquin.check(NINE, "DDDLLUULU"), ValueError, "in the tile notation"),
        (lambda: taquin.Solver(memory="1MiB"), MemoryError, "allow "),
        (lambda: taquin.Solver(memory="plenty"), ValueError, "512MiB"),
        (lambda: taquin.Solver(pdb_dir="/dev/null/x").solve(NINE), OSError, "another folder"),
    ],
)
def test_errors_are_python_s_own_and_name_no_flag(call, kind, words):
    with pytest.raises(kind, match=words) as raised:
        call()
    copy = pickle.loads(pickle.dumps(raised.value))
    assert "--" not in str(copy) and vars(copy) == vars(raised.value)


def test_a_hopeless_proof_is_given_up_with_a_warning(replayed):
    with pytest.warns(RuntimeWarning, match="a timeout makes it go on"):
        found = taquin.solve([0, *range(24, 0, -1)])
    assert not found.optimal and replayed(found) == [*range(1, 25), 0]
