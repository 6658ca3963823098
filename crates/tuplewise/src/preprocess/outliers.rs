//! Values so far from the rest of their feature that they may stand for a missing one, as −9999 does.

use std::ops::RangeInclusive;

use tuplewise_io::Row;

use super::{encoded::Encoded, moments::Moments};
use crate::error::{Remedy, count};

/// A value is outlying if it is this many times the others' range away from them. The extremes of a
/// skewed feature fall short of that, and an age of 999 does not.
const FAR: f64 = 10.0;
/// In fewer rows, such a gap is met by chance.
const LEAST_ROWS: usize = 10;
/// About this many rows are looked at first, and then this many. All are only if both leave a suspect.
const SAMPLED_ROWS: [usize; 2] = [512, 16_384];
/// The most values that get a note of their own.
const NOTED: usize = 5;
/// A value within this share of the mean may have been filled in, and says nothing.
const FILLED: f64 = 1e-9;

/// How a feature's values lie between its extremes.
#[derive(Clone, Copy)]
struct Spread {
    /// The least and the most of the values that are neither extreme.
    inner_least: f64,
    inner_most: f64,
    /// The rows at the least value, and those at the most.
    rows_at: [usize; 2],
}

/// One extreme of a feature, far from all its other values.
struct Outlier {
    value: f64,
    rows: usize,
    others: RangeInclusive<f64>,
}

impl Spread {
    const EMPTY: Self = Self {
        inner_least: f64::INFINITY,
        inner_most: f64::NEG_INFINITY,
        rows_at: [0; 2],
    };

    fn add(&mut self, x: f64, feature: &Moments) {
        if x == feature.least {
            self.rows_at[0] += 1;
        } else if x == feature.most {
            self.rows_at[1] += 1;
        } else if (x - feature.mean).abs() > FILLED * x.abs() {
            self.inner_least = self.inner_least.min(x);
            self.inner_most = self.inner_most.max(x);
        }
    }

    /// Either extreme may be far from all else, or both from what is between them.
    fn outliers(&self, feature: &Moments) -> Vec<Outlier> {
        let Self {
            inner_least,
            inner_most,
            rows_at,
        } = *self;
        let if_far = |value: f64, rows: usize, others: RangeInclusive<f64>| {
            let range = others.end() - others.start();
            let distance = (others.start() - value).max(value - others.end());
            (range > 0.0 && distance > FAR * range).then_some(Outlier {
                value,
                rows,
                others,
            })
        };
        let low = |most: f64| if_far(feature.least, rows_at[0], inner_least..=most);
        let high = |least: f64| if_far(feature.most, rows_at[1], least..=inner_most);
        match (low(inner_most), high(inner_least)) {
            (Some(low), Some(high)) => vec![low, high],
            _ => Vec::from_iter(low(feature.most).or(high(feature.least))),
        }
    }
}

impl Encoded {
    pub(crate) fn notes_on_outliers(&self) -> Vec<String> {
        let moments = Moments::of_features(&self.table, &self.binding, &self.weights);
        notes(self, &moments, false)
    }
}

/// The notes on the `moments`' features. Sparse indices get none, since most of theirs are counts.
pub(super) fn notes(training: &Encoded, moments: &[Moments], is_sparse: bool) -> Vec<String> {
    let table = &training.table;
    let rows = table.rows();
    if rows < LEAST_ROWS || is_sparse && table.indices().is_some() {
        return Vec::new();
    }
    let clears_all = |size: &usize| {
        let sampled = (0..rows).step_by(rows.div_ceil(*size));
        let sampled = sampled.flat_map(|row| table.iter(row..row + 1));
        find(training, moments, sampled).is_empty()
    };
    if SAMPLED_ROWS.iter().any(clears_all) {
        return Vec::new();
    }

    let mut found = find(training, moments, table.iter(0..rows));
    // A zero in most rows is an amount that is mostly absent.
    found.retain(|(_, outlier)| outlier.value != 0.0 || 2 * outlier.rows < rows);
    let names = training.encoder.feature_names();
    let note = |(feature, outlier): &(usize, Outlier)| {
        let [value, least, most] = [
            outlier.value,
            *outlier.others.start(),
            *outlier.others.end(),
        ]
        .map(|value| training.binding.as_written(table, *feature, value));
        format!(
            "column `{}` has {value} in {}, far from its other values, {least} to {most}; if that \
             stands for a missing value, {}",
            names[*feature],
            count(outlier.rows, "row"),
            Remedy::MarkMissing
        )
    };
    let mut notes: Vec<String> = found.iter().take(NOTED).map(note).collect();
    if found.len() > NOTED {
        notes.push(format!(
            "there are {} more such outlying values",
            found.len() - NOTED
        ));
    }
    notes
}

/// Each feature's outliers, as far as these `rows` show them.
fn find<'a>(
    training: &Encoded,
    moments: &[Moments],
    rows: impl Iterator<Item = Row<'a>>,
) -> Vec<(usize, Outlier)> {
    let mut spreads = vec![Spread::EMPTY; moments.len()];
    let mut values = vec![0.0; moments.len()];
    for row in rows {
        training
            .binding
            .for_each(row, |feature, x| values[feature] = x);
        for ((spread, x), feature) in spreads.iter_mut().zip(&mut values).zip(moments) {
            // Taking the value leaves a zero for the next row.
            spread.add(std::mem::take(x), feature);
        }
    }
    let of_feature = |feature: usize| {
        let outliers = spreads[feature].outliers(&moments[feature]);
        outliers.into_iter().map(move |outlier| (feature, outlier))
    };
    (0..moments.len()).flat_map(of_feature).collect()
}
