// The matrix, as data.py wrote it, and the signs that stand for its outcomes.

const data = JSON.parse(byId("data").textContent);
const { properties, mutants } = data;
const drawings = new Map(data.drawings);

properties.forEach((property, index) => {
  property.index = index;
  property.passed = atob(property.passed);
});
mutants.forEach((mutant, index) => {
  mutant.index = index;
  mutant.runBy &&= new Set(mutant.runBy);
});

// A link names a property by its id or, in a quiz, by its short name.
const propertyByKey = new Map(
  ["name", "key"].flatMap((field) => properties.map((property) => [property[field], property])),
);
const mutantByKey = new Map(mutants.map((mutant) => [mutant.key, mutant]));

// Each outcome has a sign of its own, so that colour is never the only difference.
const OUTCOMES = {
  killed: {
    sign: "✕",
    word: "killed",
    means: "The property's check failed, so it caught the bug.",
  },
  crashed: { sign: "!", word: "crashed", means: "The code raised or died. No check was needed." },
  timeout: { sign: "∞", word: "timed out", means: "The code ran too long. No check was needed." },
  starved: {
    sign: "∅",
    word: "starved",
    means: "The mutant made the property discard its inputs.",
  },
  flaky: { sign: "~", word: "flaky", means: "The property failed, and then did not fail again." },
  skipped: { sign: "–", word: "skipped", means: "The property was skipped on this mutant." },
  lucky: {
    sign: "○",
    word: "passed by luck",
    means: "It passed, but other examples catch the bug.",
  },
  passed: {
    sign: "•",
    word: "passed",
    means: "The property ran the changed code and missed the bug.",
  },
  imported: {
    sign: "·",
    word: "ran at import",
    means: "The changed code ran at import, not in this property, which then passed.",
  },
  absent: { sign: "", word: data.absent, means: "No example was seen to run the changed code." },
  hidden: { sign: "?", word: "hidden", means: "Make your guess, then open the cell." },
};
const CATCHES = ["killed", "crashed", "timeout"];

const STATUS_SIGNS = {
  killed: "✕",
  crashed: "!",
  caught: "✓",
  timeout: "∞",
  survived: "▲",
  not_reached: "△",
  accepted: "=",
  broke_import: "↯",
  error: "E",
  pending: "…",
};

function outcomeOf(property, mutant) {
  const { index } = property;
  if (index in mutant.cells) return cellOf(property, mutant).outcome;
  const passed = property.passed.charCodeAt(mutant.index >> 3) & (1 << (mutant.index & 7));
  if (!passed) return "absent";
  if (mutant.passedOdds?.[index]?.caught) return "lucky";
  return mutant.runBy && !mutant.runBy.has(index) ? "imported" : "passed";
}

/** The evidence in a cell. One that passed has at most its odds. */
const cellOf = ({ index }, mutant) =>
  data.cells[mutant.cells[index]] ?? { odds: mutant.passedOdds?.[index] };

const isCaught = (mutant) => CATCHES.includes(mutant.status) || mutant.status === "caught";
const functionName = (mutant) => data.functions[mutant.function];
const wordsOf = (mutant) =>
  `${mutant.name} ${mutant.file} ${functionName(mutant)} ${mutant.operator}`;

const outcomeSign = (outcome) =>
  element("span", { class: `sign ${outcome}`, "aria-hidden": "true" }, OUTCOMES[outcome].sign);

const statusSign = (status) =>
  element(
    "span",
    { class: `sign status-${status}`, role: "img", "aria-label": data.statusWords[status] },
    STATUS_SIGNS[status],
  );
