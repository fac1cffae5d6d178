"""The code in the README and the manual runs, and their links lead somewhere."""

import re
import shutil
from pathlib import Path

import matplotlib
import pytest

from tests.cli.commands import pyhoma

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


WALK_THROUGH = ROOT / "docs/walk-through.md"
EXAMPLES = [page for page in PAGES if blocks(page, "python") and page != WALK_THROUGH]


def name(page):
    return page.name


@pytest.mark.parametrize("page", EXAMPLES, ids=name)
def test_python_examples_run(page, r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
    assert "pyhoma" in names or "session" in names


@pytest.mark.xdist_group("demo")
def test_the_walk_through_runs_and_gives_the_figures_it_quotes(demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo / "data", "demo/data")
    exec(compile("\n".join(blocks(WALK_THROUGH, "python")), WALK_THROUGH, "exec"), {})
    printed, page = capsys.readouterr().out, WALK_THROUGH.read_text("utf-8")
    for quoted in ("5 of 39 features", "predict 19.2%", "34.7%", "accounts for 55%", "AUC is 0.83",
                   "26 of 39 features", " is 1.85"):  # fmt: skip
        assert quoted in printed and quoted in page
    [command] = blocks(WALK_THROUGH, "sh")
    assert pyhoma(command.removeprefix("pyhoma ")) == 0


@pytest.mark.xdist_group("demo")
def test_commands_run(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo, "demo")
    pages = [ROOT / "README.md", ROOT / "docs/commands.md", ROOT / "docs/verify.md"]
    Path("study.toml").write_text(*blocks(pages[1], "toml"))
    script = "".join(block for page in pages for block in blocks(page, "sh")).replace("\\\n", "")
    lines = dict.fromkeys(re.findall(r"^pyhoma (.*)", script, re.M))
    assert lines
    for line in lines:
        assert pyhoma(line) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
