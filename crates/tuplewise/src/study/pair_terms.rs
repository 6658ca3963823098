//! Hoeffding's decomposition of an objective's pair gradients, from each row's sum of them.

use std::ops::Range;

use tuplewise_theory::{Decomposition, SampleShape};

use super::analysis::Analysis;
use crate::{
    error::Error,
    linalg::{DMatrix, SymmetricSum},
    objective::{Exact, Point, Term},
};

/// With fewer rows, one sample of degree 2 has no such decomposition.
const FEWEST_ROWS: usize = 4;

/// The terms of the samples that the complete sampler takes, or `None` unless the tuples are pairs.
pub(super) fn decompose(
    exact: Exact<'_>,
    point: &Point,
    analysis: &Analysis,
) -> Result<Option<Decomposition>, Error> {
    if exact.objective.space().arity() != 2 {
        return Ok(None);
    }
    let pairs = Pairs {
        exact,
        point,
        analysis,
    };
    match exact.pairs.tiers() {
        [only] => pairs.of_two_samples(&only.upper, &only.lower).map(Some),
        _ if exact.sums.rows().len() < FEWEST_ROWS => Ok(None),
        _ => pairs.of_one_sample().map(Some),
    }
}

struct Pairs<'a> {
    exact: Exact<'a>,
    point: &'a Point,
    analysis: &'a Analysis,
}

impl Pairs<'_> {
    fn of_two_samples(
        &self,
        upper: &Range<usize>,
        lower: &Range<usize>,
    ) -> Result<Decomposition, Error> {
        let covariance_of_means = |own: &Range<usize>, partners: usize| {
            self.mean_square_of_sums(own) / (partners as f64).powi(2) - self.squared_mean()
        };
        let of_upper = covariance_of_means(upper, lower.len());
        let of_lower = covariance_of_means(lower, upper.len());
        let of_both = &self.analysis.noise - &of_upper - &of_lower;
        Ok(Decomposition::new(
            vec![
                SampleShape::new(upper.len(), 1)?,
                SampleShape::new(lower.len(), 1)?,
            ],
            self.analysis.mean_gradient.clone(),
            vec![
                (vec![1, 0], of_upper),
                (vec![0, 1], of_lower),
                (vec![1, 1], of_both),
            ],
        )?)
    }

    /// Any two rows count as a tuple, whose gradient is zero unless they are a pair. The pairs'
    /// gradients are scaled up, so that the mean stays.
    fn of_one_sample(&self) -> Result<Decomposition, Error> {
        let rows = self.exact.sums.rows().len();
        let partners = rows as f64 - 1.0;
        let scale = rows as f64 * partners / 2.0 / self.exact.sums.mass();
        let squared_mean = self.squared_mean();
        let whole = (&self.analysis.noise + &squared_mean) * scale - &squared_mean;
        let of_means = self.mean_square_of_sums(&(0..rows)) * (scale / partners).powi(2);

        let inflation = partners / (partners - 1.0);
        let of_rows = (of_means - squared_mean) * inflation.powi(2);
        let of_both = whole - &of_rows * (2.0 / inflation);
        Ok(Decomposition::new(
            vec![SampleShape::new(rows, 2)?],
            self.analysis.mean_gradient.clone(),
            vec![(vec![1], of_rows), (vec![2], of_both)],
        )?)
    }

    fn squared_mean(&self) -> DMatrix<f64> {
        let mean = &self.analysis.mean_gradient;
        mean * mean.transpose()
    }

    /// Over the rows at `positions`, the mean outer product of the sum of a row's pairs' gradients.
    fn mean_square_of_sums(&self, positions: &Range<usize>) -> DMatrix<f64> {
        let objective = self.exact.objective;
        let side = objective.dimension();
        let lanes = self.exact.sums.fold_row_differences(
            objective.features(),
            &self.point.scores,
            self.exact.profile(Term::Slope),
            || SymmetricSum::zero(side),
            |total, window, sums| {
                let offset = |at: usize| side * (at.clamp(window.start, window.end) - window.start);
                let wanted = &sums.as_slice()[offset(positions.start)..offset(positions.end)];
                if !wanted.is_empty() {
                    total.add(wanted, wanted);
                }
            },
        );
        SymmetricSum::total(lanes) / positions.len() as f64
    }
}
