//! A stand-in for the Hessian, from a sample of the rows. It serves only to choose a step.
//!
//! The Hessian is Σ c_i·x_i·x_iᵀ less cross terms, where c_i is a row's curvature. Without groups
//! those do little but centre the rows, and what is left of them is of low rank.

use tuplewise_core::Stream;

use super::{exact::Exact, function::Point};
use crate::{
    data::{ROWS_PER_CALL, Sample},
    linalg::{DMatrix, DVector, SymmetricSum, in_lanes},
};

/// The rows for each feature. With a third as many, narrow bumps are missed, and steps overshoot.
const ROWS_PER_FEATURE: usize = 12;
/// Each lane has a whole matrix, and its products are parallel too.
const LANES: usize = 2;
/// Any would do.
const SEED: u64 = 0;

impl Exact<'_> {
    /// The rows that [`sketch`](Self::sketch) reads, if it serves. It does for rows that are
    /// computed, whose Hessian is most of the cost of a fit.
    pub(crate) fn sketched_rows(self) -> Option<usize> {
        let objective = self.objective;
        let is_computed = objective.features().cells().is_some();
        let rows = (ROWS_PER_FEATURE * objective.dimension()).min(self.sums.rows().len());
        (is_computed && !objective.data.labels.outcomes.has_groups()).then_some(rows)
    }

    /// About the Hessian of the mean loss, from this many `rows`, drawn by their curvatures.
    pub(crate) fn sketch(self, point: &Point, rows: usize) -> DMatrix<f64> {
        let features = self.objective.features();
        let curvatures = self.row_curvatures(point);
        let sample = Sample::draw(&curvatures, rows, &mut Stream::new(SEED));
        let rows = Vec::from_iter(sample.rows.iter().map(|&at| self.sums.rows()[at]));
        let mean = DVector::from_vec(features.combine(&rows, &sample.shares));

        let lanes = in_lanes(rows.len(), rows.len() / LANES, |lane| {
            let mut sum = SymmetricSum::zero(mean.len());
            let shares = sample.shares[lane.clone()].chunks(ROWS_PER_CALL);
            for (rows, shares) in rows[lane].chunks(ROWS_PER_CALL).zip(shares) {
                let mut block = features.columns(rows);
                for (mut column, root) in
                    block.column_iter_mut().zip(shares.iter().map(|x| x.sqrt()))
                {
                    column.axpy(-root, &mean, root);
                }
                sum.add(block.as_slice(), block.as_slice());
            }
            sum
        });
        SymmetricSum::total(lanes) * curvatures.iter().sum::<f64>()
    }
}
