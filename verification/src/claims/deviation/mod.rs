//! The bounds on the squared error that hold with high probability.

mod constant;

use tuplewise::Error;
use tuplewise_core::Constraint;
use tuplewise_report::{Mark, Plot};
use tuplewise_theory::{Guarantee, Setting, sharp};

use super::claim::Claim;
use crate::{
    bounds::{NamedBound, check_tail, tail_frequency, tail_plot},
    evidence::{Check, Lab, largest},
    plots::curve,
    problems::{BuiltIn, Example, Parabola, auc},
    simulation::{Cloud, StepRule, doubling},
};

pub(super) const CLAIM: Claim = Claim {
    id: "deviation",
    title: "The bounds in probability",
    statement: "With probability 1 − δ the squared error is under the sharp and the corrected \
        bounds, and under the envelope at all steps at once. The excess risk is under D_β's bound.",
    hypotheses: "those of recursion (4), with bounded noise at θ*; for the corrected bound also \
        lγ_t ≤ 1, θ* interior, and the iterates kept in a ball.",
    control: "the sharp bound on the mean, used as a 95% quantile.",
    experiment,
};

const RUNS: usize = 4_000;
const STEPS: u64 = 256;
const BATCH: usize = 4;
const DELTA: f64 = 0.05;
/// A run may attain the envelope at its first steps, and rounding must not put it outside.
const ROUNDING: f64 = 1e-12;

struct Case<'a> {
    problem: &'a BuiltIn,
    /// lγ1.
    relative_step: f64,
    decay: f64,
    error: Source,
}

/// What most of the error at the end comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Noise, on a problem that attains the sharp bound on the mean. The control must fail here.
    Noise,
    /// Noise, on a problem whose curvature varies.
    CurvedNoise,
    /// The start, where the corrected bound is tightest.
    Start,
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let parabola = Parabola::STANDARD.in_unit_ball()?;
    let logistic = auc(Example::AUC_SIZES, Constraint::Ball(1.0))?;
    let case = |problem, relative_step, decay, error| Case {
        problem,
        relative_step,
        decay,
        error,
    };
    for case in [
        case(&parabola, 0.9, 0.75, Source::Noise),
        case(&parabola, 0.9, 1.0, Source::Noise),
        case(&logistic, 1.0, 0.6, Source::CurvedNoise),
        case(&parabola, 0.002, 0.0, Source::Start),
    ] {
        on_case(&case, lab)?;
    }
    constant::check(DELTA, lab)
}

fn on_case(case: &Case<'_>, lab: &mut Lab) -> Result<(), Error> {
    let runs = Runs::measure(case, lab)?;
    let pilot = Runs::measure(case, lab)?;
    let finals = [&runs.finals[..], &pilot.finals];
    let sure_bound = runs
        .setting
        .constants()
        .error_bound
        .map(|bound| bound * bound);
    let [sharp, corrected] = NamedBound::in_probability(DELTA);
    for (bound, is_principal) in [(sharp, case.error == Source::Noise), (corrected, false)] {
        let value = bound.at(&runs.setting, STEPS)?;
        // A bound that the ball alone ensures could not fail.
        if sure_bound.is_none_or(|sure| value < sure) {
            let name = format!("{}, {}", runs.name, bound.name);
            let power = check_tail(&name, finals, value, DELTA, lab);
            lab.power(if is_principal { power } else { power.aside() });
        }
    }
    let name = format!("{}, the largest ratio to the envelope", runs.name);
    let peaks = [&runs.peaks[..], &pilot.peaks];
    let power = check_tail(&name, peaks, 1.0 + ROUNDING, DELTA, lab);
    lab.power(power.aside());

    if case.error == Source::Noise {
        lab.control([runs.end_under_mean_bound()?]);
    }
    if case.error != Source::Start {
        for steps in [1, STEPS] {
            lab.check(constant::covers_sums(
                &runs.name,
                &runs.setting,
                steps,
                DELTA,
            )?);
        }
        if case.decay < 1.0 {
            lab.plot(runs.plot(case.problem.name));
        }
    }
    Ok(())
}

struct Runs {
    name: String,
    setting: Setting,
    /// At the steps 1, 2, 4 and so on.
    clouds: Vec<Cloud>,
    /// Each run's squared error at the end.
    finals: Vec<f64>,
    /// Each run's largest ratio, over all steps, of its squared error to the envelope.
    peaks: Vec<f64>,
}

impl Runs {
    fn measure(case: &Case<'_>, lab: &mut Lab) -> Result<Self, Error> {
        let problem = case.problem;
        let step_size = case.relative_step / problem.analysis.constants.smoothness;
        let settings = StepRule::new(step_size, case.decay)
            .with_batch(BATCH)
            .settings()?;
        let setting = problem.analysis.setting(&settings)?;
        let every_step: Vec<u64> = (1..=STEPS).collect();
        let simulator = problem.simulator()?;
        let mut clouds = simulator.clouds(&settings, &every_step, lab.runs(RUNS), lab.seed())?;

        let finals = clouds[clouds.len() - 1].squared_errors();
        let mut peaks = vec![0.0; finals.len()];
        let envelopes = Guarantee::SharpEnvelope(DELTA).along(&setting, &every_step)?;
        for (cloud, envelope) in clouds.iter().zip(envelopes) {
            let envelope = envelope?;
            for (peak, error) in peaks.iter_mut().zip(&cloud.errors) {
                *peak = largest([*peak, error.norm_squared() / envelope]);
            }
        }
        clouds.retain(|cloud| cloud.steps.is_power_of_two());
        Ok(Self {
            name: format!("{}, β = {}", problem.name, case.decay),
            setting,
            clouds,
            finals,
            peaks,
        })
    }

    /// The control. It takes the test of the frequency, whose strain says how surely it is caught.
    fn end_under_mean_bound(&self) -> Result<Check, Error> {
        let name = format!("{}, the mean bound", self.name);
        let bound = sharp::mean_squared_error(&self.setting, STEPS)?;
        Ok(tail_frequency(&name, &self.finals, bound, DELTA))
    }

    fn plot(&self, problem: &str) -> Plot {
        let setting = &self.setting;
        let checkpoints = doubling(STEPS);
        let envelope = curve(&checkpoints, |steps| sharp::envelope(setting, steps, DELTA));
        let mean_bound = curve(&checkpoints, |steps| {
            sharp::mean_squared_error(setting, steps)
        });
        let title = format!("The 95% quantile and its bounds: {problem}");
        tail_plot(&title, setting, &self.clouds, DELTA)
            .with("envelope", Mark::Line, envelope)
            .with("the mean bound", Mark::Guide, mean_bound)
    }
}
