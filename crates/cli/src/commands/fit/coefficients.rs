//! The table of a score's coefficients.

use std::collections::HashSet;

use tuplewise::{Fit, Model, Output};
use tuplewise_report::number;

use crate::output::row;

/// A score's features, each kind with the largest scaled coefficient first.
pub(super) struct Ranking {
    pub(super) identified: Vec<usize>,
    /// Those whose coefficients the penalty settles. Their size says nothing of their importance.
    pub(super) unidentified: Vec<usize>,
}

impl Ranking {
    /// Only a score has one.
    pub(super) fn of(fit: &Fit) -> Option<Self> {
        if fit.model.task().output() != Output::Score {
            return None;
        }
        let names = fit.model.feature_names();
        let settled: HashSet<&String> = fit.model.summary().unidentified.iter().collect();
        let (unidentified, identified) = by_size(&fit.theta)
            .into_iter()
            .partition(|&feature| settled.contains(&names[feature]));
        Some(Self {
            identified,
            unidentified,
        })
    }
}

/// The places of the `values`, that of the largest in size first.
pub(super) fn by_size(values: &[f64]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..values.len()).collect();
    places.sort_by(|&a, &b| values[b].abs().total_cmp(&values[a].abs()));
    places
}

/// A header, then a row for each of the first `most` of the `features`.
pub(super) fn rows(model: &Model, features: &[usize], most: usize) -> Vec<Vec<String>> {
    let names = model.feature_names();
    let summary = model.summary();
    let uncertainty = summary.standard_errors.as_ref().zip(model.intervals());

    let mut header = row!["feature", "coefficient"];
    if uncertainty.is_some() {
        header.extend(row!["standard error", "95% interval"]);
    }
    let mut rows = vec![header];
    for &feature in features.iter().take(most) {
        let name = &names[feature];
        let mut cells = row![name, number(model.weights()[0][feature])];
        if let Some((errors, intervals)) = &uncertainty {
            let [low, high] = intervals[feature].map(number);
            let mark = if summary.unidentified.contains(name) {
                " (not identified)"
            } else {
                ""
            };
            cells.extend(row![
                number(errors[feature]),
                format!("{low} to {high}{mark}")
            ]);
        }
        rows.push(cells);
    }
    rows
}
