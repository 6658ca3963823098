//! The simplest problems, whose moments can be worked out by hand.

use tuplewise::Error;
use tuplewise_core::Constraint;

use super::{built_in::BuiltIn, data::crossed, quadratic::Quadratic};

/// H = `curvature`·(θ − x)²/2 with x = ±`noise`, so θ* = 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parabola {
    pub(crate) curvature: f64,
    pub(crate) noise: f64,
    pub(crate) start: f64,
}

impl Parabola {
    /// α = l = v1 = a_1 = 1.
    pub(crate) const STANDARD: Self = Self {
        curvature: 1.0,
        noise: 1.0,
        start: 1.0,
    };
    /// All of its error comes from the start.
    pub(crate) const NOISELESS: Self = Self {
        noise: 0.0,
        ..Self::STANDARD
    };
    /// All of its error comes from the noise.
    pub(crate) const AT_REST: Self = Self {
        start: 0.0,
        ..Self::STANDARD
    };
    /// l is far from 1, so a missing factor of l shows.
    pub(crate) const STEEP: Self = Self {
        curvature: 10.0,
        ..Self::STANDARD
    };

    pub(crate) fn unconstrained(self) -> Result<BuiltIn, Error> {
        self.under(Constraint::None)
    }

    /// The ball gives the sure bound on the error that Azuma's inequality needs.
    pub(crate) fn in_unit_ball(self) -> Result<BuiltIn, Error> {
        self.under(Constraint::Ball(1.0))
    }

    fn under(self, constraint: Constraint) -> Result<BuiltIn, Error> {
        let points = vec![-self.noise, self.noise];
        let space = crossed(&[points.len()])?;
        let kernel = Quadratic::scalar(self.curvature, points);
        let l2 = 0.0;
        BuiltIn::new("quadratic", space, kernel, l2, constraint, vec![self.start])
    }
}
