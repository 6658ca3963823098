//! The pipeline's first step: which features a table's columns give.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tuplewise_io::{MAX_INDEX, Table};

use super::{
    input::{Encoding, Input},
    options::Missing,
    selection::{ALL_INDICES, Selection},
};
use crate::{
    choice,
    data::{FileColumn, Layout, Level, Matching, Notation, Weights},
    error::{Error, Faults},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Encoder {
    pub(crate) layout: Layout,
    #[serde(with = "choice")]
    pub(crate) missing: Missing,
    /// The features of a file with columns.
    pub(super) inputs: Vec<Input>,
    /// Those of a sparse file, in increasing order. The first is 0 only if that file counts from 0.
    pub(super) indices: Vec<u32>,
    /// Whether a basis gives every level a feature, so that none is the reference.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_every_level: bool,
}

impl Encoder {
    /// Learns the levels of the selected columns, whose kinds are settled, and the means of those
    /// that lack a value. A column with a fault is left out, and the fault is kept.
    pub(super) fn fit(
        table: &Table,
        weights: &Weights,
        layout: Layout,
        selection: &Selection,
        missing: Missing,
        notes: &mut Vec<String>,
        faults: &mut Faults,
    ) -> Self {
        let mut inputs = Vec::new();
        for &column in &selection.columns {
            let kind = selection.kinds[&column];
            let input = Input::fit(
                table,
                weights,
                &Weights::EQUAL,
                column,
                kind,
                missing,
                notes,
            );
            inputs.extend(faults.keep(input));
        }
        Self {
            layout,
            missing,
            inputs,
            indices: selection.indices.clone(),
            has_every_level: false,
        }
    }

    /// Refuses one that gives no feature, of the table in this `file`.
    pub(super) fn require_a_feature(&self, file: &str) -> Result<(), Error> {
        if self.features() == 0 {
            return Err(Error::Columns {
                file: file.to_owned(),
                problem: "no column is left to be a feature".into(),
            });
        }
        Ok(())
    }

    /// Whether this may be fitted to a part of the rows of `whole`, or of a sibling of it.
    pub(super) fn is_part_of(&self, whole: &Self) -> bool {
        let has_input = |input: &Input| whole.columns().any(|column| *column == input.column);
        let has_index = |index: &u32| whole.indices.binary_search(index).is_ok();
        let is_wide = whole
            .indices
            .last()
            .is_some_and(|&last| last as usize >= ALL_INDICES);
        self.layout == whole.layout
            && self.inputs.iter().all(has_input)
            && (self.indices == whole.indices || is_wide && self.indices.iter().all(has_index))
    }

    /// Takes the means of the columns that lack no value from `means`, one for each feature.
    pub(super) fn set_means(&mut self, means: &[f64]) {
        let mut feature = 0;
        for input in &mut self.inputs {
            if let Encoding::Mean(mean) = &mut input.encoding
                && !input.indicator
            {
                *mean = means[feature];
            }
            feature += input.width();
        }
    }

    /// The columns of the training file that give features.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &FileColumn> {
        self.inputs.iter().map(|input| &input.column)
    }

    /// Those among them that have no levels.
    pub(crate) fn columns_of_numbers(&self) -> impl Iterator<Item = &FileColumn> {
        let inputs = self.inputs.iter();
        inputs
            .filter(|input| !input.has_levels())
            .map(|input| &input.column)
    }

    /// Those among them whose numerals are compared as typed.
    pub(crate) fn columns_of_codes(&self) -> impl Iterator<Item = &FileColumn> {
        let inputs = self.inputs.iter();
        inputs
            .filter(|input| input.matching == Matching::AsTyped)
            .map(|input| &input.column)
    }

    /// The levels of all its columns.
    pub(crate) fn levels(&self) -> impl Iterator<Item = &Level> {
        self.inputs.iter().flat_map(Input::levels)
    }

    /// Those of one column or index, by its place.
    pub(crate) fn levels_of(&self, input: usize) -> &[Level] {
        self.inputs.get(input).map_or(&[], Input::levels)
    }

    /// Whether the numbers of an `input` are days, which were read from dates.
    pub(crate) fn has_dates(&self, input: usize) -> bool {
        let notation = self.inputs.get(input).and_then(|input| input.notation);
        matches!(notation, Some(Notation::Date { .. }))
    }

    /// The number of its columns or indices, each of which gives a row [one cell](super::Binding::write_cells).
    pub(crate) fn cells(&self) -> usize {
        self.indices.len() + self.inputs.len()
    }

    /// The indices of the sparse training data, from their base. Format 1 has only the features'.
    pub(crate) fn index_range(&self) -> Option<Range<usize>> {
        let (&first, &last) = self.indices.first().zip(self.indices.last())?;
        let of_features = first.min(1) as usize..last as usize + 1;
        Some(self.layout.indices.clone().unwrap_or(of_features))
    }

    /// Whether the training data were a sparse matrix, which has no column for a label.
    pub(crate) fn is_of_a_matrix(&self) -> bool {
        self.layout.columns == 0
    }

    /// The columns of another table that give features. `skipped` are known to be something else.
    pub(crate) fn locate(&self, table: &Table, skipped: &[usize]) -> Result<Vec<usize>, Error> {
        if table.indices().is_some() {
            return Ok(Vec::new());
        }
        if self.indices.is_empty() {
            let columns: Vec<_> = self.columns().collect();
            return self.layout.locate(table, &columns, skipped);
        }
        let all = 0..table.names().len();
        let columns: Vec<usize> = all.filter(|column| !skipped.contains(column)).collect();
        if columns.len() != self.indices.len() {
            let problem = format!(
                "it has {} columns of features, and the model, trained on sparse data, needs {}",
                columns.len(),
                self.indices.len()
            );
            return Err(Error::columns(table, problem));
        }
        Ok(columns)
    }

    pub(crate) fn features(&self) -> usize {
        self.indices.len() + self.inputs.iter().map(Input::width).sum::<usize>()
    }

    /// The name of each column or sparse index, and the features that it gives.
    pub(crate) fn spans(&self) -> Vec<(String, Range<usize>)> {
        let of_indices = self.indices.iter().map(|index| (index.to_string(), 1));
        let of_columns = self
            .inputs
            .iter()
            .map(|input| (input.column.name.clone(), input.width()));
        let mut end = 0;
        let span = |(name, width): (String, usize)| {
            end += width;
            (name, end - width..end)
        };
        of_indices.chain(of_columns).map(span).collect()
    }

    /// For each feature, the mean of its column if that is of numbers, and otherwise 0.
    pub(crate) fn known_means(&self) -> Vec<f64> {
        let mut means = vec![0.0; self.features()];
        for (input, (_, features)) in self.inputs.iter().zip(self.spans()) {
            if let Encoding::Mean(mean) = input.encoding {
                means[features.start] = mean;
            }
        }
        means
    }

    /// Whether its features are the indices of sparse data.
    pub(crate) fn is_of_indices(&self) -> bool {
        !self.indices.is_empty()
    }

    pub(crate) fn feature_names(&self) -> Vec<String> {
        let of_indices = self.indices.iter().map(u32::to_string);
        let of_columns = self.inputs.iter().flat_map(Input::feature_names);
        of_indices.chain(of_columns).collect()
    }

    /// Whether the parts of an encoder read from a file fit together.
    pub(crate) fn is_sound(&self) -> bool {
        let Layout {
            columns, targets, ..
        } = &self.layout;
        let range = self.index_range().unwrap_or_default();
        let has_sound_indices = self.indices.is_sorted_by(|a, b| a < b)
            && range.start <= 1
            && range.end <= MAX_INDEX
            && self
                .indices
                .iter()
                .all(|&index| range.contains(&(index as usize)));
        let has_sound_columns = targets.is_sorted_by(|a, b| a < b)
            && targets.iter().all(|target| target < columns)
            && self.columns().all(|column| column.position < *columns)
            && self.inputs.iter().all(Input::is_sound);
        let has_one_format = self.inputs.is_empty() || self.indices.is_empty();
        has_sound_indices && has_sound_columns && has_one_format && self.features() > 0
    }
}
