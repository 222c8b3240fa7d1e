import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from svmlab._cli import main
from svmlab._course import errors
from tests.course.support import write_tree


def all_commands(command=main, path=()):
    yield pytest.param(command, path, id=" ".join(("svmlab", *path)))
    for name, child in getattr(command, "commands", {}).items():
        yield from all_commands(child, (*path, name))


def complaint(*arguments):
    """The one line that a refused command prints."""
    result = CliRunner().invoke(main, arguments, prog_name="svmlab", catch_exceptions=False)
    assert result.exit_code != 0
    (line,) = [line for line in result.output.splitlines() if line.startswith("Error: ")]
    return line


@pytest.fixture
def in_course(tmp_path, monkeypatch):
    files = {f"assignments/source/{n}/{n}.ipynb": "{}" for n in ("ps1-duality", "ps2-dual-svm")}
    files |= {"assignments/source/draft/Untitled.ipynb": "{}", "book/ada.ipynb": "{}"}
    write_tree(tmp_path, {"_toc.yml": "", "book/deep/page.md": "", **files})
    monkeypatch.chdir(tmp_path / "book" / "deep")


@pytest.mark.parametrize(("command", "path"), list(all_commands()))
def test_help_explains_every_command_and_option(command, path):
    result = CliRunner().invoke(main, [*path, "--help"], terminal_width=78)
    assert result.exit_code == 0
    assert command.help.splitlines()[0].split()[0] in result.output
    assert all(option.help for option in command.params if isinstance(option, click.Option))
    assert not any(line.endswith("...") for line in result.output.splitlines()[1:])


def test_help_loads_nothing_heavy():
    script = "import sys, svmlab._cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"numpy", "nbformat", "nbgrader", "rich", "sphinx", "matplotlib", "sklearn", "jinja2"}
    assert not heavy & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("asignments", "did you mean assignments?"),
        ("grade ps1", "did you mean svmlab assignments grade?"),
        ("book zzz", "choose from build, serve."),
        ("assignments grade ps2", "did you mean ps2-dual-svm?"),
        ("assignments grade PS1_Duality", "did you mean ps1-duality?"),
        ("assignments release ps2-dual-smv", "did you mean ps2-dual-svm?"),
        ("assignments release assignments/source/ps1-duality/", "did you mean ps1-duality?"),
        ("assignments grade ps1-duality.ipynb", "did you mean ps1-duality?"),
        ("assignments release draft", "the name of its folder"),
        ("assignments grade --from a.zip", "'NAME': write it as in svmlab assignments grade ps2"),
        ("assignments grade ps1-duality a.zip", "ps2-dual-svm --from submissions.zip"),
        ("assignments export ps1-duality --to a.csv", "export --assignment ps2-dual-svm --to"),
        ("init", "write it as in svmlab init my-course"),
        ("assignments grade ps1-duality --from ../ada.ipynb", "is one notebook"),
        ("assignments grade ps1-duality --from gone.zip", "no file or folder gone.zip"),
        ("assignments grade ps1-duality --timeout nan", "seconds above 0"),
        ("assignments grade ps1-duality --jobs 0", "--jobs"),
        ("assignments validate gone.ipynb", "gone.ipynb"),
        ("assignments feedback", "first run svmlab assignments grade"),
        ("assignments export --to a.csv", "first run svmlab assignments grade"),
        ("assignments export --to a.csv --format canvas", "Add --roster"),
        ("assignments export --to a.csv --roster gone.csv", "no file gone.csv"),
        ("assignments export --to a.csv --roster page.md --format csv", "takes no --roster"),
        ("init page.md", "is a file"),
        ("init page.md/below", "Cannot use page.md"),
    ],
)
def test_a_slip_gets_one_sentence(in_course, arguments, advice):
    assert advice in complaint(*arguments.split())


def test_a_name_that_the_terminal_cannot_show_is_spelt_out(tmp_path):
    result = CliRunner(charset="cp1252").invoke(main, ["init", str(tmp_path / "王")])
    assert result.exit_code == 0
    assert r"\u738b" in result.output


@pytest.mark.parametrize("command", ["book build", "assignments release", "assignments grade x"])
def test_outside_a_course(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert "svmlab init DIR" in complaint(*command.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("absent", "command", "extra"),
    [
        ("nbgrader", "demo", "course"),
        ("nbgrader", "assignments export --to a.csv", "course"),
        ("jupyter_book", "book build", "course"),
        ("distributed", "assignments grade ps1-duality --scheduler tcp://127.0.0.1:1", "cluster"),
    ],
)
def test_a_missing_extra_is_named(in_course, monkeypatch, absent, command, extra):
    monkeypatch.setattr(errors, "find_spec", lambda module: module != absent)
    assert f"svmlab[{extra}]" in complaint(*command.split())
