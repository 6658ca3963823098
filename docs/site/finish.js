// Turns what mdBook has written into the site: it adds the other parts, and fills the pages' marks.

import fs from "node:fs";
import path from "node:path";
import { insertFigures } from "./figures.js";
import {
  BOOK,
  chapters,
  DOCS,
  linkFrom,
  MADE,
  pagesIn,
  ROOT,
  read,
  readHtml,
  write,
} from "./files.js";
import { typeset } from "./formulas.js";
import { Names } from "./names.js";
import { namedSections } from "./results.js";
import { labelWideTables } from "./tables.js";

const KATEX = path.join(DOCS, "node_modules/katex");
/** Each is copied to the site's root, and every chapter loads it. */
const STYLES = ["katex/katex.min.css", "plot.css"];

function copy(from, to, filter) {
  fs.cpSync(from, path.join(BOOK, to), { recursive: true, filter });
}

function addStyles() {
  copy(path.join(KATEX, "dist/katex.min.css"), "katex/katex.min.css");
  copy(path.join(KATEX, "LICENSE"), "katex/LICENSE");
  // The style sheet names two older formats too, which no browser with WebAssembly asks for.
  copy(path.join(KATEX, "dist/fonts"), "katex/fonts", (file) => !/\.(ttf|woff)$/.test(file));
  copy(path.join(ROOT, "crates/report/src/plot.css"), "plot.css");
  copy(path.join(DOCS, "browser/source.css"), "api/source.css");
  copy(path.join(DOCS, "browser/api.css"), "api/api.css");
}

/** As a script, since a page that is opened from a file can load nothing else. */
function addEngine() {
  const engine = {
    script: read(MADE, "tuplewise_live.js") + read(DOCS, "browser/worker.js"),
    module: fs.readFileSync(path.join(MADE, "tuplewise_live_bg.wasm"), "base64"),
  };
  write(path.join(BOOK, "engine.js"), `window.tuplewiseEngine = ${JSON.stringify(engine)};`);
}

function addStyle($, page, style) {
  $("head link[rel=stylesheet]")
    .last()
    .after(`<link rel="stylesheet" href="${linkFrom(page, style)}">`);
}

function rewrite(page, change) {
  const $ = readHtml(BOOK, page);
  change($);
  write(path.join(BOOK, page), $.html());
}

const wayBack = (page, chapter) =>
  `<p class="to-the-manual"><a href="${linkFrom(page, chapter)}">← The manual</a></p>`;

function addReports() {
  copy(path.join(MADE, "reports"), "reports", (file) => !file.endsWith(".json"));
  for (const page of pagesIn("reports")) {
    rewrite(page, ($) => $("body").prepend(wayBack(page, "reference/reports.html")));
  }
}

/** For a trait that no public type implements, rustdoc asks for a list that it has not written. */
function dropMissingImplementors($, page) {
  for (const script of $("script[src*='trait.impl/']")) {
    if (!fs.existsSync(path.join(BOOK, path.dirname(page), script.attribs.src))) $(script).remove();
  }
}

/** In what a type inherits from another crate, rustdoc leaves a link as the path that it names. */
function dropUnresolvedLinks($) {
  for (const link of $("a[href*='::']:not([href*='/'], [href^='#'])")) {
    $(link).replaceWith($(link).contents());
  }
}

/** rustdoc links to a list of the crates, and writes none. */
function addApiIndex() {
  const redirect = '<meta http-equiv="refresh" content="0; url=../reference/api.html">';
  write(path.join(BOOK, "api/index.html"), `<!doctype html><title>The Rust API</title>${redirect}`);
}

function joinApiToTheManual() {
  for (const page of pagesIn("api")) {
    rewrite(page, ($) => {
      addStyle($, page, "api/api.css");
      dropMissingImplementors($, page);
      dropUnresolvedLinks($);
      $("#main-content, main:not(:has(#main-content))").prepend(
        wayBack(page, "reference/api.html"),
      );
    });
  }
}

function typesetFormulas($) {
  for (const mark of $(".formula")) {
    $(mark).html(typeset(mark.attribs["data-tex"], $(mark).hasClass("display")));
    $(mark).removeAttr("data-tex");
  }
}

function tieHyphens($) {
  const hyphenated = /[\w./]*(?:-+\w[\w./]*)+/g;
  for (const code of $("main code:not(:has(*))")) {
    $(code).html($(code).html().replace(hyphenated, '<span class="unbroken">$&</span>'));
  }
}

addStyles();
addEngine();
addReports();
copy(path.join(ROOT, "target/doc"), "api", (file) => !file.endsWith(".lock"));

const sections = namedSections();
const names = new Names();
for (const page of chapters()) {
  rewrite(page, ($) => {
    labelWideTables($);
    typesetFormulas($);
    tieHyphens($);
    insertFigures($, page, sections);
    names.link($, page);
    for (const style of STYLES) addStyle($, page, style);
  });
}
names.linkBack();
joinApiToTheManual();
addApiIndex();
