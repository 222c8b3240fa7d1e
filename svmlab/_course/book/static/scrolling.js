// What scrolls sideways must take the focus, or a keyboard cannot reach its far end.
// It is also marked as cut, so that a formula can say so.
const SCROLLERS =
  "article :is(div.math, mjx-container[display], pre, .output, .pst-scrollable-table-container)";

export async function markScrollers() {
  if (document.readyState !== "complete") {
    await new Promise((resolve) => addEventListener("load", resolve));
  }
  await window.MathJax?.startup?.promise;
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const hidden = target.scrollWidth - target.clientWidth;
      if (hidden > 0) target.tabIndex = 0;
      target.classList.toggle("svmlab-cut", hidden > 2);
    }
  });
  document.querySelectorAll(SCROLLERS).forEach((scroller) => observer.observe(scroller));
}
