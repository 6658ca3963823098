//! How far chance can put an observation from its true value, at the suite's level.

use super::level::{fewest_hits, greatest_chance, least_chance, most_hits};

/// A direction from a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Above,
    Below,
}

impl Side {
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Above => 1.0,
            Self::Below => -1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scatter {
    /// This far either way, whatever the true value. A computed number has 0.
    Even(f64),
    /// A frequency in so many trials.
    Binomial(usize),
}

impl Scatter {
    /// How far an observation can be on one side of the `truth`.
    pub(super) fn reach(self, truth: f64, side: Side) -> f64 {
        let trials = match self {
            Self::Even(reach) => return reach,
            Self::Binomial(trials) => trials,
        };
        let chance = truth.clamp(0.0, 1.0);
        // The limit lies half-way between two counts, so that rounding decides nothing.
        let limit = match side {
            Side::Above => most_hits(trials, chance) as f64 + 0.5,
            Side::Below => fewest_hits(trials, chance) as f64 - 0.5,
        };
        (limit / trials as f64 - chance).abs()
    }

    /// The furthest true value, on one side, that could have given the observation.
    pub(super) fn limit(self, observed: f64, side: Side) -> f64 {
        let hits = |trials: usize| observed * trials as f64;
        match (self, side) {
            (Self::Even(reach), _) => observed + side.sign() * reach,
            (Self::Binomial(trials), Side::Above) => {
                greatest_chance(hits(trials).ceil() as usize, trials)
            }
            (Self::Binomial(trials), Side::Below) => {
                least_chance(hits(trials).floor() as usize, trials)
            }
        }
    }
}
