// The only place that makes elements. Strings become text nodes, so nothing in a profile is ever read as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, skipping those that a condition left out.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @type {(className: string, ...children: Child[]) => HTMLDivElement} */
export const div = (className, ...children) => el('div', { className }, ...children);

/** @type {(className: string, ...children: Child[]) => HTMLSpanElement} */
export const span = (className, ...children) => el('span', { className }, ...children);
