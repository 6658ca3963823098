//! Sums over all pairs in time nearly linear in the rows.
//!
//! A pair's loss depends only on the difference of two scores. The pairs are cut into
//! [`bicliques`], each every row of one side against every row of the other. Within one, a row's
//! sum over its partners is read off a [`field`]: a [`grid`] of scores for the logistic loss, and
//! [`sorted`] running totals for the squared ones. Small bicliques are enumerated.
//!
//! On a cluster a row also has partners [`outside`] its shard. Their [`deposit`] gives one more field.
//!
//! Everything here is indexed by position in [`OrderedPairs::rows`](tuplewise_core::OrderedPairs::rows).

mod bicliques;
mod deposit;
mod field;
mod grid;
mod outside;
mod pair_sums;
mod payload;
mod profile;
mod sorted;
mod steps;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use deposit::{Deposit, Depositors};
pub(crate) use outside::Partners;
pub(crate) use pair_sums::PairSums;
pub(crate) use profile::{Profile, Term, span};
pub(crate) use steps::{Cut, Steps};
