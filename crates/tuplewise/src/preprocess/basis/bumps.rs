//! The radial features: a bump around each of some training rows.
//!
//! They are computed in `f32`, twice as fast, by operations that round alike on every machine. What
//! that gives is the feature: a fit, its certificate and the saved model all have the same bits.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::linalg::{add_scaled, dot, vectorized};

/// The most coordinates in which distances are measured.
pub(super) const MAX_COORDINATES: usize = 32;
/// A bump is 0 past 2 to this power, in units of its width.
const SQUARINGS: u32 = 5;
const SUPPORT: f32 = (1 << SQUARINGS) as f32;
/// It is cut where its base is under this and its height under 1e-30, so that nothing underflows.
const LEAST_BASE: f32 = 0.1;
/// The centres whose distances are summed at once, in vector registers.
pub(super) const BLOCK: usize = 64;

/// A row's place among the centres.
pub(crate) type Coordinates = [f64; MAX_COORDINATES];

/// (1 − r/32)³² down to about 0. It is near e^−r, and takes no call of the system's library.
#[inline(always)]
pub(super) fn decay(distance: f32) -> f32 {
    let base = 1.0 - distance / SUPPORT;
    let mut power = if base > LEAST_BASE { base } else { 0.0 };
    for _ in 0..SQUARINGS {
        power *= power;
    }
    power
}

/// Wendland's function, which stands in for Matérn's (1 + r)e^−r.
#[inline(always)]
pub(super) fn bump(distance: f32) -> f32 {
    (1.0 + distance) * decay(distance)
}

/// Some additive features that count as one number in a distance: a column's ramps, or one level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Axis {
    pub(super) first_feature: usize,
    /// What each of the features adds to that number.
    pub(super) rises: Vec<f64>,
    /// What a unit of it adds to the coordinates.
    pub(super) direction: Vec<f64>,
}

impl Axis {
    fn features(&self) -> Range<usize> {
        self.first_feature..self.first_feature + self.rises.len()
    }

    #[inline(always)]
    pub(super) fn value(&self, additive: &[f64]) -> f64 {
        dot(&self.rises, &additive[self.features()])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bumps {
    pub(super) axes: Vec<Axis>,
    /// For each coordinate, that of every centre.
    pub(super) centres: Vec<Vec<f32>>,
    /// For each centre, the inverse of its bump's width.
    pub(super) sharpness: Vec<f32>,
}

impl Bumps {
    pub(crate) fn len(&self) -> usize {
        self.sharpness.len()
    }

    /// The multiplications in one row's.
    pub(super) fn work(&self) -> usize {
        self.len() * self.centres.len()
    }

    /// The coordinates of a row with these `additive` features.
    #[inline(always)]
    pub(crate) fn locate(&self, additive: &[f64]) -> Coordinates {
        self.locate_by(additive, 0..additive.len())
    }

    /// The part of them that comes from some of the `features`.
    #[inline(always)]
    pub(crate) fn locate_by(&self, additive: &[f64], features: Range<usize>) -> Coordinates {
        let [first, end] = [features.start, features.end].map(|feature| {
            self.axes
                .partition_point(|axis| axis.first_feature < feature)
        });
        let mut coordinates = [0.0; MAX_COORDINATES];
        for axis in &self.axes[first..end] {
            let value = axis.value(additive);
            if value != 0.0 {
                add_scaled(&mut coordinates, value, &axis.direction);
            }
        }
        coordinates
    }

    /// Writes the height of each bump at a point.
    pub(crate) fn write<T: From<f32>>(&self, point: &Coordinates, out: &mut [T]) {
        let point: [f32; MAX_COORDINATES] = std::array::from_fn(|k| point[k] as f32);
        vectorized!({
            let (blocks, rest) = out.as_chunks_mut::<BLOCK>();
            let whole = blocks.len() * BLOCK;
            for (block, out) in blocks.iter_mut().enumerate() {
                self.write_some(&point, block * BLOCK, out);
            }
            for (centre, out) in (whole..).zip(rest) {
                self.write_some(&point, centre, std::array::from_mut(out));
            }
        });
    }

    /// Those of N bumps, from the `first` on.
    #[inline(always)]
    fn write_some<T: From<f32>, const N: usize>(
        &self,
        point: &[f32],
        first: usize,
        out: &mut [T; N],
    ) {
        let mut squares = [0.0; N];
        for (x, centres) in point.iter().zip(&self.centres) {
            for (sum, centre) in squares.iter_mut().zip(&centres[first..first + N]) {
                *sum += (x - centre) * (x - centre);
            }
        }
        let mut heights = squares;
        for (height, sharpness) in heights.iter_mut().zip(&self.sharpness[first..first + N]) {
            *height = bump(sharpness * height.sqrt());
        }
        for (out, height) in out.iter_mut().zip(heights) {
            *out = height.into();
        }
    }

    /// Whether those read from a file suit this many `additive` features.
    pub(super) fn is_sound(&self, additive: usize) -> bool {
        let is_within =
            |axis: &Axis| axis.first_feature <= additive && axis.features().end <= additive;
        self.centres.len() <= MAX_COORDINATES
            && self.centres.iter().all(|all| all.len() == self.len())
            && self.axes.is_sorted_by_key(|axis| axis.first_feature)
            && self.axes.iter().all(is_within)
    }
}
