//! The three martingales along one run.

use nalgebra::DVector;
use tuplewise::Error;
use tuplewise_core::{Settings, Sgd, Stream};
use tuplewise_theory::{Setting, corrected};

use crate::{
    claims::shared::gradient::tuple_gradient,
    evidence::largest,
    problems::BuiltIn,
    simulation::{Simulator, StepRule},
};

/// lγ1 and β. With these the first steps weigh nearly alike in S₁, as Azuma's inequality likes best.
const RELATIVE_STEP: f64 = 0.5;
const DECAY: f64 = 0.55;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Martingale {
    First,
    Second,
    Third,
}

impl Martingale {
    pub(super) const ALL: [Self; 3] = [Self::First, Self::Second, Self::Third];

    pub(super) fn symbol(self) -> &'static str {
        self.among(["S₁", "S₂", "S₃"])
    }

    /// Its own, of three things in the order in which the theory lists them.
    pub(super) fn among<T>(self, [first, second, third]: [T; 3]) -> T {
        match self {
            Self::First => first,
            Self::Second => second,
            Self::Third => third,
        }
    }
}

/// One run.
pub(super) struct Path {
    /// S₁, S₂ and S₃ at its end.
    pub(super) sums: [f64; 3],
    /// The largest (‖e‖² − S₁ + S₂ + S₃)/U along the way.
    pub(super) strain: f64,
}

/// Rebuilds the martingales from the tuples that the production SGD drew.
pub(super) struct Rebuilder<'a> {
    simulator: Simulator<'a>,
    settings: Settings,
    pub(super) setting: Setting,
    /// U after each step.
    recursion: Vec<f64>,
}

impl<'a> Rebuilder<'a> {
    pub(super) fn new(problem: &'a BuiltIn, steps: u64) -> Result<Self, Error> {
        let step_size = RELATIVE_STEP / problem.analysis.constants.smoothness;
        let settings = StepRule::new(step_size, DECAY).settings()?;
        let setting = problem.analysis.setting(&settings)?;
        let recursion = (1..=steps)
            .map(|step| corrected::recursion(&setting, step))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            simulator: problem.simulator()?,
            settings,
            setting,
            recursion,
        })
    }

    pub(super) fn path(&self, stream: Stream) -> Result<Path, Error> {
        let Simulator { problem, start, .. } = self.simulator;
        let mut sgd = Sgd::new(problem, &self.settings, start, stream)?;
        let mut sums = [0.0; 3];
        let mut strain = f64::NEG_INFINITY;
        for recursion in &self.recursion {
            let before = sgd.theta().into_owned();
            sgd.step()?;
            sums = self.advance(sums, &sgd, &before)?;
            let [first, second, third] = sums;
            let squared_error = self.simulator.error_at(&sgd.theta()).norm_squared();
            strain = largest([strain, (squared_error - first + second + third) / recursion]);
        }
        Ok(Path { sums, strain })
    }

    /// The three sums after the step that `sgd` has just taken from `theta`.
    fn advance(&self, sums: [f64; 3], sgd: &Sgd<'_>, theta: &[f64]) -> Result<[f64; 3], Error> {
        let error = self.simulator.error_at(theta);
        let at_rest = self.batch_gradient(sgd, &self.simulator.analysis.minimizer);
        let full_gradient = DVector::from_vec(self.simulator.problem.gradient(theta)?);
        let noise = self.batch_gradient(sgd, theta) - full_gradient;

        let constants = self.setting.constants();
        let gamma = self.settings.schedule.at(sgd.steps());
        let damped = gamma * (1.0 - constants.smoothness * gamma);
        let contraction = 1.0 - 2.0 * constants.strong_convexity * damped;
        let surprise = at_rest.norm_squared() - self.setting.gradient_variance();
        let [first, second, third] = sums.map(|sum| contraction * sum);
        Ok([
            first + 2.0 * gamma * gamma * surprise,
            second + 2.0 * damped * noise.dot(&error),
            third + 2.0 * constants.smoothness * gamma * gamma * at_rest.dot(&error),
        ])
    }

    /// g(θ), on the tuples of the last step.
    fn batch_gradient(&self, sgd: &Sgd<'_>, theta: &[f64]) -> DVector<f64> {
        let problem = self.simulator.problem;
        let batch = self.settings.batch as f64;
        let of_kernel: DVector<f64> = sgd
            .last_tuples()
            .map(|tuple| tuple_gradient(problem.kernel(), theta, tuple) / batch)
            .sum();
        of_kernel + problem.l2() * DVector::from_column_slice(theta)
    }
}
