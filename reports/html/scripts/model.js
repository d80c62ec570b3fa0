// The matrix, as data.py wrote it, and the signs that stand for its outcomes.

const data = JSON.parse(byId("data").textContent);
const { properties, mutants } = data;
const drawings = new Map(data.drawings);

properties.forEach((property, index) => {
  property.index = index;
  property.passed = atob(property.passed);
});
mutants.forEach((mutant, index) => (mutant.index = index));

const propertyByKey = new Map(properties.map((property) => [property.key, property]));
const mutantByKey = new Map(mutants.map((mutant) => [mutant.key, mutant]));

// Each outcome has a sign of its own, so that colour is never the only difference.
const OUTCOMES = {
  killed: { sign: "✕", word: "killed", means: "The property's check failed." },
  crashed: { sign: "!", word: "crashed", means: "It raised or died. No check was needed." },
  timeout: { sign: "∞", word: "timed out", means: "It ran too long. No check was needed." },
  starved: { sign: "∅", word: "starved", means: "The mutant made it discard its inputs." },
  flaky: { sign: "~", word: "flaky", means: "It failed, and then did not fail again." },
  skipped: { sign: "–", word: "skipped", means: "It was skipped on this mutant." },
  passed: { sign: "•", word: "passed", means: "It ran the changed code, and did not mind." },
  absent: { sign: "", word: data.absent, means: "No example was seen to run the changed code." },
  hidden: { sign: "?", word: "hidden", means: "Open it to see." },
};

const STATUS_SIGNS = {
  killed: "✕",
  timeout: "∞",
  survived: "▲",
  not_reached: "△",
  accepted: "=",
  broke_import: "↯",
  error: "E",
  pending: "…",
};

function outcomeOf(property, mutant) {
  const passed = property.passed.charCodeAt(mutant.index >> 3) & (1 << (mutant.index & 7));
  return mutant.cells[property.index]?.outcome ?? (passed ? "passed" : "absent");
}

const isCaught = (mutant) => mutant.status === "killed" || mutant.status === "timeout";
const functionName = (mutant) => data.functions[mutant.function];

const outcomeSign = (outcome) =>
  element("span", { class: `sign ${outcome}`, "aria-hidden": "true" }, OUTCOMES[outcome].sign);

const statusSign = (status) =>
  element(
    "span",
    { class: `sign status-${status}`, role: "img", "aria-label": data.statusWords[status] },
    STATUS_SIGNS[status],
  );
