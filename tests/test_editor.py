"""The language server, through a real client."""

import asyncio
import shutil
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types

from symbolic_pr.notes.check import check_text
from symbolic_pr.notes.source.course import read_course
from symbolic_pr.notes.watch import Remembered

pytestmark = pytest.mark.asyncio(loop_scope="module")
COMMAND = [shutil.which("symbolic-pr", path=Path(sys.executable).parent), "lsp"]


@pytest_lsp.fixture(scope="module", config=pytest_lsp.ClientServerConfig(server_command=COMMAND))
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(capabilities=types.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


def open_text(client, uri, text, language="markdown"):
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, language, 1, text)))


def change(client, uri, version, text):
    document = types.VersionedTextDocumentIdentifier(version, uri)
    whole = types.TextDocumentContentChangeWholeDocument(text)
    client.text_document_did_change(types.DidChangeTextDocumentParams(document, [whole]))


async def published(client, uri):
    client.diagnostics.pop(uri, None)
    async with asyncio.timeout(120):
        while uri not in client.diagnostics:
            await asyncio.sleep(0.01)
    return list(client.diagnostics[uri])


async def hovered(client, uri, line, character):
    params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(line, character))
    found = await client.text_document_hover_async(params)
    return found and found.contents.value


async def test_a_quick_fix_mends_unsaved_text_beyond_the_basic_plane(client, tmp_path):
    uri, line = (tmp_path / "讲义 1.md").as_uri(), "展开😀𝑥得 $$y = (a+b)^2 = a^2 - 2ab + b^2$$ 完"
    open_text(client, uri, f"# One\x0c\u2028\r\n\r\n{line}\r\n")
    (error,) = await published(client, uri)
    assert (error.severity, error.code, error.range.start.line) == (types.DiagnosticSeverity.Error, "wrong-step", 2)
    document = types.TextDocumentIdentifier(uri)
    asked = types.CodeActionParams(document, error.range, types.CodeActionContext([error]))
    (action,) = await client.text_document_code_action_async(asked)
    (edit,), units = action.edit.changes[uri], line.encode("utf-16-le")
    before, after = units[: 2 * edit.range.start.character], units[2 * edit.range.end.character :]
    mended = before.decode("utf-16-le") + edit.new_text + after.decode("utf-16-le")
    assert mended.replace(" ", "") == line.replace("-", "+").replace(" ", "")
    assert "**refuted**" in (explained := await hovered(client, uri, 2, error.range.end.character - 1))
    assert "Counterexample" in explained

    change(client, uri, 2, mended)
    assert await published(client, uri) == []
    assert "**proved**" in await hovered(client, uri, 0, error.range.end.character - 1)
    assert await hovered(client, uri, 0, 1) is None


async def test_only_the_last_of_many_edits_is_answered_and_closing_clears_it(client):
    uri = "untitled:Untitled-1"
    open_text(client, uri, "\n".join(f"$$y = (a+{n})^2 = a^2 + {2 * n}a + {n * n}$$" for n in range(1, 20)))
    for version in range(2, 9):
        change(client, uri, version, "\n" * version + "$$2 + 2 = 5$$")
    assert [error.range.start.line for error in await published(client, uri)] == [8]
    client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
    assert await published(client, uri) == []


async def test_it_follows_the_settings_and_the_macros_of_the_course(client, tmp_path):
    uri, macros = (tmp_path / "week/notes.md").as_uri(), tmp_path / "macros.tex"
    open_text(client, uri, r"$$2 + 2 = \four$$")
    assert await published(client, uri) == []
    (tmp_path / "symbolic-pr.toml").write_text("macros = 'macros.tex'")
    (failure,) = await published(client, uri)
    assert "macros.tex" in failure.message
    macros.write_text(r"\def\four{5}")
    assert [error.code for error in await published(client, uri)] == ["wrong-number"]


async def test_an_unsaved_input_counts(client, tmp_path):
    (tmp_path / "own.tex").write_text(r"\def\four{4}")
    uri = (tmp_path / "main.tex").as_uri()
    open_text(client, uri, r"\input{own} \[2 + 2 = \four\]", "latex")
    assert await published(client, uri) == []
    open_text(client, (tmp_path / "own.tex").as_uri(), r"\def\four{5}", "latex")
    assert [error.code for error in await published(client, uri)] == ["wrong-number"]


async def test_a_result_stands_until_its_text_or_macros_change(tmp_path):
    (tmp_path / "own.tex").write_text(r"\def\k{1}")
    (main := tmp_path / "main.tex").write_text(r"\input{own} $\k$")
    remembered, result = Remembered(), check_text("$x$")
    remembered.keep(read_course([main]).files[0], result)
    assert remembered.result(read_course([main]).files[0]) is result
    for unsaved in ({main: "$y$"}, {tmp_path / "own.tex": r"\def\k{2}"}):
        assert remembered.result(read_course([main], unsaved).files[0]) is None
