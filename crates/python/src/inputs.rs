//! Rows and outcomes, from the tuples in which Python passes them.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use tuplewise::{Labels, ReadOptions, Table, io::Decimal};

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
    /// CSV with a header, for a model that encodes text and missing values itself.
    Text(String),
}

impl Rows<'_> {
    pub(crate) fn table(self) -> PyResult<Table> {
        let table = match self {
            Self::Dense(matrix, names) => Table::from_array(matrix.as_array(), names),
            Self::Sparse(features, starts, indices, values) => Table::from_sparse(
                features,
                starts.as_slice()?,
                indices.as_slice()?,
                values.as_slice()?,
            ),
            Self::Text(text) => {
                let options = ReadOptions::default()
                    .with_delimiter(b',')
                    .with_header(true)
                    .with_decimal(Decimal::Point);
                Table::from_reader("the frame", text.as_bytes(), &options)
            }
        };
        table.map_err(value_error)
    }
}

/// The task, a number for each row, and perhaps its event and its group.
#[derive(FromPyObject)]
pub(crate) struct Outcomes<'py>(
    String,
    PyReadonlyArray1<'py, f64>,
    Option<PyReadonlyArray1<'py, bool>>,
    Option<PyReadonlyArray1<'py, i64>>,
);

impl Outcomes<'_> {
    pub(crate) fn labels(self) -> PyResult<Labels> {
        let Self(task, values, events, groups) = self;
        let values = values.as_array().into_iter().copied();
        let events = events.iter().flat_map(|events| events.as_array()).copied();
        let labels =
            Labels::from_numbers(choice("task", &task)?, values, events).map_err(value_error)?;
        match groups {
            Some(groups) => labels.with_groups(groups.as_array()).map_err(value_error),
            None => Ok(labels),
        }
    }
}
