//! The legend, whose entries flow into rows as words do.

use super::{
    Block,
    format::{Format, GAP, MARGIN},
    lettering::Anchor,
    pen::{Pen, SAMPLE_WIDTH},
};
use crate::plot::Series;

const INDENT: f64 = 2.0 * MARGIN;
/// Wider than the gap between a sample and its name, so that each name is read with its own.
const BETWEEN_ENTRIES: f64 = 2.0 * GAP;
const BETWEEN_ROWS: f64 = 4.0;
/// Where a name starts in its entry.
const NAME_OFFSET: f64 = SAMPLE_WIDTH + GAP;

pub(super) fn draw(series: &[Series], pens: &[Pen], format: &Format, below: f64) -> Block {
    let font = format.font;
    let right = format.width - MARGIN;
    let mut svg = String::new();
    let mut left = INDENT;
    let mut top = below + GAP;
    let mut bottom = below;
    for (series, pen) in series.iter().zip(pens) {
        let lines = font.wrap(&series.name, right - INDENT - NAME_OFFSET);
        if lines.is_empty() {
            continue;
        }
        let width = NAME_OFFSET + font.widest(&lines);
        if left > INDENT && left + width > right {
            left = INDENT;
            top = bottom + BETWEEN_ROWS;
        }
        svg += &pen.sample(left + SAMPLE_WIDTH / 2.0, top + font.line_height() / 2.0);
        svg += &font.lines(&lines, left + NAME_OFFSET, top, Anchor::Start);
        left += width + BETWEEN_ENTRIES;
        bottom = bottom.max(top + lines.len() as f64 * font.line_height());
    }
    Block { svg, bottom }
}
