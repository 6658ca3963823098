//! Each feature's centre and scale, and the matrix that SGD reads.

use rayon::prelude::*;
use tuplewise_core::{DenseRows, Element, SparseRows};

use super::Binding;
use crate::{Error, Scale, Table, numeric::in_lanes};

/// Data with a smaller share of non-zero values count as sparse.
const SPARSE_SHARE: f64 = 0.05;
/// Scaled values stay within this, which an `f32` holds and whose fourth power an `f64` does.
const MAX_SCALED: f64 = 1e30;
/// The cells converted before more of the table is freed.
const WAVE: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Scaling {
    pub(crate) means: Vec<f64>,
    /// What each feature is multiplied by.
    pub(crate) factors: Vec<f64>,
    pub(crate) scale: Scale,
    pub(crate) is_sparse: bool,
}

/// Sums over a feature's non-zero values, less its value in the first row so that few digits cancel.
#[derive(Clone, Copy)]
struct Moments {
    shift: f64,
    count: f64,
    sum: f64,
    squares: f64,
    least: f64,
    most: f64,
}

impl Scaling {
    /// It depends on the values alone, never on the file's format.
    pub(crate) fn fit(
        table: &Table,
        binding: &Binding,
        scale: Option<Scale>,
    ) -> Result<Self, Error> {
        let empty = Moments {
            shift: 0.0,
            count: 0.0,
            sum: 0.0,
            squares: 0.0,
            least: f64::MAX,
            most: f64::MIN,
        };
        let mut start = vec![empty; binding.features];
        table
            .iter(0..1)
            .for_each(|row| binding.for_each(row, |k, x| start[k].shift = x));
        let lane = |rows| {
            let mut moments = start.clone();
            for row in table.iter(rows) {
                binding.for_each(row, |k, x| {
                    let (m, present) = (&mut moments[k], f64::from(x != 0.0));
                    let offset = present * (x - m.shift);
                    (m.count, m.sum, m.squares) = (
                        m.count + present,
                        m.sum + offset,
                        m.squares + offset * offset,
                    );
                    m.least = if x < m.least { x } else { m.least };
                    m.most = if x > m.most { x } else { m.most };
                });
            }
            moments
        };
        let lanes = in_lanes(table.rows(), (1 << 13).max(4 * binding.features), lane);

        let (n, stored) = (
            table.rows() as f64,
            lanes.iter().flatten().map(|m| m.count).sum::<f64>(),
        );
        let is_sparse = stored < SPARSE_SHARE * n * binding.features as f64;
        let scale = scale.unwrap_or(if is_sparse {
            Scale::MaxAbs
        } else {
            Scale::Standard
        });
        let (mut means, mut factors) = (Vec::new(), Vec::new());
        for (k, &Moments { shift, .. }) in start.iter().enumerate() {
            let total =
                |part: fn(&Moments) -> f64| lanes.iter().map(|lane| part(&lane[k])).sum::<f64>();
            let zeros = n - total(|m| m.count);
            let ends = lanes
                .iter()
                .map(|lane| (lane[k].least, lane[k].most))
                .chain((zeros > 0.0).then_some((0.0, 0.0)));
            let (least, most) =
                ends.fold((f64::MAX, f64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
            let offset = (total(|m| m.sum) - zeros * shift) / n;
            let deviation =
                ((total(|m| m.squares) + zeros * shift * shift) / n - offset * offset).sqrt();
            let largest = most.max(-least);
            let size = match scale {
                // A spread of a few last digits is rounding, which must not be blown up to a feature.
                Scale::Standard if most - least <= 8.0 * f64::EPSILON * largest => largest,
                // Under 1e-150 the squares vanish, and the range stands in.
                Scale::Standard if deviation > 1e-150 => deviation,
                Scale::Standard => most - least,
                Scale::MaxAbs => largest,
                Scale::None => 1.0,
            };
            let factor = if least < most && size > 1e-290 {
                size.recip()
            } else {
                1.0
            };
            if (most - least) * factor > MAX_SCALED {
                return Err(Error::option(
                    "scale",
                    format!("none leaves values as large as {largest:e}, past the limit of 1e30"),
                ));
            }
            means.push(if least < most { shift + offset } else { least });
            factors.push(factor);
        }
        Ok(Self {
            means,
            factors,
            scale,
            is_sparse,
        })
    }

    /// The centred and scaled rows. The table is freed as they are made.
    pub(crate) fn dense<T: Element>(
        &self,
        mut table: Table,
        binding: &Binding,
    ) -> Result<DenseRows<T>, Error> {
        let mut matrix = DenseRows::<T>::zeros(table.rows(), binding.features)?;
        let (wave, mut end) = (WAVE.div_ceil(binding.features), table.rows());
        while end > 0 {
            let first = end.saturating_sub(wave);
            let mut outputs: Vec<&mut [T]> =
                matrix.iter_mut_from(first).take(end - first).collect();
            let part = wave.div_ceil(8);
            outputs
                .par_chunks_mut(part)
                .enumerate()
                .for_each(|(index, outputs)| {
                    let mut values = vec![0.0; binding.features];
                    for (out, row) in outputs
                        .iter_mut()
                        .zip(table.iter(first + index * part..end))
                    {
                        binding.for_each(row, |k, x| values[k] = x);
                        for ((out, x), (mean, factor)) in out
                            .iter_mut()
                            .zip(&mut values)
                            .zip(self.means.iter().zip(&self.factors))
                        {
                            *out = T::narrow((std::mem::take(x) - mean) * factor);
                        }
                    }
                });
            table.release_from(first);
            end = first;
        }
        Ok(matrix)
    }

    /// The scaled rows, not centred, which changes no difference between two of them.
    pub(crate) fn sparse(&self, table: &Table, binding: &Binding) -> Result<SparseRows, Error> {
        let (mut matrix, mut entries) = (SparseRows::new(binding.features)?, Vec::new());
        for row in table.iter(0..table.rows()) {
            entries.clear();
            binding.for_each(row, |k, x| {
                entries.extend((x != 0.0).then(|| (k, x * self.factors[k])))
            });
            matrix.push(&entries)?;
        }
        Ok(matrix)
    }
}
