import assert from "node:assert/strict";
import { test } from "node:test";
import { namedSections } from "../site/results.js";
import { newTab, visit } from "./browser.js";

const { tab } = await newTab();
await visit(tab, "index.html");
await tab.keyboard.press("s");

/** The address and the excerpt of each result, best first. */
async function search(query) {
  await tab.fill("#mdbook-searchbar", query);
  await tab.keyboard.press("End");
  await tab.getByText(`for '${query}'`).waitFor();
  return tab.locator("#mdbook-searchresults li").evaluateAll((items) =>
    items.map((item) => ({
      address: item
        .querySelector("a")
        .getAttribute("href")
        .replace(/\?[^#]*/, ""),
      excerpt: item.textContent,
    })),
  );
}

test("a name finds the section that defines it first", async () => {
  for (const { name, page, anchor } of namedSections()) {
    const [best] = await search(name);
    assert.equal(best?.address, `${page}#${anchor}`, name);
  }
});

test("a name may be typed without its dashes and accents", async () => {
  const [best] = await search("cramer-wold");
  assert.equal(best.address, "proofs/toolbox.html#cramer-wold");
});

test("a symbol may be typed as the command prints it", async () => {
  const [best] = await search("C_1");
  assert.match(best.address, /^proofs\/constants/);
});

test("a result's excerpt is its idea", async () => {
  const [best] = await search("Theorem 1");
  assert.match(best.excerpt, /The idea\. The error is its twin/);
});

test("an excerpt shows a formula as plain text", async () => {
  const [best] = await search("damped step");
  assert.match(best.excerpt, /γₜ/);
  const bodies = await tab.evaluate(() => Object.values(window.search.index.documentStore.docs));
  const inTheBook = bodies.filter(({ breadcrumbs }) => /^\d+\. /.test(breadcrumbs));
  assert.ok(inTheBook.length > 0);
  for (const { body } of inTheBook) assert.doesNotMatch(body, /\\[a-z]|[_^]\{|\$/i);
});
