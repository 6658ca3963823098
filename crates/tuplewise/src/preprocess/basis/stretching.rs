//! Learning the space in which distances are measured.
//!
//! The mean outer product of a trial fit's gradients stretches the space, and the next fit is made
//! there (Radhakrishnan, Beaglehole, Pandit and Belkin, 2024). Held-out rows choose how, and when to
//! stop.

use rayon::prelude::*;

use super::{
    bumps::MAX_COORDINATES,
    trial_fit::{Examples, TrialFit},
};
use crate::linalg::{DMatrix, Eigen, product};

/// The distances among this many rows give the median.
const MEASURED: usize = 256;
/// The median distance between two rows, in widths of a bump.
const MEDIAN_DISTANCE: f64 = 3.5;
/// Two columns that matter only together, among thirty that do not, take five rounds to find.
const MOST_ROUNDS: usize = 8;
/// The search ends once this many rounds in a row have taken under this share off the least error.
const PATIENCE: usize = 2;
const LEAST_GAIN: f64 = 0.01;

/// A map uses only so many of the most sensitive axes, since it costs the cube of their number.
const MOST_AXES: usize = 256;
/// Every axis gets this share of the greatest sensitivity. A constant fit then prefers none, and
/// the eigenvalues do not fade towards underflow, which makes them slow to find.
const LEAST_SENSITIVITY: f64 = 1e-10;

/// One way from the sensitivity to a map.
struct Stretch {
    /// That of the eigenvalues.
    power: f64,
    /// The share that is kept of each entry off the diagonal. At 0, no columns are mixed.
    mixing: f64,
}

/// A gentle one, and two that soon drop what does not matter.
const STRETCHES: [Stretch; 3] = [
    Stretch {
        power: 0.25,
        mixing: 0.5,
    },
    Stretch {
        power: 0.5,
        mixing: 0.0,
    },
    Stretch {
        power: 0.5,
        mixing: 0.9,
    },
];

impl Stretch {
    /// To the directions in which the fit changes most, each the longer for that.
    fn map(&self, sensitivity: &DMatrix<f64>) -> DMatrix<f64> {
        let diagonal = sensitivity.diagonal();
        let mut axes = Vec::from_iter(0..diagonal.len());
        axes.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
        axes.truncate(MOST_AXES);
        let size = diagonal.max().max(f64::MIN_POSITIVE);
        let entry = |i: usize, j: usize| {
            let share = sensitivity[(axes[i], axes[j])] / size;
            if i == j {
                share + LEAST_SENSITIVITY
            } else {
                share * self.mixing
            }
        };
        let eigen = Eigen::of(&DMatrix::from_fn(axes.len(), axes.len(), entry));
        let directions = eigen.stretched(|value| value.max(0.0).powf(self.power));
        let directions = first_columns(&directions, MAX_COORDINATES);

        let mut map = DMatrix::zeros(directions.ncols(), diagonal.len());
        for (&axis, entries) in axes.iter().zip(directions.row_iter()) {
            map.set_column(axis, &entries.transpose());
        }
        map
    }
}

/// The trial fit whose map serves the `held` examples best.
pub(super) fn best_trial(fitted: &Examples, held: &Examples) -> TrialFit {
    let under = |map| TrialFit::new(fitted, held, normalised(map, &fitted.points));
    let after = |trial: &TrialFit| {
        let sensitivity = trial.sensitivity(fitted);
        let trials = STRETCHES
            .par_iter()
            .map(|stretch| under(stretch.map(&sensitivity)));
        let best = trials.min_by(|a, b| a.error.total_cmp(&b.error));
        best.expect("there are stretches")
    };
    let axes = fitted.points.nrows();
    let mut last = under(DMatrix::identity(axes, axes));
    if axes > MAX_COORDINATES {
        last = after(&last);
    }
    let mut best = last.clone();
    let mut failures = 0;
    for _ in 0..MOST_ROUNDS {
        last = after(&last);
        let has_gained = last.error < (1.0 - LEAST_GAIN) * best.error;
        failures = if has_gained { 0 } else { failures + 1 };
        if last.error < best.error {
            best = last.clone();
        }
        if failures == PATIENCE {
            break;
        }
    }
    best
}

fn first_columns(matrix: &DMatrix<f64>, most: usize) -> DMatrix<f64> {
    matrix.columns(0, most.min(matrix.ncols())).into_owned()
}

/// A `map` of the points, scaled so that the median of their distances that are not 0 is the usual.
fn normalised(map: DMatrix<f64>, points: &DMatrix<f64>) -> DMatrix<f64> {
    let images = product(&map, &first_columns(points, MEASURED));
    let mut apart = Vec::new();
    for (place, image) in images.column_iter().enumerate() {
        let others = images.column_iter().take(place);
        apart.extend(others.map(|other| other.metric_distance(&image)));
    }
    apart.retain(|&distance| distance > 0.0);
    apart.sort_unstable_by(f64::total_cmp);
    let median = apart.get(apart.len() / 2).copied().unwrap_or(1.0);
    map * (MEDIAN_DISTANCE / median)
}
