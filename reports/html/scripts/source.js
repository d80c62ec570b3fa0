// The source view: a sign beside a line for each of its mutants, and selected ones in full below.

const sourceFile = byId("source-file");
const sourceShown = byId("source-shown");
const listing = byId("listing");

const WRITTEN_OUT = {
  telling: (mutant) => mutant.named || mutant.survives,
  all: () => true,
  none: () => false,
};

function listSourceFiles() {
  const survivors = groupBy(mutants.filter((mutant) => mutant.survives), (mutant) => mutant.file);
  const option = ({ file }) => {
    const remark = survivors.has(file) ? ` (${figure(survivors.get(file).length)} surviving)` : "";
    return element("option", { value: file }, file + remark);
  };
  fill(sourceFile, data.sources.map(option));
}

function drawSource() {
  const source = data.sources[sourceFile.selectedIndex];
  if (!source) return fill(listing, element("p", { class: "nothing" }, "There is no source."));
  const inFile = mutants.filter((mutant) => mutant.file === source.file);
  const byLine = groupBy(inFile, (mutant) => mutant.line);
  const isWrittenOut = (mutant) =>
    mutant.inPlace && (mutant === route.mutant || WRITTEN_OUT[sourceShown.value](mutant));
  const rows = source.lines.map((text, index) => {
    const here = byLine.get(index + 1) ?? [];
    return [sourceLine(index + 1, text, here), here.filter(isWrittenOut).map(mutatedLine)];
  });
  fill(listing, rows);
}

/** Shows the open mutant's source. This rebuilds the listing, so focus inside it is restored. */
function showMutantInSource() {
  const hadFocus = listing.contains(document.activeElement);
  if (data.sources.some(({ file }) => file === route.mutant?.file)) {
    sourceFile.value = route.mutant.file;
  }
  drawSource();
  const open = listing.querySelector("[aria-current=true]");
  if (hadFocus) (open ?? listing).focus({ preventScroll: true });
  open?.scrollIntoView({ block: hadFocus ? "nearest" : "center" });
}

function sourceLine(number, text, here) {
  const signs = here.map((mutant) =>
    element(
      "a",
      {
        href: linkTo({ mutant }),
        title: `${mutant.name}: ${data.statusWords[mutant.status]}`,
        "aria-current": String(mutant === route.mutant),
      },
      statusSign(mutant.status),
    ),
  );
  return element(
    "div",
    { class: "line" },
    element("span", { class: "line-number" }, String(number)),
    element("code", {}, text),
    element("span", { class: "signs" }, signs),
  );
}

function mutatedLine(mutant) {
  const [before, replacement, after] = mutant.inPlace;
  return element(
    "a",
    { class: `line mutated ${mutant.survives ? "survivor" : ""}`, href: linkTo({ mutant }) },
    element("span", { class: "line-number" }, statusSign(mutant.status)),
    element("code", {}, before, marked(replacement), after),
    element("span", { class: "signs muted" }, mutant.named ? mutant.name : mutant.operator),
  );
}
