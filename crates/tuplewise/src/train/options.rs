//! What a user can choose of a fit. Every default is meant to be left alone.

use crate::{
    error::{Error, require_some},
    fit::{Polynomial, SolveOptions},
    objective::{ObjectiveOptions, Penalty},
    preprocess::Basis,
};

/// The k of NDCG@k: one page of results.
const CUTOFF: usize = 10;

/// How [`fit`](crate::fit()) runs.
///
/// ```
/// use tuplewise::{FitOptions, Loss, ObjectiveOptions, Penalty};
///
/// let options = FitOptions::default()
///     .with_objective(ObjectiveOptions::default().with_loss(Loss::Squared))
///     .with_l2(Penalty::CrossValidated(5))
///     .with_tolerance(1e-6);
/// options.check()?;
/// # Ok::<(), tuplewise::Error>(())
/// ```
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
    /// Survival times at which the score is also [measured](crate::Model::evaluate_at).
    pub at: Vec<f64>,
}

impl Default for FitOptions {
    fn default() -> Self {
        let solving = SolveOptions::default();
        Self {
            objective: ObjectiveOptions::default(),
            polynomial: solving.polynomial,
            batch: solving.batch,
            tolerance: solving.tolerance,
            max_tuples: solving.max_tuples,
            delta: solving.delta,
            seed: solving.seed,
            components: None,
            cutoff: CUTOFF,
            at: Vec::new(),
        }
    }
}

impl FitOptions {
    /// Sets all of what is minimised, the penalty included.
    #[must_use]
    pub fn with_objective(mut self, objective: ObjectiveOptions) -> Self {
        self.objective = objective;
        self
    }

    /// Sets the objective's penalty.
    #[must_use]
    pub fn with_l2(mut self, l2: impl Into<Penalty>) -> Self {
        self.objective.l2 = l2.into();
        self
    }

    /// Sets the objective's [basis](ObjectiveOptions::with_basis).
    #[must_use]
    pub fn with_basis(mut self, basis: Basis) -> Self {
        self.objective = self.objective.with_basis(basis);
        self
    }

    /// Chooses the paper's schedule.
    #[must_use]
    pub fn with_polynomial(mut self, polynomial: impl Into<Option<Polynomial>>) -> Self {
        self.polynomial = polynomial.into();
        self
    }

    /// Sets the batch.
    #[must_use]
    pub fn with_batch(mut self, batch: impl Into<Option<usize>>) -> Self {
        self.batch = batch.into();
        self
    }

    /// Sets the tolerance.
    #[must_use]
    pub fn with_tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// Sets the budget of tuples.
    #[must_use]
    pub fn with_max_tuples(mut self, max_tuples: impl Into<Option<u64>>) -> Self {
        self.max_tuples = max_tuples.into();
        self
    }

    /// Sets the chance that a sampled certificate is wrong.
    #[must_use]
    pub fn with_delta(mut self, delta: f64) -> Self {
        self.delta = delta;
        self
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Keeps only a metric's leading directions.
    #[must_use]
    pub fn with_components(mut self, components: impl Into<Option<usize>>) -> Self {
        self.components = components.into();
        self
    }

    /// Sets the k of NDCG@k.
    #[must_use]
    pub fn with_cutoff(mut self, cutoff: usize) -> Self {
        self.cutoff = cutoff;
        self
    }

    /// Sets the survival times at which the score is measured.
    #[must_use]
    pub fn with_at(mut self, times: impl Into<Vec<f64>>) -> Self {
        self.at = times.into();
        self
    }

    /// Checks each number's range, and that no two options contradict each other.
    ///
    /// # Errors
    /// The first fault.
    pub fn check(&self) -> Result<(), Error> {
        self.objective.check()?;
        self.for_solving().check()?;
        if let Some(components) = self.components {
            require_some("components", components as u64)?;
        }
        require_some("cutoff", self.cutoff as u64)
    }

    pub(crate) fn for_solving(&self) -> SolveOptions {
        SolveOptions::default()
            .with_polynomial(self.polynomial.clone())
            .with_batch(self.batch)
            .with_tolerance(self.tolerance)
            .with_max_tuples(self.max_tuples)
            .with_delta(self.delta)
            .with_seed(self.seed)
    }

    /// The same, where `basis` has been chosen. Only the linear one has a use for a scale.
    pub(crate) fn for_basis(&self, basis: Basis) -> Self {
        let mut options = self.clone();
        options.objective.basis = basis;
        options.objective.scale = self.objective.scale.filter(|_| basis == Basis::Linear);
        options
    }

    /// The objective's options at one λ. Sampled steps on a wide metric need it to be reduced.
    pub(crate) fn objective_at(&self, l2: f64) -> ObjectiveOptions {
        let mut objective = self.objective.clone().with_l2(l2);
        objective.principal_components |= self.polynomial.is_some() || self.batch.is_some();
        objective
    }
}
