//! From a problem to a certified point: the choice of a schedule, and what the driver made of it.

use std::ops::ControlFlow;

use tuplewise_core::{Problem, Region, Settings};

use super::{
    any_kernel::AnyKernel,
    auto::Auto,
    driver::{Ending, Position, Stop, drive},
    landscape::{Derivatives, Landscape, Sums},
    margins::{MarginSums, Margins},
    newton::{Newton, Remote},
    options::SolveOptions,
    pilot,
    polish::polished,
    polynomial::{self, Decaying},
    projected::Projected,
    run::{Checkpoint, Monitor, Progress, Run},
    whole::Whole,
};
use crate::{
    certificate::{Certificate, require_convex},
    error::Error,
    objective::{Objective, Point, Subspace},
    preprocess::Basis,
    task::Triplets,
};

/// Where a run ended, how good that is, and why it stopped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The point that was found.
    pub theta: Vec<f64>,
    /// The objective there.
    pub objective: f64,
    /// Whether that is a sum over all tuples, and not an estimate.
    pub objective_is_exact: bool,
    /// How far the objective is from its minimum, at most.
    pub certificate: Certificate,
    /// Why the run stopped.
    pub ending: Ending,
    /// The SGD steps taken.
    pub steps: u64,
    /// The tuples that they drew.
    pub tuples_drawn: u64,
    /// The learning curve.
    pub curve: Vec<Checkpoint>,
    /// The settings of the polynomial schedule, if that ran.
    pub settings: Option<Settings>,
}

/// A solution, with what else a model needs of its run.
pub(crate) struct Solved {
    pub(crate) solution: Solution,
    pub(crate) point: Point,
    /// Those at the point, if a Hessian was formed there.
    pub(crate) derivatives: Option<Derivatives>,
    /// The tuples that the run could have drawn.
    pub(crate) budget: u64,
    /// Whether each step visited all the tuples.
    pub(crate) took_whole_steps: bool,
    pub(crate) within: Option<Within>,
}

/// The same fit within a subspace, where a Hessian may have been affordable.
pub(crate) struct Within {
    pub(crate) objective: Objective,
    pub(crate) point: Point,
    pub(crate) derivatives: Option<Derivatives>,
}

/// Trains any kernel by SGD, by default until its certificate is within the tolerance.
///
/// The certificate needs a penalty. Each one visits all the tuples, unless the options have a
/// [`gradient_bound`](SolveOptions::gradient_bound). A kernel of your own is
/// [probed](crate::sgd::check_convexity) around the start and the end, and the certificate says
/// that it [assumes](Certificate::assumes_kernel) the rest. Without a penalty any kernel is trained.
///
/// ```
/// use tuplewise::sgd::{Kernel, Problem, Product, Sample};
/// use tuplewise::{Ending, SolveOptions, solve};
///
/// /// Without a penalty it is least at the sample variance.
/// struct Variance(Vec<f64>);
///
/// impl Variance {
///     fn residual(&self, theta: &[f64], pair: &[usize]) -> f64 {
///         theta[0] - (self.0[pair[0]] - self.0[pair[1]]).powi(2) / 2.0
///     }
/// }
///
/// impl Kernel for Variance {
///     fn dimension(&self) -> usize {
///         1
///     }
///     fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
///         self.residual(theta, pair).powi(2) / 2.0
///     }
///     fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
///         gradient[0] = self.residual(theta, pair);
///     }
/// }
///
/// let kernel = Variance(vec![1.0, 3.0, 5.0]);
/// let pairs = Product::new([Sample::new(0..3, 2)])?;
/// let problem = Problem::new(&pairs, &kernel)?.with_l2(1e-6)?;
///
/// let solution = solve(&problem, &SolveOptions::default())?;
/// assert_eq!(solution.ending, Ending::Certified);
/// assert!((solution.theta[0] - 4.0).abs() < 1e-3);
/// # Ok::<(), tuplewise::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range; if there are over 2^30 tuples and no bound on their gradients, or a
/// gradient is found to pass that bound; if the kernel is not finite at the start, or is found not to
/// be convex; or if SGD diverges.
/// A missed tolerance is no error: see [`Solution::ending`].
pub fn solve(problem: &Problem<'_>, options: &SolveOptions) -> Result<Solution, Error> {
    solve_observed(problem, options, |_| ControlFlow::Continue(()))
}

/// As [`solve`], calling `observer` many times a second while SGD runs. If it breaks, the point so
/// far is certified and returned.
///
/// # Errors
/// As [`solve`].
pub fn solve_observed(
    problem: &Problem<'_>,
    options: &SolveOptions,
    mut observer: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Solution, Error> {
    options.check()?;
    let landscape = AnyKernel::new(*problem, options.gradient_bound)?;
    let start = feasible_start(problem, options)?;
    let mut monitor = Monitor::new(&mut observer);
    let mut run = Run::new(options, &mut monitor, landscape.cost());

    let first = landscape.first_point(start)?;
    require_convex(problem, &first.theta)?;
    let stop = match (&options.polynomial, landscape.sums()) {
        (None, Some(sums)) => {
            run.record(&first);
            drive(
                Auto::new(&landscape, sums, first, &mut run)?,
                problem.l2(),
                &mut run,
            )?
        }
        (_, sums) => {
            let settings = polynomial::settings(&landscape, &first.theta, options)?;
            let schedule = Decaying::new(&landscape, sums, settings, first, &mut run)?;
            drive(schedule, problem.l2(), &mut run)?
        }
    };
    require_convex(problem, &stop.position.point.theta)?;
    Ok(Solved::new(stop, run, landscape.sums().is_some()).solution)
}

fn feasible_start(problem: &Problem<'_>, options: &SolveOptions) -> Result<Vec<f64>, Error> {
    let dimension = problem.dimension();
    let mut start = options
        .start
        .clone()
        .unwrap_or_else(|| vec![0.0; dimension]);
    if start.len() != dimension || !start.iter().all(|x| x.is_finite()) {
        let fault = format!("must be finite, and of the kernel's dimension, {dimension}");
        return Err(Error::option("start", fault));
    }
    problem.constraint().project(&mut start);
    Ok(start)
}

/// The same driver and schedules as [`solve`], with the fast sums and the Hessians of an objective.
pub(crate) fn solve_objective(
    objective: &Objective,
    start: Vec<f64>,
    options: &SolveOptions,
    monitor: &mut Monitor<'_>,
) -> Result<Solved, Error> {
    let kernel = objective.kernel();
    let landscape = Margins::new(objective, &*kernel)?;
    let mut run = Run::new(options, monitor, landscape.cost());
    if options.polynomial.is_some() || !objective.is_exact() {
        let sums = objective.exact().map(|exact| MarginSums { exact });
        let sums = sums.as_ref().map(|sums| sums as &dyn Sums);
        let first = run.timed(|| landscape.first_point(start))?;
        let settings = polynomial::settings(&landscape, &objective.start(), options)?;
        let schedule = Decaying::new(&landscape, sums, settings, first, &mut run)?;
        let stop = drive(schedule, objective.l2, &mut run)?;
        return Ok(Solved::new(stop, run, objective.is_exact()));
    }

    let is_whole = takes_whole_steps(objective, options);
    let Some(subspace) = Subspace::of(objective) else {
        let stop = run_default_schedule(objective, start, is_whole, &mut run)?;
        return Ok(Solved::new(stop, run, true));
    };
    let start = subspace.coordinates(&start);
    // The two stages share the run, and so its budget.
    let Stop {
        position: inner,
        certificate,
        ending,
    } = run_default_schedule(&subspace.objective, start, is_whole, &mut run)?;
    let near = subspace.theta(&inner.point.theta);
    // The objective itself begins with the same checkpoint.
    run.forget_the_last_checkpoint();
    let stop = if objective.l2 > 0.0 {
        run_default_schedule(objective, near, is_whole, &mut run)?
    } else {
        // There is nothing to prove.
        let position = Position::at(objective.require_exact()?, objective.first_point(near)?);
        run.record(&position.point);
        Stop {
            position,
            certificate,
            ending,
        }
    };
    Ok(Solved {
        within: Some(Within {
            objective: subspace.objective,
            point: inner.point,
            derivatives: inner.derivatives,
        }),
        ..Solved::new(stop, run, true)
    })
}

/// On an objective with exact sums: by epochs of SGD, unless each step `is_whole`.
fn run_default_schedule(
    objective: &Objective,
    start: Vec<f64>,
    is_whole: bool,
    run: &mut Run<'_, '_>,
) -> Result<Stop, Error> {
    let exact = objective.require_exact()?;
    let first = run.timed(|| objective.first_point(start))?;
    let first = run.timed(|| objective.shrunk(first));
    run.record(&first);
    if is_whole {
        return match objective.constraint.region() {
            Region::Cone => drive(Projected::new(exact, first, run), objective.l2, run),
            Region::Everywhere | Region::Ball { .. } => {
                drive(Whole::new(exact, first, run)?, objective.l2, run)
            }
        };
    }
    let kernel = objective.kernel();
    let landscape = Margins::new(objective, &*kernel)?;
    let sums = MarginSums { exact };
    let warm = pilot::improve(&landscape, &sums, first, run)?;
    let stop = drive(Auto::new(&landscape, &sums, warm, run)?, objective.l2, run)?;
    polished(&landscape, &sums, stop, run)
}

/// Newton's method on this many `remote` `rows`, of which the `objective` has a sample, from
/// that one's solution. The point that it returns has the scores of that sample.
pub(crate) fn solve_remotely(
    objective: &Objective,
    remote: &mut dyn Remote,
    rows: usize,
    start: Solution,
    options: &SolveOptions,
    monitor: &mut Monitor<'_>,
) -> Result<Solved, Error> {
    if monitor.is_interrupted {
        return Err(Error::Interrupted);
    }
    let kernel = objective.kernel();
    let mut run = Run::new(options, monitor, Margins::new(objective, &*kernel)?.cost());
    run.tuples = start.tuples_drawn;
    let schedule = Newton::new(objective, remote, rows, start.theta, &mut run)?;
    let mut stop = drive(schedule, objective.l2, &mut run)?;
    let point = &mut stop.position.point;
    point.scores = objective.checked_point(&point.theta)?.scores;
    run.steps += start.steps;
    Ok(Solved::new(stop, run, true))
}

/// Whether each step of a fit visits all the tuples. A batch or the paper's schedule asks for
/// sampled steps. So does a budget of tuples, except for a basis or a wide metric.
pub(crate) fn takes_whole_steps(objective: &Objective, options: &SolveOptions) -> bool {
    let asks_for_samples = options.batch.is_some() || options.max_tuples.is_some();
    let suits = match objective.constraint.region() {
        Region::Cone if objective.centre().is_some() => true,
        Region::Cone => {
            // Without a certificate, such steps would take a plateau for the minimum.
            objective.l2 > 0.0
                && objective.data.triplets == Triplets::Neighbours
                && !asks_for_samples
        }
        Region::Ball { .. } => false,
        Region::Everywhere if objective.basis() != Basis::Linear => options.batch.is_none(),
        Region::Everywhere => objective.is_wide() && !asks_for_samples,
    };
    suits && options.polynomial.is_none()
}

/// The settings with which the polynomial schedule would run on an objective.
pub(crate) fn default_settings(
    objective: &Objective,
    options: &SolveOptions,
) -> Result<Settings, Error> {
    let kernel = objective.kernel();
    polynomial::settings(
        &Margins::new(objective, &*kernel)?,
        &objective.start(),
        options,
    )
}

impl Objective {
    /// Runs the schedule of a fit until it certifies `tolerance`, or ends for another reason.
    ///
    /// # Errors
    /// Unless `tolerance` is positive, or if SGD diverges.
    pub fn minimize(&self, tolerance: f64) -> Result<Solution, Error> {
        let options = SolveOptions::default().with_tolerance(tolerance);
        options.check()?;
        let mut go_on = |_: &Progress| ControlFlow::Continue(());
        let mut monitor = Monitor::new(&mut go_on);
        Ok(solve_objective(self, self.start(), &options, &mut monitor)?.solution)
    }

    /// The step size that the measured curvature at the start allows, for batches of `batch`.
    pub fn stable_step(&self, batch: usize) -> f64 {
        let kernel = self.kernel();
        // An objective's own kernel always suits its tuples.
        Margins::new(self, &*kernel).map_or(f64::NAN, |landscape| {
            polynomial::stable_step(&landscape, &self.start(), batch.max(1), 0)
        })
    }
}

impl Solved {
    fn new(stop: Stop, run: Run<'_, '_>, objective_is_exact: bool) -> Self {
        let Stop {
            position,
            certificate,
            ending,
        } = stop;
        let point = position.point;
        let curve = run.curve(&point, certificate.gap_bound);
        let solution = Solution {
            theta: point.theta.clone(),
            objective: point.value,
            objective_is_exact,
            certificate,
            ending,
            steps: run.steps,
            tuples_drawn: run.tuples,
            curve,
            settings: position.settings,
        };
        Self {
            solution,
            point,
            derivatives: position.derivatives,
            budget: run.budget,
            took_whole_steps: run.whole_step.is_some(),
            within: None,
        }
    }
}
