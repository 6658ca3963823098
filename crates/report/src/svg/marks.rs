//! The series, inside the frame.

use super::{frame::Frame, pen::Pen};
use crate::{Mark, plot::Series};

/// The width of a bar that has no neighbour to take it from.
const LONE_BAR_WIDTH: f64 = 20.0;
const BETWEEN_BARS: f64 = 1.0;
const RUG_HEIGHT: f64 = 9.0;

type Pixel = [f64; 2];

pub(super) fn draw(series: &[Series], pens: &[Pen], frame: &Frame<'_>) -> String {
    let one = |(series, &pen)| draw_series(series, pen, frame);
    frame.clip(&series.iter().zip(pens).map(one).collect::<String>())
}

fn draw_series(series: &Series, pen: Pen, frame: &Frame<'_>) -> String {
    let points = series.points.iter().filter_map(|&point| frame.pixel(point));
    let points: Vec<Pixel> = points.collect();
    let ranges = ranges(series, frame);
    match series.mark {
        Mark::Line | Mark::Companion | Mark::Guide | Mark::Trace => {
            pen.band(&band(&ranges)) + &pen.line(&polyline(&points))
        }
        Mark::Points => pen.whiskers(&whiskers(&ranges)) + &pen.markers(&points),
        Mark::Curve => {
            let line = pen.line(&polyline(&points));
            line + &pen.whiskers(&whiskers(&ranges)) + &pen.markers(&points)
        }
        Mark::Rug => pen.line(&rug(&series.points, frame)),
        Mark::Cloud => pen.dots(&points),
        Mark::Bars => pen.shade(&bars(&points, frame)),
    }
}

/// The two ends of each range.
fn ranges(series: &Series, frame: &Frame<'_>) -> Vec<[Pixel; 2]> {
    let ends = |(&point, &[low, high]): (_, &[f64; 2])| {
        Some([
            range_end(point, low, frame)?,
            range_end(point, high, frame)?,
        ])
    };
    let ranges = series.points.iter().zip(&series.ranges);
    ranges.filter_map(ends).collect()
}

fn range_end([x, y]: [f64; 2], value: f64, frame: &Frame<'_>) -> Option<Pixel> {
    let pixel = |value| {
        let point = if frame.is_sideways {
            [value, y]
        } else {
            [x, value]
        };
        frame.pixel(point)
    };
    // A range that reaches below a logarithmic axis runs off its end.
    pixel(value).or(pixel(f64::MIN_POSITIVE))
}

fn polyline(points: &[Pixel]) -> String {
    let segment = |(index, [x, y]): (usize, &Pixel)| {
        let command = if index == 0 { 'M' } else { 'L' };
        format!("{command}{x:.1} {y:.1}")
    };
    points.iter().enumerate().map(segment).collect()
}

/// Out along the low ends, and back along the high ones.
fn band(ranges: &[[Pixel; 2]]) -> String {
    let lows = ranges.iter().map(|&[low, _]| low);
    let highs = ranges.iter().rev().map(|&[_, high]| high);
    polyline(&lows.chain(highs).collect::<Vec<_>>())
}

fn whiskers(ranges: &[[Pixel; 2]]) -> String {
    ranges.iter().map(|ends| polyline(ends)).collect()
}

fn rug(points: &[[f64; 2]], frame: &Frame<'_>) -> String {
    let places = points.iter().filter_map(|&[x, _]| frame.x.pixel(x));
    let tick = |x: f64| format!("M{x:.1} {:.1}v-{RUG_HEIGHT}", frame.bottom);
    places.map(tick).collect()
}

fn bars(tops: &[Pixel], frame: &Frame<'_>) -> String {
    let width = match tops {
        [[first, _], [second, _], ..] => second - first - BETWEEN_BARS,
        _ => LONE_BAR_WIDTH,
    };
    let floor = frame.y.pixel(0.0).unwrap_or(frame.bottom);
    let bar = |[x, y]: &Pixel| {
        let left = x - width / 2.0;
        format!("M{left:.1} {y:.1}h{width:.1}V{floor:.1}H{left:.1}z")
    };
    tops.iter().map(bar).collect()
}
