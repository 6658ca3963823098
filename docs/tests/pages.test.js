import assert from "node:assert/strict";
import { test } from "node:test";
import { chapters, pagesIn } from "../site/files.js";
import { DESK, newTab, PHONE, visit } from "./browser.js";
import { layoutFaults } from "./layout.js";

const PARTS = {
  chapter: chapters(),
  report: pagesIn("reports"),
  "page of the API": pagesIn("api"),
};

async function faultsOf(files, viewport) {
  const { tab, errors } = await newTab({ viewport });
  for (const file of files) {
    await visit(tab, file);
    for (const fault of await tab.evaluate(layoutFaults)) errors.push(`${file}: ${fault}`);
  }
  return errors.map((error) => `at ${viewport.width} px, ${error}`);
}

for (const [part, files] of Object.entries(PARTS)) {
  test(`no ${part} is cut or has an error, wide or narrow`, async () => {
    assert.ok(files.length > 0);
    const faults = await Promise.all([DESK, PHONE].map((viewport) => faultsOf(files, viewport)));
    assert.deepEqual(faults.flat(), []);
  });
}

test("each kind of fault is found", async () => {
  const { tab, errors } = await newTab({ viewport: PHONE });
  await tab.setContent(`
    <p style="margin-left: 380px">off</p>
    <pre style="width: 20px; overflow: auto">scrolled</pre>
    <svg width="100" viewBox="0 0 200 200"><text y="50">shrunk</text></svg>
    <svg><text y="0">above</text></svg>
    <script>throw new Error("thrown")</script>`);
  assert.deepEqual(await tab.evaluate(layoutFaults), [
    "the page scrolls sideways",
    "cut: off",
    "cut: scrolled",
    "tiny: shrunk",
    "cut: above",
  ]);
  assert.deepEqual(errors, ["about:blank: thrown"]);
});

test("the mathematical fonts come with the site", async () => {
  const { tab } = await newTab();
  await visit(tab, "proofs/generalisation.html");
  const loaded = await tab.evaluate(() =>
    [...document.fonts].filter(({ status }) => status === "loaded").map(({ family }) => family),
  );
  for (const face of ["Main", "Math", "AMS", "Caligraphic", "Size2"]) {
    assert.ok(loaded.includes(`KaTeX_${face}`), face);
  }
});
