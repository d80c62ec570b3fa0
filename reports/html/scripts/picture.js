// A counterexample step by step: the original and the mutant, side by side.

const linesOf = (drawing) => drawing?.split("\n") ?? [];

const STEP_KEYS = { ArrowLeft: -1, ArrowRight: 1 };

/** `firstStep` is given for an enlarged picture. Others start where the two sides part. */
function pictureView(picture, firstStep) {
  const { original, mutant } = picture;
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
  const strip = element("div", { class: "strip", tabindex: -1 }, stepButtons);
  const arrow = (sign, label, by) =>
    element("button", { "aria-label": label, onclick: () => show(current + by) }, sign);
  const remark = element("p", { class: "remark", role: "status" });
  const all = [...original, ...mutant].map(([, key]) => linesOf(drawings.get(key)));
  const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 1);
  const across = most(all.flat().map((line) => line.length));
  const down = most(all.map((lines) => lines.length));
  const sides = element("div", { class: "sides", style: `--across: ${across}; --down: ${down}` });

  function show(step) {
    current = clamp(step, 0, steps.length - 1);
    stepButtons.forEach((button, at) => button.setAttribute("aria-pressed", at === current));
    fill(remark, `Step ${current} of ${steps.length - 1}. `, partingRemark(current, parting));
    const [left, right] = [drawingAt(original, current), drawingAt(mutant, current)];
    fill(sides, side("Original", left, right), side("Mutant", right, left));
    requestAnimationFrame(() => {
      scrollToMiddle(strip, stepButtons[current]);
      for (const pre of sides.querySelectorAll("pre"))
        scrollToMiddle(pre, pre.querySelector("mark"));
    });
  }

  show(firstStep ?? Math.max(parting, 0));
  const enlarge =
    firstStep === undefined &&
    element("button", { onclick: () => showEnlarged(picture, current) }, "Enlarge");
  return element(
    "div",
    {
      class: "picture",
      role: "group",
      "aria-label": "Step by step",
      onstep: ({ detail }) => show(current + detail),
    },
    element(
      "div",
      { class: "steps" },
      arrow("‹", "Previous step", -1),
      arrow("›", "Next step", 1),
      strip,
      enlarge,
    ),
    sides,
    remark,
  );
}

/** Scrolls a box sideways, so that a part of it is in the middle. */
function scrollToMiddle(box, part) {
  if (!part) return;
  const [outer, inner] = [box, part].map((node) => node.getBoundingClientRect());
  box.scrollLeft += inner.left + inner.width / 2 - (outer.left + outer.width / 2);
}

/** The left and right arrows step through the picture in the part of the page that has the focus. */
function onStepKey(event) {
  const picture = event.currentTarget.querySelector(".picture");
  if (!picture || event.altKey || !(event.key in STEP_KEYS)) return;
  event.preventDefault();
  picture.dispatchEvent(new CustomEvent("step", { detail: STEP_KEYS[event.key] }));
}

const enlarged = byId("enlarged");
enlarged.addEventListener("keydown", onStepKey);

function showEnlarged(picture, step) {
  const onclick = () => enlarged.close();
  fill(
    enlarged,
    element("button", { class: "close", "aria-label": "Close", onclick }, "×"),
    element("h2", { class: "name" }, route.mutant.name),
    pictureView(picture, step),
  );
  enlarged.showModal();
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
  return element(
    "figure",
    {},
    caption,
    element(
      "pre",
      {},
      lines.map((line) => [line, "\n"]),
    ),
  );
}
