// Which result rests on which, read from the citations in the proofs themselves.

import { escaped, linkFrom } from "./files.js";

/** In pixels. A row has room for a title of two lines. */
const ROW = 40;
const LANE = 13;
const CORNER = 8;
const ARROW = 6;
/** An arrow comes into a row above its middle, and a line leaves it below. */
const APART = 6;
const LANE_COLOURS = 5;

/** The earlier results that a statement or its proof cites. */
function cited(result, results) {
  const proof = result.text.slice(result.text.indexOf("\n>"), result.text.lastIndexOf("∎"));
  const earlier = results.slice(0, results.indexOf(result));
  return earlier.filter(({ name }) => proof.includes(`[${name}]`));
}

/** For each result that is no lemma, those that it rests on with only lemmas between. */
function supports(results) {
  const below = new Map();
  for (const result of results) {
    const direct = cited(result, results);
    below.set(result, new Set(direct.flatMap((other) => [other, ...below.get(other)])));
  }
  const shown = results.filter(({ name }) => !name.startsWith("Lemma"));
  const nearest = (result) => {
    const all = shown.filter((other) => below.get(result).has(other));
    return all.filter((other) => !all.some((between) => below.get(between).has(other)));
  };
  return new Map(shown.map((result) => [result, nearest(result)]));
}

/** A line down from each result that is used, in the nearest lane that is free all the way. */
function lines(supported) {
  const rows = [...supported.keys()];
  const rowsOn = (result) =>
    rows.flatMap((other, row) => (supported.get(other).includes(result) ? [row] : []));
  const found = rows
    .map((result, from) => ({ from, to: rowsOn(result) }))
    .filter(({ to }) => to.length);
  const length = (line) => line.to.at(-1) - line.from;
  const placed = [];
  for (const line of found.sort((a, b) => length(a) - length(b))) {
    const beside = placed.filter(
      (other) => other.from < line.to.at(-1) && line.from < other.to.at(-1),
    );
    let lane = 0;
    while (beside.some((other) => other.lane === lane)) lane += 1;
    placed.push({ ...line, lane });
  }
  return placed;
}

function drawLine({ from, to, lane }, width) {
  const x = width - (lane + 2) * LANE;
  const middle = (row) => (row + 0.5) * ROW;
  const start = middle(from) + APART;
  const branch = (row) => {
    const y = middle(row) - APART;
    const down = `M${width} ${start}H${x + CORNER}Q${x} ${start} ${x} ${start + CORNER}V${y - CORNER}`;
    const head = `M${width - ARROW} ${y - ARROW / 2}L${width} ${y}L${width - ARROW} ${y + ARROW / 2}`;
    return `${down}Q${x} ${y} ${x + CORNER} ${y}H${width}${head}`;
  };
  return `<path class="lane-${lane % LANE_COLOURS}" d="${to.map(branch).join("")}"/>`;
}

export function diagram(page, sections) {
  const supported = supports(sections.filter(({ kind }) => kind === "result"));
  const placed = lines(supported);
  const width = (Math.max(...placed.map(({ lane }) => lane)) + 2.5) * LANE;
  const item = ([result, others]) => {
    const address = `${linkFrom(page, result.page)}#${result.anchor}`;
    const rests = others.length
      ? ` title="rests on ${others.map(({ name }) => name).join(", ")}"`
      : "";
    // The paper's results have no chapter in their numbers.
    const kind = result.name.includes(".") ? "" : ' class="paper"';
    return `<li style="height:${ROW}px"><a href="${address}"${kind}${rests}>${escaped(result.heading)}</a></li>`;
  };
  const drawing = placed.map((line) => drawLine(line, width)).join("");
  return `<div class="diagram">
    <svg width="${width}" height="${supported.size * ROW}" aria-hidden="true">${drawing}</svg>
    <ol>${[...supported].map(item).join("")}</ol></div>`;
}
