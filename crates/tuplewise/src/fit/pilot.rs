//! A head start on many rows. The first Hessians only point the way, so a part of the rows serves.

use super::{
    anchor::{Anchor, InvertedHessian},
    epoch::Epochs,
    landscape::{Landscape, Sums},
    margins::{MarginSums, Margins},
    run::Run,
};
use crate::{
    error::Error,
    linalg::norm,
    objective::{Exact, Objective, Point},
};

/// The part has one row in this many.
const THINNING: usize = 8;
/// The rows that it needs in all, and for each coefficient.
const LEAST_ROWS: usize = 4_096;
const ROWS_PER_COEFFICIENT: usize = 100;
const MOST_EPOCHS: usize = 8;
/// The part is fitted until its gap is under this many times its own sampling error.
const ROUGHNESS: f64 = 10.0;

/// Where the fit to the part ended, and its last Hessian.
struct RoughFit {
    theta: Vec<f64>,
    curvature: Option<InvertedHessian>,
}

/// Fits the part roughly, then runs one epoch on all rows with the part's Hessian. It returns
/// `start` if that is already a fit, the rows are too few, or the result is no better.
pub(super) fn improve(
    landscape: &Margins<'_>,
    sums: &MarginSums<'_>,
    start: Point,
    run: &mut Run<'_, '_>,
) -> Result<Point, Error> {
    let is_fresh = norm(&start.theta) == 0.0;
    let part = if is_fresh { thinned(sums) } else { None };
    let Some(part) = part.as_ref().and_then(Objective::exact) else {
        return Ok(start);
    };
    let rough = fit_roughly(part, start.theta.clone(), run)?;

    let whole = sums.exact.objective;
    let warm = run.timed(|| whole.point(rough.theta).map(|point| whole.shrunk(point)));
    let Some(warm) = warm.filter(|warm| warm.value < start.value) else {
        return Ok(start);
    };
    run.record(&warm);
    let anchor = run.timed(|| Anchor::with_curvature(landscape, sums, warm, rough.curvature))?;
    match Epochs::new(landscape, sums).run(&anchor, run)?.better {
        Some(point) => {
            run.record(&point);
            Ok(point)
        }
        None => Ok(anchor.point),
    }
}

fn thinned(sums: &MarginSums<'_>) -> Option<Objective> {
    let objective = sums.exact.objective;
    let needed = LEAST_ROWS.max(ROWS_PER_COEFFICIENT * objective.dimension());
    let is_worthwhile =
        sums.exact.sums.rows().len() >= THINNING * needed && sums.hessian_is_cheap();
    is_worthwhile.then(|| objective.thinned(THINNING))?
}

fn fit_roughly(part: Exact<'_>, start: Vec<f64>, run: &mut Run<'_, '_>) -> Result<RoughFit, Error> {
    let kernel = part.objective.kernel();
    let landscape = Margins::new(part.objective, &*kernel)?;
    let sums = MarginSums { exact: part };
    // The part's minimiser is itself about this far above the whole's minimum.
    let sampling_error = start.len() as f64 / sums.pass_length();

    let mut epochs = Epochs::new(&landscape, &sums);
    let mut point = landscape.first_point(start)?;
    let mut curvature = None;
    for _ in 0..MOST_EPOCHS {
        let anchor = run.timed(|| Anchor::new(&landscape, &sums, point))?;
        let is_near = anchor
            .estimated_gap()
            .is_none_or(|gap| gap < ROUGHNESS * sampling_error);
        point = epochs.run(&anchor, run)?.better.unwrap_or(anchor.point);
        curvature = anchor.curvature;
        if is_near || run.is_interrupted() {
            break;
        }
    }
    Ok(RoughFit {
        theta: point.theta,
        curvature,
    })
}
