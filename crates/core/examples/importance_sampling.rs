//! A sampler and a schedule of your own: importance sampling, with steps that halve now and then.
//!
//! A pair with a far-out row has a long gradient. Drawing such rows more often, and weighting them
//! down by as much, keeps the gradient's mean and lowers its variance.

use rand::{RngExt, distr::weighted::WeightedIndex};
use tuplewise_core::{
    DenseRows, Loss, PairKernel, Problem, Product, Sample, Schedule, Settings, Sgd, Stream,
    TupleSpace,
};

type Failure = Box<dyn std::error::Error>;

/// The rows of each class. The positive ones come first.
const CLASS_SIZE: usize = 100;
const FEATURES: usize = 2;
const BATCH: usize = 16;
const STEPS_PER_HALVING: u64 = 200;

// ANCHOR: sampler
/// Draws a row of one class in proportion to its importance.
struct ImportantRows {
    first_row: usize,
    chances: Vec<f64>,
    law: WeightedIndex<f64>,
}

impl ImportantRows {
    fn draw(&self, stream: &mut Stream) -> usize {
        self.first_row + stream.sample(&self.law)
    }

    /// The row's chance, over that of a uniform draw.
    fn excess(&self, row: usize) -> f64 {
        self.chances[row - self.first_row] * self.chances.len() as f64
    }
}

/// The weight that undoes a pair's excess chance.
fn weight([upper, lower]: &[ImportantRows; 2], pair: &[usize]) -> f64 {
    1.0 / (upper.excess(pair[0]) * lower.excess(pair[1]))
}

fn step(sgd: &mut Sgd, classes: &[ImportantRows; 2], stream: &mut Stream) -> Result<(), Failure> {
    let mut rows = Vec::new();
    let mut weights = Vec::new();
    for _ in 0..BATCH {
        let pair = classes.each_ref().map(|class| class.draw(stream));
        rows.extend(pair);
        weights.push(weight(classes, &pair) / BATCH as f64);
    }
    let step_size = 0.5f64.powi(1 + (sgd.steps() / STEPS_PER_HALVING) as i32);
    Ok(sgd.step_on(&rows, &weights, step_size)?)
}
// ANCHOR_END: sampler

/// A row's importance is its norm plus 1, which is about the norm of its partner.
fn by_norm(rows: &DenseRows<f64>, first_row: usize) -> Result<ImportantRows, Failure> {
    let importance = |row: usize| 1.0 + rows.row(row).iter().map(|x| x * x).sum::<f64>().sqrt();
    let importances: Vec<f64> = (first_row..first_row + CLASS_SIZE)
        .map(importance)
        .collect();
    let total: f64 = importances.iter().sum();
    Ok(ImportantRows {
        first_row,
        chances: importances.iter().map(|own| own / total).collect(),
        law: WeightedIndex::new(importances)?,
    })
}

/// Two overlapping classes, in which every twentieth row is far out.
fn data(stream: &mut Stream) -> Result<DenseRows<f64>, Failure> {
    let mut values = Vec::new();
    for row in 0..2 * CLASS_SIZE {
        let shift = if row < CLASS_SIZE { 0.3 } else { -0.3 };
        let spread = if row % 20 == 0 { 30.0 } else { 2.0 };
        values.extend((0..FEATURES).map(|_| shift + spread * (stream.unit() - 0.5)));
    }
    Ok(DenseRows::from_values(&values, FEATURES)?)
}

/// The exact mean of one pair's weighted gradient at θ = 0, and its mean squared norm, when a pair
/// is drawn with `chance` and gets `weight`.
fn moments(
    problem: Problem,
    chance: impl Fn(&[usize]) -> f64,
    weight: impl Fn(&[usize]) -> f64,
) -> Result<([f64; FEATURES], f64), Failure> {
    let mut pairs = Vec::new();
    problem
        .space()
        .for_each(&mut |pair| pairs.push(pair.to_vec()));
    let mut mean = [0.0; FEATURES];
    let mut mean_square = 0.0;
    for pair in pairs {
        // From zero, a step of size 1 ends at minus the gradient.
        let mut sgd = start(problem)?;
        sgd.step_on(&pair, &[weight(&pair)], 1.0)?;
        for (sum, moved) in mean.iter_mut().zip(sgd.theta().iter()) {
            *sum -= chance(&pair) * moved;
            mean_square += chance(&pair) * moved * moved;
        }
    }
    Ok((mean, mean_square))
}

/// `step_on` reads neither the schedule nor the stream.
fn start(problem: Problem) -> Result<Sgd, Failure> {
    let settings = Settings::new(Schedule::constant(1.0)?);
    Ok(Sgd::new(
        problem,
        &settings,
        &[0.0; FEATURES],
        Stream::new(0),
    )?)
}

fn main() -> Result<(), Failure> {
    let mut stream = Stream::new(0);
    let rows = data(&mut stream)?;
    let pairs =
        Product::new([0, CLASS_SIZE].map(|first| Sample::new(first..first + CLASS_SIZE, 1)))?;
    let kernel = PairKernel::new(&rows, Loss::Logistic);
    let problem = Problem::new(&pairs, &kernel)?.with_l2(0.1)?;
    let classes = [by_norm(&rows, 0)?, by_norm(&rows, CLASS_SIZE)?];

    let uniform = 1.0 / pairs.count() as f64;
    let [upper, lower] = &classes;
    let chance = |pair: &[usize]| upper.chances[pair[0]] * lower.chances[pair[1] - CLASS_SIZE];
    let (mean, weighted_square) = moments(problem, chance, |pair| weight(&classes, pair))?;
    let (_, uniform_square) = moments(problem, |_| uniform, |_| 1.0)?;
    let gradient = problem.gradient(&[0.0; FEATURES])?;
    for (found, truth) in mean.iter().zip(&gradient) {
        assert!((found - truth).abs() < 1e-12, "the sampler is biased");
    }
    println!("unbiased: the mean gradient is {mean:.6?}, and the true one {gradient:.6?}");
    println!("its mean square is {weighted_square:.2}, against {uniform_square:.2} if uniform");

    let mut sgd = start(problem)?;
    for _ in 0..8 * STEPS_PER_HALVING {
        step(&mut sgd, &classes, &mut stream)?;
    }
    let before = problem.objective(&[0.0; FEATURES])?;
    let after = problem.objective(&sgd.theta())?;
    println!("the objective went from {before:.4} to {after:.4}");
    Ok(())
}
