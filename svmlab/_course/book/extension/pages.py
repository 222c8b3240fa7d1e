"""What every HTML page needs: our style and scripts, and none of sphinx-thebe."""

import re
from html import escape
from pathlib import Path
from urllib.parse import quote

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.fileutil import copy_asset
from sphinx_exercise.nodes import solution_node  # type: ignore[import-untyped]

STATIC = Path(__file__).parents[1] / "static"
_PUNCTUATION = re.compile(r"[,.;:?!)]+")
_REDIRECT = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
<link rel="icon" href="data:,">
<script>location.replace("{landing}" + location.hash);</script>
<noscript><meta http-equiv="refresh" content="0; url={landing}"></noscript>
<a href="{landing}">{title}</a>
</html>
"""


def add_static_files(app: Sphinx) -> None:
    if app.builder.format == "html":
        copy_asset(STATIC, Path(app.outdir, "_static", "svmlab"))
        for sheet in ("book", "cells", "playground"):
            app.add_css_file(f"svmlab/{sheet}.css", priority=900)
        app.add_js_file("svmlab/book.js", loading_method="defer")


def default_favicon(app: Sphinx, config: Config) -> None:
    config.html_favicon = config.html_favicon or str(STATIC / "favicon.svg")


def disconnect_sphinx_thebe(app: Sphinx, config: Config) -> None:
    """Jupyter Book always loads it. It points at Binder and a CDN, and throws on every page."""
    for listeners in list(app.events.listeners.values()):
        for listener in list(listeners):
            if listener.handler.__module__ == "sphinx_thebe":
                app.disconnect(listener.id)
    app.registry.css_files[:] = [css for css in app.registry.css_files if "thebe" not in css[0]]


def keep_punctuation_with_formulas(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A browser would let the comma after a formula start the next line."""
    if app.builder.format != "html":
        return
    for formula in list(doctree.findall(nodes.math)):
        line, index = formula.parent, formula.parent.index(formula)
        after = line[index + 1] if index + 1 < len(line) else None
        if isinstance(after, nodes.Text) and (marks := _PUNCTUATION.match(after)):
            together = nodes.inline(
                "", "", formula, nodes.Text(marks[0]), classes=["svmlab-nowrap"]
            )
            line[index : index + 2] = [together, nodes.Text(after[marks.end() :])]


def unlink_folded_solutions(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A click on the title must open the solution, and not jump back to its exercise."""
    if app.builder.format != "html":
        return
    for solution in doctree.findall(solution_node):
        if "dropdown" in solution["classes"]:
            for link in list(solution[0].findall(nodes.reference)):
                link.parent.replace(link, link.children)


def redirect_root(app: Sphinx, error: Exception | None) -> None:
    """Lead from the site's root to the landing page, keeping the token of live mode."""
    if error is None and app.builder.format == "html" and app.config.root_doc != "index":
        landing = quote(f"{app.config.root_doc}.html")
        page = _REDIRECT.format(title=escape(app.config.project), landing=landing)
        Path(app.outdir, "index.html").write_text(page, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("config-inited", default_favicon, priority=400)
    app.connect("config-inited", disconnect_sphinx_thebe)
    app.connect("builder-inited", add_static_files)
    app.connect("doctree-resolved", keep_punctuation_with_formulas)
    app.connect("doctree-resolved", unlink_folded_solutions)
    app.connect("build-finished", redirect_root)
