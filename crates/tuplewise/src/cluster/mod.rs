//! Fitting rows that stay where they are, in partitions on other machines.
//!
//! The objective is still over all pairs, across the partitions, and the certificate is the usual
//! one. This module does the arithmetic alone. An [`Engine`] of yours moves its messages, which are
//! opaque bytes, and keeps its shards. Python's `tuplewise.dask` has one for Dask.
//!
//! | the driver, in [`fit`] | each worker |
//! |---|---|
//! | learns the columns' kinds and levels, and the outcomes' ranks | [`Partition::survey`] |
//! | has the rows turned into numbers, and perhaps shuffled | [`Partition::encode`] |
//! | gets the scales and a sample, on which it chooses a basis, λ and a start | [`answer`] |
//! | takes Newton's steps, for each of which the shards exchange their deposits | [`answer`] |
//! | gets the leverages, the influences and the law of the scores | [`answer`] |
//!
//! [`InMemory`] is an engine for partitions that are all at hand, and a pattern for others.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use tuplewise::cluster::{self, InMemory, Partition};
//! use tuplewise::{Column, DataOptions, FitOptions, Table, Task};
//!
//! // Neither partition has a pair of its own.
//! let partition = |number, doses: [f64; 3], class| {
//!     let table = Table::from_columns([Column::numbers("dose", doses)])?;
//!     Partition::new(number, table, Task::Auc, [class; 3], [])
//! };
//! let mut engine = InMemory::new(vec![
//!     partition(0, [1.0, 2.0, 3.0], 0.0)?,
//!     partition(1, [2.0, 3.0, 4.0], 1.0)?,
//! ]);
//!
//! let go_on = |_: &_| ControlFlow::Continue(());
//! let fit = cluster::fit(&mut engine, &DataOptions::default(), &FitOptions::default(), go_on)?;
//! assert!(fit.model.summary().certificate.reached);
//! assert_eq!(fit.model.summary().tuples, 9.0);
//! # Ok::<(), tuplewise::Error>(())
//! ```

mod bands;
mod by_band;
mod closing;
mod condensing;
mod engine;
mod fitting;
mod in_memory;
mod measuring;
mod messages;
mod overview;
mod partition;
mod rounds;
mod session;
mod shard;
mod sums;
mod survey;
#[cfg(test)]
mod tests;
mod wins;
mod wire;

pub use engine::{Engine, Failure};
pub use fitting::{Fit, fit};
pub use in_memory::InMemory;
pub use measuring::{Concordance, concordance};
pub use messages::{answer, merge};
pub use partition::{Encoded, Partition};
