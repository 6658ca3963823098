//! The built-in problems. Their data are fixed, so that a seed changes only the draws of SGD.

use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{Analysis, Error, ReadOptions, Table};
use tuplewise_core::{
    ClassTriplets, Constraint, Curvature, DenseRows, Problem, Product, Sample, Schedule, Settings,
    Stream, TupleSpace,
};

use crate::kernels::{Logistic, Quadratic};

/// A problem whose minimiser and constants are known by enumeration.
pub struct BuiltIn {
    pub(crate) name: &'static str,
    space: Box<dyn TupleSpace>,
    kernel: Box<dyn Curvature>,
    l2: f64,
    constraint: Constraint,
    pub(crate) start: Vec<f64>,
    pub(crate) analysis: Analysis,
}

impl std::fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("BuiltIn").field(&self.name).finish()
    }
}

/// γ_t = γ1/(t + t0)^β, with batches of B.
pub(crate) fn polynomial(
    step_size: f64,
    decay: f64,
    offset: f64,
    batch: usize,
) -> Result<Settings, Error> {
    Ok(Settings::new(Schedule::polynomial(step_size, decay, offset)?).with_batch(batch))
}

/// Consecutive samples of the given sizes and degrees.
pub(crate) fn product(shapes: &[(usize, usize)]) -> Result<Product, Error> {
    let mut end = 0;
    let sample = |&(size, degree): &(usize, usize)| {
        end += size;
        Sample::new(end - size..end, degree)
    };
    Ok(Product::new(shapes.iter().map(sample))?)
}

/// Two correlated normal features, whose means fall from each sample to the next.
pub(crate) fn clouds(sizes: &[usize]) -> Result<DenseRows<f64>, Error> {
    let (mut stream, mut values) = (Stream::new(0), Vec::new());
    for (sample, &size) in sizes.iter().enumerate() {
        for _ in 0..size {
            let [a, b]: [f64; 2] = [(); 2].map(|()| stream.sample(StandardNormal));
            values.extend([
                0.7 * a - 0.8 * sample as f64,
                0.3 * a + 0.4 * b - 0.2 * sample as f64,
            ]);
        }
    }
    Ok(DenseRows::from_values(&values, 2)?)
}

impl BuiltIn {
    /// Each problem's name, and what it is.
    pub const ALL: [(&str, &str); 8] = [
        ("quadratic", "H = (θ − x)²/2 with x = ±1, so α = l = 1"),
        ("skewed", "a quadratic in two dimensions, with skewed noise"),
        (
            "mixed",
            "one-dimensional quadratics whose curvatures run from 0.2 to 5",
        ),
        (
            "variance",
            "one sample of degree 2, whose minimiser is the sample variance",
        ),
        ("auc", "the pairwise logistic loss on two samples"),
        ("three-samples", "a logistic ranking of three grades"),
        (
            "triplets",
            "metric learning on the positive semi-definite cone",
        ),
        (
            "wine",
            "the pairwise logistic loss on real data: UCI wine, one cultivar against the rest",
        ),
    ];

    /// The problem of this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, Error> {
        let mut stream = Stream::new(0);
        match name {
            "quadratic" => Self::quadratic(1.0, 1.0, 1.0),
            "skewed" => {
                let points: Vec<[f64; 2]> = (0..200)
                    .map(|_| [(); 2].map(|()| -stream.unit().ln()))
                    .map(|[a, b]| [0.5 * a, 0.6 * b - 0.1 * a])
                    .collect();
                let kernel = Quadratic::new(
                    DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]),
                    move |tuple, k| points[tuple[0]][k],
                );
                Self::new(
                    "skewed",
                    product(&[(200, 1)])?,
                    kernel,
                    0.0,
                    Constraint::None,
                    vec![1.0, 0.0],
                )
            }
            "mixed" => {
                let kernel = Quadratic::scalar(1.0, vec![1.0, -1.0, 0.5, 0.0, -0.4])
                    .with_factors(vec![0.2, 0.2, 0.2, 0.4, 5.0]);
                Self::new(
                    "mixed",
                    product(&[(5, 1)])?,
                    kernel,
                    0.0,
                    Constraint::None,
                    vec![1.0],
                )
            }
            "variance" => {
                let x: Vec<f64> = (0..300).map(|_| 3.0 * stream.unit()).collect();
                let kernel = Quadratic::new(DMatrix::identity(1, 1), move |pair, _| {
                    (x[pair[0]] - x[pair[1]]).powi(2) / 2.0
                });
                Self::new(
                    "variance",
                    product(&[(300, 2)])?,
                    kernel,
                    0.0,
                    Constraint::None,
                    vec![0.0],
                )
            }
            "auc" => Self::auc([40, 50], Constraint::None),
            "three-samples" => {
                let (space, kernel) = (
                    product(&[(20, 1), (24, 1), (28, 1)])?,
                    Logistic::Chain(clouds(&[20, 24, 28])?),
                );
                Self::new(
                    "three-samples",
                    space,
                    kernel,
                    1.0,
                    Constraint::None,
                    vec![0.0; 2],
                )
            }
            "triplets" => {
                let (space, kernel) = (
                    ClassTriplets::new((0..24).map(|row| (row, row / 8)))?,
                    Logistic::Triplets(clouds(&[8; 3])?),
                );
                Self::new(
                    "triplets",
                    space,
                    kernel,
                    1.0,
                    Constraint::PositiveSemidefinite,
                    vec![1.0, 0.0, 1.0],
                )
            }
            "wine" => Self::wine(),
            _ => {
                let problem = format!(
                    "must be one of {}",
                    Self::ALL.map(|known| known.0).join(", ")
                );
                Err(Error::Option {
                    option: "problem",
                    problem,
                })
            }
        }
    }

    pub(crate) fn new(
        name: &'static str,
        space: impl TupleSpace + 'static,
        kernel: impl Curvature + 'static,
        l2: f64,
        constraint: Constraint,
        start: Vec<f64>,
    ) -> Result<Self, Error> {
        let analysis = Analysis::by_enumeration(&space, &kernel, l2, constraint, &start)?;
        Ok(Self {
            name,
            space: Box::new(space),
            kernel: Box::new(kernel),
            l2,
            constraint,
            start,
            analysis,
        })
    }

    /// curvature·(θ − x)²/2 with x = ±`noise`, from `start`.
    pub(crate) fn quadratic(curvature: f64, noise: f64, start: f64) -> Result<Self, Error> {
        let kernel = Quadratic::scalar(curvature, vec![-noise, noise]);
        Self::new(
            "quadratic",
            product(&[(2, 1)])?,
            kernel,
            0.0,
            Constraint::None,
            vec![start],
        )
    }

    pub(crate) fn auc([upper, lower]: [usize; 2], constraint: Constraint) -> Result<Self, Error> {
        let (space, kernel) = (
            product(&[(upper, 1), (lower, 1)])?,
            Logistic::Chain(clouds(&[upper, lower])?),
        );
        Self::new("auc", space, kernel, 0.5, constraint, vec![0.0; 2])
    }

    fn wine() -> Result<Self, Error> {
        let table = Table::from_reader(
            "wine.csv",
            &include_bytes!("../data/wine.csv")[..],
            &ReadOptions::default(),
        )?;
        let (n, q) = (table.rows(), table.names().len() - 1);
        let mut cells = DMatrix::from_iterator(
            q + 1,
            n,
            table.iter(0..n).flat_map(|row| row.numbers()).copied(),
        );
        let samples = [true, false]
            .map(|side| Sample::new((0..n).filter(|&row| (cells[(q, row)] == 2.0) == side), 1));
        for mut feature in cells.row_iter_mut() {
            let deviation = feature.variance().sqrt();
            feature /= deviation;
        }
        let rows = DenseRows::from_values(cells.remove_row(q).as_slice(), q)?;
        Self::new(
            "wine",
            Product::new(samples)?,
            Logistic::Chain(rows),
            1.0,
            Constraint::None,
            vec![0.0; q],
        )
    }

    /// The same tuples and kernel, from another start and under another constraint.
    pub(crate) fn restarted(self, start: Vec<f64>, constraint: Constraint) -> Result<Self, Error> {
        let analysis =
            Analysis::by_enumeration(&*self.space, &*self.kernel, self.l2, constraint, &start)?;
        Ok(Self {
            start,
            constraint,
            analysis,
            ..self
        })
    }

    pub(crate) fn problem(&self) -> Result<Problem<'_>, Error> {
        Ok(Problem::new(&*self.space, &*self.kernel)?
            .with_l2(self.l2)?
            .with_constraint(self.constraint)?)
    }

    /// This problem, ready to be run.
    ///
    /// # Errors
    /// None for the built-in problems; the type is that of building any problem.
    pub fn study(&self) -> Result<crate::Study<'_>, Error> {
        Ok(crate::Study::new(
            self.problem()?,
            &self.analysis,
            &self.start,
        ))
    }
}
