"""The files in format1/ were written by 0.1.0, and solved.json holds its answers. They must go on opening."""

import json
import shutil
from pathlib import Path

import pytest

from symbolic_pr.exam.marking import Examiner
from symbolic_pr.exam.paper import Setter
from symbolic_pr.problems.forms import leaves
from symbolic_pr.problems.solve import solve_problem

OLD = Path(__file__).parent / "format1"
SOLVED = json.loads((OLD / "solved.json").read_text())


@pytest.mark.parametrize("name", SOLVED)
def test_a_problem_has_the_answers_that_it_had(name):
    answers = solve_problem(OLD / f"folder/variant-01/{name}.toml").answers
    for key, value in SOLVED[name].items():
        assert leaves(answers[key].value) == pytest.approx(leaves(value))


def test_answers_and_a_class_get_their_marks(cli):
    marks = Examiner(OLD / "pca.toml").mark_file(OLD / "answers.toml").marks
    assert [mark.verdict for mark in marks.values()] == ["other-convention", "correct", "correct"]
    students = json.loads(cli("mark", OLD / "pca.toml", OLD / "class.csv", "--format", "json").stdout)["students"]
    assert [student["marks"]["axes"]["verdict"] for student in students] == ["correct", "wrong", "unreadable"]


def test_an_exam_file_is_set():
    (paper,) = Setter(OLD / "exam.toml", 0).papers(1)
    assert [item.marks for item in paper.items] == [20, 25, 15, 15, 25]


def test_a_folder_is_marked_and_can_be_replaced(cli, tmp_path):
    shutil.copytree(OLD / "folder", tmp_path / "folder")
    decision = SOLVED["q1"]["decision"]
    (tmp_path / "class.csv").write_text(f"name,q1.decision,q1.bayes_error,q18\nLi,{decision},7,7.5\n")
    marked = json.loads(cli("mark", "folder", "class.csv", "--format", "json").stdout)
    assert (marked["students"][0]["total"], marked["out_of"], len(marked["review"])) == (10.5, 109.5, 16)
    (tmp_path / "exam.toml").write_text('[[question]]\nmarks = 5\nwording = "Why?"\nanswer = "So."')
    assert cli("exam", "exam.toml", "-o", "folder", "--force").returncode == 0
