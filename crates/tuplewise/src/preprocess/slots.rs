//! Which feature each index of a sparse table is. Its indices may count from 0 where the model's
//! count from 1, or the reverse.

use std::ops::Range;

use tuplewise_io::{Row, Table};

use super::encoder::Encoder;
use crate::error::{Error, Remedy};

/// The slot of an index that is no feature.
const UNUSED: u32 = u32::MAX;

/// For each index, its feature. It is empty for a table with columns.
#[derive(Clone, Debug, Default)]
pub(super) struct Slots(Vec<u32>);

/// The indices as the training data had them.
struct Known {
    /// Each feature's.
    indices: Vec<u32>,
    range: Range<usize>,
    /// Whether they stand for the columns of a matrix, which has no base of its own.
    are_columns: bool,
}

impl Slots {
    pub(super) fn new(
        encoder: &Encoder,
        table: &Table,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let Some(range) = table.indices() else {
            return Ok(Self::default());
        };
        let known = Known::of(encoder, table, &range)?;
        known.refuse_a_shift(table, &range)?;
        notes.extend(known.note_on_the_base(table, &range));

        // Two files are taken to count alike, unless the reader was told how this one does.
        let is_aligned = known.are_columns || table.has_known_base();
        let base = if is_aligned {
            range.start
        } else {
            known.range.start
        };
        let in_table = |index: u32| index as usize + base - known.range.start;
        let first = in_table(known.indices[0]);
        let last = in_table(known.indices[known.indices.len() - 1]);
        notes.extend(note_on_unknown_indices(table, &range, first, last));

        let mut slots = vec![UNUSED; range.end.min(last + 1)];
        for (&index, feature) in known.indices.iter().zip(0..) {
            if let Some(slot) = slots.get_mut(in_table(index)) {
                *slot = feature;
            }
        }
        Ok(Self(slots))
    }

    #[inline(always)]
    pub(super) fn feature_of(&self, index: u32) -> Option<usize> {
        let slot = self.0.get(index as usize)?;
        (*slot != UNUSED).then_some(*slot as usize)
    }
}

impl Known {
    /// Columns can stand for indices if they are unnamed numbers, and cover the table's `range`.
    fn of(encoder: &Encoder, table: &Table, range: &Range<usize>) -> Result<Self, Error> {
        if let Some(trained_range) = encoder.index_range() {
            return Ok(Self {
                indices: encoder.indices.clone(),
                range: trained_range,
                are_columns: encoder.is_of_a_matrix(),
            });
        }
        let inputs = &encoder.inputs;
        let are_plain = inputs
            .iter()
            .all(|input| !input.has_levels() && !input.indicator && input.notation.is_none());
        if encoder.layout.header || !are_plain || range.len() > inputs.len() {
            let problem =
                "it is in a sparse format, and the model was trained on a table with other columns";
            return Err(Error::columns(table, problem));
        }
        Ok(Self {
            indices: (1..=inputs.len() as u32).collect(),
            range: 1..inputs.len() + 1,
            are_columns: true,
        })
    }

    /// Refuses a file that uses just the training file's indices, moved by one.
    fn refuse_a_shift(&self, table: &Table, range: &Range<usize>) -> Result<(), Error> {
        let is_shifted = range.start != self.range.start && range.len() == self.range.len();
        if !is_shifted || self.are_columns || table.has_known_base() {
            return Ok(());
        }
        let problem = format!(
            "its indices run from {} to {}, and the training file's from {} to {}, so the base \
             seems to differ; {}",
            range.start,
            range.end - 1,
            self.range.start,
            self.range.end - 1,
            Remedy::NameBase
        );
        Err(Error::columns(table, problem))
    }

    /// A file that uses neither the index 0 nor the last column's could count from either base.
    fn note_on_the_base(&self, table: &Table, range: &Range<usize>) -> Option<String> {
        let is_open = !table.has_known_base() && range.start > 0 && range.end < self.range.end;
        (self.are_columns && is_open).then(|| {
            format!(
                "{}: the index 1 is taken for the model's first column, though the file could be \
                 zero-based; {}",
                table.name(),
                Remedy::NameBase
            )
        })
    }
}

/// Whether the first or the last index of any row passes `test`.
fn uses(table: &Table, test: impl Fn(usize) -> bool) -> bool {
    table.iter(0..table.rows()).any(|row: Row<'_>| {
        let (indices, _) = row.entries();
        let mut ends = indices.first().into_iter().chain(indices.last());
        ends.any(|&index| test(index as usize))
    })
}

/// Points out a row with an index past `last`, or with a 0 where the model counts from 1.
fn note_on_unknown_indices(
    table: &Table,
    range: &Range<usize>,
    first: usize,
    last: usize,
) -> Option<String> {
    let is_unknown = |index: usize| index > last || index == 0 && first > 0;
    // A matrix may declare columns that it never uses, so its range alone does not tell.
    let may_have = is_unknown(range.start) || is_unknown(range.end - 1);
    if !(may_have && uses(table, is_unknown)) {
        return None;
    }
    let mut note = format!(
        "{}: feature indices outside {first} to {last} are unknown to the model, and ignored",
        table.name()
    );
    if is_unknown(range.start) && !table.has_known_base() {
        note += &format!(
            "; if its base is not the training file's, {}",
            Remedy::NameBase
        );
    }
    Some(note)
}
