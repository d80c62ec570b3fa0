// Which rows and columns the matrix has, and in what order, by the controls above it.
//
// A row is a property. A column is { name, mutant }, or { name, mutants } for a function's total.

const controls = views.matrix.form.elements;

const asGiven = (a, b) => a.index - b.index;
const byName = (a, b) => collator.compare(a.name, b.name);
const byPlace = (a, b) => collator.compare(a.file, b.file) || a.line - b.line;

const MUTANT_ORDERS = {
  given: asGiven,
  name: byName,
  line: byPlace,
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

function chooseAxes() {
  if (route.quiz) resetChoices();
  const propertyMatches = matcher(controls.properties.value);
  const mutantMatches = matcher(controls.mutants.value);
  const chosen = mutants
    .filter(MUTANT_KINDS[controls.kind.value])
    .filter((mutant) => mutantMatches(wordsOf(mutant)))
    .sort(MUTANT_ORDERS[controls.columns.value]);
  const [kills, catches] = [["killed"], CATCHES].map((outcomes) => tally(chosen, outcomes));
  const reaches = (property) => chosen.some((mutant) => outcomeOf(property, mutant) !== "absent");
  const kinds = { all: () => true, reaching: reaches, catching: ({ index }) => catches[index] };
  const orders = { given: () => asGiven, name: () => byName, rank: () => byKills(kills, reaches) };
  const rows = properties
    .filter((property) => propertyMatches(route.quiz ? property.name : property.id))
    .filter(kinds[controls.having.value])
    .sort(orders[controls.rows.value]());
  const grouping = controls.grouping.value;
  return { rows, kills, columns: columnsOf(chosen, grouping), grouping, chosen };
}

/** Undoes the sorting and the choice of rows and columns, which would give a quiz away. */
function resetChoices() {
  for (const select of views.matrix.form.querySelectorAll("select")) {
    select.value = views.matrix.defaults.get(select.name);
  }
}

/** For each property, on how many of these mutants it has one of the outcomes. */
function tally(chosen, outcomes) {
  const counts = properties.map(() => 0);
  for (const { cells } of chosen) {
    for (const row in cells) if (outcomes.includes(data.cells[cells[row]].outcome)) counts[row]++;
  }
  return counts;
}

/** Orders properties by their kills. Those that reach none of the mutants come last. */
function byKills(kills, reaches) {
  const reaching = properties.map(reaches);
  return (a, b) =>
    kills[b.index] - kills[a.index] || reaching[b.index] - reaching[a.index] || a.rank - b.rank;
}

function columnsOf(chosen, grouping) {
  const columnOf = (mutant) => ({ name: columnName(mutant, grouping), mutant });
  if (grouping === "none") return chosen.map(columnOf);
  const groups = [...groupBy(chosen, (mutant) => mutant.function).values()];
  if (grouping === "function") return groups.flat().map(columnOf);
  return groups.map((group) => ({ name: functionName(group[0]), mutants: group }));
}

/** A column's heading. A generated mutant's id says little, so it gets its line and its change. */
function columnName(mutant, grouping) {
  if (mutant.named) return mutant.name;
  const place = grouping === "none" ? `${functionName(mutant)}:${mutant.line}` : `${mutant.line}:`;
  return `${place} ${mutant.change}`;
}
