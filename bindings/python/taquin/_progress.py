"""Progress on standard error, for a call that takes over a second."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_QUIET_SECONDS = 1


@contextmanager
def rows(is_wanted: bool, total: int) -> Iterator[Callable[[int], None] | None]:
    """What to call with the number of boards that are done."""
    if not is_wanted:
        yield None
        return
    with tqdm(total=total, unit=" boards", delay=_QUIET_SECONDS, miniters=0) as bar:

        def show(done: int) -> None:
            bar.update(done - bar.n)

        yield show


@contextmanager
def bounds(is_wanted: bool) -> Iterator[Callable[[int | None, int | None], None] | None]:
    """What to call with a board's proven bound, and the best length so far."""
    if not is_wanted:
        yield None
        return
    with tqdm(bar_format="{elapsed}: {desc}", delay=_QUIET_SECONDS, miniters=0) as bar:

        def show(least: int | None, best: int | None) -> None:
            known = f"at least {least}" if best is None else f"{best} moves, at least {least}"
            bar.set_description_str("loading tables" if least is None else known, refresh=False)
            bar.update(0)

        yield show
