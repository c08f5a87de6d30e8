"""Living in someone else's process: threads, signals and forks."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import taquin

EIGHTY = [0, 12, 9, 13, 15, 11, 10, 14, 3, 7, 2, 5, 4, 8, 6, 1]
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")


def python(code):
    command = [sys.executable, "-c", f"import os, signal, threading, numpy, taquin\n{code}"]
    return subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)


@pytest.mark.parametrize(
    "endless",
    [
        f"solver.distances(numpy.tile({EIGHTY}, (100_000, 1)))",
        "solver.solve(taquin.scramble(1, size=30)[0], effort=9)",
        "solver.scramble(10**6, distance=70)",
    ],
)
def test_ctrl_c_stops_a_call_and_its_work(endless):
    # The timer's thread only runs if the call lets go of the interpreter.
    ran = python(f"""
solver = taquin.Solver(threads=1)
solver.solve({EIGHTY})
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {endless}
except KeyboardInterrupt:
    print(solver.solve("123405786").moves)
""")
    assert ran.stdout == "RD\n", ran.stderr


def test_a_forked_child_can_use_what_its_parent_was_using(census):
    boards, distances, _ = census
    solver, stop = taquin.Solver(threads=4), threading.Event()

    def keep_busy():
        while not stop.is_set():
            solver.distances(boards)

    def child():
        for label in [solver.distances, taquin.distances]:
            assert np.array_equal(label(boards), distances)

    child()
    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        for _ in range(40):
            process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
            process.start()
            process.join(180)
            assert process.exitcode == 0
    finally:
        stop.set()
        busy.join()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_each_worker_of_a_pool_gets_scrambles_of_its_own(method):
    taquin.scramble(1)
    with multiprocessing.get_context(method).Pool(2, maxtasksperchild=1) as pool:
        boards = np.concatenate(pool.map(taquin.scramble, [1] * 4, chunksize=1))
        assert len(np.unique(boards, axis=0)) == 4
        assert pool.map(taquin.solve, boards) == [taquin.solve(board) for board in boards]


def test_a_solver_keeps_its_settings_through_a_pickle(tmp_path):
    solver = pickle.loads(pickle.dumps(taquin.Solver(1, "64MiB", tmp_path)))
    assert solver.solve("5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12").length == 9
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("fault", [signal.SIGBUS, signal.SIGSEGV])
def test_faulthandler_still_works(fault):
    code = f"import faulthandler; faulthandler.enable(); taquin.solve({EIGHTY})"
    ran = python(f"{code}; signal.raise_signal({fault})")
    assert ran.returncode == -fault and "most recent call first" in ran.stderr
