// The matrix on screen. Only the cells near the view exist, however many there are.

const BLOCK = 4; // The window moves by this many rows or columns at a time.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const gridBox = byId("grid");
const shortScreen = matchMedia("screen and (max-height: 30rem) and (orientation: landscape)");
const cursor = { row: 0, column: 0 };
let axes, layout, builtWindow;

/** Lays the matrix out again, after the controls, the quiz or the window's size changed. */
function layOutGrid() {
  const before = axes;
  axes = chooseAxes();
  layout = fittingLayout();
  if (before) keepCursorOn(before.rows[cursor.row], before.columns[cursor.column]?.mutant);
  gridBox.setAttribute("aria-rowcount", axes.rows.length + 2);
  gridBox.setAttribute("aria-colcount", axes.columns.length + 1);
  byId("shown").textContent =
    `Showing ${figure(axes.rows.length)} of ${figure(properties.length)} properties and ` +
    `${figure(axes.chosen.length)} of ${figure(mutants.length)} mutants.`;
  drawLegends();
  builtWindow = undefined;
  drawGrid();
}

/** A matrix that fits beside the details leaves their place to the guide. Others take it all. */
function fittingLayout() {
  const { section } = views.matrix;
  const style = getComputedStyle(document.documentElement);
  const scrollbar = gridBox.offsetWidth - gridBox.clientWidth;
  const whole = section.clientWidth - parseFloat(getComputedStyle(gridBox).marginLeft) - scrollbar;
  const side = Math.ceil(section.clientWidth * parseFloat(style.getPropertyValue("--side")));
  const box = { rem: parseFloat(style.fontSize), isShort: shortScreen.matches };
  const beside = measure(axes, { ...box, width: whole - side });
  const isBeside = side > 0 && (beside.fits || box.isShort);
  section.classList.toggle("beside", isBeside);
  return isBeside ? beside : measure(axes, { ...box, width: whole });
}

function drawGrid() {
  if (!axes.rows.length || !axes.columns.length) {
    fill(gridBox, element("p", { class: "nothing" }, "There is nothing to show."));
    gridBox.removeAttribute("aria-activedescendant");
    return;
  }
  const { row, column } = layout.lengths;
  const shown = {
    rows: inWindow(gridBox.scrollTop, innerHeight, row, axes.rows),
    columns: inWindow(gridBox.scrollLeft, innerWidth - layout.lengths.names, column, axes.columns),
  };
  if (JSON.stringify(shown) !== builtWindow) {
    builtWindow = JSON.stringify(shown);
    gridBox.replaceChildren(buildTable(axes, layout, shown, true));
  }
  markCells();
}

function inWindow(scrolled, extent, size, all) {
  const length = Math.ceil(extent / size) + 2 * BLOCK;
  const start = Math.floor(scrolled / size / BLOCK - 0.5) * BLOCK;
  const first = clamp(start, 0, all.length - length);
  return range(first, Math.min(first + length, all.length));
}

// The legends: a short one under the matrix, and one with meanings in the guide.

const outcomesInRun = new Set(["killed", "passed", "absent", ...data.cells.map((c) => c.outcome)]);
if (mutants.some((mutant) => mutant.runBy)) outcomesInRun.add("imported");
if (mutants.some(({ passedOdds }) => Object.values(passedOdds ?? {}).some((odds) => odds.caught))) {
  outcomesInRun.add("lucky");
}

function drawLegends() {
  const inQuiz = ["killed", "crashed", "timeout", "passed", "absent", "hidden"];
  const outcomes = Object.entries(OUTCOMES).filter(([outcome]) =>
    route.quiz ? inQuiz.includes(outcome) : outcomesInRun.has(outcome),
  );
  const short = outcomes.map(([outcome, { word, means }]) =>
    element("li", { title: means }, outcomeSign(outcome), word),
  );
  const long = outcomes.map(([outcome, { word, means }]) =>
    element("li", {}, outcomeSign(outcome), element("b", {}, word), element("span", {}, means)),
  );
  const hasNoCount = (mutant) => !data.judgesProperties || !(mutant.catchers || mutant.survives);
  const statuses = new Set(route.quiz ? [] : mutants.filter(hasNoCount).map((m) => m.status));
  const statusEntry = (status) =>
    element("li", {}, statusSign(status), `mutant ${data.statusWords[status]}`);
  const totals =
    axes.grouping === "totals" &&
    element("li", {}, "A number is how many of a function's mutants the property killed.");
  fill(byId("legend"), totals || [short, [...statuses].map(statusEntry)]);
  fill(byId("meanings"), long);
}

// The open cell, and the keyboard's cursor.

/** Where the open cell, row or column is now. Undefined if nothing is open or a filter hides it. */
function openPosition() {
  const { property, mutant } = route;
  const row = axes.rows.indexOf(property);
  const column = mutant ? axes.columns.findIndex((each) => each.mutant === mutant) : NAMES;
  if (!(property || mutant) || (property && row < 0) || (mutant && column < 0)) return undefined;
  return { row: property ? row : HEADINGS, column };
}

function markCells() {
  const open = openPosition();
  const marks = {
    cursor: [cellId(cursor.row, cursor.column)],
    open: open ? [cellId(open.row, open.column)] : [],
    "in-line": open ? [cellId(open.row, NAMES), cellId(HEADINGS, open.column)] : [],
  };
  for (const [mark, ids] of Object.entries(marks)) {
    for (const node of gridBox.querySelectorAll(`.${mark}`)) node.classList.remove(mark);
    for (const id of ids) byId(id)?.classList.add(mark);
  }
  gridBox.setAttribute("aria-activedescendant", marks.cursor[0]);
}

function placeCursor(row, column) {
  cursor.row = clamp(row, HEADINGS, axes.rows.length - 1);
  cursor.column = clamp(column, cursor.row < 0 ? 0 : NAMES, axes.columns.length - 1);
}

/** After a sort or a filter, the cursor stays with its property and its mutant. */
function keepCursorOn(property, mutant) {
  const row = property ? Math.max(axes.rows.indexOf(property), 0) : cursor.row;
  const column = mutant ? axes.columns.findIndex((each) => each.mutant === mutant) : undefined;
  placeCursor(row, column === undefined ? cursor.column : Math.max(column, 0));
}

function moveCursor(row, column) {
  placeCursor(row, column);
  workspace.classList.remove("panel-on-left");
  const { lengths } = layout;
  const down = gridBox.clientHeight - (gridBox.querySelector("thead")?.offsetHeight ?? 0);
  const keepInView = (scrolled, index, size, room) =>
    index < 0 ? scrolled : Math.min(Math.max(scrolled, (index + 1) * size - room), index * size);
  const across = gridBox.clientWidth - lengths.names;
  gridBox.scrollTo(
    keepInView(gridBox.scrollLeft, cursor.column, lengths.column, across),
    keepInView(gridBox.scrollTop, cursor.row, lengths.row, down),
  );
  drawGrid();
}

/** Brings what is open into view. If it was opened in the matrix itself, nothing scrolls. */
function followInGrid(openedBy) {
  const open = openPosition();
  if (!open) workspace.classList.remove("panel-on-left");
  if (open && openedBy !== gridBox) moveCursor(open.row, open.column);
  else drawGrid();
}

function onGridKey(event) {
  if (event.altKey) return;
  const { row, column } = cursor;
  const page = Math.floor(gridBox.clientHeight / layout.lengths.row / 2);
  const far = event.ctrlKey || event.metaKey;
  const jumps = {
    PageUp: [Math.max(row - page, 0), column],
    PageDown: [row + page, column],
    Home: [far ? 0 : row, 0],
    End: [far ? Infinity : row, Infinity],
  };
  if (event.key in ARROWS) moveCursor(row + ARROWS[event.key][0], column + ARROWS[event.key][1]);
  else if (event.key in jumps) moveCursor(...jumps[event.key]);
  else if (event.key === "Enter" || event.key === " ") {
    moveCursor(row, column);
    if (axes.rows.length && axes.columns.length) openAtCursor();
  } else return;
  event.preventDefault();
}

function onGridClick(event) {
  const [row, column] = positionOf(event.target);
  if (row === undefined || isForNewTab(event)) return;
  event.preventDefault();
  placeCursor(row, column);
  openAtCursor();
}

function openAtCursor() {
  const { row, column } = cursor;
  const { mutant, mutants: group } = axes.columns[column] ?? {};
  if (group) return expandFunction(group);
  const property = axes.rows[row];
  if (route.quiz && mutant && row !== HEADINGS) {
    if (property) reveal(property, mutant);
    else revealedTotals.add(mutant);
    layOutGrid();
  }
  // The details open on the left if they would cover the cell on the right.
  const { left } = byId(cellId(row, column)).getBoundingClientRect();
  const isCovered = left + layout.lengths.column > views.matrix.form.getBoundingClientRect().right;
  if (panel.hidden) workspace.classList.toggle("panel-on-left", isCovered && column >= 0);
  go(linkTo({ property, mutant }), gridBox);
}

/** A function's total has no details, so it expands into its mutants. */
function expandFunction(group) {
  controls.grouping.value = "function";
  writeAddress();
  layOutGrid();
  const column = axes.columns.findIndex(({ mutant }) => mutant === group[0]);
  gridBox.scrollLeft = column * layout.lengths.column;
  moveCursor(cursor.row, column);
}

/** Gives a cell its link and tooltip, which is put off until it is pointed at. */
function linkCell({ target }) {
  const [row, column] = positionOf(target);
  const [property, mutant] = [axes.rows[row], axes.columns[column]?.mutant];
  if (!property || !mutant) return;
  const link = byId(cellId(row, column)).firstChild;
  link.href = linkTo({ property, mutant });
  link.title = `${property.name}\n${mutant.name}\n${link.ariaLabel}`;
}

gridBox.addEventListener("scroll", drawGrid);
gridBox.addEventListener("keydown", onGridKey);
gridBox.addEventListener("pointerover", linkCell);
gridBox.addEventListener("click", onGridClick);
// The cells come and go as the grid scrolls, so it is the grid that holds the focus.
gridBox.addEventListener("focusin", () => gridBox.focus({ preventScroll: true }));

byId("arrange").addEventListener("click", ({ currentTarget: button }) => {
  const isOpen = button.ariaExpanded === "true";
  button.ariaExpanded = String(!isOpen);
  byId("arrangement").hidden = isOpen;
});

Object.assign(views.matrix, { draw: layOutGrid, follow: followInGrid });
