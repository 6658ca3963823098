//! The library, through its public interface.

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
mod outlooks;
mod rounding;
mod solving;
mod support;
