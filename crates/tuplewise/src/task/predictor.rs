//! What a fitted θ does to a row, in the file's own units.

use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tuplewise_core::unpack_symmetric;

use super::Design;
use crate::{
    Calibration, Error, Labels, Table, Task,
    error::require_memory,
    numeric::add_scaled,
    preprocess::{Binding, Scaling},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Predictor {
    Score {
        coefficients: Vec<f64>,
        calibration: Option<Calibration>,
    },
    Transform {
        /// The rows of L, where the metric is LᵀL, the longest first.
        components: Vec<Vec<f64>>,
        /// What scaled each feature in training, for the Euclidean baseline.
        factors: Vec<f64>,
    },
}

impl Predictor {
    pub(crate) fn new(
        design: &Design,
        scaling: &Scaling,
        theta: &[f64],
        kept: Option<usize>,
    ) -> Self {
        let unscaled = |weights: &[f64]| {
            weights
                .iter()
                .zip(&scaling.factors)
                .map(|(w, factor)| w * factor)
                .collect()
        };
        let Design::Metric { basis, .. } = design else {
            return Self::Score {
                coefficients: unscaled(theta),
                calibration: None,
            };
        };
        let eigen = unpack_symmetric(theta).symmetric_eigen();
        let directions: DMatrix<f64> = basis.as_ref().map_or(eigen.eigenvectors.clone(), |basis| {
            &**basis * &eigen.eigenvectors
        });
        let mut order: Vec<usize> = (0..directions.ncols()).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let component = |&k: &usize| {
            let direction = directions.column(k);
            // An eigenvector's sign is arbitrary, so its largest entry is made positive.
            let length = eigen.eigenvalues[k]
                .max(0.0)
                .sqrt()
                .copysign(direction[direction.iamax()]);
            unscaled((direction * length).as_slice())
        };
        let components = order
            .iter()
            .take(kept.unwrap_or(usize::MAX))
            .map(component)
            .collect();
        Self::Transform {
            components,
            factors: scaling.factors.clone(),
        }
    }

    /// Refuses a number of components that the design cannot give.
    pub(crate) fn check_components(design: &Design, kept: Option<usize>) -> Result<(), Error> {
        match (design, kept) {
            (Design::Scores(_), Some(_)) => {
                Err(Error::option("components", "applies only to --task metric"))
            }
            (Design::Metric { points, .. }, Some(kept)) if kept > points.features() => {
                Err(Error::option(
                    "components",
                    format!(
                        "must be at most {}, the metric's dimension",
                        points.features()
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Fits the probabilities of an AUC model to its training scores, which lack `offset`.
    pub(crate) fn calibrate(&mut self, labels: &Labels, scores: &[f64], offset: f64) {
        if let (Self::Score { calibration, .. }, Task::Auc) = (self, labels.task()) {
            *calibration = Some(Calibration::fit(scores, &labels.values).shifted(offset));
        }
    }

    /// The weights of each output.
    pub(crate) fn outputs(&self) -> &[Vec<f64>] {
        match self {
            Self::Score { coefficients, .. } => std::slice::from_ref(coefficients),
            Self::Transform { components, .. } => components,
        }
    }

    /// Whether a predictor read from a file suits its task and features.
    pub(crate) fn is_sound(&self, task: Task, features: usize) -> bool {
        let suits = match self {
            Self::Score { .. } => task != Task::Metric,
            Self::Transform {
                factors,
                components,
            } => task == Task::Metric && factors.len() == features && !components.is_empty(),
        };
        suits
            && self
                .outputs()
                .iter()
                .all(|weights| weights.len() == features)
    }

    /// The outputs, one row after another.
    pub(crate) fn apply(&self, table: &Table, binding: &Binding) -> Result<Vec<f64>, Error> {
        const PART: usize = 4096;
        let width = self.outputs().len();
        let by_feature: Vec<f64> = (0..binding.features)
            .flat_map(|k| self.outputs().iter().map(move |weights| weights[k]))
            .collect();
        require_memory(8 * table.rows() * width, table.rows(), width)?;
        let mut values = vec![0.0; table.rows() * width];
        values
            .par_chunks_mut(PART * width)
            .enumerate()
            .for_each(|(part, values)| {
                for (out, row) in values
                    .chunks_exact_mut(width)
                    .zip(table.iter(part * PART..table.rows()))
                {
                    match out {
                        [score] => binding.for_each(row, |k, x| *score += x * by_feature[k]),
                        _ => binding.for_each(row, |k, x| {
                            add_scaled(out, x, &by_feature[k * width..][..width])
                        }),
                    }
                }
            });
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(Error::Limit(format!(
                "{}: the values are so large that the output overflows",
                table.place(at / width)
            ))),
            None => Ok(values),
        }
    }
}
