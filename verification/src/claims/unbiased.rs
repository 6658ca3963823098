use std::collections::BTreeMap;

use tuplewise::{Choice, Error, Sampler};
use tuplewise_core::{Batches, ClassTriplets, OrderedPairs, Standing, Stream, TupleSpace};
use tuplewise_report::{Axis, Mark, Plot};

use super::Claim;
use crate::{
    BuiltIn, Check,
    check::Mean,
    lab::Lab,
    problems::{polynomial, product},
};

pub(super) const CLAIM: Claim = Claim {
    id: "unbiased",
    statement: "Each sampler uses every tuple equally often, so a step's gradient has mean ∇L_n.",
    hypotheses: "none.",
    control: "a sampler that picks a row and then a partner, on three grades of unequal size.",
    experiment,
};

const BATCH: usize = 8;
const GRADES: [f64; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0];

/// The natural mistake: a uniform row, then a uniform one of those that it outranks.
struct RowThenPartner(OrderedPairs);

impl TupleSpace for RowThenPartner {
    fn arity(&self) -> usize {
        2
    }

    fn count(&self) -> u128 {
        self.0.count()
    }

    fn row_bound(&self) -> usize {
        self.0.row_bound()
    }

    fn nth(&self, index: u128, pair: &mut [usize]) {
        self.0.nth(index, pair);
    }

    fn draw(&self, stream: &mut Stream, pairs: &mut [usize]) {
        for pair in pairs.chunks_exact_mut(2) {
            pair[0] = 4 + stream.below(4) as usize;
            pair[1] = stream.below(GRADES.partition_point(|&grade| grade < GRADES[pair[0]]) as u64)
                as usize;
        }
    }
}

/// A test of each tuple's count. It is binomial, since the batches are independent.
fn counts(
    name: &str,
    space: &dyn TupleSpace,
    sampler: Sampler,
    lab: &mut Lab,
) -> Result<Vec<Check>, Error> {
    let (mut batches, mut stream, runs) = (
        Batches::new(space, sampler, BATCH)?,
        Stream::new(lab.seed()),
        lab.runs(40_000),
    );
    let (mut seen, mut rows) = (BTreeMap::new(), Vec::new());
    space.for_each(&mut |tuple| _ = seen.insert(tuple.to_vec(), 0));
    (0..runs).for_each(|_| batches.append(&mut stream, &mut rows));
    rows.chunks(space.arity())
        .for_each(|tuple| *seen.entry(tuple.to_vec()).or_default() += 1);
    let (trials, share) = if sampler == Sampler::Incomplete {
        (runs * BATCH, 1.0)
    } else {
        (runs, batches.divisor())
    };
    let name = format!("{name}, {}: a tuple's frequency", sampler.name());
    Ok(seen
        .into_values()
        .map(|count| Check::frequency(&name, count, trials, share / space.count() as f64))
        .collect())
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let grades = OrderedPairs::new(
        GRADES
            .iter()
            .enumerate()
            .map(|(row, &grade)| Standing::graded(row, grade)),
    )?;
    let triplets = ClassTriplets::new([0, 0, 0, 1, 1].into_iter().enumerate())?;
    let spaces: [(&str, &dyn TupleSpace); 4] = [
        ("three grades", &grades),
        ("degree 2", &product(&[(6, 2)])?),
        ("three samples", &product(&[(2, 1), (3, 1), (3, 1)])?),
        ("triplets", &triplets),
    ];
    let ratios = |checks: &[Check]| {
        (1..)
            .zip(checks)
            .map(|(k, check)| [f64::from(k), check.observed / check.predicted])
            .collect::<Vec<_>>()
    };
    let mut plot = Plot::new(
        "How often each pair of three grades is drawn",
        Axis::linear("pair"),
        Axis::linear("frequency over its fair share"),
    );
    for (name, space) in spaces {
        for &(sampler, sampler_name) in Sampler::ALL {
            let checks = counts(name, space, sampler, lab)?;
            if name == "three grades" {
                plot = plot.with(sampler_name, Mark::Points, ratios(&checks));
            }
            lab.check(checks);
        }
    }

    let problem = BuiltIn::named("auc")?;
    let truth = problem.problem()?.gradient(&problem.start)?;
    for &(sampler, name) in Sampler::ALL {
        // One step of size 1 moves θ by the gradient.
        let cloud = problem.study()?.cloud(
            &polynomial(1.0, 1.0, 0.0, 9)?.with_sampler(sampler),
            1,
            lab.runs(10_000),
            lab.seed(),
        )?;
        let moved = |k: usize| {
            Mean::of(
                cloud
                    .errors
                    .iter()
                    .map(|e| problem.start[k] - problem.analysis.minimizer[k] - e[k]),
            )
        };
        lab.check((0..truth.len()).map(|k| {
            Check::mean(
                format!("auc, {name}: the mean gradient"),
                moved(k),
                truth[k],
            )
        }));
    }

    let checks = counts(
        "row, then partner",
        &RowThenPartner(grades),
        Sampler::Incomplete,
        lab,
    )?;
    lab.plots
        .push(plot.with("control: row, then partner", Mark::Line, ratios(&checks)));
    lab.control(checks);
    Ok(())
}
