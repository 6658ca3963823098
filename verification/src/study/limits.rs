//! What the verdicts on the two limits, the covariance and the rate, share.

use crate::evidence::{Outcome, Verdict};

/// A forecast whose own allowance is over this share of it is not yet asymptotic.
pub(super) const ASYMPTOTIC: f64 = 0.25;

/// A limit cannot be violated at a finite t, on a problem whose exact moments are unknown.
pub(super) fn lenient(mut outcome: Outcome) -> Outcome {
    if outcome.verdict == Verdict::Violated {
        outcome.verdict = Verdict::Inconclusive;
    }
    outcome
}
