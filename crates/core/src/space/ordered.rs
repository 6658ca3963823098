//! Pairs in which the first row outranks the second: classes, grades and survival times.

use std::{ops::Range, sync::Arc};

use super::{
    Subsampling, TupleSpace,
    weighting::{ROW_WEIGHTS, Weighting},
};
use crate::{Error, Stream, error::in_range};

/// Where one row stands in an [`OrderedPairs`] space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    row: usize,
    group: usize,
    level: f64,
    leads: bool,
}

impl Standing {
    /// A row that outranks those of a lower `grade`.
    pub fn graded(row: usize, grade: f64) -> Self {
        // Adding 0 turns −0 into 0, which `total_cmp` would tell apart.
        Self {
            row,
            group: 0,
            level: grade + 0.0,
            leads: true,
        }
    }

    /// A row followed until `time`. If that ended in the `event`, it outranks the rows followed
    /// for longer and those censored at the same time. A censored row outranks none.
    pub fn survival(row: usize, time: f64, event: bool) -> Self {
        Self {
            leads: event,
            ..Self::graded(row, -time)
        }
    }

    /// Confines the row's pairs to one group.
    #[must_use]
    pub fn in_group(self, group: usize) -> Self {
        Self { group, ..self }
    }
}

/// Rows of one standing, and all those that they outrank, as positions in [`OrderedPairs::rows`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tier {
    /// The rows that should score higher.
    pub upper: Range<usize>,
    /// The rows before them in their group.
    pub lower: Range<usize>,
}

/// The pairs (i, j) of one group in which row i outranks row j. A draw takes O(log n).
///
/// ```
/// use tuplewise_core::{OrderedPairs, Standing, TupleSpace};
///
/// let grades = [2.0, 0.0, 1.0, 0.0].into_iter().enumerate();
/// let pairs = OrderedPairs::new(grades.map(|(row, grade)| Standing::graded(row, grade)))?;
/// assert_eq!(pairs.count(), 5);
/// # Ok::<(), tuplewise_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OrderedPairs {
    rows: Vec<usize>,
    tiers: Vec<Tier>,
    /// The pairs of the tiers before each one, then of all.
    before: Vec<u128>,
    row_bound: usize,
    weighting: Option<Weighting>,
}

impl OrderedPairs {
    /// The pairs among the given rows.
    ///
    /// # Errors
    /// If a grade or time is not finite, or there is no pair.
    pub fn new(standings: impl IntoIterator<Item = Standing>) -> Result<Self, Error> {
        let mut standings: Vec<Standing> = standings.into_iter().collect();
        for standing in &standings {
            in_range("a grade or time", standing.level, "finite", true)?;
        }
        standings.sort_by(|a, b| {
            a.group
                .cmp(&b.group)
                .then(a.level.total_cmp(&b.level))
                .then(a.leads.cmp(&b.leads))
        });
        let (mut tiers, mut before, mut position) = (Vec::new(), vec![0], 0);
        for group in standings.chunk_by(|a, b| a.group == b.group) {
            let start = position;
            for equals in group.chunk_by(|a, b| (a.level, a.leads) == (b.level, b.leads)) {
                let (lower, upper) = (start..position, position..position + equals.len());
                position = upper.end;
                if equals[0].leads && !lower.is_empty() {
                    before.push(before[tiers.len()] + lower.len() as u128 * upper.len() as u128);
                    tiers.push(Tier { upper, lower });
                }
            }
        }
        if tiers.is_empty() {
            return Err(Error::NoTuples);
        }
        let rows: Vec<usize> = standings.iter().map(|standing| standing.row).collect();
        let row_bound = rows.iter().max().map_or(0, |last| last.saturating_add(1));
        Ok(Self {
            rows,
            tiers,
            before,
            row_bound,
            weighting: None,
        })
    }

    /// The same pairs, each with the product of its rows' `weights`, which are by row number.
    /// A row of weight 0 is in no pair.
    ///
    /// ```
    /// use tuplewise_core::{OrderedPairs, Standing, TupleSpace};
    ///
    /// let grades = [1.0, 0.0, 0.0, 0.0].into_iter().enumerate();
    /// let standings = grades.map(|(row, grade)| Standing::graded(row, grade));
    /// let pairs = OrderedPairs::weighted(standings, [2.0, 1.0, 3.0, 0.0])?;
    /// assert_eq!((pairs.count(), pairs.mass()), (2, 8.0));
    /// # Ok::<(), tuplewise_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless each row has a weight, which is 0 or within [`ROW_WEIGHTS`]; or as [`new`](Self::new).
    pub fn weighted(
        standings: impl IntoIterator<Item = Standing>,
        weights: impl Into<Arc<[f64]>>,
    ) -> Result<Self, Error> {
        let weights = weights.into();
        let mut weighty = Vec::new();
        for standing in standings {
            let &weight = weights.get(standing.row).ok_or(Error::RowOutOfRange {
                row: standing.row,
                rows: weights.len(),
            })?;
            if weight != 0.0 {
                let is_allowed = ROW_WEIGHTS.contains(&weight);
                in_range("a weight", weight, "0, or from 1e-30 to 1e30", is_allowed)?;
                weighty.push(standing);
            }
        }
        let mut pairs = Self::new(weighty)?;
        pairs.weighting = Some(Weighting::new(weights, &pairs.rows, &pairs.tiers));
        Ok(pairs)
    }

    /// The row numbers by group, and from the lowest standing to the highest within each.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The tiers in order. Each pair is in exactly one.
    pub fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    /// The weight of the row at a position in [`rows`](Self::rows).
    #[inline]
    pub fn weight_at(&self, position: usize) -> f64 {
        let weighting = self.weighting.as_ref();
        weighting.map_or(1.0, |weighting| weighting.by_row[self.rows[position]])
    }

    /// The total weight of the upper rows of one of its [`tiers`](Self::tiers), and of the lower
    /// ones.
    pub fn side_weights(&self, tier: &Tier) -> [f64; 2] {
        match &self.weighting {
            Some(weighting) => weighting.sides(tier),
            None => [tier.upper.len() as f64, tier.lower.len() as f64],
        }
    }

    #[inline]
    fn tier_of(&self, index: u128) -> usize {
        self.before.partition_point(|&before| before <= index) - 1
    }

    /// The positions of one pair, where all weigh the same.
    #[inline]
    fn draw_uniformly(&self, stream: &mut Stream) -> [usize; 2] {
        let Tier { upper, lower } = match self.tiers.as_slice() {
            [only] => only,
            tiers => &tiers[self.tier_of(stream.below_wide(self.count()))],
        };
        [upper, lower].map(|side| side.start + stream.below(side.len() as u64) as usize)
    }
}

impl TupleSpace for OrderedPairs {
    fn arity(&self) -> usize {
        2
    }

    fn count(&self) -> u128 {
        self.before[self.tiers.len()]
    }

    fn is_weighted(&self) -> bool {
        self.weighting.is_some()
    }

    fn weight(&self, pair: &[usize]) -> f64 {
        let product = |weighting: &Weighting| weighting.by_row[pair[0]] * weighting.by_row[pair[1]];
        self.weighting.as_ref().map_or(1.0, product)
    }

    fn mass(&self) -> f64 {
        let weighting = self.weighting.as_ref();
        weighting.map_or(self.count() as f64, Weighting::mass)
    }

    fn row_bound(&self) -> usize {
        self.row_bound
    }

    fn nth(&self, index: u128, pair: &mut [usize]) {
        let tier = self.tier_of(index);
        let (Tier { upper, lower }, within) = (&self.tiers[tier], index - self.before[tier]);
        pair[0] = self.rows[upper.start + (within / lower.len() as u128) as usize];
        pair[1] = self.rows[lower.start + (within % lower.len() as u128) as usize];
    }

    fn draw(&self, stream: &mut Stream, pairs: &mut [usize]) {
        // A local copy keeps the generator in registers.
        let mut local = stream.clone();
        let (whole_pairs, _) = pairs.as_chunks_mut();
        match &self.weighting {
            Some(weighting) => whole_pairs.fill_with(|| weighting.draw(&self.tiers, &mut local)),
            None => whole_pairs.fill_with(|| self.draw_uniformly(&mut local)),
        }
        *stream = local;
        // Apart from the draws, these look-ups miss the cache together, not in turn.
        pairs
            .iter_mut()
            .for_each(|place| *place = self.rows[*place]);
    }

    fn for_each(&self, visit: &mut dyn FnMut(&[usize])) {
        for Tier { upper, lower } in &self.tiers {
            for &first in &self.rows[upper.clone()] {
                self.rows[lower.clone()]
                    .iter()
                    .for_each(|&second| visit(&[first, second]));
            }
        }
    }

    fn subsampling(&self) -> Result<&dyn Subsampling, Error> {
        Ok(self)
    }
}

/// One tier is two samples. Otherwise all rows are one sample, whose subsamples hold a varying
/// number of pairs; dividing by its mean keeps the estimate unbiased.
impl Subsampling for OrderedPairs {
    fn sample_sizes(&self) -> Vec<usize> {
        match self.tiers.as_slice() {
            [only] => vec![only.upper.len(), only.lower.len()],
            _ => vec![self.rows.len()],
        }
    }

    fn tuples_within(&self, size: usize) -> f64 {
        let (m, n) = (size as f64, self.rows.len() as f64);
        match self.tiers.len() {
            1 => m * m,
            _ => self.count() as f64 * (m * (m - 1.0)) / (n * (n - 1.0)),
        }
    }

    fn has_fixed_count(&self) -> bool {
        self.tiers.len() == 1
    }

    fn append_within(&self, picks: &[usize], size: usize, pairs: &mut Vec<usize>) {
        let mut join = |first: usize, seconds: &[usize], offset: usize| {
            pairs.extend(
                seconds
                    .iter()
                    .flat_map(|j| [self.rows[first], self.rows[offset + j]]),
            );
        };
        if let [Tier { upper, lower }] = self.tiers.as_slice() {
            let (firsts, seconds) = picks.split_at(size);
            return firsts
                .iter()
                .for_each(|i| join(upper.start + i, seconds, lower.start));
        }
        for &first in picks {
            let tier = self
                .tiers
                .get(self.tiers.partition_point(|tier| tier.upper.end <= first));
            if let Some(Tier { lower, .. }) = tier.filter(|tier| tier.upper.contains(&first)) {
                let [from, to] =
                    [lower.start, lower.end].map(|at| picks.partition_point(|&j| j < at));
                join(first, &picks[from..to], 0);
            }
        }
    }
}
