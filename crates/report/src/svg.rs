//! Drawing a plot. The legend sits below the axes, so it never covers the data.

use crate::{
    Mark, Plot,
    axis::{Kind, Ruler},
    plot::Series,
    text::escape,
};

const WIDTH: f64 = 640.0;
const TOP: f64 = 40.0;
/// A generous width for one character of the 14-pixel text.
const CHARACTER: f64 = 7.8;
const LONGEST_NAME: usize = 28;
/// Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
const COLOURS: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
const DASHES: [&str; 5] = ["none", "9 4", "2 4", "12 4 2 4", "5 5"];
/// They tell a companion from the line whose colour it has.
const FINE_DOTS: &str = "1.5 2.5";
const SHAPES: [&str; 4] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.6-3.6h7.2v7.2h-7.2z",
    "m0-5l4.6 8h-9.2z",
    "m0-5l5 5l-5 5l-5-5z",
];

/// How one series looks.
#[derive(Clone, Copy)]
struct Pen {
    mark: Mark,
    colour: &'static str,
    dashes: &'static str,
    shape: &'static str,
}

impl Pen {
    fn line(self, path: &str) -> String {
        let (Self { colour, dashes, .. }, width) =
            (self, if self.mark == Mark::Guide { 1.3 } else { 2.2 });
        format!(
            r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"/>"#
        )
    }

    fn fill(self, path: &str, opacity: f64) -> String {
        format!(
            r#"<path d="{path}" fill="{}" fill-opacity="{opacity}"/>"#,
            self.colour
        )
    }

    /// The legend's sample, centred on a point.
    fn sample(self, x: f64, y: f64) -> String {
        match self.mark {
            Mark::Line | Mark::Companion | Mark::Guide => {
                self.line(&format!("M{} {y}h32", x - 16.0))
            }
            Mark::Bars => self.fill(&format!("M{} {}h22v12h-22z", x - 11.0, y - 6.0), 0.4),
            Mark::Points => self.fill(&format!("M{x} {y}{}", self.shape), 1.0),
            Mark::Cloud => self.fill(&format!("M{x} {y}{}", SHAPES[0]), 0.5),
        }
    }
}

fn polyline(points: impl Iterator<Item = [f64; 2]>) -> String {
    points
        .enumerate()
        .map(|(k, [x, y])| format!("{}{x:.1} {y:.1}", if k == 0 { 'M' } else { 'L' }))
        .collect()
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    format!(
        r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#,
        escape(content)
    )
}

fn shorten(name: &str) -> String {
    if name.chars().count() <= LONGEST_NAME {
        name.into()
    } else {
        name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
    }
}

impl Plot {
    /// The plot as a standalone SVG image on a white ground.
    pub fn to_svg(&self) -> String {
        let names = if let Kind::Named(names) = &self.y.kind {
            Some(names)
        } else {
            None
        };
        let bottom = TOP + names.map_or(330.0, |names| 20.0 * names.len() as f64 + 4.0);
        let values = |axis: usize| {
            let ranged = (axis == 0) == names.is_some();
            self.series.iter().flat_map(move |series| {
                let floor = (series.mark == Mark::Bars && axis == 1).then_some(0.0);
                let ranges = series
                    .ranges
                    .iter()
                    .flatten()
                    .copied()
                    .filter(move |_| ranged);
                series
                    .points
                    .iter()
                    .map(move |point| point[axis])
                    .chain(ranges)
                    .chain(floor)
            })
        };
        let y = self.y.fit(values(1), [bottom, TOP]);
        let widest = y
            .ticks()
            .iter()
            .map(|tick| shorten(&tick.1).chars().count())
            .max()
            .unwrap_or(0);
        let (left, right) = (
            widest as f64 * CHARACTER + if names.is_some() { 16.0 } else { 42.0 },
            WIDTH - 22.0,
        );
        let x = self.x.fit(values(0), [left, right]);

        let mut body = text(
            WIDTH / 2.0,
            24.0,
            r#"text-anchor="middle" font-size="16" font-weight="600""#,
            &self.title,
        );
        let mut grid = String::new();
        for (at, label) in x
            .ticks()
            .into_iter()
            .filter_map(|(value, label)| Some((x.pixel(value)?, label)))
        {
            grid += &format!("M{at:.1} {TOP}V{bottom}");
            body += &text(at, bottom + 20.0, r#"text-anchor="middle""#, &label);
        }
        for (at, label) in y
            .ticks()
            .into_iter()
            .filter_map(|(value, label)| Some((y.pixel(value)?, label)))
        {
            grid += &format!("M{left:.1} {at:.1}H{right}");
            body += &text(
                left - 8.0,
                at + 5.0,
                r#"text-anchor="end""#,
                &shorten(&label),
            );
        }
        body += &text(
            left.midpoint(right),
            bottom + 43.0,
            r#"text-anchor="middle""#,
            &self.x.label,
        );
        body += &text(
            -TOP.midpoint(bottom),
            20.0,
            r#"text-anchor="middle" transform="rotate(-90)""#,
            &self.y.label,
        );
        let frame = format!(
            r#"x="{left:.1}" y="{TOP}" width="{:.1}" height="{}""#,
            right - left,
            bottom - TOP
        );
        body += &format!(
            r##"<path d="{grid}" stroke="#e4e4e4"/><rect {frame} fill="none" stroke="#666"/>"##
        );

        // An inner image cuts off what lies outside the frame, and needs no identifier.
        body += &format!(
            r#"<svg {frame} viewBox="{left:.1} {TOP} {:.1} {}">"#,
            right - left,
            bottom - TOP
        );
        let pens = self.pens();
        self.series
            .iter()
            .zip(&pens)
            .for_each(|(series, &pen)| body += &draw(series, pen, &x, &y, names.is_some()));
        body += "</svg>";

        let (mut across, mut down) = (24.0, bottom + 70.0);
        for (series, pen) in self
            .series
            .iter()
            .zip(pens)
            .filter(|(series, _)| !series.name.is_empty())
        {
            let width = 58.0 + CHARACTER * 0.92 * series.name.chars().count() as f64;
            if across > 24.0 && across + width > WIDTH {
                (across, down) = (24.0, down + 22.0);
            }
            body += &(pen.sample(across + 16.0, down)
                + &text(across + 39.0, down + 5.0, "", &series.name));
            across += width;
        }
        let (height, title) = (
            if across > 24.0 {
                down + 18.0
            } else {
                bottom + 56.0
            },
            escape(&self.title),
        );
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="14" fill="#222"><title>{title}</title><rect width="100%" height="100%" fill="#fff"/>{body}</svg>"##
        )
    }

    fn pens(&self) -> Vec<Pen> {
        let pen = |(index, series): (usize, &Series)| {
            let earlier = |test: &dyn Fn(Mark) -> bool| {
                self.series[..index]
                    .iter()
                    .filter(|other| test(other.mark))
                    .count()
            };
            let (mark, alike) = (series.mark, earlier(&|mark| mark == series.mark));
            let colour = if mark == Mark::Guide {
                "#555"
            } else {
                let own = earlier(&|mark| !matches!(mark, Mark::Guide | Mark::Companion));
                COLOURS[own.saturating_sub(usize::from(mark == Mark::Companion)) % COLOURS.len()]
            };
            let follows_a_line = self.series[..index]
                .last()
                .is_some_and(|last| last.mark == Mark::Line);
            let dashes = if mark == Mark::Companion && follows_a_line {
                FINE_DOTS
            } else {
                DASHES[(alike + usize::from(mark == Mark::Guide)) % DASHES.len()]
            };
            Pen {
                mark,
                colour,
                dashes,
                shape: SHAPES[alike % SHAPES.len()],
            }
        };
        self.series.iter().enumerate().map(pen).collect()
    }
}

fn draw(series: &Series, pen: Pen, x: &Ruler<'_>, y: &Ruler<'_>, sideways: bool) -> String {
    let pixel = |[a, b]: [f64; 2]| Some([x.pixel(a)?, y.pixel(b)?]);
    let points = || series.points.iter().filter_map(|&point| pixel(point));
    // A range that reaches below a logarithmic axis runs off its end.
    let end = |point: [f64; 2], value: f64| {
        let moved = |value| {
            pixel(if sideways {
                [value, point[1]]
            } else {
                [point[0], value]
            })
        };
        moved(value).or(moved(f64::MIN_POSITIVE))
    };
    let ranges = || {
        series
            .points
            .iter()
            .zip(&series.ranges)
            .filter_map(|(&point, range)| Some([end(point, range[0])?, end(point, range[1])?]))
    };
    match series.mark {
        Mark::Line | Mark::Companion | Mark::Guide => {
            let band = polyline(
                ranges()
                    .map(|range| range[0])
                    .chain(ranges().rev().map(|range| range[1])),
            );
            pen.fill(&band, 0.2) + &pen.line(&polyline(points()))
        }
        Mark::Points => {
            let whiskers: String = ranges().map(|range| polyline(range.into_iter())).collect();
            let markers: String = points()
                .map(|[x, y]| format!("M{x:.1} {y:.1}{}", pen.shape))
                .collect();
            format!(
                r#"<path d="{whiskers}" stroke="{}" stroke-width="1.5"/>"#,
                pen.colour
            ) + &pen.fill(&markers, 1.0)
        }
        Mark::Cloud => {
            let dots: String = points()
                .map(|[x, y]| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2"/>"#))
                .collect();
            format!(r#"<g fill="{}" fill-opacity="0.4">{dots}</g>"#, pen.colour)
        }
        Mark::Bars => {
            let width = points()
                .zip(points().skip(1))
                .next()
                .map_or(20.0, |(a, b)| b[0] - a[0] - 1.0);
            let floor = y.pixel(0.0).unwrap_or(f64::from(u16::MAX));
            pen.fill(
                &points()
                    .map(|[x, y]| {
                        format!(
                            "M{:.1} {y:.1}h{width:.1}V{floor:.1}h{:.1}z",
                            x - width / 2.0,
                            -width
                        )
                    })
                    .collect::<String>(),
                0.4,
            )
        }
    }
}
