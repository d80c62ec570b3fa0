// Which rows and columns the matrix has, and in what order, by the controls above it.
//
// A row is a property. A column is { name, mutant }, or { name, mutants } for a function's total.

const controls = byId("controls").elements;
const collator = new Intl.Collator("en", { numeric: true });

const asGiven = (a, b) => a.index - b.index;
const byName = (a, b) => collator.compare(a.name, b.name);

const MUTANT_ORDERS = {
  given: asGiven,
  name: byName,
  line: (a, b) => collator.compare(a.file, b.file) || a.line - b.line,
  hardest: (a, b) =>
    b.survives - a.survives || isCaught(b) - isCaught(a) || a.catchers - b.catchers,
};

const MUTANT_KINDS = {
  all: () => true,
  named: (mutant) => mutant.named,
  generated: (mutant) => !mutant.named,
  survivors: (mutant) => mutant.survives,
  caught: isCaught,
};

/** Returns a function that tells whether a text holds every word typed into the input. */
function matcher(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

function chooseAxes() {
  const propertyMatches = matcher(controls.propertyText);
  const mutantMatches = matcher(controls.mutantText);
  const chosen = mutants
    .filter(MUTANT_KINDS[controls.kind.value])
    .filter((mutant) => mutantMatches(`${mutant.name} ${mutant.file} ${functionName(mutant)}`))
    .sort(MUTANT_ORDERS[controls.mutantOrder.value]);
  const kills = killsAmong(chosen);
  const orders = { given: () => asGiven, name: () => byName, rank: () => byKills(kills, chosen) };
  const rows = properties
    .filter((property) => propertyMatches(property.id))
    .sort(orders[controls.propertyOrder.value]());
  const grouping = controls.grouping.value;
  const columns = columnsOf(chosen, grouping);
  return { rows, kills, columns, grouping, mutantCount: chosen.length };
}

/** For each property, how many of these mutants it killed. */
function killsAmong(chosen) {
  const kills = properties.map(() => 0);
  for (const { cells } of chosen) {
    for (const property in cells) if (cells[property].outcome === "killed") kills[property]++;
  }
  return kills;
}

/** Orders properties by their kills. Those that reach none of these mutants come last. */
function byKills(kills, chosen) {
  const reaches = properties.map((property) =>
    chosen.some((mutant) => outcomeOf(property, mutant) !== "absent"),
  );
  return (a, b) =>
    kills[b.index] - kills[a.index] || reaches[b.index] - reaches[a.index] || a.rank - b.rank;
}

function columnsOf(chosen, grouping) {
  const columnOf = (mutant) => ({ name: columnName(mutant, grouping), mutant });
  if (grouping === "none") return chosen.map(columnOf);
  const groups = [...groupBy(chosen, (mutant) => mutant.function).values()];
  if (grouping === "function") return groups.flat().map(columnOf);
  return groups.map((group) => ({ name: functionName(group[0]), mutants: group }));
}

/** A column's heading. A generated mutant's id is too long, so it gets its line and operator. */
function columnName(mutant, grouping) {
  if (mutant.named) return mutant.name;
  const place = grouping === "none" ? `${functionName(mutant)}:${mutant.line}` : mutant.line;
  return `${place} ${mutant.operator}`;
}

/** Disables the orders and filters that depend on results, which would give a quiz away. */
function lockSpoilingOptions(locked) {
  for (const option of byId("controls").querySelectorAll("option.spoiler")) {
    option.disabled = locked;
    if (locked && option.selected) option.parentElement.selectedIndex = 0;
  }
}
