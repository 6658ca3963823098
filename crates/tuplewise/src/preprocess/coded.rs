//! Rows that store a level's number, and not a feature for each level.
//!
//! A row that is read has the bits of the dense one.

use tuplewise_core::{DenseRows, Kernel, Loss};

use super::{binding::Binding, options::Precision, scaling::Scaling};
use crate::data::{ComputedKernel, Features};

/// SGD is faster on dense rows, so they are coded only if they would have over this many numbers,
/// which is 64 MiB, and this many times as many as their cells.
const MOST_DENSE_NUMBERS: usize = 1 << 23;
const LEAST_SAVING: usize = 2;

pub(super) struct Coded {
    cells: DenseRows<f64>,
    binding: Binding,
    scaling: Scaling,
    precision: Precision,
    /// Each feature where it is 0 before scaling.
    at_zero: Vec<f64>,
}

impl Coded {
    pub(super) fn is_worthwhile(rows: usize, binding: &Binding) -> bool {
        rows * binding.features > MOST_DENSE_NUMBERS
            && binding.features >= LEAST_SAVING * binding.cells
    }

    pub(super) fn new(
        cells: DenseRows<f64>,
        binding: Binding,
        scaling: Scaling,
        precision: Precision,
    ) -> Self {
        let mut coded = Self {
            cells,
            binding,
            scaling,
            precision,
            at_zero: Vec::new(),
        };
        coded.at_zero = (0..coded.dimension())
            .map(|feature| coded.scaled(feature, 0.0))
            .collect();
        coded
    }

    #[inline]
    fn scaled(&self, feature: usize, x: f64) -> f64 {
        let scaled = self.scaling.scaled(feature, x);
        if self.is_single() {
            f64::from(scaled as f32)
        } else {
            scaled
        }
    }
}

impl Features for Coded {
    fn dimension(&self) -> usize {
        self.binding.features
    }

    fn kernel(&self, loss: Loss) -> Box<dyn Kernel + '_> {
        Box::new(ComputedKernel {
            rows: self,
            cells: &self.cells,
            loss,
        })
    }

    fn write_row(&self, row: usize, out: &mut [f64]) {
        out[..self.at_zero.len()].copy_from_slice(&self.at_zero);
        let write = |feature: usize, x: f64| out[feature] = self.scaled(feature, x);
        self.binding.for_each_of_cells(self.cells.row(row), write);
    }

    fn prefetch(&self, row: usize) {
        self.cells.prefetch(row);
    }

    fn stored_numbers(&self) -> f64 {
        self.cells.features() as f64
    }

    fn is_single(&self) -> bool {
        self.precision == Precision::Single
    }
}

#[cfg(test)]
mod tests {
    use tuplewise_io::{Column, Table};

    use super::*;
    use crate::{
        data::Weights,
        preprocess::{Encoded, Missing, Scale, Selection, conversion::cells},
    };

    fn table(sizes: [f64; 5], colours: [&str; 5]) -> Table {
        let columns = [
            Column::texts("colour", colours),
            Column::numbers("size", sizes),
            Column::texts("shape", ["round", "flat", "flat", "long", "round"]),
        ];
        Table::from_columns(columns).unwrap()
    }

    #[test]
    fn a_coded_row_is_the_dense_one_with_gaps_unseen_levels_and_outliers() {
        let train = table(
            [1.0, f64::NAN, 0.0, 7.5, -2.0],
            ["red", "", "blue", "green", "red"],
        );
        let test = table(
            [1e6, 0.0, f64::NAN, 3.0, -1e6],
            ["pink", "green", "", "red", "blue"],
        );
        let notes = &mut Vec::new();
        let selection = Selection::new(&train, &[], &[], &[], notes).unwrap();
        let encoded = Encoded::fit(
            train,
            Weights::EQUAL,
            Vec::new(),
            selection,
            Missing::Mean,
            notes,
        );
        let Encoded {
            table,
            encoder,
            binding,
            ..
        } = encoded.unwrap();
        let mut scaling =
            Scaling::fit(&table, &binding, &Weights::EQUAL, Some(Scale::Standard)).unwrap();
        let binding = Binding::new(&encoder, &test, &[], notes).unwrap();
        let rows = [0, 1, 2, 3, 4];

        for is_clamping in [false, true] {
            scaling.is_clamping = is_clamping;
            let double = scaling.dense::<f64>(test.clone(), &binding).unwrap();
            let single = scaling.dense::<f32>(test.clone(), &binding).unwrap();
            for (precision, dense) in [
                (Precision::Double, &double as &dyn Features),
                (Precision::Single, &single),
            ] {
                let cells = cells(test.clone(), &binding).unwrap();
                let coded: &dyn Features =
                    &Coded::new(cells, binding.clone(), scaling.clone(), precision);
                assert_eq!(coded.dimension(), 7);
                assert_eq!(coded.columns(&rows), dense.columns(&rows));
            }
        }
    }
}
