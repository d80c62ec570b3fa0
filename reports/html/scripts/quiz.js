// The quiz: which results have been revealed so far.

// For each mutant, the properties whose cell is revealed.
const revealed = new Map();
const revealedTotals = new Set();

const isRevealed = (property, mutant) =>
  !route.quiz || revealed.get(mutant) === properties || revealed.get(mutant)?.includes(property);

const isTotalRevealed = (mutant) =>
  !route.quiz || revealedTotals.has(mutant) || revealed.get(mutant)?.length === properties.length;

const shownOutcome = (property, mutant) =>
  isRevealed(property, mutant) ? outcomeOf(property, mutant) : "hidden";

function reveal(property, mutant) {
  if (!isRevealed(property, mutant)) {
    revealed.set(mutant, [...(revealed.get(mutant) ?? []), property]);
  }
}

const revealColumn = (mutant) => revealed.set(mutant, properties);

function hideResults() {
  revealed.clear();
  revealedTotals.clear();
}

/** A button that reveals something, and then shows the matrix and the details anew. */
function revealButton(label, action) {
  function onclick() {
    action();
    showRevealed();
    panel.focus();
  }
  return element("button", { class: "reveal primary", onclick }, label);
}

function showRevealed() {
  layOutGrid();
  drawPanel();
}

byId("reveal-all").addEventListener("click", () => {
  mutants.forEach(revealColumn);
  showRevealed();
});
byId("reset").addEventListener("click", () => {
  hideResults();
  go(linkTo());
  layOutGrid();
});
