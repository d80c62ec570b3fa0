// Keeps the reader's place and the keyboard's focus as the details open and close.

// What opened the details, which gets the focus back.
let opener;

const panelCoversView = () => !panel.hidden && panel.offsetWidth >= workspace.offsetWidth;

/** Marks the rows and cards of what is open. Returns the first one's link. */
function markOpenLinks({ section }) {
  for (const node of section.querySelectorAll(".is-open")) node.classList.remove("is-open");
  const links = ["mutant", "property"].flatMap((kind) =>
    route[kind] ? [...section.querySelectorAll(`[data-${kind}="${route[kind].index}"]`)] : [],
  );
  for (const link of links) (link.closest("#ranking tr, .card") ?? link).classList.add("is-open");
  return links.find(isShown);
}

/** Runs `change`, and then scrolls so that the node is as high on the screen as it was. */
function keepingInPlace(node, change) {
  const top = isShown(node) ? node.getBoundingClientRect().top : undefined;
  change();
  if (top === undefined || !isShown(node) || node === gridBox) return;
  node.closest("#listing, .prose")?.scrollBy(0, node.getBoundingClientRect().top - top);
}

/** The focus goes into the details when they open, and back to where it was when they close. */
function moveFocus({ wasOpen, hadFocus, openedBy }) {
  const { section } = views[route.view];
  document.querySelector("main").inert = panelCoversView();
  if (openedBy?.closest("header")) return;
  if (!panel.hidden) return panel.focus({ preventScroll: true });
  if (wasOpen && isShown(opener)) opener.focus({ preventScroll: true });
  else if (hadFocus && (wasOpen || !isShown(hadFocus))) {
    (section.querySelector("#grid, #listing") ?? section).focus({ preventScroll: true });
  }
}

// The first click of a double click may put something else under the pointer. The second is dropped.
let firstClickOpened = false;

function dropSecondClick(event) {
  if (event.detail <= 1) firstClickOpened = false;
  else if (firstClickOpened) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("mousedown", dropSecondClick, true);
addEventListener("click", dropSecondClick, true);
