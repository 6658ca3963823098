//! How much a few groups, or unequal ones, can say of an estimate's spread.
//!
//! A group that holds a large share of the pairs pulls the estimate to itself, so its residual is
//! too small. The jackknife undoes that, and Student's law allows for how few the residuals are.

use statrs::distribution::{ContinuousCDF, StudentsT};
use tuplewise_core::{OrderedPairs, TupleSpace};

use crate::{Labels, numeric::Z_95};

/// With fewer groups than this in effect, the spread between them is not estimated.
const FEWEST: f64 = 3.0;

/// Each group's share of the pairs.
pub(crate) struct Shares(Vec<f64>);

impl Shares {
    /// `None` for rows without groups.
    pub(crate) fn new(labels: &Labels, pairs: &OrderedPairs) -> Option<Self> {
        let mut shares = vec![0.0; labels.group_count()];
        for tier in pairs.tiers() {
            let group = labels.groups.get(pairs.rows()[tier.upper.start])?;
            shares[*group] +=
                tier.upper.len() as f64 * tier.lower.len() as f64 / pairs.count() as f64;
        }
        Some(Self(shares))
    }

    /// The number of equal groups that would give the same variance (Kish's).
    pub(crate) fn effective(&self) -> f64 {
        self.0
            .iter()
            .map(|share| share * share)
            .sum::<f64>()
            .recip()
    }

    /// `None` if the groups are too few for an interval.
    pub(crate) fn degrees_of_freedom(&self) -> Option<f64> {
        Some(self.effective() - 1.0).filter(|freedom| freedom + 1e-9 >= FEWEST - 1.0)
    }

    /// The factor on the square of a group's residual in the jackknife's variance.
    pub(crate) fn weight(&self, group: usize) -> f64 {
        (1.0 - self.0[group]).powi(-2)
    }

    /// The factor on the sum of those, for the groups that have a pair.
    pub(crate) fn shrinkage(&self) -> f64 {
        1.0 - 1.0 / self.0.iter().filter(|&&share| share > 0.0).count() as f64
    }
}

/// The half-width of a 95% interval, in standard errors: Student's, or else the normal law's.
pub(crate) fn half_width(degrees_of_freedom: Option<f64>) -> f64 {
    // Past this the two laws agree to five digits, and the quantile loses more than that.
    let few = degrees_of_freedom.filter(|&freedom| freedom < 1e5);
    let law = few.and_then(|freedom| StudentsT::new(0.0, 1.0, freedom).ok());
    law.map_or(Z_95, |law| law.inverse_cdf(0.975))
}
