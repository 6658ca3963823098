//! Theorem 1: the limit covariance of the last iterate.

use nalgebra::DMatrix;
use tuplewise::{Error, Outlook};
use tuplewise_core::Settings;
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::published;

use super::{
    claim::Claim,
    shared::{
        limit::{REACHED, ScaledCovariance, distance},
        sharpest,
    },
};
use crate::{
    evidence::{Check, Lab},
    plots::curve,
    problems::Example,
    simulation::{NONLINEARITY, Simulator, StepRule},
};

pub(super) const CLAIM: Claim = Claim {
    id: "covariance",
    title: "Theorem 1: the limit covariance",
    statement: "Theorem 1: the covariance of the error over √γ_t tends to Σ*, which solves ΓΣ* + \
        Σ*Γ − ηΣ* = Σ.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η, where η is 1/γ1 for β = 1 and 0 otherwise.",
    control: "η = γ1 as printed, and η = 0, both at β = 1.",
    experiment,
};

const RUNS: usize = 6_000;
const STEPS: u64 = 2_000;
const UNIT: &str = "eₜ/√γₜ";

struct Case {
    rule: StepRule,
    /// Whether [`STEPS`] steps come near Σ*. If not, the runs test only the exact covariance.
    nears_limit: bool,
}

const CASES: [Case; 3] = [
    Case {
        rule: StepRule::new(1.25, 1.0).with_offset(2.0),
        nears_limit: true,
    },
    Case {
        rule: StepRule::new(1.0, 0.6).with_offset(4.0),
        nears_limit: true,
    },
    // Its limit is still 15% away.
    Case {
        rule: StepRule::new(0.4, 0.75),
        nears_limit: false,
    },
];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for rule in [sharpest::HARMONIC, sharpest::LATE] {
        let settings = rule.settings()?;
        let scale = |steps| settings.schedule.at(steps).recip();
        sharpest::check_trace("Σ*", &settings, scale, limit_of, lab)?;
    }
    on_a_quadratic(lab)?;
    on_the_logistic_loss(lab)
}

/// Σ*.
fn limit_of(outlook: &Outlook) -> Result<DMatrix<f64>, Error> {
    let eta = outlook.schedule().eta()?;
    Ok(outlook.linearization()?.limit_covariance(eta)?)
}

/// Entry by entry. Here the forecast V_t is exact.
fn on_a_quadratic(lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Skewed.build()?;
    let mut theorems = Vec::new();
    for case in CASES {
        let theorem = Theorem::new(problem.simulator()?, case.rule)?;
        let covariance = theorem.measure(RUNS, lab)?;
        let name = format!("{}, β = {}", problem.name, case.rule.decay);
        let of_limit = format!("{name}: Σ*");
        if case.nears_limit {
            lab.inconclusive_if(covariance.approach.lag() > REACHED);
            lab.check_all(covariance.tends_to(&of_limit, &theorem.limit));
        }
        lab.check_all(covariance.is_exact(&format!("{name}: V_t/γ_t")));
        lab.check_all(covariance.approach.converges(&of_limit, &theorem.limit));
        if case.rule.decay == 1.0 {
            control_eta(&theorem, &covariance, lab)?;
        }
        theorems.push(theorem);
    }
    lab.plot(approach_plot(&theorems));
    Ok(())
}

/// Here the Hessian varies, so V_t is a forecast, and the allowance has its leading errors.
fn on_the_logistic_loss(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 4_000;
    const RULE: StepRule = StepRule::new(2.0, 1.0).with_offset(12.0).with_batch(4);
    let problem = Example::Auc.build()?;
    let theorem = Theorem::new(problem.simulator()?, RULE)?;
    let covariance = theorem.measure(RUNS, lab)?;
    let limit = &theorem.limit;

    let nonlinearity = theorem.nonlinearity()?;
    lab.inconclusive_if(nonlinearity + covariance.approach.lag() > REACHED);
    let allow = |check: Check, entry| {
        let amount = nonlinearity * check.observed;
        let check = check.allowing(NONLINEARITY, amount);
        covariance.approach.allow_for_lag(check, entry)
    };
    lab.check_all(covariance.observed.against("auc: Σ*", limit, allow));

    let title = "The pairwise logistic loss, after 2,000 steps";
    lab.plot(covariance.plot(title, UNIT, &[("95% by Σ*", limit)])?);
    Ok(())
}

/// Theorem 1 on one problem and schedule.
struct Theorem<'a> {
    simulator: Simulator<'a>,
    settings: Settings,
    outlook: Outlook,
    /// Σ*.
    limit: DMatrix<f64>,
}

impl<'a> Theorem<'a> {
    fn new(simulator: Simulator<'a>, rule: StepRule) -> Result<Self, Error> {
        let settings = rule.settings()?;
        let outlook = simulator.outlook(&settings)?;
        Ok(Self {
            simulator,
            settings,
            limit: limit_of(&outlook)?,
            outlook,
        })
    }

    /// The covariance of the error over γ_t.
    fn measure(&self, runs: usize, lab: &mut Lab) -> Result<ScaledCovariance, Error> {
        let cloud = self
            .simulator
            .cloud(&self.settings, STEPS, lab.runs(runs), lab.seed())?;
        let scale = |steps| self.settings.schedule.at(steps).recip();
        ScaledCovariance::new(cloud, |steps| self.outlook.forecast(steps), scale)
    }

    /// The distance of V_t/γ_t from Σ*.
    fn distance_at(&self, steps: u64) -> Result<f64, Error> {
        let scaled = self.outlook.forecast(steps)?.covariance / self.settings.schedule.at(steps);
        Ok(distance(&scaled, &self.limit))
    }

    fn nonlinearity(&self) -> Result<f64, Error> {
        let squared_error = self.outlook.forecast(STEPS)?.covariance.trace();
        Ok(self
            .simulator
            .nonlinearity(&self.outlook, STEPS, squared_error))
    }
}

/// The two wrong values of η, and the plot that sets their ellipses beside the right one.
fn control_eta(
    theorem: &Theorem<'_>,
    covariance: &ScaledCovariance,
    lab: &mut Lab,
) -> Result<(), Error> {
    let printed_eta = published::eta(theorem.outlook.schedule())?;
    let linearization = theorem.outlook.linearization()?;
    let as_printed = linearization.limit_covariance(printed_eta)?;
    let without_eta = linearization.limit_covariance(0.0)?;
    lab.control(covariance.tends_to("η = γ1", &as_printed));
    lab.control(covariance.tends_to("η = 0", &without_eta));

    let ellipses = [
        ("95% by Σ*", &theorem.limit),
        ("control: η = γ1", &as_printed),
        ("control: η = 0", &without_eta),
    ];
    lab.plot(covariance.plot("The runs after 2,000 steps, with β = 1", UNIT, &ellipses)?);
    Ok(())
}

fn approach_plot(theorems: &[Theorem<'_>]) -> Plot {
    let checkpoints: Vec<u64> = (4..=18).map(|power| 1 << power).collect();
    let mut plot = Plot::new(
        "The slow approach to the limit",
        Axis::log("steps"),
        Axis::log("distance of Vₜ/γₜ from Σ*, relative"),
    );
    for theorem in theorems {
        let schedule = theorem.settings.schedule;
        let legend = format!("β = {}, γ1 = {}", schedule.decay(), schedule.step_size());
        let distances = curve(&checkpoints, |steps| theorem.distance_at(steps));
        plot = plot.with(legend, Mark::Line, distances);
    }
    plot
}
