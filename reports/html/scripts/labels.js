// Fitting names into the matrix's headings, so that no two read the same.

/** The names in at most `room` characters each. Those that would look alike keep what differs. */
function distinctLabels(names, room) {
  const labels = names.map((name) => withoutMiddle(name, room));
  for (const group of alike(labels)) {
    group.sort((a, b) => (names[a] < names[b] ? -1 : 1));
    group.forEach((index, at) => {
      const shared = (other) => sharedStart(names[index], names[other] ?? "");
      const differsAt = Math.max(shared(group[at - 1]), shared(group[at + 1]));
      labels[index] = around(names[index], differsAt, room);
    });
  }
  for (const group of alike(labels)) {
    group.forEach((index, at) => {
      const number = ` (${at + 1})`;
      labels[index] = withoutMiddle(labels[index], room - number.length) + number;
    });
  }
  return labels;
}

/** The groups of indices whose labels are the same. */
const alike = (labels) =>
  [...groupBy(labels.keys(), (index) => labels[index]).values()].filter(({ length }) => length > 1);

function sharedStart(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

function withoutMiddle(name, room) {
  if (name.length <= room) return name;
  const head = Math.ceil((room - 1) * 0.45);
  return `${name.slice(0, head)}…${name.slice(name.length - (room - 1 - head))}`;
}

/** The start of a name, and then the part that holds the character at `at`. */
function around(name, at, room) {
  const cutEnd = (text) => (text.length <= room ? text : `${text.slice(0, room - 1)}…`);
  if (at < room - 3 || name.length <= room) return cutEnd(name);
  const head = Math.floor(room / 4);
  const from = Math.min(at - head, name.length - (room - head - 1));
  return cutEnd(`${name.slice(0, head)}…${name.slice(from)}`);
}

/** A label on two lines of `room` characters, split between words if both halves then fit. */
function onTwoLines(label, room) {
  if (label.length <= room) return label;
  const isBreak = (at) => "[(".includes(label[at]) || "_-:/. ".includes(label[at - 1]);
  const breaks = range(Math.max(label.length - room, 1), room + 1).filter(isBreak);
  const at = breaks.find((each) => label[each] === "[") ?? breaks.at(-1) ?? room;
  return `${label.slice(0, at)}\n${label.slice(at)}`;
}
