"""Word and PowerPoint."""

import re
import zipfile

import pypandoc
import pytest

import symbolic_pr
from symbolic_pr.errors import InputError
from symbolic_pr.notes.source import equations, office
from symbolic_pr.notes.source.course import read_course, source_of


def written(path, markdown, part="", change=lambda xml: xml):
    """An Office file from Markdown, with one of its parts changed."""
    pypandoc.convert_text(markdown, path.suffix[1:], "markdown", outputfile=path, extra_args=["--slide-level=2"])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, change(data.decode()) if name == part else data)
    return path


def formulas(path):
    source = source_of(read_course([path]).files[0])
    return [(source.line_of(f.span.start), source.math[slice(*f.span)].replace(" ", "")) for f in source.formulas]


@pytest.mark.parametrize(
    ("suffix", "places"), [("docx", ["paragraph 5", "paragraph 17"]), ("pptx", ["slide 3", "slide 6"])]
)
def test_the_example_lecture_gives_its_two_errors(cli, root, tmp_path, suffix, places):
    written(tmp_path / f"lecture.{suffix}", (root / "examples/lecture.md").read_text(encoding="utf-8"))
    done = cli("check", ".", "-o", "report.md")
    assert re.findall(rf"lecture\.{suffix}: (\w+ \d+): error\[(.*?)\]", done.stdout) == [
        (places[0], "shape"),
        (places[1], "inverted-ratio"),
    ]
    assert f"**{places[0].capitalize()}, error" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_no_patch_is_made_for_an_office_file(cli, tmp_path):
    written(tmp_path / "a.docx", "$$y = (a+b)^2 = a^2 - 2ab + b^2$$")
    done = cli("check", "a.docx", "--diff")
    assert (done.returncode, done.stdout) == (1, "")
    assert "by hand" in done.stderr


def test_tables_notes_and_typed_latex_are_read_and_tracked_deletions_are_not(tmp_path):
    blocks = [r"\$5 for $a$^[So $b$.]", "| x |\n|---|\n| $c$ |", r"Typed \$d\$", "[$e$]{.deletion}[$f$]{.insertion}"]
    found = formulas(written(tmp_path / "a.docx", "\n\n".join(blocks)))
    assert found == [(1, "a"), (1, "b"), (3, "c"), (4, "d"), (5, "f")]


def test_an_array_of_equations_as_word_saves_it(tmp_path):
    rows = "".join(f"<m:e><m:r><m:t>{row}</m:t></m:r></m:e>" for row in ("y&amp;=2+2", "&amp;=5#(3)"))
    array = f"<m:oMath><m:eqArr>{rows}</m:eqArr></m:oMath>"
    path = written(
        tmp_path / "a.docx", "$$x$$", "word/document.xml", lambda xml: re.sub("<m:oMath>.*</m:oMath>", array, xml)
    )
    assert formulas(path) == [(1, r"\begin{aligned}y&=2+2\\&=5\end{aligned}")]
    assert source_of(read_course([path]).files[0]).formulas[0].labels == ("3",)


def test_names_sums_cases_and_matrices_come_back_as_written(tmp_path):
    latex = [
        r"\operatorname{Var}(x)=\sum_{i}x_{i}",
        r"y=\begin{cases}1&x>0\\0&x<0\end{cases}",
        r"A=\begin{bmatrix}1&2\\3&4\end{bmatrix}",
    ]
    found = formulas(written(tmp_path / "a.docx", "\n\n".join(f"$${formula}$$" for formula in latex)))
    assert [formula for _, formula in found] == latex


def test_a_slide_as_powerpoint_saves_it(tmp_path):
    """With letters from the mathematical alphabets, a font within each run, and a picture for older programs."""

    def as_saved(xml):
        xml = xml.replace("<m:t>x</m:t>", '<a:rPr i="1"><a:latin typeface="Cambria Math"/></a:rPr><m:t>𝑥𝜇</m:t>')
        return xml.replace("</mc:Choice>", "</mc:Choice><mc:Fallback><p:pic/></mc:Fallback>")

    path = written(
        tmp_path / "a.pptx",
        "## A\n\nNone\n\n## B\n\n$$x^2$$\n\n::: notes\n\\$y\\$\n:::",
        "ppt/slides/slide2.xml",
        as_saved,
    )
    assert formulas(path) == [(2, r"{x\mu}^{2}"), (2, "y")]
    assert source_of(read_course([path]).files[0]).skipped == []


@pytest.mark.parametrize(
    ("name", "part", "before", "added"),
    [
        (
            "a.docx",
            "word/document.xml",
            "</w:p>",
            '<w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object><pic:pic/>',
        ),
        (
            "a.pptx",
            "ppt/slides/slide1.xml",
            "</p:spTree>",
            '<p:graphicFrame><p:oleObj progId="Equation.3"><p:pic/></p:oleObj></p:graphicFrame><p:pic/>',
        ),
    ],
)
def test_mathtype_objects_and_pictures_count_as_unchecked(tmp_path, name, part, before, added):
    path = written(tmp_path / name, "Text", part, lambda xml: xml.replace(before, added + before, 1))
    mathtype, picture = symbolic_pr.check(path).links
    assert [(link.line, link.verdict) for link in (mathtype, picture)] == [(1, "unchecked")] * 2
    assert "MathType" in mathtype.reason
    assert "picture" in picture.reason


def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, monkeypatch):
    path = written(tmp_path / "a.docx", "$x$", "word/document.xml", lambda xml: xml + " " * 200_000)
    (broken := tmp_path / "b.pptx").write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        symbolic_pr.check(broken)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="unpacks to more than"):
        patch.setattr(office, "MAX_UNPACKED_BYTES", 150_000)
        symbolic_pr.check(path)
    monkeypatch.setattr(equations, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"symbolic-pr\[office\]"):
        symbolic_pr.check(path)
