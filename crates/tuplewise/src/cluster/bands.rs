//! Which rows must share a shard, so that deposits can stand for all the others.
//!
//! The ranks are cut into bands. A band is one rank, whose rows form no pair and may be anywhere, or
//! else a range of ranks, whose rows are all in one shard. So a pair across two shards is across two
//! bands, and the bands alone say which of its rows is the upper one.

use serde::{Deserialize, Serialize};

use crate::data::Rank;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Bands {
    /// Each of these ranks is a band, and there is no other. No row moves.
    Few(Vec<Rank>),
    /// Each of these ranks is a band, and so is each range between two. Shard k has the ranks from
    /// edge k − 1 to edge k, so one that is many edges is spread over as many shards.
    Ranges(Vec<Rank>),
    /// Each group goes to one of this many shards, and no pair is across two.
    Groups(usize),
}

/// The `edges` under a value, and those that are not over it. Their sum numbers the value's band.
pub(super) fn among<T: PartialOrd>(edges: &[T], value: &T) -> [usize; 2] {
    let under = edges.partition_point(|edge| edge < value);
    let equal = edges[under..].partition_point(|edge| edge <= value);
    [under, under + equal]
}

impl Bands {
    /// This many ranges with about equal rows, from some ranks that each stand for so many.
    pub(super) fn of_ranges(mut ranks: Vec<(Rank, f64)>, shards: usize) -> Self {
        ranks.sort_by_key(|&(rank, _)| rank);
        let rows_of_a_shard = ranks.iter().map(|(_, rows)| rows).sum::<f64>() / shards as f64;
        let mut edges = Vec::new();
        let mut passed = 0.0;
        for (rank, rows) in ranks {
            passed += rows;
            let filled = (passed / rows_of_a_shard) as usize;
            edges.resize(filled.min(shards - 1), rank);
        }
        Self::Ranges(edges)
    }

    /// The shards into which the rows are shuffled, if they are.
    pub(super) fn shuffled_into(&self) -> Option<usize> {
        let shards = match self {
            Self::Few(_) => return None,
            Self::Ranges(edges) => edges.len() + 1,
            Self::Groups(shards) => *shards,
        };
        (shards > 1).then_some(shards)
    }

    /// That of a row with this `rank`. `key` is its group's, or else its number.
    pub(super) fn shard(&self, rank: Rank, key: usize) -> usize {
        match self {
            Self::Few(_) => 0,
            Self::Ranges(edges) => {
                let [first, last] = among(edges, &rank);
                first + key % (last - first + 1)
            }
            Self::Groups(shards) => key % shards,
        }
    }

    fn edges(&self) -> &[Rank] {
        match self {
            Self::Few(edges) | Self::Ranges(edges) => edges,
            Self::Groups(_) => &[],
        }
    }

    /// A higher rank has the same band or a higher one.
    pub(super) fn band(&self, rank: Rank) -> usize {
        among(self.edges(), &rank).iter().sum()
    }

    /// The most that there can be.
    pub(super) fn count(&self) -> usize {
        2 * self.edges().len() + 1
    }

    pub(super) fn have_pairs_across_shards(&self) -> bool {
        !matches!(self, Self::Groups(_))
    }

    /// Whether no shard has a band over one of a later shard's.
    pub(super) fn follow_the_shards(&self) -> bool {
        matches!(self, Self::Ranges(_))
    }
}
