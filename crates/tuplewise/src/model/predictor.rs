//! What a fitted θ does to a row, in the file's own units.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tuplewise_io::Table;

use crate::{
    error::{Error, require_memory},
    inference::{Calibration, Hazard},
    linalg::{add_scaled, dot, vectorized},
    preprocess::{Binding, Encoder, Expander},
    task::Output,
};

/// The rows that a thread takes at a time.
const ROWS_PER_PART: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Predictor {
    Score {
        coefficients: Vec<f64>,
        /// The basis that gives the features, unless the encoder does.
        #[serde(default, rename = "basis", skip_serializing_if = "Option::is_none")]
        expansion: Option<Box<Expansion>>,
        calibration: Option<Calibration>,
        /// For survival without groups.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hazard: Option<Hazard>,
        /// Each feature's training mean, unless the features are sparse indices.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        means: Option<Vec<f64>>,
    },
    Transform {
        /// The rows of L, where the metric is LᵀL, the longest first.
        components: Vec<Vec<f64>>,
        /// What scaled each feature in training, for the Euclidean baseline.
        factors: Vec<f64>,
    },
}

/// An additive or a radial basis, as a score keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expansion {
    #[serde(flatten)]
    pub(crate) expander: Expander,
    /// For each column, its [mean share](super::Attribution::baselines) of the bumps.
    pub(crate) baselines: Vec<f64>,
}

impl Predictor {
    pub(super) fn expansion(&self) -> Option<&Expansion> {
        match self {
            Self::Score { expansion, .. } => expansion.as_deref(),
            Self::Transform { .. } => None,
        }
    }

    pub(super) fn expander(&self) -> Option<&Expander> {
        Some(&self.expansion()?.expander)
    }

    /// The weights of each output.
    pub(crate) fn weights(&self) -> &[Vec<f64>] {
        match self {
            Self::Score { coefficients, .. } => std::slice::from_ref(coefficients),
            Self::Transform { components, .. } => components,
        }
    }

    pub(super) fn calibration(&self) -> Option<Calibration> {
        match self {
            Self::Score { calibration, .. } => *calibration,
            Self::Transform { .. } => None,
        }
    }

    pub(super) fn hazard(&self) -> Option<&Hazard> {
        match self {
            Self::Score { hazard, .. } => hazard.as_ref(),
            Self::Transform { .. } => None,
        }
    }

    pub(super) fn means(&self) -> Option<&[f64]> {
        match self {
            Self::Score { means, .. } => means.as_deref(),
            Self::Transform { .. } => None,
        }
    }

    /// Whether a predictor read from a file gives this output from an encoder's columns.
    pub(super) fn is_sound(&self, output: Output, encoder: &Encoder) -> bool {
        let suits = |expansion: &Expansion| {
            expansion.expander.is_sound(encoder)
                && expansion.baselines.len() == encoder.cells()
                && self.means().is_some()
        };
        if !self.expansion().is_none_or(suits) {
            return false;
        }
        let features = self
            .expander()
            .map_or(encoder.features(), Expander::features);
        let is_whole = match self {
            Self::Score { .. } => output == Output::Score,
            Self::Transform {
                factors,
                components,
            } => output == Output::Transform && factors.len() == features && !components.is_empty(),
        };
        is_whole
            && self.hazard().is_none_or(Hazard::is_sound)
            && self.means().is_none_or(|means| means.len() == features)
            && self
                .weights()
                .iter()
                .all(|weights| weights.len() == features)
    }

    /// The outputs, one row after another.
    pub(super) fn apply(&self, table: &Table, binding: &Binding) -> Result<Vec<f64>, Error> {
        let width = self.weights().len();
        require_memory(size_of::<f64>() * table.rows() * width, table.rows(), width)?;
        let mut values = vec![0.0; table.rows() * width];
        match self.expander() {
            Some(expander) => self.write_expanded(expander, table, binding, &mut values),
            None => self.write_linear(table, binding, &mut values),
        }
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(Error::Limit(format!(
                "{}: the values are so large that the output overflows",
                table.place(at / width)
            ))),
            None => Ok(values),
        }
    }

    fn write_linear(&self, table: &Table, binding: &Binding, values: &mut [f64]) {
        let width = self.weights().len();
        let of_feature =
            |feature: usize| self.weights().iter().map(move |weights| weights[feature]);
        let by_feature: Vec<f64> = (0..binding.features).flat_map(of_feature).collect();
        let parts = values.par_chunks_mut(ROWS_PER_PART * width).enumerate();
        parts.for_each(|(part, values)| {
            let rows = table.iter(part * ROWS_PER_PART..table.rows());
            for (outputs, row) in values.chunks_exact_mut(width).zip(rows) {
                match outputs {
                    [score] => {
                        binding.for_each(row, |feature, x| *score += x * by_feature[feature])
                    }
                    _ => vectorized!(binding.for_each(row, |feature, x| {
                        add_scaled(outputs, x, &by_feature[feature * width..][..width]);
                    })),
                }
            }
        });
    }

    fn write_expanded(
        &self,
        expander: &Expander,
        table: &Table,
        binding: &Binding,
        scores: &mut [f64],
    ) {
        let parts = scores.par_chunks_mut(ROWS_PER_PART).enumerate();
        parts.for_each(|(part, scores)| {
            let mut cells = vec![0.0; binding.cells];
            let mut features = vec![0.0; expander.features()];
            let rows = table.iter(part * ROWS_PER_PART..table.rows());
            for (score, row) in scores.iter_mut().zip(rows) {
                binding.write_cells(row, &mut cells);
                expander.write(&cells, &mut features);
                *score = dot(&features, &self.weights()[0]);
            }
        });
    }
}
