// Joins the parts to the page's events.

const root = document.documentElement;
const viewLinks = document.querySelectorAll("nav a");

function showRoute() {
  const focusWasInPanel = panel.contains(document.activeElement);
  readRoute();
  byId("quiz").checked = route.quiz;
  root.classList.toggle("quiz", route.quiz);
  lockSpoilingOptions(route.quiz);
  for (const link of viewLinks) {
    const { view } = link.dataset;
    link.href = linkTo({ view });
    link.setAttribute("aria-current", view === route.view ? "page" : "false");
    byId(view).hidden = view !== route.view;
  }
  drawPanel();
  if (route.view === "matrix") {
    layOutGrid();
    followRoute();
  }
  if (route.view === "source") showMutantInSource();
  if (focusWasInPanel) (panel.hidden ? gridBox : panel).focus();
}

function layOutIfShown() {
  if (route.view === "matrix") layOutGrid();
}

function onPageKey(event) {
  if (event.key === "Escape" && !panel.hidden) location.hash = linkTo();
}

addEventListener("hashchange", showRoute);
addEventListener("keydown", onPageKey);
addEventListener("beforeprint", () => route.view === "matrix" && printGrid());
addEventListener("afterprint", () => fill(byId("printed-grid")));
addEventListener("resize", layOutIfShown);

byId("controls").addEventListener("input", layOutGrid);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
gridBox.addEventListener("scroll", drawGrid);
gridBox.addEventListener("keydown", onGridKey);
gridBox.addEventListener("pointerover", linkCell);
gridBox.addEventListener("click", onGridClick);
// The cells come and go as the grid scrolls, so it is the grid that holds the focus.
gridBox.addEventListener("focusin", () => gridBox.focus({ preventScroll: true }));
sourceFile.addEventListener("input", drawSource);
sourceShown.addEventListener("input", drawSource);

byId("quiz").addEventListener("input", ({ target }) => {
  location.hash = linkTo({ view: "matrix", quiz: target.checked });
});
byId("projector").addEventListener("input", ({ target }) => {
  root.classList.toggle("projector", target.checked);
  layOutIfShown();
});
byId("dark").addEventListener("input", ({ target }) => {
  root.dataset.theme = target.checked ? "dark" : "light";
});

byId("dark").checked = matchMedia("(prefers-color-scheme: dark)").matches;
if (mutants.some((mutant) => !mutant.named)) controls.grouping.value = "function";
root.classList.add("scripted");
listSourceFiles();
showRoute();
