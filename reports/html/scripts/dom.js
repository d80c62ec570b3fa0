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
