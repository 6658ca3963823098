//! A sample of the training pairs, each of which can be scored under a θ of its own.

use rustc_hash::FxHashMap;
use tuplewise_core::{Loss, OrderedPairs, Stream, TupleSpace};

use crate::data::Features;

/// So many draws give a change in the concordance to about 0.004, and a small change far closer.
const DRAWS: usize = 1 << 14;
/// Any would do. A fixed one gives one fit one estimate.
const SEED: u64 = 0;

/// What is added to the margin of one drawn pair.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pair: usize,
    by: f64,
}

pub(super) struct DrawnPairs {
    /// The row that should score higher, then the other.
    pairs: Vec<[usize; 2]>,
    /// For each row that was drawn, the pairs that it is in.
    of_row: FxHashMap<usize, Vec<usize>>,
}

impl DrawnPairs {
    pub(super) fn of(space: &OrderedPairs) -> Self {
        let mut pairs = vec![[0; 2]; DRAWS];
        space.draw(&mut Stream::new(SEED), pairs.as_flattened_mut());
        let mut of_row = FxHashMap::<usize, Vec<usize>>::default();
        for (pair, rows) in pairs.iter().enumerate() {
            for &row in rows {
                of_row.entry(row).or_default().push(pair);
            }
        }
        Self { pairs, of_row }
    }

    pub(super) fn has(&self, row: usize) -> bool {
        self.of_row.contains_key(&row)
    }

    /// Those that a `step` of θ gives the pairs of one row.
    pub(super) fn shifts_by_step(
        &self,
        row: usize,
        features: &dyn Features,
        step: &[f64],
    ) -> impl Iterator<Item = Shift> {
        let own = self.of_row.get(&row).into_iter().flatten();
        own.map(move |&pair| {
            let mut moves = [0.0; 2];
            features.write_scores(step, &self.pairs[pair], &mut moves);
            let by = moves[0] - moves[1];
            Shift { pair, by }
        })
    }

    /// Those of all the pairs, given the move of each row's score.
    pub(super) fn shifts_by_moves(&self, moves: &[f64]) -> Vec<Shift> {
        let of_pair = |(pair, by)| Shift { pair, by };
        self.differences(moves).enumerate().map(of_pair).collect()
    }

    /// How far the `shifts` lower the concordance of these `scores`, which are by row.
    ///
    /// Where many pairs share one margin near 0, the least shift turns them all. So the concordance
    /// gives up no larger a share of its lead than the smooth `loss` does of its gain. For normal
    /// margins the shares are equal under a large penalty, and the loss's is larger otherwise.
    pub(super) fn fall(&self, scores: &[f64], shifts: &[Shift], loss: Loss) -> f64 {
        let trained: Vec<f64> = self.differences(scores).collect();
        let mut left_out = trained.clone();
        for shift in shifts {
            left_out[shift.pair] += shift.by;
        }
        let share_lost = 1.0 - gain(&left_out, loss) / gain(&trained, loss);
        (lead(&trained) - lead(&left_out)).min(share_lost * lead(&trained))
    }

    fn differences(&self, by_row: &[f64]) -> impl Iterator<Item = f64> {
        let of_pair = |&[upper, lower]: &[usize; 2]| by_row[upper] - by_row[lower];
        self.pairs.iter().map(of_pair)
    }
}

/// How far the total loss is under that of θ = 0.
fn gain(margins: &[f64], loss: Loss) -> f64 {
    let of_pair = |&margin: &f64| loss.value(0.0) - loss.value(margin);
    margins.iter().map(of_pair).sum()
}

/// How far the concordance is over that of θ = 0, which is ½.
fn lead(margins: &[f64]) -> f64 {
    let right = margins.iter().filter(|&&margin| margin > 0.0).count();
    let wrong = margins.iter().filter(|&&margin| margin < 0.0).count();
    0.5 * (right as f64 - wrong as f64) / margins.len() as f64
}
