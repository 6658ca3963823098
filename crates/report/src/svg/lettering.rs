//! Text in a drawing. Lengths are in pixels.

use crate::{
    measure::{self, BOLD_WIDENING},
    text::escape,
};

/// The distance between lines, in ems. Under about 1.2 their boxes would overlap.
const LEADING: f64 = 1.3;
/// How far the baseline lies below the middle of a line, in ems.
const BASELINE_DROP: f64 = 0.35;

/// The end of a text that lies at its coordinates.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Font {
    size: f64,
    is_bold: bool,
}

impl Font {
    pub(super) const fn regular(size: f64) -> Self {
        Self {
            size,
            is_bold: false,
        }
    }

    pub(super) const fn bold(size: f64) -> Self {
        Self {
            size,
            is_bold: true,
        }
    }

    /// What selects this font for the text inside an element.
    pub(super) fn attributes(self) -> String {
        let weight = if self.is_bold { "bold" } else { "normal" };
        format!(r#"font-size="{}" font-weight="{weight}""#, self.size)
    }

    pub(super) fn line_height(self) -> f64 {
        (self.size * LEADING).round()
    }

    /// The pixels in one unit of [`measure::width`].
    fn em(self) -> f64 {
        self.size * if self.is_bold { BOLD_WIDENING } else { 1.0 }
    }

    pub(super) fn width(self, text: &str) -> f64 {
        measure::width(text) * self.em()
    }

    /// The width of the widest text.
    pub(super) fn widest<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> f64 {
        let widths = texts.into_iter().map(|text| self.width(text));
        widths.fold(0.0, f64::max)
    }

    pub(super) fn shorten(self, text: &str, room: f64) -> String {
        measure::shorten(text, room / self.em())
    }

    pub(super) fn wrap(self, text: &str, room: f64) -> Vec<String> {
        measure::wrap_evenly(text, room / self.em())
    }

    /// One line, whose middle is at the height `y`.
    pub(super) fn line(self, text: &str, x: f64, y: f64, anchor: Anchor) -> String {
        let baseline = y + (self.size * BASELINE_DROP).round();
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let text = escape(text);
        format!(r#"<text x="{x:.1}" y="{baseline:.1}" text-anchor="{anchor}">{text}</text>"#)
    }

    /// Lines, one under another from `top` down.
    pub(super) fn lines(self, lines: &[String], x: f64, top: f64, anchor: Anchor) -> String {
        let line = |(index, text): (usize, &String)| {
            let middle = top + (index as f64 + 0.5) * self.line_height();
            self.line(text, x, middle, anchor)
        };
        lines.iter().enumerate().map(line).collect()
    }
}
