"""Runs taquin on a Ray cluster. Install Ray with `pip install 'taquin[ray]'`.

Ray does all the scheduling and the retries. Each worker keeps one solver, with a thread for each
CPU that Ray has given it. Workers on the same machine share their pattern database tables.
"""

from ._label import label
from ._solve import solve

__all__ = ["label", "solve"]
