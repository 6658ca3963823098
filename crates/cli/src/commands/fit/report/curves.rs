//! Each column's curve, with its band.

use std::cmp::Ordering;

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

const EFFECT: &str = "what it adds to the score";
const ON_THE_ADDITIVE: &str = "The score is the sum of these curves, each about its mean over the \
    training rows.";
const ON_THE_RADIAL: &str = "Under the radial basis columns also act together, so the curves do not \
    add up to the score. Each is the mean score of 100 training rows with this one column changed, \
    less their own mean score.";
const ON_READING: &str = "Beyond the ends of its plot a curve is flat. The rug marks each percentile \
    of the training rows. A band is an estimated 95% interval at each point, for the penalised \
    curve: it takes the basis and λ as given, and does not cover what the penalty smooths away. A \
    curve describes the model, and is no evidence of a cause.";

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
    let ranges = Vec::from_iter(points.iter().filter_map(with_range));
    let axis = column_axis(curve, ranges[0][0], ranges[ranges.len() - 1][0]);
    Plot::new(&curve.column, axis, Axis::linear(EFFECT))
        .with_ranges("", Mark::Line, ranges)
        .with("", Mark::Rug, curve.rug.iter().map(|&x| [position(x), 0.0]))
}

/// For a column whose values go from the `least` to the `greatest`.
fn column_axis(curve: &Curve, least: f64, greatest: f64) -> Axis {
    if curve.has_dates {
        return Axis::linear(format!("{}, as a year", curve.column));
    }
    let upper_quartile = curve.rug.get(curve.rug.len() * 3 / 4);
    let has_a_long_tail =
        upper_quartile.is_some_and(|&quartile| greatest > LONG_TAIL * quartile.max(least + 1.0));
    let label = format!("{}, on a logarithmic axis", curve.column);
    match least.total_cmp(&0.0) {
        Ordering::Greater if has_a_long_tail => Axis::log(label),
        Ordering::Equal if has_a_long_tail => Axis::log_from_zero(label),
        _ => Axis::linear(&curve.column),
    }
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
