//! A head start on many rows. The first Hessians only point the way, so a part of the rows serves.

use super::{
    epoch::{Anchor, Epochs},
    run::Run,
};
use crate::{
    Error, Objective,
    numeric::norm,
    objective::{Exact, Point},
};

/// The part has one row in this many.
const THINNING: usize = 8;
/// The rows that it needs in all, and for each coefficient.
const LEAST_ROWS: usize = 4_096;
const ROWS_PER_COEFFICIENT: usize = 100;
const MOST_EPOCHS: usize = 8;

/// Fits the part roughly, then runs one epoch on all rows with the part's Hessian. It returns
/// `start` if that is already a fit, the rows are too few, or the result is no better.
pub(super) fn improve(exact: Exact<'_>, start: Point, run: &mut Run<'_>) -> Result<Point, Error> {
    let part = (norm(&start.theta) == 0.0).then(|| part(exact)).flatten();
    let Some(small) = part.as_ref().and_then(Objective::exact) else {
        return Ok(start);
    };
    // The part's minimiser is itself about this far above the whole's minimum.
    let noise = start.theta.len() as f64 / small.sums.rows().len() as f64;
    let (mut point, mut hessian) = (small.objective.first_point(start.theta.clone())?, None);
    let mut epochs = Epochs::new(small);
    for _ in 0..MOST_EPOCHS {
        let anchor = run.timed(|| Anchor::new(small, point));
        let is_last = anchor.estimate().is_none_or(|left| left < 10.0 * noise);
        point = epochs.run(&anchor, run)?.unwrap_or(anchor.point);
        hessian = anchor.hessian;
        if is_last || run.interrupted {
            break;
        }
    }

    let warm = run.timed(|| Some(exact.objective.shrunk(exact.objective.point(point.theta)?)));
    let Some(warm) = warm.filter(|warm| warm.value < start.value) else {
        return Ok(start);
    };
    run.record(&warm);
    let mut anchor = run.timed(|| Anchor::without_hessian(exact, warm));
    anchor.hessian = hessian;
    let better = Epochs::new(exact).run(&anchor, run)?;
    Ok(better
        .inspect(|point| run.record(point))
        .unwrap_or(anchor.point))
}

/// The rows are in order of their labels, so the part keeps each label's share, or whole groups.
fn part(exact: Exact<'_>) -> Option<Objective> {
    let (objective, rows) = (exact.objective, exact.sums.rows());
    let needed = LEAST_ROWS.max(ROWS_PER_COEFFICIENT * objective.dimension());
    if rows.len() < THINNING * needed || !exact.hessian_is_cheap() {
        return None;
    }
    let unit = |at: usize| {
        objective
            .data
            .labels
            .groups
            .get(rows[at])
            .copied()
            .unwrap_or(at)
    };
    let chosen = (0..rows.len()).filter(|&at| unit(at) % THINNING == 0);
    let part: Vec<_> = chosen.map(|at| rows[at]).collect();
    (needed / 2..rows.len() / 2)
        .contains(&part.len())
        .then(|| objective.among(&part).ok())?
}
