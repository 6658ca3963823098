// The computed numbers that a formula names, as in `{{=minimizer}}` or `{{=E3.truth}}`.

import { MADE, readJson } from "./files.js";

const DIGITS = 3;
/** The errata's two sides can differ in the fourth digit alone. */
const ERRATA_DIGITS = 4;
/** Between these, a number is easier to read without an exponent. */
const PLAIN = { least: 1e-3, most: 1e5 };

function numberTex(value, digits) {
  const size = Math.abs(value);
  if (size === 0 || (PLAIN.least <= size && size < PLAIN.most)) {
    const options = { maximumSignificantDigits: digits, useGrouping: "min2" };
    return value.toLocaleString("en", options).replaceAll(",", "{,}");
  }
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
  const power = `10^{${Number(exponent)}}`;
  return Number(mantissa) === 1 ? power : `${Number(mantissa)}{\\cdot}${power}`;
}

/** A number, a vector or a matrix. */
function tex(value, digits) {
  if (!Array.isArray(value)) return numberTex(value, digits);
  const entries = (row) => row.map((entry) => numberTex(entry, digits));
  if (!Array.isArray(value[0])) return `(${entries(value).join(",\\ ")})`;
  const rows = value.map((row) => entries(row).join(" & "));
  return `\\begin{pmatrix}${rows.join(" \\\\ ")}\\end{pmatrix}`;
}

/** A function that puts the numbers into a formula. */
export function numberFiller() {
  const example = readJson(MADE, "numbers.json");
  const { errata } = readJson(MADE, "reports/theorems.json");
  const lookUp = (_, name, side) => {
    const value = side ? errata.find(({ id }) => id === name)?.[side] : example[name];
    if (value == null) throw new Error(`no number is named ${name} ${side ?? ""}`);
    return tex(value, side ? ERRATA_DIGITS : DIGITS);
  };
  return (formula) => formula.replace(/\{\{=(\w+)(?:\.(\w+))?\}\}/g, lookUp);
}
