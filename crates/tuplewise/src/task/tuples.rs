//! Each task as a tuple space and a kernel.

use std::sync::Arc;

use nalgebra::DMatrix;
use tuplewise_core::{
    ClassTriplets, Constraint, DenseRows, NeighbourTriplets, Neighbourhood, OrderedPairs, Standing,
    Stream, TupleSpace, pack_symmetric,
};

use crate::{
    Error, Labels, MAX_METRIC_FEATURES, ObjectiveOptions, Precision, Table, Task, Triplets,
    features::{Edges, Features, transform},
    neighbours,
    preprocess::{Binding, Scaling, leading_directions},
    sums::PairSums,
};

/// Sparse data with more features than this are stored as sparse rows.
const DENSE_FEATURES: usize = 256;
/// A metric on more features than this is learned on that many principal components.
const METRIC_FEATURES: usize = 50;
/// Exact sums over all class triplets visit every ordered pair of rows, up to this many.
const MAX_EDGES: usize = 1 << 20;

/// Past it the objective is estimated on this many triplets, always the same ones.
pub(crate) const SAMPLED_TUPLES: usize = 100_000;

/// The scaled rows.
#[derive(Clone)]
pub(crate) enum Design {
    Scores(Arc<dyn Features>),
    Metric {
        points: Arc<DenseRows<f64>>,
        /// The principal directions, as columns, if the points are their coordinates.
        basis: Option<Arc<DMatrix<f64>>>,
    },
}

/// The tuples among some rows.
pub(crate) struct Tuples {
    pub(crate) space: Arc<dyn TupleSpace + Send>,
    /// Each tuple's margin is θ times the difference of two of these rows.
    pub(crate) features: Arc<dyn Features>,
    /// `None` if exact sums cost too much. The rows are then those of [`SAMPLED_TUPLES`] pairs.
    pub(crate) sums: Option<PairSums>,
}

impl Design {
    pub(crate) fn new(
        task: Task,
        table: Table,
        binding: &Binding,
        scaling: &Scaling,
        options: &ObjectiveOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let features = binding.features;
        if task != Task::Metric {
            if options.triplets != Triplets::default() {
                return Err(Error::option("triplets", "applies only to --task metric"));
            }
            return Ok(Self::Scores(match options.precision {
                _ if scaling.is_sparse && features > DENSE_FEATURES => {
                    Arc::new(scaling.sparse(&table, binding)?)
                }
                Precision::Double => Arc::new(scaling.dense::<f64>(table, binding)?),
                Precision::Single => Arc::new(scaling.dense::<f32>(table, binding)?),
            }));
        }
        if options.radius.is_some() {
            return Err(Error::option(
                "radius",
                "does not apply to a metric, which is kept positive semi-definite",
            ));
        }
        if features > MAX_METRIC_FEATURES {
            return Err(Error::Limit(format!(
                "a metric takes up to {MAX_METRIC_FEATURES} features, and {} has {features}",
                table.name()
            )));
        }
        let points = scaling.dense(table, binding)?;
        if features <= METRIC_FEATURES {
            return Ok(Self::Metric {
                points: Arc::new(points),
                basis: None,
            });
        }
        notes.push(format!("the metric is learned, and certified, on the {METRIC_FEATURES} leading principal components of the {features} features"));
        let basis = leading_directions(&points, METRIC_FEATURES);
        Ok(Self::Metric {
            points: Arc::new(transform(&points, &basis.transpose())?),
            basis: Some(Arc::new(basis)),
        })
    }

    /// Whether evaluating the task needs the training rows.
    pub(crate) fn needs_reference(task: Task) -> bool {
        task == Task::Metric
    }

    /// About what a fit needs for each row, besides its features.
    pub(crate) fn bytes_per_row(task: Task) -> usize {
        if task == Task::Metric { 2_500 } else { 200 }
    }

    /// The same features for other rows.
    pub(crate) fn like(
        &self,
        table: Table,
        binding: &Binding,
        scaling: &Scaling,
    ) -> Result<Self, Error> {
        Ok(match self {
            Self::Scores(features) if features.is_sparse() => {
                Self::Scores(Arc::new(scaling.sparse(&table, binding)?))
            }
            Self::Scores(_) => Self::Scores(Arc::new(scaling.dense::<f64>(table, binding)?)),
            Self::Metric { basis, .. } => {
                let mut points = scaling.dense(table, binding)?;
                if let Some(basis) = basis {
                    points = transform(&points, &basis.transpose())?;
                }
                Self::Metric {
                    points: Arc::new(points),
                    basis: basis.clone(),
                }
            }
        })
    }

    pub(crate) fn constraint(&self, radius: Option<f64>) -> Constraint {
        match self {
            Self::Scores(_) => radius.map_or(Constraint::None, Constraint::Ball),
            Self::Metric { .. } => Constraint::PositiveSemidefinite,
        }
    }

    /// θ_1: a zero score, or the Euclidean distance.
    pub(crate) fn start(&self) -> Vec<f64> {
        match self {
            Self::Scores(features) => vec![0.0; features.dimension()],
            Self::Metric { points, .. } => {
                pack_symmetric(&DMatrix::identity(points.features(), points.features()))
            }
        }
    }

    pub(crate) fn tuples(
        &self,
        labels: &Labels,
        rows: &[usize],
        triplets: Triplets,
    ) -> Result<Tuples, Error> {
        let points = match self {
            Self::Scores(features) => {
                let pairs = Arc::new(labels.pairs(rows.iter().copied())?);
                return Ok(Tuples {
                    space: pairs.clone(),
                    features: features.clone(),
                    sums: Some(PairSums::new(pairs)),
                });
            }
            Self::Metric { points, .. } => points,
        };
        let class = |row: usize| labels.values[row] as usize;
        let (space, (features, sums)): (Arc<dyn TupleSpace + Send>, _) = match triplets {
            Triplets::Neighbours => {
                let lists = neighbours::neighbourhoods(points, rows, class);
                let edges = as_pairs(points, &lists)?;
                (Arc::new(NeighbourTriplets::new(lists)?), edges)
            }
            Triplets::All => {
                let whole = |&anchor: &usize| {
                    let others = rows.iter().filter(|&&row| row != anchor);
                    let (near, far) = others.partition(|&&row| class(row) == class(anchor));
                    Neighbourhood::new(anchor, near, far)
                };
                let space = ClassTriplets::new(rows.iter().map(|&row| (row, class(row))))?;
                let edges = if rows.len().pow(2) <= MAX_EDGES {
                    as_pairs(points, &rows.iter().map(whole).collect::<Vec<_>>())?
                } else {
                    let mut sample = vec![0; 3 * SAMPLED_TUPLES];
                    space.draw(&mut Stream::numbered(0, u64::MAX - 2), &mut sample);
                    let ends = sample
                        .chunks_exact(3)
                        .flat_map(|t| [[t[0], t[2]], [t[0], t[1]]]);
                    (Edges::new(points.clone(), ends.collect()), None)
                };
                (Arc::new(space), edges)
            }
        };
        Ok(Tuples {
            space,
            features: Arc::new(features),
            sums,
        })
    }
}

/// A triplet is a pair of edges from one anchor, in which the far edge should be the longer.
fn as_pairs(
    points: &Arc<DenseRows<f64>>,
    lists: &[Neighbourhood],
) -> Result<(Edges, Option<PairSums>), Error> {
    let (mut ends, mut standings) = (Vec::new(), Vec::new());
    for Neighbourhood {
        anchor, near, far, ..
    } in lists
    {
        for (grade, others) in [(0.0, near), (1.0, far)] {
            for &other in others {
                standings.push(Standing::graded(ends.len(), grade).in_group(*anchor));
                ends.push([*anchor, other]);
            }
        }
    }
    let pairs = (!lists.is_empty())
        .then(|| OrderedPairs::new(standings))
        .transpose()?;
    Ok((
        Edges::new(points.clone(), ends),
        pairs.map(|pairs| PairSums::new(Arc::new(pairs))),
    ))
}
