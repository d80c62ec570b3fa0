// Works out the matrix's sizes in pixels, and the headings that fit them.

const ruler = document.createElement("canvas").getContext("2d");

function characterWidth(fontSize) {
  const family = getComputedStyle(document.documentElement).getPropertyValue("--mono");
  ruler.font = `${fontSize}px ${family}`;
  return ruler.measureText("0".repeat(100)).width / 100;
}

const longest = (items, most) =>
  clamp(
    items.reduce((length, item) => Math.max(length, item.name.length), 0),
    8,
    most,
  );

/**
 * Lays the matrix out for a box `width` across: tightly, if that keeps the names whole. Nothing
 * here depends on what is open, so opening a cell moves nothing.
 */
function measure(axes, box) {
  const isNarrow = box.width < 28 * box.rem;
  const few = axes.columns.length <= 12 || axes.grouping === "totals";
  const roomy = {
    font: 0.8125,
    cell: 1.625,
    tally: 3,
    degrees: few ? 40 : 50,
    heading: few ? 26 : 22,
  };
  const tight = { font: 0.75, cell: 1.5, tally: 2.25, degrees: 50, heading: 22 };
  const small = { ...tight, tally: 2, heading: few ? 22 : 16 };
  const styles = box.isShort
    ? [{ ...small, degrees: few ? 30 : 50 }]
    : isNarrow
      ? [{ ...small, cell: 1.75, degrees: 90 }]
      : [roomy, ...(few ? [tight] : [])];
  const layouts = styles.map((style) => layoutIn(style, axes, { ...box, isNarrow, few }));
  return layouts.find(({ fits, lines }) => fits && lines === 1) ?? layouts.at(-1);
}

/** A style's lengths are in rem, and its `heading` is in characters. */
function layoutIn(style, { rows, columns, grouping }, { rem, width, isNarrow, few }) {
  const character = characterWidth(style.font * rem);
  const angle = (style.degrees * Math.PI) / 180;
  const headingLength = longest(columns, style.heading);
  const slant = headingLength * character;
  const least = (grouping === "totals" ? 2.25 : style.cell) * rem;
  // How far the slanted headings reach past the last column. On paper, any column may be the last.
  const reach = ({ name }, at) =>
    Math.min(name.length, headingLength) * character * Math.cos(angle) - (few ? at : 0) * least;
  const overhang =
    columns
      .toReversed()
      .map(reach)
      .reduce((a, b) => Math.max(a, b), rem) -
    rem / 2;

  const tally = style.tally * rem;
  const wanted = Math.max(longest(rows, 48), 20) * character + tally;
  const spare = width - overhang - columns.length * least;
  const names = Math.ceil(Math.min(wanted, Math.max(spare - 1, width * (isNarrow ? 0.5 : 0.4))));
  const verdicts = 8.75 * rem;
  const fitting = (margin) => (width - Math.max(overhang, margin) - names) / columns.length;
  const hasVerdicts = fitting(verdicts) >= (few ? 1.875 * rem : least);
  const roomiest = few ? 2.5 * rem : least;
  const column = Math.floor(clamp(fitting(hasVerdicts ? verdicts : 0), least, roomiest));
  const margin = Math.floor(Math.max(overhang, hasVerdicts ? verdicts : 0));

  const room = Math.max(Math.floor((names - tally) / character + 0.01), 8);
  const lines = longest(rows, 48) > room && (isNarrow || few) ? 2 : 1;
  const namesOf = (items) => items.map(({ name }) => name);
  return {
    lengths: {
      font: style.font * rem,
      names,
      column,
      margin,
      row: Math.round((lines > 1 ? 2.125 : style.cell) * rem),
      slant: slant + character,
      heading: Math.min(column * Math.sin(angle), 1.75 * rem),
      headings: Math.round(Math.max(slant * Math.sin(angle) + 1.125 * rem, 3 * rem)),
    },
    angle,
    lines,
    hasVerdicts,
    fits: names + columns.length * column + margin <= width,
    rowLabels: distinctLabels(namesOf(rows), room * lines).map((label) => onTwoLines(label, room)),
    columnLabels: distinctLabels(namesOf(columns), headingLength),
  };
}
