import assert from "node:assert/strict";
import { test } from "node:test";
import { newTab, visit } from "./browser.js";

const THEMES = ["light", "rust", "coal", "navy", "ayu"];
/** Level AA of the Web Content Accessibility Guidelines, for text. */
const LEAST_CONTRAST = 4.5;
/** Two colours of this contrast look alike. */
const ALIKE = 1.2;

/** As the guidelines define them, from red, green and blue out of 255. */
function luminance(colour) {
  const linear = (share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = colour.map((level) => linear(level / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(first, second) {
  const [low, high] = [first, second].map(luminance).sort((a, b) => a - b);
  return (high + 0.05) / (low + 0.05);
}

/** The colour that is drawn just inside an element's top right corner, after any filter. */
async function groundOf(element) {
  const picture = await element.screenshot();
  return element.page().evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      canvas.drawImage(bitmap, 0, 0);
      return [...canvas.getImageData(bitmap.width - 4, 4, 1, 1).data.slice(0, 3)];
    },
    [...picture],
  );
}

async function inkOf(element) {
  const colour = await element.evaluate((shown) => getComputedStyle(shown).color);
  return colour.match(/\d+/g).slice(0, 3).map(Number);
}

async function openIn(theme, file) {
  const { tab } = await newTab();
  await tab.addInitScript((name) => localStorage.setItem("mdbook-theme", name), theme);
  await visit(tab, file);
  return (selector) => tab.locator(selector).filter({ visible: true }).first();
}

for (const theme of THEMES) {
  test(`links stand out in the ${theme} theme`, async () => {
    const first = await openIn(theme, "proofs/recursion.html");
    const places = {
      "main > p a": "main h1",
      "blockquote a": "blockquote",
      "nav a.active": "nav li",
    };
    for (const [link, ground] of Object.entries(places)) {
      const found = contrast(await inkOf(first(link)), await groundOf(first(ground)));
      assert.ok(found >= LEAST_CONTRAST, `${link}: ${found}`);
    }
  });

  test(`figures take the page's colour in the ${theme} theme`, async () => {
    const figures = {
      "proofs/recursion.html": ".plot svg",
      "guide/theory-python.html": "main img",
      "reference/architecture.html": "main img",
    };
    for (const [file, figure] of Object.entries(figures)) {
      const first = await openIn(theme, file);
      const found = contrast(await groundOf(first(figure)), await groundOf(first("main h1")));
      assert.ok(found < ALIKE, `${file}: ${found}`);
    }
  });
}
