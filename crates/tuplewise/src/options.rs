//! What a user can choose. Every default is meant to be left alone.

use tuplewise_core::{MAX_BATCH, Schedule};

use crate::{Averaging, Error, Loss, Sampler, Task, error::require};

/// What to do with a missing value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// Refuse the table.
    #[default]
    Error,
    /// Use the column's mean, and add a feature that marks the row.
    Mean,
    /// Leave the row out of training. A prediction uses the column's mean.
    Drop,
}

/// How each feature is scaled before the penalty applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// By its standard deviation, with divisor n.
    Standard,
    /// By its largest absolute value.
    MaxAbs,
    /// Not at all.
    None,
}

/// How the scaled features are stored. Arithmetic is always in `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f64`.
    #[default]
    Double,
    /// `f32`, for half the memory. The certificate is then about the rounded features.
    Single,
}

/// Which triplets a metric learns from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Triplets {
    /// Each row with its 3 nearest classmates and its 10 nearest others.
    #[default]
    Neighbours,
    /// Each row with every classmate and every other row, as in the paper.
    All,
}

/// The ridge penalty λ, in (λ/2)‖θ‖² on the scaled features.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// This λ.
    Fixed(f64),
    /// The λ with the least held-out loss over this many folds.
    CrossValidated(usize),
}

/// The roles of a table's columns. A column is a name, or a number from 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DataOptions {
    /// By default: survival given a time, rank given groups, and AUC for two classes.
    pub task: Option<Task>,
    /// The class or grade. A LIBSVM file has its own.
    pub label: Option<String>,
    /// The label of the positive class, against all others; by default the one that sorts last.
    /// For survival, the value that marks an event.
    pub positive: Option<String>,
    /// The groups within which rows are compared.
    pub group: Option<String>,
    /// The survival time.
    pub time: Option<String>,
    /// Whether that time ended in the event.
    pub event: Option<String>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// Columns whose values are levels, even if they are numbers.
    pub categorical: Vec<String>,
    /// What to do with missing values.
    pub missing: Missing,
}

impl DataOptions {
    /// The defaults, with this label column.
    pub fn labelled(label: &str) -> Self {
        Self {
            label: Some(label.to_owned()),
            ..Self::default()
        }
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
        let (loss, precision, triplets) = Default::default();
        Self {
            loss,
            l2: Penalty::Fixed(1e-4),
            radius: None,
            scale: None,
            precision,
            triplets,
        }
    }
}

impl ObjectiveOptions {
    /// Checks each number's range.
    ///
    /// # Errors
    /// The first that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        match self.l2 {
            Penalty::Fixed(l2) => require("l2", l2, "from 0 to 1e30", (0.0..=1e30).contains(&l2))?,
            Penalty::CrossValidated(folds) => require(
                "folds",
                folds as f64,
                "from 2 to 100",
                (2..=100).contains(&folds),
            )?,
        }
        self.radius.map_or(Ok(()), |radius| {
            require("radius", radius, "positive", radius > 0.0)
        })
    }
}

/// The paper's SGD, with γ_t = γ1/(t + t0)^β. What is unset comes from the measured constants.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Polynomial {
    /// Run exactly this many steps, and not until the tolerance.
    pub steps: Option<u64>,
    /// γ1.
    pub step_size: Option<f64>,
    /// β.
    pub decay: Option<f64>,
    /// t0. It is 0 if only γ1 is given.
    pub offset: Option<f64>,
    /// The gradient estimator.
    pub sampler: Sampler,
    /// The mean of the iterates that is reported; weighted by default.
    pub averaging: Option<Averaging>,
}

impl Polynomial {
    /// Checks each number's range.
    ///
    /// # Errors
    /// The first that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let Self {
            steps,
            step_size,
            decay,
            offset,
            ..
        } = *self;
        steps.map_or(Ok(()), |steps| {
            require("steps", steps as f64, "at least 1", steps > 0)
        })?;
        step_size.map_or(Ok(()), |size| {
            require("step-size", size, "positive", size > 0.0)
        })?;
        decay.map_or(Ok(()), |beta| {
            require("decay", beta, "from 0 to 1", (0.0..=1.0).contains(&beta))
        })?;
        offset.map_or(Ok(()), |offset| {
            require("offset", offset, "at least 0", offset >= 0.0)
        })
    }

    /// The schedule whose unset parts are the given `decay` and `offset`, and the γ1 at which the
    /// steps begin at `first_step`.
    ///
    /// # Errors
    /// If a number is out of range.
    pub fn schedule(&self, first_step: f64, decay: f64, offset: f64) -> Result<Schedule, Error> {
        self.check()?;
        let decay = self.decay.unwrap_or(decay);
        let offset = self.offset.unwrap_or(if self.step_size.is_some() {
            0.0
        } else {
            offset
        });
        let step_size = self
            .step_size
            .unwrap_or(first_step * (1.0 + offset).powf(decay));
        Ok(Schedule::polynomial(step_size, decay, offset)?)
    }
}

/// How [`fit`](crate::fit) runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitOptions {
    /// What is minimised.
    pub objective: ObjectiveOptions,
    /// The paper's schedule, in place of the default, which uses control variates.
    pub polynomial: Option<Polynomial>,
    /// The tuples in a step, B. The default is 16, which the default schedule raises as needed.
    pub batch: Option<usize>,
    /// Stop once the objective is certified to be this close to its minimum; 1e-4 by default.
    pub tolerance: f64,
    /// Stop after this many tuples. The default falls as a tuple costs more, from about 4e8.
    pub max_tuples: Option<u64>,
    /// The chance that a sampled certificate is wrong; 0.05 by default.
    pub delta: f64,
    /// The seed of every random choice; 0 by default.
    pub seed: u64,
    /// For a metric, keep only this many leading directions in the transform.
    pub components: Option<usize>,
    /// The k of NDCG@k; 10 by default.
    pub cutoff: usize,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            objective: ObjectiveOptions::default(),
            polynomial: None,
            batch: None,
            tolerance: 1e-4,
            max_tuples: None,
            delta: 0.05,
            seed: 0,
            components: None,
            cutoff: 10,
        }
    }
}

impl FitOptions {
    /// Checks each number's range, and that no two options contradict each other.
    ///
    /// # Errors
    /// The first fault.
    pub fn check(&self) -> Result<(), Error> {
        self.objective.check()?;
        self.polynomial.as_ref().map_or(Ok(()), Polynomial::check)?;
        let batch = self.batch.unwrap_or(1);
        require(
            "batch",
            batch as f64,
            "from 1 to 16777216",
            (1..=MAX_BATCH).contains(&batch),
        )?;
        require(
            "tolerance",
            self.tolerance,
            "positive",
            self.tolerance > 0.0,
        )?;
        require(
            "delta",
            self.delta,
            "between 0 and 1",
            0.0 < self.delta && self.delta < 1.0,
        )?;
        require("max-tuples", 0.0, "at least 1", self.max_tuples != Some(0))?;
        require("components", 0.0, "at least 1", self.components != Some(0))?;
        require("cutoff", 0.0, "at least 1", self.cutoff > 0)?;
        if self.max_tuples.is_some() && self.polynomial.as_ref().is_some_and(|p| p.steps.is_some())
        {
            return Err(Error::option(
                "max-tuples",
                "contradicts --steps, which runs exactly that many",
            ));
        }
        Ok(())
    }
}
