//! How each kind of [`Output`] is learned: its pipeline, its rows, its constraint and its start.

use std::sync::Arc;

use tuplewise_core::{Constraint, DenseRows, pack_symmetric, unpack_symmetric};
use tuplewise_io::Table;

use super::{
    definition::Output,
    edges::packed_length,
    labels::Labels,
    neighbourhoods::EDGES_PER_ROW,
    tuples::{Triplets, Tuples},
    wide::better_scale,
};
use crate::{
    choice::Choice,
    data::{Features, Outcomes},
    error::{Error, option_set_to},
    linalg::{DMatrix, positive_root},
    preprocess::{Basis, Binding, Encoded, MAX_BASIS_COLUMNS, Pipeline, Precision, Recipe, Scale},
};

/// The most features for a metric.
pub const MAX_METRIC_FEATURES: usize = 4096;
/// A metric on more features than this is wide. It stays near the Euclidean distance, or else is
/// learned on that many principal components.
const METRIC_DIMENSION: usize = 50;
/// About what the sums need for each thing that has a score: a row, or an edge of a metric.
const BYTES_PER_EDGE_OR_ROW: usize = 200;

/// The options whose meaning depends on the output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DesignOptions {
    pub(crate) scale: Option<Scale>,
    pub(crate) precision: Precision,
    pub(crate) radius: Option<f64>,
    pub(crate) basis: Basis,
    /// Whether a wide metric is to be learned on principal components.
    pub(crate) reduces: bool,
}

impl Output {
    /// The set in which θ is kept.
    pub(crate) fn constraint(self, options: DesignOptions) -> Result<Constraint, Error> {
        match (self, options.radius) {
            (Self::Score, None) => Ok(Constraint::None),
            (Self::Score, Some(radius)) => Ok(Constraint::Ball(radius)),
            (Self::Transform, None) => Ok(Constraint::PositiveSemidefinite),
            (Self::Transform, Some(_)) => {
                let problem = "does not apply to a metric, which is kept positive semi-definite";
                Err(Error::option("radius", problem))
            }
        }
    }

    /// About what a fit needs for each row, besides its features.
    pub(crate) fn bytes_per_row(self) -> usize {
        match self {
            Self::Score => BYTES_PER_EDGE_OR_ROW,
            Self::Transform => EDGES_PER_ROW * BYTES_PER_EDGE_OR_ROW,
        }
    }

    /// Whether its quality is measured by neighbours among the training rows, which must be kept.
    pub(crate) fn needs_reference(self) -> bool {
        self == Self::Transform
    }

    /// Refuses a choice of triplets where there are none.
    pub(crate) fn check_triplets(self, triplets: Triplets) -> Result<(), Error> {
        match self {
            Self::Score if triplets != Triplets::default() => Err(only_for_a_metric("triplets")),
            Self::Score | Self::Transform => Ok(()),
        }
    }

    /// Refuses a basis that does not suit this output, or this many `columns`.
    pub(crate) fn check_basis(self, basis: Basis, columns: usize) -> Result<(), Error> {
        let problem = match (self, basis) {
            (_, Basis::Linear) | (Self::Score, Basis::Auto) => return Ok(()),
            (Self::Score, _) if columns <= MAX_BASIS_COLUMNS => return Ok(()),
            (Self::Score, _) => {
                format!("takes up to {MAX_BASIS_COLUMNS} columns, and there are {columns}")
            }
            (Self::Transform, _) => {
                format!("does not apply to {}", option_set_to("task", "metric"))
            }
        };
        Err(Error::option(
            "basis",
            format!("{} {problem}", basis.name()),
        ))
    }

    /// The coordinates that this many encoded `features` leave a metric.
    pub(crate) fn dimension(self, features: usize, options: DesignOptions) -> usize {
        match self {
            Self::Transform if options.reduces => features.min(METRIC_DIMENSION),
            Self::Score | Self::Transform => features,
        }
    }

    /// Whether the penalty pulls θ to the best multiple of its [start](Design::start).
    pub(crate) fn is_centred(self, features: usize, options: DesignOptions) -> bool {
        self == Self::Transform && self.dimension(features, options) > METRIC_DIMENSION
    }

    /// Refuses to keep more components than a metric's `dimension`.
    pub(crate) fn check_components(
        self,
        kept: Option<usize>,
        dimension: usize,
    ) -> Result<(), Error> {
        match (self, kept) {
            (Self::Score, Some(_)) => Err(only_for_a_metric("components")),
            (Self::Transform, Some(kept)) if kept > dimension => {
                let problem = format!("must be at most {dimension}, the metric's dimension");
                Err(Error::option("components", problem))
            }
            _ => Ok(()),
        }
    }

    /// The scale that is asked for or, for a wide metric, the better one.
    pub(crate) fn scale(
        self,
        training: &Encoded,
        outcomes: &Outcomes,
        options: DesignOptions,
    ) -> Result<Option<Scale>, Error> {
        let features = training.binding.features;
        if self == Self::Transform && features > MAX_METRIC_FEATURES {
            return Err(Error::Limit(format!(
                "a metric takes up to {MAX_METRIC_FEATURES} features, and {} has {features}",
                training.table.name()
            )));
        }
        match options.scale {
            None if self.is_centred(features, options) => {
                better_scale(training, outcomes).map(Some)
            }
            asked => Ok(asked),
        }
    }

    /// Fits the pipeline that this output needs.
    pub(crate) fn pipeline(
        self,
        training: &Encoded,
        outcomes: &Outcomes,
        options: DesignOptions,
        notes: &mut Vec<String>,
    ) -> Result<Pipeline, Error> {
        self.check_basis(options.basis, training.binding.cells)?;
        if options.basis != Basis::Linear {
            return Pipeline::expanding(training, options.basis, outcomes, notes);
        }
        let features = training.binding.features;
        let recipe = Recipe {
            scale: self.scale(training, outcomes, options)?,
            precision: options.precision,
            max_dimension: self.dimension(features, options),
        };
        let pipeline = Pipeline::fit(training, recipe, notes)?;
        if pipeline.is_reduced() {
            notes.push(format!(
                "the metric is learned, and certified, on the {METRIC_DIMENSION} leading \
                 principal components of the {features} features; the default triplets and steps \
                 keep them all"
            ));
        }
        if options.scale.is_none() && pipeline.scale() == Scale::None {
            let note = "the features are not scaled, since the training rows' nearest neighbours \
                are then right more often";
            notes.push(note.into());
        }
        Ok(pipeline)
    }
}

fn only_for_a_metric(option: &'static str) -> Error {
    let metric = option_set_to("task", "metric");
    Error::option(option, format!("applies only to {metric}"))
}

/// The rows that have passed the pipeline, as an output's tuples need them.
#[derive(Clone)]
pub(crate) enum Design {
    Score(Arc<dyn Features>),
    Transform(Arc<DenseRows<f64>>),
}

impl Design {
    pub(crate) fn new(
        output: Output,
        pipeline: &Pipeline,
        table: Table,
        binding: &Binding,
    ) -> Result<Self, Error> {
        Ok(match output {
            Output::Score => Self::Score(pipeline.features(table, binding)?),
            Output::Transform => Self::Transform(Arc::new(pipeline.points(table, binding)?)),
        })
    }

    /// The tuples among `rows`.
    pub(crate) fn tuples(
        &self,
        labels: &Labels,
        rows: &[usize],
        triplets: Triplets,
    ) -> Result<Tuples, Error> {
        match self {
            Self::Score(features) => Tuples::pairs(features, &labels.outcomes, rows),
            Self::Transform(points) => Tuples::triplets(points, &labels.outcomes, rows, triplets),
        }
    }

    /// The length of θ.
    pub(crate) fn dimension(&self) -> usize {
        match self {
            Self::Score(features) => features.dimension(),
            Self::Transform(points) => packed_length(points.features()),
        }
    }

    /// The numbers that a row stores, or a few more.
    pub(crate) fn numbers_per_row(&self) -> f64 {
        match self {
            Self::Score(features) => features.stored_numbers(),
            Self::Transform(points) => points.features() as f64,
        }
    }

    /// The features that some `coordinates` of θ are made of, in order.
    pub(crate) fn features_in(&self, coordinates: &[usize]) -> Vec<usize> {
        let Self::Transform(points) = self else {
            return coordinates.to_vec();
        };
        let mut marks = vec![0.0; self.dimension()];
        coordinates.iter().for_each(|&at| marks[at] = 1.0);
        let marks = unpack_symmetric(&marks);
        let is_marked = |&feature: &usize| marks.row(feature).sum() > 0.0;
        (0..points.features()).filter(is_marked).collect()
    }

    /// θ_1: a zero score, or the Euclidean distance.
    pub(crate) fn start(&self) -> Vec<f64> {
        match self {
            Self::Score(features) => vec![0.0; features.dimension()],
            Self::Transform(points) => {
                pack_symmetric(&DMatrix::identity(points.features(), points.features()))
            }
        }
    }
}

/// Lᵀ, where `theta` is the metric LᵀL. Its longest column is first.
pub(crate) fn root(theta: &[f64]) -> DMatrix<f64> {
    positive_root(&unpack_symmetric(theta))
}

/// The rows of that L, in the file's units.
pub(crate) fn components(pipeline: &Pipeline, theta: &[f64]) -> Vec<Vec<f64>> {
    let root = pipeline.before_reduction(&root(theta));
    let component = |k: usize| {
        let column = root.column(k);
        // An eigenvector's sign is arbitrary, so its largest entry is made positive.
        let sign = column[column.iamax()].signum();
        pipeline.before_scaling((column * sign).as_slice())
    };
    (0..root.ncols()).map(component).collect()
}
