"""Give the search page readable excerpts."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def add_excerpts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if page == "search":
        app.add_js_file("svmlab/search.js", loading_method="defer")
        # The excerpts hold formulas, and Sphinx loads MathJax only on the pages listed here.
        app.env.get_domain("math").data["has_equations"][page] = True


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", add_excerpts, priority=400)
