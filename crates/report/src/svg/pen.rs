//! How each series looks.

use crate::{Mark, plot::Series};

/// Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
const COLOURS: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
const GUIDE_COLOUR: &str = "#555";
const TRACE_COLOUR: &str = "#bbb";

const DASHES: [&str; 5] = ["none", "9 4", "2 4", "12 4 2 4", "5 5"];
/// They tell a companion from the line whose colour it has.
const FINE_DOTS: &str = "1.5 2.5";

const CIRCLE: &str = "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
const SQUARE: &str = "m-3.6-3.6h7.2v7.2h-7.2z";
const TRIANGLE: &str = "m0-5l4.6 8h-9.2z";
const DIAMOND: &str = "m0-5l5 5l-5 5l-5-5z";
const SHAPES: [&str; 4] = [CIRCLE, SQUARE, TRIANGLE, DIAMOND];
/// What stands for bars in the legend.
const SWATCH: &str = "m-11-6h22v12h-22z";

const LINE_WIDTH: f64 = 2.2;
const GUIDE_WIDTH: f64 = 1.3;
const WHISKER_WIDTH: f64 = 1.5;
const DOT_RADIUS: f64 = 2.0;
/// Long enough to show a whole period of any of the dashes.
pub(super) const SAMPLE_WIDTH: f64 = 32.0;

/// Bars and dots let what lies under them show.
const TRANSLUCENT: f64 = 0.4;
/// Several bands may overlap.
const FAINT: f64 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Pen {
    mark: Mark,
    colour: &'static str,
    dashes: &'static str,
    shape: &'static str,
}

/// A pen for each series.
pub(super) fn pens(series: &[Series]) -> Vec<Pen> {
    let marks: Vec<Mark> = series.iter().map(|series| series.mark).collect();
    let pen = |(index, &mark): (usize, &Mark)| {
        let earlier = &marks[..index];
        Pen {
            mark,
            colour: colour(mark, earlier),
            dashes: dashes(mark, earlier),
            shape: SHAPES[count_alike(mark, earlier) % SHAPES.len()],
        }
    };
    marks.iter().enumerate().map(pen).collect()
}

fn count_alike(mark: Mark, earlier: &[Mark]) -> usize {
    earlier.iter().filter(|&&other| other == mark).count()
}

fn colour(mark: Mark, earlier: &[Mark]) -> &'static str {
    let takes_a_colour = |mark: &&Mark| {
        !matches!(
            mark,
            Mark::Guide | Mark::Trace | Mark::Companion | Mark::Rug
        )
    };
    let taken = earlier.iter().filter(takes_a_colour).count();
    match mark {
        Mark::Guide | Mark::Rug => GUIDE_COLOUR,
        Mark::Trace => TRACE_COLOUR,
        Mark::Companion => COLOURS[taken.saturating_sub(1) % COLOURS.len()],
        _ => COLOURS[taken % COLOURS.len()],
    }
}

fn dashes(mark: Mark, earlier: &[Mark]) -> &'static str {
    let alike = count_alike(mark, earlier);
    match mark {
        Mark::Companion if earlier.last() == Some(&Mark::Line) => FINE_DOTS,
        Mark::Trace | Mark::Rug => DASHES[0],
        // The first guide is dashed too.
        Mark::Guide => DASHES[(alike + 1) % DASHES.len()],
        _ => DASHES[alike % DASHES.len()],
    }
}

impl Pen {
    pub(super) fn line(self, path: &str) -> String {
        let Self { colour, dashes, .. } = self;
        let width = match self.mark {
            Mark::Guide | Mark::Trace | Mark::Rug => GUIDE_WIDTH,
            _ => LINE_WIDTH,
        };
        format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" \
             stroke-dasharray=\"{dashes}\" stroke-linejoin=\"round\"/>"
        )
    }

    pub(super) fn whiskers(self, path: &str) -> String {
        let colour = self.colour;
        format!(r#"<path d="{path}" stroke="{colour}" stroke-width="{WHISKER_WIDTH}"/>"#)
    }

    pub(super) fn markers(self, points: &[[f64; 2]]) -> String {
        let marker = |[x, y]: &[f64; 2]| format!("M{x:.1} {y:.1}{}", self.shape);
        self.fill(&points.iter().map(marker).collect::<String>(), 1.0)
    }

    /// Each dot is an element, so that they darken where they overlap.
    pub(super) fn dots(self, points: &[[f64; 2]]) -> String {
        let dot =
            |[x, y]: &[f64; 2]| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{DOT_RADIUS}"/>"#);
        let dots: String = points.iter().map(dot).collect();
        let colour = self.colour;
        format!(r#"<g fill="{colour}" fill-opacity="{TRANSLUCENT}">{dots}</g>"#)
    }

    pub(super) fn band(self, path: &str) -> String {
        self.fill(path, FAINT)
    }

    pub(super) fn shade(self, path: &str) -> String {
        self.fill(path, TRANSLUCENT)
    }

    fn fill(self, path: &str, opacity: f64) -> String {
        let colour = self.colour;
        format!(r#"<path d="{path}" fill="{colour}" fill-opacity="{opacity}"/>"#)
    }

    /// The legend's sample, centred on a point.
    pub(super) fn sample(self, x: f64, y: f64) -> String {
        let stroke = format!("M{:.1} {y:.1}h{SAMPLE_WIDTH}", x - SAMPLE_WIDTH / 2.0);
        match self.mark {
            Mark::Line | Mark::Companion | Mark::Guide | Mark::Trace | Mark::Rug => {
                self.line(&stroke)
            }
            Mark::Points => self.markers(&[[x, y]]),
            Mark::Curve => self.line(&stroke) + &self.markers(&[[x, y]]),
            Mark::Bars => self.shade(&format!("M{x:.1} {y:.1}{SWATCH}")),
            Mark::Cloud => self.shade(&format!("M{x:.1} {y:.1}{CIRCLE}")),
        }
    }
}
