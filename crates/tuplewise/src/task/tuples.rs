//! The pairs or the triplets among some rows.

use std::sync::Arc;

use tuplewise_core::{
    ClassTriplets, DenseRows, NeighbourTriplets, Neighbourhood, OrderedPairs, Standing, Stream,
    TupleSpace,
};

use super::{edges::Edges, neighbourhoods::neighbourhoods};
use crate::{
    choice::choices,
    data::{Features, Outcomes},
    error::Error,
};

/// Exact sums over all class triplets visit every ordered pair of rows, which limits the rows.
pub(crate) const MAX_ROWS_FOR_ALL_TRIPLETS: usize = 1024;
/// Where exact sums cost too much, the objective is estimated on this many tuples, always the same.
pub(crate) const SAMPLED_TUPLES: usize = 100_000;
/// The stream that draws them.
pub(crate) const SAMPLE_STREAM: u64 = u64::MAX - 2;

/// Which triplets a metric learns from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Triplets {
    /// Each row with its 3 nearest classmates and its 10 nearest others.
    #[default]
    Neighbours,
    /// Each row with every classmate and every other row, as in the paper.
    All,
}

choices!(Triplets {
    Neighbours: "neighbours",
    All: "all",
});

pub(crate) struct Tuples {
    /// What SGD draws from.
    pub(crate) space: Arc<dyn TupleSpace + Send>,
    /// Each tuple's margin is θ times the difference of two of these rows.
    pub(crate) features: Arc<dyn Features>,
    /// Those two rows, for every tuple. `None` if they are too many. The rows are then those of
    /// [`SAMPLED_TUPLES`] tuples, two after two.
    pub(crate) pairs: Option<Arc<OrderedPairs>>,
}

impl Tuples {
    pub(super) fn pairs(
        features: &Arc<dyn Features>,
        outcomes: &Outcomes,
        rows: &[usize],
    ) -> Result<Self, Error> {
        let pairs = Arc::new(outcomes.pairs(rows.iter().copied())?);
        Ok(Self {
            space: pairs.clone(),
            features: features.clone(),
            pairs: Some(pairs),
        })
    }

    pub(super) fn triplets(
        points: &Arc<DenseRows<f64>>,
        outcomes: &Outcomes,
        rows: &[usize],
        which: Triplets,
    ) -> Result<Self, Error> {
        let class = |row: usize| outcomes.values[row] as usize;
        match which {
            Triplets::Neighbours => {
                let lists = neighbourhoods(points, rows, class);
                let (edges, pairs) = as_pairs_of_edges(points, &lists)?;
                Ok(Self::of_edges(
                    NeighbourTriplets::new(lists)?,
                    edges,
                    Some(pairs),
                ))
            }
            Triplets::All => {
                let space = ClassTriplets::new(rows.iter().map(|&row| (row, class(row))))?;
                if rows.len() > MAX_ROWS_FOR_ALL_TRIPLETS {
                    let edges = sampled_edges(points, &space);
                    return Ok(Self::of_edges(space, edges, None));
                }
                let (edges, pairs) = as_pairs_of_edges(points, &whole_neighbourhoods(rows, class))?;
                Ok(Self::of_edges(space, edges, Some(pairs)))
            }
        }
    }

    fn of_edges(
        space: impl TupleSpace + Send + 'static,
        edges: Edges,
        pairs: Option<OrderedPairs>,
    ) -> Self {
        Self {
            space: Arc::new(space),
            features: Arc::new(edges),
            pairs: pairs.map(Arc::new),
        }
    }
}

/// Each row with all its classmates and all the others.
fn whole_neighbourhoods(rows: &[usize], class: impl Fn(usize) -> usize) -> Vec<Neighbourhood> {
    let around = |&anchor: &usize| {
        let others = rows.iter().filter(|&&row| row != anchor);
        let (near, far) = others.partition(|&&row| class(row) == class(anchor));
        Neighbourhood::new(anchor, near, far)
    };
    rows.iter().map(around).collect()
}

/// A triplet is a pair of edges from one anchor, in which the far edge should be the longer.
fn as_pairs_of_edges(
    points: &Arc<DenseRows<f64>>,
    lists: &[Neighbourhood],
) -> Result<(Edges, OrderedPairs), Error> {
    let mut ends = Vec::new();
    let mut standings = Vec::new();
    for list in lists {
        for (grade, others) in [(0.0, &list.near), (1.0, &list.far)] {
            for &other in others {
                standings.push(Standing::graded(ends.len(), grade).in_group(list.anchor));
                ends.push([list.anchor, other]);
            }
        }
    }
    Ok((
        Edges::new(points.clone(), ends),
        OrderedPairs::new(standings)?,
    ))
}

/// The far edge, then the near edge, of each sampled triplet.
fn sampled_edges(points: &Arc<DenseRows<f64>>, space: &ClassTriplets) -> Edges {
    let mut sample = vec![0; 3 * SAMPLED_TUPLES];
    space.draw(&mut Stream::numbered(0, SAMPLE_STREAM), &mut sample);
    let (triplets, _) = sample.as_chunks();
    let edges = |&[anchor, near, far]: &[usize; 3]| [[anchor, far], [anchor, near]];
    Edges::new(points.clone(), triplets.iter().flat_map(edges).collect())
}
