// Fails on what a reader would find broken, and on any fact that stands twice and has drifted.

import fs from "node:fs";
import path from "node:path";
import { BOOK, chapters, MADE, pagesIn, ROOT, read, readHtml, readJson } from "./files.js";
import { notationFaults } from "./notation.js";
import { namedSections } from "./results.js";

/** What is left in prose by a formula, a citation or an include that did not work. */
const LEFT_OVER = /\$.{0,40}|\\[a-zA-Z]+|\{\{.{0,40}|\[[^\]]+\]/g;

function isBroken(page, link) {
  if (/^(https?|javascript):/.test(link)) return false;
  const [file, anchor] = link.split("#");
  const target = file ? path.join(BOOK, path.dirname(page), file) : path.join(BOOK, page);
  if (!fs.existsSync(target)) return true;
  // Between its own pages, rustdoc has anchors that only its scripts know.
  const isRustdocs = page.startsWith("api/") && target.startsWith(path.join(BOOK, "api"));
  return anchor && !isRustdocs && !read(target).includes(`id="${decodeURI(anchor)}"`);
}

function* linkFaults(page) {
  for (const { attribs } of readHtml(BOOK, page)("[href], [src]")) {
    const link = attribs.href ?? attribs.src;
    if (isBroken(page, link)) yield `${page}: broken link ${link}`;
  }
}

function* proseFaults(page) {
  const $ = readHtml(BOOK, page);
  $("code, .formula, figure").remove();
  for (const [text] of $("main").text().matchAll(LEFT_OVER)) yield `${page}: left over: ${text}`;
}

function* resultFaults(sections) {
  const parts = {
    result: ["**The idea.**", "\n> ", "**Proof.**", "∎"],
    erratum: ["**Printed.**", "**Counterexample.**", "**Repair.**"],
  };
  for (const section of sections) {
    if (sections.find(({ name }) => name === section.name) !== section)
      yield `${section.name} heads two sections`;
    for (const part of parts[section.kind] ?? []) {
      if (!section.text.includes(part)) yield `${section.name} lacks ${part}`;
    }
  }
}

function* errataFaults(sections) {
  for (const { id, title, kind } of readJson(MADE, "reports/theorems.json").errata) {
    const text = sections.find(({ name }) => name === id)?.text.toLowerCase();
    if (!text?.startsWith(`## ${id}: ${title}\n\n*${kind}.*`.toLowerCase())) {
      yield `${id} must be "${title}", and ${kind}, as in the report`;
    }
  }
}

function* readmeFaults() {
  const readme = read(ROOT, "README.md");
  for (const [, link] of readme.matchAll(/\]\((?!http)([^)#]+)/g)) {
    if (!fs.existsSync(path.join(ROOT, link))) yield `README.md: broken link ${link}`;
  }
  const example = read(ROOT, "crates/tuplewise/examples/quick_start.rs");
  if (!readme.includes(example.slice(example.indexOf("\n\n")).trim())) {
    yield "README.md: its Rust example differs from examples/quick_start.rs";
  }
}

const sections = namedSections();
const pages = [...chapters(), ...pagesIn("reports"), ...pagesIn("api")];
const faults = [
  ...pages.flatMap((page) => [...linkFaults(page)]),
  ...chapters().flatMap((page) => [...proseFaults(page)]),
  ...resultFaults(sections),
  ...errataFaults(sections),
  ...notationFaults(),
  ...readmeFaults(),
];
if (faults.length) {
  console.error(faults.join("\n"));
  process.exitCode = 1;
}
