//! Rows and outcomes, from the tuples in which Python passes them.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use tuplewise::{Column, Labels, ReadOptions, Table, io::Decimal};

use crate::errors::{choice, value_error};

#[derive(FromPyObject)]
pub(crate) enum Rows<'py> {
    /// A matrix, and perhaps the names of its columns.
    Dense(PyReadonlyArray2<'py, f64>, Option<Vec<String>>),
    /// The number of features, then the starts, indices and values of compressed sparse rows.
    Sparse(
        usize,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, f64>,
    ),
    /// The named columns of a frame, for a model that encodes text and missing values itself.
    Columns(Vec<(String, Cells<'py>)>),
}

#[derive(FromPyObject)]
pub(crate) enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Texts(Vec<String>),
}

impl Rows<'_> {
    /// `reading` says what the texts of a frame mean. The interpreter is released meanwhile.
    pub(crate) fn table(self, py: Python<'_>, reading: ReadOptions) -> PyResult<Table> {
        let table = match self {
            Self::Dense(matrix, names) => {
                let matrix = matrix.as_array();
                py.detach(|| Table::from_array(matrix, names))
            }
            Self::Sparse(features, starts, indices, values) => {
                let starts = starts.as_slice()?;
                let indices = indices.as_slice()?;
                let values = values.as_slice()?;
                py.detach(|| Table::from_sparse(features, starts, indices, values))
            }
            Self::Columns(columns) => {
                let columns: Vec<Column> = (columns.into_iter())
                    .map(|(name, cells)| cells.column(py, name))
                    .collect();
                let reading = reading.clone().with_decimal(Decimal::Point);
                let table = py.detach(|| Table::from_columns_with(columns, &reading));
                table.map(|table| table.with_name("the frame"))
            }
        };
        let marked = |table: Table| match (&reading.na, table.missing_marks()) {
            (Some(marks), None) => table.with_missing_marks(marks),
            _ => Ok(table),
        };
        py.detach(|| table.and_then(marked)).map_err(value_error)
    }
}

impl Cells<'_> {
    fn column(self, py: Python<'_>, name: String) -> Column {
        match self {
            Self::Numbers(numbers) => Column::numbers(name, numbers.as_array().iter().copied()),
            // As a level, a whole number matches as it is printed, to the last digit.
            Self::Integers(numbers) => {
                let numbers = numbers.as_array();
                py.detach(|| Column::texts(name, numbers.iter().map(i64::to_string)))
            }
            Self::Texts(texts) => Column::texts(name, texts),
        }
    }
}

/// The task, a number for each row, and perhaps its event, its group and its weight.
#[derive(FromPyObject)]
pub(crate) struct Outcomes<'py>(
    pub(crate) String,
    pub(crate) PyReadonlyArray1<'py, f64>,
    pub(crate) Option<PyReadonlyArray1<'py, bool>>,
    pub(crate) Option<PyReadonlyArray1<'py, i64>>,
    pub(crate) Option<PyReadonlyArray1<'py, f64>>,
);

impl Outcomes<'_> {
    pub(crate) fn labels(self) -> PyResult<Labels> {
        let Self(task, values, events, groups, weights) = self;
        let values = values.as_array().into_iter().copied();
        let events = events.iter().flat_map(|events| events.as_array()).copied();
        let mut labels = Labels::from_numbers(choice("task", &task)?, values, events);
        if let Some(groups) = groups {
            labels = labels.and_then(|labels| labels.with_groups(groups.as_array()));
        }
        if let Some(weights) = weights {
            labels = labels.and_then(|labels| labels.with_weights(weights.as_array().to_vec()));
        }
        labels.map_err(value_error)
    }
}
