// Corrections to how the theme behaves.

/** On a phone, the page's contents would go on covering the section that was chosen from them. */
export function closeContentsOnChoice() {
  const drawer = document.querySelector("#pst-secondary-sidebar-modal");
  drawer?.addEventListener("click", ({ target }) => target.closest("a") && drawer.close());
}

/** The theme blurs these buttons when they are pressed, which loses a keyboard's place. */
export function keepFocusOnToggles() {
  for (const toggle of document.querySelectorAll(".theme-switch-button, .primary-toggle")) {
    toggle.addEventListener("keydown", ({ key }) => key === "Enter" && refocus(toggle));
    toggle.addEventListener("keyup", ({ key }) => key === " " && refocus(toggle));
  }
}

function refocus(toggle) {
  setTimeout(() => document.activeElement === document.body && toggle.focus());
}
