// Showing where two texts differ.

const tokens = (text) => text.match(/\w+|[^\w]/gu) ?? [];
const marked = (text) => text !== "" && element("mark", {}, text);

/** The text in three parts: what starts the other text too, what differs, and what ends both. */
function splitAtChange(text, other) {
  const [ours, theirs] = [tokens(text), tokens(other)];
  const shorter = Math.min(ours.length, theirs.length);
  let start = 0;
  while (start < shorter && ours[start] === theirs[start]) start++;
  let end = 0;
  while (start + end < shorter && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const piece = (from, to) => ours.slice(from, to).join("");
  const stop = ours.length - end;
  return [piece(0, start), piece(start, stop), piece(stop)];
}

function markChange(text, other) {
  const [before, changed, after] = splitAtChange(text, other);
  return [before, marked(changed), after];
}

/** Each of the lines, with what differs from the other lines marked. Indentation never is. */
function markLines(lines, others) {
  if (lines.length === others.length && lines.length > 1) {
    return lines.flatMap((line, at) => markLines([line], [others[at]]));
  }
  const [before, changed] = splitAtChange(lines.join("\n"), others.join("\n"));
  // Marks all over several lines would show nothing that their colour does not.
  if (changed.trim().split("\n").length > 2) return lines;
  let offset = 0;
  return lines.map((line) => {
    const indent = line.length - line.trimStart().length;
    const from = clamp(before.length - offset, indent, line.length);
    const to = clamp(before.length + changed.length - offset, from, line.length);
    offset += line.length + 1;
    return [line.slice(0, from), marked(line.slice(from, to)), line.slice(to)];
  });
}

/** Highlights where a drawing's line differs: by word if the words line up, else by character. */
function markPlaces(line, other) {
  const aligned = tokens(line).length === tokens(other).length;
  const [ours, theirs] = [line, other].map((text) => (aligned ? tokens(text) : [...text]));
  // A dot usually stands for an empty place, so dots are faded.
  const plain = (piece) => (piece === "." ? element("span", { class: "ground" }, piece) : piece);
  return ours.map((piece, place) => (piece === theirs[place] ? plain(piece) : marked(piece)));
}

/** A hunk as runs of lines: { line, context } where nothing changes, else { line, removed, added }. */
function runsOf({ start, lines }) {
  const runs = [];
  let line = start;
  for (const text of lines) {
    const kind = { "-": "removed", "+": "added" }[text[0]] ?? "context";
    if (!runs.at(-1)?.[kind]) {
      runs.push(kind === "context" ? { line, context: [] } : { line, removed: [], added: [] });
    }
    runs.at(-1)[kind].push(text.slice(1));
    if (kind !== "added") line++;
  }
  return runs;
}

const isChanged = (line) => /^[-+]/.test(line);
const changedLines = ({ hunks }) => hunks.flatMap(({ lines }) => lines.filter(isChanged));

const codeLine = (kind, number, sign, code) =>
  element(
    "div",
    { class: `code-line ${kind}` },
    element("span", { class: "line-number" }, number),
    element("span", { class: "line-sign" }, sign),
    element("code", { style: `--indent: ${indentOf(code)}ch` }, code),
  );

/** How far a line of code is indented, so that its wrapped part can be indented further. */
function indentOf(code) {
  const [start] = [code].flat();
  return typeof start === "string" ? start.length - start.trimStart().length : 0;
}

const removedLines = ({ line, removed, added }) =>
  markLines(removed, added).map((code, at) => codeLine("removed", String(line + at), "−", code));

const addedLines = ({ removed, added }) =>
  markLines(added, removed).map((code) => codeLine("added", "", "+", code));

/** A mutant's change, with at most `context` unchanged lines before and after it. */
function diffView(mutant, context = 3) {
  const inOneFile = mutant.hunks.every(({ file }) => file === mutant.file);
  const hunkView = (hunk) => {
    const runs = runsOf(withoutIndent(hunk, context));
    const rows = runs.map((run) =>
      run.context
        ? run.context.map((code, at) => codeLine("context", String(run.line + at), "", code))
        : [removedLines(run), addedLines(run)],
    );
    return element("div", { class: "hunk" }, !inOneFile && paragraph(hunk.file), rows);
  };
  return element("div", { class: "diff" }, mutant.hunks.map(hunkView));
}

/** The hunk cut down to its context, less the indentation that all its lines share. */
function withoutIndent({ start, lines }, context) {
  const from = Math.max(lines.findIndex(isChanged) - context, 0);
  const kept = lines.slice(from, lines.findLastIndex(isChanged) + 1 + context);
  const indent = kept.reduce((least, text) => {
    const at = text.slice(1).search(/\S/);
    return at < 0 ? least : Math.min(least, at);
  }, Infinity);
  return {
    start: start + from,
    lines: kept.map((text) => text.slice(0, 1) + text.slice(1 + indent)),
  };
}
