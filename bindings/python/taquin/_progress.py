"""Progress bars on standard error, for long calls and for the building of tables."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

# A call shows its progress once it has taken this long.
_QUIET_SECONDS = 1


class BuildBar:
    """Shows the building of a table, if standard error is a terminal or this is a notebook."""

    def __init__(self) -> None:
        # With `disable=None`, tqdm shows a bar only on a terminal.
        disable = False if "ipykernel" in sys.modules else None
        layout = "taquin: {desc} {percentage:3.0f}%|{bar}| {elapsed}"
        self._bar = tqdm(total=1, bar_format=layout, disable=disable, leave=False, miniters=0)

    def show(self, activity: str, share_done: float) -> None:
        self._bar.set_description_str(activity, refresh=False)
        self._bar.n = share_done
        self._bar.update(0)

    def close(self) -> None:
        self._bar.close()


@contextmanager
def batch_bar(is_wanted: bool, total: int) -> Iterator[Callable[[int], None] | None]:
    """Shows a progress bar for a batch of `total` boards.

    Yields a callback that takes the number of boards done so far, or None if no bar is wanted.
    """
    if not is_wanted:
        yield None
        return
    with tqdm(total=total, unit=" boards", delay=_QUIET_SECONDS, miniters=0) as bar:

        def show(done: int) -> None:
            bar.update(done - bar.n)

        yield show


@contextmanager
def bounds_line(is_wanted: bool) -> Iterator[Callable[[int | None, int | None], None] | None]:
    """Shows the progress of one board's search as a status line.

    Yields a callback that takes the proven lower bound and the length of the best solution so
    far, or None if no status line is wanted.
    """
    if not is_wanted:
        yield None
        return
    with tqdm(bar_format="{elapsed}: {desc}", delay=_QUIET_SECONDS, miniters=0) as bar:

        def show(least: int | None, best: int | None) -> None:
            known = f"at least {least}" if best is None else f"{best} moves, at least {least}"
            bar.set_description_str("loading tables" if least is None else known, refresh=False)
            bar.update(0)

        yield show
