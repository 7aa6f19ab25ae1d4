// Makes the page match the worker's trees, changing only what differs so that the focus and screen readers are not disturbed.

/** @typedef {string | [tag: string, attributes: Record<string, string>, children: any[]]} Tree */

const svgTags = new Set(["svg", "use", "polyline"]);
/** @type {WeakMap<Node, Tree>} What each node was last made to match. */
const trees = new WeakMap();

/** @template {Element} T @param {string} id @param {new () => T} type */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {Tree} [tree] */
const kindOf = (tree) => (typeof tree === "object" ? `${tree[0]} ${tree[1]["data-key"] ?? ""}` : typeof tree);

/** @param {Element} parent @param {Tree[]} children */
export function patch(parent, children) {
  const spare = [...parent.childNodes];
  const nodes = children.map((tree) => {
    const kind = kindOf(tree), i = spare.findIndex((node) => kindOf(trees.get(node)) === kind);
    return update(i < 0 ? create(tree) : spare.splice(i, 1)[0], tree);
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, i) => parent.childNodes[i] === node || parent.insertBefore(node, parent.childNodes[i] ?? null));
}

/** @param {Tree} tree @returns {ChildNode} */
function create(tree) {
  if (typeof tree === "string") return new Text();
  return svgTags.has(tree[0]) ? document.createElementNS("http://www.w3.org/2000/svg", tree[0]) : document.createElement(tree[0]);
}

/** @param {ChildNode} node @param {Tree} tree */
function update(node, tree) {
  const old = trees.get(node);
  trees.set(node, tree);
  if (typeof tree === "string") {
    if (tree !== old) node.nodeValue = tree;
  } else if (node instanceof HTMLElement || node instanceof SVGElement) {
    const [, attributes, children] = tree, before = typeof old === "object" ? old[1] : {};
    patch(node, children);
    for (const name of Object.keys({...before, ...attributes})) {
      const value = attributes[name];
      if (value === before[name]) continue;
      if (name.startsWith("--")) node.style.setProperty(name, value ?? null);
      else if (name === "value") Reflect.set(node, name, value);
      else if (value === undefined) node.removeAttribute(name);
      else node.setAttribute(name, value);
    }
  }
  return node;
}
