//! The table of a score's coefficients.

use tuplewise::{Fit, Model, Output};
use tuplewise_report::number;

use crate::output::row;

/// The features by the size of their scaled coefficients, the largest first. Only a score has any.
pub(super) fn by_importance(fit: &Fit) -> Option<Vec<usize>> {
    if fit.model.task().output() != Output::Score {
        return None;
    }
    let mut features: Vec<usize> = (0..fit.theta.len()).collect();
    features.sort_by(|&a, &b| fit.theta[b].abs().total_cmp(&fit.theta[a].abs()));
    Some(features)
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
