// The functions and tests named under a proof become links, and their pages link back.

import fs from "node:fs";
import path from "node:path";
import { BOOK, escaped, filesIn, linkFrom, pagesIn, ROOT, read, readHtml, write } from "./files.js";

/** A re-exported item is linked in the first of these that has it. */
const CRATES = ["tuplewise_theory", "tuplewise_core", "tuplewise"];
const SOURCE_FOLDERS = ["crates", "verification", "docs/live"];

function publicItem(name, pages) {
  const [last, owner] = name.split("::").reverse();
  const isPageOf = (item, folder) => new RegExp(`/${folder ?? "\\w+"}/\\w+\\.${item}\\.html$`);
  const own = pages.find((page) => isPageOf(last, owner).test(page));
  if (own) return { page: own, anchor: "main-content" };
  const ofOwner = owner && pages.find((page) => isPageOf(owner).test(page));
  const anchor = `method.${last}`;
  return ofOwner && read(BOOK, ofOwner).includes(`id="${anchor}"`)
    ? { page: ofOwner, anchor }
    : undefined;
}

function sources() {
  const inFolder = (folder) =>
    filesIn(path.join(ROOT, folder), ".rs").map((file) => `${folder}/${file}`);
  return SOURCE_FOLDERS.flatMap(inFolder).map((file) => ({
    file,
    lines: read(ROOT, file).split("\n"),
  }));
}

/** The one place that defines a private item or a test. A macro names its tests after `=>`. */
function definition(name, files) {
  const [last, owner] = name.split("::").reverse();
  const defines = new RegExp(`^[^/]*(fn|struct|enum) ${last}\\b|" => ${last}\\(`);
  const isOwned = ({ file, lines }) =>
    !owner ||
    file.endsWith(`/${owner}.rs`) ||
    lines.some((line) => new RegExp(`^impl.* ${owner}\\b`).test(line));
  const places = files.filter(isOwned).flatMap(({ file, lines }) => {
    const numbers = lines.flatMap((line, index) => (defines.test(line) ? [index + 1] : []));
    return numbers.map((line) => ({
      file,
      page: `api/source/${file}.html`,
      anchor: `line-${line}`,
      claim: lines[line - 1].match(/"([\w-]+)" => /)?.[1],
    }));
  });
  if (places.length !== 1) throw new Error(`\`${name}\` names ${places.length} items`);
  return places[0];
}

function writeSourcePage({ file, page }) {
  const lines = read(ROOT, file).trimEnd().split("\n");
  const item = (line, index) => {
    const kind = line.trim().startsWith("//") ? ' class="comment"' : "";
    return `<li id="line-${index + 1}"${kind}><code>${escaped(line)}</code></li>`;
  };
  const html = `<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1"><title>${file}</title>
    <link rel="stylesheet" href="${linkFrom(page, "api/source.css")}">
    <main><h1>${file}</h1><ol>${lines.map(item).join("\n")}</ol></main>`;
  write(path.join(BOOK, page), html);
}

/** A test of a claim or an erratum is one line, and the report says what it checks. */
function toTheEvidence({ page, claim }) {
  if (!claim) return "";
  const section = /^E\d+$/.test(claim) ? "errata" : claim;
  return `. <a href="${linkFrom(page, "reports/theorems.html")}#${section}">What it checks</a>`;
}

/** Links the names on each page in turn, and then writes the links back. */
export class Names {
  #pages = CRATES.flatMap((name) => pagesIn(`api/${name}`));
  #files = sources();
  #mentions = [];

  link($, page) {
    for (const paragraph of $("main > p")) {
      if (!/^(Code|Tests)\.$/.test($(paragraph).children("strong").first().text())) continue;
      const heading = $(paragraph).addClass("names").prevAll("h2, h3").first();
      const from = { title: heading.text(), address: `${page}#${heading.attr("id")}` };
      for (const code of $(paragraph).children("code")) {
        const name = $(code).text();
        const target = publicItem(name, this.#pages) ?? definition(name, this.#files);
        $(code).wrap(`<a href="${linkFrom(page, target.page)}#${target.anchor}"></a>`);
        this.#mentions.push({ target, from });
      }
    }
  }

  linkBack() {
    for (const { target, from } of this.#mentions) {
      const file = path.join(BOOK, target.page);
      if (!fs.existsSync(file)) writeSourcePage(target);
      const $ = readHtml(file);
      const link = `<a href="${linkFrom(target.page, from.address)}">${escaped(from.title)}</a>`;
      const note = `<p class="in-the-book">In the book: ${link}${toTheEvidence(target)}</p>`;
      const item = $(`[id="${target.anchor}"]`);
      if (target.file) item.append(note);
      else if (target.anchor.startsWith("method")) item.closest("summary").after(note);
      else item.find(".main-heading").after(note);
      write(file, $.html());
    }
  }
}
