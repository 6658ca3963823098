//! How much each row counts.

use std::sync::Arc;

use tuplewise_core::ROW_WEIGHTS;
use tuplewise_io::{Table, Value};

use super::{notation::plain_cells, sampling::scrambled};
use crate::error::{Error, shown};

/// A weight for each row. `None` stands for weights that are all 1, which so cost nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Weights(Option<Arc<[f64]>>);

impl Weights {
    pub(crate) const EQUAL: Self = Self(None);

    /// Each must have passed [`fault`](Self::fault).
    pub(crate) fn new(weights: Vec<f64>) -> Self {
        let differs = weights.iter().any(|&weight| weight != 1.0);
        Self(differs.then(|| weights.into()))
    }

    /// Why a number cannot be a weight, if it cannot.
    pub(crate) fn fault(weight: f64) -> Option<String> {
        let (least, most) = ROW_WEIGHTS.into_inner();
        if weight.is_nan() {
            Some("the weight is missing; 0 leaves a row out".into())
        } else if weight < 0.0 {
            Some(format!("the weight {} is negative", shown(weight)))
        } else if weight > 0.0 && !ROW_WEIGHTS.contains(&weight) {
            Some(format!(
                "the weight {weight:e} is outside the limits of {least:e} and {most:e}"
            ))
        } else {
            None
        }
    }

    /// `None` if each is 1.
    pub(crate) fn unequal(&self) -> Option<&Arc<[f64]>> {
        self.0.as_ref()
    }

    #[inline]
    pub(crate) fn of(&self, row: usize) -> f64 {
        self.0.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        match &self.0 {
            Some(weights) => Self::new(rows.iter().map(|&row| weights[row]).collect()),
            None => Self::EQUAL,
        }
    }

    /// Their sum, where there are this many `rows`.
    pub(crate) fn total(&self, rows: usize) -> f64 {
        let weights = self.0.as_ref();
        weights.map_or(rows as f64, |weights| weights.iter().sum())
    }

    /// This many of `rows`, at even steps of their cumulative weight. A heavy one may repeat.
    pub(crate) fn evenly_among(&self, rows: &[usize], count: usize) -> Vec<usize> {
        let running_total = |total: &mut f64, &row: &usize| {
            *total += self.of(row);
            Some(*total)
        };
        let totals: Vec<f64> = rows.iter().scan(0.0, running_total).collect();
        let Some(whole) = totals.last() else {
            return Vec::new();
        };
        let at_step = |step: usize| {
            let wanted = whole * (step as f64 / (count + 1) as f64);
            rows[totals.partition_point(|&total| total < wanted)]
        };
        (1..=count).map(at_step).collect()
    }

    /// The same among all of this many `rows`, in a random order, which no period in them can match.
    pub(crate) fn typical_rows(&self, rows: usize, count: usize) -> Vec<usize> {
        self.evenly_among(&scrambled(rows), count)
    }

    /// The first row of the greatest weight.
    pub(crate) fn heaviest_row(&self) -> usize {
        let weights = self.0.as_deref().unwrap_or_default();
        let rows = (0..weights.len()).rev();
        rows.max_by(|&a, &b| weights[a].total_cmp(&weights[b]))
            .unwrap_or(0)
    }

    /// The weight that stands for one row, where a measure has to count rows. It is 1, so that a
    /// whole number is that many rows, unless the mean weight is less.
    pub(crate) fn of_one_copy(&self) -> f64 {
        let mean = |weights: &Arc<[f64]>| weights.iter().sum::<f64>() / weights.len() as f64;
        self.0.as_ref().map_or(1.0, mean).min(1.0)
    }
}

/// The cells of a column, each of which must be a weight.
pub(crate) fn read_weights(table: &Table, column: usize) -> Result<Vec<f64>, Error> {
    let weight = |(row, value): (usize, Value<'_>)| {
        let refuse = |fault: String| Err(Error::cell(table, row, column, fault));
        let weight = match value {
            Value::Number(number) => number,
            Value::Missing => f64::NAN,
            Value::Text(text) => return refuse(format!("the weight `{text}` is not a number")),
        };
        Weights::fault(weight).map_or(Ok(weight), refuse)
    };
    plain_cells(table, column).enumerate().map(weight).collect()
}

/// The number of equal weights whose mean would have the same variance (Kish's).
pub(crate) fn effective_count(weights: impl Iterator<Item = f64>) -> f64 {
    let mut sum = 0.0;
    let mut squares = 0.0;
    for weight in weights {
        sum += weight;
        squares += weight * weight;
    }
    sum * sum / squares
}
