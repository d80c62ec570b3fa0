// Builds the visible part of the matrix as a table. Blank space stands in for the rest.
//
// Row -1 holds the mutants' names, and column -1 the properties'.

const cellId = (row, column) => `cell_${row}_${column}`;
const positionOf = (node) => node?.closest("[id^=cell_]")?.id.split("_").slice(1).map(Number) ?? [];

/** Works out the table's sizes in pixels. With few columns the cells are larger, to suit slides. */
function measure({ rows, columns, grouping }, rem, width) {
  const character = 0.49 * rem;
  const longest = (items, most) =>
    clamp(items.reduce((length, item) => Math.max(length, item.name.length), 0), 8, most);
  const roomy = columns.length <= 12 || grouping === "totals";
  const slant = longest(columns, 30) * character;
  return {
    row: Math.round(1.625 * rem),
    column: Math.round((roomy ? 2.5 : 1.625) * rem),
    names: Math.round(Math.min(Math.max(longest(rows, 48), 16) * character + 3.5 * rem, width / 2)),
    slant,
    labels: Math.round(0.72 * slant + 1.25 * rem),
    margin: Math.round(Math.max(0.72 * slant, 9 * rem)),
  };
}

/** Builds the rows and columns whose indices are in `shown`. `spaced` keeps room for the rest. */
function buildTable(axes, sizes, shown, spaced) {
  const around = (indices, all, size) =>
    spaced ? [indices[0] * size, (all.length - indices.at(-1) - 1) * size] : [0, 0];
  const [above, below] = around(shown.rows, axes.rows, sizes.row);
  const [before, after] = around(shown.columns, axes.columns, sizes.column);
  const widths = [
    sizes.names,
    before,
    ...shown.columns.map(() => sizes.column),
    after + sizes.margin,
  ];
  const lengths = Object.entries(sizes).map(([name, size]) => `--${name}: ${size}px;`);
  const style = `width: ${widths.reduce((sum, width) => sum + width)}px; ${lengths.join(" ")}`;
  const gap = (height) => element("tr", { style: `height: ${height}px`, "aria-hidden": "true" });
  return element(
    "table",
    { class: "matrix", role: "presentation", style },
    element("colgroup", {}, widths.map((width) => element("col", { style: `width: ${width}px` }))),
    element("thead", {}, headRows(axes, shown.columns)),
    element(
      "tbody",
      {},
      gap(above),
      shown.rows.map((row) => bodyRow(axes, row, shown.columns)),
      gap(below),
    ),
  );
}

function tableRow(attributes, header, cells, ...margin) {
  const blank = (...content) => element("td", { class: "blank", "aria-hidden": "true" }, content);
  return element("tr", attributes, header, blank(), cells, blank(margin));
}

function headRows(axes, shown) {
  const columns = shown.map((index) => axes.columns[index]);
  const corner = (...content) => element("th", { class: "corner" }, element("div", {}, content));
  const aside = (name) => ({ class: name, "aria-hidden": "true" });
  const totals = axes.grouping === "totals";
  return [
    tableRow(
      { class: "labels", role: "row", "aria-rowindex": 1 },
      corner(),
      columns.map((column, offset) => columnHeader(column, shown[offset])),
    ),
    axes.grouping === "function" && tableRow(aside("bands"), corner(), functionBands(columns)),
    tableRow(
      aside("statuses"),
      corner(
        element("span", {}, route.quiz ? "Who catches what?" : "All together"),
        data.judgesProperties && !route.quiz && element("span", { class: "tally" }, "kills"),
      ),
      columns.map((column) => (totals ? caughtTotal(column.mutants) : statusCell(column.mutant))),
    ),
  ];
}

function columnHeader({ name, mutant }, column) {
  const status = mutant && !route.quiz && data.statusWords[mutant.status];
  const title = [mutant?.name ?? name, mutant?.about, status].filter(Boolean).join("\n");
  return element(
    "th",
    {
      id: cellId(-1, column),
      role: "columnheader",
      "aria-colindex": column + 2,
      class: mutant?.survives && !route.quiz && "survivor",
    },
    element("a", { href: mutant && linkTo({ mutant }), tabindex: -1, title }, name),
  );
}

function functionBands(columns) {
  const groups = groupBy(columns, (column) => functionName(column.mutant));
  return [...groups].map(([name, group]) =>
    element("td", { class: "band", colspan: group.length, title: name }, element("span", {}, name)),
  );
}

const statusCell = (mutant) =>
  element("td", {}, route.quiz ? outcomeSign("hidden") : statusSign(mutant.status));

function caughtTotal(group) {
  const caught = group.filter(isCaught).length;
  const scored = caught + group.filter((mutant) => mutant.survives).length;
  const text = scored ? `${Math.floor((100 * caught) / scored)}%` : "";
  return element("td", { class: "share", title: `${caught} of ${scored} caught` }, text);
}

function bodyRow(axes, row, shown) {
  const property = axes.rows[row];
  const judged = data.judgesProperties && !route.quiz;
  const header = element(
    "th",
    { id: cellId(row, -1), role: "rowheader", "aria-colindex": 1 },
    element(
      "a",
      { href: linkTo({ property }), tabindex: -1, title: property.id },
      element("span", { class: "name" }, property.name),
      judged && element("span", { class: "tally" }, String(axes.kills[property.index])),
    ),
  );
  const cells = shown.map((column) => {
    const { mutant, mutants: group } = axes.columns[column];
    const cell = document.createElement("td");
    cell.id = cellId(row, column);
    cell.role = "gridcell";
    cell.ariaColIndex = column + 2;
    if (mutant) cell.append(OUTCOME_LINKS[shownOutcome(property, mutant)].cloneNode(true));
    else cell.append(functionTotal(property, group));
    return cell;
  });
  // The verdict is at the far end of the row, so it waits until that end is in the window.
  const verdict = judged && !property.kills && shown.at(-1) === axes.columns.length - 1;
  return tableRow(
    { role: "row", "aria-rowindex": row + 2 },
    header,
    cells,
    verdict && property.verdict,
    verdict && property.weak && element("span", { class: "tag" }, "weak"),
  );
}

/** A link for each outcome, to clone: faster than building thousands. `linkCell` completes it. */
const OUTCOME_LINKS = Object.fromEntries(
  Object.entries(OUTCOMES).map(([outcome, { sign, word }]) => [
    outcome,
    element("a", { class: `sign ${outcome}`, tabindex: -1, "aria-label": word }, sign),
  ]),
);

function functionTotal(property, group) {
  const outcomes = group.map((mutant) => outcomeOf(property, mutant));
  const killed = outcomes.filter((outcome) => outcome === "killed").length;
  const reached = outcomes.filter((outcome) => outcome !== "absent").length;
  const words = reached ? `killed ${killed} of the ${reached} that it reached` : data.absent;
  const share = killed / group.length;
  return element(
    "a",
    {
      class: `sign total ${killed ? "guards" : reached ? "passed" : "absent"}`,
      style: `--share: ${share}`,
      title: `${property.name}\n${functionName(group[0])}\n${words}`,
      "aria-label": words,
    },
    reached ? String(killed) : "",
  );
}
