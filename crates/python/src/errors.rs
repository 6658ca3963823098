//! The library's errors as Python's exceptions, in Python's words.

use pyo3::{exceptions::PyValueError, prelude::*};
use tuplewise::{Choice, Remedy, Wording};

/// An option is a keyword of an estimator.
pub(crate) struct Keywords;

impl Wording for Keywords {
    fn option(&self, name: &str, value: Option<&str>) -> String {
        let keyword = match name {
            "components" => "n_components".into(),
            "label" => "y".into(),
            "weight" => "sample_weight".into(),
            "group" => "qid".into(),
            "holdout" => "fraction".into(),
            "explain" => "count".into(),
            _ => name.replace('-', "_"),
        };
        match value {
            Some(number) if number.parse::<f64>().is_ok() => format!("{keyword}={number}"),
            Some(word) => format!("{keyword}='{word}'"),
            None => keyword,
        }
    }

    /// The estimators have no keywords for reading cells or choosing columns, which a caller does.
    fn remedy(&self, remedy: Remedy) -> Option<String> {
        let words = match remedy {
            Remedy::FillOrIgnoreMissing => "give missing='mean', or drop the emptiest columns",
            Remedy::MendNumber | Remedy::MendNumberOrDecimalMark => {
                "correct it, name the column in categorical, or drop it from X"
            }
            Remedy::NameDateOrder => "convert the column to dates first",
            Remedy::NameDecimalMark => "convert the column to numbers first",
            Remedy::DropUntimed => "drop such rows",
            Remedy::IgnoreColumn => "drop it from X",
            Remedy::MarkMissing => "replace it",
            Remedy::UnmarkMissing => "a text such as 'NA' counts as missing, unless na=[]",
            Remedy::RemoveUnits => "if that row holds units, drop it",
            Remedy::SeparateOrScale => {
                "put their difference in place of one, drop one, or leave out scale='none'"
            }
            Remedy::SeparateOrPenalize => {
                "put their difference in place of one, drop one, or raise l2"
            }
            Remedy::RestoreSpelling => "give the column as text, as read_csv does with dtype=str",
            _ => return None,
        };
        Some(words.into())
    }
}

pub(crate) fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The value of this name, for the keyword `option`.
pub(crate) fn choice<T: Choice>(option: &str, name: &str) -> PyResult<T> {
    T::named(name).ok_or_else(|| {
        let names: Vec<&str> = T::ALL.iter().map(|&(_, name)| name).collect();
        value_error(format!(
            "{option} must be one of {}, but is {name:?}",
            names.join(", ")
        ))
    })
}
