//! Encoded rows, as a matrix that an engine can keep and move without knowing what it holds.

use tuplewise_core::{DenseRows, OrderedPairs, Stream};
use tuplewise_io::ndarray::{Array2, ArrayRef2, ArrayView1, ArrayView2, s};

use super::wire::fault;
use crate::{
    data::{Outcomes, Weights, numbered},
    error::Error,
    preprocess::stored_cells,
};

/// The columns that come before a row's cells. The event and the group are NaN if there is none.
const NUMBER: usize = 0;
const VALUE: usize = 1;
const EVENT: usize = 2;
const WEIGHT: usize = 3;
const GROUP: [usize; 2] = [4, 5];
pub(super) const FIRST_CELL: usize = 6;

/// Two hashes of a group's key, each short enough for an `f64` to hold. Among a billion groups, two
/// share them with a chance of under 1e-13.
pub(super) type GroupKey = [u64; 2];
pub(super) const KEY_BITS: u32 = 52;

/// The rows of a partition, whose `first` has this number in the whole table.
pub(super) fn matrix(
    first: usize,
    outcomes: &Outcomes,
    groups: &[GroupKey],
    cells: &DenseRows<f64>,
) -> Array2<f64> {
    let mut matrix = Array2::from_elem((cells.rows(), FIRST_CELL + cells.features()), f64::NAN);
    for (row, mut out) in matrix.rows_mut().into_iter().enumerate() {
        out[NUMBER] = (first + row) as f64;
        out[VALUE] = outcomes.values[row];
        out[WEIGHT] = outcomes.weights.of(row);
        if let Some(&event) = outcomes.events.get(row) {
            out[EVENT] = event.into();
        }
        for (column, &hash) in GROUP.into_iter().zip(groups.get(row).into_iter().flatten()) {
            out[column] = hash as f64;
        }
        (out.slice_mut(s![FIRST_CELL..])).assign(&ArrayView1::from(cells.row(row)));
    }
    matrix
}

/// A hash of some numbers. Those of rows are added up, so that their order does not matter.
pub(super) fn fingerprint(numbers: impl IntoIterator<Item = f64>) -> u64 {
    /// The odd number nearest 2⁶⁴ over the golden ratio.
    const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
    // Each step is a bijection, so a change of one number always shows.
    let step = |hash: u64, number: f64| {
        let bits = if number.is_nan() { 1 } else { number.to_bits() };
        (hash ^ bits)
            .wrapping_mul(SPREAD)
            .rotate_left(u64::BITS / 2)
    };
    Stream::new(numbers.into_iter().fold(0, step)).below(u64::MAX)
}

pub(super) struct Shard<'a> {
    pub(super) matrix: &'a ArrayRef2<f64>,
    pub(super) outcomes: Outcomes,
}

impl<'a> Shard<'a> {
    /// `matrix` must have a row.
    pub(super) fn new(matrix: &'a ArrayRef2<f64>) -> Result<Self, Error> {
        if matrix.ncols() <= FIRST_CELL {
            return Err(fault("a shard lacks columns that its partition gave it"));
        }
        let known = |column: usize| {
            let cells = matrix.column(column).into_iter().copied();
            cells.filter(|cell| !cell.is_nan())
        };
        let [high, low] = GROUP.map(|column| known(column).map(f64::to_bits));
        let events = known(EVENT).map(|event| event == 1.0).collect();
        let outcomes = Outcomes {
            groups: numbered(high.zip(low)).collect(),
            weights: Weights::new(known(WEIGHT).collect()),
            ..Outcomes::timed(known(VALUE).collect(), events)
        };
        Ok(Self { matrix, outcomes })
    }

    /// A row's place in the whole table.
    pub(super) fn number(&self, row: usize) -> usize {
        self.matrix[(row, NUMBER)] as usize
    }

    pub(super) fn cells(&self) -> ArrayView2<'a, f64> {
        self.matrix.slice(s![.., FIRST_CELL..])
    }

    pub(super) fn dense_cells(&self) -> Result<DenseRows<f64>, Error> {
        stored_cells(self.cells(), self.cells().dim())
    }

    /// Those among its own rows, if there are any.
    pub(super) fn pairs(&self) -> Result<Option<OrderedPairs>, Error> {
        let all = || self.outcomes.pairs(0..self.outcomes.len());
        self.outcomes.has_pair().then(all).transpose()
    }

    pub(super) fn fingerprint(&self) -> u64 {
        let rows = self.matrix.rows().into_iter();
        rows.map(|row| fingerprint(row.iter().copied()))
            .fold(0, u64::wrapping_add)
    }
}
