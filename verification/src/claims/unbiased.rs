//! Every sampler is uniform on the tuples, which all the other results assume.

use std::collections::BTreeMap;

use tuplewise::{Choice, Error, Sampler};
use tuplewise_core::{
    Batches, ClassTriplets, OrderedPairs, Sgd, Standing, Stream, TupleSpace, replicate,
};
use tuplewise_report::{Axis, Mark, Plot};

use super::{claim::Claim, shared::gradient::tuple_gradient};
use crate::{
    evidence::{Check, Lab, Mean, Power},
    problems::{BuiltIn, Example, crossed, pairs},
    simulation::{Simulator, StepRule},
};

pub(super) const CLAIM: Claim = Claim {
    id: "unbiased",
    title: "Every sampler's gradient is unbiased",
    statement: "Each sampler uses every tuple equally often, so a step's gradient has mean ∇L_n. \
        So has that of importance sampling, with its weights.",
    hypotheses: "none.",
    control: "a sampler that picks a row and then a partner, on three grades of unequal size; \
        and importance sampling without its weights.",
    experiment,
};

const BATCHES: usize = 40_000;
const BATCH: usize = 8;
/// Each row's grade, in rising order.
const GRADES: [f64; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let standings = GRADES
        .iter()
        .enumerate()
        .map(|(row, &grade)| Standing::graded(row, grade));
    let grades = OrderedPairs::new(standings)?;
    let triplets = ClassTriplets::new([0, 0, 0, 1, 1].into_iter().enumerate())?;
    let on_grades = check_every_sampler("three grades", &grades, lab)?;
    for tally in &on_grades {
        let formula = format!(
            "a tuple's chance under the {} sampler",
            tally.sampler.name()
        );
        lab.power(Power::of_equality(formula, &tally.is_uniform("")[..1]));
    }
    check_every_sampler("degree 2", &pairs(6)?, lab)?;
    check_every_sampler("three samples", &crossed(&[2, 3, 3])?, lab)?;
    check_every_sampler("triplets", &triplets, lab)?;

    let auc = Example::Auc.build()?;
    for &(sampler, _) in Sampler::ALL {
        check_mean_gradient(&auc, sampler, lab)?;
    }
    let weighted = importance_sampling(&auc, Weights::Inverse, lab)?;
    lab.check_all(weighted);
    let unweighted = importance_sampling(&auc, Weights::None, lab)?;
    lab.control(unweighted);

    let biased = Tally::draw(&RowThenPartner { pairs: grades }, Sampler::Incomplete, lab)?;
    lab.control(biased.is_uniform("row, then partner"));
    lab.plot(plot(&on_grades, &biased));
    Ok(())
}

/// Tests that each sampler is uniform on `space`, and returns what each drew.
fn check_every_sampler(
    name: &str,
    space: &dyn TupleSpace,
    lab: &mut Lab,
) -> Result<Vec<Tally>, Error> {
    let mut tallies = Vec::new();
    for &(sampler, _) in Sampler::ALL {
        let tally = Tally::draw(space, sampler, lab)?;
        lab.check_all(tally.is_uniform(name));
        tallies.push(tally);
    }
    Ok(tallies)
}

/// How often a sampler drew each tuple. A count is binomial, since the batches are independent.
struct Tally {
    sampler: Sampler,
    counts: Vec<usize>,
    trials: usize,
    /// A tuple's chance in one trial, if the sampler is uniform.
    chance: f64,
}

impl Tally {
    fn draw(space: &dyn TupleSpace, sampler: Sampler, lab: &mut Lab) -> Result<Self, Error> {
        let mut batches = Batches::new(space, sampler, BATCH)?;
        let mut stream = Stream::new(lab.seed());
        let batch_count = lab.runs(BATCHES);
        let mut rows = Vec::new();
        for _ in 0..batch_count {
            batches.append(&mut stream, &mut rows);
        }
        // With replacement each draw is a trial. Otherwise a batch is, and holds a tuple at most once.
        let (trials, tuples_in_a_trial) = match sampler {
            Sampler::Incomplete => (batch_count * BATCH, 1.0),
            _ => (batch_count, batches.divisor()),
        };
        Ok(Self {
            sampler,
            counts: count_tuples(space, &rows),
            trials,
            chance: tuples_in_a_trial / space.count() as f64,
        })
    }

    fn is_uniform(&self, space: &str) -> Vec<Check> {
        let name = format!("{space}, {}: a tuple's frequency", self.sampler.name());
        self.counts
            .iter()
            .map(|&count| Check::frequency(&name, count, self.trials, self.chance))
            .collect()
    }

    /// Each tuple's number, and its frequency over its fair share.
    fn ratios(&self) -> Vec<[f64; 2]> {
        let mut points = Vec::new();
        for (number, &count) in (1..).zip(&self.counts) {
            let frequency = count as f64 / self.trials as f64;
            points.push([f64::from(number), frequency / self.chance]);
        }
        points
    }
}

/// How often each tuple occurs in `rows`, with a zero for one of the space that never does.
fn count_tuples(space: &dyn TupleSpace, rows: &[usize]) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    space.for_each(&mut |tuple| {
        counts.insert(tuple.to_vec(), 0);
    });
    for tuple in rows.chunks(space.arity()) {
        *counts.entry(tuple.to_vec()).or_default() += 1;
    }
    counts.into_values().collect()
}

fn check_mean_gradient(problem: &BuiltIn, sampler: Sampler, lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 10_000;
    /// One step of size 1 moves θ by the gradient. Nine pairs are a complete subsample of 3 by 3.
    const RULE: StepRule = StepRule::one_step(1.0).with_batch(9);
    let simulator = problem.simulator()?;
    let settings = RULE.settings()?.with_sampler(sampler);
    let before = simulator.error_at(simulator.start);
    let after = simulator.cloud(&settings, 1, lab.runs(RUNS), lab.seed())?;

    let name = format!("{}, {}: the mean gradient", problem.name, sampler.name());
    let full_gradient = simulator.problem.gradient(simulator.start)?;
    let mut checks = Vec::new();
    for (coordinate, truth) in full_gradient.into_iter().enumerate() {
        let moves = after.each(|error| before[coordinate] - error[coordinate]);
        checks.push(Check::mean(&name, Mean::of(&moves), truth));
    }
    lab.check_all(checks);
    Ok(())
}

#[derive(Clone, Copy)]
enum Weights {
    /// A tuple of chance p gets 1/(Np).
    Inverse,
    /// The control.
    None,
}

/// A sampler of one's own, which draws each tuple in proportion to the norm of its gradient.
fn importance_sampling(
    problem: &BuiltIn,
    weights: Weights,
    lab: &mut Lab,
) -> Result<Vec<Check>, Error> {
    const RUNS: usize = 10_000;
    let Simulator { problem, start, .. } = problem.simulator()?;
    let mut tuples = Vec::new();
    let mut totals = Vec::new();
    let mut total = 0.0;
    let importance = |tuple: &[usize]| tuple_gradient(problem.kernel(), start, tuple).norm();
    problem.space().for_each(&mut |tuple| {
        total += importance(tuple);
        tuples.push(tuple.to_vec());
        totals.push(total);
    });

    let settings = StepRule::one_step(1.0).settings()?;
    let ends = replicate(lab.runs(RUNS), lab.seed(), |mut stream| {
        let drawn = total * stream.unit();
        let tuple = &tuples[totals.partition_point(|&so_far| so_far < drawn)];
        let weight = match weights {
            Weights::Inverse => total / (tuples.len() as f64 * importance(tuple)),
            Weights::None => 1.0,
        };
        let mut sgd = Sgd::new(problem, &settings, start, stream)?;
        sgd.step_on(tuple, &[weight], 1.0)?;
        Ok::<_, Error>(sgd.theta().into_owned())
    })?;

    let name = match weights {
        Weights::Inverse => "importance sampling: the mean gradient",
        Weights::None => "importance sampling without its weights: the mean gradient",
    };
    let mut checks = Vec::new();
    for (coordinate, truth) in problem.gradient(start)?.into_iter().enumerate() {
        let moves = ends.iter().map(|end| start[coordinate] - end[coordinate]);
        checks.push(Check::mean(name, Mean::of(&Vec::from_iter(moves)), truth));
    }
    Ok(checks)
}

/// The control, and the natural mistake: a uniform row, then a uniform one of those it outranks.
struct RowThenPartner {
    pairs: OrderedPairs,
}

impl TupleSpace for RowThenPartner {
    fn arity(&self) -> usize {
        self.pairs.arity()
    }

    fn count(&self) -> u128 {
        self.pairs.count()
    }

    fn row_bound(&self) -> usize {
        self.pairs.row_bound()
    }

    fn nth(&self, index: u128, pair: &mut [usize]) {
        self.pairs.nth(index, pair);
    }

    fn draw(&self, stream: &mut Stream, pairs: &mut [usize]) {
        let lowest_rows = GRADES.partition_point(|&grade| grade == GRADES[0]);
        let higher_rows = GRADES.len() - lowest_rows;
        for pair in pairs.chunks_exact_mut(2) {
            let row = lowest_rows + stream.below(higher_rows as u64) as usize;
            let outranked = GRADES.partition_point(|&grade| grade < GRADES[row]);
            let partner = stream.below(outranked as u64) as usize;
            pair.copy_from_slice(&[row, partner]);
        }
    }
}

fn plot(tallies: &[Tally], biased: &Tally) -> Plot {
    let mut plot = Plot::new(
        "How often each pair of three grades is drawn",
        Axis::linear("pair"),
        Axis::linear("frequency over its fair share"),
    );
    for tally in tallies {
        plot = plot.with(tally.sampler.name(), Mark::Points, tally.ratios());
    }
    plot.with("control: row, then partner", Mark::Line, biased.ratios())
}
