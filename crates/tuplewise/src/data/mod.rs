//! What a data set is made of, before any task or fitted step: columns and their roles, levels,
//! outcomes, splits and rows of features.

mod amounts;
mod computed;
mod dates;
mod features;
mod layout;
mod levels;
mod matching;
mod notation;
mod outcomes;
mod part;
mod places;
mod rank;
mod roles;
mod sampling;
mod sizes;
mod standings;
mod tally;
mod totals;
mod vote;
mod weights;

pub(crate) use computed::ComputedKernel;
pub(crate) use features::{Features, ROWS_PER_CALL};
pub(crate) use layout::{FileColumn, Layout, doubt_on_weighted_labels, reading_notes};
pub(crate) use levels::{Level, Levels};
pub(crate) use matching::Matching;
pub(crate) use notation::{Misfit, Notation, plain_cells};
pub(crate) use outcomes::{Outcomes, numbered};
pub(crate) use part::{Part, Pick, Strata};
pub(crate) use places::places;
pub(crate) use rank::Rank;
pub(crate) use roles::{Roles, lacks};
pub(crate) use sampling::{Sample, scrambled, shuffled};
pub(crate) use sizes::{SizeTotals, Sizes};
pub(crate) use standings::{Standings, degrees};
pub(crate) use tally::Tally;
pub(crate) use totals::Totals;
pub(crate) use vote::{Classified, neighbour_accuracy};
pub(crate) use weights::{Weights, effective_count, read_weights};
