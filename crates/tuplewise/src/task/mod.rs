//! What each task is: its labels, its tuples, its output and its measures.
//!
//! No other layer asks which task it serves. A task is one file that implements
//! [`Definition`](definition::Definition), and a variant of [`Task`] that points to it.

mod auc;
mod definition;
mod design;
mod edges;
mod kind;
mod labels;
mod metric;
mod neighbourhoods;
mod options;
mod rank;
mod survival;
mod target;
mod tuples;
mod wide;

pub(crate) use definition::Measure;
pub use definition::Output;
pub use design::MAX_METRIC_FEATURES;
pub(crate) use design::{Design, DesignOptions, components, root};
pub use kind::Task;
pub use labels::Labels;
pub use options::DataOptions;
pub(crate) use target::Target;
pub use tuples::Triplets;
pub(crate) use tuples::{MAX_ROWS_FOR_ALL_TRIPLETS, SAMPLE_STREAM, SAMPLED_TUPLES, Tuples};
