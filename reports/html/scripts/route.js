// Keeps the open view and cell in the URL, so that every cell has a link and Back works.

const VIEWS = ["matrix", "properties", "suite", "survivors", "source"];

const route = { view: "matrix", property: undefined, mutant: undefined, quiz: false };

// The cells that have been opened since the quiz began.
const revealed = new Set();
const cellNumber = (property, mutant) => mutant.index * properties.length + property.index;
const reveal = (property, mutant) => revealed.add(cellNumber(property, mutant));

const shownOutcome = (property, mutant) =>
  route.quiz && !revealed.has(cellNumber(property, mutant))
    ? "hidden"
    : outcomeOf(property, mutant);

function readRoute() {
  const fields = new URLSearchParams(location.hash.slice(1));
  route.quiz = fields.has("quiz");
  route.view = VIEWS.includes(fields.get("view")) && !route.quiz ? fields.get("view") : "matrix";
  route.property = propertyByKey.get(fields.get("property"));
  route.mutant = mutantByKey.get(fields.get("mutant"));
  if (!route.quiz) revealed.clear();
  else if (route.property && route.mutant) reveal(route.property, route.mutant);
}

/** A link to a mutant, a property or their cell. It keeps the view and quiz mode by default. */
function linkTo({ view = route.view, quiz = route.quiz, mutant, property } = {}) {
  const fields = new URLSearchParams({ view });
  if (mutant) fields.set("mutant", mutant.key);
  if (property) fields.set("property", property.key);
  if (quiz) fields.set("quiz", "on");
  return `#${fields}`;
}
