//! The first question to the shards: the extents of their columns, and their part of the sample.

use serde::{Deserialize, Serialize};
use tuplewise_io::ndarray::{Array2, ArrayView2, Axis};

use super::{
    shard::Shard,
    survey::THE_DATA,
    wire::{fault, out_of_turn},
};
use crate::{
    data::{Part, Pick, Strata},
    error::Error,
    preprocess::{Encoder, Extent},
    task::{Labels, Target, Task},
};

#[derive(Serialize, Deserialize)]
pub(super) struct Overview {
    pub(super) extents: Vec<Extent>,
    rows: usize,
    pub(super) groups: usize,
    /// The shards, and the most rows that one has.
    pub(super) shards: usize,
    pub(super) longest: usize,
    /// The rows that were drawn.
    picks: Vec<Pick>,
    /// Their numbers, one row after another.
    drawn: Vec<f64>,
}

/// The [part](Part) of the table, which the driver holds.
pub(super) struct Sample {
    /// What messages call it.
    pub(super) name: String,
    pub(super) cells: Array2<f64>,
    pub(super) labels: Labels,
    pub(super) share: f64,
}

impl Overview {
    pub(super) fn of(shard: &Shard<'_>, encoder: &Encoder, strata: &Strata) -> Result<Self, Error> {
        if shard.cells().ncols() != encoder.cells() {
            return Err(fault("a shard lacks columns that its partition gave it"));
        }
        let outcomes = &shard.outcomes;
        let picks = strata.draw(outcomes, |row| shard.number(row));
        let mut drawn = Vec::new();
        for pick in &picks {
            drawn.extend(shard.matrix.row(pick.row));
        }
        Ok(Self {
            extents: Extent::of_columns(encoder, &shard.dense_cells()?, &outcomes.weights),
            rows: outcomes.len(),
            groups: outcomes.group_count(),
            shards: 1,
            longest: outcomes.len(),
            picks,
            drawn,
        })
    }

    pub(super) fn merged(mut self, other: Self) -> Self {
        self.picks.extend(other.picks);
        self.drawn.extend(other.drawn);
        let extents = self.extents.into_iter().zip(other.extents);
        Self {
            extents: extents.map(|(own, more)| own.merged(more)).collect(),
            rows: self.rows + other.rows,
            groups: self.groups + other.groups,
            shards: self.shards + other.shards,
            longest: self.longest.max(other.longest),
            ..self
        }
    }

    /// Refuses shards that have lost or gained any of the `surveyed` rows.
    pub(super) fn require_rows(&self, surveyed: usize) -> Result<(), Error> {
        if self.rows != surveyed {
            let rows = self.rows;
            return Err(fault(format!(
                "the shards have {rows} rows, and the partitions had {surveyed}"
            )));
        }
        Ok(())
    }

    /// Takes out the rows that were drawn, which have this `width`, and puts them in the table's
    /// order. They must form a pair.
    pub(super) fn take_sample(
        &mut self,
        width: usize,
        task: Task,
        strata: &Strata,
    ) -> Result<Sample, Error> {
        let drawn = std::mem::take(&mut self.drawn);
        let drawn = ArrayView2::from_shape((self.picks.len(), width), &drawn);
        let drawn = drawn.map_err(|_| out_of_turn())?;
        let drawn = Shard::new(&drawn)?;
        let mut picks = std::mem::take(&mut self.picks);
        for (place, pick) in picks.iter_mut().enumerate() {
            pick.row = place;
        }
        picks.sort_by_key(|pick| drawn.number(pick.row));

        let name = if strata.is_small() {
            THE_DATA.to_owned()
        } else {
            format!("a sample of {} rows", picks.len())
        };
        let labels = Labels::of(task, drawn.outcomes.clone());
        Target::unnamed(task).require_tuples(&labels, &name)?;
        let part = Part::of_picks(&drawn.outcomes, &picks).ok_or_else(out_of_turn)?;
        Ok(Sample {
            name,
            cells: drawn.cells().select(Axis(0), &part.rows),
            labels: Labels::of(task, part.outcomes),
            share: part.share,
        })
    }
}
