// The details beside the view: of a cell, a mutant or a property.

const UNFOLDED_CELLS = 12;
const SHORT_CHANGE = 120; // characters

const panel = byId("panel");
const workspace = byId("workspace");
panel.addEventListener("keydown", onStepKey);

function drawPanel() {
  const { property, mutant } = route;
  panel.hidden = !property && !mutant;
  workspace.classList.toggle("has-panel", !panel.hidden);
  if (panel.hidden) return fill(panel);
  const close = element("a", { class: "close", href: linkTo(), "aria-label": "Close" }, "×");
  if (property && mutant) fill(panel, close, cellDetails(property, mutant));
  else fill(panel, close, mutant ? mutantDetails(mutant) : propertyDetails(property));
  panel.scrollTop = 0;
}

function cellDetails(property, mutant) {
  const heading = title(nameLink(property, { property }), " on ", nameLink(mutant, { mutant }));
  if (!isRevealed(property, mutant)) {
    return [
      heading,
      paragraph("Does this property catch this bug?"),
      revealButton("Reveal this cell", () => reveal(property, mutant)),
      changePart(mutant),
      sourcePart(property),
    ];
  }
  const outcome = outcomeOf(property, mutant);
  const cell = cellOf(property, mutant);
  const { word, means } = OUTCOMES[outcome];
  const isProof = outcome === "passed" && property.exhaustive;
  const said = element(
    "span",
    {},
    element("b", {}, `${word[0].toUpperCase()}${word.slice(1)}.`),
    " ",
    means,
  );
  // A long change goes under the picture, which it would push out of sight.
  const changeIsBelow = cell.picture && changedLines(mutant).join("").length > SHORT_CHANGE;
  return [
    heading,
    element(
      "div",
      { class: cell.picture ? "story illustrated" : "story" },
      element(
        "div",
        {},
        element("p", { class: "reason" }, outcomeSign(outcome), said),
        isProof && paragraph(property.exhaustive),
        realBugPart(cell),
        changeIsBelow
          ? paragraph(withCode(mutant.about))
          : changePart(mutant, cell.picture ? 0 : 3),
        counterexamplePart(cell),
      ),
      cell.picture && pictureView(cell.picture),
    ),
    changeIsBelow && changePart({ ...mutant, about: "" }),
    cell.failure &&
      part(
        [outcome === "killed" ? "The failed check" : "What happened", placeNote(cell.location)],
        failureView(cell),
      ),
    cell.odds &&
      part(
        cell.outcome ? "How sure is this catch?" : "With fresh examples",
        paragraph(cell.odds.sentence),
      ),
    cell.original && part("Before shrinking", argumentList(cell.original)),
    sourcePart(property),
    cell.outcome &&
      !route.quiz &&
      part("Run it again", commandLine(command("replay", [mutant, property]))),
  ];
}

const realBugPart = ({ realBug }) =>
  realBug &&
  part(
    "A real bug",
    element("p", { class: "notice" }, "This example fails on the original code too."),
    argumentList(realBug),
  );

const counterexamplePart = ({ counterexample, shrinks, stoppedEarly }) =>
  counterexample &&
  part(
    [
      "Counterexample",
      note("the input that shows it", shrinks && `, shrunk in ${counted(shrinks, "step")}`),
    ],
    argumentList(counterexample),
    stoppedEarly && paragraph("Shrinking ran out of replays: a smaller one may exist."),
  );

function mutantDetails(mutant) {
  const heading = title(element("span", { class: "name" }, mutant.name));
  const pairs = properties.map((property) => ({ property, mutant }));
  if (route.quiz && !areRevealed(pairs)) {
    const catchers = mutant.catchers
      ? counted(mutant.catchers, "property", "properties")
      : "no property";
    const total = data.judgesProperties
      ? `It is caught by ${catchers}.`
      : `It is ${data.statusWords[mutant.status]}.`;
    return [
      heading,
      paragraph(isTotalRevealed(mutant) ? total : "Which properties catch this bug?"),
      revealButton("Reveal its column", () => revealColumn(mutant)),
      changePart(mutant),
    ];
  }
  return [
    heading,
    explanationView(mutant),
    changePart(mutant),
    mutant.kill?.picture && pictureView(mutant.kill.picture),
    mutant.survives && !route.quiz && part("What to do", survivorCommands(mutant)),
    mutant.caughtBy && part("Caught by tests that have no row", nameList(mutant.caughtBy)),
    cellLists(pairs, "property"),
  ];
}

function propertyDetails(property) {
  const heading = title(element("span", { class: "name" }, property.name));
  const pairs = mutants.map((mutant) => ({ property, mutant }));
  if (route.quiz && !areRevealed(pairs)) {
    return [
      heading,
      paragraph("Which bugs does this property catch?"),
      revealButton("Reveal its row", () => mutants.forEach((mutant) => reveal(property, mutant))),
      sourcePart(property),
    ];
  }
  if (route.quiz) return [heading, sourcePart(property), cellLists(pairs, "mutant")];
  const names = (indices) =>
    indices?.length > 0 && nameList(indices.map((at) => data.functions[at]));
  const facts = [
    ["Guards", names(property.guards), "The functions in which it killed a mutant"],
    [
      "Only runs",
      names(property.onlyRuns),
      "The functions that it runs, and in which it killed nothing",
    ],
    ["Inputs", property.inputs],
    ["Time", property.time],
  ];
  const fact = ([label, value, means]) =>
    value && [element("dt", { title: means }, label), element("dd", {}, value)];
  const canChallenge = data.judgesProperties && !property.kills && !property.challenge;
  return [
    heading,
    property.evidence && paragraph(`It ${property.evidence}`),
    property.weak && paragraph(data.weakMeans),
    property.exhaustive && paragraph(property.exhaustive),
    element("dl", {}, facts.map(fact).filter(Boolean)),
    property.challenge && part("Challenged", challengeView(property.challenge)),
    canChallenge &&
      part("Look for a bug that makes it fail", commandLine(command("challenge", [property]))),
    sourcePart(property),
    data.judgesProperties && cellLists(pairs, "mutant"),
  ];
}

const areRevealed = (pairs) => pairs.every(({ property, mutant }) => isRevealed(property, mutant));

/** Links to the cells of a row or a column, by outcome. `named` is the side that varies. */
function cellLists(pairs, named) {
  const groups = groupBy(pairs, ({ property, mutant }) => outcomeOf(property, mutant));
  const outcomes = Object.keys(OUTCOMES).filter((each) => each !== "absent" && groups.has(each));
  return outcomes.map((outcome) => {
    const group = groups.get(outcome);
    const item = (pair) => {
      const { odds } = cellOf(pair.property, pair.mutant);
      const share = odds && note(`${figure(odds.caught)} of ${figure(odds.tried)} fresh examples`);
      return element("li", {}, outcomeSign(outcome), nameLink(pair[named], pair), share);
    };
    return part(
      [element("span", {}, OUTCOMES[outcome].word), note(figure(group.length))],
      foldedList({ class: "cells" }, group.map(item), outcome === "imported" ? 0 : UNFOLDED_CELLS),
    );
  });
}

function changePart(mutant, context) {
  const href = !route.quiz && sourceLink(mutant);
  const place = element("a", { href }, `${functionName(mutant)}, ${mutant.file}:${mutant.line}`);
  return part(["The change", note(place)], aboutView(mutant), diffView(mutant, context));
}

function sourcePart(property) {
  const source = route.quiz ? (property.quizSource ?? property.source) : property.source;
  return part(
    ["The property", placeNote(property.place)],
    element("pre", {}, source || property.name),
  );
}

const title = (...content) => element("h2", { id: "panel-title" }, content);
const part = (heading, ...content) => element("section", {}, element("h3", {}, heading), content);
const note = (...content) => element("small", {}, content);
// The name of a test's file may be a hint.
const placeNote = (place) => !route.quiz && note(place);
const nameLink = ({ name }, target) => element("a", { class: "name", href: linkTo(target) }, name);
