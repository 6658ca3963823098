// What fills the marks that a page leaves for its figures.

import { diagram } from "./diagram.js";
import { escaped, MADE, readHtml, readJson } from "./files.js";

/** The plots of a claim in the report on the theorems, or those of a whole other report. */
function plotsOf(name) {
  const ofClaim = readHtml(MADE, "reports/theorems.html")(`section#${name} .plot`);
  return ofClaim.length ? ofClaim : readHtml(MADE, `reports/${name}.html`)(".plot");
}

/** From words such as `azuma 1 The observed tails.` */
function reportPlot(words) {
  const [, name, place, caption] = words.match(/^(\S+) (\d+) (.+)/);
  const plot = plotsOf(name).eq(place - 1);
  if (!plot.length) throw new Error(`${name} has no plot ${place}`);
  return `<figure>${plot.prop("outerHTML")}<figcaption class="caption">${escaped(caption)}</figcaption></figure>`;
}

function still(name) {
  const html = readJson(MADE, "stills.json")[name];
  if (!html) throw new Error(`no live figure is named ${name}`);
  return html;
}

export function insertFigures($, page, sections) {
  const makers = { figure: reportPlot, live: still, diagram: () => diagram(page, sections) };
  $("[data-insert]").replaceWith((_, { attribs }) =>
    makers[attribs["data-insert"]](attribs["data-words"]),
  );
}
