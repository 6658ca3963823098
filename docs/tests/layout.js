/** Runs in the page. It lists all text that a reader cannot see whole, or can hardly read. */
export function layoutFaults() {
  /** In pixels. A glyph may overhang its box by this much. */
  const SLACK = 1.5;
  const LEAST_PLOT_TEXT = 11;
  /** For screen readers alone. */
  const UNSEEN = ".katex-mathml";

  const root = document.documentElement;
  const main = document.querySelector("main") ?? document.body;
  const screen = { left: 0, right: root.clientWidth, top: -Infinity, bottom: Infinity };

  const frames = new Map([[root, screen]]);
  /** What the screen and the element's ancestors leave visible of it. */
  function frameOf(element) {
    if (!frames.has(element))
      frames.set(element, narrowed(frameOf(element.parentElement), element));
    return frames.get(element);
  }

  function narrowed(frame, element) {
    if (getComputedStyle(element).overflowX === "visible") return frame;
    const box = element.getBoundingClientRect();
    const { top, bottom } = element instanceof SVGSVGElement ? box : frame;
    return {
      left: Math.max(frame.left, box.left),
      right: Math.min(frame.right, box.right),
      top,
      bottom,
    };
  }

  function overhangs(text, start, end) {
    const range = document.createRange();
    range.setStart(text, start);
    range.setEnd(text, end);
    const { left, right, top, bottom } = frameOf(text.parentElement);
    const overhang = (box) =>
      Math.max(left - box.left, box.right - right, top - box.top, box.bottom - bottom);
    return [...range.getClientRects()].some((box) => box.width > 0 && overhang(box) > SLACK);
  }

  /** Spaces may hang over the end of a line. Looking at each word is slow, so it comes second. */
  function isCut(text) {
    if (!overhangs(text, 0, text.length)) return false;
    const words = [...text.data.matchAll(/\S+/g)];
    return words.some(({ 0: word, index }) => overhangs(text, index, index + word.length));
  }

  function isTiny({ parentElement }) {
    if (!(parentElement instanceof SVGTextContentElement)) return false;
    const { a, b } = parentElement.getScreenCTM();
    const size = Number.parseFloat(getComputedStyle(parentElement).fontSize) * Math.hypot(a, b);
    return size < LEAST_PLOT_TEXT;
  }

  function* visibleTexts() {
    const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode;
      const isShown = parentElement.getClientRects().length > 0 && parentElement.checkVisibility();
      if (data.trim() && isShown && !parentElement.closest(UNSEEN)) yield walker.currentNode;
    }
  }

  const quoted = (text) =>
    text.parentElement.closest(".katex")?.querySelector("annotation").textContent ?? text.data;
  const faults = new Set(root.scrollWidth > root.clientWidth ? ["the page scrolls sideways"] : []);
  for (const text of visibleTexts()) {
    if (isCut(text)) faults.add(`cut: ${quoted(text)}`);
    if (isTiny(text)) faults.add(`tiny: ${quoted(text)}`);
  }
  return [...faults];
}
