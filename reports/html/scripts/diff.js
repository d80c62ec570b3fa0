// Showing where two texts differ.

const tokens = (text) => text.match(/\w+|[^\w]/gu) ?? [];
const marked = (text) => text !== "" && element("mark", {}, text);

/** Highlights the part of a line of code that differs from the other line. */
function markChange(line, other) {
  const [ours, theirs] = [tokens(line), tokens(other)];
  const shorter = Math.min(ours.length, theirs.length);
  let start = 0;
  while (start < shorter && ours[start] === theirs[start]) start++;
  let end = 0;
  while (start + end < shorter && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const piece = (from, to) => ours.slice(from, to).join("");
  const stop = ours.length - end;
  return [piece(0, start), marked(piece(start, stop)), piece(stop)];
}

/** Highlights where a drawing's line differs: by word if the words line up, else by character. */
function markPlaces(line, other) {
  const aligned = tokens(line).length === tokens(other).length;
  const [ours, theirs] = [line, other].map((text) => (aligned ? tokens(text) : [...text]));
  // A dot usually stands for an empty place, so dots are faded.
  const plain = (piece) => (piece === "." ? element("span", { class: "ground" }, piece) : piece);
  return ours.map((piece, place) => (piece === theirs[place] ? plain(piece) : marked(piece)));
}

function diffView(mutant) {
  return mutant.hunks.map(([place, lines]) => {
    const signs = lines.map((line) => line[0]);
    // Only a lone removed line with a lone added one is surely the same line, changed.
    const isPair = (at) =>
      signs[at] === "-" && signs[at + 1] === "+" && signs[at - 1] !== "-" && signs[at + 2] !== "+";
    const rows = lines.map((line, at) => {
      const other = isPair(at) ? lines[at + 1] : isPair(at - 1) ? lines[at - 1] : undefined;
      return element(
        "div",
        { class: { "-": "removed", "+": "added" }[signs[at]] ?? "context" },
        `${signs[at] ?? ""} `,
        other ? markChange(line.slice(1), other.slice(1)) : line.slice(1),
      );
    });
    const heading = mutant.hunks.length > 1 && element("div", { class: "place" }, place);
    return element("div", { class: "diff" }, heading, rows);
  });
}
