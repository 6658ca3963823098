//! The three martingales behind the bound in probability, rebuilt along real runs.

mod paths;

use paths::{Martingale, Path, Rebuilder};
use tuplewise::Error;
use tuplewise_core::{Constraint, replicate};
use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{Setting, corrected, published};

use super::claim::Claim;
use crate::{
    evidence::{Check, Lab, Mean, Power, Side, largest},
    problems::{BuiltIn, Parabola, auc, extremal},
};

pub(super) const CLAIM: Claim = Claim {
    id: "azuma",
    title: "The three martingales and their tails",
    statement: "Along every run ‖e‖² ≤ U + S₁ − S₂ − S₃, where U is recursion (4). Each S has \
        mean zero, and a tail under Azuma's bound exp(−ε²/s). A wrong factor is one in the scale s.",
    hypotheses: "those of recursion (4), with lγ_t ≤ 1, θ* interior, and the iterates kept in a \
        ball.",
    control: "the printed bound on S₃, which lacks l² (E6).",
    experiment,
};

/// A bound is nearest to its tail at the largest deviation, which few steps reach often.
const SHORT: Length = Length {
    steps: 2,
    runs: 100_000,
};
const LONG: Length = Length {
    steps: 40,
    runs: 10_000,
};
/// Few rows, since every step takes the full gradient.
const AUC_SIZES: [usize; 2] = [4, 5];
/// The tails of the long runs are tested at these numbers of standard deviations.
const DEVIATIONS: [f64; 3] = [2.0, 2.5, 3.0];
/// Taken off the largest deviation, so that every run which attains it up to rounding counts.
const ROUNDING: f64 = 1e-9;
/// A centred sum with a symmetric law passes any ε > 0 in at most this share of the runs. A bound
/// that allows more could hardly fail.
const LARGEST_TAIL: f64 = 0.5;

#[derive(Clone, Copy)]
struct Length {
    steps: u64,
    runs: usize,
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let mut plot = empty_plot();
    let rare = extremal::rare_noise()?;
    let loud = extremal::loud_noise()?;
    for (problem, martingales) in [
        (&rare, &Martingale::ALL[..1]),
        (&loud, &Martingale::ALL[1..]),
    ] {
        let short = Runs::measure(problem, SHORT, lab)?;
        let pilot = Runs::measure(problem, SHORT, lab)?;
        let long = Runs::measure(problem, LONG, lab)?;
        for &martingale in martingales {
            check_largest_deviation(&short.ends(martingale), &pilot.ends(martingale), lab)?;
            let ends = long.ends(martingale);
            lab.check_all(ends.obey_azuma()?);
            lab.check(ends.have_mean_zero());
            plot = plot.with(martingale.symbol(), Mark::Points, ends.tail_points()?);
        }
        lab.check(long.obey_pathwise_inequality());
    }
    on_the_logistic_loss(lab)?;

    let one_step = Length { steps: 1, ..LONG };
    let steep = Runs::measure(&Parabola::STEEP.in_unit_ball()?, one_step, lab)?;
    lab.control([steep.ends(Martingale::Third).obey_printed_bound()?]);
    lab.plot(plot);
    Ok(())
}

/// Here the tails are so far under their bounds that a test of them could not fail.
fn on_the_logistic_loss(lab: &mut Lab) -> Result<(), Error> {
    let runs = Runs::measure(&auc(AUC_SIZES, Constraint::Ball(1.0))?, LONG, lab)?;
    lab.check_each(Martingale::ALL.map(|martingale| runs.ends(martingale).have_mean_zero()));
    lab.check(runs.obey_pathwise_inequality());
    Ok(())
}

/// Tests the tail at the pilot's largest deviation. A scale that is too small by a factor raises the
/// bound on that tail to the power of the factor.
fn check_largest_deviation(ends: &Ends<'_>, pilot: &Ends<'_>, lab: &mut Lab) -> Result<(), Error> {
    let epsilon = pilot.largest();
    let bound = ends.bound(epsilon)?;
    let check = ends.have_tail_under(Side::Above, epsilon, bound);
    let least_tail = pilot
        .have_tail_under(Side::Above, epsilon, bound)
        .least_truth();
    let factor = check.blind_edge(least_tail, Side::Below).ln() / bound.ln();
    let formula = format!("the scale of {}", ends.martingale.symbol());
    lab.power(Power::new(formula, factor, |factor| {
        [check.against("too small", bound.powf(factor))]
    }));
    lab.check(check);
    Ok(())
}

struct Runs {
    name: String,
    setting: Setting,
    steps: u64,
    paths: Vec<Path>,
}

impl Runs {
    fn measure(problem: &BuiltIn, length: Length, lab: &mut Lab) -> Result<Self, Error> {
        let Length { steps, runs } = length;
        let rebuilder = Rebuilder::new(problem, steps)?;
        Ok(Self {
            name: format!("{}, step {steps}", problem.name),
            setting: rebuilder.setting,
            steps,
            paths: replicate(lab.runs(runs), lab.seed(), |stream| rebuilder.path(stream))?,
        })
    }

    fn obey_pathwise_inequality(&self) -> Check {
        let name = format!("{}: (‖e‖² − S₁ + S₂ + S₃)/U, at its largest", self.name);
        let strain = largest(self.paths.iter().map(|path| path.strain));
        Check::exact(name, strain, 1.0).at_most()
    }

    fn ends(&self, martingale: Martingale) -> Ends<'_> {
        let values = self.paths.iter().map(|path| martingale.among(path.sums));
        Ends {
            runs: self,
            martingale,
            values: values.collect(),
        }
    }
}

/// One martingale at the end of every run.
struct Ends<'a> {
    runs: &'a Runs,
    martingale: Martingale,
    values: Vec<f64>,
}

impl Ends<'_> {
    fn largest(&self) -> f64 {
        largest(self.values.iter().copied()) * (1.0 - ROUNDING)
    }

    fn standard_deviation(&self) -> f64 {
        Mean::of(&self.values).standard_error * (self.values.len() as f64).sqrt()
    }

    /// Azuma's bound on the chance of reaching ε.
    fn bound(&self, epsilon: f64) -> Result<f64, Error> {
        let bounds = corrected::azuma_tails(&self.runs.setting, self.runs.steps, epsilon)?;
        Ok(self.martingale.among(bounds))
    }

    /// The runs that end at least ε from zero on this side, or at NaN.
    fn reaching(&self, side: Side, epsilon: f64) -> usize {
        let reaches = |&&value: &&f64| !(side.sign() * value < epsilon);
        self.values.iter().filter(reaches).count()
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
        for deviations in DEVIATIONS {
            let epsilon = deviations * self.standard_deviation();
            let bound = self.bound(epsilon)?;
            checks.push(self.have_tail_under(Side::Above, epsilon, bound));
            checks.push(self.have_tail_under(Side::Below, epsilon, bound));
        }
        checks.retain(|check| check.could_fail(LARGEST_TAIL));
        Ok(checks)
    }

    fn have_mean_zero(&self) -> Check {
        let name = format!("{}: mean of {}", self.runs.name, self.martingale.symbol());
        Check::mean(name, Mean::of(&self.values), 0.0)
    }

    /// The control.
    fn obey_printed_bound(&self) -> Result<Check, Error> {
        let epsilon = self.largest();
        let bounds = published::azuma_tails(&self.runs.setting, self.runs.steps, epsilon)?;
        Ok(self.have_tail_under(Side::Above, epsilon, self.martingale.among(bounds)))
    }

    /// The observed tail, against ε/√s.
    fn tail_points(&self) -> Result<Vec<[f64; 2]>, Error> {
        const POINTS: u32 = 16;
        let mut points = Vec::new();
        for point in 1..=POINTS {
            let epsilon = self.largest() * f64::from(point) / f64::from(POINTS);
            let share = self.reaching(Side::Above, epsilon) as f64 / self.values.len() as f64;
            points.push([(-self.bound(epsilon)?.ln()).sqrt(), share]);
        }
        Ok(points)
    }
}

/// In units of √s the three bounds are one curve.
fn empty_plot() -> Plot {
    let bound = (0..=30).map(|tenths| {
        let deviation = f64::from(tenths) / 10.0;
        [deviation, (-deviation * deviation).exp()]
    });
    Plot::new(
        "Tails of the three martingales after 40 steps",
        Axis::linear("deviation ε over √s"),
        Axis::log("chance of at least ε").between(5e-5, 1.5),
    )
    .with("Azuma's bound", Mark::Line, bound)
}
