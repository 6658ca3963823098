//! What a user can choose of the objective.

use std::ops::RangeInclusive;

use tuplewise_core::Loss;

use crate::{
    error::{Error, require},
    preprocess::{Precision, Scale},
    task::{DesignOptions, Triplets},
};

/// Small enough to leave a fit on scaled features nearly alone, and large enough to certify it.
const DEFAULT_L2: f64 = 1e-4;
const PENALTIES: RangeInclusive<f64> = 0.0..=1e30;
const FOLDS: RangeInclusive<usize> = 2..=100;

/// The ridge penalty λ, in (λ/2)‖θ‖² on the scaled features. A number converts to a fixed one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// This λ.
    Fixed(f64),
    /// The λ with the least held-out loss over this many folds.
    CrossValidated(usize),
}

impl From<f64> for Penalty {
    fn from(l2: f64) -> Self {
        Self::Fixed(l2)
    }
}

/// What is minimised.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectiveOptions {
    /// The loss of a tuple's margin; logistic by default.
    pub loss: Loss,
    /// The penalty; 1e-4 by default.
    pub l2: Penalty,
    /// The radius of a ball that holds θ.
    pub radius: Option<f64>,
    /// By default standard, or max-abs when under 5% of the values are non-zero.
    pub scale: Option<Scale>,
    /// The storage of dense features.
    pub precision: Precision,
    /// The triplets of a metric.
    pub triplets: Triplets,
}

impl Default for ObjectiveOptions {
    fn default() -> Self {
        Self {
            loss: Loss::default(),
            l2: Penalty::Fixed(DEFAULT_L2),
            radius: None,
            scale: None,
            precision: Precision::default(),
            triplets: Triplets::default(),
        }
    }
}

impl ObjectiveOptions {
    /// Sets the loss.
    #[must_use]
    pub fn with_loss(mut self, loss: Loss) -> Self {
        self.loss = loss;
        self
    }

    /// Sets the penalty.
    #[must_use]
    pub fn with_l2(mut self, l2: impl Into<Penalty>) -> Self {
        self.l2 = l2.into();
        self
    }

    /// Keeps θ in a ball.
    #[must_use]
    pub fn with_radius(mut self, radius: impl Into<Option<f64>>) -> Self {
        self.radius = radius.into();
        self
    }

    /// Sets the scaling.
    #[must_use]
    pub fn with_scale(mut self, scale: impl Into<Option<Scale>>) -> Self {
        self.scale = scale.into();
        self
    }

    /// Sets the storage of dense features.
    #[must_use]
    pub fn with_precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Sets the triplets of a metric.
    #[must_use]
    pub fn with_triplets(mut self, triplets: Triplets) -> Self {
        self.triplets = triplets;
        self
    }

    /// Checks each number's range.
    ///
    /// # Errors
    /// The first that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        match self.l2 {
            Penalty::Fixed(l2) => {
                let range = format!("from {} to {:e}", PENALTIES.start(), PENALTIES.end());
                require("l2", l2, &range, PENALTIES.contains(&l2))?;
            }
            Penalty::CrossValidated(folds) => {
                let range = format!("from {} to {}", FOLDS.start(), FOLDS.end());
                require("folds", folds as f64, &range, FOLDS.contains(&folds))?;
            }
        }
        if let Some(radius) = self.radius {
            require("radius", radius, "positive", radius > 0.0)?;
        }
        Ok(())
    }

    pub(super) fn for_design(&self) -> DesignOptions {
        DesignOptions {
            scale: self.scale,
            precision: self.precision,
            radius: self.radius,
        }
    }
}
