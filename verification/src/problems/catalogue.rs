//! The problems that have a name on the command line.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_core::{ClassTriplets, Constraint, Stream};

use super::{
    built_in::BuiltIn,
    data::{Wines, crossed, normal_rows, pairs, skewed_points},
    logistic::Logistic,
    parabola::Parabola,
    quadratic::Quadratic,
};

/// The penalty λ of the logistic problems. It keeps l/α small enough for the bounds to bite.
const L2: f64 = 1.0;
/// The penalty of the AUC problem.
const AUC_L2: f64 = 0.5;

/// One of the named problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Example {
    Quadratic,
    Skewed,
    Mixed,
    Variance,
    Auc,
    ThreeSamples,
    Triplets,
    Wine,
}

impl Example {
    pub(crate) const ALL: [Self; 8] = [
        Self::Quadratic,
        Self::Skewed,
        Self::Mixed,
        Self::Variance,
        Self::Auc,
        Self::ThreeSamples,
        Self::Triplets,
        Self::Wine,
    ];

    /// The rows of [`Self::Variance`].
    pub(crate) const VARIANCE_SIZE: usize = 300;
    /// The rows in each sample of [`Self::Auc`].
    pub(crate) const AUC_SIZES: [usize; 2] = [40, 50];
    /// The rows in each sample of [`Self::ThreeSamples`].
    pub(crate) const THREE_SIZES: [usize; 3] = [20, 24, 28];

    const fn name(self) -> &'static str {
        match self {
            Self::Quadratic => "quadratic",
            Self::Skewed => "skewed",
            Self::Mixed => "mixed",
            Self::Variance => "variance",
            Self::Auc => "auc",
            Self::ThreeSamples => "three-samples",
            Self::Triplets => "triplets",
            Self::Wine => "wine",
        }
    }

    const fn description(self) -> &'static str {
        match self {
            Self::Quadratic => "H = (θ − x)²/2 with x = ±1, so α = l = 1",
            Self::Skewed => "a quadratic in two dimensions, with skewed noise",
            Self::Mixed => "one-dimensional quadratics whose curvatures run from 0.2 to 5",
            Self::Variance => "one sample of degree 2, whose minimiser is the sample variance",
            Self::Auc => "the pairwise logistic loss on two samples",
            Self::ThreeSamples => "a logistic ranking of three grades",
            Self::Triplets => "metric learning on the positive semi-definite cone",
            Self::Wine => {
                "the pairwise logistic loss on real data: UCI wine, one cultivar against the rest"
            }
        }
    }

    pub(crate) fn build(self) -> Result<BuiltIn, Error> {
        match self {
            Self::Quadratic => Parabola::STANDARD.unconstrained(),
            Self::Skewed => skewed(),
            Self::Mixed => mixed(),
            Self::Variance => variance(),
            Self::Auc => auc(Self::AUC_SIZES, Constraint::None),
            Self::ThreeSamples => three_samples(),
            Self::Triplets => triplets(),
            Self::Wine => wine(),
        }
    }
}

impl BuiltIn {
    /// Each problem's name, and what it is.
    pub const ALL: [(&str, &str); 8] = {
        // A constant can use neither `map` nor `for`.
        let mut all = [("", ""); Example::ALL.len()];
        let mut index = 0;
        while index < all.len() {
            let example = Example::ALL[index];
            all[index] = (example.name(), example.description());
            index += 1;
        }
        all
    };

    /// The problem of this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, Error> {
        match Example::ALL.iter().find(|example| example.name() == name) {
            Some(example) => example.build(),
            None => {
                let names = Example::ALL.map(Example::name).join(", ");
                Err(Error::Option {
                    option: "problem",
                    problem: format!("must be one of {names}"),
                })
            }
        }
    }
}

fn skewed() -> Result<BuiltIn, Error> {
    let points = skewed_points(200);
    let space = crossed(&[points.len()])?;
    let hessian = DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]);
    let kernel = Quadratic::new(hessian, move |tuple, coordinate| {
        points[tuple[0]][coordinate]
    });
    BuiltIn::plain(Example::Skewed.name(), space, kernel, vec![1.0, 0.0])
}

fn mixed() -> Result<BuiltIn, Error> {
    let points = vec![1.0, -1.0, 0.5, 0.0, -0.4];
    let curvatures = vec![0.2, 0.2, 0.2, 0.4, 5.0];
    let space = crossed(&[points.len()])?;
    let kernel = Quadratic::scalar(1.0, points).with_factors(curvatures);
    BuiltIn::plain(Example::Mixed.name(), space, kernel, vec![1.0])
}

fn variance() -> Result<BuiltIn, Error> {
    let mut stream = Stream::new(0);
    let mut points = vec![0.0; Example::VARIANCE_SIZE];
    points.fill_with(|| 3.0 * stream.unit());
    let space = pairs(points.len())?;
    let kernel = Quadratic::new(DMatrix::identity(1, 1), move |pair, _| {
        (points[pair[0]] - points[pair[1]]).powi(2) / 2.0
    });
    BuiltIn::plain(Example::Variance.name(), space, kernel, vec![0.0])
}

/// [`Example::Auc`] on samples of any sizes, under any constraint.
pub(crate) fn auc(sizes: [usize; 2], constraint: Constraint) -> Result<BuiltIn, Error> {
    let space = crossed(&sizes)?;
    let kernel = Logistic::Chain(normal_rows(&sizes)?);
    let start = vec![0.0; 2];
    BuiltIn::new(
        Example::Auc.name(),
        space,
        kernel,
        AUC_L2,
        constraint,
        start,
    )
}

fn three_samples() -> Result<BuiltIn, Error> {
    let name = Example::ThreeSamples.name();
    let space = crossed(&Example::THREE_SIZES)?;
    let kernel = Logistic::Chain(normal_rows(&Example::THREE_SIZES)?);
    BuiltIn::new(name, space, kernel, L2, Constraint::None, vec![0.0; 2])
}

fn triplets() -> Result<BuiltIn, Error> {
    const CLASSES: usize = 3;
    const CLASS_SIZE: usize = 8;
    let name = Example::Triplets.name();
    let space = ClassTriplets::new((0..CLASSES * CLASS_SIZE).map(|row| (row, row / CLASS_SIZE)))?;
    let kernel = Logistic::Triplets(normal_rows(&[CLASS_SIZE; CLASSES])?);
    let identity = vec![1.0, 0.0, 1.0];
    BuiltIn::new(
        name,
        space,
        kernel,
        L2,
        Constraint::PositiveSemidefinite,
        identity,
    )
}

fn wine() -> Result<BuiltIn, Error> {
    let name = Example::Wine.name();
    let wines = Wines::read()?;
    let start = vec![0.0; wines.rows.features()];
    let kernel = Logistic::Chain(wines.rows);
    BuiltIn::new(name, wines.pairs, kernel, L2, Constraint::None, start)
}
