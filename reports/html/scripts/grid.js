// The matrix on screen and on paper. Only the cells near the view exist, however many there are.

const BLOCK = 4; // The window moves by this many rows or columns at a time.
const PRINTED = { rem: 11, width: 700, mostCells: 30_000 };

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const gridBox = byId("grid");
const cursor = { row: 0, column: 0 };
let axes, sizes, builtWindow;

/** Lays the matrix out again, after the controls, the quiz mode or the window's size changed. */
function layOutGrid() {
  axes = chooseAxes();
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  sizes = measure(axes, rem, gridBox.clientWidth);
  cursor.row = clamp(cursor.row, -1, axes.rows.length - 1);
  cursor.column = clamp(cursor.column, -1, axes.columns.length - 1);
  gridBox.setAttribute("aria-rowcount", axes.rows.length + 1);
  gridBox.setAttribute("aria-colcount", axes.columns.length + 1);
  byId("shown").textContent =
    `Showing ${figure(axes.rows.length)} of ${figure(properties.length)} properties and ` +
    `${figure(axes.mutantCount)} of ${figure(mutants.length)} mutants.`;
  fill(byId("legend"), legend());
  builtWindow = undefined;
  drawGrid();
}

function drawGrid() {
  if (!axes.rows.length || !axes.columns.length) {
    fill(gridBox, element("p", { class: "nothing" }, "There is nothing to show."));
    gridBox.removeAttribute("aria-activedescendant");
    return;
  }
  const shown = {
    rows: inWindow(gridBox.scrollTop, gridBox.clientHeight, sizes.row, axes.rows),
    columns: inWindow(gridBox.scrollLeft, gridBox.clientWidth, sizes.column, axes.columns),
  };
  if (JSON.stringify(shown) !== builtWindow) {
    builtWindow = JSON.stringify(shown);
    gridBox.replaceChildren(buildTable(axes, sizes, shown, true));
  }
  markCursor();
}

function inWindow(scrolled, extent, size, all) {
  const length = Math.ceil(extent / size) + 2 * BLOCK;
  const start = Math.floor(scrolled / size / BLOCK - 0.5) * BLOCK;
  const first = clamp(start, 0, all.length - length);
  return range(first, Math.min(first + length, all.length));
}

function legend() {
  const entry = (sign, word, title) => element("li", { title }, sign, word);
  if (axes.grouping === "totals") {
    return element("li", {}, "A number is how many of a function's mutants the property killed.");
  }
  const outcomes = new Set(route.quiz ? ["hidden", "killed", "crashed", "timeout"] : ["killed"]);
  const statuses = new Set();
  for (const mutant of route.quiz ? [] : mutants) {
    for (const cell of Object.values(mutant.cells)) outcomes.add(cell.outcome);
    if (!isCaught(mutant)) statuses.add(mutant.status);
  }
  outcomes.add("passed").add("absent");
  return [
    Object.entries(OUTCOMES)
      .filter(([outcome]) => outcomes.has(outcome))
      .map(([outcome, { word, means }]) => entry(outcomeSign(outcome), word, means)),
    [...statuses].map((status) => entry(statusSign(status), `mutant ${data.statusWords[status]}`)),
  ];
}

// The cursor.

function markCursor() {
  const { row, column } = cursor;
  const marks = {
    cursor: [cellId(row, column)],
    "in-line": [cellId(row, -1), cellId(-1, column)],
  };
  for (const [mark, ids] of Object.entries(marks)) {
    for (const node of gridBox.querySelectorAll(`.${mark}`)) node.classList.remove(mark);
    for (const id of ids) byId(id)?.classList.add(mark);
  }
  gridBox.setAttribute("aria-activedescendant", cellId(row, column));
}

function moveCursor(row, column) {
  cursor.row = clamp(row, -1, axes.rows.length - 1);
  cursor.column = clamp(column, cursor.row < 0 ? 0 : -1, axes.columns.length - 1);
  const headHeight = gridBox.querySelector("thead")?.offsetHeight ?? 0;
  const keepInView = (scrolled, index, size, room) =>
    index < 0 ? scrolled : clamp(scrolled, (index + 1) * size - room, index * size);
  gridBox.scrollTo(
    keepInView(gridBox.scrollLeft, cursor.column, sizes.column, gridBox.clientWidth - sizes.names),
    keepInView(gridBox.scrollTop, cursor.row, sizes.row, gridBox.clientHeight - headHeight),
  );
  drawGrid();
}

/** Put the cursor on what is open, unless a filter hides that. */
function followRoute() {
  const row = axes.rows.indexOf(route.property);
  const column = axes.columns.findIndex(({ mutant }) => mutant && mutant === route.mutant);
  const filteredOut = (route.property && row < 0) || (route.mutant && column < 0);
  const found = !filteredOut && (row >= 0 || column >= 0);
  gridBox.classList.toggle("has-selection", found);
  if (found) moveCursor(row, column);
}

function onGridKey(event) {
  if (event.altKey) return;
  const { row, column } = cursor;
  const page = Math.floor(gridBox.clientHeight / sizes.row / 2);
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
    gridBox.querySelector(".cursor a")?.click();
  } else return;
  event.preventDefault();
}

/** Gives a cell its link and tooltip, which is put off until it is pointed at or clicked. */
function linkCell({ target }) {
  const [row, column] = positionOf(target);
  const [property, mutant] = [axes.rows[row], axes.columns[column]?.mutant];
  if (!property || !mutant) return;
  const link = byId(cellId(row, column)).firstChild;
  link.href = linkTo({ property, mutant });
  link.title = `${property.name}\n${mutant.name}\n${link.ariaLabel}`;
}

/** Handles a click. A function's total has no details, so it expands into its mutants. */
function onGridClick(event) {
  const [row, total] = positionOf(event.target);
  const group = axes.columns[total]?.mutants;
  if (!group) return linkCell(event);
  controls.grouping.value = "function";
  layOutGrid();
  const column = axes.columns.findIndex(({ mutant }) => mutant === group[0]);
  gridBox.scrollLeft = column * sizes.column;
  moveCursor(row, column);
}

// Printing.

/** Lays the matrix out for printing, with the columns split over as many tables as they need. */
function printGrid() {
  const paper = measure(axes, PRINTED.rem, PRINTED.width);
  const across = Math.floor((PRINTED.width - paper.names - paper.margin) / paper.column);
  const rows = range(0, axes.rows.length);
  const fitting = Math.max(across, Math.floor(PRINTED.mostCells / rows.length));
  const columns = rows.length ? Math.min(axes.columns.length, fitting) : 0;
  const tables = range(0, Math.ceil(columns / across)).map((table) => {
    const shown = { rows, columns: range(table * across, Math.min((table + 1) * across, columns)) };
    return buildTable(axes, paper, shown, false);
  });
  const cut =
    `Only the first ${figure(columns)} of ${figure(axes.columns.length)} columns are printed. ` +
    "Filter the matrix to print others.";
  fill(byId("printed-grid"), columns < axes.columns.length && element("p", {}, cut), tables);
}
