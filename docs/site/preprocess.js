// An mdBook preprocessor. It links the names of results, and leaves a mark for each formula and
// figure. A formula's mark holds its plain text, which is what mdBook puts in the search index.

import { text } from "node:stream/consumers";
import { escaped, linkFrom } from "./files.js";
import { plainText } from "./formulas.js";
import { numberFiller } from "./numbers.js";
import { namedSections } from "./results.js";

/** Code comes first, since a dollar in it is no formula. */
const CODE_OR_FORMULA = /```.*?```|`[^`\n]*`|\$\$(.+?)\$\$|\$([^$\n]+)\$([.,;:]?)/gs;
const FIGURE = /^\{\{#(figure|live|diagram) ?(.*)\}\}$/gm;

function markFormulas(markdown, withNumbers) {
  return markdown.replace(CODE_OR_FORMULA, (code, display, inline, stop) => {
    if (!display && !inline) return code;
    // A stop goes inside the formula, so that it cannot start the next line.
    const tex = withNumbers(display ?? (stop ? `${inline}\\text{${stop}}` : inline));
    const kind = display ? "formula display" : "formula";
    return `<span class="${kind}" data-tex="${escaped(tex)}">${escaped(plainText(tex))}</span>`;
  });
}

/** The sign that ends a proof stays beside its last word. */
const tieEnds = (markdown) => markdown.replaceAll(" ∎", "&nbsp;∎");

function markFigures(markdown) {
  const mark = (_, kind, words) =>
    `<div data-insert="${kind}" data-words="${escaped(words)}"></div>`;
  return markdown.replace(FIGURE, mark);
}

function anchorHeadings(markdown, page, sections) {
  const anchored = (line, heading) => {
    const section = sections.find((other) => other.page === page && other.heading === heading);
    return section ? `${line} {#${section.anchor} .${section.kind}}` : line;
  };
  return markdown.replace(/^#+ (.+)/gm, anchored);
}

/** With these, Markdown makes a link of any name in brackets. */
function definitions(page, sections) {
  const define = (section) =>
    `[${section.name}]: ${linkFrom(page, section.page)}#${section.anchor}`;
  return sections.map(define).join("\n");
}

async function main() {
  const sections = namedSections();
  const withNumbers = numberFiller();
  const rewrite = (key, chapter) => {
    if (key !== "Chapter") return chapter;
    const page = chapter.path.replace(/md$/, "html");
    const marked = markFigures(markFormulas(tieEnds(chapter.content), withNumbers));
    const content = `${anchorHeadings(marked, page, sections)}\n\n${definitions(page, sections)}`;
    return { ...chapter, content };
  };
  const [, book] = JSON.parse(await text(process.stdin), rewrite);
  process.stdout.write(JSON.stringify(book));
}

// mdBook first asks, with arguments, whether its renderer is supported.
if (process.argv.length === 2) await main();
