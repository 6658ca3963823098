//! Quadratic problems in many dimensions, on which the claims are sharpest.
//!
//! The squared error is a sum over the coordinates, so from run to run it varies by a fifth of its
//! mean, where in one dimension it varies by more than its mean. One run is worth fifty.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_core::{Constraint, Stream};

use super::{
    built_in::BuiltIn,
    data::crossed,
    separable::{Separable, Term},
};

pub(crate) const WIDTH: usize = 64;
/// The rows of the problems of one sample. With more rows than coordinates, the noise has full rank.
const ROWS: usize = 2 * WIDTH;

/// The curvatures run from 1 to 2, and the noise is skewed.
pub(crate) fn graded() -> Result<BuiltIn, Error> {
    of_one_sample("wide", graded_curvature)
}

/// Every curvature is the given one, so α = l.
pub(crate) fn isotropic(curvature: f64) -> Result<BuiltIn, Error> {
    of_one_sample("isotropic", |_| curvature)
}

fn graded_curvature(coordinate: usize) -> f64 {
    1.0 + coordinate as f64 / (WIDTH - 1) as f64
}

fn of_one_sample(name: &'static str, curvature: impl Fn(usize) -> f64) -> Result<BuiltIn, Error> {
    let mut stream = Stream::new(0);
    let space = crossed(&[ROWS])?;
    let kernel = Separable::new(&space, WIDTH, |_, coordinate| Term {
        curvature: curvature(coordinate),
        centre: -stream.unit().ln(),
    });
    BuiltIn::plain(name, space, kernel, vec![0.0; WIDTH])
}

/// Pairs of two samples, whose gradients have a part for each row and a part for the pair.
#[derive(Clone, Copy)]
pub(crate) struct Paired {
    pub(crate) name: &'static str,
    pub(crate) sizes: [usize; 2],
    /// How large the rows' parts are in the flattest coordinate, against the pair's. They fall to
    /// nothing in the steepest.
    row_effect: f64,
}

impl Paired {
    /// The usual case, in which a subsample's pairs share most of their noise.
    pub(crate) const BY_ROWS: Self = Self {
        name: "row effects",
        sizes: [12, 16],
        row_effect: 4.0,
    };
    /// The rows' parts vanish, and the complete sampler wins.
    pub(crate) const BY_PAIRS: Self = Self {
        name: "no row effects",
        sizes: [6, 8],
        row_effect: 0.0,
    };

    /// The centres are off zero and there is a penalty, so the gradients' mean at θ* is not zero.
    pub(crate) fn build(self) -> Result<BuiltIn, Error> {
        const L2: f64 = 0.5;
        const OFFSET: f64 = 2.0;
        let mut stream = Stream::new(0);
        let centres: Vec<DMatrix<f64>> = (0..WIDTH)
            .map(|coordinate| self.centres(coordinate, &mut stream))
            .collect();
        let space = crossed(&self.sizes)?;
        let kernel = Separable::new(&space, WIDTH, |pair, coordinate| Term {
            curvature: graded_curvature(coordinate) - L2,
            centre: OFFSET + centres[coordinate][(pair[0], pair[1] - self.sizes[0])],
        });
        BuiltIn::new(
            self.name,
            space,
            kernel,
            L2,
            Constraint::None,
            vec![0.0; WIDTH],
        )
    }

    /// One coordinate of each pair's centre. The pair's own part adds up to zero along every row.
    fn centres(self, coordinate: usize, stream: &mut Stream) -> DMatrix<f64> {
        let [uppers, lowers] = self.sizes;
        let mut draw = |_, _| 2.0 * stream.unit() - 1.0;
        let raw = DMatrix::from_fn(uppers, lowers, &mut draw);
        let of_rows = DMatrix::from_fn(uppers + lowers, 1, &mut draw);
        let effect = self.row_effect * (2.0 - graded_curvature(coordinate));
        DMatrix::from_fn(uppers, lowers, |i, j| {
            let own = raw[(i, j)] - raw.row(i).mean() - raw.column(j).mean() + raw.mean();
            own + effect * (of_rows[i] + of_rows[uppers + j])
        })
    }
}
