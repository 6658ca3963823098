// The headings that a page may cite by name alone, as in `[Lemma 3.1]` or `[Curved]`.

import { chapters, DOCS, read } from "./files.js";

const RESULT = /^((?:Theorem|Proposition|Corollary|Lemma) [\d.]+|Recursion \(4\)|E\d+): (.+)/;

const anchorOf = (name) =>
  name
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f']/g, "")
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/-$/, "");

function kindOf(page, level, heading) {
  if (RESULT.test(heading)) return page === "proofs/errata.html" ? "erratum" : "result";
  if (page === "proofs/toolbox.html" && level === 2) return "tool";
  return level === 3 ? "hypothesis" : undefined;
}

function namedIn(page) {
  const sections = read(DOCS, "src", page.replace(/html$/, "md")).split(/^(?=#+ )/m);
  return sections.flatMap((text) => {
    const [, marks, heading] = text.match(/^(#+) (.+)/);
    const kind = kindOf(page, marks.length, heading);
    const name = heading.match(RESULT)?.[1] ?? heading;
    return kind ? [{ kind, name, heading, text, page, anchor: anchorOf(name) }] : [];
  });
}

/** Every result, erratum, tool and hypothesis of the book, in order. */
export function namedSections() {
  return chapters()
    .filter((page) => page.startsWith("proofs/"))
    .flatMap(namedIn);
}
