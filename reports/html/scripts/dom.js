// Building the page. Strings only ever become text nodes or attribute values, never markup.

const byId = (id) => document.getElementById(id);

/**
 * Builds an element. Attributes and children that are null, undefined or false are left out, and
 * arrays are spread.
 */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (isPresent(value)) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  if (node.firstChild) node.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) node.append(child);
  return node;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const range = (start, stop) => Array.from({ length: stop - start }, (_, offset) => start + offset);
const figure = (number) => number.toLocaleString("en");

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const counted = (number, noun, plural = `${noun}s`) =>
  `${figure(number)} ${number === 1 ? noun : plural}`;

const collator = new Intl.Collator("en", { numeric: true });
const isShown = (node) => Boolean(node?.isConnected && node.getClientRects().length);
const paragraph = (...content) => element("p", {}, content);

/** A sentence in which text between backticks is code. */
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));

const folded = (summary, ...content) =>
  element("details", {}, element("summary", {}, summary), content);

/** A list whose long tail is folded away. */
function foldedList(attributes, items, unfolded) {
  const list = (some) => element("ul", attributes, some);
  if (items.length <= unfolded + 1) return list(items);
  const rest = items.slice(unfolded);
  const more = folded(unfolded ? `${figure(rest.length)} more` : "List them", list(rest));
  more.className = "more";
  return [list(items.slice(0, unfolded)), more];
}
