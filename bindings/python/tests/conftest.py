"""What the tests share. They run on the installed package: see `make test-python`."""

import collections
import doctest
import itertools
import os
import pathlib

import numpy as np
import pytest

ROOT = pathlib.Path(__file__).parents[3]
# A 5x5 board of 76 moves, whose proof has iterations that are large enough for a GPU.
DEEP = "11 3 2 5 6/12 0 24 9 13/7 4 16 23 18/1 22 8 10 19/21 15 17 20 14"

needs_gpu = pytest.mark.skipif(
    not os.environ.get("WGPU_ADAPTER_NAME"), reason="WGPU_ADAPTER_NAME names no GPU"
)


def neighbours(tiles, width):
    """The board after each of D, L, R and U, or None, by logic that the library does not share."""
    row, column = divmod(tiles.index(0), width)
    for down, right in [(1, 0), (0, -1), (0, 1), (-1, 0)]:
        if 0 <= row + down < len(tiles) // width and 0 <= column + right < width:
            tile = tiles[(row + down) * width + column + right]
            yield tuple({0: tile, tile: 0}.get(it, it) for it in tiles)
        else:
            yield None


@pytest.fixture(scope="session")
def census():
    """Every arrangement of 3x2, as (720, 2, 3), with its distance and its best moves."""
    goal = (1, 2, 3, 4, 5, 0)
    known, queue = {goal: 0}, collections.deque([goal])
    while queue:
        tiles = queue.popleft()
        for after in neighbours(tiles, 3):
            if after and after not in known:
                known[after] = known[tiles] + 1
                queue.append(after)
    boards = list(itertools.permutations(range(6)))
    distances = [known.get(tiles, -1) for tiles in boards]
    best = [
        [known.get(after, 99) < known.get(tiles, -1) for after in neighbours(tiles, 3)]
        for tiles in boards
    ]
    return np.reshape(boards, (-1, 2, 3)), np.array(distances), np.array(best)


@pytest.fixture(scope="session")
def replayed():
    """What gives the tiles after a solution's steps."""

    def replay(solution):
        rows = [[int(cell) for cell in row.split()] for row in solution.board.split("/")]
        tiles = tuple(tile for row in rows for tile in row)
        for index in solution.indices:
            tiles = list(neighbours(tiles, len(rows[0])))[index]
        return list(tiles)

    return replay


@pytest.fixture(scope="session")
def published():
    """What reads a file of reference boards, with their lengths."""

    def read(name):
        path = ROOT / f"../shared/boards/{name}.txt"
        if not path.exists():
            pytest.skip("needs ../shared")
        lines = [line.split("#") for line in path.read_text().splitlines()]
        boards = np.array([board.split() for board, _ in lines], int)
        return boards, [int(length) for _, length in lines]

    return read


@pytest.fixture(scope="session")
def manual():
    """What runs the examples of docs/python.md: those before its part on Ray, or those in it."""

    def run(part):
        text = (ROOT / "docs/python.md").read_text().replace("```\n", "\n").split("## On a cluster")
        examples = doctest.DocTestParser().get_doctest(text[part], {}, "python.md", None, 0)
        outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        assert outcome.attempted > 3 and outcome.failed == 0

    return run
