// Works out the matrix's sizes in pixels, and the headings that fit them.

const ruler = document.createElement("canvas").getContext("2d");

function characterWidth(fontSize) {
  const family = getComputedStyle(document.documentElement).getPropertyValue("--mono");
  ruler.font = `${fontSize}px ${family}`;
  return ruler.measureText("0".repeat(100)).width / 100;
}

const longest = (items, most) =>
  clamp(items.reduce((length, item) => Math.max(length, item.name.length), 0), 8, most);

/**
 * Lays the matrix out for a box `width` across. Nothing here depends on what is open, so opening
 * a cell moves nothing. `isShort` asks for flatter headings, to leave room for rows.
 */
function measure({ rows, columns, grouping }, { rem, width, isShort = false }) {
  const isNarrow = width < 28 * rem;
  const font = (isNarrow || isShort ? 0.75 : 0.8125) * rem;
  const character = characterWidth(font);
  const few = columns.length <= 12 || grouping === "totals";
  const angle = (isNarrow ? 90 : !few ? 50 : isShort ? 30 : 40) * (Math.PI / 180);
  const headingLength = longest(columns, isNarrow || isShort ? (few ? 22 : 16) : 26);
  const slant = headingLength * character;
  const overhang = Math.max(slant * Math.cos(angle) - rem, 2);

  const least = (grouping === "totals" ? 2.25 : 1.625) * rem;
  const tally = (isNarrow ? 2 : 3) * rem;
  const wanted = Math.max(longest(rows, 48), 20) * character + tally;
  const spare = width - overhang - columns.length * least;
  const names = Math.ceil(Math.min(wanted, Math.max(spare, width * (isNarrow ? 0.5 : 0.4))));
  const fitting = (width - overhang - names) / columns.length;
  const column = Math.floor(few ? clamp(fitting, least, 2.5 * rem) : least);

  const room = Math.max(Math.floor((names - tally) / character + 0.01), 8);
  const lines = longest(rows, 48) > room && (isNarrow || few) ? 2 : 1;
  const namesOf = (items) => items.map(({ name }) => name);
  const afterLast = width - names - columns.length * column;
  return {
    lengths: {
      font,
      names,
      column,
      row: Math.round((lines > 1 ? 2.125 : isShort ? 1.5 : 1.625) * rem),
      slant: slant + character,
      heading: Math.min(column * Math.sin(angle), 1.75 * rem),
      headings: Math.round(Math.max(slant * Math.sin(angle) + 1.125 * rem, 3 * rem)),
      margin: Math.floor(Math.max(overhang, Math.min(afterLast, 9 * rem))),
    },
    angle,
    hasVerdicts: afterLast >= 8 * rem,
    fits: afterLast >= overhang - 1,
    rowLabels: distinctLabels(namesOf(rows), room * lines).map((label) => onTwoLines(label, room)),
    columnLabels: distinctLabels(namesOf(columns), headingLength),
  };
}
