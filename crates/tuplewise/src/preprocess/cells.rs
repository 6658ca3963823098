//! A table as one number for each of an encoder's columns, which is how it is kept on a cluster.
//!
//! Such numbers are a table again, whose levels are numbered, and the usual steps read that.

use tuplewise_core::DenseRows;
use tuplewise_io::{Table, ndarray::ArrayView2};

use super::{
    binding::Binding,
    conversion::cells,
    encoder::Encoder,
    input::{Encoding, Input},
};
use crate::{
    data::{FileColumn, Layout, Level, Matching, Notation},
    error::{Error, Remedy},
};

impl Encoder {
    /// The cells of one piece of the table from which it learned.
    pub(crate) fn cells_of(&self, piece: Table) -> Result<DenseRows<f64>, Error> {
        let mut decided = self.clone();
        for input in &mut decided.inputs {
            input.is_decided = input.notation.is_some_and(|one| one.has_order_or_mark());
        }
        let mut surprises = Vec::new();
        let binding = Binding::new(&decided, &piece, &[], &mut surprises)?;
        if let Some(surprise) = surprises.first() {
            let problem = format!("it has changed since it was first read ({surprise})");
            return Err(Error::columns(&piece, problem));
        }

        binding.pass_on_notations(&mut decided);
        let mut inputs = self.inputs.iter().zip(&decided.inputs);
        if let Some((input, _)) = inputs.find(|(own, here)| own.notation != here.notation) {
            let remedy = match input.notation {
                Some(Notation::Date { .. }) => Remedy::NameDateOrder,
                _ => Remedy::NameDecimalMark,
            };
            let name = &input.column.name;
            let problem =
                format!("column `{name}` is not written as its first cells are; {remedy}");
            return Err(Error::columns(&piece, problem));
        }
        cells(piece, &binding)
    }

    /// Some of those `cells` as a table, under its columns' names.
    pub(crate) fn table_of_cells(&self, cells: ArrayView2<'_, f64>) -> Result<Table, Error> {
        let names = self.columns().map(|column| column.name.clone());
        Ok(Table::from_array(cells, Some(names.collect()))?)
    }

    /// The columns of such a table that number levels.
    pub(crate) fn names_of_level_columns(&self) -> Vec<String> {
        let with_levels = self.inputs.iter().filter(|input| input.has_levels());
        with_levels.map(|one| one.column.name.clone()).collect()
    }

    /// What reads such a `table` to the features that this encoder gives.
    pub(super) fn binding_of_cells(&self, table: &Table) -> Result<Binding, Error> {
        let numbered = |(position, input): (usize, &Input)| Input {
            column: FileColumn::at(table, position),
            encoding: match &input.encoding {
                Encoding::Mean(mean) => Encoding::Mean(*mean),
                Encoding::Levels(levels) => {
                    Encoding::Levels((0..levels.len()).map(|k| Level::Number(k as f64)).collect())
                }
            },
            indicator: input.indicator,
            matching: Matching::ByValue,
            notation: None,
            is_decided: false,
        };
        let encoder = Self {
            layout: Layout::of(table, Vec::new()),
            inputs: self.inputs.iter().enumerate().map(numbered).collect(),
            indices: Vec::new(),
            ..*self
        };
        Binding::new(&encoder, table, &[], &mut Vec::new())
    }
}
