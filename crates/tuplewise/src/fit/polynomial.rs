//! The paper's schedule, certified at checkpoints.

use tuplewise_core::{Settings, Sgd, Stream};

use super::{
    epoch::{inverse, squared_decrement},
    run::{Ending, Run, Solution},
    stiffness::Stiffness,
};
use crate::{
    Averaging, Certificate, Error, Objective, Polynomial,
    certificate::{Certifier, Effort, certify_by_sampling},
    numeric::norm,
    objective::Point,
};

const DECAY: f64 = 0.6;
const OFFSET: f64 = 1000.0;
/// The share of the largest stable step at which a run begins. Nearer to 1, the bias of an
/// average outweighs its noise.
const CAUTION: f64 = 0.5;
/// The tuples before the first checkpoint. Each later one is half as far again.
const FIRST_CHECKPOINT: u64 = 1 << 12;
/// A run that ends with this many times its first objective has diverged.
const DIVERGED: f64 = 10.0;
/// The stream of a seed that measures the constants.
const PILOT_STREAM: u64 = u64::MAX - 1;

/// The settings of a polynomial run, with what is not given set from the measured constants.
pub(crate) fn default_settings(
    objective: &Objective,
    polynomial: &Polynomial,
    batch: Option<usize>,
    seed: u64,
) -> Result<Settings, Error> {
    let stiffness = Stiffness::measure(
        objective,
        &objective.start(),
        &mut Stream::numbered(seed, PILOT_STREAM),
    );
    let batch = batch.unwrap_or(16);
    Ok(
        Settings::new(polynomial.schedule(CAUTION * stiffness.step_size(batch), DECAY, OFFSET)?)
            .with_sampler(polynomial.sampler)
            .with_batch(batch)
            .with_averaging(polynomial.averaging.unwrap_or(Averaging::Weighted)),
    )
}

impl Objective {
    /// The step size that the measured curvature at the start allows, for batches of `batch`.
    pub fn stable_step(&self, batch: usize) -> f64 {
        Stiffness::measure(self, &self.start(), &mut Stream::numbered(0, PILOT_STREAM))
            .step_size(batch.max(1))
    }
}

pub(super) fn solve(
    objective: &Objective,
    polynomial: &Polynomial,
    start: Vec<f64>,
    run: &mut Run<'_>,
) -> Result<Solution, Error> {
    let settings = default_settings(objective, polynomial, run.options.batch, run.options.seed)?;
    let (kernel, batch, tolerance) = (objective.kernel(), settings.batch, run.options.tolerance);
    let mut sgd = Sgd::new(
        objective.problem(&*kernel)?,
        &settings,
        &start,
        run.stream(),
    )?;
    let total = polynomial.steps.unwrap_or(run.steps_left(batch));
    run.budget = polynomial
        .steps
        .map_or(run.budget, |steps| steps.saturating_mul(batch as u64));
    let first = run.timed(|| objective.first_point(start))?;
    run.record(&first);

    let certifier = objective
        .exact()
        .map(|exact| (exact, Certifier::new(exact)));
    let (mut next, mut looks) = (FIRST_CHECKPOINT.div_ceil(batch as u64), 0.0);
    loop {
        let steps = next.min(total) - sgd.steps();
        run.advance(&mut sgd, steps, batch)?;
        next = next.saturating_add(next.div_ceil(2));
        let is_last = sgd.steps() == total || run.interrupted;
        let point = match run.timed(|| objective.point(sgd.solution().into_owned())) {
            Some(point) if point.value <= DIVERGED * first.value || !is_last => point,
            far => {
                let (step_size, end) = (
                    settings.schedule.step_size(),
                    far.map_or(f64::INFINITY, |point| point.value),
                );
                return Err(Error::StepTooLarge {
                    step: sgd.steps(),
                    step_size,
                    start: first.value,
                    end,
                });
            }
        };
        run.record(&point);
        if polynomial.steps.is_some() && !is_last {
            continue;
        }

        let (mut derivatives, mut settled) = (None, false);
        let certificate = match &certifier {
            Some((exact, certifier)) => run.timed(|| {
                let gradient = exact.gradient(&point);
                let hessian = (exact.has_hessian() && (is_last || exact.hessian_is_cheap()))
                    .then(|| exact.hessian(&point, None));
                let estimate = hessian.as_ref().map_or(f64::INFINITY, |hessian| {
                    squared_decrement(&inverse(hessian), &gradient) / 2.0
                });
                settled = objective.l2 == 0.0 && estimate <= tolerance;
                let certificate = certifier.certify(
                    &point,
                    &gradient,
                    hessian
                        .as_ref()
                        .filter(|_| is_last || estimate <= tolerance),
                    Effort::Full,
                );
                derivatives = hessian.map(|hessian| (gradient, hessian));
                certificate
            }),
            None => {
                // Look k has δ/(k(k+1)), and these add up to δ. A lone look has it all.
                looks += 1.0;
                let share = if polynomial.steps.is_some() {
                    1.0
                } else {
                    looks * (looks + 1.0)
                };
                let (fresh, delta, mut stream) = (
                    (run.tuples as usize / 8).clamp(1 << 14, 1 << 20),
                    run.options.delta,
                    run.stream(),
                );
                let certificate =
                    run.timed(|| sampled(objective, &point, (fresh, delta / share), &mut stream))?;
                Certificate {
                    confidence: certificate.gap_bound.map_or(0.0, |_| 1.0 - delta),
                    ..certificate
                }
            }
        }
        .against(tolerance);
        let ending = match () {
            () if certificate.reached || settled => Ending::Converged,
            () if run.interrupted => Ending::Interrupted,
            () if polynomial.steps.is_some() => Ending::Steps,
            () if is_last => Ending::Budget,
            () => continue,
        };
        return Ok(Solution {
            point,
            derivatives,
            certificate,
            ending,
            settings: Some(settings),
        });
    }
}

fn sampled(
    objective: &Objective,
    point: &Point,
    look: (usize, f64),
    stream: &mut Stream,
) -> Result<Certificate, Error> {
    let (kernel, longest) = (
        objective.kernel(),
        objective.features().diameter().unwrap_or(f64::INFINITY),
    );
    let steepest = objective.loss.slope(-longest * norm(&point.theta)).abs();
    certify_by_sampling(
        &objective.problem(&*kernel)?,
        &point.theta,
        0.0,
        steepest * longest,
        look,
        stream,
    )
}
