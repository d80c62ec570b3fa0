// Keeps the view, its filters and the open details in the address, so that links and Back work.

// Each view's script adds what it does. `draw` builds it for its filters, `follow` marks what is
// open, and `print` builds the whole of it for paper.
const views = Object.fromEntries(
  [...document.querySelectorAll("main > section")].map((section) => {
    const form = section.querySelector("form");
    return [section.id, { section, form, defaults: new Map(form ? new FormData(form) : []) }];
  }),
);

const route = { view: undefined, property: undefined, mutant: undefined, quiz: false };

/** Reads the address. Only the switch ends a quiz, or Back would show the answers. */
function readRoute() {
  const fields = new URLSearchParams(location.hash.slice(1));
  route.quiz ||= fields.has("quiz");
  route.property = propertyByKey.get(fields.get("property"));
  route.mutant = mutantByKey.get(fields.get("mutant"));
  const fallback = route.property || route.mutant ? "matrix" : data.firstView;
  const view = fields.get("view");
  route.view = route.quiz ? "matrix" : Object.hasOwn(views, view) ? view : fallback;
  readFilters(views[route.view], fields);
}

/** An address that names none of the view's filters leaves them as they are. */
function readFilters({ form, defaults }, fields) {
  if (![...defaults.keys()].some((name) => fields.has(name))) return;
  for (const [name, value] of defaults) {
    const control = form.elements[name];
    control.value = fields.get(name) ?? value;
    if (control.selectedIndex < 0) control.value = value;
  }
}

/** The filters of the open view that a reader has changed, and those that a link always needs. */
function filters() {
  const { form, defaults } = views[route.view];
  const changed = [...defaults].flatMap(([name, value]) => {
    const control = form.elements[name];
    return control.value !== value || "always" in control.dataset ? [[name, control.value]] : [];
  });
  return Object.fromEntries(changed);
}

function writeAddress() {
  replaceAddress(linkTo({ ...route, ...filters() }));
}

// In a frame, a bare fragment could be taken as one of the page around it.
const addressOf = (link) => location.href.split("#")[0] + link;
const replaceAddress = (link) => history.replaceState(null, "", addressOf(link));

/** A link to a mutant, a property or their cell. It keeps the view and quiz mode by default. */
function linkTo({ view = route.view, quiz = route.quiz, mutant, property, ...others } = {}) {
  const fields = new URLSearchParams({ view, ...others });
  if (mutant) fields.set("mutant", mutant.key);
  // An id holds the name of the test's file, which may be a hint.
  if (property) fields.set("property", quiz ? property.name : property.key);
  if (quiz) fields.set("quiz", "on");
  return `#${fields}`;
}

const sourceLink = (mutant) => linkTo({ view: "source", file: mutant.file, at: mutant.key });

function go(link, openedBy) {
  if (link !== location.hash) history.pushState(null, "", addressOf(link));
  firstClickOpened = true;
  showRoute(openedBy);
}
