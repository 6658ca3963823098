//! The rows by decile of their score: what the top ones hold, and whether the probabilities are right.

use tuplewise::Decile;
use tuplewise_report::{Axis, Mark, Plot, Section, number};

use super::percent;
use crate::output::{grouped, row};

const ON_GAINS: &str = "They are cut into tenths by score, the highest first, and rows of one score \
    stay together.";
const ON_CLASSES: &str = "The gain is the share of all positives that is found down to a decile. The \
    lift is a decile's rate of positives over that of all the rows.";
const ON_GRADES: &str = "The gain is the share of the grades' sum that is found down to a decile. The \
    lift is a decile's mean grade over that of all the rows.";
const ON_CALIBRATION: &str = "Each point is a decile. The probabilities are right where the points' \
    intervals meet the line. They assume the training rows' share of positives.";

/// `source` says which rows these are.
pub(super) fn sections(deciles: &[Decile], source: &str) -> Vec<Section> {
    if deciles.is_empty() {
        return Vec::new();
    }
    let sections = [Some(gains(deciles, source)), calibration(deciles, source)];
    sections.into_iter().flatten().collect()
}

fn gains(deciles: &[Decile], source: &str) -> Section {
    let is_binary = deciles[0].interval.is_some();
    let has_gains = deciles[0].cumulative_gain.is_some();
    let outcome = if is_binary { "positive" } else { "mean grade" };
    let mut header = row!["decile", "rows", "least score", outcome];
    if has_gains {
        header.extend(row!["lift", "gain"]);
    }
    let mut rows = vec![header];
    for (place, decile) in (1..).zip(deciles) {
        let mean = if is_binary { percent } else { number }(decile.mean_outcome);
        let mut cells = row![
            place,
            grouped(decile.rows as f64),
            number(decile.scores[0]),
            mean
        ];
        cells.extend(decile.lift.map(|lift| format!("{lift:.2}")));
        cells.extend(decile.cumulative_gain.map(percent));
        rows.push(cells);
    }
    Section::new("Gains by decile")
        .with_text([format!("{source} {ON_GAINS}")])
        .with_text(has_gains.then_some(if is_binary { ON_CLASSES } else { ON_GRADES }))
        .with_plots(&has_gains.then(|| gains_plot(deciles)))
        .with_table(rows)
}

fn gains_plot(deciles: &[Decile]) -> Plot {
    let point = |decile: &Decile| Some([decile.cumulative_share, decile.cumulative_gain?]);
    let points = [[0.0; 2]]
        .into_iter()
        .chain(deciles.iter().filter_map(point));
    Plot::new(
        "Cumulative gain",
        Axis::linear("share of the rows, from the top"),
        Axis::linear("gain"),
    )
    .with("the model", Mark::Curve, points)
    .with("chance", Mark::Guide, [[0.0; 2], [1.0; 2]])
}

fn calibration(deciles: &[Decile], source: &str) -> Option<Section> {
    let point = |decile: &Decile| {
        let [low, high] = decile.interval?;
        Some([decile.mean_probability?, decile.mean_outcome, low, high])
    };
    let points: Vec<[f64; 4]> = deciles.iter().map(point).collect::<Option<_>>()?;
    let mut rows = vec![row!["decile", "predicted", "observed", "95% interval"]];
    for (place, point) in (1..).zip(&points) {
        let [predicted, observed, low, high] = point.map(percent);
        rows.push(row![place, predicted, observed, format!("{low} to {high}")]);
    }
    let top = points.iter().flatten().copied().fold(0.0, f64::max);
    let plot = Plot::new(
        "Calibration",
        Axis::linear("mean predicted probability"),
        Axis::linear("observed share of positives"),
    )
    .with_ranges("decile and 95% interval", Mark::Points, points)
    .with("equality", Mark::Guide, [[0.0; 2], [top; 2]]);
    let section = Section::new("Calibration").with_text([format!("{source} {ON_CALIBRATION}")]);
    Some(section.with_plots([&plot]).with_table(rows))
}
