// A formula, typeset for the page and as plain text for the search.

import * as cheerio from "cheerio";
import katex from "katex";

/** Up to this many characters of TeX, a bracket fits on any line. */
const SHORT_BRACKET = 40;
const BRACKET = /\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\]/g;

/** Forbids a break after an operator within a short bracket. */
function tieBrackets(tex) {
  const tie = (bracket) =>
    bracket.length <= SHORT_BRACKET
      ? bracket.replace(/ ([+-]|\\cdot) /g, " $1\\nobreak ")
      : bracket[0] + tieBrackets(bracket.slice(1));
  return tex.replace(BRACKET, tie);
}

/**
 * A display's parts between `\qquad`s are set apart, so that a narrow page breaks there first.
 * Each part can break again after a relation or an operator.
 */
export function typeset(tex, isDisplay) {
  if (!isDisplay) return katex.renderToString(tex);
  const parts = tieBrackets(tex).split("\\qquad");
  return parts.map((part) => katex.renderToString(part, { displayMode: true })).join("");
}

/** The formula's MathML, without the TeX that it carries. */
export function structure(tex) {
  const $ = cheerio.load(katex.renderToString(tex, { output: "mathml" }), { xml: true });
  $("annotation").remove();
  return $;
}

const LOWERED = {
  from: "0123456789+−=()aehijklmnoprstuvxβ",
  to: "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦ",
};
const RAISED = { from: "0123456789+−=()nkptqcβ⊤′∗∘", to: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿᵏᵖᵗᑫᶜᵝᵀ′*°" };
const ACCENTS = { "~": "\u0303", "^": "\u0302", ˉ: "\u0304", "‾": "\u0304" };
const DOUBLE_STRUCK = { E: "𝔼", P: "ℙ", R: "ℝ", 1: "𝟙" };
const SPACED = /^[=≤≥<>→∈≈]$/;

const grouped = (text) => ([...text].length > 1 && /[^\d.]/.test(text) ? `(${text})` : text);

/** In small letters if Unicode has them all, and otherwise in brackets after `mark`. */
function script(text, { from, to }, mark) {
  const places = [...text.replaceAll(" ", "")].map((letter) => [...from].indexOf(letter));
  return places.includes(-1) ? mark + grouped(text) : places.map((at) => [...to][at]).join("");
}

function spoken(node) {
  if (node.type === "text") return node.data.replace(/[\u2061-\u2064]/g, "");
  const parts = node.children.map(spoken);
  const [first, second, third] = parts;
  switch (node.name) {
    case "msub":
    case "munder":
      return first + script(second, LOWERED, "");
    case "msup":
      return first + script(second, RAISED, "^");
    case "msubsup":
    case "munderover":
      return first + script(second, LOWERED, "") + script(third, RAISED, "^");
    case "mover":
      return first + (ACCENTS[second] ?? "");
    case "mfrac":
      return node.attribs.linethickness
        ? `${first} choose ${second}`
        : `${grouped(first)}/${grouped(second)}`;
    case "msqrt":
      return `√${grouped(parts.join(""))}`;
    case "mtr":
      return `${parts.join(", ")}; `;
    case "mo":
      return SPACED.test(first) ? ` ${first} ` : parts.join("");
    default:
      return node.attribs?.mathvariant === "double-struck"
        ? (DOUBLE_STRUCK[first] ?? first)
        : parts.join("");
  }
}

export const plainText = (tex) => spoken(structure(tex)("math")[0]);
