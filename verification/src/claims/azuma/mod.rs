//! The three martingales behind the bound in probability, rebuilt along real runs.

use nalgebra::DVector;
use tuplewise::Error;
use tuplewise_core::{Constraint, Settings, Sgd, Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{Setting, corrected, published};

use super::{claim::Claim, shared::gradient::tuple_gradient};
use crate::{
    evidence::{Check, Lab, Mean},
    problems::{BuiltIn, Parabola, auc},
    simulation::{Simulator, StepRule},
};

pub(super) const CLAIM: Claim = Claim {
    id: "azuma",
    statement: "Along every run ‖e‖² ≤ U + S₁ − S₂ − S₃, where U is recursion (4). Each S has \
        mean zero, and a tail under Azuma's bound.",
    hypotheses: "those of recursion (4), with lγ_t ≤ 1, θ* interior, and the iterates kept in a \
        ball.",
    control: "the printed bound on S₃, which lacks l² (E6).",
    experiment,
};

const RUNS: usize = 10_000;
const STEPS: u64 = 40;
const DECAY: f64 = 0.75;
/// lγ1.
const RELATIVE_STEP: f64 = 0.5;
/// Few rows, since every step takes the full gradient.
const AUC_SIZES: [usize; 2] = [4, 5];
/// The deviations whose tails are tested, as shares of the largest seen.
const SHARES: [f64; 3] = [1.0, 0.5, 0.25];
/// Taken off the largest deviation, so that every run which attains it up to rounding counts.
const ROUNDING: f64 = 1e-9;
/// An S₁ that stays under this is zero, as it is where ‖g(θ*)‖ is the same for every tuple.
const NEGLIGIBLE: f64 = 1e-15;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let steep = Parabola::STEEP.in_unit_ball()?;
    let logistic = auc(AUC_SIZES, Constraint::Ball(1.0))?;

    // After one step the bound on S₃ is nearly attained, so it is the headline and has the control.
    let one_step = Runs::measure(&steep, 1, lab)?;
    one_step.check(Some(Martingale::Third), lab)?;
    Runs::measure(&steep, STEPS, lab)?.check(None, lab)?;
    let curved = Runs::measure(&logistic, STEPS, lab)?;
    curved.check(None, lab)?;

    lab.control([one_step.ends(Martingale::Third).obey_printed_bound()?]);
    lab.plot(plot(&curved));
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Martingale {
    First,
    Second,
    Third,
}

impl Martingale {
    const ALL: [Self; 3] = [Self::First, Self::Second, Self::Third];

    fn symbol(self) -> &'static str {
        self.among(["S₁", "S₂", "S₃"])
    }

    /// Its own, of three things in the order in which the theory lists them.
    fn among<T>(self, [first, second, third]: [T; 3]) -> T {
        match self {
            Self::First => first,
            Self::Second => second,
            Self::Third => third,
        }
    }
}

#[derive(Clone, Copy)]
enum Side {
    Above,
    Below,
}

/// One run.
struct Path {
    /// S₁, S₂ and S₃ at its end.
    sums: [f64; 3],
    /// The largest (‖e‖² − S₁ + S₂ + S₃)/U along the way.
    strain: f64,
}

/// Rebuilds the martingales from the tuples that the production SGD drew.
struct Rebuilder<'a> {
    simulator: Simulator<'a>,
    settings: Settings,
    setting: Setting,
    /// U after each step.
    recursion: Vec<f64>,
}

impl<'a> Rebuilder<'a> {
    fn new(problem: &'a BuiltIn, steps: u64) -> Result<Self, Error> {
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

    fn path(&self, stream: Stream) -> Result<Path, Error> {
        let Simulator { problem, start, .. } = self.simulator;
        let mut sgd = Sgd::new(problem, &self.settings, start, stream)?;
        let mut sums = [0.0; 3];
        let mut strain: f64 = 0.0;
        for recursion in &self.recursion {
            let before = sgd.theta().into_owned();
            sgd.step()?;
            sums = self.advance(sums, &sgd, &before)?;
            let [first, second, third] = sums;
            let squared_error = self.simulator.error_at(&sgd.theta()).norm_squared();
            strain = strain.max((squared_error - first + second + third) / recursion);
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

struct Runs {
    name: String,
    setting: Setting,
    steps: u64,
    paths: Vec<Path>,
}

impl Runs {
    fn measure(problem: &BuiltIn, steps: u64, lab: &mut Lab) -> Result<Self, Error> {
        let rebuilder = Rebuilder::new(problem, steps)?;
        Ok(Self {
            name: format!("{}, step {steps}", problem.name),
            setting: rebuilder.setting,
            steps,
            paths: replicate(lab.runs(RUNS), lab.seed(), |stream| rebuilder.path(stream))?,
        })
    }

    fn check(&self, headline: Option<Martingale>, lab: &mut Lab) -> Result<(), Error> {
        for ends in self.nonzero_ends() {
            let tails = ends.obey_azuma()?;
            if headline == Some(ends.martingale) {
                lab.headline(tails);
            } else {
                lab.check_all(tails);
            }
            lab.check(ends.have_mean_zero());
        }
        lab.check_all(self.obey_pathwise_inequality());
        Ok(())
    }

    fn obey_pathwise_inequality(&self) -> Vec<Check> {
        let name = format!("{}: (‖e‖² − S₁ + S₂ + S₃)/U, at its largest", self.name);
        self.paths
            .iter()
            .map(|path| Check::exact(&name, path.strain, 1.0).at_most())
            .collect()
    }

    fn ends(&self, martingale: Martingale) -> Ends<'_> {
        let values: Vec<f64> = self
            .paths
            .iter()
            .map(|path| martingale.among(path.sums))
            .collect();
        let largest = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
        Ends {
            runs: self,
            martingale,
            values,
            largest: largest * (1.0 - ROUNDING),
        }
    }

    /// S₂, S₃ and, unless it is zero and so has no tail, S₁.
    fn nonzero_ends(&self) -> Vec<Ends<'_>> {
        let mut all = Vec::from(Martingale::ALL.map(|martingale| self.ends(martingale)));
        all.retain(|ends| ends.martingale != Martingale::First || ends.largest >= NEGLIGIBLE);
        all
    }
}

/// One martingale at the end of every run.
struct Ends<'a> {
    runs: &'a Runs,
    martingale: Martingale,
    values: Vec<f64>,
    /// The largest deviation from zero.
    largest: f64,
}

impl Ends<'_> {
    /// Azuma's bound on the chance of reaching ε.
    fn bound(&self, epsilon: f64) -> Result<f64, Error> {
        let bounds = corrected::azuma_tails(&self.runs.setting, self.runs.steps, epsilon)?;
        Ok(self.martingale.among(bounds))
    }

    /// The runs that end at least ε from zero, on this side.
    fn reaching(&self, side: Side, epsilon: f64) -> usize {
        let reaches = |value: f64| match side {
            Side::Above => value >= epsilon,
            Side::Below => -value >= epsilon,
        };
        self.values.iter().filter(|&&value| reaches(value)).count()
    }

    fn have_tail_under(&self, side: Side, epsilon: f64, bound: f64) -> Check {
        let sign = match side {
            Side::Above => "",
            Side::Below => "−",
        };
        let symbol = self.martingale.symbol();
        let name = format!("{}: {sign}{symbol} ≥ {}", self.runs.name, number(epsilon));
        Check::frequency(name, self.reaching(side, epsilon), self.values.len(), bound).at_most()
    }

    fn obey_azuma(&self) -> Result<Vec<Check>, Error> {
        let mut checks = Vec::new();
        for share in SHARES {
            let epsilon = share * self.largest;
            let bound = self.bound(epsilon)?;
            checks.push(self.have_tail_under(Side::Above, epsilon, bound));
            checks.push(self.have_tail_under(Side::Below, epsilon, bound));
        }
        Ok(checks)
    }

    fn have_mean_zero(&self) -> Check {
        let name = format!("{}: mean of {}", self.runs.name, self.martingale.symbol());
        Check::mean(name, Mean::of(&self.values), 0.0)
    }

    /// The control.
    fn obey_printed_bound(&self) -> Result<Check, Error> {
        let bounds = published::azuma_tails(&self.runs.setting, self.runs.steps, self.largest)?;
        Ok(self.have_tail_under(Side::Above, self.largest, self.martingale.among(bounds)))
    }
}

fn plot(runs: &Runs) -> Plot {
    let mut plot = Plot::new(
        "Tails of the three martingales: auc",
        Axis::log("deviation ε"),
        Axis::log("chance of at least ε").between(5e-5, 1.5),
    );
    for ends in runs.nonzero_ends() {
        plot = with_tail(plot, &ends);
    }
    plot
}

/// Adds one martingale's observed tail, and Azuma's bound on it.
fn with_tail(plot: Plot, ends: &Ends<'_>) -> Plot {
    // The grid of ε is the largest deviation times these powers of a ratio.
    const RATIO: f64 = 1.25;
    const POWERS: std::ops::Range<i32> = -14..40;
    /// The bound is drawn until it is well below the axis.
    const LEAST_CHANCE: f64 = 1e-7;

    let mut observed = Vec::new();
    let mut bounds = Vec::new();
    for power in POWERS {
        let epsilon = ends.largest * RATIO.powi(power);
        if epsilon <= ends.largest {
            let share = ends.reaching(Side::Above, epsilon) as f64 / ends.values.len() as f64;
            observed.push([epsilon, share]);
        }
        if let Ok(bound) = ends.bound(epsilon)
            && bound > LEAST_CHANCE
        {
            bounds.push([epsilon, bound]);
        }
    }
    let symbol = ends.martingale.symbol();
    plot.with(symbol, Mark::Points, observed).with(
        format!("Azuma, {symbol}"),
        Mark::Companion,
        bounds,
    )
}
