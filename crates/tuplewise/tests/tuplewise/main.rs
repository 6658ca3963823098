//! The library, through its public interface.

mod assessing;
mod bases;
mod certificates;
mod columns;
mod error_bars;
mod fitting;
mod holdout;
mod kernels;
mod labels;
mod layers;
mod metric_learning;
mod metrics;
mod model_files;
mod notations;
mod outlooks;
mod overfit;
mod rounding;
mod solving;
mod support;
mod survival;
mod weights;
mod wide;
