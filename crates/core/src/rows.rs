//! A dense table laid out for random access by row.

use std::{fmt, marker::PhantomData};

use crate::{
    error::{Error, in_range, same_size},
    memory::{Memory, zeroed},
};

/// Rows are padded with zeros to a multiple of this, so vector loops need no remainder.
pub(crate) const ROW_PADDING: usize = 4;

/// The processor's widest vectors, but those of eight numbers only if a `length` is made of them.
pub(crate) fn widest_vectors(length: usize) -> pulp::Arch {
    match pulp::Arch::new() {
        widest if length.is_multiple_of(2 * ROW_PADDING) => widest,
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pulp::Arch::V4(wide) => pulp::Arch::V3(*wide),
        narrow => narrow,
    }
}

mod sealed {
    pub trait Sealed: bytemuck::Pod {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// How a table stores a number: `f64`, or `f32` for half the memory. Arithmetic is always `f64`.
pub trait Element: sealed::Sealed + Into<f64> + Send + Sync + fmt::Debug {
    /// The nearest value of this type.
    fn narrow(value: f64) -> Self;
}

impl Element for f64 {
    #[inline]
    fn narrow(value: f64) -> Self {
        value
    }
}

impl Element for f32 {
    #[inline]
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

/// A row-major table of features, aligned to cache lines.
pub struct DenseRows<T = f64> {
    memory: Memory,
    rows: usize,
    features: usize,
    stride: usize,
    element: PhantomData<T>,
}

impl<T: Element> DenseRows<T> {
    /// A table of zeros.
    ///
    /// # Errors
    /// If there are no features, or the memory is refused.
    pub fn zeros(rows: usize, features: usize) -> Result<Self, Error> {
        in_range(
            "the number of features",
            features as f64,
            "at least 1",
            features > 0,
        )?;
        let too_large = || Error::OutOfMemory { rows, features };
        let stride = features
            .checked_next_multiple_of(ROW_PADDING)
            .ok_or_else(too_large)?;
        let bytes = rows
            .checked_mul(stride)
            .and_then(|cells| cells.checked_mul(size_of::<T>()));
        let memory = bytes.and_then(zeroed).ok_or_else(too_large)?;
        Ok(Self {
            memory,
            rows,
            features,
            stride,
            element: PhantomData,
        })
    }

    /// A table from its values, one row after another.
    ///
    /// # Errors
    /// If the values do not fill whole rows, or one is not finite in `T`.
    pub fn from_values(values: &[f64], features: usize) -> Result<Self, Error> {
        let mut table = Self::zeros(values.len().div_ceil(features.max(1)), features)?;
        same_size("the number of values", values.len(), table.rows * features)?;
        for (row, source) in table.iter_mut().zip(values.chunks_exact(features)) {
            for (cell, &value) in row.iter_mut().zip(source) {
                *cell = T::narrow(value);
                in_range("a feature", value, "finite", (*cell).into().is_finite())?;
            }
        }
        Ok(table)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of features in a row.
    pub fn features(&self) -> usize {
        self.features
    }

    /// One row.
    ///
    /// # Panics
    /// If `index` is not below [`rows`](Self::rows), as indexing a slice does.
    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        &self.cells()[index * self.stride..][..self.features]
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.cells()
            .chunks_exact(self.stride)
            .map(|row| &row[..self.features])
    }

    /// The rows in order, to be written.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        self.iter_mut_from(0)
    }

    /// The rows from `first` on, to be written.
    pub fn iter_mut_from(&mut self, first: usize) -> impl ExactSizeIterator<Item = &mut [T]> {
        let cells: &mut [T] = bytemuck::cast_slice_mut(&mut self.memory);
        cells[first.min(self.rows) * self.stride..]
            .chunks_exact_mut(self.stride)
            .map(|row| &mut row[..self.features])
    }

    /// The largest norm of a row.
    pub(crate) fn longest(&self) -> f64 {
        let squared_norm = |row: &[T]| row.iter().map(|&x| x.into() * x.into()).sum();
        self.iter().map(squared_norm).fold(0.0, f64::max).sqrt()
    }

    /// Every cell, padding included.
    #[inline]
    pub(crate) fn cells(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory)
    }

    /// The cells from the start of one row to the start of the next.
    pub(crate) fn stride(&self) -> usize {
        self.stride
    }
}

impl<T> fmt::Debug for DenseRows<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "DenseRows<{}>({} × {})",
            std::any::type_name::<T>(),
            self.rows,
            self.features
        )
    }
}
