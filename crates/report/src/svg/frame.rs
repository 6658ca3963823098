//! The rectangle that holds the data: where it lies, and where a value falls in it.

use super::format::{Format, GAP, MARGIN};
use crate::{Mark, Plot, axis::Ruler};

/// The height of a row of a named axis: a line of text and a little air.
const ROW_HEIGHT: f64 = 20.0;
/// A named axis reaches this far beyond its rows.
const ROW_PADDING: f64 = 4.0;

pub(super) struct Frame<'a> {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
    pub(super) x: Ruler<'a>,
    pub(super) y: Ruler<'a>,
    /// Whether the series' ranges are of x, as they are beside a named axis.
    pub(super) is_sideways: bool,
}

/// A tick's text, and its pixel along its axis.
pub(super) struct Label {
    pub(super) at: f64,
    pub(super) text: String,
}

impl<'a> Frame<'a> {
    /// The widest frame that leaves room for the text of the vertical axis.
    pub(super) fn new(plot: &'a Plot, format: &Format, top: f64) -> Self {
        let names = plot.y.names();
        let is_sideways = names.is_some();
        let height = match names {
            Some(names) => ROW_HEIGHT * names.len() as f64 + ROW_PADDING,
            None => format.frame_height,
        };
        let bottom = top + height;
        let y = plot.y.fit(y_values(plot, is_sideways), [bottom, top]);

        let left = left_margin(&plot.y.label, &y, format);
        let right = format.width - format.right_margin;
        let x = plot.x.fit(x_values(plot, is_sideways), [left, right]);
        Self {
            left,
            right,
            top,
            bottom,
            x,
            y,
            is_sideways,
        }
    }

    /// `None` if the point cannot be drawn on these axes.
    pub(super) fn pixel(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        Some([self.x.pixel(x)?, self.y.pixel(y)?])
    }

    /// What gives an element the frame's place and size.
    pub(super) fn attributes(&self) -> String {
        let [x, y, width, height] = self.rectangle();
        format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }

    /// Cuts off what lies outside. An inner image does this, and needs no identifier.
    pub(super) fn clip(&self, svg: &str) -> String {
        let [x, y, width, height] = self.rectangle();
        let attributes = self.attributes();
        format!(r#"<svg {attributes} viewBox="{x} {y} {width} {height}">{svg}</svg>"#)
    }

    fn rectangle(&self) -> [f64; 4] {
        let width = self.right - self.left;
        let height = self.bottom - self.top;
        [self.left, self.top, width, height]
    }
}

/// The labels of the ticks that cut an axis into about `parts` steps.
pub(super) fn labels(ruler: &Ruler<'_>, parts: u32, format: &Format) -> Vec<Label> {
    let ticks = ruler.ticks(parts).into_iter();
    ticks
        .filter_map(|tick| {
            Some(Label {
                at: ruler.pixel(tick.value)?,
                text: format.font.shorten(&tick.label, format.widest_label),
            })
        })
        .collect()
}

/// The lines of the vertical axis's name.
pub(super) fn upright_lines(name: &str, format: &Format) -> Vec<String> {
    format.font.wrap(name, format.frame_height)
}

fn left_margin(name: &str, y: &Ruler<'_>, format: &Format) -> f64 {
    let name_width = match upright_lines(name, format).len() {
        0 => 0.0,
        lines => lines as f64 * format.font.line_height() + GAP,
    };
    let labels = labels(y, format.parts, format);
    let label_width = format.font.widest(labels.iter().map(|label| &label.text));
    (MARGIN + name_width + label_width + GAP).ceil()
}

fn x_values(plot: &Plot, is_sideways: bool) -> impl Iterator<Item = f64> {
    let values = points(plot).map(|[x, _]| x);
    values.chain(range_ends(plot).filter(move |_| is_sideways))
}

fn y_values(plot: &Plot, is_sideways: bool) -> impl Iterator<Item = f64> {
    let has_bars = plot.series.iter().any(|series| series.mark == Mark::Bars);
    let with_heights = plot.series.iter().filter(|series| series.mark != Mark::Rug);
    with_heights
        .flat_map(|series| series.points.iter().map(|&[_, y]| y))
        .chain(range_ends(plot).filter(move |_| !is_sideways))
        .chain(has_bars.then_some(0.0))
}

fn points(plot: &Plot) -> impl Iterator<Item = [f64; 2]> {
    let series = plot.series.iter();
    series.flat_map(|series| series.points.iter().copied())
}

fn range_ends(plot: &Plot) -> impl Iterator<Item = f64> {
    let series = plot.series.iter();
    series.flat_map(|series| series.ranges.iter().flatten().copied())
}
