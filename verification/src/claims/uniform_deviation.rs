//! Proposition 3 and (8): the empirical risk is uniformly near the population's.

use tuplewise::Error;
use tuplewise_core::{Stream, TupleSpace, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{KernelClass, SampleShape, corrected, independent_blocks, published};

use super::claim::Claim;
use crate::{
    bounds::tail_checks,
    evidence::{Check, Lab, Mean, Power, distance_from_law},
    plots::{OBSERVED, whiskered},
    problems::crossed,
};

pub(super) const CLAIM: Claim = Claim {
    id: "uniform-deviation",
    title: "Proposition 3: the uniform deviation",
    statement: "Proposition 3 and (8): over fresh data sets, the empirical risk is uniformly \
        within about √(V·log κ/κ) of the population's.",
    hypotheses: "independent rows, and bounded kernels of one sign with VC dimension V; here H = \
        1{x + y ≤ θ}, with V = 1.",
    control: "the number of tuples in place of κ.",
    experiment,
};

const DATA_SETS: usize = 300;
/// The rows in each sample. The control is furthest from the truth at the largest.
const SIZES: [usize; 4] = [LARGEST_SIZE, 100, 50, 25];
const LARGEST_SIZE: usize = 200;
/// x is uniform on (0, 1), and y on (0, this).
const WIDTH: f64 = 0.1;
const DELTA: f64 = 0.05;
/// Both risks are chances.
const LARGEST_DEVIATION: f64 = 1.0;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    where_it_is_tightest(lab)?;
    let mut all = Vec::new();
    for size in SIZES {
        let deviations = Deviations::measure(size, DATA_SETS, lab)?;
        deviations.check(lab)?;
        if size == LARGEST_SIZE {
            let name = "as if the pairs were independent";
            lab.control([deviations.mean_is_under(name, deviations.wrong_bound)]);
        }
        all.push(deviations);
    }
    lab.plot(plot(&all));
    Ok(())
}

/// The bound gains on the truth like √(log κ), so it is tightest on few rows. On fewer than these
/// it is near the largest deviation that there can be.
fn where_it_is_tightest(lab: &mut Lab) -> Result<(), Error> {
    const SIZE: usize = 10;
    const DATA_SETS: usize = 10_000;
    let mut measure = || {
        let deviations = Deviations::measure(SIZE, DATA_SETS, lab)?;
        Ok::<_, Error>(deviations.mean_is_under("corrected, in mean", deviations.corrected_bound))
    };
    let (check, pilot) = (measure()?, measure()?);
    lab.power(Power::of_bound(
        "the corrected bound in mean",
        &check,
        &pilot,
    ));
    lab.check(check);
    Ok(())
}

/// L(θ) = P(x + y ≤ θ).
fn population_risk(theta: f64) -> f64 {
    let ramp = |u: f64| u.max(0.0).powi(2) / (2.0 * WIDTH);
    ramp(theta) - ramp(theta - WIDTH) - ramp(theta - 1.0) + ramp(theta - 1.0 - WIDTH)
}

/// sup |L_n − L| on a fresh data set. L_n is the empirical law of the sums x + y.
fn largest_deviation(size: usize, mut stream: Stream) -> Result<f64, Error> {
    let mut points = vec![0.0; 2 * size];
    let (xs, ys) = points.split_at_mut(size);
    xs.fill_with(|| stream.unit());
    ys.fill_with(|| stream.unit() * WIDTH);
    let mut sums = Vec::new();
    crossed(&[size, size])?.for_each(&mut |pair| sums.push(points[pair[0]] + points[pair[1]]));
    Ok(distance_from_law(&sums, population_risk))
}

/// The indicators of half-lines, on data with κ = `blocks`.
fn thresholds(blocks: u64) -> Result<KernelClass, Error> {
    const VC_DIMENSION: u64 = 1;
    Ok(KernelClass::new(VC_DIMENSION, 0.0..=1.0, blocks)?)
}

/// The largest deviation on each of many data sets of one size, and the bounds on its mean.
struct Deviations {
    size: usize,
    values: Vec<f64>,
    class: KernelClass,
    corrected_bound: f64,
    printed_bound: f64,
    /// The control's bound, with the number of pairs for κ.
    wrong_bound: f64,
}

impl Deviations {
    fn measure(size: usize, data_sets: usize, lab: &mut Lab) -> Result<Self, Error> {
        let values = replicate(lab.runs(data_sets), lab.seed(), |stream| {
            largest_deviation(size, stream)
        })?;
        let sample = SampleShape::new(size, 1)?;
        let class = thresholds(independent_blocks(&[sample, sample])?)?;
        let wrong_class = thresholds((size * size) as u64)?;
        Ok(Self {
            size,
            values,
            class,
            corrected_bound: corrected::mean_uniform_deviation(&class),
            printed_bound: published::mean_uniform_deviation(&class),
            wrong_bound: corrected::mean_uniform_deviation(&wrong_class),
        })
    }

    /// A bound over the largest deviation that there can be is left out, since it could not fail.
    fn check(&self, lab: &mut Lab) -> Result<(), Error> {
        for (name, bound) in [
            ("corrected, in mean", self.corrected_bound),
            ("Proposition 3", self.printed_bound),
        ] {
            if bound < LARGEST_DEVIATION {
                lab.check(self.mean_is_under(name, bound));
            }
        }
        for (name, bound) in [
            (
                "corrected",
                corrected::uniform_deviation(&self.class, DELTA)?,
            ),
            ("(8)", published::uniform_deviation(&self.class, DELTA)?),
        ] {
            if bound < LARGEST_DEVIATION {
                lab.check_all(self.most_are_under(name, bound));
            }
        }
        Ok(())
    }

    fn mean_is_under(&self, name: &str, bound: f64) -> Check {
        let name = format!("κ = {}, {name}", self.size);
        Check::mean(name, Mean::of(&self.values), bound).at_most()
    }

    fn most_are_under(&self, name: &str, bound: f64) -> Vec<Check> {
        let name = format!("κ = {}, {name}", self.size);
        tail_checks(&name, &self.values, bound, DELTA)
    }
}

fn plot(all: &[Deviations]) -> Plot {
    let observed = all
        .iter()
        .map(|at| whiskered(at.size as f64, Mean::of(&at.values)));
    let corrected = all.iter().map(|at| [at.size as f64, at.corrected_bound]);
    let printed = all.iter().map(|at| [at.size as f64, at.printed_bound]);
    let wrong = all.iter().map(|at| [at.size as f64, at.wrong_bound]);
    Plot::new(
        "The largest gap between the two risks",
        Axis::log("rows in each sample, κ"),
        Axis::log("mean of sup |Lₙ − L|"),
    )
    .with_ranges(OBSERVED, Mark::Points, observed)
    .with("corrected", Mark::Line, corrected)
    .with("Proposition 3", Mark::Line, printed)
    .with("control: κ = tuples", Mark::Guide, wrong)
}
