//! The derivatives of an objective, as sums over all its tuples.

use tuplewise_core::OrderedPairs;

use super::{
    accuracy::{Accuracy, Summation},
    function::{Objective, Point, Prepared},
    sums::{PairSums, Profile, Term},
};
use crate::{
    data::Sizes,
    error::{Error, Remedy},
    linalg::{DMatrix, Rounded},
    task::{Design, MAX_ROWS_FOR_ALL_TRIPLETS},
};

/// The most coefficients for which a Hessian is formed. Past it the certificate rests on strong
/// convexity alone, and there are no standard errors.
pub const MAX_HESSIAN: usize = 4096;
/// The same for a metric, whose Hessian sums over many edges for each row.
const MAX_METRIC_HESSIAN: usize = 1024;
/// The same for a linear score with fewer rows than coefficients. Its fit needs none, and the
/// penalty settles nearly all that the standard errors would be about.
pub(crate) const MAX_HESSIAN_OF_FEW_ROWS: usize = 1024;

/// An objective that has such sums.
#[derive(Clone, Copy)]
pub(crate) struct Exact<'a> {
    pub(crate) objective: &'a Objective,
    pub(crate) sums: &'a PairSums,
    pub(crate) pairs: &'a OrderedPairs,
    summation: &'a Summation,
}

impl Objective {
    pub(crate) fn exact(&self) -> Option<Exact<'_>> {
        let summation = self.terms.sums.as_ref()?;
        Some(Exact {
            objective: self,
            sums: &summation.sums,
            pairs: &summation.pairs,
            summation,
        })
    }

    pub(crate) fn require_exact(&self) -> Result<Exact<'_>, Error> {
        self.exact().ok_or_else(|| {
            Error::Limit(format!(
                "exact sums over all class triplets are limited to {MAX_ROWS_FOR_ALL_TRIPLETS} \
                 rows; use fewer, or {}",
                Remedy::UseNeighbourTriplets
            ))
        })
    }
}

impl Prepared {
    pub(super) fn has_hessian(&self) -> bool {
        let dimension = self.design.dimension();
        let has_few_rows = self.pipeline.expander().is_none() && self.labels.len() < dimension;
        match &self.design {
            Design::Transform(_) => dimension <= MAX_METRIC_HESSIAN,
            Design::Score(features) if features.is_sparse() => false,
            Design::Score(_) if has_few_rows => dimension <= MAX_HESSIAN_OF_FEW_ROWS,
            Design::Score(_) => dimension <= MAX_HESSIAN,
        }
    }
}

impl<'a> Exact<'a> {
    pub(crate) fn sizes(self) -> &'a Sizes {
        &self.summation.sizes
    }

    pub(crate) fn accuracy(self, point: &Point) -> Accuracy<'a> {
        (self.objective).accuracy(self.summation, &point.theta, &point.scores)
    }

    pub(crate) fn profile(self, term: Term) -> Profile {
        Profile {
            loss: self.objective.loss,
            term,
        }
    }

    /// The gradient of all but the term (λ/2)‖θ‖². Beside its entries' rounding, it has the error
    /// of the [slopes](Accuracy::slope).
    pub(crate) fn loss_gradient(self, point: &Point) -> Rounded {
        let slopes = self.sums.slopes(&point.scores, self.objective.loss);
        let of_the_loss = Rounded {
            values: self.objective.features().combine(self.sums.rows(), &slopes),
            errors: self.accuracy(point).gradient_entries(),
        };
        match self.objective.centre() {
            Some(centre) => of_the_loss.plus(-self.objective.l2, centre),
            None => of_the_loss,
        }
    }

    pub(crate) fn gradient(self, point: &Point) -> Rounded {
        self.loss_gradient(point)
            .plus(self.objective.l2, &point.theta)
    }

    /// Whether a fit may form the Hessian.
    pub(crate) fn has_hessian(self) -> bool {
        self.objective.data.has_hessian()
    }

    pub(crate) fn hessian(self, point: &Point) -> DMatrix<f64> {
        self.hessian_with(point, None)
    }

    /// The Hessian with each pair's curvature multiplied by the `discounts` of both its rows, and
    /// with the penalty's term λI whole.
    pub(crate) fn discounted_hessian(self, point: &Point, discounts: &[f64]) -> DMatrix<f64> {
        self.hessian_with(point, Some(discounts))
    }

    fn hessian_with(self, point: &Point, discounts: Option<&[f64]>) -> DMatrix<f64> {
        let mut hessian = self.loss_hessian(point, discounts);
        for k in 0..hessian.nrows() {
            hessian[(k, k)] += self.objective.l2;
        }
        hessian
    }

    /// That of the mean loss, without the penalty.
    pub(crate) fn loss_hessian(self, point: &Point, discounts: Option<&[f64]>) -> DMatrix<f64> {
        let features = self.objective.features();
        let curvature = self.profile(Term::Curvature);
        self.sums
            .moment(features, &point.scores, curvature, discounts)
    }

    pub(crate) fn row_curvatures(self, point: &Point) -> Vec<f64> {
        self.sums.row_curvatures(&point.scores, self.objective.loss)
    }

    pub(crate) fn loss_diagonal(self, row_curvatures: &[f64]) -> Vec<f64> {
        self.sums
            .diagonal(self.objective.features(), row_curvatures)
    }
}
