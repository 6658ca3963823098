//! A problem that owns its tuples and its kernel.

use std::fmt;

use tuplewise::{Analysis, Error};
use tuplewise_core::{Constraint, Curvature, Problem, TupleSpace};

use crate::simulation::Simulator;

/// A problem whose minimiser and constants are known by enumeration.
pub struct BuiltIn {
    pub(crate) name: &'static str,
    space: Box<dyn TupleSpace>,
    kernel: Box<dyn Curvature>,
    l2: f64,
    constraint: Constraint,
    pub(crate) start: Vec<f64>,
    pub(crate) analysis: Analysis,
}

impl fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BuiltIn").field(&self.name).finish()
    }
}

impl BuiltIn {
    pub(crate) fn new(
        name: &'static str,
        space: impl TupleSpace + 'static,
        kernel: impl Curvature + 'static,
        l2: f64,
        constraint: Constraint,
        start: Vec<f64>,
    ) -> Result<Self, Error> {
        let analysis = Analysis::by_enumeration(&space, &kernel, l2, constraint, &start)?;
        Ok(Self {
            name,
            space: Box::new(space),
            kernel: Box::new(kernel),
            l2,
            constraint,
            start,
            analysis,
        })
    }

    /// A problem with no penalty and no constraint.
    pub(crate) fn plain(
        name: &'static str,
        space: impl TupleSpace + 'static,
        kernel: impl Curvature + 'static,
        start: Vec<f64>,
    ) -> Result<Self, Error> {
        Self::new(name, space, kernel, 0.0, Constraint::None, start)
    }

    /// The same problem, started from θ* plus an error of this squared norm in equal parts.
    pub(crate) fn started_at(mut self, squared_error: f64) -> Self {
        let minimizer = &self.analysis.minimizer;
        let offset = (squared_error / minimizer.len() as f64).sqrt();
        self.start = minimizer.iter().map(|best| best + offset).collect();
        self.analysis.constants.initial_squared_error = squared_error;
        self
    }

    pub(crate) fn problem(&self) -> Result<Problem<'_>, Error> {
        Ok(Problem::new(&*self.space, &*self.kernel)?
            .with_l2(self.l2)?
            .with_constraint(self.constraint)?)
    }

    pub(crate) fn simulator(&self) -> Result<Simulator<'_>, Error> {
        Ok(Simulator {
            problem: self.problem()?,
            analysis: &self.analysis,
            start: &self.start,
        })
    }
}
