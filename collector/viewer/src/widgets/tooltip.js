import { div, fill } from '#page/core/dom.js';

const OFFSET = 14;
const element = Object.assign(div('tooltip'), { role: 'tooltip', hidden: true });

/** @type {(event: MouseEvent, ...children: import('#page/core/dom.js').Child[]) => void} */
export function showTooltip({ clientX, clientY }, ...children) {
  fill(element, ...children);
  element.hidden = false;
  if (!element.isConnected) document.body.append(element);
  const { offsetWidth: width, offsetHeight: height } = element;
  const left = Math.min(clientX + OFFSET, innerWidth - width - OFFSET);
  const top = clientY + OFFSET + height < innerHeight ? clientY + OFFSET : clientY - OFFSET - height;
  element.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
}

export function hideTooltip() {
  element.hidden = true;
}
