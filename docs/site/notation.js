// The notation page lists each symbol once, and every symbol that a chapter uses.

import { BOOK, chapters, readHtml } from "./files.js";

const NOTATION = "proofs/notation.html";
/** The first has letters of its own in each statement, and the second quotes the paper's. */
const EXEMPT = ["proofs/toolbox.html", "proofs/map.html"];
/** Functions and signs that need no definition. */
const STANDARD = /^(exp|log|max|min|sup|inf|cosh|tr|lim.*|[^\p{L}]*)$/u;

/** A letter or a word, with its typeface and its accent. */
function letters($, formula) {
  const describe = (letter) => {
    const accent = $(letter).parent("[accent], [accentunder]").children("mo").text();
    const face = letter.attribs.mathvariant?.replace("normal", "") ?? "";
    return [face, accent, $(letter).text()].filter(Boolean).join(" ");
  };
  // A word or a capital in a subscript is part of a name.
  const isPartOfAName = (letter) =>
    $(letter).parents("msub > :nth-child(2), msubsup > :nth-child(n+2), msup > :nth-child(2)")
      .length > 0;
  const found = $(formula).find("mi").toArray();
  return found
    .filter((letter) => !STANDARD.test($(letter).text()) && !isPartOfAName(letter))
    .map(describe);
}

export function* notationFaults() {
  const notation = readHtml(BOOK, NOTATION);
  const entries = notation(
    "td:first-child > :not(.column) math, td:first-child > .formula math",
  ).toArray();
  const symbols = entries.map((entry) =>
    notation(entry)
      .find("annotation")
      .text()
      .replace(/\\text\{.\}$/, ""),
  );
  for (const [place, symbol] of symbols.entries()) {
    if (symbols.indexOf(symbol) !== place) yield `the notation lists ${symbol} twice`;
  }

  const listed = new Set(entries.flatMap((entry) => letters(notation, entry)));
  for (const page of chapters().filter(
    (page) => page.startsWith("proofs/") && !EXEMPT.includes(page),
  )) {
    const $ = readHtml(BOOK, page);
    for (const letter of new Set(letters($, "main"))) {
      if (!listed.has(letter)) yield `${page}: the notation lacks ${letter}`;
    }
  }
}
