// The details beside the view: of a cell, a mutant or a property.

const MOST_LISTED = 40;

const panel = byId("panel");

function drawPanel() {
  const { property, mutant } = route;
  panel.hidden = !property && !mutant;
  if (panel.hidden) return fill(panel);
  const close = element("a", { class: "close", href: linkTo(), "aria-label": "Close" }, "×");
  if (property && mutant) fill(panel, close, cellDetails(property, mutant));
  else fill(panel, close, mutant ? mutantDetails(mutant) : propertyDetails(property));
  panel.scrollTop = 0;
}

function cellDetails(property, mutant) {
  const outcome = outcomeOf(property, mutant);
  const cell = mutant.cells[property.index] ?? {};
  const { word, means } = OUTCOMES[outcome];
  return [
    element("h2", {}, nameLink(property, { property }), " on ", nameLink(mutant, { mutant })),
    element("p", { class: "outcome" }, outcomeSign(outcome), element("b", {}, word), means),
    cell.realBug &&
      part(
        "A real bug",
        element("p", { class: "notices" }, "This example fails on the original code too."),
        argumentList(cell.realBug),
      ),
    changePart(mutant),
    cell.counterexample &&
      part(
        ["Counterexample", cell.shrinks && note(`shrunk in ${cell.shrinks}`)],
        argumentList(cell.counterexample),
        cell.stoppedEarly && paragraph("Shrinking ran out of replays: a smaller one may exist."),
      ),
    cell.picture && pictureView(cell.picture),
    cell.failure &&
      part(
        [outcome === "killed" ? "The failed check" : "What happened", note(cell.location)],
        element("pre", {}, cell.failure),
      ),
    cell.odds && part("How sure is this kill?", paragraph(cell.odds)),
    cell.original && part("Before shrinking", argumentList(cell.original)),
    sourcePart(property),
    cell.replay && part("Run it again", element("pre", { class: "command" }, cell.replay)),
  ];
}

function mutantDetails(mutant) {
  const title = element("h2", {}, element("span", { class: "name" }, mutant.name));
  const pairs = properties.map((property) => ({ property, mutant }));
  if (route.quiz) return [title, changePart(mutant), revealButton("Reveal its column", pairs)];
  const evidence = byId(`evidence-${mutant.index}`)?.cloneNode(true);
  evidence?.removeAttribute("id");
  const [reason, ...traceback] = mutant.reason.split("\n");
  return [
    title,
    element("p", { class: "outcome" }, statusSign(mutant.status), reason),
    traceback.length > 0 && element("pre", {}, traceback.join("\n")),
    changePart(mutant),
    evidence,
    mutant.picture && pictureView(mutant.picture),
    cellLists(pairs, "property"),
  ];
}

function propertyDetails(property) {
  const title = element("h2", {}, element("span", { class: "name" }, property.name));
  const pairs = mutants.map((mutant) => ({ property, mutant }));
  if (route.quiz) return [title, sourcePart(property), revealButton("Reveal its row", pairs)];
  if (!data.judgesProperties) return [title, sourcePart(property)];
  const fact = ([label, text]) => [element("dt", {}, label), element("dd", {}, text)];
  return [
    title,
    paragraph(`It ${property.evidence}${property.weak ? " It is marked as weak." : ""}`),
    element("dl", {}, property.facts.map(fact)),
    sourcePart(property),
    cellLists(pairs, "mutant"),
  ];
}

/** Links to the cells of a row or a column, by outcome. `named` is the side that varies. */
function cellLists(pairs, named) {
  const groups = groupBy(pairs, ({ property, mutant }) => outcomeOf(property, mutant));
  const outcomes = Object.keys(OUTCOMES).filter((each) => each !== "absent" && groups.has(each));
  return outcomes.map((outcome) => {
    const group = groups.get(outcome);
    const item = (pair) => element("li", {}, outcomeSign(outcome), nameLink(pair[named], pair));
    const more = group.length - MOST_LISTED;
    return part(
      [element("span", {}, OUTCOMES[outcome].word), note(figure(group.length))],
      element("ul", { class: "cells" }, group.slice(0, MOST_LISTED).map(item)),
      more > 0 && paragraph(`And ${figure(more)} more, in the matrix.`),
    );
  });
}

function changePart(mutant) {
  const href = !route.quiz && linkTo({ view: "source", mutant });
  const place = element("a", { href }, `${functionName(mutant)}, ${mutant.file}:${mutant.line}`);
  const about = mutant.about
    .split(/`([^`]+)`/)
    .map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));
  return part(["The change", note(place)], paragraph(about), diffView(mutant));
}

const sourcePart = (property) =>
  part(["The property", note(property.place)], element("pre", {}, property.source || property.id));

function revealButton(label, pairs) {
  function onclick() {
    for (const { property, mutant } of pairs) reveal(property, mutant);
    layOutGrid();
  }
  return element("button", { class: "reveal", onclick }, label);
}

const part = (title, ...content) => element("section", {}, element("h3", {}, title), content);
const note = (text) => element("small", {}, text);
const paragraph = (text) => element("p", {}, text);
const nameLink = ({ name }, target) => element("a", { class: "name", href: linkTo(target) }, name);

const argumentList = (values) =>
  element("pre", { class: "arguments" }, values.map(([name, value]) => `${name} = ${value}\n`));
