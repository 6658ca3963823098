//! What a user can choose of the objective.

use std::ops::RangeInclusive;

use tuplewise_core::Loss;

use crate::{
    choice::Choice,
    dataset::Dataset,
    error::{Error, option_set_to, require},
    preprocess::{Basis, Precision, Scale},
    task::{DesignOptions, Triplets},
};

/// Small enough to leave a fit on scaled features nearly alone, and large enough to certify it.
const DEFAULT_L2: f64 = 1e-4;
pub(crate) const DEFAULT_FOLDS: usize = 5;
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
    /// The features on which a score is linear.
    pub basis: Basis,
    /// Whether a metric on over 50 features is learned on 50 principal components, which SGD needs
    /// to be quick. All triplets imply it, and so do a fit's batch and its polynomial schedule.
    pub principal_components: bool,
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
            basis: Basis::default(),
            principal_components: false,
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

    /// Sets the basis. No one λ suits every table under any but the linear one, so that also turns
    /// the default penalty into a cross-validated one. To fix λ, set it after the basis.
    #[must_use]
    pub fn with_basis(mut self, basis: Basis) -> Self {
        self.basis = basis;
        if basis != Basis::Linear && self.l2 == Penalty::Fixed(DEFAULT_L2) {
            self.l2 = Penalty::CrossValidated(DEFAULT_FOLDS);
        }
        self
    }

    /// Sets whether a wide metric is learned on principal components.
    #[must_use]
    pub fn with_principal_components(mut self, is_reduced: bool) -> Self {
        self.principal_components = is_reduced;
        self
    }

    /// Checks each number's range, and that the scale suits the basis.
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
        if self.scale.is_some() && matches!(self.basis, Basis::Additive | Basis::Radial) {
            let basis = option_set_to("basis", self.basis.name());
            let problem = format!("does not apply to {basis}, which no column's unit affects");
            return Err(Error::option("scale", problem));
        }
        Ok(())
    }

    /// The kind of scaling that `data` get by default, unless the basis needs none.
    pub(crate) fn scale_for(&self, data: &Dataset) -> Result<Option<Scale>, Error> {
        if self.basis != Basis::Linear {
            return Ok(None);
        }
        let output = data.task().output();
        let asked = output.scale(&data.encoded, &data.labels.outcomes, self.for_design())?;
        data.encoded.scale(asked).map(Some)
    }

    pub(crate) fn for_design(&self) -> DesignOptions {
        DesignOptions {
            scale: self.scale,
            precision: self.precision,
            radius: self.radius,
            basis: self.basis,
            reduces: self.principal_components || self.triplets == Triplets::All,
        }
    }
}
