//! Drawing a plot. The legend sits below the axes, so it never covers the data.

mod axes;
mod format;
mod frame;
mod legend;
mod lettering;
mod marks;
mod pen;

use format::{Format, MARGIN, NARROW, WIDE};
use frame::Frame;
use lettering::Anchor;

use crate::{Plot, text::escape};

/// The space above the title, and between it and the frame.
const AROUND_TITLE: f64 = 9.5;

impl Plot {
    /// The plot as a standalone SVG image on a white ground.
    pub fn to_svg(&self) -> String {
        drawing(self, &WIDE)
    }

    /// The plot as part of a page: a `<div class="plot">` on one line, which holds an
    /// `<svg class="wide">` and, for a phone, an `<svg class="narrow">`.
    ///
    /// The page needs the rules of this crate's `src/plot.css`, which show the one that suits the
    /// room. A [`Page`](crate::Page) has them.
    pub fn to_html(&self) -> String {
        let wide = drawing(self, &WIDE);
        let narrow = drawing(self, &NARROW);
        format!(r#"<div class="plot">{wide}{narrow}</div>"#)
    }
}

/// A part of a drawing, and how far down it reaches.
struct Block {
    svg: String,
    bottom: f64,
}

fn drawing(plot: &Plot, format: &Format) -> String {
    let pens = pen::pens(&plot.series);
    let title = title(&plot.title, format);
    let frame = Frame::new(plot, format, title.bottom);
    let axes = axes::draw(plot, &frame, format);
    let marks = marks::draw(&plot.series, &pens, &frame);
    let legend = legend::draw(&plot.series, &pens, format, axes.bottom);
    let body = [title.svg, axes.svg, marks, legend.svg].concat();
    image(&plot.title, &body, format, legend.bottom + MARGIN)
}

fn title(title: &str, format: &Format) -> Block {
    let font = format.title_font;
    let lines = font.wrap(title, format.inner_width());
    let text = font.lines(&lines, format.width / 2.0, AROUND_TITLE, Anchor::Middle);
    Block {
        svg: format!(r#"<g {}>{text}</g>"#, font.attributes()),
        bottom: font.line_height() * lines.len().max(1) as f64 + 2.0 * AROUND_TITLE,
    }
}

fn image(title: &str, body: &str, format: &Format, height: f64) -> String {
    let class = format.class;
    let width = format.width;
    let font = format.font.attributes();
    let title = escape(title);
    format!(
        "<svg class=\"{class}\" xmlns=\"http://www.w3.org/2000/svg\" \
         viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" role=\"img\" \
         font-family=\"Helvetica, Arial, sans-serif\" {font} fill=\"#222\">\
         <title>{title}</title>\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>{body}</svg>"
    )
}
