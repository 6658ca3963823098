//! The problem that runs through every chapter: the AUC of twelve rows, by the logistic loss.

use tuplewise_core::{
    Constraint, Curvature, DenseRows, Kernel, Loss, PairKernel, Problem, Product, Sample, Sampler,
    TupleSpace,
};
use tuplewise_theory::{Constants, DMatrix, DVector, Decomposition, Setting};

use crate::{Error, Rule};

/// The rows of each class.
pub(crate) const CLASS_SIZE: usize = 6;
pub(crate) const FEATURES: usize = 2;

/// Each step of gradient descent leaves at most 1 − α/l = 0.8 of the error, so these reach rounding.
const DESCENT_STEPS: usize = 200;

/// The running example, with what the theory needs to know of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Example {
    pub(crate) rows: DenseRows,
    pub(crate) pairs: Product,
    /// θ*.
    pub minimizer: DVector<f64>,
    /// Γ.
    pub hessian: DMatrix<f64>,
    /// Hoeffding's decomposition of the losses' gradients at θ*.
    pub gradients: Decomposition,
    /// Those of the bounds, for a start at zero.
    pub constants: Constants,
}

impl Example {
    /// The rows that should score high.
    pub const POSITIVE: [[f64; FEATURES]; CLASS_SIZE] = [
        [1.0, 1.0],
        [1.0, 0.5],
        [1.0, 0.0],
        [0.5, 0.5],
        [0.0, 0.5],
        [-0.5, 0.0],
    ];
    /// The rows that should score low.
    pub const NEGATIVE: [[f64; FEATURES]; CLASS_SIZE] = [
        [-1.0, -1.0],
        [-1.0, 0.0],
        [-0.5, -0.5],
        [0.0, 0.0],
        [0.5, 0.0],
        [0.5, 1.0],
    ];
    /// λ. It is large, so that the bounds say something after a short run.
    pub const L2: f64 = 0.5;
    /// That of the ball which holds the iterates.
    pub const RADIUS: f64 = 1.0;
    /// The usual run. Its first step is 1/l, the longest that all the bounds allow.
    pub const RULE: Rule = Rule::new(0.4, 0.75, 4);
    /// The length of the usual run.
    pub const STEPS: u64 = 1_000;

    /// Finds θ* and the constants.
    ///
    /// # Errors
    /// None, unless a library is broken.
    pub fn new() -> Result<Self, Error> {
        let values = [Self::POSITIVE, Self::NEGATIVE];
        let rows = DenseRows::from_values(values.as_flattened().as_flattened(), FEATURES)?;
        let classes = [0..CLASS_SIZE, CLASS_SIZE..2 * CLASS_SIZE];
        let pairs = Product::new(classes.map(|class| Sample::new(class, 1)))?;

        let kernel = PairKernel::new(&rows, Loss::Logistic);
        let constants = curvatures(&pairs, &kernel);
        let minimizer = descend(Self::problem(&pairs, &kernel)?, constants.smoothness)?;
        let gradient = |pair: &[usize]| loss_gradient(&kernel, &minimizer, pair);
        let gradients = Decomposition::crossed(&[CLASS_SIZE; 2], |places| {
            gradient(&[places[0], CLASS_SIZE + places[1]])
        })?;
        let noise = |pair: &[usize]| (gradient(pair) - gradients.mean()).norm();
        let constants = constants
            .with_variance(gradients.incomplete(1)?.trace())
            .with_noise_bound(largest(&pairs, noise))
            .with_initial_squared_error(minimizer.norm_squared())
            .with_error_bound(Self::RADIUS + minimizer.norm());
        Ok(Self {
            hessian: hessian(&pairs, &kernel, minimizer.as_slice()),
            rows,
            pairs,
            minimizer,
            gradients,
            constants,
        })
    }

    fn problem<'a>(pairs: &'a Product, kernel: &'a dyn Kernel) -> Result<Problem<'a>, Error> {
        let penalised = Problem::new(pairs, kernel)?.with_l2(Self::L2)?;
        Ok(penalised.with_constraint(Constraint::Ball(Self::RADIUS))?)
    }

    /// Calls `work` on the problem, which borrows a kernel that lives only that long.
    ///
    /// # Errors
    /// Those of `work`.
    pub fn with_problem<T, E: From<Error>>(
        &self,
        work: impl FnOnce(Problem<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let kernel = PairKernel::new(&self.rows, Loss::Logistic);
        work(Self::problem(&self.pairs, &kernel)?)
    }

    /// The errors of several runs from zero: for each run, one after each number of steps.
    ///
    /// # Errors
    /// If the rule is out of range.
    pub fn errors(
        &self,
        rule: Rule,
        runs: usize,
        checkpoints: &[u64],
    ) -> Result<Vec<Vec<DVector<f64>>>, Error> {
        self.with_problem(|problem| rule.errors(problem, &self.minimizer, runs, checkpoints))
    }

    /// What the bounds take, for tuples drawn with replacement.
    ///
    /// # Errors
    /// If the rule is out of range.
    pub fn setting(&self, rule: Rule) -> Result<Setting, Error> {
        Ok(Setting::new(
            self.constants,
            rule.schedule()?,
            rule.batch as u64,
        )?)
    }

    /// Σ, the covariance at θ* of a batch's gradient. For the complete sampler, `batch` is rounded
    /// down to a square, as SGD rounds it.
    ///
    /// # Errors
    /// If the sampler cannot draw such a batch.
    pub fn noise(&self, sampler: Sampler, batch: usize) -> Result<DMatrix<f64>, Error> {
        let covariance = match sampler {
            Sampler::Incomplete => self.gradients.incomplete(batch as u64),
            Sampler::WithoutReplacement => self.gradients.without_replacement(batch as u64),
            Sampler::Bernoulli => self.gradients.bernoulli(batch as u64),
            Sampler::Complete => self.gradients.complete(&[batch.isqrt(); 2]),
            _ => return Err(Error::Unknown(format!("{sampler:?}"))),
        };
        Ok(covariance?)
    }

    /// A column for each pair: its positive row less its negative one.
    pub fn differences() -> DMatrix<f64> {
        DMatrix::from_fn(FEATURES, CLASS_SIZE * CLASS_SIZE, |feature, pair| {
            Self::POSITIVE[pair / CLASS_SIZE][feature] - Self::NEGATIVE[pair % CLASS_SIZE][feature]
        })
    }
}

fn largest(pairs: &Product, value: impl Fn(&[usize]) -> f64) -> f64 {
    let mut largest = 0.0;
    pairs.for_each(&mut |pair| largest = value(pair).max(largest));
    largest
}

/// μ, α, L and l. The logistic loss is most curved at a margin of zero.
fn curvatures(pairs: &Product, kernel: &dyn Curvature) -> Constants {
    let smoothness = Example::L2 + largest(pairs, |pair| kernel.smoothness(pair));
    let steepest = hessian(pairs, kernel, &[0.0; FEATURES]);
    Constants::new(Example::L2, smoothness)
        .with_kernel_convexity(Example::L2)
        .with_risk_smoothness(steepest.symmetric_eigenvalues().max())
}

fn descend(problem: Problem<'_>, smoothness: f64) -> Result<DVector<f64>, Error> {
    let mut theta = DVector::zeros(FEATURES);
    for _ in 0..DESCENT_STEPS {
        theta -= DVector::from_vec(problem.gradient(theta.as_slice())?) / smoothness;
    }
    Ok(theta)
}

fn loss_gradient(kernel: &dyn Kernel, theta: &DVector<f64>, pair: &[usize]) -> DVector<f64> {
    let mut gradient = DVector::zeros(FEATURES);
    kernel.gradient(theta.as_slice(), pair, gradient.as_mut_slice());
    gradient
}

/// That of the objective, with its penalty.
fn hessian(pairs: &Product, kernel: &dyn Curvature, theta: &[f64]) -> DMatrix<f64> {
    let mut mean = DMatrix::identity(FEATURES, FEATURES) * Example::L2;
    pairs.for_each(&mut |pair| {
        let mut one = DMatrix::zeros(FEATURES, FEATURES);
        kernel.hessian(theta, pair, one.as_mut_slice());
        mean += one / pairs.count() as f64;
    });
    mean
}
