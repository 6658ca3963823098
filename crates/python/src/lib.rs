//! Converts between Python's objects and the library's. There is no mathematics here.

mod fit;
mod model;
mod theory;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{exceptions::PyValueError, prelude::*};
use tuplewise::{Choice, Labels, ReadOptions, Table, Task};

#[pymodule]
mod _tuplewise {
    #[pymodule_export]
    use super::{
        fit::{concordance, fit},
        model::Model,
        theory::{Setting, forecast_covariance, limit_covariance, risk_quantile},
    };
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn choice<T: Choice>(option: &str, name: &str) -> PyResult<T> {
    let names = || {
        T::ALL
            .iter()
            .map(|choice| choice.1)
            .collect::<Vec<_>>()
            .join(", ")
    };
    T::named(name).ok_or_else(|| {
        value_error(format!(
            "{option} must be one of {}, but is {name:?}",
            names()
        ))
    })
}

#[derive(FromPyObject)]
enum Rows<'py> {
    Dense(PyReadonlyArray2<'py, f64>, Option<Vec<String>>),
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
    fn table(self) -> PyResult<Table> {
        match self {
            Self::Dense(array, names) => {
                let values = array.as_array();
                let values = values
                    .as_slice()
                    .ok_or_else(|| value_error("the array must be in C order"))?;
                Table::from_rows(values, array.shape()[1], names)
            }
            Self::Sparse(features, starts, indices, values) => Table::from_sparse(
                features,
                starts.as_slice()?,
                indices.as_slice()?,
                values.as_slice()?,
            ),
            Self::Text(text) => {
                let mut options = ReadOptions::default();
                (options.delimiter, options.header, options.decimal) =
                    (Some(b','), Some(true), Some(tuplewise::io::Decimal::Point));
                Table::from_reader("the frame", text.as_bytes(), &options)
            }
        }
        .map_err(value_error)
    }
}

/// The task, a number for each row, and perhaps its event and its group.
#[derive(FromPyObject)]
struct Outcomes<'py>(
    String,
    PyReadonlyArray1<'py, f64>,
    Option<PyReadonlyArray1<'py, bool>>,
    Option<PyReadonlyArray1<'py, i64>>,
);

impl Outcomes<'_> {
    fn labels(self) -> PyResult<Labels> {
        let Self(task, values, events, groups) = self;
        let values = values.as_array().into_iter().copied();
        let labels = match (choice("task", &task)?, events) {
            (Task::Survival, Some(events)) => {
                Labels::survival(values.zip(events.as_array().into_iter().copied()))
            }
            (Task::Auc, _) => Ok(Labels::binary(values.map(|value| value == 1.0))),
            (Task::Metric, _) => Ok(Labels::classes(values.map(|class| class as i64))),
            _ => Labels::grades(values),
        };
        match groups {
            Some(groups) => labels.and_then(|labels| labels.with_groups(groups.as_array())),
            None => labels,
        }
        .map_err(value_error)
    }
}
