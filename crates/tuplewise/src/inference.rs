//! Standard errors of the coefficients, as estimates of the penalised population minimiser.

use nalgebra::{DMatrix, DVector};
use tuplewise_core::Constraint;

use crate::{
    MAX_HESSIAN, Objective,
    error::count,
    numeric::{norm, plus, transposed},
    objective::{Exact, Point},
};

/// A direction is unidentified if the data give it under this share of the penalty's curvature.
const UNIDENTIFIED: f64 = 0.01;

pub(crate) struct StandardErrors {
    /// In the file's units.
    pub(crate) values: Vec<f64>,
    /// The features that have a part in an unidentified direction.
    pub(crate) unidentified: Vec<String>,
}

/// The sandwich Γ⁻¹VΓ⁻¹ for the sampling noise, plus the square of Newton's step from the fit,
/// which estimates what the optimisation noise has left.
pub(crate) fn standard_errors(
    objective: &Objective,
    point: &Point,
    derivatives: Option<&(Vec<f64>, DMatrix<f64>)>,
    notes: &mut Vec<String>,
) -> Option<StandardErrors> {
    let mut refuse = |reason: &str| {
        notes.push(format!("there are no standard errors, since {reason}"));
        None
    };
    let (exact, (gradient, hessian)) =
        match (objective.constraint, objective.exact().zip(derivatives)) {
            (Constraint::PositiveSemidefinite, _) => return None,
            (Constraint::Ball(radius), _) if norm(&point.theta) > 0.999 * radius => {
                return refuse("θ is on the boundary of the ball");
            }
            _ if objective.data.labels.group_count() == 1 => {
                return refuse("all rows are in one group");
            }
            (_, None) => {
                return refuse(&format!(
                    "the data are sparse and wide, or have over {MAX_HESSIAN} features"
                ));
            }
            (_, Some(known)) => known,
        };

    if exact.sums.degrees().contains(&exact.sums.count()) {
        return refuse("one row is in every pair");
    }

    // Scaled to a unit diagonal, what counts as singular does not depend on the features' units.
    let units = DMatrix::from_diagonal(
        &hessian.diagonal().map(|entry| if entry > 0.0 { entry.sqrt().recip() } else { 1.0 }),
    );
    let eigen = (&units * hessian * &units).symmetric_eigen();
    let directions = &units * &eigen.eigenvectors;
    let inverted = eigen.eigenvalues.map(|value| if value > 1e-9 { value.recip() } else { 0.0 });
    let inverse = &directions * DMatrix::from_diagonal(&inverted) * directions.transpose();
    let spread = gradient_covariance(exact, point, &plus(gradient, -objective.l2, &point.theta));
    let variances = (&inverse * spread * &inverse).diagonal();
    let step = inverse * DVector::from_column_slice(gradient);
    let factors = &objective.data.scaling.factors;
    let values = (0..factors.len())
        .map(|k| (variances[k].max(0.0) + step[k] * step[k]).sqrt() * factors[k])
        .collect();

    let is_flat = |&k: &usize| {
        eigen.eigenvalues[k]
            <= 1e-9 + (1.0 + UNIDENTIFIED) * objective.l2 * directions.column(k).norm_squared()
    };
    let flat: Vec<usize> = (0..factors.len()).filter(is_flat).collect();
    let involved =
        |k: usize| flat.iter().map(|&j| eigen.eigenvectors[(k, j)].powi(2)).sum::<f64>() > 0.01;
    let names = objective.data.schema.encoder.feature_names().into_iter().enumerate();
    let unidentified: Vec<String> =
        names.filter(|name| involved(name.0)).map(|name| name.1).collect();
    if !flat.is_empty() {
        let shown = unidentified
            .iter()
            .take(12)
            .cloned()
            .chain((unidentified.len() > 12).then(|| "…".into()));
        notes.push(format!(
            "the data do not identify {} (constant or collinear features), so the penalty settles the coefficients of: {}",
            count(flat.len(), "direction"),
            shown.collect::<Vec<_>>().join(", ")
        ));
    }
    Some(StandardErrors { values, unidentified })
}

/// V, the covariance of the mean gradient over data sets: the sum of the outer products of the
/// independent units' first Hoeffding projections. A unit is a row, or a group if there are any.
fn gradient_covariance(exact: Exact<'_>, point: &Point, mean: &[f64]) -> DMatrix<f64> {
    let (objective, sums, q) = (exact.objective, exact.sums, mean.len());
    let (groups, degrees, mean) =
        (&objective.data.labels.groups, sums.degrees(), DVector::from_column_slice(mean));
    let start = || (DMatrix::zeros(q, q), Vec::<(usize, DVector<f64>)>::new());
    let lanes = sums.fold_row_gradients(
        objective.features(),
        &point.scores,
        objective.loss,
        start,
        |(sum, parts), window, mut columns| {
            columns.ger(-1.0, &mean, &DVector::from_column_slice(&degrees[window.clone()]), 1.0);
            if groups.is_empty() {
                return sum.gemm(1.0, &columns, &transposed(columns.as_slice(), q), 1.0);
            }
            for (&row, column) in sums.rows()[window].iter().zip(columns.column_iter()) {
                match parts.last_mut() {
                    Some((group, part)) if *group == groups[row] => *part += column,
                    _ => parts.push((groups[row], column.into_owned())),
                }
            }
        },
    );
    let (mut sum, mut parts) = (DMatrix::zeros(q, q), Vec::new());
    for lane in lanes {
        sum += lane.0;
        parts.extend(lane.1);
    }
    for group in parts.chunk_by(|a, b| a.0 == b.0) {
        // Each pair is counted from both of its rows.
        let total = group.iter().map(|part| &part.1).sum::<DVector<f64>>() / 2.0;
        sum.ger(1.0, &total, &total, 1.0);
    }
    let units =
        if groups.is_empty() { degrees.len() } else { objective.data.labels.group_count() } as f64;
    sum * (units / (units - 1.0) / sums.count().powi(2))
}
