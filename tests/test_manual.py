import re

import pytest

import manual
from cluster.cli.main import main
from solve import kinds


@pytest.mark.parametrize("page", sorted(set(manual.PAGES) - set(manual.NEEDING_SERVERS)))
def test_the_examples_run(page, tmp_path):
    manual.run_examples(page, tmp_path)


def test_the_commands_for_other_machines_parse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parts").mkdir()
    script = "".join(block for page in manual.PAGES for block in manual.blocks_of(page, "bash")).replace("\\\n", "")
    commands = re.findall(r"^pdbgen (.*)", script, re.MULTILINE)
    assert commands
    for command in commands:
        manual.parse(command)


def test_every_link_leads_somewhere_and_every_page_is_in_the_readme():
    readme = manual.ROOT / "README.md"
    for page in (readme, *(manual.ROOT / "docs").glob("*.md")):
        assert page == readme or f"(docs/{page.name})" in readme.read_text()
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / (name or page.name)
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (page, anchor)


def test_a_new_kind_needs_only_its_line_in_the_table(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(manual.ROOT / "examples")
    monkeypatch.setattr(kinds, "_FAMILIES", [*kinds._FAMILIES, kinds.Family(("jugs",), "jugs")])
    monkeypatch.chdir(tmp_path)
    assert main(["generate", "jugs", "--count", "20", "--seed", "1"]) == 0
    (tmp_path / "jugs.jsonl").write_text(capsys.readouterr().out + '{"id": "film", "sizes": [3, 5], "want": 4}')
    for command in (
        "solve jugs jugs.jsonl --show --out r.csv",
        "check jugs jugs.jsonl --results r.csv",
        "report r.csv",
    ):
        assert main(command.split()) == 0
    assert "film: solved, cost 6" in capsys.readouterr().out and "pour-" in (tmp_path / "report.html").read_text()
