//! Measures of a model's quality.

mod concordance;
mod curves;
mod evaluation;
mod neighbours;
mod placements;
mod ranked;
mod retrieval;

pub use concordance::concordance;
pub(crate) use concordance::concordance_of;
pub use evaluation::Evaluation;
pub(crate) use neighbours::{Classified, neighbour_accuracy};
