//! What a row contributes to the sums of its partners.

use crate::{data::Features, linalg::VECTOR};

/// For each row, f·(x, 1) padded with zeros to whole vectors, or the number f if no features are
/// summed. The factor f is 1 unless it is given.
#[derive(Clone, Copy)]
pub(super) struct Payload<'a> {
    rows: &'a [usize],
    features: Option<&'a dyn Features>,
    factors: Option<&'a [f64]>,
    /// The place of the 1, which is the number of features.
    pub(super) unit: usize,
    pub(super) width: usize,
}

impl<'a> Payload<'a> {
    pub(super) fn of_factors(factors: Option<&'a [f64]>) -> Self {
        Self {
            rows: &[],
            features: None,
            factors,
            unit: 0,
            width: 1,
        }
    }

    pub(super) fn of_features(
        rows: &'a [usize],
        features: &'a dyn Features,
        factors: Option<&'a [f64]>,
    ) -> Self {
        Self {
            rows,
            features: Some(features),
            factors,
            unit: features.dimension(),
            width: (features.dimension() + 1).next_multiple_of(VECTOR),
        }
    }

    /// A row's factor f.
    #[inline(always)]
    pub(super) fn factor(&self, position: usize) -> f64 {
        self.factors.map_or(1.0, |factors| factors[position])
    }

    /// Asks for the memory of one that will be written soon.
    #[inline(always)]
    pub(super) fn prefetch(&self, position: usize) {
        if let Some(features) = self.features {
            features.prefetch(self.rows[position]);
        }
    }

    /// As [`write`](Self::write), in a pass that takes the positions in order.
    #[inline(always)]
    pub(super) fn write_in_turn(&self, position: usize, out: &mut [f64]) {
        if let Some(features) = self.features {
            features.prefetch_ahead(self.rows, position);
        }
        self.write(position, out);
    }

    /// `out` must have zeros in its padding.
    #[inline(always)]
    pub(super) fn write(&self, position: usize, out: &mut [f64]) {
        if let Some(features) = self.features {
            features.write_row(self.rows[position], out);
        }
        out[self.unit] = 1.0;
        if let Some(factors) = self.factors {
            let factor = factors[position];
            out.iter_mut().for_each(|x| *x *= factor);
        }
    }
}
