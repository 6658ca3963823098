//! The production SGD on a problem whose minimiser is known, and the forecast of its error.

use nalgebra::DVector;
use tuplewise::{Analysis, Error, Outlook};
use tuplewise_core::{Problem, Settings, Sgd, Stream, replicate, symmetric_eigen};

use super::cloud::Cloud;

/// A problem, what is known of it, and where its runs start.
#[derive(Clone, Copy)]
pub(crate) struct Simulator<'a> {
    pub(crate) problem: Problem<'a>,
    pub(crate) analysis: &'a Analysis,
    pub(crate) start: &'a [f64],
}

impl Simulator<'_> {
    /// The same problem, with runs that start at θ*.
    pub(crate) fn at_rest(self) -> Self {
        Self {
            start: &self.analysis.minimizer,
            ..self
        }
    }

    /// The errors of `runs` runs at each checkpoint.
    pub(crate) fn clouds(
        &self,
        settings: &Settings,
        checkpoints: &[u64],
        runs: usize,
        seed: u64,
    ) -> Result<Vec<Cloud>, Error> {
        let paths = replicate(runs, seed, |stream| {
            self.path(settings, checkpoints, stream)
        })?;
        let mut clouds = Vec::new();
        for (index, &steps) in checkpoints.iter().enumerate() {
            let errors = paths.iter().map(|path| path[index].clone()).collect();
            clouds.push(Cloud { steps, errors });
        }
        Ok(clouds)
    }

    /// The errors after `steps` steps alone.
    pub(crate) fn cloud(
        &self,
        settings: &Settings,
        steps: u64,
        runs: usize,
        seed: u64,
    ) -> Result<Cloud, Error> {
        Ok(self.clouds(settings, &[steps], runs, seed)?.remove(0))
    }

    /// Each run's excess risk to second order, eᵀΓe/2, which is exact on a quadratic.
    pub(crate) fn quadratic_risks(&self, cloud: &Cloud) -> Vec<f64> {
        cloud.each(|error| error.dot(&(&self.analysis.hessian * error)) / 2.0)
    }

    /// One run's error at each checkpoint.
    fn path(
        &self,
        settings: &Settings,
        checkpoints: &[u64],
        stream: Stream,
    ) -> Result<Vec<DVector<f64>>, Error> {
        let mut sgd = Sgd::new(self.problem, settings, self.start, stream)?;
        let mut errors = Vec::with_capacity(checkpoints.len());
        for &steps in checkpoints {
            sgd.run(steps - sgd.steps())?;
            errors.push(self.error_at(&sgd.solution()));
        }
        Ok(errors)
    }

    /// θ − θ*.
    pub(crate) fn error_at(&self, theta: &[f64]) -> DVector<f64> {
        let coordinates = theta.iter().zip(&self.analysis.minimizer);
        DVector::from_vec(coordinates.map(|(at, best)| at - best).collect())
    }

    /// What the theory says of these runs.
    pub(crate) fn outlook(&self, settings: &Settings) -> Result<Outlook, Error> {
        self.analysis.outlook(&self.problem, settings, self.start)
    }

    /// The share by which the forecast may be off where the Hessian is not constant: the leading
    /// terms of its noise from step to step, and of its change over the error. It is an estimate.
    pub(crate) fn nonlinearity(&self, outlook: &Outlook, steps: u64, squared_error: f64) -> f64 {
        let constants = &self.analysis.constants;
        let noise = outlook.noise();
        // A batch of varying size can have no curvature but the penalty's.
        let least = if noise.is_plain_mean {
            constants.kernel_convexity
        } else {
            self.problem.l2()
        };
        // The Hessian is taken to average out over a batch as the gradient does.
        let share_of_one_tuple = (noise.covariance.trace() / constants.variance).min(1.0);
        let eigenvalues = symmetric_eigen(&self.analysis.hessian).eigenvalues;
        let from_noise = outlook.schedule().at(steps)
            * (constants.smoothness - least)
            * (eigenvalues.max() - least)
            * share_of_one_tuple
            / (2.0 * eigenvalues.min());
        let from_change = 4.0 * (constants.smoothness - constants.kernel_convexity) * squared_error;
        from_noise + from_change
    }
}
