//! What all the rows show of one column's cells. The extents of a table's pieces add up.

use serde::{Deserialize, Serialize};
use tuplewise_core::DenseRows;

use super::{
    encoder::Encoder,
    input::Encoding,
    moments::{Moments, Totals},
};
use crate::data::Weights;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Extent {
    /// Those of its numbers, if it has any.
    numbers: Option<Weighed>,
    /// The weight of each of its levels.
    pub(super) levels: Vec<f64>,
    /// That of its missing values.
    gaps: f64,
}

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

fn total(parts: impl IntoIterator<Item = Option<Weighed>>) -> Option<Weighed> {
    parts.into_iter().flatten().reduce(Weighed::merged)
}

/// An extent in the making.
struct Count {
    numbers: Totals,
    /// Their weight.
    of_numbers: f64,
    levels: Vec<f64>,
    gaps: f64,
}

impl Count {
    fn add(&mut self, cell: f64, weight: f64) {
        if cell.is_nan() {
            self.gaps += weight;
        } else if self.levels.is_empty() {
            self.numbers.add(cell, weight);
            self.of_numbers += weight;
        } else if cell >= 0.0 {
            self.levels[cell as usize] += weight;
        }
    }

    fn finish(self) -> Extent {
        let numbers = (self.of_numbers > 0.0).then(|| Weighed {
            moments: self.numbers.finish(self.of_numbers),
            weight: self.of_numbers,
        });
        Extent {
            numbers,
            levels: self.levels,
            gaps: self.gaps,
        }
    }
}

impl Extent {
    /// One for each column of `cells`, which the `encoder` has written.
    pub(crate) fn of_columns(
        encoder: &Encoder,
        cells: &DenseRows<f64>,
        weights: &Weights,
    ) -> Vec<Self> {
        let start = |column: usize| {
            let known = cells.iter().map(|row| row[column]).find(|x| !x.is_nan());
            Count {
                numbers: Totals::about(known.unwrap_or(0.0)),
                of_numbers: 0.0,
                levels: vec![0.0; encoder.levels_of(column).len()],
                gaps: 0.0,
            }
        };
        let mut counts = Vec::from_iter((0..cells.features()).map(start));
        for (row, cells) in cells.iter().enumerate() {
            for (count, &cell) in counts.iter_mut().zip(cells) {
                count.add(cell, weights.of(row));
            }
        }
        counts.into_iter().map(Count::finish).collect()
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.numbers = total([self.numbers, other.numbers]);
        for (weight, more) in self.levels.iter_mut().zip(other.levels) {
            *weight += more;
        }
        self.gaps += other.gaps;
        self
    }

    /// That of its numbers, or 0 if it has none.
    pub(super) fn mean(&self) -> f64 {
        self.numbers.map_or(0.0, |numbers| numbers.moments.mean)
    }

    /// The least and the greatest of its numbers, if it has any.
    pub(super) fn ends(&self) -> impl Iterator<Item = f64> {
        (self.numbers.iter()).flat_map(|numbers| [numbers.moments.least, numbers.moments.most])
    }

    /// Those of the features that an `encoding` gives it, then those of the mark of a missing value.
    pub(super) fn moments(&self, encoding: &Encoding) -> impl Iterator<Item = Moments> {
        let of_numbers = self.numbers.map_or(0.0, |numbers| numbers.weight);
        let known = of_numbers + self.levels.iter().sum::<f64>();
        let of_a_mark = |marked: f64, others: f64| {
            total([
                Weighed::constant(0.0, others),
                Weighed::constant(1.0, marked),
            ])
        };
        let mut features = match encoding {
            Encoding::Mean(mean) => {
                vec![total([self.numbers, Weighed::constant(*mean, self.gaps)])]
            }
            Encoding::Levels(_) => {
                let of_a_level = |&level: &f64| of_a_mark(level, known - level + self.gaps);
                self.levels[1..].iter().map(of_a_level).collect()
            }
        };
        features.push(of_a_mark(self.gaps, known));
        features.into_iter().flatten().map(|all| all.moments)
    }
}
