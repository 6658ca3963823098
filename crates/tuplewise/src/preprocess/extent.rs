//! What all the rows show of one column's cells. The extents of a table's pieces add up.

use serde::{Deserialize, Serialize};
use tuplewise_core::DenseRows;

use super::{
    encoder::Encoder,
    input::Encoding,
    moments::{Moments, Totals},
};
use crate::{data::Weights, linalg::Total};

/// The moments of some values, and their total weight.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Weighed {
    moments: Moments,
    weight: f64,
}

impl Weighed {
    /// `None` if it has no weight.
    fn constant(value: f64, weight: f64) -> Option<Self> {
        let moments = Moments {
            mean: value,
            deviation: 0.0,
            least: value,
            most: value,
            nonzero_share: f64::from(value != 0.0),
        };
        (weight > 0.0).then_some(Self { moments, weight })
    }

    /// The variance within the two, and that between their means (Chan, Golub and LeVeque, 1983).
    fn merged(self, other: Self) -> Self {
        let weight = self.weight + other.weight;
        let [own, others] = [self.weight / weight, other.weight / weight];
        let [a, b] = [self.moments, other.moments];
        let distance = b.mean - a.mean;
        // Rounding can leave a constant's deviation NaN, which `max` passes over.
        let variance = |moments: Moments| moments.deviation.powi(2).max(0.0);
        let within = own * variance(a) + others * variance(b);
        let moments = Moments {
            mean: a.mean + others * distance,
            deviation: (within + own * others * distance * distance).sqrt(),
            least: a.least.min(b.least),
            most: a.most.max(b.most),
            nonzero_share: own * a.nonzero_share + others * b.nonzero_share,
        };
        Self { moments, weight }
    }
}

fn either_or_both(one: Option<Weighed>, other: Option<Weighed>) -> Option<Weighed> {
    one.into_iter().chain(other).reduce(Weighed::merged)
}

/// All that a basis takes from it has the same bits however the rows are cut.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Extent {
    /// Those of its numbers, if it has any.
    numbers: Option<Weighed>,
    /// Their weight, and their weighted sum.
    of_numbers: Total,
    sum: Total,
    /// The weight of each of its levels, and that of its missing values.
    of_levels: Vec<Total>,
    of_gaps: Total,
}

impl Extent {
    /// One for each column of `cells`, which the `encoder` has written.
    pub(crate) fn of_columns(
        encoder: &Encoder,
        cells: &DenseRows<f64>,
        weights: &Weights,
    ) -> Vec<Self> {
        let mut heaviest_first = Vec::from_iter(0..cells.rows());
        heaviest_first.sort_by(|&a, &b| weights.of(b).total_cmp(&weights.of(a)));
        let start = |column: usize| {
            // Few digits cancel about the value of a row that counts for much.
            let mut by_weight = heaviest_first.iter().map(|&row| cells.row(row)[column]);
            let known = by_weight.find(|cell| !cell.is_nan());
            let extent = Self {
                of_levels: vec![Total::default(); encoder.levels_of(column).len()],
                ..Self::default()
            };
            (extent, Totals::about(known.unwrap_or(0.0)))
        };
        let mut columns = Vec::from_iter((0..cells.features()).map(start));
        for (row, cells) in cells.iter().enumerate() {
            for ((extent, numbers), &cell) in columns.iter_mut().zip(cells) {
                extent.add(cell, weights.of(row), numbers);
            }
        }
        let finish = |(extent, numbers): (Self, Totals)| extent.with_moments_of(numbers);
        columns.into_iter().map(finish).collect()
    }

    /// Counts a `cell`, and adds it to the `numbers` if it is one.
    fn add(&mut self, cell: f64, weight: f64, numbers: &mut Totals) {
        if cell.is_nan() {
            self.of_gaps += weight;
        } else if self.of_levels.is_empty() {
            numbers.add(cell, weight);
            self.of_numbers += weight;
            self.sum += weight * cell;
        } else if cell >= 0.0 {
            self.of_levels[cell as usize] += weight;
        }
    }

    fn with_moments_of(mut self, numbers: Totals) -> Self {
        // This is the plain sum, added in the order of theirs, so that no zero is counted in by rounding.
        let weight = self.of_numbers.plain();
        self.numbers = (weight > 0.0).then(|| Weighed {
            moments: numbers.finish(weight),
            weight,
        });
        self
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        let levels = self.of_levels.into_iter().zip(other.of_levels);
        Self {
            numbers: either_or_both(self.numbers, other.numbers),
            of_numbers: self.of_numbers + other.of_numbers,
            sum: self.sum + other.sum,
            of_levels: levels.map(|(own, more)| own + more).collect(),
            of_gaps: self.of_gaps + other.of_gaps,
        }
    }

    /// That of its numbers, or 0 if it has none.
    fn mean(&self) -> f64 {
        let within = |numbers: Weighed| {
            let mean = self.sum.value() / self.of_numbers.value();
            mean.max(numbers.moments.least).min(numbers.moments.most)
        };
        self.numbers.map_or(0.0, within)
    }

    /// The least and the greatest of its numbers, if it has any.
    pub(super) fn ends(&self) -> impl Iterator<Item = f64> {
        (self.numbers.iter()).flat_map(|numbers| [numbers.moments.least, numbers.moments.most])
    }

    pub(super) fn level_weights(&self) -> Vec<f64> {
        self.of_levels.iter().map(|weight| weight.value()).collect()
    }

    /// Those of the features that an `encoding` gives it, then those of the mark of a missing value.
    fn moments(&self, encoding: &Encoding) -> impl Iterator<Item = Moments> {
        let levels = self.level_weights();
        let gaps = self.of_gaps.value();
        let known = self.of_numbers.value() + levels.iter().sum::<f64>();
        let of_a_mark = |marked: f64, others: f64| {
            either_or_both(
                Weighed::constant(0.0, others),
                Weighed::constant(1.0, marked),
            )
        };
        let mut features = match encoding {
            Encoding::Mean(mean) => {
                vec![either_or_both(self.numbers, Weighed::constant(*mean, gaps))]
            }
            Encoding::Levels(_) => {
                let of_a_level = |&level: &f64| of_a_mark(level, known - level + gaps);
                levels[1..].iter().map(of_a_level).collect()
            }
        };
        features.push(of_a_mark(gaps, known));
        features.into_iter().flatten().map(|all| all.moments)
    }
}

impl Encoder {
    /// Takes every column's mean from its extent.
    pub(crate) fn learn_means(&mut self, extents: &[Extent]) {
        for (input, extent) in self.inputs.iter_mut().zip(extents) {
            if let Encoding::Mean(mean) = &mut input.encoding {
                *mean = extent.mean();
            }
        }
    }

    /// Those of its features, from its columns' `extents`.
    pub(super) fn moments(&self, extents: &[Extent]) -> Vec<Moments> {
        let inputs = self.inputs.iter().zip(extents);
        inputs
            .flat_map(|(input, extent)| extent.moments(&input.encoding).take(input.width()))
            .collect()
    }
}
