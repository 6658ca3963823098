//! How far the sums at one point can be from the true ones, through interpolation and rounding.
//!
//! The steps are those of the book's Lemma 11.2.

use std::sync::Arc;

use tuplewise_core::{Loss, OrderedPairs};

use super::sums::{PairSums, Profile, Steps, Term, span};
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
    pub(super) pairs: Arc<OrderedPairs>,
    pub(super) sums: PairSums,
    pub(super) sizes: Sizes,
}

impl Summation {
    pub(super) fn new(pairs: Arc<OrderedPairs>, features: &(dyn Features + 'static)) -> Self {
        let sums = PairSums::new(&pairs);
        Self {
            sizes: features
                .sizes(sums.rows(), sums.degrees())
                .over(sums.mass()),
            sums,
            pairs,
        }
    }
}

/// The largest size of any of them. It passes over a NaN.
pub(crate) fn largest_score(scores: &[f64]) -> f64 {
    let larger = |most: f64, score: &f64| {
        if score.abs() > most {
            score.abs()
        } else {
            most
        }
    };
    scores.iter().fold(0.0, larger)
}

/// Bounds on the errors of the sums at one θ.
#[derive(Clone, Copy)]
pub(crate) struct Accuracy<'a> {
    pub(crate) sizes: &'a Sizes,
    steps: Steps,
    pub(crate) loss: Loss,
    pub(crate) l2: f64,
    largest_score: f64,
    /// Step 1: err₀, the most that any computed margin is off.
    margin_error: f64,
}

impl<'a> Accuracy<'a> {
    /// At `theta`, where no computed score is over `largest_score` in size.
    pub(crate) fn new(
        sizes: &'a Sizes,
        steps: Steps,
        loss: Loss,
        l2: f64,
        theta: &[f64],
        largest_score: f64,
    ) -> Self {
        let score_error =
            rounding(sizes.terms + FEATURE_STEPS) * dot_of_sizes(theta, &sizes.largest);
        Self {
            sizes,
            steps,
            loss,
            l2,
            largest_score,
            margin_error: 2.0 * score_error + rounding(MARGIN_STEPS) * span(largest_score),
        }
    }

    pub(crate) fn dimension(&self) -> usize {
        self.sizes.typical.len()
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
        self.of_one_pair(Term::Slope) + rounding(self.steps.row) * self.magnitude(Term::Slope)
    }

    /// Step 4: r. Adding up the rows, each times its sum of slopes, rounds each entry by this much.
    pub(crate) fn gradient_entries(&self) -> Vec<f64> {
        let steps = self.steps.gradient + FEATURE_STEPS;
        let share = rounding(steps) * (self.magnitude(Term::Slope) + self.slope());
        self.sizes.typical.iter().map(|a| share * a).collect()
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
        self.sizes.typical.iter().map(size).collect()
    }

    /// The most roundings that one of those terms passes through.
    pub(crate) fn hessian_steps(&self) -> usize {
        self.steps.row + self.steps.hessian + 2 * FEATURE_STEPS
    }

    /// The most that the objective's value is off, of which `penalty` is a part.
    pub(crate) fn value(&self, penalty: f64) -> f64 {
        let steps = self.steps.row + self.steps.value;
        self.of_one_pair(Term::Value)
            + rounding(steps) * self.magnitude(Term::Value)
            + rounding(self.dimension() + 4) * penalty
    }
}
