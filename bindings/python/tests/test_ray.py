"""On two local nodes."""

import contextlib
import os
import pathlib
import re
import signal
import threading
import time
from concurrent.futures import Future

import numpy as np
import pyarrow
import pytest
import ray
import two_nodes
from conftest import DEEP, needs_gpu

import taquin
import taquin.ray
from taquin.ray import _label, _solve, _worker

# The tiles in reverse. No test could wait for this board's proof.
REVERSED = [0, *range(24, 0, -1)]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with two_nodes.running():
        yield


def labelled(dataset, **options):
    rows = taquin.ray.label(dataset, **options).take_all()
    return sorted((row["id"], row["distance"]) for row in rows)


def test_the_examples_print_what_they_show(manual, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual(1)


def test_boards_may_be_tensors_lists_or_text(census):
    boards, distances, _ = census
    for column in [
        pyarrow.FixedShapeTensorArray.from_numpy_ndarray(boards),
        ray.data.from_numpy(boards).take_batch(720, batch_format="pyarrow")["data"],
        boards.tolist(),
        ["/".join(" ".join(map(str, row)) for row in board) for board in boards],
    ]:
        dataset = ray.data.from_arrow(pyarrow.table({"id": range(720), "start": column}))
        assert labelled(dataset, column="start", rows_per_task=300) == list(enumerate(distances))


@pytest.mark.parametrize("rows_per_task", [1, 100])
@pytest.mark.parametrize("form", ["text", "bytes", "rows", "flat", "tensors"])
def test_sizes_may_be_mixed_in_a_block(form, rows_per_task):
    sizes = ["3x3", "4x4", "3x3", "5x5"] + ([] if form == "flat" else ["3x2", "2x3"])
    boards = [taquin.scramble(1, size, 3 + row, seed=1)[0] for row, size in enumerate(sizes)]
    convert = {
        "text": lambda board: str(board.tolist()),
        "bytes": lambda board: str(board.tolist()).encode(),
        "rows": lambda board: board.tolist(),
        "flat": lambda board: board.ravel().tolist(),
        "tensors": lambda board: board,
    }[form]
    items = [{"id": row, "board": convert(board)} for row, board in enumerate(boards)]
    dataset = ray.data.from_items(items, override_num_blocks=1)
    expected = [(row, 3 + row) for row in range(len(sizes))]
    assert labelled(dataset, rows_per_task=rows_per_task) == expected


def test_a_board_that_is_not_proven_is_shown_among_other_sizes():
    hard = " ".join(map(str, taquin.scramble(1, size=6, seed=1).flat))
    items = [{"board": board} for board in ["123405786", "1 2/0 3", hard]]
    with pytest.raises(Exception, match=f"not proven.*for the board {hard}"):
        labelled(ray.data.from_items(items, override_num_blocks=1), timeout=1)


@pytest.mark.parametrize("memory", [None, 1 << 30])
@pytest.mark.parametrize("step", ["write", "select and write", "map"])
def test_a_later_step_does_not_merge_the_tasks(step, memory, tmp_path, monkeypatch):
    tasks = tmp_path / "tasks"
    tasks.mkdir()
    with_distances = _label._with_distances

    def noting_its_task(table, **options):
        (tasks / ray.get_runtime_context().get_task_id()).touch()
        return with_distances(table, **options)

    monkeypatch.setattr(_label, "_with_distances", noting_its_task)
    dataset = ray.data.from_arrow(pyarrow.table({"board": ["123405786"] * 200}))
    labels = taquin.ray.label(dataset, rows_per_task=10, memory=memory)
    if step == "map":
        labels.map_batches(lambda batch: batch, batch_size=100_000, memory=memory).materialize()
    else:
        labels = labels if step == "write" else labels.select_columns(["distance"])
        labels.write_parquet(tmp_path / "out", min_rows_per_file=100_000)
    assert len(list(tasks.iterdir())) == 20


def test_a_plain_write_is_fused_and_so_takes_no_cpu_away(tmp_path):
    labels = taquin.ray.label(ray.data.from_items([{"board": "123405786"}]))
    labels.write_parquet(tmp_path)
    assert re.search(r"MapBatches\S*->Filter.*->Write", labels.stats())


@pytest.mark.parametrize("options", [{"threads": 2}, {"memory": 1 << 50}])
def test_a_worker_that_fits_no_node_is_warned_of(options):
    with pytest.warns(RuntimeWarning, match="no node") as warned:
        taquin.ray.label(ray.data.range(1), **options)
    assert warned.pop(RuntimeWarning).filename == __file__


@needs_gpu
def test_a_worker_asks_for_a_gpu_and_solves_on_it(monkeypatch):
    with_distances = _label._with_distances

    def noting_its_gpu(table, limits, **options):
        device = _worker.solver(limits).solve(DEEP).device
        gpus = ray.get_runtime_context().get_assigned_resources()["GPU"]
        noted = table.append_column("noted", pyarrow.array([f"{device} {gpus}"] * len(table)))
        return with_distances(noted, limits=limits, **options)

    monkeypatch.setattr(_label, "_with_distances", noting_its_gpu)
    dataset = ray.data.from_items([{"board": DEEP}, {"board": "123405786"}], override_num_blocks=1)
    rows = taquin.ray.label(dataset, device="gpu").take_all()
    assert [(row["distance"], row["noted"]) for row in rows] == [(76, "gpu 1.0"), (2, "gpu 1.0")]


@pytest.mark.parametrize(
    "options", [{"threads": 0}, {"device": "abacus"}, {"memory": 0}, {"memory": "1GiB"}]
)
def test_an_impossible_worker_is_refused(options):
    with pytest.raises(ValueError, match="a worker has|device is"):
        taquin.ray.label(ray.data.range(1), **options)


def test_a_bad_board_is_shown():
    dataset = ray.data.from_items([{"board": "123405786"}, {"board": "113405786"}])
    with pytest.raises(Exception, match="tile 1 appears twice.*113405786"):
        labelled(dataset)
    with pytest.raises(Exception, match="no column 'start'"):
        labelled(dataset, column="start")


def test_every_row_is_labelled_once_though_a_worker_is_killed(tmp_path):
    boards = taquin.scramble(24_000, seed=2).reshape(-1, 16)
    table = pyarrow.table({"id": range(len(boards)), "board": boards.tolist()})
    ray.data.from_arrow(table).write_parquet(tmp_path / "in")
    killed, stop = [], threading.Event()

    def kill_a_worker_midway():
        while not killed and not stop.is_set():
            has_begun = any((tmp_path / "out").glob("*.parquet"))
            for pid in searching_workers()[:1] if has_begun else []:
                os.kill(pid, signal.SIGKILL)
                killed.append(pid)
            time.sleep(0.02)

    killer = threading.Thread(target=kill_a_worker_midway)
    killer.start()
    try:
        dataset = ray.data.read_parquet(tmp_path / "in")
        taquin.ray.label(dataset, rows_per_task=2000).write_parquet(tmp_path / "out")
    finally:
        stop.set()
        killer.join()
    rows = ray.data.read_parquet(tmp_path / "out").select_columns(["id", "distance"]).take_all()
    assert killed
    assert sorted((row["id"], row["distance"]) for row in rows) == list(
        enumerate(taquin.distances(boards))
    )


def searching_workers():
    """This process's own descendants, whose search thread is running."""
    found, parents = [], [os.getpid()]
    for parent in parents:
        try:
            for thread in pathlib.Path(f"/proc/{parent}/task").iterdir():
                parents += map(int, (thread / "children").read_text().split())
                if "(search) R" in (thread / "stat").read_text() and parent != os.getpid():
                    found.append(parent)
        except OSError:
            continue
    return found


def test_the_published_5x5_lengths(published, replayed):
    boards, lengths = published("five10")
    for row in [3, 8, 9]:
        solution = taquin.ray.solve(boards[row])
        assert (solution.length, solution.optimal) == (lengths[row], True)
        assert replayed(solution) == [*range(1, 25), 0]


@pytest.mark.parametrize("size, goal", [("4x4", "snail"), ("5x3", "first"), ("2x2", None)])
def test_a_fine_split_loses_no_solution(size, goal, replayed, monkeypatch):
    for name, value in [
        ("_NODES_PER_TASK", 1),
        ("_SET_UP_NODES", -9),
        ("_FIRST_EFFORT", 0),
        ("_TASKS_PER_CPU", 4),
    ]:
        monkeypatch.setattr(_solve, name, value)
    monkeypatch.setattr(_solve, "_BEAM_SHARE", 0)
    for board in taquin.scramble(3, size, goal=goal, seed=1):
        solution = taquin.ray.solve(board, "numbers", goal=goal)
        assert solution.length == taquin.solve(board, goal=goal).length
        assert replayed(solution) == [int(it) for it in solution.goal.replace("/", " ").split()]
        assert taquin.check(board, solution.moves, "numbers", goal=goal).mistakes == []


def test_a_timeout_leaves_a_solution_that_is_not_called_optimal(replayed):
    found = taquin.ray.solve(REVERSED, timeout=2, threads=np.int64(1))
    assert not found.optimal and 112 <= found.lower_bound < found.length
    assert replayed(found) == [*range(1, 25), 0]
    assert taquin.ray.solve("123405786").moves == "RD"


def solved_without_hanging(board, **options):
    """What `taquin.ray.solve` returns. A call that hangs fails its test, and blocks no other."""
    outcome = Future()

    def call():
        try:
            outcome.set_result(taquin.ray.solve(board, **options))
        except Exception as error:  # noqa: BLE001
            outcome.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return outcome.result(timeout=30)


@contextlib.contextmanager
def every_cpu_taken():
    group = ray.util.placement_group([{"CPU": 1}] * 2)
    try:
        assert group.wait(60)
        yield
    finally:
        ray.util.remove_placement_group(group)


@pytest.mark.parametrize("timeout", [0, 1])
def test_a_timeout_holds_on_a_busy_cluster(timeout, replayed):
    with every_cpu_taken():
        found = solved_without_hanging(REVERSED, timeout=timeout)
    assert not found.optimal and replayed(found) == [*range(1, 25), 0]


def test_a_timeout_holds_if_the_cluster_gets_busy_before_a_wider_beam(replayed, monkeypatch):
    first_solution = _solve._first_solution
    with contextlib.ExitStack() as stack:

        def taking_every_cpu_afterwards(*arguments):
            monkeypatch.setattr(_solve, "_first_solution", first_solution)
            outcome = first_solution(*arguments)
            stack.enter_context(every_cpu_taken())
            return outcome

        monkeypatch.setattr(_solve, "_first_solution", taking_every_cpu_afterwards)
        # The next round then seems so large that a wider beam comes first.
        monkeypatch.setattr(_solve, "_SET_UP_NODES", -(10**12))
        monkeypatch.setattr(_solve, "_FIRST_EFFORT", 0)
        found = solved_without_hanging("0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1", timeout=5)
    assert not found.optimal and replayed(found) == [*range(1, 16), 0]


def test_a_timeout_holds_if_no_node_fits(replayed):
    with pytest.warns(RuntimeWarning, match="no node has 2 CPUs"):
        found = solved_without_hanging(REVERSED, timeout=1, threads=2)
    assert not found.optimal and replayed(found) == [*range(1, 25), 0]


def test_what_cannot_be_proven_is_refused():
    with pytest.raises(taquin.UnsolvableError):
        taquin.ray.solve("213456780")
    with pytest.raises(ValueError, match="25 cells"):
        taquin.ray.solve(np.arange(36))
    with pytest.raises(ValueError, match="whole"):
        taquin.ray.solve("123405786", goal="123??????")


def test_a_hopeless_proof_is_given_up_unless_it_has_a_timeout(monkeypatch):
    monkeypatch.setattr(_solve, "_LAST_EFFORT", _solve._FIRST_EFFORT)
    with pytest.warns(RuntimeWarning, match="a timeout makes it go on"):
        assert not taquin.ray.solve(REVERSED).optimal
