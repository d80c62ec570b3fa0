// The source view: a sign beside a line for each of its mutants, and chosen ones in full below it.

const MOST_REPEATED_LINES = 4;

const sourceFilters = views.source.form.elements;
const listing = byId("listing");
const mutantsByFile = groupBy(mutants, (mutant) => mutant.file);
const sourceFiles = new Map(data.sources.map(({ file, lines }) => [file, lines]));
const survivorsInOrder = [...sourceFiles.keys()].flatMap((file) =>
  (mutantsByFile.get(file) ?? []).filter((mutant) => mutant.survives).sort(byPlace),
);

const WRITTEN_OUT = {
  telling: (mutant) => mutant.named || mutant.survives,
  all: () => true,
  none: () => false,
};

let markedInSource;

/** The mutant that the view is at: the one that is open, or that a link or a button led to. */
const mutantInSource = () => route.mutant ?? mutantByKey.get(sourceFilters.at.value);

function drawSource() {
  const file = sourceFilters.file.value;
  const nothing = element("p", { class: "nothing" }, "There is no source.");
  fill(listing, sourceFiles.has(file) ? fileListing(file) : nothing);
  const statuses = new Set((mutantsByFile.get(file) ?? []).map((mutant) => mutant.status));
  const entry = (status) => element("li", {}, statusSign(status), data.statusWords[status]);
  fill(
    byId("source-legend"),
    Object.keys(STATUS_SIGNS)
      .filter((each) => statuses.has(each))
      .map(entry),
  );
  listing.scrollTop = 0;
  markedInSource = undefined;
}

function fileListing(file) {
  const inFile = mutantsByFile.get(file) ?? [];
  const startingAt = groupBy(inFile, (mutant) => mutant.line);
  const endingAt = groupBy(inFile.filter(WRITTEN_OUT[sourceFilters.shown.value]), lastLine);
  return sourceFiles
    .get(file)
    .map((text, index) => [
      sourceLine(index + 1, text, startingAt.get(index + 1) ?? []),
      endingAt.get(index + 1)?.map(writtenOut),
    ]);
}

const changesOf = (mutant) =>
  mutant.hunks
    .filter(({ file }) => file === mutant.file)
    .flatMap(runsOf)
    .filter((run) => run.removed);

/** The last line of a mutant's first change, which it is written out under. */
function lastLine(mutant) {
  const [first] = changesOf(mutant);
  const last = first ? first.line + first.removed.length - 1 : mutant.line;
  return clamp(last, 1, sourceFiles.get(mutant.file).length);
}

function sourceLine(number, text, here) {
  const signs = here.map((mutant) =>
    element(
      "a",
      {
        href: linkTo({ mutant }),
        title: `${mutant.change}: ${data.statusWords[mutant.status]}`,
        "aria-label": `${mutant.name}: ${data.statusWords[mutant.status]}`,
        "data-mutant": mutant.index,
      },
      statusSign(mutant.status),
    ),
  );
  const line = codeLine(
    here.some((mutant) => mutant.survives) ? "survived" : "",
    String(number),
    "",
    text,
  );
  line.dataset.line = number;
  if (signs.length) line.append(element("span", { class: "signs" }, signs));
  return line;
}

/** A mutant under the lines that it changes, with each line that it removes or adds. */
function writtenOut(mutant) {
  const rows = changesOf(mutant).map((run) => {
    const span = `lines ${run.line} to ${run.line + run.removed.length - 1}`;
    const isLong = run.removed.length > MOST_REPEATED_LINES;
    return [
      isLong ? codeLine("removed", "", "−", element("i", {}, span)) : removedLines(run),
      addedLines(run),
    ];
  });
  return element(
    "div",
    { class: mutant.survives ? "written survivor" : "written", "data-written": mutant.index },
    paragraph(
      statusSign(mutant.status),
      element(
        "a",
        { class: "name", href: linkTo({ mutant }) },
        mutant.named ? mutant.name : mutant.operator,
      ),
      element("span", {}, withCode(mutant.reason.split("\n")[0])),
    ),
    rows,
  );
}

/** Shows the mutant that the view is at, and scrolls to it unless it was clicked there. */
function followInSource(openedBy) {
  const mutant = mutantInSource();
  sourceFilters.at.value = mutant?.key ?? "";
  const place = survivorsInOrder.indexOf(mutant) + 1;
  const total = survivorsInOrder.length;
  byId("survivor-place").textContent = place
    ? `${figure(place)} of ${figure(total)}`
    : counted(total, "survivor");
  if (sourceFiles.has(mutant?.file) && mutant.file !== sourceFilters.file.value) {
    sourceFilters.file.value = mutant.file;
    drawSource();
  }
  const isAskedFor = mutant !== markedInSource || (mutant && openedBy?.hash === sourceLink(mutant));
  if (isAskedFor) markInSource(mutant);
  const block = listing.querySelector(".written.current");
  if (isAskedFor && !listing.contains(openedBy ?? null)) block?.scrollIntoView({ block: "center" });
}

/** Marks a mutant and its lines, and writes it out if it is not already. */
function markInSource(mutant) {
  markedInSource = mutant;
  listing.querySelector(".on-request")?.remove();
  for (const node of listing.querySelectorAll(".current")) node.classList.remove("current");
  if (mutant?.file !== sourceFilters.file.value) return;
  const lineAt = (number) => listing.querySelector(`[data-line="${number}"]`);
  let block = listing.querySelector(`[data-written="${mutant.index}"]`);
  if (!block) {
    block = writtenOut(mutant);
    block.classList.add("on-request");
    lineAt(lastLine(mutant)).after(block);
  }
  const lines = changesOf(mutant).flatMap(({ line, removed }) =>
    range(line, line + removed.length),
  );
  for (const node of [block, ...lines.map(lineAt)]) node?.classList.add("current");
}

/** Goes to the next survivor, or with -1 to the one before. It goes on into other files. */
function stepToSurvivor(by) {
  const total = survivorsInOrder.length;
  if (!total) return;
  const from = mutantInSource() ?? { file: sourceFilters.file.value, line: 0 };
  const files = [...sourceFiles.keys()];
  const isAfter = ({ file, line }) =>
    (files.indexOf(file) - files.indexOf(from.file) || line - from.line) >= 0;
  const following = survivorsInOrder.findIndex(isAfter);
  const at = from.survives
    ? survivorsInOrder.indexOf(from) + by
    : Math.max(following, 0) - (by < 0);
  const next = survivorsInOrder[(at + total) % total];
  sourceFilters.at.value = next.key;
  route.mutant &&= next;
  route.property = markedInSource = undefined;
  drawPanel();
  followInSource();
  writeAddress();
}

byId("next-survivor").addEventListener("click", () => stepToSurvivor(1));
byId("previous-survivor").addEventListener("click", () => stepToSurvivor(-1));
listing.addEventListener("keydown", (event) => {
  const by = { n: 1, p: -1 }[event.key];
  if (!by || event.ctrlKey || event.metaKey || event.altKey) return;
  listing.focus();
  stepToSurvivor(by);
});
// Choosing a file leaves the mutant behind, or the view would go straight back to that one's file.
sourceFilters.file.addEventListener("input", () => {
  sourceFilters.at.value = "";
  route.mutant = route.property = undefined;
  drawPanel();
});

Object.assign(views.source, {
  draw: drawSource,
  follow: followInSource,
  print: () =>
    [...sourceFiles.keys()].map((file) => [
      element("h2", { class: "name" }, file),
      fileListing(file),
    ]),
});
