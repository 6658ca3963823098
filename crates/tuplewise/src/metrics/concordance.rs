//! The share of rightly ordered pairs, and its interval.

use std::ops::Range;

use tuplewise_core::TupleSpace;

use super::ranked::Ranked;
use crate::{
    error::Error,
    inference::{Shares, half_width},
    objective::degrees,
    task::Labels,
};

/// An interval narrower than this is rounding: the units show no variance.
const LEAST_HALF_WIDTH: f64 = 1e-14;

/// The share of the pairs that `scores` put in the right order, a tie counting half.
///
/// ```
/// use tuplewise::{Labels, concordance};
///
/// let labels = Labels::binary([true, false, true, false]);
/// assert_eq!(concordance(&labels, &[1.0, 1.0, 2.0, 0.0])?, 0.875);
/// # Ok::<(), tuplewise::Error>(())
/// ```
///
/// # Errors
/// Unless there is one score for each label, none is NaN, and the labels form a pair.
pub fn concordance(labels: &Labels, scores: &[f64]) -> Result<f64, Error> {
    if scores.len() != labels.len() || scores.iter().any(|score| score.is_nan()) {
        return Err(Error::Columns {
            file: "the scores".into(),
            problem: format!("there must be {} of them, and none NaN", labels.len()),
        });
    }
    let pairs = labels.outcomes.pairs(0..labels.len())?;
    Ok(Ranked::new(&labels.outcomes, &pairs, scores)
        .concordance()
        .share)
}

pub(super) struct Concordance {
    pub(super) share: f64,
    /// At 95%. There is none if the units are too few, or show no variance, as when every pair is
    /// in the right order.
    pub(super) interval: Option<[f64; 2]>,
}

impl Ranked<'_> {
    pub(super) fn concordance(&self) -> Concordance {
        let pairs = self.pairs.count() as f64;
        let placements = self.placements();
        // Each pair is counted from both of its rows.
        let share = placements.iter().sum::<f64>() / (2.0 * pairs);

        // Hoeffding's first projection: what each row adds to the share, beyond its due.
        let mut influences = placements;
        for (influence, degree) in influences.iter_mut().zip(degrees(self.pairs)) {
            *influence = (*influence - share * degree) / pairs;
        }
        let reach = self.half_width(&influences);
        let reach = reach.filter(|reach| (LEAST_HALF_WIDTH..f64::INFINITY).contains(reach));
        let ends = |reach: f64| [share - reach, share + reach].map(|end| end.clamp(0.0, 1.0));
        Concordance {
            share,
            interval: reach.map(ends),
        }
    }

    fn half_width(&self, influences: &[f64]) -> Option<f64> {
        let Some(shares) = Shares::new(self.outcomes, self.pairs) else {
            return Some(half_width(None) * self.variance_over_rows(influences).sqrt());
        };
        let freedom = shares.degrees_of_freedom()?;
        Some(half_width(Some(freedom)) * self.variance_over_groups(influences, &shares).sqrt())
    }

    /// Two classes are two samples, which gives DeLong's variance.
    fn variance_over_rows(&self, influences: &[f64]) -> f64 {
        let of_sample = |positions: Range<usize>| {
            let rows = positions.len() as f64;
            let squares: f64 = influences[positions].iter().map(|x| x * x).sum();
            squares * rows / (rows - 1.0)
        };
        match self.pairs.tiers() {
            [only] => of_sample(only.upper.clone()) + of_sample(only.lower.clone()),
            _ => of_sample(self.positions()),
        }
    }

    /// The jackknife's variance.
    fn variance_over_groups(&self, influences: &[f64], shares: &Shares) -> f64 {
        let inflated_square = |positions: Range<usize>| {
            let inflation = shares.inflation(self.group(positions.start));
            // Both rows of each pair are in the group.
            let influence = influences[positions].iter().sum::<f64>() / 2.0;
            influence.powi(2) * inflation
        };
        self.groups().into_iter().map(inflated_square).sum::<f64>() * shares.shrinkage()
    }
}
