//! Standard errors of the coefficients, as estimates of the penalised population minimiser.

use nalgebra::{DMatrix, DVector};
use tuplewise_core::Constraint;

use crate::{
    MAX_HESSIAN, Objective,
    error::count,
    groups::Shares,
    numeric::{norm, plus, transposed},
    objective::{Exact, Point},
};

/// A direction is unidentified if the data give it under this share of the penalty's curvature.
const UNIDENTIFIED: f64 = 0.01;

/// The rows all pull a coefficient one way if the pull the other way is under this share.
const ONE_WAY: f64 = 1e-6;

pub(crate) struct StandardErrors {
    /// In the file's units.
    pub(crate) values: Vec<f64>,
    /// With groups, those of Student's law for an interval.
    pub(crate) degrees_of_freedom: Option<f64>,
    /// The features whose coefficients the penalty settles.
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
    let shares = Shares::new(&objective.data.labels, &exact.sums.pairs);
    let degrees_of_freedom = shares.as_ref().and_then(Shares::degrees_of_freedom);
    if let (Some(shares), None) = (&shares, degrees_of_freedom) {
        let groups = (10.0 * shares.effective() + 1e-9).floor() / 10.0;
        return refuse(&format!(
            "they need 3 groups, and by their shares of the pairs these count as {groups}"
        ));
    }

    // Scaled to a unit diagonal, what counts as singular does not depend on the features' units.
    let units = DMatrix::from_diagonal(&hessian.diagonal().map(|entry| {
        if entry > 0.0 {
            entry.sqrt().recip()
        } else {
            1.0
        }
    }));
    let eigen = (&units * hessian * &units).symmetric_eigen();
    let directions = &units * &eigen.eigenvectors;
    let inverted = eigen
        .eigenvalues
        .map(|value| if value > 1e-9 { value.recip() } else { 0.0 });
    let inverse = &directions * DMatrix::from_diagonal(&inverted) * directions.transpose();
    let mean = plus(gradient, -objective.l2, &point.theta);
    let (spread, pulls) = gradient_covariance(exact, point, &mean, shares.as_ref());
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
    let involved = |k: usize| {
        flat.iter()
            .map(|&j| eigen.eigenvectors[(k, j)].powi(2))
            .sum::<f64>()
            > 0.01
    };
    let is_one_way = |k: usize| {
        let (net, total) = (2.0 * exact.sums.count() * mean[k].abs(), pulls[k]);
        !involved(k) && total > 0.0 && net >= (1.0 - 2.0 * ONE_WAY) * total
    };
    let names = objective.data.schema.encoder.feature_names();
    let named = |chosen: &dyn Fn(usize) -> bool| -> Vec<String> {
        (0..names.len())
            .filter(|&k| chosen(k))
            .map(|k| names[k].clone())
            .collect()
    };
    if !flat.is_empty() {
        notes.push(format!(
            "the data do not identify {} (constant or collinear features), so the penalty settles the coefficients of: {}",
            count(flat.len(), "direction"),
            listed(&named(&involved))
        ));
    }
    if (0..names.len()).any(is_one_way) {
        notes.push(format!(
            "no row pulls these coefficients back (a level with one outcome, or a feature that separates the rows), so the penalty settles their size and their intervals are no evidence: {}",
            listed(&named(&is_one_way))
        ));
    }
    let unidentified = named(&|k| involved(k) || is_one_way(k));
    Some(StandardErrors {
        values,
        degrees_of_freedom,
        unidentified,
    })
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(12) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// V, the covariance of the mean gradient over data sets: the sum of the outer products of the
/// independent units' first Hoeffding projections. A unit is a row, or a group if there are any.
/// With it, for each feature, the sum of the sizes of the rows' gradients.
fn gradient_covariance(
    exact: Exact<'_>,
    point: &Point,
    mean: &[f64],
    shares: Option<&Shares>,
) -> (DMatrix<f64>, DVector<f64>) {
    let (objective, sums, q) = (exact.objective, exact.sums, mean.len());
    let (groups, degrees, mean) = (
        &objective.data.labels.groups,
        sums.degrees(),
        DVector::from_column_slice(mean),
    );
    let start = || {
        (
            DMatrix::zeros(q, q),
            Vec::<(usize, DVector<f64>)>::new(),
            DVector::zeros(q),
        )
    };
    let lanes = sums.fold_row_gradients(
        objective.features(),
        &point.scores,
        objective.loss,
        start,
        |(sum, parts, pulls), window, mut columns| {
            for row in columns.as_slice().chunks_exact(q) {
                pulls
                    .as_mut_slice()
                    .iter_mut()
                    .zip(row)
                    .for_each(|(pull, x)| *pull += x.abs());
            }
            columns.ger(
                -1.0,
                &mean,
                &DVector::from_column_slice(&degrees[window.clone()]),
                1.0,
            );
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
    let (mut sum, mut parts, mut pulls) = start();
    for lane in lanes {
        sum += lane.0;
        parts.extend(lane.1);
        pulls += lane.2;
    }
    let factor = match shares {
        None => degrees.len() as f64 / (degrees.len() - 1) as f64,
        Some(shares) => {
            for group in parts.chunk_by(|a, b| a.0 == b.0) {
                // Each pair is counted from both of its rows.
                let total = group.iter().map(|part| &part.1).sum::<DVector<f64>>() / 2.0;
                sum.ger(shares.weight(group[0].0), &total, &total, 1.0);
            }
            shares.shrinkage()
        }
    };
    (sum * (factor / sums.count().powi(2)), pulls)
}
