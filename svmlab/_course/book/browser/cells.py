"""Run a cell that the reader has edited."""

import ast
import linecache
import sys
from traceback import TracebackException
from typing import NoReturn

_FILENAME = "<cell>"


def run(source: str) -> bool:
    """Print what a notebook would show, and say whether the cell ran to its end."""
    linecache.cache[_FILENAME] = (len(source), None, source.splitlines(keepends=True), _FILENAME)
    try:
        _execute(source)
    except BaseException as error:  # Not even SystemExit may end the interpreter.
        _report(error)
        return False
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return True


def _execute(source: str) -> None:
    statements = ast.parse(source, _FILENAME).body
    namespace = {"__name__": "__main__", "input": _refuse_input}
    shown = [statements.pop()] if statements and isinstance(statements[-1], ast.Expr) else []
    exec(compile(ast.Module(statements, []), _FILENAME, "exec"), namespace)
    if shown:
        exec(compile(ast.Interactive(shown), _FILENAME, "single"), namespace)


def _refuse_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("A cell in the browser cannot ask for input, so put the value in the code.")


def _keep_the_readers_lines(report: TracebackException) -> None:
    report.stack[:] = [frame for frame in report.stack if frame.filename == _FILENAME]
    for earlier in filter(None, [report.__cause__, report.__context__]):
        _keep_the_readers_lines(earlier)


def _report(error: BaseException) -> None:
    report = TracebackException.from_exception(error)
    _keep_the_readers_lines(report)
    report.print()
    if isinstance(error, ModuleNotFoundError):
        print(
            "\nThe browser has NumPy and the part of svmlab that needs nothing else, such as "
            'solve_dual(..., solver="smo"). For the rest, download the chapter as a notebook.',
            file=sys.stderr,
        )
