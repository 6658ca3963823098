//! The paper's schedule: one run of SGD with steps γ1/(t + t0)^β, and checkpoints along it.

use tuplewise_core::{Averaging, Settings, Sgd, Stream};

use super::{
    anchor::model_gap,
    driver::{Look, Position, Schedule, Stride},
    landscape::{Derivatives, Landscape, Sums},
    options::SolveOptions,
    run::Run,
};
use crate::{
    certificate::{Evidence, Looks},
    error::Error,
    linalg::regular_inverse,
    objective::Point,
};

/// With these the steps fall slowly, which suits an average of the iterates.
const DECAY: f64 = 0.6;
const OFFSET: f64 = 1000.0;
const BATCH: usize = 16;
/// The share of the largest stable step at which a run begins. Nearer to 1, the bias of an
/// average outweighs its noise.
const CAUTION: f64 = 0.5;
/// The stream of a seed that measures the constants.
const MEASURING_STREAM: u64 = u64::MAX - 1;
/// The tuples before the first checkpoint. Each later one is half as far again.
const FIRST_CHECKPOINT: u64 = 1 << 12;
/// A run that ends with this many times its first objective has diverged.
const DIVERGED: f64 = 10.0;
/// A sampled certificate draws one fresh tuple for this many of SGD, within these limits.
const TUPLES_PER_FRESH: usize = 8;
const LEAST_FRESH: usize = 1 << 14;
const MOST_FRESH: usize = 1 << 20;

/// The step size that the measured curvature at `origin` allows.
pub(super) fn stable_step(
    landscape: &dyn Landscape,
    origin: &[f64],
    batch: usize,
    seed: u64,
) -> f64 {
    let mut stream = Stream::numbered(seed, MEASURING_STREAM);
    landscape.stiffness(origin, &mut stream).step_size(batch)
}

/// The settings that the options give, with what they leave open set from the curvature at `origin`.
pub(super) fn settings(
    landscape: &dyn Landscape,
    origin: &[f64],
    options: &SolveOptions,
) -> Result<Settings, Error> {
    let polynomial = options.polynomial.clone().unwrap_or_default();
    let batch = options.batch.unwrap_or(BATCH);
    let first_step = CAUTION * stable_step(landscape, origin, batch, options.seed);
    Ok(
        Settings::new(polynomial.schedule(first_step, DECAY, OFFSET)?)
            .with_sampler(polynomial.sampler)
            .with_batch(batch)
            .with_averaging(polynomial.averaging.unwrap_or(Averaging::Weighted)),
    )
}

pub(super) struct Decaying<'a> {
    landscape: &'a dyn Landscape,
    /// Without them, the certificates are sampled.
    sums: Option<&'a dyn Sums>,
    looks: Looks,
    settings: Settings,
    sgd: Sgd<'a>,
    /// The step of the next checkpoint, and of the end.
    next_checkpoint: u64,
    last_step: u64,
    first_value: f64,
    /// At the last checkpoint.
    point: Point,
    derivatives: Option<Derivatives>,
}

impl<'a> Decaying<'a> {
    pub(super) fn new(
        landscape: &'a dyn Landscape,
        sums: Option<&'a dyn Sums>,
        settings: Settings,
        start: Point,
        run: &mut Run<'_, '_>,
    ) -> Result<Self, Error> {
        let sgd = Sgd::new(landscape.problem(), &settings, &start.theta, run.stream())?;
        let fixed_steps = run.options.fixed_steps();
        if let Some(steps) = fixed_steps {
            run.budget = steps.saturating_mul(settings.batch as u64);
        }
        run.record(&start);
        Ok(Self {
            landscape,
            sums,
            looks: Looks::new(run.options.delta, fixed_steps.is_some()),
            next_checkpoint: FIRST_CHECKPOINT.div_ceil(settings.batch as u64),
            last_step: fixed_steps.unwrap_or(run.steps_left(settings.batch)),
            settings,
            sgd,
            first_value: start.value,
            point: start,
            derivatives: None,
        })
    }

    fn divergence(&self, end: f64) -> Error {
        Error::StepTooLarge {
            step: self.sgd.steps(),
            step_size: self.settings.schedule.step_size(),
            start: self.first_value,
            end,
        }
    }

    /// A kernel of a user's own may start at zero or below, where a ratio says nothing.
    fn has_diverged(&self) -> bool {
        self.first_value > 0.0 && !(self.point.value <= DIVERGED * self.first_value)
    }

    fn exact_look(
        &mut self,
        sums: &dyn Sums,
        tolerance: f64,
        is_last: bool,
    ) -> Result<Look, Error> {
        let point = &self.point;
        let l2 = self.landscape.problem().l2();
        let gradient = sums.loss_gradient(point)?.plus(l2, &point.theta);
        let hessian = (is_last || sums.hessian_is_cheap())
            .then(|| sums.hessian(point))
            .flatten();
        let estimated_gap = hessian
            .as_ref()
            .map(|hessian| model_gap(&regular_inverse(hessian), &gradient.values));

        let is_worth_proving = is_last || estimated_gap.is_some_and(|gap| gap <= tolerance);
        let evidence = Evidence::fullest(hessian.as_ref().filter(|_| is_worth_proving));
        let certificate = sums.certify(point, &gradient, evidence);
        self.derivatives = hessian.map(|hessian| Derivatives {
            gradient: gradient.values,
            hessian,
        });
        Ok(Look {
            certificate,
            estimated_gap,
            is_hopeless: false,
        })
    }

    fn sampled_look(&mut self, tuples_drawn: u64, mut stream: Stream) -> Result<Look, Error> {
        let theta = &self.point.theta;
        let bound = self.landscape.gradient_bound(theta);
        let fresh = (tuples_drawn as usize / TUPLES_PER_FRESH).clamp(LEAST_FRESH, MOST_FRESH);
        let problem = self.landscape.problem();
        let of_theta = self
            .looks
            .certify(&problem, theta, bound, fresh, &mut stream)?;
        Ok(Look {
            certificate: self.landscape.as_saved(of_theta, theta),
            estimated_gap: None,
            is_hopeless: false,
        })
    }
}

impl Schedule for Decaying<'_> {
    fn is_worth_a_first_look(&self, _: &Run<'_, '_>) -> bool {
        false
    }

    fn advance(&mut self, run: &mut Run<'_, '_>) -> Result<Stride, Error> {
        let steps = self.next_checkpoint.min(self.last_step) - self.sgd.steps();
        run.take_steps(&mut self.sgd, steps, self.settings.batch)?;
        self.next_checkpoint = self
            .next_checkpoint
            .saturating_add(self.next_checkpoint.div_ceil(2));

        let point = run.timed(|| self.landscape.point(self.sgd.solution().into_owned()));
        self.point = point.ok_or_else(|| self.divergence(f64::INFINITY))?;
        run.record(&self.point);
        Ok(Stride {
            is_worth_a_look: run.options.fixed_steps().is_none(),
            has_steps_left: self.sgd.steps() < self.last_step,
            // The objective rises and falls with the noise, so a stride without gain means nothing.
            idle: None,
        })
    }

    fn look(&mut self, run: &mut Run<'_, '_>, is_last: bool) -> Result<Look, Error> {
        // Early steps may overshoot, and later, shorter ones recover. So only the end counts.
        if is_last && self.has_diverged() {
            return Err(self.divergence(self.point.value));
        }
        match self.sums {
            Some(sums) => {
                let tolerance = run.options.tolerance;
                run.timed(|| self.exact_look(sums, tolerance, is_last))
            }
            None => {
                let tuples_drawn = run.tuples;
                let stream = run.stream();
                run.timed(|| self.sampled_look(tuples_drawn, stream))
            }
        }
    }

    fn finish(self, _: &mut Run<'_, '_>) -> Position {
        Position {
            point: self.point,
            derivatives: self.derivatives,
            settings: Some(self.settings),
        }
    }
}
