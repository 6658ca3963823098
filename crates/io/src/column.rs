//! A named column of values that are already in memory.

use crate::{
    Value,
    cell::{Packer, number_cell},
    lexicon::Lexicon,
};

/// One column for [`Table::from_columns`](crate::Table::from_columns).
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl Column {
    /// A column of numbers or booleans. NaN is missing.
    pub fn numbers(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<f64>>,
    ) -> Self {
        Self {
            name: name.into(),
            content: Content::Numbers(values.into_iter().map(Into::into).collect()),
        }
    }

    /// A column of text, such as levels, labels or the keys of groups.
    ///
    /// Each cell means what it would in a file, so that a model treats both alike: an empty one or
    /// `NA` is [missing](Value::Missing), and `12` is a number. Groups are compared as typed.
    pub fn texts(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            content: Content::Texts(values.into_iter().map(Into::into).collect()),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match &self.content {
            Content::Numbers(numbers) => numbers.len(),
            Content::Texts(texts) => texts.len(),
        }
    }

    /// Whether reading a cell as a number would lose how it was typed, as with `007`.
    pub(crate) fn has_numerals(&self, lexicon: &Lexicon) -> bool {
        let is_numeral = |text: &String| lexicon.is_number(text.trim());
        match &self.content {
            Content::Numbers(_) => false,
            Content::Texts(texts) => texts.iter().any(is_numeral),
        }
    }

    /// One cell, as a block stores it.
    pub(crate) fn cell(&self, row: usize, lexicon: &Lexicon, packer: &mut Packer) -> f64 {
        match &self.content {
            Content::Numbers(numbers) => number_cell(numbers[row]),
            Content::Texts(texts) => packer.value(lexicon.interpret(texts[row].trim())),
        }
    }

    /// The same cell, as it was typed.
    pub(crate) fn verbatim_cell(&self, row: usize, packer: &mut Packer) -> f64 {
        match &self.content {
            Content::Numbers(numbers) => number_cell(numbers[row]),
            Content::Texts(texts) => packer.value(Value::as_typed(texts[row].trim())),
        }
    }
}
