//! The model, and its file in each format.

mod assess;
mod content;
mod contributions;
mod evaluate;
mod file;
mod fitted;
mod output_file;
mod predictor;
mod scorer;
mod summary;

pub use contributions::{Contribution, Importance};
pub(crate) use evaluate::LabelledRows;
pub use fitted::Model;
pub use output_file::OutputFile;
pub(crate) use predictor::Predictor;
pub(crate) use scorer::NO_PROBABILITY;
pub use scorer::{Prediction, Scorer};
pub use summary::Summary;
