//! The model, and its file in each format.

mod evaluate;
mod file;
mod fitted;
mod format_1;
mod output_file;
mod predictor;
mod summary;

pub(crate) use evaluate::LabelledRows;
pub use fitted::{Model, Prediction};
pub use output_file::OutputFile;
pub(crate) use predictor::Predictor;
pub use summary::Summary;
