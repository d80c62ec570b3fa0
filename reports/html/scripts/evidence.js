// The evidence that several views show: values, witnesses and the results of challenges.

const argumentList = (values) =>
  element(
    "pre",
    { class: "arguments" },
    values.map(([name, value]) => `${name} = ${value}`).join("\n"),
  );

/** Labelled values. The last two are compared, and where they differ is marked. */
function comparison(rows) {
  const [one, other] = rows.slice(-2).map(([, value]) => value);
  const shown = [
    ...rows.slice(0, -2).map(([, value]) => value),
    markChange(one, other),
    markChange(other, one),
  ];
  const row = ([label], at) => [
    element("dt", {}, label),
    element("dd", {}, element("code", {}, shown[at])),
  ];
  return element("dl", { class: "comparison" }, rows.map(row));
}

function witnessView({ short, whole, test }) {
  const labelled = (values) =>
    comparison(["Call", "Original", "Mutant"].map((label, at) => [label, values[at]]));
  return [
    labelled(short),
    whole && folded("These values in full", labelled(whole)),
    test && folded("A test that kills it", copyable(test, "Copy the test")),
  ];
}

function failureView({ failure, compared }) {
  const whole = element("pre", {}, failure);
  if (!compared) return whole;
  return [
    comparison([
      ["Left", compared[0]],
      ["Right", compared[1]],
    ]),
    folded("In full", whole),
  ];
}

/** What a named mutant's author says of it. A generated one's diff says all. */
const aboutView = ({ named, about }) => named && about !== "" && paragraph(withCode(about));

/** The reason for a mutant's status, whose first words are its name: "Unnoticed: ...". */
function reasonView(mutant) {
  const [first, ...traceback] = mutant.reason.split("\n");
  const [, name, rest] = first.match(/^([^:.]{1,20}[:.])?(.*)$/s);
  return [
    element(
      "p",
      { class: "reason" },
      statusSign(mutant.status),
      element("span", {}, name && element("b", {}, name), withCode(rest)),
    ),
    traceback.length > 0 && folded(traceback.at(-1), element("pre", {}, traceback.join("\n"))),
  ];
}

/** Why a mutant has its status, and what shows it. */
function explanationView(mutant) {
  const { kill, witness } = mutant;
  return [
    reasonView(mutant),
    kill?.counterexample && argumentList(kill.counterexample),
    kill?.odds && paragraph(kill.odds.sentence),
    witness && witnessView(witness),
  ];
}

function challengeView({ sentence, indifferent, breaks }) {
  const breakView = (found, at) => {
    const details = folded(
      `A bug in ${found.function}`,
      diffView(found, 1),
      found.counterexample && argumentList(found.counterexample),
      found.failure && failureView(found),
      found.toml && folded("As a named mutant", copyable(found.toml, "Copy the named mutant")),
    );
    details.open = at === 0;
    return details;
  };
  return [
    paragraph(withCode(`It ${sentence}`)),
    breaks.map(breakView),
    indifferent.length > 0 && [
      paragraph("Its check held whatever was done to:"),
      nameList(indifferent),
    ],
  ];
}

const nameList = (names) =>
  foldedList(
    { class: "names" },
    names.map((name) => element("li", { class: "name" }, name)),
    12,
  );
