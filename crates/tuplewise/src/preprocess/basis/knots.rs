//! Where a column's curve may bend.

/// The ramps of a column with many values, at the finest.
pub(super) const MOST_RAMPS: usize = 32;
/// A column with up to this many values can have a knot at each, as sums of money often need.
const MOST_VALUES: usize = 128;
/// That takes this many rows for each value.
const ROWS_PER_VALUE: usize = 100;

/// How finely the columns are cut.
#[derive(Clone, Copy)]
pub(super) struct Resolution {
    /// A divisor of [`MOST_RAMPS`].
    ramps: usize,
    /// A column with no more values than this has a knot at each.
    values: usize,
}

impl Resolution {
    /// Those for this many rows, the finest first. The last has one ramp.
    pub(super) fn all(rows: usize) -> impl Iterator<Item = Self> {
        let finest = Self {
            ramps: MOST_RAMPS,
            values: (rows / ROWS_PER_VALUE).clamp(MOST_RAMPS + 1, MOST_VALUES),
        };
        let halved = |ramps: &usize| (*ramps > 1).then(|| ramps / 2);
        let others = std::iter::successors(Some(MOST_RAMPS), halved).map(|ramps| Self {
            ramps,
            values: ramps + 1,
        });
        std::iter::once(finest).chain(others)
    }
}

/// All that the knots of one column depend on.
pub(super) struct Quantiles {
    /// At even steps, from the least value to the greatest.
    steps: Vec<f64>,
    /// The distinct values, if they are few.
    values: Option<Vec<f64>>,
}

impl Quantiles {
    /// From numbers and their weights. Half the mass goes by weight and half is even among the
    /// distinct values, so that a spike does not take the knots from a long tail.
    pub(super) fn of(mut numbers: Vec<(f64, f64)>) -> Self {
        numbers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let tally = |same: &[(f64, f64)]| (same[0].0 + 0.0, same.iter().map(|one| one.1).sum());
        let tallies: Vec<(f64, f64)> = numbers.chunk_by(|a, b| a.0 == b.0).map(tally).collect();
        let values: Vec<f64> = tallies.iter().map(|&(value, _)| value).collect();
        let total_weight: f64 = tallies.iter().map(|&(_, weight)| weight).sum();

        let mut passed = 0.0;
        let mut middles = Vec::with_capacity(values.len());
        for (_, weight) in &tallies {
            let mass = (weight / total_weight + 1.0 / values.len() as f64) / 2.0;
            middles.push(passed + mass / 2.0);
            passed += mass;
        }
        let value_at = |step: usize| {
            let share = step as f64 / MOST_RAMPS as f64;
            let place = middles.partition_point(|&middle| middle < share);
            values.get(place).or(values.last()).copied().unwrap_or(0.0)
        };
        Self {
            steps: (0..=MOST_RAMPS).map(value_at).collect(),
            values: (values.len() <= MOST_VALUES).then_some(values),
        }
    }

    /// At least two. A constant column has its value twice, and so a ramp that is always 0.
    pub(super) fn knots(&self, resolution: Resolution) -> Vec<f64> {
        let mut knots = match &self.values {
            Some(values) if (1..=resolution.values).contains(&values.len()) => values.clone(),
            _ => {
                let kept = self.steps.iter().step_by(MOST_RAMPS / resolution.ramps);
                kept.copied().collect()
            }
        };
        knots.dedup();
        if let [only] = knots[..] {
            knots.push(only);
        }
        knots
    }
}
