//! Choosing the bumps: the space that they lie in, their centres and their widths.

use rustc_hash::FxHashSet;
use tuplewise_core::{DenseRows, Stream};

use super::{
    axes::axes,
    bumps::{self, Axis, Bumps},
    shape::Shape,
    stretching::best_trial,
    trial_fit::{Examples, TrialFit},
};
use crate::{
    data::{Sample, Standings, shuffled},
    linalg::{DMatrix, DVector, product},
};

/// The rows of a trial fit, and those among which the centres are chosen.
const TRIAL_ROWS: usize = 8192;
const CANDIDATE_ROWS: usize = 1 << 15;
/// A trial fit holds out one of this many rows, from the second on, so that two rows are enough.
const HELD_ONE_IN: usize = 4;
/// The candidates in one matrix product.
const BLOCK: usize = 1024;
/// The centres are between these, and as many as keep a Hessian within so many multiplications.
const FEWEST_CENTRES: usize = 1024;
const MOST_CENTRES: usize = 2048;
const HESSIAN_BUDGET: f64 = 7e10;
/// A row that the trial fit has right is still a centre with the chance of an error this large.
const LEAST_ERROR: f64 = 0.04;
/// A bump is up to this many times as narrow as a trial fit's, at random. So a fit has both broad
/// trends and fine detail to choose from.
const MOST_SHARPNESS: f64 = 10.0;
/// Any would do. A fixed one gives one table one basis.
const SEED: u64 = 0;

/// The training rows, as their additive features.
pub(super) struct Rows<'a> {
    pub(super) shapes: &'a [Shape],
    pub(super) cells: &'a DenseRows<f64>,
    pub(super) standings: &'a Standings,
}

impl Rows<'_> {
    /// Calls `visit` with the additive features of each of `rows`.
    fn for_each(&self, rows: &[usize], mut visit: impl FnMut(&[f64])) {
        let mut features = vec![0.0; self.shapes.iter().map(Shape::width).sum()];
        for &row in rows {
            Shape::write_all(self.shapes, self.cells.row(row), &mut features);
            visit(&features);
        }
    }

    /// Their values along the `axes`, as columns.
    fn points(&self, axes: &[Axis], rows: &[usize]) -> DMatrix<f64> {
        let mut values = Vec::with_capacity(axes.len() * rows.len());
        self.for_each(rows, |features| {
            values.extend(axes.iter().map(|axis| axis.value(features)));
        });
        DMatrix::from_vec(axes.len(), rows.len(), values)
    }

    /// The share of each one's pairs in which it is above, less that in which it is below.
    fn targets(&self, rows: &[usize]) -> DVector<f64> {
        DVector::from_iterator(
            rows.len(),
            rows.iter().map(|&row| self.standings.leads[row]),
        )
    }

    /// Those of a `sample` that a trial fit holds out, or the others.
    fn examples(&self, axes: &[Axis], sample: &Sample, is_held: bool) -> Examples {
        let all = sample.rows.iter().zip(&sample.shares).enumerate();
        let own = all.filter(|(place, _)| (place % HELD_ONE_IN == 1) == is_held);
        let (rows, shares): (Vec<usize>, Vec<f64>) =
            own.map(|(_, (&row, &share))| (row, share)).unzip();
        let shares = DVector::from_vec(shares);
        Examples {
            points: self.points(axes, &rows),
            targets: self.targets(&rows),
            shares: shares.unscale(shares.sum()),
        }
    }

    /// The standard deviation along each of the `axes`.
    fn deviations(&self, axes: &[Axis], sample: &Sample) -> Vec<f64> {
        let points = self.points(axes, &sample.rows);
        let shares = DVector::from_column_slice(&sample.shares);
        let means = &points * &shares;
        let squares = points.map_with_location(|axis, _, x| (x - means[axis]).powi(2));
        (squares * shares)
            .iter()
            .map(|variance| variance.sqrt())
            .collect()
    }
}

pub(super) fn bumps(rows: &Rows<'_>) -> Bumps {
    let mut stream = Stream::new(SEED);
    let sample = Sample::draw(&rows.standings.degrees, TRIAL_ROWS, &mut stream);
    let mut axes = axes(rows.shapes, |parts| rows.deviations(parts, &sample));
    let [fitted, held] = [false, true].map(|is_held| rows.examples(&axes, &sample, is_held));
    let trial = best_trial(&fitted, &held);

    let centres = product(&trial.map, &centres(rows, &axes, &trial, &mut stream));
    for (axis, direction) in axes.iter_mut().zip(trial.map.column_iter()) {
        axis.direction = direction.iter().copied().collect();
    }
    let sharpness = |_| MOST_SHARPNESS.powf(stream.unit()) as f32;
    let rounded = |all: &[f64]| all.iter().map(|&x| x as f32).collect();
    Bumps {
        axes,
        sharpness: (0..centres.ncols()).map(sharpness).collect(),
        centres: centres
            .transpose()
            .as_slice()
            .chunks(centres.ncols())
            .map(rounded)
            .collect(),
    }
}

/// Distinct rows, drawn in proportion to their pairs and to the `trial` fit's error, as points.
fn centres(rows: &Rows<'_>, axes: &[Axis], trial: &TrialFit, stream: &mut Stream) -> DMatrix<f64> {
    let candidates = Sample::draw(&rows.standings.degrees, CANDIDATE_ROWS, stream);
    let mut chances = candidates.shares;
    for (block, chances) in candidates.rows.chunks(BLOCK).zip(chances.chunks_mut(BLOCK)) {
        let misses = trial.misses(&rows.points(axes, block), &rows.targets(block));
        for (chance, miss) in chances.iter_mut().zip(&misses) {
            *chance *= LEAST_ERROR + miss;
        }
    }
    let affordable = (HESSIAN_BUDGET / rows.cells.rows() as f64).sqrt() as usize;
    let wanted = (affordable / bumps::BLOCK * bumps::BLOCK).clamp(FEWEST_CENTRES, MOST_CENTRES);
    let mut seen = FxHashSet::default();
    let is_new = |&row: &usize| {
        seen.insert(Vec::from_iter(
            rows.cells.row(row).iter().map(|x| x.to_bits()),
        ))
    };
    let chosen: Vec<usize> = shuffled(&chances, stream)
        .map(|place| candidates.rows[place])
        .filter(is_new)
        .take(wanted)
        .collect();
    rows.points(axes, &chosen)
}
