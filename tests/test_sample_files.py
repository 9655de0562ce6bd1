"""A CSV file of samples gives the clean file's result, or a message that names the file and the cause."""

import pytest

from symbolic_pr import InputError, solve

CLEAN = [[170, 60], [180, 80], [160, 58], [170, 66]]


def solved(tmp_path, text, **problem):
    (tmp_path / "points.csv").write_text(text, encoding="utf-8")
    return solve({"kind": "pca", "samples": str(tmp_path / "points.csv")} | problem).answers


def table(heading, labels, *last):
    return "\n".join([heading, *(f"{label},{x},{y}" for label, (x, y) in zip(labels, CLEAN, strict=True)), *last])


@pytest.mark.parametrize(
    "text",
    [
        table("id,height,weight", "1234"),
        table("序号,身高,体重", "1234", "合计,680,264"),
        table(",height,weight", "0123"),
        table(",0,1", "0123"),
        table("name,x,y", ["Min", "Bo", "Cy", "Max"], "Sum,680,264", "Max,180,80"),
        table("Student ID,height,weight", [2041, 1007, 3310, 1999]),
        table("name,x,y", ["s1", "s2", "s3", "s4"], "Total,680,264", "Mean,170,66"),
    ],
)
def test_row_numbers_and_totals_are_left_out(tmp_path, text):
    assert solved(tmp_path, text) == solve({"kind": "pca", "samples": CLEAN}).answers


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("", "1234"), "counts the rows"),
        (table("name,x,y", "abcd", "all,680,264"), "sums up the others"),
        ("x,y\n1,2\n5,1\n3,3\n9,6", "sums up the others"),
        ("length\n1,5\n2,25\n3,5", "decimal commas"),
        (table("name,x,y", "abcd", "Max,180,80"), "sums up the others"),
        ("1,5\n2\n3,5", "decimal commas"),
        ('x,y\n1,2\n"3,4\n' + "5,6\n" * 40_000, "quotation mark"),
        ('x,y\n1,2\n3",4\n', "quotation mark"),
    ],
    ids=range(8),
)
def test_what_is_in_doubt_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"points\.csv.*{cause}"):
        solved(tmp_path, text)


def test_a_column_that_is_named_as_data_stays(tmp_path):
    assert solved(tmp_path, "x1,x2\n1,5\n2,1\n3,7\n4,0\n5,2")["mean"].value == [3, 3]


def test_a_model_on_the_line_takes_decimal_commas(tmp_path):
    model = {"pdf": "1/t", "support": [0, "t"], "parameter": "t", "symbols": {"t": "positive"}}
    assert solved(tmp_path, "1,5\n2,25\n0,5", kind="mle", **model)["estimate"].value == 2.25


def test_the_header_of_categories_is_no_sample(tmp_path):
    rows = {"yes": [["sun", "hot"], ["rain", "hot"]], "no": [["rain", "cold"], ["sun", "cold"], ["rain", "hot"]]}
    problem = {"kind": "naive-bayes", "observe": ["sun", "hot"], "smoothing": 1}
    for name, samples in rows.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(map(",".join, [["Sky", "Air"], *samples])))
    inline, saved = (
        [{"name": n, "samples": f(n)} for n in rows] for f in (rows.get, lambda n: str(tmp_path / f"{n}.csv"))
    )
    assert solve(problem | {"class": saved}).answers == solve(problem | {"class": inline}).answers
    with pytest.raises(InputError, match=r"yes\.csv looks like a header"):
        solve(problem | {"class": [saved[0], inline[1]]})
