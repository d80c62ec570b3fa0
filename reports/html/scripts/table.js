// Builds the visible part of the matrix as a table. Blank space stands in for the rest.

// The rows above the first property, and the column before the first mutant.
const [HEADINGS, TOTALS, NAMES] = [-2, -1, -1];

const cellId = (row, column) => `cell_${row}_${column}`;
const positionOf = (node) => node?.closest("[id^=cell_]")?.id.split("_").slice(1).map(Number) ?? [];

/** Builds the rows and columns whose indices are in `shown`. `spaced` keeps room for the rest. */
function buildTable(axes, layout, shown, spaced) {
  const { lengths } = layout;
  const outside = (indices, all, size) =>
    spaced ? [indices[0] * size, (all.length - indices.at(-1) - 1) * size] : [0, 0];
  const [above, below] = outside(shown.rows, axes.rows, lengths.row);
  const [before, after] = outside(shown.columns, axes.columns, lengths.column);
  const widths = [
    lengths.names,
    before,
    ...shown.columns.map(() => lengths.column),
    after + lengths.margin,
  ];
  const style = [
    `width: ${widths.reduce((sum, width) => sum + width)}px`,
    `--angle: ${-layout.angle}rad`,
    ...Object.entries(lengths).map(([name, length]) => `--${name}: ${length}px`),
  ].join("; ");
  const gap = (height) => element("tr", { style: `height: ${height}px`, "aria-hidden": "true" });
  return element(
    "table",
    { class: "matrix", role: "presentation", style },
    element(
      "colgroup",
      {},
      widths.map((width) => element("col", { style: `width: ${width}px` })),
    ),
    element("thead", {}, headRows(axes, layout, shown.columns)),
    element(
      "tbody",
      {},
      gap(above),
      shown.rows.map((row) => bodyRow(axes, layout, row, shown.columns)),
      gap(below),
    ),
  );
}

function tableRow(attributes, header, cells, ...margin) {
  const blank = (...content) => element("td", { class: "blank", "aria-hidden": "true" }, content);
  return element("tr", attributes, header, blank(), cells, blank(margin));
}

function gridCell(row, column, content) {
  const cell = document.createElement("td");
  cell.id = cellId(row, column);
  cell.role = "gridcell";
  cell.ariaColIndex = column + 2;
  cell.append(content);
  return cell;
}

function headRows(axes, layout, shown) {
  const corner = (...content) => element("th", { class: "corner" }, content);
  const line = (name, ...content) => element("div", { class: name }, content);
  const totals = axes.grouping === "totals";
  const total = ({ mutant, mutants: group }) =>
    mutant ? catcherCount(mutant) : caughtShare(group);
  const asked = route.quiz ? "Does any catch it?" : data.judgesProperties ? "Caught by" : "Caught";
  return [
    tableRow(
      { class: "labels", role: "row", "aria-rowindex": 1 },
      corner(
        line("axis across", element("b", {}, totals ? "Functions" : "Mutants"), " →"),
        line(
          "axis down",
          element("span", {}, element("b", {}, "Properties"), " ↓"),
          data.judgesProperties && element("span", { class: "tally" }, "kills"),
        ),
      ),
      shown.map((column) => columnHeader(axes.columns[column], layout, column)),
    ),
    axes.grouping === "function" &&
      tableRow(
        { class: "bands", "aria-hidden": "true" },
        corner(),
        functionBands(shown.map((column) => axes.columns[column])),
      ),
    tableRow(
      { class: "totals", role: "row", "aria-rowindex": 2 },
      corner(line("axis", totals ? "Share caught" : asked)),
      shown.map((column) => gridCell(TOTALS, column, total(axes.columns[column]))),
    ),
  ];
}

function columnHeader({ name, mutant }, layout, column) {
  const title = [mutant?.name ?? name, mutant?.about].filter(Boolean).join("\n");
  return element(
    "th",
    {
      id: cellId(HEADINGS, column),
      role: "columnheader",
      "aria-colindex": column + 2,
      class: mutant?.survives && isTotalRevealed(mutant) && "survivor",
    },
    element(
      "a",
      { href: mutant && linkTo({ mutant }), tabindex: -1, title },
      layout.columnLabels[column],
    ),
  );
}

function functionBands(columns) {
  const groups = groupBy(columns, (column) => functionName(column.mutant));
  return [...groups].map(([name, group]) =>
    element("td", { class: "band", colspan: group.length, title: name }, element("span", {}, name)),
  );
}

/** How many properties catch a mutant. If there is no such number, the sign of its status. */
function catcherCount(mutant) {
  if (!isTotalRevealed(mutant)) return OUTCOME_LINKS.hidden.cloneNode(true);
  const { catchers, status } = mutant;
  const isCounted = data.judgesProperties && (catchers > 0 || mutant.survives);
  const words =
    isCounted && catchers > 0
      ? `caught by ${counted(catchers, "property", "properties")}`
      : data.statusWords[status];
  return element(
    "a",
    { class: `sign count status-${status}`, title: words, "aria-label": words },
    isCounted ? briefFigure.format(catchers) : STATUS_SIGNS[status],
  );
}

const briefFigure = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 0 });

function caughtShare(group) {
  const caught = group.filter(isCaught).length;
  const scored = caught + group.filter((mutant) => mutant.survives).length;
  const text = scored ? `${Math.floor((100 * caught) / scored)}%` : "";
  return element("a", { class: "sign share", title: `${caught} of ${scored} caught` }, text);
}

function bodyRow(axes, layout, row, shown) {
  const property = axes.rows[row];
  const kills = axes.kills[property.index];
  const isKnown = !route.quiz || axes.chosen.every((mutant) => isRevealed(property, mutant));
  const judged = data.judgesProperties && isKnown;
  const header = element(
    "th",
    { id: cellId(row, NAMES), role: "rowheader", "aria-colindex": 1 },
    element(
      "a",
      { href: linkTo({ property }), tabindex: -1, title: route.quiz ? property.name : property.id },
      element("span", { class: "name" }, layout.rowLabels[row]),
      judged && element("span", { class: kills ? "tally some" : "tally" }, figure(kills)),
    ),
  );
  const cells = shown.map((column) => {
    const { mutant, mutants: group } = axes.columns[column];
    const sign = mutant && OUTCOME_LINKS[shownOutcome(property, mutant)].cloneNode(true);
    return gridCell(row, column, sign ?? functionTotal(property, group));
  });
  const hasVerdict = judged && !route.quiz && !property.kills && layout.hasVerdicts;
  return tableRow(
    { role: "row", "aria-rowindex": row + 3 },
    header,
    cells,
    hasVerdict && property.verdict,
    hasVerdict && property.weak && element("span", { class: "tag", title: data.weakMeans }, "weak"),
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
