//! The share of rightly ordered pairs, and its interval.

use std::ops::Range;

use tuplewise_core::{OrderedPairs, TupleSpace};

use super::ranked::Ranked;
use crate::{
    data::{Outcomes, degrees},
    error::Error,
    inference::{Shares, half_width, sample_correction},
    task::Labels,
};

/// A standard error under this is rounding: the units show no variance.
const LEAST_ERROR: f64 = 1e-13;

/// The share of the pairs that `scores` put in the right order, a tie counting half. Each pair
/// counts with its [weight](Labels::with_weights).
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
    require_scores(labels, scores)?;
    let pairs = labels.outcomes.pairs(0..labels.len())?;
    Ok(concordance_of(&labels.outcomes, &pairs, scores))
}

/// The same, given the `pairs` of the outcomes.
pub(crate) fn concordance_of(outcomes: &Outcomes, pairs: &OrderedPairs, scores: &[f64]) -> f64 {
    let wins = Ranked::new(outcomes, pairs, scores).wins();
    (wins.iter().sum::<f64>() / pairs.mass()).min(1.0)
}

/// Refuses scores from a caller, unless there is one for each label and none is NaN.
pub(super) fn require_scores(labels: &Labels, scores: &[f64]) -> Result<(), Error> {
    if scores.len() != labels.len() || scores.iter().any(|score| score.is_nan()) {
        return Err(Error::Columns {
            file: "the scores".into(),
            problem: format!("there must be {} of them, and none NaN", labels.len()),
        });
    }
    Ok(())
}

/// A share of the pairs, and Hoeffding's first projection of it.
pub(super) struct Projection {
    pub(super) share: f64,
    /// By position, what each row adds to the share, beyond its due.
    pub(super) influences: Vec<f64>,
}

/// An estimate's standard error, and the law that goes with it.
#[derive(Clone, Copy)]
pub(super) struct Uncertainty {
    pub(super) standard_error: f64,
    /// Those of Student's law, with groups.
    pub(super) degrees_of_freedom: Option<f64>,
}

impl Uncertainty {
    /// The 95% interval around an `estimate`.
    pub(super) fn interval(self, estimate: f64) -> [f64; 2] {
        let reach = half_width(self.degrees_of_freedom) * self.standard_error;
        [estimate - reach, estimate + reach]
    }
}

pub(super) struct Concordance {
    pub(super) share: f64,
    /// At 95%. There is none if the units are too few, or show no variance, as when every pair is
    /// in the right order.
    pub(super) interval: Option<[f64; 2]>,
}

impl Ranked<'_> {
    pub(super) fn concordance(&self) -> Concordance {
        let Projection { share, influences } = self.projection();
        let interval = self
            .uncertainty(&influences)
            .map(|error| error.interval(share));
        Concordance {
            share,
            interval: interval.map(|ends| ends.map(|end| end.clamp(0.0, 1.0))),
        }
    }

    pub(super) fn projection(&self) -> Projection {
        let mass = self.pairs.mass();
        let placements = self.placements();
        // Each pair is counted from both of its rows. Weights can round the share past 1.
        let share = (placements.iter().sum::<f64>() / (2.0 * mass)).min(1.0);
        let mut influences = placements;
        for (influence, degree) in influences.iter_mut().zip(degrees(self.pairs)) {
            *influence = (*influence - share * degree) / mass;
        }
        Projection { share, influences }
    }

    /// That of an estimate with these `influences`. `None` if the units are too few, or show no
    /// variance.
    pub(super) fn uncertainty(&self, influences: &[f64]) -> Option<Uncertainty> {
        let uncertainty = match Shares::new(self.outcomes, self.pairs) {
            Some(shares) => Uncertainty {
                standard_error: self.variance_over_groups(influences, &shares).sqrt(),
                degrees_of_freedom: Some(shares.evenness().degrees_of_freedom()?),
            },
            None => Uncertainty {
                standard_error: self.variance_over_rows(influences).sqrt(),
                degrees_of_freedom: None,
            },
        };
        (LEAST_ERROR..f64::INFINITY)
            .contains(&uncertainty.standard_error)
            .then_some(uncertainty)
    }

    /// Two classes are two samples, which gives DeLong's variance.
    fn variance_over_rows(&self, influences: &[f64]) -> f64 {
        let of_sample = |positions: Range<usize>| {
            let squares: f64 = influences[positions.clone()].iter().map(|x| x * x).sum();
            squares * sample_correction(self.pairs, positions)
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
        let total: f64 = self.groups().into_iter().map(inflated_square).sum();
        total * shares.evenness().shrinkage()
    }
}
