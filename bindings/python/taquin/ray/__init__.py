"""taquin on a Ray cluster. It needs the extra: `pip install 'taquin[ray]'`.

Ray does all the scheduling and the retries. Each worker keeps one solver, with a thread for each
CPU that Ray has given it, and the workers of one machine share its tables.
"""

from ._label import label
from ._solve import solve

__all__ = ["label", "solve"]
