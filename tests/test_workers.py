import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from functools import reduce
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

import symbolic_pr
from symbolic_pr import work, workers
from symbolic_pr.errors import InputError
from symbolic_pr.expr.nodes import Neg, Sym
from symbolic_pr.notes.parallel import _settled
from symbolic_pr.notes.results import Side

# The tasks are local functions, which travel by value: a worker cannot import a test.


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr(work, "MAX_SECONDS", 0.5)


def test_results_come_in_order_from_other_processes():
    results = list(workers.run_each(lambda n: (n * n, os.getpid()), range(7), 2))
    assert [square for square, _ in results] == [0, 1, 4, 9, 16, 25, 36]
    assert os.getpid() not in {process for _, process in results}


def test_an_error_reaches_the_caller_and_the_worker_is_kept():
    first = workers.run(os.getpid)
    with pytest.raises(ZeroDivisionError):
        workers.run(divmod, 1, 0)
    assert workers.run(os.getpid) == first


def test_a_kept_worker_follows_the_working_folder(tmp_path, monkeypatch):
    workers.run(os.getpid)
    monkeypatch.chdir(tmp_path)
    assert workers.run(Path.cwd) == tmp_path


def test_a_deadline_or_a_crash_costs_only_its_own_subject(short_deadline):
    def powers():
        for exponent in (2, 999_999_999, None, 3):
            try:
                with work.timed(exponent):
                    yield os._exit(1) if exponent is None else 3**exponent
            except work.TooMuchWork as reason:
                yield str(reason)

    nine, late, crashed, last = workers.stream(powers)
    assert (nine, late, last) == (9, "it takes more than 0.5 s", 27)
    assert "memory" in crashed


def test_a_formula_past_its_deadline_is_unchecked_and_the_rest_are_judged(short_deadline):
    def check():
        from symbolic_pr.notes import check

        stuck = []

        def limited(subject):
            if not stuck or stuck[0] == subject:
                stuck.append(subject)
                with work.timed(subject):
                    pow(3, 999_999_999)
            return nullcontext()

        with patch.object(check, "limited", limited):
            return [(link.verdict, link.reason) for link in check.check_text("$$1 + 1 = 2$$\n\n$$2 + 2 = 5$$").links]

    (late, reason), (next_one, _) = workers.run(check)
    assert (late, reason, next_one) == ("unchecked", "it takes more than 0.5 s", "refuted")


def test_a_tree_that_is_too_deep_to_send_is_left_behind():
    shallow = Neg(Sym("a"))
    deep = reduce(lambda tree, _: Neg(tree), range(20_000), shallow)
    sides = [pickle.loads(pickle.dumps(_settled(Side("a", lambda tree=tree: tree)))) for tree in (shallow, deep)]
    assert [side.expr for side in sides] == [shallow, None]


def test_a_crash_outside_any_subject_is_a_clear_error():
    with pytest.raises(InputError, match="a worker was ended"):
        workers.run(os._exit, 1)


def test_a_worker_that_died_while_idle_is_replaced():
    dead = psutil.Process(workers.run(os.getpid))
    dead.kill()
    while dead.status() != psutil.STATUS_ZOMBIE:
        pass
    assert workers.run(os.getpid) != dead.pid


def test_cancelling_ends_the_worker():
    cancel, worker = threading.Event(), workers.run(os.getpid)
    threading.Timer(0.2, cancel.set).start()
    with pytest.raises(workers.Cancelled):
        workers.run_unless(cancel, lambda: pow(3, 999_999_999))
    assert not psutil.pid_exists(worker)


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_users_own_pool_can_call_the_verbs():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(symbolic_pr.verify, ["1 + 1 = 3"]).verdict == "refuted"


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the kernel end a worker")
@pytest.mark.parametrize(
    ("start", "number"), [("allow_forks()", "SIGINT"), ("allow_forks()", "SIGKILL"), ("run", "SIGTERM")]
)
def test_no_worker_outlives_a_script_without_a_main_guard(tmp_path, start, number):
    (tmp_path / "script.py").write_text(
        f"from symbolic_pr import workers\nworkers.{start}\n"
        "list(workers.run_each(lambda n: (__import__('os').write(1, b'busy\\n'), 3**n), [999_999_999] * 2, 2))"
    )
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE) as script:
        assert [script.stdout.readline() for _ in range(2)] == [b"busy\n"] * 2
        children = psutil.Process(script.pid).children(recursive=True)
        script.send_signal(getattr(signal, number))
        # The pipe closes when the last process that holds it has ended.
        script.communicate(timeout=30)
    psutil.wait_procs(children, 0.2)
    assert len(children) >= 2
    assert not any(map(is_running, children))


@pytest.mark.skipif(os.name == "nt", reason="it needs signals")
def test_the_command_ends_its_workers_at_sigterm(tmp_path):
    (tmp_path / "a.md").write_text("$$1 + 1 = 2$$")
    command = [shutil.which("symbolic-pr", path=Path(sys.executable).parent), "check", "a.md", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        run.stderr.readline()
        children = psutil.Process(run.pid).children()
        run.terminate()
        assert run.wait() == 143
    assert children
    assert not any(map(is_running, children))
