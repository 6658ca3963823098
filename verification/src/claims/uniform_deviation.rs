use tuplewise::Error;
use tuplewise_core::{Stream, TupleSpace, replicate};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::{KernelClass, SampleShape, corrected, independent_blocks, published};

use super::Claim;
use crate::{
    Check, bounds::tail_checks, check::Mean, lab::Lab, plots::whiskered, problems::product,
};

pub(super) const CLAIM: Claim = Claim {
    id: "uniform-deviation",
    statement: "Proposition 3 and (8): over fresh data sets, the empirical risk is uniformly within about √(V·log κ/κ) of the population's.",
    hypotheses: "independent rows, and bounded kernels of one sign with VC dimension V; here H = 1{x + y ≤ θ}, with V = 1.",
    control: "the number of tuples in place of κ.",
    experiment,
};

/// x is uniform on (0, 1), and y on (0, this).
const WIDTH: f64 = 0.1;
const DELTA: f64 = 0.05;

/// P(x + y ≤ θ).
fn population(theta: f64) -> f64 {
    let ramp = |u: f64| u.max(0.0).powi(2) / (2.0 * WIDTH);
    ramp(theta) - ramp(theta - WIDTH) - ramp(theta - 1.0) + ramp(theta - 1.0 - WIDTH)
}

/// sup |L_n − L| on a fresh data set. It is attained at one of the sums.
fn largest_deviation(size: usize, mut stream: Stream) -> Result<f64, Error> {
    let points: Vec<f64> = (0..2 * size)
        .map(|row| stream.unit() * if row < size { 1.0 } else { WIDTH })
        .collect();
    let mut sums = Vec::new();
    product(&[(size, 1); 2])?.for_each(&mut |pair| sums.push(points[pair[0]] + points[pair[1]]));
    Ok(Check::law("", &sums, population).observed)
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let (mut observed, mut lines) = (Vec::new(), [const { Vec::new() }; 3]);
    for size in [200, 100, 50, 25] {
        let deviations = replicate(lab.runs(300), lab.seed(), |stream| {
            largest_deviation(size, stream)
        })?;
        let class = KernelClass::new(
            1,
            0.0..=1.0,
            independent_blocks(&[SampleShape::new(size, 1)?; 2])?,
        )?;
        let (mean, wrong) = (
            Mean::of(deviations.iter().copied()),
            KernelClass::new(1, 0.0..=1.0, (size * size) as u64)?,
        );
        let bounds = [
            corrected::mean_uniform_deviation(&class),
            published::mean_uniform_deviation(&class),
            corrected::mean_uniform_deviation(&wrong),
        ];
        let check =
            |name: &str, bound| Check::mean(format!("κ = {size}, {name}"), mean, bound).at_most();
        lab.check([
            check("corrected, in mean", bounds[0]),
            check("Proposition 3", bounds[1]),
        ]);
        lab.check(tail_checks(
            &format!("κ = {size}, corrected"),
            &deviations,
            corrected::uniform_deviation(&class, DELTA)?,
            DELTA,
        ));
        lab.check(tail_checks(
            &format!("κ = {size}, (8)"),
            &deviations,
            published::uniform_deviation(&class, DELTA)?,
            DELTA,
        ));
        if size == 200 {
            lab.control([check("as if the pairs were independent", bounds[2])]);
        }
        observed.push(whiskered(size as f64, mean));
        lines
            .iter_mut()
            .zip(bounds)
            .for_each(|(line, bound)| line.push([size as f64, bound]));
    }
    let [mended, printed, wrong] = lines;
    let plot = Plot::new(
        "The largest gap between the two risks",
        Axis::log("rows in each sample, κ"),
        Axis::log("mean of sup |Lₙ − L|"),
    )
    .with_ranges("observed ± 2 s.e.", Mark::Points, observed)
    .with("corrected", Mark::Line, mended)
    .with("Proposition 3", Mark::Line, printed)
    .with("control: κ = tuples", Mark::Guide, wrong);
    lab.plots.push(plot);
    Ok(())
}
