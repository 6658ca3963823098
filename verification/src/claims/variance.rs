//! Proposition 1: the variance of each sampler's gradient, against its cost.

use nalgebra::DMatrix;
use tuplewise::{Choice, Error, Sampler};
use tuplewise_core::Constraint;
use tuplewise_report::{Axis, Mark, Plot};

use super::{claim::Claim, shared::terms::Terms};
use crate::{
    evidence::{Check, Lab, Mean, Readings},
    plots::whiskered,
    problems::{BuiltIn, Example, auc, wide::Paired},
    simulation::{Cloud, StepRule},
};

pub(super) const CLAIM: Claim = Claim {
    id: "variance",
    title: "Proposition 1: the variance of a step's gradient",
    statement: "Proposition 1: B sampled tuples give a variance that falls like 1/B, while all \
        tuples of a subsample give one that falls only like its size.",
    hypotheses: "none.",
    control: "the formulas of the two samplers, swapped.",
    experiment,
};

const RUNS: usize = 6_000;
/// Far more rows than any subsample takes, so that the complete sampler's slope is near its ideal.
const AUC_SIZES: [usize; 2] = [300, 400];

struct Case {
    problem: BuiltIn,
    /// The rows in each sample. A single sample has degree 2, and each of several has degree 1.
    sizes: &'static [usize],
    /// Each is the number of tuples in some complete subsample, so the samplers cost the same.
    batches: [usize; 4],
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    in_many_dimensions(lab)?;
    let cases = [
        Case {
            problem: auc(AUC_SIZES, Constraint::None)?,
            sizes: &AUC_SIZES,
            batches: [4, 16, 64, 256],
        },
        Case {
            problem: Example::Variance.build()?,
            sizes: &[Example::VARIANCE_SIZE],
            batches: [15, 45, 120, 300],
        },
        Case {
            problem: Example::ThreeSamples.build()?,
            sizes: &Example::THREE_SIZES,
            batches: [8, 27, 64, 125],
        },
    ];
    for case in &cases {
        on_case(case, lab)?;
    }
    Ok(())
}

/// Each sampler's variance, on so few tuples that every term of its formula counts.
fn in_many_dimensions(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 36_000;
    const BATCH: usize = 36;
    let problem = Paired::BY_ROWS.build()?;
    let terms = Terms::new(&problem, &Paired::BY_ROWS.sizes)?;
    for &(sampler, name) in Sampler::ALL {
        let cell = Cell::measure(&terms, sampler, BATCH, RUNS, lab)?;
        let check = Check::mean(
            format!("{}, {name}, B = {BATCH}: variance", problem.name),
            cell.noise.mean_squared_error(),
            cell.exact.trace(),
        );
        lab.check_sharply(&format!("the {name} sampler's variance"), [check]);
    }
    Ok(())
}

fn on_case(case: &Case, lab: &mut Lab) -> Result<(), Error> {
    let terms = Terms::new(&case.problem, case.sizes)?;
    let arity = case.problem.problem()?.space().arity();

    let incomplete = Series::measure(case, &terms, Sampler::Incomplete, lab)?;
    lab.check_all(incomplete.has_exact_covariances());
    lab.check_each(incomplete.has_slope(-1.0));

    let complete = Series::measure(case, &terms, Sampler::Complete, lab)?;
    lab.check_all(complete.has_exact_covariances());
    lab.check_each(complete.has_slope(-1.0 / arity as f64));

    for &(sampler, _) in Sampler::ALL {
        if !matches!(sampler, Sampler::Incomplete | Sampler::Complete) {
            let series = Series::measure(case, &terms, sampler, lab)?;
            lab.check_all(series.has_exact_covariances());
        }
    }

    lab.control(incomplete.has_covariance_of(&complete));
    lab.control(complete.has_covariance_of(&incomplete));
    lab.plot(plot(case.problem.name, [&incomplete, &complete]));
    Ok(())
}

/// One sampler at one batch.
struct Cell {
    /// The tuples in a step, on average.
    tuples: f64,
    /// The noise in its gradients.
    noise: Cloud,
    /// Their covariance, by Proposition 1.
    exact: DMatrix<f64>,
}

impl Cell {
    fn measure(
        terms: &Terms<'_>,
        sampler: Sampler,
        batch: usize,
        runs: usize,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        // From θ*, one step of size 1 leaves an error of minus the gradient's noise.
        let simulator = terms.problem.simulator()?.at_rest();
        let rule = StepRule::one_step(1.0).with_batch(batch);
        let settings = rule.settings()?.with_sampler(sampler);
        Ok(Self {
            tuples: batch as f64,
            noise: simulator.cloud(&settings, 1, lab.runs(runs), lab.seed())?,
            exact: terms.covariance(sampler, batch)?,
        })
    }

    fn has_covariance(&self, name: &str, predicted: &DMatrix<f64>) -> Vec<Check> {
        let name = format!("{name}, B = {}", self.tuples);
        let moments = self.noise.second_moments(1.0);
        moments.against(&name, predicted, |check, _| check)
    }

    fn squared_noise(&self) -> Readings {
        Readings {
            at: self.tuples,
            values: self.noise.squared_errors(),
        }
    }
}

/// One sampler at each batch of a case, from the smallest.
struct Series {
    name: String,
    sampler: Sampler,
    cells: Vec<Cell>,
}

impl Series {
    fn measure(
        case: &Case,
        terms: &Terms<'_>,
        sampler: Sampler,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        let mut cells = Vec::new();
        for batch in case.batches {
            cells.push(Cell::measure(terms, sampler, batch, RUNS, lab)?);
        }
        Ok(Self {
            name: format!("{}, {}", case.problem.name, sampler.name()),
            sampler,
            cells,
        })
    }

    fn smallest(&self) -> &Cell {
        &self.cells[0]
    }

    fn largest(&self) -> &Cell {
        &self.cells[self.cells.len() - 1]
    }

    fn has_exact_covariances(&self) -> Vec<Check> {
        self.cells
            .iter()
            .flat_map(|cell| cell.has_covariance(&self.name, &cell.exact))
            .collect()
    }

    /// The variance falls with B as the exact formula does, and that about like B^`ideal`.
    fn has_slope(&self, ideal: f64) -> [Check; 2] {
        let first = self.smallest();
        let last = self.largest();
        let observed = Mean::log_slope(&first.squared_noise(), &last.squared_noise());
        let exact =
            (last.exact.trace() / first.exact.trace()).ln() / (last.tuples / first.tuples).ln();
        let of_runs = Check::mean(format!("{}: slope in B", self.name), observed, exact);
        let of_formula = Check::exact(
            format!("{}: exact slope, against its ideal", self.name),
            exact,
            ideal,
        );
        // The incomplete sampler's slope is just −1. The other's must be nearer its ideal than that.
        let half_way = (1.0 + ideal) / 2.0;
        [
            of_runs,
            of_formula.allowing("half the way to the other sampler's slope", half_way),
        ]
    }

    /// The control, at the largest batch, where the two samplers differ most.
    fn has_covariance_of(&self, other: &Self) -> Vec<Check> {
        let name = format!("{} by the {} formula", self.name, other.sampler.name());
        self.largest().has_covariance(&name, &other.largest().exact)
    }
}

fn plot(problem: &str, samplers: [&Series; 2]) -> Plot {
    let mut plot = Plot::new(
        format!("Gradient variance against cost: {problem}"),
        Axis::log("tuples in a step, B"),
        Axis::log("variance of the gradient"),
    );
    for Series { sampler, cells, .. } in samplers {
        let observed = cells
            .iter()
            .map(|cell| whiskered(cell.tuples, cell.noise.mean_squared_error()));
        let exact = cells.iter().map(|cell| [cell.tuples, cell.exact.trace()]);
        plot = plot
            .with_ranges(sampler.name(), Mark::Points, observed)
            .with(format!("exact, {}", sampler.name()), Mark::Guide, exact);
    }
    plot
}
