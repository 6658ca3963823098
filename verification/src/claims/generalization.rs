use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_core::{Constraint, Problem, Settings, Sgd, Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{Constants, KernelClass, Schedule, Setting, corrected, sharp};

use super::Claim;
use crate::{
    Check,
    bounds::tail_checks,
    check::Mean,
    kernels::Quadratic,
    lab::Lab,
    plots::{curve, whiskered},
    problems::{polynomial, product},
};

pub(super) const CLAIM: Claim = Claim {
    id: "generalization",
    statement: "Theorem 2, corrected: over fresh data sets, the population excess risk is under an optimisation error that falls with t, plus an estimation error that falls with κ.",
    hypotheses: "those of the two results that it joins, with constants that hold for every data set; here H = (θ − x + y)²/2 on [−1, 1], with V = 2.",
    control: "the optimisation error alone, on few rows after many steps.",
    experiment,
};

const CHECKPOINTS: [u64; 6] = [1, 4, 16, 64, 256, 1_024];
const DELTA: f64 = 0.05;

/// x and y are uniform on (0, 1), so θ* = 0 in the population and the excess risk is θ²/2.
fn excess_risks(size: usize, settings: &Settings, mut stream: Stream) -> Result<Vec<f64>, Error> {
    let points: Vec<f64> = (0..2 * size).map(|_| stream.unit()).collect();
    let (space, kernel) = (
        product(&[(size, 1); 2])?,
        Quadratic::new(DMatrix::identity(1, 1), move |pair, _| {
            points[pair[0]] - points[pair[1]]
        }),
    );
    let mut sgd = Sgd::new(
        Problem::new(&space, &kernel)?.with_constraint(Constraint::Ball(1.0))?,
        settings,
        &[1.0],
        stream,
    )?;
    CHECKPOINTS
        .iter()
        .map(|steps| {
            Ok(sgd
                .run(steps - sgd.steps())
                .map(|()| sgd.theta()[0].powi(2) / 2.0)?)
        })
        .collect()
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    // Both θ and x − y lie in [−1, 1].
    let mut constants = Constants::new(1.0, 1.0);
    (
        constants.kernel_convexity,
        constants.variance,
        constants.initial_squared_error,
    ) = (1.0, 1.0, 4.0);
    (constants.noise_bound, constants.error_bound) = (Some(2.0), Some(2.0));
    let (settings, setting) = (
        polynomial(0.5, 0.75, 0.0, 1)?,
        &Setting::new(constants, Schedule::polynomial(0.5, 0.75, 0.0)?, 1)?,
    );
    let mut plot = Plot::new(
        "Population excess risk and Theorem 2",
        Axis::log("steps"),
        Axis::log("mean excess risk"),
    );
    let mut with_fewer_rows = f64::INFINITY;
    for size in [4, 4_000] {
        let class = &KernelClass::new(2, 0.0..=2.0, size as u64)?;
        let runs = replicate(lab.runs(2_000), lab.seed(), |stream| {
            excess_risks(size, &settings, stream)
        })?;
        let (mut checks, mut observed, mut with_fewer_steps) =
            ([const { Vec::new() }; 4], Vec::new(), f64::INFINITY);
        for (k, steps) in CHECKPOINTS.into_iter().enumerate() {
            let risks: Vec<f64> = runs.iter().map(|run| run[k]).collect();
            let (mean, name) = (Mean::of(risks.iter().copied()), |form: &str| {
                format!("κ = {size}, step {steps}, {form}")
            });
            let (mended, tight) = (
                corrected::mean_population_risk(setting, class, steps)?,
                sharp::mean_population_risk(setting, class, steps)?,
            );
            checks[0].push(Check::mean(name("corrected, in mean"), mean, mended.total()).at_most());
            checks[1].push(Check::mean(name("sharp, in mean"), mean, tight.total()).at_most());
            checks[2].extend(tail_checks(
                &name("corrected"),
                &risks,
                corrected::population_risk(setting, class, steps, DELTA)?.total(),
                DELTA,
            ));
            checks[2].extend(tail_checks(
                &name("sharp"),
                &risks,
                sharp::population_risk(setting, class, steps, DELTA)?.total(),
                DELTA,
            ));
            checks[3].extend(with_fewer_steps.is_finite().then(|| {
                Check::exact(
                    name("the bound, against that with fewer steps"),
                    mended.total(),
                    with_fewer_steps,
                )
                .at_most()
            }));
            with_fewer_steps = mended.total();
            if (size, steps) == (4, 1_024) {
                lab.control([Check::mean(
                    name("optimisation error alone"),
                    mean,
                    tight.optimization,
                )
                .at_most()]);
            }
            observed.push(whiskered(steps as f64, mean));
        }
        checks.into_iter().for_each(|group| lab.check(group));
        lab.check(with_fewer_rows.is_finite().then(|| {
            Check::exact(
                format!("κ = {size}, the bound, against that with fewer rows"),
                with_fewer_steps,
                with_fewer_rows,
            )
            .at_most()
        }));
        with_fewer_rows = with_fewer_steps;
        let bound = curve(&CHECKPOINTS, |steps| {
            sharp::mean_population_risk(setting, class, steps).map(|risk| risk.total())
        });
        plot = plot
            .with_ranges(format!("observed, κ = {size}"), Mark::Points, observed)
            .with(format!("bound, κ = {size}"), Mark::Companion, bound);
    }
    let alone = curve(&CHECKPOINTS, |steps| {
        setting.excess_risk(sharp::mean_squared_error(setting, steps)?)
    });
    lab.plots
        .push(plot.with("control: optimisation error alone", Mark::Guide, alone));
    Ok(())
}
