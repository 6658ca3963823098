use nalgebra::{DMatrix, DVector};
use tuplewise::{Choice, Error, Sampler};
use tuplewise_core::{Batches, Constraint};
use tuplewise_report::{Axis, Mark, Plot};
use tuplewise_theory::Decomposition;

use super::Claim;
use crate::{
    BuiltIn, Check, check::Mean, lab::Lab, plots::whiskered, problems::polynomial,
    simulation::Cloud,
};

pub(super) const CLAIM: Claim = Claim {
    id: "variance",
    statement: "Proposition 1: B sampled tuples give a variance that falls like 1/B, while all tuples of a subsample give one that falls only like its size.",
    hypotheses: "none.",
    control: "the formulas of the two samplers, swapped.",
    experiment,
};

/// One sampler at one batch: its tuples, the noise in its gradients, and their exact covariance.
struct Cell {
    tuples: f64,
    noise: Cloud,
    exact: DMatrix<f64>,
}

impl Cell {
    fn checks(&self, name: &str, predicted: &DMatrix<f64>) -> Vec<Check> {
        self.noise.moments(
            &format!("{name}, B = {}", self.tuples),
            &DVector::zeros(predicted.nrows()),
            1.0,
            predicted,
            &(predicted * 0.0),
        )
    }
}

fn cell(
    problem: &BuiltIn,
    terms: &Decomposition,
    samples: usize,
    sampler: Sampler,
    batch: usize,
    lab: &mut Lab,
) -> Result<Cell, Error> {
    let batches = Batches::new(problem.problem()?.space(), sampler, batch)?;
    let exact = match (sampler, batches.subsample_size()) {
        (_, Some(size)) => terms.complete(&vec![size; samples]),
        (Sampler::WithoutReplacement, _) => terms.without_replacement(batch as u64),
        (Sampler::Bernoulli, _) => terms.bernoulli(batch as u64),
        _ => terms.incomplete(batch as u64),
    }?;
    // From θ*, one step of size 1 leaves an error of minus the gradient's noise.
    let at_rest = crate::Study::new(
        problem.problem()?,
        &problem.analysis,
        &problem.analysis.minimizer,
    );
    let noise = at_rest.cloud(
        &polynomial(1.0, 1.0, 0.0, batch)?.with_sampler(sampler),
        1,
        lab.runs(6_000),
        lab.seed(),
    )?;
    Ok(Cell {
        tuples: batches.divisor(),
        noise,
        exact,
    })
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    for (problem, sizes, batches) in [
        (
            BuiltIn::auc([300, 400], Constraint::None)?,
            &[300, 400][..],
            [4, 16, 64, 256],
        ),
        (BuiltIn::named("variance")?, &[300], [15, 45, 120, 300]),
        (
            BuiltIn::named("three-samples")?,
            &[20, 24, 28],
            [8, 27, 64, 125],
        ),
    ] {
        let (kernel, theta) = (problem.problem()?.kernel(), &problem.analysis.minimizer);
        let gradient = |positions: &[usize]| {
            let first = |k: usize| {
                if sizes.len() == 1 {
                    0
                } else {
                    sizes[..k].iter().sum()
                }
            };
            let tuple: Vec<usize> = positions
                .iter()
                .enumerate()
                .map(|(k, position)| first(k) + position)
                .collect();
            let mut gradient = DVector::zeros(theta.len());
            kernel.gradient(theta, &tuple, gradient.as_mut_slice());
            gradient
        };
        let terms = if let [size] = sizes {
            Decomposition::pairs(*size, gradient)
        } else {
            Decomposition::crossed(sizes, gradient)
        }?;
        let mut plot = Plot::new(
            format!("Gradient variance against cost: {}", problem.name),
            Axis::log("tuples in a step, B"),
            Axis::log("variance of the gradient"),
        );
        let mut last = Vec::new();
        for &(sampler, name) in Sampler::ALL {
            let name = format!("{}, {name}", problem.name);
            let cells = batches
                .iter()
                .map(|&batch| cell(&problem, &terms, sizes.len(), sampler, batch, lab))
                .collect::<Result<Vec<_>, _>>()?;
            lab.check(
                cells
                    .iter()
                    .flat_map(|cell| cell.checks(&name, &cell.exact)),
            );
            if [Sampler::Incomplete, Sampler::Complete].contains(&sampler) {
                let [first, .., end] = &cells[..] else {
                    continue;
                };
                let slope = Mean::log_slope(
                    (first.tuples, &first.noise.squared()),
                    (end.tuples, &end.noise.squared()),
                );
                let exact = (end.exact.trace() / first.exact.trace()).ln()
                    / (end.tuples / first.tuples).ln();
                let ideal = if sampler == Sampler::Complete {
                    -1.0 / problem.problem()?.space().arity() as f64
                } else {
                    -1.0
                };
                lab.check([Check::mean(format!("{name}: slope in B"), slope, exact)]);
                // The exact slope must be nearer to its own sampler's ideal than to the other's.
                lab.check([Check::exact(
                    format!("{name}: exact slope, against its ideal"),
                    exact,
                    ideal,
                )
                .allowing((1.0 + ideal) / 2.0)]);
                plot = plot
                    .with_ranges(
                        sampler.name(),
                        Mark::Points,
                        cells
                            .iter()
                            .map(|cell| whiskered(cell.tuples, Mean::of(cell.noise.squared()))),
                    )
                    .with(
                        format!("exact, {}", sampler.name()),
                        Mark::Guide,
                        cells.iter().map(|cell| [cell.tuples, cell.exact.trace()]),
                    );
                last.extend(cells.into_iter().last());
            }
        }
        lab.control(last[0].checks(
            &format!("{}, incomplete by the complete formula", problem.name),
            &last[1].exact,
        ));
        lab.control(last[1].checks(
            &format!("{}, complete by the incomplete formula", problem.name),
            &last[0].exact,
        ));
        lab.plots.push(plot);
    }
    Ok(())
}
