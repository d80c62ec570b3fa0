// Printing: the open view whole, with every folded list open.

const PAPER = { rem: 11, width: 700 };
const MOST_PRINTED_CELLS = 30_000;

let unfoldedForPaper;

/** Lays the matrix out for paper, with the columns split over as many tables as they need. */
views.matrix.print = () => {
  const paper = measure(axes, PAPER);
  const { names, margin, column } = paper.lengths;
  const across = Math.floor((PAPER.width - names - margin) / column);
  const rows = range(0, axes.rows.length);
  const fitting = Math.max(across, Math.floor(MOST_PRINTED_CELLS / rows.length));
  const columns = rows.length ? Math.min(axes.columns.length, fitting) : 0;
  const tables = range(0, Math.ceil(columns / across)).map((table) => {
    const shown = { rows, columns: range(table * across, Math.min((table + 1) * across, columns)) };
    return buildTable(axes, paper, shown, false);
  });
  const cut =
    `Only the first ${figure(columns)} of ${figure(axes.columns.length)} columns are printed. ` +
    "Filter the matrix to print others.";
  return [columns < axes.columns.length && paragraph(cut), tables];
};

function prepareForPaper() {
  if (unfoldedForPaper) return;
  const { section, print } = views[route.view];
  const printed = print?.();
  if (printed) fill(section.querySelector(".printed"), printed);
  unfoldedForPaper = [section, panel].flatMap((part) => [
    ...part.querySelectorAll("details:not([open])"),
  ]);
  for (const details of unfoldedForPaper) details.open = true;
}

function returnToScreen() {
  for (const details of unfoldedForPaper ?? []) details.open = false;
  unfoldedForPaper = undefined;
  for (const printed of document.querySelectorAll(".printed")) fill(printed);
}

addEventListener("beforeprint", prepareForPaper);
addEventListener("afterprint", returnToScreen);
// Some browsers tell of printing only in this way.
matchMedia("print").addEventListener("change", ({ matches }) =>
  matches ? prepareForPaper() : returnToScreen(),
);
