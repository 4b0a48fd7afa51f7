// Builds the page from nodes. No text is ever parsed as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, visible(String(value)));
  }
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  for (const child of present) node.append(child instanceof Node ? child : visible(String(child)));
  return node;
}

/** html("p.note", {title: "x"}, child, [child]). A function as an attribute is a listener. */
function html(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return filled(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Spells out control characters and direction overrides, as the program does on a terminal. */
function visible(text) {
  const controls = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
  return text.replace(controls, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

const section = (id, title, summary, ...body) =>
  html("section", { id }, html("h2", title), html("p.note", summary), body);

const machineMade = () => html("span.generated", "machine-made");
const chips = (words) => words.map((word) => html("bdi.chip", word));
const whole = (number) => number.toLocaleString("en");
const percent = (share) => `${+(100 * share).toPrecision(3)}%`;
const distinct = (values) => [...new Set(values)];
const leftOut = (count) => count > 0 && ` ${whole(count)} more are left out; --limit shows more.`;

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

/** A function that shortens each of `paths` to its file name, where no other has that name. */
function shortNames(paths) {
  const fileName = (path) => path.split("/").pop().replace(/\.safetensors$/, "");
  const sharing = groupBy(distinct(paths), fileName);
  return (path) => (sharing.get(fileName(path)).length === 1 ? fileName(path) : path);
}
