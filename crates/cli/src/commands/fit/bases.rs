//! What a fit on an additive or a radial basis compared, and what its curves come to.

use chrono::NaiveDate;
use tuplewise::{Candidate, Choice, Curve, CurvePoint, Fit, Place};
use tuplewise_report::number;

use crate::output::{grouped, row};

/// The summary's rows on the basis: none if the linear one was asked for.
pub(super) fn rows(fit: &Fit) -> Vec<Vec<String>> {
    let model = &fit.model;
    if fit.candidates.is_empty() && model.curves().is_empty() {
        return Vec::new();
    }
    let features = grouped(fit.theta.len() as f64);
    let reason = match fit.candidates.len() {
        0 | 1 => "",
        _ => "; the simplest within one standard error of the best",
    };
    let chosen = format!("{}, with {features} features{reason}", model.basis().name());
    let mut rows = vec![row!["basis", chosen]];
    let measure = model.task().measure_name();
    rows.extend(
        fit.candidates
            .iter()
            .map(|one| row!["", describe(one, &fit.candidates, measure)]),
    );
    rows
}

fn describe(candidate: &Candidate, all: &[Candidate], measure: &str) -> String {
    let best = all.iter().map(|one| one.concordance).fold(0.0, f64::max);
    let shortfall = best - candidate.concordance;
    let comparison = match candidate.standard_error {
        Some(error) => format!("; {shortfall:.4} under the best, standard error {error:.4}"),
        None => String::new(),
    };
    format!(
        "{}: {measure} {:.4} on {} held-out rows, λ = {}{comparison}",
        candidate.basis.name(),
        candidate.concordance,
        grouped(candidate.rows as f64),
        number(candidate.l2),
    )
}

/// The lowest and the highest point of a curve.
fn extremes(curve: &Curve) -> Option<[&CurvePoint; 2]> {
    let by_value = |a: &&CurvePoint, b: &&CurvePoint| a.value.total_cmp(&b.value);
    let points = || curve.points.iter();
    Some([points().min_by(by_value)?, points().max_by(by_value)?])
}

pub(super) fn describe_place(curve: &Curve, place: &Place) -> String {
    match place {
        Place::Number(days) if curve.has_dates => {
            let date = NaiveDate::from_epoch_days(days.floor() as i32);
            date.map_or_else(|| number(*days), |date| date.to_string())
        }
        Place::Number(value) => number(*value),
        Place::Level(level) => level.clone(),
        _ => "(missing)".into(),
    }
}

/// A header, then a row for each curve, that of the widest range first.
pub(super) fn curve_rows(curves: &[Curve]) -> Vec<Vec<String>> {
    let range = |[lowest, highest]: &[&CurvePoint; 2]| highest.value - lowest.value;
    let mut all = Vec::from_iter(
        curves
            .iter()
            .filter_map(|curve| Some((curve, extremes(curve)?))),
    );
    all.sort_by(|a, b| range(&b.1).total_cmp(&range(&a.1)));
    let mut rows = vec![row![
        "column",
        "range of its curve",
        "lowest at",
        "highest at"
    ]];
    for (curve, ends) in all {
        let [lowest, highest] = ends.map(|end| describe_place(curve, &end.at));
        rows.push(row![curve.column, number(range(&ends)), lowest, highest]);
    }
    rows
}
