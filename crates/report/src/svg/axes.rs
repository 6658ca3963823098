//! The grid, the ticks' labels and the axes' names.

use super::{
    Block,
    format::{Format, GAP, MARGIN},
    frame::{Frame, Label, labels, upright_lines},
    lettering::Anchor,
};
use crate::Plot;

/// With fewer steps, an axis may be left with one tick, which shows no scale.
const FEWEST_PARTS: u32 = 4;

pub(super) fn draw(plot: &Plot, frame: &Frame<'_>, format: &Format) -> Block {
    let x_labels = x_labels(frame, format);
    let y_labels = y_labels(frame, format);
    let x_ticks = x_ticks(&x_labels, frame, format);
    let x_name = x_name(&plot.x.label, frame, format, x_ticks.bottom);
    let parts = [
        grid(&x_labels, &y_labels, frame),
        x_ticks.svg,
        x_name.svg,
        y_ticks(&y_labels, frame, format),
        y_name(&plot.y.label, frame, format),
    ];
    Block {
        svg: parts.concat(),
        bottom: x_name.bottom,
    }
}

/// The finest ticks whose labels stay apart or, failing that, some of the coarsest.
fn x_labels(frame: &Frame<'_>, format: &Format) -> Vec<Label> {
    let extent = |label: &Label| {
        let reach = (format.font.width(&label.text) + GAP) / 2.0;
        let centre = centre_within_image(label.at, format.font.width(&label.text), format);
        [centre - reach, centre + reach]
    };
    let mut kept = Vec::new();
    for parts in (FEWEST_PARTS..=format.parts).rev() {
        let all = labels(&frame.x, parts, format);
        let count = all.len();
        kept = apart(all, extent);
        if kept.len() == count {
            break;
        }
    }
    kept
}

fn y_labels(frame: &Frame<'_>, format: &Format) -> Vec<Label> {
    let reach = format.font.line_height() / 2.0;
    let all = labels(&frame.y, format.parts, format);
    apart(all, |label| [label.at - reach, label.at + reach])
}

/// The labels, without each one whose `extent` along the axis meets that of the one before it.
fn apart(mut labels: Vec<Label>, extent: impl Fn(&Label) -> [f64; 2]) -> Vec<Label> {
    labels.dedup_by(|label, before| {
        let [start, end] = extent(label);
        let [start_before, end_before] = extent(before);
        start < end_before && start_before < end
    });
    labels
}

/// The nearest place to `centre` for the middle of a text that must not cross the image's edge.
fn centre_within_image(centre: f64, width: f64, format: &Format) -> f64 {
    let reach = width / 2.0;
    centre.min(format.width - reach).max(reach)
}

fn grid(x_labels: &[Label], y_labels: &[Label], frame: &Frame<'_>) -> String {
    let upright = |label: &Label| format!("M{:.1} {}V{}", label.at, frame.top, frame.bottom);
    let level = |label: &Label| format!("M{} {:.1}H{}", frame.left, label.at, frame.right);
    let lines = x_labels
        .iter()
        .map(upright)
        .chain(y_labels.iter().map(level));
    let path: String = lines.collect();
    let border = frame.attributes();
    format!(r##"<path d="{path}" stroke="#e4e4e4"/><rect {border} fill="none" stroke="#666"/>"##)
}

fn x_ticks(labels: &[Label], frame: &Frame<'_>, format: &Format) -> Block {
    let font = format.font;
    let top = frame.bottom + GAP;
    let middle = top + font.line_height() / 2.0;
    let text = |label: &Label| {
        let centre = centre_within_image(label.at, font.width(&label.text), format);
        font.line(&label.text, centre, middle, Anchor::Middle)
    };
    Block {
        svg: labels.iter().map(text).collect(),
        bottom: top + font.line_height(),
    }
}

fn y_ticks(labels: &[Label], frame: &Frame<'_>, format: &Format) -> String {
    let font = format.font;
    let text = |label: &Label| font.line(&label.text, frame.left - GAP, label.at, Anchor::End);
    labels.iter().map(text).collect()
}

fn x_name(name: &str, frame: &Frame<'_>, format: &Format, below: f64) -> Block {
    let font = format.font;
    let lines = font.wrap(name, format.inner_width());
    let centre = frame.left.midpoint(frame.right);
    let centre = centre_within_image(centre, font.widest(&lines) + 2.0 * MARGIN, format);
    let top = below + GAP;
    Block {
        svg: font.lines(&lines, centre, top, Anchor::Middle),
        bottom: top + lines.len() as f64 * font.line_height(),
    }
}

fn y_name(name: &str, frame: &Frame<'_>, format: &Format) -> String {
    let lines = upright_lines(name, format);
    // After a quarter turn, x runs up the image and y runs to the right.
    let centre = -frame.top.midpoint(frame.bottom);
    let text = format.font.lines(&lines, centre, MARGIN, Anchor::Middle);
    format!(r#"<g transform="rotate(-90)">{text}</g>"#)
}
