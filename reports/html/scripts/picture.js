// A counterexample step by step: the original and the mutant, side by side.

const linesOf = (drawing) => drawing?.split("\n") ?? [];

function pictureView({ original, mutant }) {
  const steps = range(0, Math.max(original.length, mutant.length));
  if (!steps.length) return null;
  const drawingAt = (frames, step) => frames[step] && drawings.get(frames[step][1]);
  const differs = (step) => drawingAt(original, step) !== drawingAt(mutant, step);
  const parting = steps.findIndex(differs);
  let current;

  const stepButtons = steps.map((step) =>
    element(
      "button",
      { class: differs(step) ? "step differs" : "step", tabindex: -1, onclick: () => show(step) },
      differs(step) && "≠ ",
      (original[step] ?? mutant[step])[0],
    ),
  );
  const arrow = (sign, label, by) =>
    element("button", { "aria-label": label, onclick: () => show(current + by) }, sign);
  const remark = element("p", { class: "remark", role: "status" });
  const everyLine = [...original, ...mutant].flatMap(([, key]) => linesOf(drawings.get(key)));
  const across = everyLine.reduce((widest, line) => Math.max(widest, line.length), 1);
  const sides = element("div", { class: "sides", style: `--across: ${across}` });

  function show(step) {
    current = clamp(step, 0, steps.length - 1);
    stepButtons.forEach((button, at) => button.setAttribute("aria-pressed", at === current));
    fill(remark, `Step ${current} of ${steps.length - 1}. `, partingRemark(current, parting));
    const [left, right] = [drawingAt(original, current), drawingAt(mutant, current)];
    fill(sides, side("Original", left, right), side("Mutant", right, left));
  }

  function onkeydown(event) {
    const step = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity };
    if (event.altKey || !(event.key in step)) return;
    event.preventDefault();
    show(step[event.key]);
  }

  show(Math.max(parting, 0));
  return element(
    "div",
    { class: "picture", role: "group", "aria-label": "Step by step", onkeydown },
    element(
      "div",
      { class: "steps" },
      arrow("‹", "Previous step", -1),
      arrow("›", "Next step", 1),
      stepButtons,
    ),
    sides,
    remark,
  );
}

function partingRemark(step, parting) {
  if (parting < 0) return "The pictures never differ.";
  if (step === parting) return "This is where they part.";
  return `They ${step < parting ? "will part" : "parted"} at step ${parting}.`;
}

function side(title, drawing, other) {
  const caption = element("figcaption", {}, title);
  if (drawing === undefined) {
    return element("figure", {}, caption, element("p", {}, "It never got this far."));
  }
  const otherLines = linesOf(other ?? drawing);
  const lines = linesOf(drawing).map((line, at) => markPlaces(line, otherLines[at] ?? ""));
  return element("figure", {}, caption, element("pre", {}, lines.map((line) => [line, "\n"])));
}
