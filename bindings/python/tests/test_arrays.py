"""`solutions`, `estimates`, `step` and `reviews`, against plain Python."""

import itertools
import tracemalloc

import numpy as np
import pytest
from conftest import DEEP, neighbours

import taquin

FIRST_ROW = "1 2 3/? ? ?/? ? ?"


def played(board, moves, stops=False):
    """Each board on the way, and whether each move was played."""
    way, legal = [tuple(board.ravel().tolist())], []
    for move in moves:
        after = list(neighbours(way[-1], board.shape[1]))[move] if move >= 0 else None
        legal.append(after is not None)
        if after:
            way.append(after)
        elif stops and move >= 0:
            break
    return way, legal


def test_solutions_are_those_of_solve_and_an_unsolvable_row_has_none(census):
    boards, distances, _ = census
    # Ever longer solutions make the rows of moves grow many times.
    order = np.tile(np.argsort(distances, kind="stable"), 5)
    found = taquin.solutions(boards[order])
    assert found.length.tolist() == found.lower_bound.tolist() == distances[order].tolist()
    assert found.optimal.tolist() == (distances[order] >= 0).tolist()
    assert found.moves.shape == (3600, 21)
    for row in range(0, 3600, 7):
        moves = taquin.solve(boards[order[row]]).indices if found.optimal[row] else []
        assert found.moves[row].tolist() == moves + [-1] * (21 - len(moves))


def test_a_hard_row_costs_no_other_its_solution():
    easy, hard = taquin.scramble(2, 6, 9, seed=1), taquin.scramble(1, 6, seed=1)
    boards = np.concatenate([easy[:1], hard, easy[1:]])
    found = taquin.solutions(boards, effort=3)
    assert (found.length.tolist(), found.optimal.tolist()) == ([9, 185, 9], [True, False, True])
    assert (
        found.lower_bound[1] == 137 and taquin.reviews(boards, found.moves, effort=0).finished.all()
    )
    short = taquin.solutions(boards, at_most=20)
    assert short.length.tolist() == [9, -1, 9] and short.lower_bound[1] > 20
    assert short.moves.shape == (3, 9) and (short.moves[1] == -1).all()


def test_multi_tile_solutions_count_slides_and_list_steps():
    found = taquin.solutions([[[1, 2, 3], [0, 4, 5]]], metric="multi")
    assert (found.length.tolist(), found.moves.tolist()) == ([1], [[2, 2]])


@pytest.mark.parametrize("side", [3, 4, 5, 17])
def test_estimates_are_the_textbook_s_and_never_above_the_distance(side):
    boards = taquin.scramble(1500, side, (10, 24), seed=1)
    tiles, cells = boards.reshape(1500, -1).astype(int), np.arange(side * side)
    steps = abs((tiles - 1) // side - cells // side) + abs((tiles - 1) % side - cells % side)
    manhattan = taquin.estimates(boards, "manhattan")
    assert np.array_equal(manhattan, (steps * (tiles > 0)).sum(1))
    assert np.array_equal(taquin.estimates(boards, "Misplaced"), (steps * tiles > 0).sum(1))
    best = taquin.estimates(boards)
    assert (manhattan <= best).all() and (best <= taquin.distances(boards)).all()
    assert best.sum() > manhattan.sum()


def test_estimates_mark_unsolvable_rows_and_name_bad_ones(census):
    boards, distances, _ = census
    assert np.array_equal(taquin.estimates(boards) < 0, distances < 0)
    assert taquin.estimates([DEEP]).tolist() == [64]
    with pytest.raises(ValueError, match="heuristic"):
        taquin.estimates(boards, "abacus")
    with pytest.raises(ValueError, match="row 3000: "):
        taquin.estimates(np.array([[1, 2, 3, 4, 5, 6, 7, 8, 0]] * 3000 + [[1] * 9]))


@pytest.mark.parametrize("size", ["2x2", "4x3", "17x16"])
@pytest.mark.parametrize("kind", [None, np.int16, np.uint32, np.int64, ">u8"])
def test_step_plays_the_legal_moves_and_keeps_the_array_s_form(size, kind):
    boards = taquin.scramble(60, size, seed=1)
    boards = np.asfortranarray(boards.astype(kind or boards.dtype))
    moves, before = np.random.default_rng(1).integers(-1, 4, (60, 9)), boards.copy()
    after, legal = taquin.step(boards, moves)
    expected = list(map(played, boards, moves))
    assert after.reshape(60, -1).tolist() == [list(way[-1]) for way, _ in expected]
    assert legal.tolist() == [flags for _, flags in expected]
    assert (after.shape, after.dtype.name) == (boards.shape, boards.dtype.name)
    assert np.array_equal(boards, before)
    one, is_legal = taquin.step(boards.reshape(60, -1), moves[:, 0], size=size)
    assert one.shape == (60, boards[0].size) and np.array_equal(is_legal, legal[:, 0])


def test_step_keeps_another_number_for_the_blank():
    after, legal = taquin.step(np.int8([[1, 2, 3, 4, -1, 5, 7, 8, 6], [9, *range(1, 9)]]), 3)
    assert after.tolist() == [[1, -1, 3, 4, 2, 5, 7, 8, 6], [9, *range(1, 9)]]
    assert legal.tolist() == [True, False]


def test_solutions_place_the_first_row_of_large_boards():
    boards = taquin.scramble(4, "10x10", seed=1)
    after, _ = taquin.step(boards, taquin.solutions(boards, effort=2, goal="row").moves)
    assert after[:, 0].tolist() == [list(range(1, 11))] * 4


def test_step_keeps_the_shape_of_floats():
    after, _ = taquin.step(np.float32([[1, 2, 3, 4, 0, 5, 7, 8, 6]]), 2)
    assert after.tolist() == [[1, 2, 3, 4, 5, 0, 7, 8, 6]]


def test_step_on_many_threads_gives_what_one_does_and_names_a_bad_row():
    boards = np.tile(taquin.scramble(1001, seed=1), (300, 1, 1))
    moves = np.random.default_rng(1).integers(0, 4, (len(boards), 2))
    one, many = (taquin.Solver(threads).step(boards, moves) for threads in (1, 5))
    assert np.array_equal(one[0], many[0]) and np.array_equal(one[1], many[1])
    boards[299_999, 0, 0] = boards[299_999, 0, 1]
    with pytest.raises(ValueError, match="row 299999: .*twice"):
        taquin.Solver(5).step(boards, moves)


@pytest.mark.parametrize(
    "moves, words",
    [
        ([0, 4], "row 1: 4 is no move"),
        ([[0], [-2]], "row 1: -2 is no move"),
        ([0, 1, 2], r"\(2,\) or \(2, k\)"),
        ([[0], [1, 2]], "padded"),
        (["R", "D"], "indices"),
        ([0.5, 1], "indices"),
    ],
)
def test_what_is_no_moves_is_refused(moves, words):
    for call in [taquin.step, taquin.reviews]:
        with pytest.raises((ValueError, TypeError), match=words):
            call(["123405786"] * 2, moves)


@pytest.mark.parametrize("illegal", ["stop", "skip"])
def test_reviews_agree_with_breadth_first_search(census, illegal):
    boards, distances, _ = census
    known = dict(zip(map(tuple, boards.reshape(720, 6).tolist()), distances, strict=True))
    moves = np.random.default_rng(1).integers(-1, 4, (720, 21))
    moves[::5] = taquin.solutions(boards).moves[::5]
    scores = taquin.reviews(boards, moves, illegal)
    for row, board in enumerate(boards):
        way, legal = played(board, moves[row], stops=illegal == "stop")
        left = [known[tiles] for tiles in way]
        mistakes = sum(after > before for before, after in itertools.pairwise(left))
        assert [field[row] for field in vars(scores).values()] == [
            left[-1] == 0,
            len(way) - 1,
            left[0],
            left[-1],
            mistakes if left[0] >= 0 else -1,
            sum(move >= 0 and not flag for move, flag in zip(moves[row], legal, strict=False)),
        ]
    assert scores.finished.any() and scores.illegal.any() and (scores.mistakes > 0).any()


@pytest.mark.parametrize(
    "size, options", [(3, {"metric": "multi"}), (3, {"goal": FIRST_ROW}), (5, {})]
)
def test_reviews_of_other_kinds_are_those_of_check(size, options):
    boards = taquin.scramble(20, size, 14, seed=1)
    moves = np.random.default_rng(2).integers(0, 4, (20, 8))
    scores, legal = taquin.reviews(boards, moves, "skip", **options), taquin.step(boards, moves)[1]
    for row, board in enumerate(boards):
        review = taquin.check(board, moves[row][legal[row]], **options)
        expected = [review.finished, review.length, review.optimal, review.remaining]
        expected += [len(review.mistakes), (~legal[row]).sum()]
        assert [field[row] for field in vars(scores).values()] == expected


def test_a_review_that_is_not_proven_costs_no_other_its_scores():
    boards = np.concatenate([taquin.scramble(1, 6, seed=1), taquin.scramble(1, 6, 5, seed=1)])
    scores = taquin.reviews(boards, taquin.solutions(boards, effort=1).moves, effort=1)
    assert (scores.finished.tolist(), scores.remaining.tolist()) == ([True, True], [0, 0])
    assert (scores.optimal.tolist(), scores.mistakes.tolist()) == ([-1, 5], [-1, 0])


def test_no_boards_or_no_moves_give_empty_arrays():
    assert taquin.solutions([]).moves.shape == (0, 0) and taquin.estimates([]).shape == (0,)
    assert taquin.step([], [])[1].shape == taquin.reviews([], []).optimal.shape == (0,)
    assert taquin.step(["123405786"], [[]])[1].shape == (1, 0)
    assert taquin.reviews(["123405786"], [[]]).remaining.tolist() == [2]


@pytest.mark.parametrize("name", ["solutions", "estimates", "reviews"])
def test_no_array_is_copied(name):
    boards = np.tile(np.int64([1, 2, 3, 4, 5, 6, 7, 0, 8]), (100_000, 1))
    arguments = [np.full((100_000, 9), -1)] if name == "reviews" else []
    tracemalloc.start()
    try:
        getattr(taquin, name)(boards, *arguments)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < boards.nbytes / 5
