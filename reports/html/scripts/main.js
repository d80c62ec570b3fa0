// Joins the parts to the page's events.

const viewLinks = document.querySelectorAll("nav a");
const drawnFor = new Map();

/** Shows what the address names. `openedBy` is the link or the grid that led there, if any did. */
function showRoute(openedBy) {
  const before = {
    wasOpen: !panel.hidden,
    hadFocus: route.view && document.activeElement,
    openedBy,
  };
  enlarged.close();
  readRoute();
  const view = views[route.view];
  if (view.section.contains(openedBy ?? null)) opener = openedBy;
  keepingInPlace(opener, () => {
    showFrame();
    drawPanel();
    drawView();
    view.follow?.(openedBy);
  });
  const link = markOpenLinks(view);
  if (link && !view.follow && !isShown(opener)) {
    opener = link;
    link.scrollIntoView({ block: "center" });
  }
  moveFocus(before);
  writeAddress();
}

function showFrame() {
  byId("quiz").checked = route.quiz;
  root.classList.toggle("quiz", route.quiz);
  for (const link of viewLinks) {
    const { view } = link.dataset;
    link.href = linkTo({ view });
    link.setAttribute("aria-current", view === route.view ? "page" : "false");
    views[view].section.hidden = view !== route.view;
  }
}

/** Builds the open view, unless it is built for these filters already. */
function drawView() {
  const view = views[route.view];
  const size = view === views.matrix && [innerWidth, innerHeight, root.className];
  const state = JSON.stringify([{ ...filters(), at: "" }, size]);
  if (drawnFor.get(view) !== state) view.draw?.();
  drawnFor.set(view, state);
}

function applyFilters() {
  const view = views[route.view];
  drawView();
  view.follow?.();
  markOpenLinks(view);
  writeAddress();
}

function adaptToSize() {
  if (route.view === "matrix") applyFilters();
  document.querySelector("main").inert = panelCoversView();
}

/** Shows the button that clears a view's filters, if any is set. */
function showClearButton({ form }) {
  form.querySelector(".clear").hidden = Object.keys(filters()).every((name) => name === "order");
}

const isForNewTab = (event) => event.ctrlKey || event.metaKey || event.shiftKey;

function onClick(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.defaultPrevented || isForNewTab(event)) return;
  event.preventDefault();
  go(link.getAttribute("href"), link);
}

addEventListener("click", onClick);
addEventListener("hashchange", () => showRoute());
addEventListener("resize", adaptToSize);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !panel.hidden && !enlarged.open) go(linkTo());
});

for (const { form, defaults } of Object.values(views).filter((view) => view.form)) {
  form.addEventListener("input", applyFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.querySelector(".clear")?.addEventListener("click", () => {
    for (const [name, value] of defaults) form.elements[name].value = value;
    form.querySelector("input").focus();
    applyFilters();
  });
}

root.classList.add("scripted");
showRoute();
