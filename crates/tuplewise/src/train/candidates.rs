//! The bases beside each other, on the rows that the folds held out.

use serde::Serialize;

use super::folds::{Fits, HeldOut};
use crate::{choice, error::Error, metrics::compare_scores, preprocess::Basis, task::Labels};

/// The concordance of scores that order nothing.
pub(super) const CHANCE: f64 = 0.5;

/// One basis that a fit considered, at its best penalty. All of it is measured on held-out
/// training rows, and is an estimate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The basis.
    #[serde(serialize_with = "choice::serialize")]
    pub basis: Basis,
    /// Its λ.
    pub l2: f64,
    /// The mean over the folds of its concordance.
    pub concordance: f64,
    /// The standard error of its difference from the best candidate's, in a paired comparison. The
    /// best has none, nor has one that orders the rows as it does.
    pub standard_error: Option<f64>,
    /// The rows that were held out.
    pub rows: usize,
}

/// One for each basis and its `fits`. `labels_of` gives those that a fold holds out.
pub(super) fn candidates(
    bases: &[Basis],
    fits: &[&Fits],
    labels_of: impl Fn(usize) -> Labels,
) -> Result<Vec<Candidate>, Error> {
    let concordance = |fits: &Fits| fits.concordance().unwrap_or(CHANCE);
    let best = (fits.iter().rev()).max_by(|a, b| concordance(a).total_cmp(&concordance(b)));
    let best = best.map_or(&[][..], |best| &best.held_out);
    let candidate = |(&basis, fits): (&Basis, &&Fits)| {
        let error = standard_error(&fits.held_out, best, &labels_of)?;
        Ok(Candidate {
            basis,
            l2: fits.l2,
            concordance: concordance(fits),
            standard_error: (error > 0.0).then_some(error),
            rows: fits.held_out.iter().map(|fold| fold.scores.len()).sum(),
        })
    };
    bases.iter().zip(fits).map(candidate).collect()
}

/// That of the mean difference over the folds, which are independent given the fits. Where one has
/// too few rows or groups for an error of its own, it comes from the spread between them.
fn standard_error(
    own: &[HeldOut],
    best: &[HeldOut],
    labels_of: impl Fn(usize) -> Labels,
) -> Result<f64, Error> {
    let compare = |(own, best): (&HeldOut, &HeldOut)| {
        compare_scores(&labels_of(own.fold), &own.scores, &best.scores)
    };
    let folds = own
        .iter()
        .zip(best)
        .map(compare)
        .collect::<Result<Vec<_>, _>>()?;
    let count = folds.len() as f64;
    let variances = folds.iter().map(|fold| Some(fold.standard_error?.powi(2)));
    let total_variance = variances.sum::<Option<f64>>().unwrap_or_else(|| {
        let mean = folds.iter().map(|fold| fold.difference).sum::<f64>() / count;
        let squares = folds.iter().map(|fold| (fold.difference - mean).powi(2));
        count * squares.sum::<f64>() / (count - 1.0).max(1.0)
    });
    Ok(total_variance.sqrt() / count)
}

/// The place of the first that is within one standard error of the best.
pub(super) fn simplest_good_enough(candidates: &[Candidate]) -> usize {
    let concordances = candidates.iter().map(|one| one.concordance);
    let best = concordances.fold(0.0, f64::max);
    let is_near = |one: &Candidate| one.concordance + one.standard_error.unwrap_or(0.0) >= best;
    candidates.iter().position(is_near).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_simpler_basis_wins_within_one_standard_error_and_no_further() {
        let candidate = |basis, concordance, standard_error| Candidate {
            basis,
            l2: 1e-3,
            concordance,
            standard_error,
            rows: 500,
        };
        let chosen_at = |additive: f64| {
            simplest_good_enough(&[
                candidate(Basis::Linear, 0.8, Some(0.02)),
                candidate(Basis::Additive, additive, Some(0.01)),
                candidate(Basis::Radial, 0.9, None),
            ])
        };
        assert_eq!([0.891, 0.889].map(chosen_at), [1, 2]);
    }
}
