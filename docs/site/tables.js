// On a narrow page, a table that cannot fit becomes a block for each row.

/** The characters that fit across a phone, with the cells' padding taken off. */
const PHONE_WIDTH = 38;
/** Text that is squeezed under this many characters a line is hard to read. */
const LEAST_COLUMN = 14;

/** The characters that a cell needs. A formula or a name in code does not break. */
function leastWidth($, cell) {
  const pieces = $(cell).find("code, .formula").toArray();
  const words = [
    ...$(cell).text().split(" "),
    ...pieces.map((piece) => $(piece).text().split(" ")[0]),
  ];
  const longest = Math.max(...words.map((word) => word.length));
  return Math.max(longest, Math.min($(cell).text().length, LEAST_COLUMN));
}

function fitsAPhone($, table) {
  const widths = [];
  for (const cell of $(table).find("th, td")) {
    const column = $(cell).index();
    widths[column] = Math.max(widths[column] ?? 0, leastWidth($, cell));
  }
  return widths.reduce((sum, width) => sum + width) <= PHONE_WIDTH;
}

/** Run it while the formulas are still plain text. */
export function labelWideTables($) {
  for (const table of $("main table")) {
    if (fitsAPhone($, table)) continue;
    const headers = $(table).find("th");
    $(table).addClass("stacks");
    for (const cell of $(table).find("td:not(:empty)")) {
      const label = headers.eq($(cell).index()).html();
      $(cell).html(`<span class="column">${label}</span><span>${$(cell).html()}</span>`);
    }
  }
}
