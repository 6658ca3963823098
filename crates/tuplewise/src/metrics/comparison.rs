//! Whether one score orders the same pairs better than another.

use serde::Serialize;

use super::{concordance::require_scores, ranked::Ranked};
use crate::{error::Error, inference::two_sided_p_value, linalg::minus, task::Labels};

/// The concordances of two scores on the same rows. Its interval and its test are estimates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairedComparison {
    /// That of the first score.
    pub concordance: f64,
    /// That of the other.
    pub other_concordance: f64,
    /// The first less the other.
    pub difference: f64,
    /// The difference's. There is none if the rows or the groups are too few, or show no
    /// variance, as when the two scores order every pair alike.
    pub standard_error: Option<f64>,
    /// A 95% interval for the difference.
    pub interval: Option<[f64; 2]>,
    /// Of the two-sided test that the two are equally good in the population.
    pub p_value: Option<f64>,
}

/// Compares two scores of the same rows, neither of which may have been fitted to them.
///
/// Each row's influence on the difference is that on one concordance less that on the other, so what
/// the scores have in common cancels. For two classes this is DeLong's test. With groups, the group
/// is the independent unit.
///
/// ```
/// use tuplewise::{Labels, compare_scores};
///
/// let labels = Labels::binary([true, true, true, false, false, false]);
/// let sharp = [6.0, 5.0, 3.0, 4.0, 2.0, 1.0];
/// let blunt = [6.0, 1.0, 3.0, 4.0, 5.0, 2.0];
/// let comparison = compare_scores(&labels, &sharp, &blunt)?;
/// assert!((comparison.difference - 4.0 / 9.0).abs() < 1e-15);
/// assert!(comparison.p_value.unwrap() > 0.05);
/// # Ok::<(), tuplewise::Error>(())
/// ```
///
/// # Errors
/// As [`concordance`](crate::concordance), for either score.
pub fn compare_scores(
    labels: &Labels,
    scores: &[f64],
    other: &[f64],
) -> Result<PairedComparison, Error> {
    require_scores(labels, scores)?;
    require_scores(labels, other)?;
    let pairs = labels.outcomes.pairs(0..labels.len())?;
    let ranked = Ranked::new(&labels.outcomes, &pairs, scores);
    let first = ranked.projection();
    let second = Ranked::new(&labels.outcomes, &pairs, other).projection();

    let difference = first.share - second.share;
    let uncertainty = ranked.uncertainty(&minus(&first.influences, &second.influences));
    Ok(PairedComparison {
        concordance: first.share,
        other_concordance: second.share,
        difference,
        standard_error: uncertainty.map(|known| known.standard_error),
        interval: uncertainty
            .map(|known| known.interval(difference).map(|end| end.clamp(-1.0, 1.0))),
        p_value: uncertainty.map(|known| {
            two_sided_p_value(difference / known.standard_error, known.degrees_of_freedom)
        }),
    })
}
