// Where things are, and how they are read.

import fs from "node:fs";
import path from "node:path";
import * as cheerio from "cheerio";

export const DOCS = path.dirname(import.meta.dirname);
export const ROOT = path.dirname(DOCS);
export const BOOK = path.join(DOCS, "book");
/** What `docs/build` has computed for the pages. */
export const MADE = path.join(ROOT, "target/site");

export const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");
export const readJson = (...parts) => JSON.parse(read(...parts));
export const readHtml = (...parts) => cheerio.load(read(...parts));

export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/** The files under a folder whose names end so, as paths from it. */
export function filesIn(folder, ending) {
  const names = fs.readdirSync(folder, { recursive: true });
  return names.filter((name) => name.endsWith(ending)).sort();
}

/** The manual's pages, as paths from the site's root. */
export function chapters() {
  const links = read(DOCS, "src/SUMMARY.md").matchAll(/\]\((.+?)\.md\)/g);
  return [...links].map(([, stem]) => `${stem}.html`);
}

/** The address by which one page of the site reaches another. */
export const linkFrom = (page, target) => path.posix.relative(path.posix.dirname(page), target);

/** Text that stays text, in HTML and in Markdown. */
export function escaped(text) {
  return text.replace(/[&<>"*_~`|[\]\\$]/g, (mark) => `&#${mark.codePointAt(0)};`);
}

/** The site's pages under a folder, but for those that only redirect, as many of rustdoc's do. */
export function pagesIn(folder) {
  const pages = filesIn(path.join(BOOK, folder), ".html").map((file) => `${folder}/${file}`);
  return pages.filter((page) => !read(BOOK, page).includes('http-equiv="refresh"'));
}
