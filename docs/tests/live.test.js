import assert from "node:assert/strict";
import { test } from "node:test";
import { BOOK, chapters, MADE, read, readHtml } from "../site/files.js";
import { DESK, newTab, PHONE, visit } from "./browser.js";
import { layoutFaults } from "./layout.js";

const LIVE = "figure.live:has(form)";
const FIGURES = chapters().flatMap((file) =>
  [...readHtml(BOOK, file)(LIVE)].map(({ attribs }) => ({ file, name: attribs["data-figure"] })),
);

async function open({ file, name }, options) {
  const { tab, errors } = await newTab(options);
  await visit(tab, file);
  const figure = tab.locator(`[data-figure=${name}]`);
  const picture = async () => {
    await figure.locator(".picture:not([aria-busy=true])").waitFor();
    return figure.locator(".picture").innerHTML();
  };
  return { tab, errors, figure, picture };
}

const named = (wanted) => FIGURES.find(({ name }) => name === wanted);

/** The keys that move a slider or a switch by one stop, and back. */
async function keysFor(control) {
  const isAtItsEnd = await control.evaluate((shown) =>
    shown.options ? shown.selectedIndex === shown.length - 1 : shown.value === shown.max,
  );
  const keys = ["ArrowRight", "ArrowLeft"];
  return isAtItsEnd ? keys.reverse() : keys;
}

test("the book has each of its live figures", () => {
  const names = FIGURES.map(({ name }) => name);
  assert.deepEqual(names, ["samplers", "rate", "cloud", "bounds", "calculator"]);
});

test("the module needs no relaxed SIMD, which Chromium has and Safari lacks", () => {
  const features = read(MADE, "tuplewise_live_bg.wasm").split("target_features").at(-1);
  assert.ok(features.includes("bulk-memory"));
  assert.ok(!features.includes("relaxed-simd"));
});

for (const live of FIGURES) {
  test(`${live.name} has a still picture without any script`, async () => {
    const { figure } = await open(live, { javaScriptEnabled: false });
    assert.ok(await figure.locator(".plot, .cells, .sheet").first().isVisible());
    assert.ok(await figure.locator("form").isHidden());
  });
}

for (const live of FIGURES.filter(({ name }) => name !== "calculator")) {
  test(`each control of ${live.name} works by keyboard`, async () => {
    const { errors, figure, picture } = await open(live);
    const still = await picture();
    for (const control of await figure.locator("input, select").all()) {
      const name = await control.getAttribute("name");
      const [there, back] = await keysFor(control);
      await control.press(there);
      assert.notEqual(await picture(), still, name);
      assert.equal(await figure.locator(".refusal").count(), 0, name);
      await control.press(back);
      // The still was drawn by native code, and this picture by WebAssembly.
      assert.equal(await picture(), still, name);
    }
    assert.deepEqual(errors, []);
  });

  test(`each slider of ${live.name} works by touch, and nothing is cut at its ends`, async () => {
    const { tab, errors, figure, picture } = await open(live, { viewport: PHONE, hasTouch: true });
    for (const slider of await figure.locator("[type=range]").all()) {
      const { width, height } = await slider.boundingBox();
      const pictures = new Set();
      for (const x of [2, width - 2]) {
        await slider.tap({ position: { x, y: height / 2 } });
        pictures.add(await picture());
        errors.push(...(await tab.evaluate(layoutFaults)));
      }
      assert.equal(pictures.size, 2);
    }
    assert.equal(await figure.locator(".refusal").count(), 0);
    assert.deepEqual(errors, []);
  });
}

test("each field of the calculator reaches the command", async () => {
  const { tab, errors, figure, picture } = await open(named("calculator"), {
    viewport: PHONE,
    hasTouch: true,
  });
  const still = await picture();
  while (await figure.locator("details:not([open])").count()) {
    await figure.locator("details:not([open]) summary").first().tap();
  }
  for (const field of await figure.locator("input").all()) {
    const [name, first] = [await field.getAttribute("name"), await field.inputValue()];
    await field.fill("3");
    assert.notEqual(await picture(), still, name);
    errors.push(...(await tab.evaluate(layoutFaults)));
    await field.fill(first);
    assert.equal(await picture(), still, name);
  }
  assert.deepEqual(errors, []);
});

test("what is typed into the calculator stays text", async () => {
  const { figure, picture } = await open(named("calculator"));
  await figure.locator("[name=steps]").fill("<i>many</i>");
  await picture();
  assert.match(await figure.locator(".refusal").textContent(), /<i>many<\/i>/);
});

function isUncovered(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return document.elementFromPoint(x + width / 2, y + height / 2) === element;
}

for (const viewport of [DESK, PHONE]) {
  test(`at ${viewport.width} px a refusal and its field are both in sight`, async () => {
    const { figure, picture } = await open(named("calculator"), { viewport });
    for (const name of ["strong-convexity", "target"]) {
      const field = figure.locator(`[name=${name}]`);
      await field.fill("x");
      await picture();
      assert.ok(await field.evaluate(isUncovered), name);
      const { y, height } = await figure.locator(".refusal").boundingBox();
      assert.ok(y >= 0 && y + height <= viewport.height, `${name}: ${y}`);
    }
  });
}

test("a computation without end blocks neither the page nor the next one", async () => {
  const { tab, figure, picture } = await open(named("calculator"));
  const steps = figure.locator("[name=steps]");
  await steps.fill("7");
  const wanted = await picture();
  await tab.workers()[0].evaluate(() => {
    self.onmessage = () => {
      for (;;);
    };
  });
  await steps.fill("8");
  await steps.fill("7");
  assert.equal(await picture(), wanted);
});
