"""Optimal solutions to the 15-puzzle and other sliding puzzles.

>>> import taquin
>>> taquin.solve("5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12").moves
'UUURRDDRD'
>>> taquin.distances(taquin.scramble(3, distance=30)).tolist()
[30, 30, 30]

The module's functions are methods of one shared `Solver`, whose threads start at the first call.
"""

from ._boards import MOVES
from ._errors import LimitError, UnsolvableError
from ._native import VERSION as _VERSION
from ._results import Review, Reviews, Solution, Solutions
from ._solver import Solver
from ._solver import lazy_solver as _lazy_solver

__version__ = _VERSION
__all__ = [
    "MOVES",
    "LimitError",
    "Review",
    "Reviews",
    "Solution",
    "Solutions",
    "Solver",
    "UnsolvableError",
    "check",
    "distances",
    "estimates",
    "hints",
    "reviews",
    "scramble",
    "solutions",
    "solve",
    "step",
]

_shared = _lazy_solver()
solve = _shared.solve
distances = _shared.distances
hints = _shared.hints
solutions = _shared.solutions
estimates = _shared.estimates
step = _shared.step
reviews = _shared.reviews
scramble = _shared.scramble
check = _shared.check
