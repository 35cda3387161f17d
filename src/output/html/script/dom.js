// Builds elements. Strings become text nodes, so nothing from a puzzle file is ever markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Sets custom properties.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties))
    element.style.setProperty(`--${name}`, String(value));
  return element;
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function card(title, ...children) {
  return html(
    "section",
    { class: "card", "aria-label": title },
    html("h2", {}, title),
    ...children,
  );
}

/** @param {string | null} text */
export function note(text) {
  return html("p", { class: "note" }, text);
}

/**
 * @param {string[]} header
 * @param {HTMLTableRowElement[]} rows
 */
export function table(header, rows) {
  const titles = header.map((title) => html("th", { scope: "col" }, title));
  return html("table", {}, html("thead", {}, html("tr", {}, titles)), html("tbody", {}, rows));
}

/** @param {string[]} cells */
export function tableRow(cells) {
  return html(
    "tr",
    {},
    cells.map((cell) => html("td", {}, cell)),
  );
}

/** @param {[Element, string][]} entries A sample, and what it stands for. */
export function legend(entries) {
  return html(
    "p",
    { class: "key" },
    entries.map(([sample, meaning]) => html("span", {}, sample, meaning)),
  );
}

/**
 * To three decimal places, with its thousands grouped.
 * @param {number | string} amount
 */
export function rounded(amount) {
  if (String(amount).endsWith("inf")) return String(amount).replace("inf", "∞");
  // A float would lose the last digits of a large whole cost.
  return (/^\d+$/.test(String(amount)) ? BigInt(amount) : Number(amount)).toLocaleString("en");
}

/** @param {string} amount */
export function signed(amount) {
  return `+${rounded(amount)}`.replace("+-", "−");
}

/** @param {number} length */
export function indices(length) {
  return Array.from({ length }, (_, index) => index);
}
