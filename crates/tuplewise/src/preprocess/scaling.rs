//! The pipeline's second step: each feature's centre and scale.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tuplewise_core::{DenseRows, Element, SparseRows};
use tuplewise_io::{Row, Table};

use super::{binding::Binding, conversion::convert, moments::Moments, options::Scale};
use crate::{choice, data::Weights, error::Error, linalg::at_most};

/// Data with a smaller share of non-zero values count as sparse.
pub(super) const SPARSE_SHARE: f64 = 0.05;
/// Scaled values stay within this, which an `f32` holds and whose fourth power an `f64` does.
const MAX_SCALED: f64 = 1e30;
/// A range under this share of the values' size is rounding, which must not become a feature.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// Under this deviation the squares have vanished, and the range stands in for it.
const LEAST_DEVIATION: f64 = 1e-150;
/// The inverse of a smaller size would overflow in the first product.
const LEAST_SIZE: f64 = 1e-290;
/// A value is taken for an outlier this many times its feature's range beyond that range. The ordinary
/// extremes of a skewed feature fall short of it.
const OUTLYING: f64 = 1.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaling {
    pub(crate) means: Vec<f64>,
    /// What each feature is multiplied by.
    pub(crate) factors: Vec<f64>,
    #[serde(with = "choice")]
    pub(crate) scale: Scale,
    pub(super) is_sparse: bool,
    /// For each feature, the values that are no outliers beside the rows that were measured.
    plausible: Vec<RangeInclusive<f64>>,
    /// Whether an outlier counts as the nearest plausible value.
    pub(super) is_clamping: bool,
}

impl Scaling {
    /// Without a `scale`, it is max-abs for sparse data and standard for the rest.
    pub(crate) fn fit(
        table: &Table,
        binding: &Binding,
        weights: &Weights,
        scale: Option<Scale>,
    ) -> Result<Self, Error> {
        Self::of(&Moments::of_features(table, binding, weights), scale)
    }

    /// The same, from the features' `moments`.
    pub(super) fn of(moments: &[Moments], scale: Option<Scale>) -> Result<Self, Error> {
        let nonzeros: f64 = moments.iter().map(|feature| feature.nonzero_share).sum();
        // The sum's rounding must not decide a share that is just at the limit, as that of 20 levels is.
        let is_sparse = at_most(nonzeros, moments.len()) < SPARSE_SHARE * moments.len() as f64;
        let scale = scale.unwrap_or(if is_sparse {
            Scale::MaxAbs
        } else {
            Scale::Standard
        });
        let factors = moments.iter().map(|feature| factor(feature, scale));
        Ok(Self {
            means: moments.iter().map(|feature| feature.mean).collect(),
            factors: factors.collect::<Result<_, _>>()?,
            scale,
            is_sparse,
            plausible: moments.iter().map(plausible_values).collect(),
            is_clamping: false,
        })
    }

    /// One that takes off these `means`, and multiplies by these `factors`.
    pub(super) fn fixed(means: Vec<f64>, factors: Vec<f64>) -> Self {
        Self {
            plausible: vec![f64::MIN..=f64::MAX; means.len()],
            means,
            factors,
            scale: Scale::None,
            is_sparse: false,
            is_clamping: false,
        }
    }

    /// The centred and scaled rows. The table is freed as they are made.
    pub(crate) fn dense<T: Element>(
        &self,
        table: Table,
        binding: &Binding,
    ) -> Result<DenseRows<T>, Error> {
        convert(table, binding.features, |rows, outputs| {
            self.write_rows(binding, rows, outputs);
        })
    }

    fn write_rows<'a, T: Element>(
        &self,
        binding: &Binding,
        rows: impl Iterator<Item = Row<'a>>,
        outputs: &mut [&mut [T]],
    ) {
        let mut values = vec![0.0; binding.features];
        for (output, row) in outputs.iter_mut().zip(rows) {
            binding.for_each(row, |feature, x| values[feature] = x);
            if self.is_clamping {
                for (feature, x) in values.iter_mut().enumerate() {
                    *x = self.clamped(feature, *x);
                }
            }
            let cells = output.iter_mut().zip(&mut values);
            for ((out, x), (mean, factor)) in cells.zip(self.means.iter().zip(&self.factors)) {
                // Taking the value leaves a zero for the next row.
                *out = T::narrow((std::mem::take(x) - mean) * factor);
            }
        }
    }

    /// One entry of those rows.
    #[inline]
    pub(super) fn scaled(&self, feature: usize, x: f64) -> f64 {
        (self.admitted(feature, x) - self.means[feature]) * self.factors[feature]
    }

    #[inline]
    fn admitted(&self, feature: usize, x: f64) -> f64 {
        if self.is_clamping {
            self.clamped(feature, x)
        } else {
            x
        }
    }

    fn clamped(&self, feature: usize, x: f64) -> f64 {
        let range = &self.plausible[feature];
        x.max(*range.start()).min(*range.end())
    }

    /// The scaled rows, not centred, which changes no difference between two of them.
    pub(super) fn sparse(&self, table: &Table, binding: &Binding) -> Result<SparseRows, Error> {
        let mut matrix = SparseRows::new(binding.features)?;
        let mut entries = Vec::new();
        for row in table.iter(0..table.rows()) {
            entries.clear();
            binding.for_each(row, |feature, x| {
                if x != 0.0 {
                    entries.push((feature, self.admitted(feature, x) * self.factors[feature]));
                }
            });
            matrix.push(&entries)?;
        }
        Ok(matrix)
    }
}

fn plausible_values(feature: &Moments) -> RangeInclusive<f64> {
    let room = OUTLYING * (feature.most - feature.least);
    feature.least - room..=feature.most + room
}

/// What a feature is multiplied by.
fn factor(feature: &Moments, scale: Scale) -> Result<f64, Error> {
    let range = feature.most - feature.least;
    let largest = feature.most.max(-feature.least);
    let size = match scale {
        Scale::Standard if range <= ROUNDING * largest => largest,
        Scale::Standard if feature.deviation > LEAST_DEVIATION => feature.deviation,
        Scale::Standard => range,
        Scale::MaxAbs => largest,
        Scale::None => 1.0,
    };
    let factor = if range > 0.0 && size > LEAST_SIZE {
        size.recip()
    } else {
        1.0
    };
    if range * factor > MAX_SCALED {
        let problem =
            format!("none leaves values as large as {largest:e}, past the limit of {MAX_SCALED:e}");
        return Err(Error::option("scale", problem));
    }
    Ok(factor)
}
