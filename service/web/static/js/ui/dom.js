/**
 * Describe elements with `h`, and `render` them. Elements are reused, so focus, scrolling and
 * half-typed text survive. Strings only ever become text nodes and attribute values, never markup.
 */

/**
 * @typedef {(event: any) => unknown} Handler
 * @typedef {string | number | boolean | null | undefined | Handler | Record<string, string>} Prop
 * @typedef {{tag: string, props: Record<string, Prop>, children: (Shape | string)[]}} Shape
 * @typedef {Shape | string | number | false | null | undefined | Child[]} Child
 */

const SVG = "http://www.w3.org/2000/svg";

/** What each element was last drawn from. @type {WeakMap<Node, Shape>} */
const drawn = new WeakMap();

/**
 * @param {string} selector a tag and its classes: `button.quiet.small`
 * @param {Record<string, Prop>} [props] attributes, `on...` handlers, `style`, and a list's `key`
 * @param {Child[]} children
 * @returns {Shape}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || null }, children: flatten(children) };
}

/** @param {Child} child @returns {(Shape | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (typeof child === "number") return [String(child)];
  return child ? [child] : [];
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Move the focus once the pending changes are drawn. @param {string} selector */
export function focusSoon(selector) {
  queueMicrotask(() =>
    /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus(),
  );
}

/** Likewise, bring an element into sight. @param {string} selector */
export function scrollSoon(selector) {
  queueMicrotask(() => document.querySelector(selector)?.scrollIntoView({ block: "nearest" }));
}

/** Make `parent` hold exactly `content`. @param {Element} parent @param {Child} content */
export function render(parent, content) {
  const shapes = flatten(content);
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) {
    const kind = kindOf(drawn.get(node) ?? (node instanceof Text ? "" : h("foreign")));
    if (!spare.get(kind)?.push(node)) spare.set(kind, [node]);
  }
  const nodes = shapes.map((shape) => spare.get(kindOf(shape))?.shift() ?? create(parent, shape));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, shapes[index]);
  });
}

/** An element is reused only for a shape of its kind. @param {Shape | string} shape */
function kindOf(shape) {
  return typeof shape === "string" ? "" : `${shape.tag} ${shape.props.key ?? shape.props.id ?? ""}`;
}

/** @param {Element} parent @param {Shape | string} shape @returns {ChildNode} */
function create(parent, shape) {
  if (typeof shape === "string") return document.createTextNode(shape);
  const inSvg = shape.tag === "svg" || parent.namespaceURI === SVG;
  return inSvg ? document.createElementNS(SVG, shape.tag) : document.createElement(shape.tag);
}

/** @param {any} node @param {Shape | string} shape */
function update(node, shape) {
  if (typeof shape === "string") {
    if (node.data !== shape) node.data = shape;
    return;
  }
  const { props } = shape;
  const before = drawn.get(node)?.props ?? {};
  drawn.set(node, shape);
  for (const name of Object.keys({ ...before, ...props })) {
    if (props[name] !== before[name]) assign(node, name, props[name], before[name]);
  }
  render(node, shape.children);
  if ("checked" in props) node.checked = props.checked;
  const typing = node === document.activeElement && props.value === before.value;
  if ("value" in props && !typing && node.value !== String(props.value)) node.value = props.value;
}

/** @param {any} node @param {string} name @param {any} value @param {any} before */
function assign(node, name, value, before) {
  if (name === "key" || name === "checked") return;
  if (name === "value" && node.localName !== "option") return;
  if (name.startsWith("on")) {
    // Never as an attribute, so that no string can become a handler.
    node[name] = typeof value === "function" ? value : null;
  } else if (name === "style") {
    for (const key of Object.keys({ ...before, ...value })) {
      node.style.setProperty(key, value?.[key] ?? null);
    }
  } else if (value === null || value === undefined) node.removeAttribute(name);
  else if (typeof value === "boolean" && !name.startsWith("aria-"))
    node.toggleAttribute(name, value);
  else node.setAttribute(name, value);
}
