//! How far the sums at one point can be from the true ones, through interpolation and rounding.
//!
//! The steps are those of the book's Lemma 11.2.

use tuplewise_core::Loss;

use super::sums::{PairSums, Profile, Term, span};
use crate::{
    data::{Features, Sizes},
    linalg::{dot_of_sizes, rounding},
};

/// The roundings between a row in exact arithmetic and any use of it. Centring and scaling take 2,
/// and the model's coefficient, as a change of the scale, takes 1. An edge's entry is a product of
/// two differences of those, which takes 8, and is packed or unpacked, which takes 4.
pub(crate) const FEATURE_STEPS: usize = 12;
/// Those in a margin beside its scores': 1 − m is made from two centred scores, or from the places
/// of two scores in their cells.
const MARGIN_STEPS: usize = 4;

/// What an objective's sums are taken over.
pub(super) struct Summation {
    pub(super) pairs: PairSums,
    pub(super) sizes: Sizes,
    /// The roundings in adding up the rows.
    combining_steps: usize,
}

impl Summation {
    pub(super) fn new(pairs: PairSums, features: &(dyn Features + 'static)) -> Self {
        Self {
            sizes: features.sizes(pairs.rows(), &pairs.degrees(), pairs.mass()),
            combining_steps: features.combining_steps(pairs.rows().len()),
            pairs,
        }
    }
}

/// Bounds on the errors of the sums at one θ.
pub(crate) struct Accuracy<'a> {
    summation: &'a Summation,
    loss: Loss,
    l2: f64,
    largest_score: f64,
    /// Step 1: err₀, the most that any computed margin is off.
    margin_error: f64,
    /// The roundings that a pair passes through on its way into a row's sum.
    row_steps: usize,
}

impl<'a> Accuracy<'a> {
    /// At `theta`, whose computed scores are given.
    pub(super) fn new(
        summation: &'a Summation,
        loss: Loss,
        l2: f64,
        theta: &[f64],
        scores: &[f64],
    ) -> Self {
        let Summation { pairs, sizes, .. } = summation;
        let larger = |most: f64, score: &f64| {
            if score.abs() > most {
                score.abs()
            } else {
                most
            }
        };
        let largest_score = scores.iter().fold(0.0, larger);
        let score_error =
            rounding(sizes.terms + FEATURE_STEPS) * dot_of_sizes(theta, &sizes.largest);
        Self {
            summation,
            loss,
            l2,
            largest_score,
            margin_error: 2.0 * score_error + rounding(MARGIN_STEPS) * span(largest_score),
            row_steps: pairs.row_steps(loss, largest_score),
        }
    }

    pub(crate) fn dimension(&self) -> usize {
        self.summation.sizes.typical.len()
    }

    fn profile(&self, term: Term) -> Profile {
        Profile {
            loss: self.loss,
            term,
        }
    }

    /// size₁ or size₂: the sizes of all that one pair adds to a sum, before any of it cancels.
    fn magnitude(&self, term: Term) -> f64 {
        self.profile(term).magnitude(self.largest_score)
    }

    /// Step 2: the most that one pair's term is off through its margin and the interpolation.
    fn of_one_pair(&self, term: Term) -> f64 {
        let profile = self.profile(term);
        let steepness = profile.steepness(self.largest_score + self.margin_error);
        profile.interpolation_error() + steepness * self.margin_error
    }

    /// Step 3: err₁. A row's sum of slopes is off by at most this for each of its pairs.
    pub(crate) fn slope(&self) -> f64 {
        self.of_one_pair(Term::Slope) + rounding(self.row_steps) * self.magnitude(Term::Slope)
    }

    /// Step 4: r. Adding up the rows, each times its sum of slopes, rounds each entry by this much.
    pub(super) fn gradient_entries(&self) -> Vec<f64> {
        let steps = self.summation.combining_steps + FEATURE_STEPS;
        let share = rounding(steps) * (self.magnitude(Term::Slope) + self.slope());
        self.summation
            .sizes
            .typical
            .iter()
            .map(|a| share * a)
            .collect()
    }

    /// err₂, the most that one pair's curvature is off.
    pub(crate) fn curvature(&self) -> f64 {
        self.of_one_pair(Term::Curvature)
    }

    /// Step 5: b. Before anything cancels, the terms of the Hessian's entry (j, k) add up in size
    /// to at most b_j·b_k.
    pub(crate) fn hessian_sizes(&self) -> Vec<f64> {
        let magnitude = self.magnitude(Term::Curvature);
        let size = |a: &f64| (magnitude * a * a + self.l2).sqrt();
        self.summation.sizes.typical.iter().map(size).collect()
    }

    /// The most roundings that one of those terms passes through.
    pub(crate) fn hessian_steps(&self) -> usize {
        self.row_steps + self.summation.pairs.total_steps(self.dimension()) + 2 * FEATURE_STEPS
    }

    /// The most that the objective's value is off, of which `penalty` is a part.
    pub(super) fn value(&self, penalty: f64) -> f64 {
        let steps = self.row_steps + self.summation.pairs.total_steps(0);
        self.of_one_pair(Term::Value)
            + rounding(steps) * self.magnitude(Term::Value)
            + rounding(self.dimension() + 4) * penalty
    }
}
