//! Each column's curve, with its band.

use std::{array, cmp::Ordering, iter::once};

use tuplewise::{Basis, Curve, CurvePoint, Importance, Model, Place};
use tuplewise_report::{Axis, Mark, Plot, Section};

use super::{PLOTTED, zero_line};
use crate::commands::fit::bases::{curve_rows, describe_place};

/// Dates are days from the start of this year.
const FIRST_YEAR: f64 = 1970.0;
const DAYS_PER_YEAR: f64 = 365.2425;
/// A column has a long tail if its greatest value is this many times its upper quartile, and not
/// only a small count.
const LONG_TAIL: f64 = 8.0;
/// Enough for a bend on a logarithmic axis to look smooth.
const POINTS_PER_DECADE: f64 = 16.0;

const EFFECT: &str = "what it adds to the score";
const ON_THE_ADDITIVE: &str = "The score is the sum of these curves, each about its mean over the \
    training rows.";
const ON_THE_RADIAL: &str = "Under the radial basis columns also act together, so the curves do not \
    add up to the score. Each is the mean score of 100 training rows with this one column changed, \
    less their own mean score. It is computed at the knots, and interpolated between them.";
const ON_READING: &str = "Beyond the ends of its plot a curve is flat. The rug marks each percentile \
    of the training rows. A band is an estimated 95% interval at each point, for the penalised \
    curve: it takes the basis and λ as given, and does not cover what the penalty smooths away. A \
    curve describes the model, and is no evidence of a cause.";

/// A column's value, the curve there, and the two ends of its band.
type Ranged = [f64; 4];

/// The curves of the most important `columns`, in their order. A linear model has none.
pub(super) fn section(model: &Model, columns: &[Importance]) -> Option<Section> {
    let meaning = model.task().score_meaning()?;
    let how = match model.basis() {
        Basis::Linear => return None,
        Basis::Additive => ON_THE_ADDITIVE,
        _ => ON_THE_RADIAL,
    };
    let curve_of = |one: &Importance| {
        model
            .curves()
            .iter()
            .find(|curve| curve.column == one.column)
    };
    let plots: Vec<Plot> = columns
        .iter()
        .filter_map(curve_of)
        .flat_map(plots)
        .collect();
    let section = Section::new("Curves by column")
        .with_text([format!("{how} A higher score points to {meaning}.")])
        .with_text([ON_READING]);
    Some(
        section
            .with_plots(&plots)
            .with_table(curve_rows(model.curves())),
    )
}

/// A line for its numbers, and a row for each level and for a missing value.
fn plots(curve: &Curve) -> impl Iterator<Item = Plot> {
    let (numbers, others): (Vec<_>, Vec<_>) =
        (curve.points.iter()).partition(|point| matches!(point.at, Place::Number(_)));
    let is_flat = curve
        .points
        .iter()
        .all(|point| point.value == curve.points[0].value);
    let line = (!numbers.is_empty() && !is_flat).then(|| line(curve, &numbers));
    let rows = (!others.is_empty() && !is_flat).then(|| rows(curve, others));
    line.into_iter().chain(rows)
}

fn ends(point: &CurvePoint) -> [f64; 2] {
    point.interval.unwrap_or([point.value; 2])
}

fn line(curve: &Curve, points: &[&CurvePoint]) -> Plot {
    let position = |x: f64| {
        if curve.has_dates {
            FIRST_YEAR + x / DAYS_PER_YEAR
        } else {
            x
        }
    };
    let with_range = |point: &&CurvePoint| {
        let [low, high] = ends(point);
        match point.at {
            Place::Number(x) => Some([position(x), point.value, low, high]),
            _ => None,
        }
    };
    let knots = Vec::from_iter(points.iter().filter_map(with_range));
    let (axis, ranges) = match logarithmic_axis(curve, knots[0][0], knots[knots.len() - 1][0]) {
        Some(axis) => (axis, subdivided(&knots)),
        None => (linear_axis(curve), knots),
    };
    Plot::new(&curve.column, axis, Axis::linear(EFFECT))
        .with_ranges("", Mark::Line, ranges)
        .with("", Mark::Rug, curve.rug.iter().map(|&x| [position(x), 0.0]))
}

fn linear_axis(curve: &Curve) -> Axis {
    if curve.has_dates {
        Axis::linear(format!("{}, as a year", curve.column))
    } else {
        Axis::linear(&curve.column)
    }
}

/// The axis of a column whose values go from the `least` to the `greatest`, if it has a long tail.
fn logarithmic_axis(curve: &Curve, least: f64, greatest: f64) -> Option<Axis> {
    let upper_quartile = curve.rug.get(curve.rug.len() * 3 / 4)?;
    if curve.has_dates || greatest <= LONG_TAIL * upper_quartile.max(least + 1.0) {
        return None;
    }
    let label = format!("{}, on a logarithmic axis", curve.column);
    match least.total_cmp(&0.0) {
        Ordering::Greater => Some(Axis::log(label)),
        Ordering::Equal => Some(Axis::log_from_zero(label)),
        Ordering::Less => None,
    }
}

/// The `knots`, with points between them. A curve is straight from one knot to the next, so on a
/// logarithmic axis it must be drawn bent.
fn subdivided(knots: &[Ranged]) -> Vec<Ranged> {
    let pieces = knots.windows(2).flat_map(|pair| piece(pair[0], pair[1]));
    pieces.chain(knots.last().copied()).collect()
}

/// Points on the straight line `from` one knot, and short of the next, in equal ratios.
fn piece(from: Ranged, to: Ranged) -> impl Iterator<Item = Ranged> {
    let ratio = to[0] / from[0];
    // The axis has a break after 0, where nothing can be placed.
    let decades = if ratio.is_finite() {
        ratio.log10()
    } else {
        0.0
    };
    let parts = (decades * POINTS_PER_DECADE).ceil() as u32;
    let between = (1..parts).map(move |part| {
        let x = from[0] * ratio.powf(f64::from(part) / f64::from(parts));
        let share = (x - from[0]) / (to[0] - from[0]);
        array::from_fn(|k| from[k] + share * (to[k] - from[k]))
    });
    once(from).chain(between)
}

/// The highest first. Of many, those that are surest to differ from the mean are shown.
fn rows(curve: &Curve, mut points: Vec<&CurvePoint>) -> Plot {
    let title = match points.len() {
        1 => format!("{}, where it is missing", curve.column),
        many if many > PLOTTED => {
            format!("{}: the {PLOTTED} clearest of {many} levels", curve.column)
        }
        _ => curve.column.clone(),
    };
    let clearance = |point: &CurvePoint| ends(point)[0].max(-ends(point)[1]);
    points.sort_by(|a, b| clearance(b).total_cmp(&clearance(a)));
    points.truncate(PLOTTED);
    points.sort_by(|a, b| b.value.total_cmp(&a.value));

    let names = Axis::named(
        points
            .iter()
            .map(|point| describe_place(curve, &point.at))
            .collect(),
    );
    let with_range = |(place, point): (usize, &&CurvePoint)| {
        let [low, high] = ends(point);
        [point.value, place as f64, low, high]
    };
    Plot::new(title, Axis::linear(EFFECT), names)
        .with("", Mark::Guide, zero_line(points.len()))
        .with_ranges("", Mark::Points, points.iter().enumerate().map(with_range))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_piece_is_drawn_through_the_values_of_its_ramp() {
        let knots = [
            [0.0, 5.0, 4.0, 6.0],
            [1.0, 0.0, -1.0, 1.0],
            [100.0, 99.0, 98.0, 100.0],
        ];
        let points = subdivided(&knots);
        assert_eq!(points[..2], knots[..2]);
        assert_eq!(points.last(), knots.last());

        let halfway = points[points.len() / 2];
        for (found, expected) in halfway.into_iter().zip([10.0, 9.0, 8.0, 10.0]) {
            assert!((found - expected).abs() < 1e-12, "{halfway:?}");
        }
    }
}
