"""Living in someone else's process: threads, signals and forks."""

import contextlib
import importlib.metadata
import multiprocessing
import os
import pickle
import pty
import pydoc
import re
import signal
import subprocess
import sys
import termios
import threading

import numpy as np
import pytest
from conftest import DEEP, needs_gpu

import taquin

EIGHTY = [0, 12, 9, 13, 15, 11, 10, 14, 3, 7, 2, 5, 4, 8, 6, 1]
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")


def python(code, setup="true"):
    """Runs code in a new interpreter, after some shell code such as a `ulimit`."""
    code = f"import os, signal, threading, time, numpy, taquin\n{code}"
    command = ["sh", "-c", f'{setup}; exec "$0" -c "$1"', sys.executable, code]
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
# Python installs no handler if it starts with SIGINT ignored, as a script's background job does.
signal.signal(signal.SIGINT, signal.default_int_handler)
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


@pytest.mark.parametrize("before", ["", "import faulthandler; faulthandler.enable()"])
def test_copying_over_a_loaded_table_costs_only_a_reload(before, tmp_path):
    # `cp` first truncates the file that it copies over.
    ran = python(f"""
{before}
solver = taquin.Solver(pdb_dir={str(tmp_path)!r})
solver.solve({EIGHTY})
table = {str(tmp_path / "4x4-7-blank0.v1.pdb")!r}
os.chmod(table, 0o644)
threading.Timer(0.1, os.truncate, [table, 0]).start()
print(set(solver.distances([{EIGHTY}] * 30).tolist()))
""")
    assert ran.stdout == "{80}\n", ran.stderr


def test_a_child_that_is_forked_during_the_first_search_does_not_hang():
    # The first beam search computes some statics, which takes a millisecond or two. Each trial is a
    # process that has yet to do that, and that forks a little later than the one before.
    ran = python("""
def status_of(work, *arguments):
    if child := os.fork():
        return os.waitpid(child, 0)[1]
    signal.alarm(60)
    os._exit(work(*arguments))

def solve():
    return not taquin.solve([0, *range(24, 0, -1)], effort=1).moves

def trial(delay):
    threading.Thread(target=solve).start()
    time.sleep(delay)
    return status_of(solve) != 0

print(any(status_of(trial, step / 20_000) for step in range(100)))
""")
    assert ran.stdout == "False\n", ran.stderr


def test_a_child_that_is_forked_during_a_build_does_not_keep_the_lock(tmp_path):
    # The child outlives its parent, and then needs the lock itself.
    ran = python(f"""
solver = taquin.Solver(pdb_dir={str(tmp_path)!r})
threading.Thread(target=solver.solve, args=[{EIGHTY}]).start()
while not os.path.exists({str(tmp_path / ".taquin-lock")!r}):
    time.sleep(0.01)
time.sleep(0.1)
if os.fork():
    os.kill(os.getpid(), signal.SIGKILL)
signal.alarm(120)
print(solver.solve({EIGHTY}).length, flush=True)
os._exit(0)
""")
    assert ran.stdout == "80\n", ran.stderr


def test_a_mistyped_kernel_is_an_error():
    ran = python("taquin.solve('123405786')", setup="export TAQUIN_KERNEL=axv2")
    assert 'ValueError: TAQUIN_KERNEL is "axv2"' in ran.stderr


@pytest.mark.parametrize("taken", [0, 700 << 20])
def test_many_threads_fit_what_is_left_under_a_limit_on_address_space(taken):
    # NumPy's own threads would take more of it on a machine with more cores.
    ran = python(
        f"""
array = numpy.empty({taken}, numpy.uint8)
solver, later = taquin.Solver(threads=16), taquin.Solver(threads=2)
boards = solver.scramble(200, distance=20)
# The second solver counts on room that the first has taken since.
print({{*solver.distances(boards).tolist(), *later.distances(boards).tolist()}})
""",
        setup="export OPENBLAS_NUM_THREADS=1; ulimit -v 1200000",
    )
    assert ran.stdout == "{20}\n", ran.stderr


@needs_gpu
def test_a_gpu_s_driver_is_loaded_only_when_it_is_asked_for():
    code = f"""
import pathlib, pickle, taquin
has_driver = lambda: "vulkan" in pathlib.Path("/proc/self/maps").read_text()
print(taquin.solve({DEEP!r}).device, has_driver())
solver = pickle.loads(pickle.dumps(taquin.Solver(device="GPU")))
found = solver.solve({DEEP!r})
print(found.device, has_driver(), found.length, found.optimal)
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "cpu False\ngpu True 76 True\n"


def test_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setenv("WGPU_ADAPTER_NAME", "abacus")
    with pytest.raises(OSError, match="abacus"):
        taquin.Solver(device="gpu")
    with pytest.raises(ValueError, match="device"):
        taquin.Solver(device="abacus")


@pytest.mark.parametrize(
    "call",
    [
        "solutions(boards)",
        "estimates(boards)",
        "reviews(boards, 0)",
        "step(boards[:900_000], moves)",
    ],
)
def test_ctrl_c_stops_each_call_on_arrays(call):
    code = f"""
import os, signal, threading, numpy as np, taquin
signal.signal(signal.SIGINT, signal.default_int_handler)
boards = np.broadcast_to(np.uint8({EIGHTY}), (100_000_000, 16))
moves = np.broadcast_to(np.int8(0), (900_000, 1000))
threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    taquin.{call}
except KeyboardInterrupt:
    print("stopped")
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "stopped\n"


@pytest.mark.parametrize("place", ["terminal", "notebook", "pipe"])
def test_a_table_build_is_shown_on_a_terminal_and_in_a_notebook(place, tmp_path):
    code = f"""
import sys, taquin
sys.modules.update({{"ipykernel": sys}} if {place == "notebook"} else {{}})
taquin.Solver(pdb_dir={str(tmp_path)!r}).solve({EIGHTY})
"""
    reading, writing = pty.openpty() if place == "terminal" else os.pipe()
    if place == "terminal":
        termios.tcsetwinsize(writing, (24, 80))
    shown = b""
    with subprocess.Popen([sys.executable, "-c", code], stderr=writing):
        os.close(writing)
        # Reading a terminal fails once its other end is closed.
        with contextlib.suppress(OSError), open(reading, "rb", 0) as stream:
            while part := stream.read(4096):
                shown += part
    assert bool(re.search(rb"building 4x4-8\S+ +\d+%", shown)) == (place != "pipe")


def test_the_help_has_short_signatures():
    text = pydoc.render_doc(taquin.Solver, renderer=pydoc.plaintext)
    assert "boards: 'Boards'" in text and max(map(len, text.splitlines())) < 300


def test_the_wheel_is_for_glibc_2_28():
    assert "manylinux_2_28" in importlib.metadata.distribution("taquin").read_text("WHEEL")
