//! The fitted steps from a table to the rows that SGD reads, and the way back to the file's units.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tuplewise_core::DenseRows;
use tuplewise_io::{Table, ndarray::ArrayView2};

use super::{
    basis::{Expanded, Expander},
    binding::Binding,
    coded::Coded,
    conversion::{cells, stored_cells},
    encoded::Encoded,
    encoder::Encoder,
    extent::Extent,
    moments::Moments,
    options::{Basis, Precision, Scale},
    outliers,
    reduction::Reduction,
    scaling::{SPARSE_SHARE, Scaling},
};
use crate::{
    choice,
    data::{Features, Outcomes, Part},
    error::{Error, option_set_to},
    linalg::{DMatrix, dot},
};

/// Sparse data with more features than this are stored as sparse rows.
const DENSE_FEATURES: usize = 256;

/// What a pipeline is to do after encoding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub(crate) scale: Option<Scale>,
    pub(crate) precision: Precision,
    /// If there are more features than this, that many principal components take their place.
    pub(crate) max_dimension: usize,
}

/// Encode, perhaps expand, scale, and perhaps reduce.
///
/// Every step learns from the training rows alone, and is then applied unchanged to any others.
/// The encoder is fitted by [`Encoded`], since it must check a data set's cells before any fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pipeline {
    encoder: Encoder,
    expander: Option<Arc<Expander>>,
    scaling: Scaling,
    /// Only a metric has one, and no metric is sent to a cluster.
    #[serde(skip)]
    reduction: Option<Reduction>,
    #[serde(with = "choice")]
    precision: Precision,
}

impl Pipeline {
    pub(crate) fn fit(
        training: &Encoded,
        recipe: Recipe,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let Encoded { table, binding, .. } = training;
        let moments = Moments::of_features(table, binding, &training.weights);
        let scaling = Scaling::of(&moments, recipe.scale)?;
        notes.extend(outliers::notes(training, &moments, scaling.is_sparse));
        let mut pipeline = Self::linear(training.encoder.clone(), scaling, recipe, notes);
        if binding.features > recipe.max_dimension {
            let points = pipeline.scaling.dense(table.clone(), binding)?;
            pipeline.reduction = Some(Reduction::fit(&points, recipe.max_dimension));
        }
        Ok(pipeline)
    }

    /// The same without a reduction, from the `extents` of the `encoder`'s columns.
    pub(crate) fn of_extents(
        encoder: Encoder,
        extents: &[Extent],
        recipe: Recipe,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let scaling = Scaling::of(&encoder.moments(extents), recipe.scale)?;
        Ok(Self::linear(encoder, scaling, recipe, notes))
    }

    fn linear(
        mut encoder: Encoder,
        scaling: Scaling,
        recipe: Recipe,
        notes: &mut Vec<String>,
    ) -> Self {
        // That sparse indices are scaled so is no surprise.
        if recipe.scale.is_none() && scaling.is_sparse && !encoder.is_of_indices() {
            notes.push(format!(
                "under {}% of the encoded values are non-zero, so every column is scaled by its \
                 largest size; {} scales each by its deviation",
                100.0 * SPARSE_SHARE,
                option_set_to("scale", "standard")
            ));
        }
        encoder.set_means(&scaling.means);
        Self {
            encoder,
            expander: None,
            scaling,
            reduction: None,
            precision: recipe.precision,
        }
    }

    /// One with an additive or a radial `basis`.
    pub(crate) fn expanding(
        training: &Encoded,
        basis: Basis,
        outcomes: &Outcomes,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let Encoded {
            table,
            binding,
            weights,
            ..
        } = training;
        let cells = cells(table.clone(), binding)?;
        let mut encoder = training.encoder.clone();
        let extents = Extent::of_columns(&encoder, &cells, weights);
        encoder.learn_means(&extents);

        let mut fit = |cells: &DenseRows<f64>, outcomes: &Outcomes| {
            Expander::fit(basis, &encoder, &extents, cells, outcomes, notes)
        };
        let expander = match Part::of(outcomes) {
            Some(part) => {
                let values = part.rows.iter().flat_map(|&row| cells.row(row));
                let cells = stored_cells(values, (part.rows.len(), binding.cells))?;
                fit(&cells, &part.outcomes)?
            }
            None => fit(&cells, outcomes)?,
        };
        let moments = expander.moments(&cells, weights, weights.total(cells.rows()));
        Ok(Self::expanded(encoder, expander, &moments))
    }

    /// The same, given the `expander` and the [`moments`](Expander::moments) of its features.
    pub(crate) fn expanded(mut encoder: Encoder, expander: Expander, moments: &[f64]) -> Self {
        encoder.has_every_level = true;
        Self {
            encoder,
            scaling: expander.scaling(moments),
            expander: Some(Arc::new(expander)),
            reduction: None,
            precision: Precision::Double,
        }
    }

    /// The same steps, but a value far outside its feature's training range is pulled in.
    pub(crate) fn clamping(&self) -> Self {
        let mut pipeline = self.clone();
        pipeline.scaling.is_clamping = true;
        pipeline
    }

    /// Applies every step, and stores the rows in the cheapest form. The table is freed meanwhile.
    pub(crate) fn features(
        &self,
        table: Table,
        binding: &Binding,
    ) -> Result<Arc<dyn Features>, Error> {
        if let Some(expander) = &self.expander {
            let rows = Expanded::new(
                cells(table, binding)?,
                expander.clone(),
                self.scaling.clone(),
            );
            return Ok(Arc::new(rows));
        }
        if self.keeps_sparse() {
            return Ok(Arc::new(self.scaling.sparse(&table, binding)?));
        }
        if Coded::is_worthwhile(table.rows(), binding) && self.reduction.is_none() {
            let cells = cells(table, binding)?;
            let rows = Coded::new(cells, binding.clone(), self.scaling.clone(), self.precision);
            return Ok(Arc::new(rows));
        }
        if self.precision == Precision::Single && self.reduction.is_none() {
            return Ok(Arc::new(self.scaling.dense::<f32>(table, binding)?));
        }
        Ok(Arc::new(self.points(table, binding)?))
    }

    /// The same for rows that are given as their encoder's [cells](Encoder::cells_of).
    pub(crate) fn features_of_cells(
        &self,
        cells: ArrayView2<'_, f64>,
    ) -> Result<Arc<dyn Features>, Error> {
        let table = self.encoder.table_of_cells(cells)?;
        let binding = self.encoder.binding_of_cells(&table)?;
        self.features(table, &binding)
    }

    /// Applies every step, and stores the rows as dense points. The table is freed meanwhile.
    pub(crate) fn points(&self, table: Table, binding: &Binding) -> Result<DenseRows<f64>, Error> {
        let points = self.scaling.dense(table, binding)?;
        match &self.reduction {
            Some(reduction) => reduction.apply(&points),
            None => Ok(points),
        }
    }

    fn keeps_sparse(&self) -> bool {
        self.scaling.is_sparse
            && self.scaling.factors.len() > DENSE_FEATURES
            && self.reduction.is_none()
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    pub(crate) fn expander(&self) -> Option<&Expander> {
        self.expander.as_deref()
    }

    /// Those of the features that are scaled.
    pub(crate) fn feature_names(&self) -> Vec<String> {
        match &self.expander {
            Some(expander) => expander.feature_names(&self.encoder),
            None => self.encoder.feature_names(),
        }
    }

    pub(crate) fn scale(&self) -> Scale {
        self.scaling.scale
    }

    /// Each feature's mean over the training rows.
    pub(crate) fn means(&self) -> &[f64] {
        &self.scaling.means
    }

    /// What each feature is multiplied by.
    pub(crate) fn factors(&self) -> &[f64] {
        &self.scaling.factors
    }

    pub(crate) fn is_reduced(&self) -> bool {
        self.reduction.is_some()
    }

    /// Columns of weights on the pipeline's output, as weights on the scaled features.
    pub(crate) fn before_reduction(&self, weights: &DMatrix<f64>) -> DMatrix<f64> {
        match &self.reduction {
            Some(reduction) => &reduction.directions * weights,
            None => weights.clone(),
        }
    }

    /// Weights on the scaled features, as weights on the unscaled ones.
    pub(crate) fn before_scaling(&self, weights: &[f64]) -> Vec<f64> {
        let scaled = weights.iter().zip(self.factors());
        scaled.map(|(weight, factor)| weight * factor).collect()
    }

    /// What centring takes off each score of the [`features`](Self::features), for `coefficients`
    /// in the file's units.
    pub(crate) fn score_offset(&self, coefficients: &[f64]) -> f64 {
        if self.keeps_sparse() {
            0.0
        } else {
            dot(coefficients, &self.scaling.means)
        }
    }
}
