import multiprocessing
import os
import subprocess
import sys
import time

import pytest

from symbolic_pr import delegate
from symbolic_pr.delegate import delegated, side_process, spare_line
from symbolic_pr.work import limited, spend, steps_spent

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the side process is a fork")


@delegated
def process_id(steps=0):
    spend(steps)
    return os.getpid()


@delegated
def reciprocal(number):
    return 1 / number


@delegated
def stuck_unless_in(caller):
    time.sleep(0 if os.getpid() == caller else 60)
    return os.getpid()


def in_a_fork(prepare):
    """The id of a fork, and that of the process which answers it."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    fork = context.Process(target=lambda: (prepare(), answers.put(process_id())))
    fork.start()
    fork.join()
    return fork.pid, answers.get()


@pytest.fixture
def served(monkeypatch):
    monkeypatch.setattr(delegate, "_PATIENCE", 60)
    with side_process("json"):
        yield


def test_a_call_is_answered_elsewhere_and_costs_its_steps_here(served):
    with limited():
        assert process_id(steps=7) != os.getpid()
        assert steps_spent() == 7


def test_an_error_reaches_the_caller_and_later_calls_still_work(served):
    with pytest.raises(ZeroDivisionError):
        reciprocal(0)
    assert reciprocal(4) == 0.25


def test_only_one_fork_is_served(served):
    assert in_a_fork(spare_line())[1] == process_id()
    fork, answered_by = in_a_fork(spare_line())
    assert answered_by == fork


def test_without_an_answer_the_caller_does_the_work(served, monkeypatch):
    monkeypatch.setattr(delegate, "_PATIENCE", 0.01)
    assert stuck_unless_in(os.getpid()) == process_id() == os.getpid()


def test_nothing_is_left_running():
    with side_process("json"):
        pass
    assert not multiprocessing.active_children()
    assert process_id() == os.getpid()


def test_the_checker_leaves_sympy_to_the_side_process():
    code = "import sys, symbolic_pr.notes.parallel, symbolic_pr.report.terminal; print('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
