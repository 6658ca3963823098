//! What a shard can be asked, what it replies, and how replies add up.

use serde::{Deserialize, Serialize};
use tuplewise_io::ndarray::ArrayView2;

use super::{
    bands::Bands,
    by_band::{ByBand, Summary},
    closing::{Closing, Wanted},
    overview::Overview,
    shard::Shard,
    sums::{Rows, Score, Sums},
    survey::Survey,
    wins::{Binned, Histogram, Wins},
    wire::{fault, from_bytes, out_of_turn, to_bytes},
};
use crate::{
    data::Strata,
    error::Error,
    linalg::plus,
    objective::Deposit,
    preprocess::{Encoder, Expander},
};

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) bands: Bands,
    /// That of all the shards, once it is known.
    pub(super) fingerprint: Option<u64>,
    pub(super) question: Question,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    Overview(Encoder, Strata),
    /// Those of a basis's features, over rows of this total weight.
    Moments(Expander, f64),
    Deposits(Score),
    Sums(Score),
    Closing(Score, Box<Wanted>),
    /// These two give the edges of the scores' bins.
    Histograms(Vec<f64>),
    Wins(Vec<f64>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    /// That of the shards that gave it.
    pub(super) fingerprint: u64,
    pub(super) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    Survey(Box<Survey>),
    Overview(Overview),
    Moments(Vec<f64>),
    Deposits(ByBand<Deposit>),
    Sums(Box<Sums>),
    Closing(Box<Closing>),
    /// A score is too large to be summed.
    OutOfRange,
    Histograms(ByBand<Histogram>),
    Wins(Wins),
}

impl Body {
    fn merged(self, later: Self) -> Result<Self, Error> {
        Ok(match (self, later) {
            (Self::Survey(a), Self::Survey(b)) => Self::Survey(Box::new(a.merged(*b)?)),
            (Self::Overview(a), Self::Overview(b)) => Self::Overview(a.merged(b)),
            (Self::Moments(a), Self::Moments(b)) => Self::Moments(plus(&a, 1.0, &b)),
            (Self::Deposits(a), Self::Deposits(b)) => Self::Deposits(a.merged(b)),
            (Self::Sums(a), Self::Sums(b)) => Self::Sums(Box::new(a.merged(*b))),
            (Self::Closing(a), Self::Closing(b)) => Self::Closing(Box::new(a.merged(*b))),
            (Self::OutOfRange, _) | (_, Self::OutOfRange) => Self::OutOfRange,
            (Self::Histograms(a), Self::Histograms(b)) => Self::Histograms(a.merged(b)),
            (Self::Wins(a), Self::Wins(b)) => Self::Wins(a.merged(b)),
            _ => return Err(out_of_turn()),
        })
    }

    fn into_deposits(self) -> Option<ByBand<Deposit>> {
        match self {
            Self::Deposits(deposits) => Some(deposits),
            _ => None,
        }
    }

    fn into_histograms(self) -> Option<ByBand<Histogram>> {
        match self {
            Self::Histograms(histograms) => Some(histograms),
            _ => None,
        }
    }
}

/// The reply of some partitions or shards, and that of those that come next, as one.
///
/// # Errors
/// If partitions differ in their columns, or the replies are damaged or are to different requests.
pub fn merge(earlier: &[u8], later: &[u8]) -> Result<Vec<u8>, Error> {
    if earlier.is_empty() || later.is_empty() {
        return Ok([earlier, later].concat());
    }
    let earlier: Reply = from_bytes(earlier)?;
    let later: Reply = from_bytes(later)?;
    Ok(to_bytes(&Reply {
        fingerprint: earlier.fingerprint.wrapping_add(later.fingerprint),
        body: earlier.body.merged(later.body)?,
    }))
}

/// A `shard`'s reply to the `request` of an [exchange](super::Engine::exchange) or of a
/// [gathering](super::Engine::gather). The second also needs the `others`' replies to the first.
///
/// # Errors
/// If memory is refused, a message is damaged, or the shards are not those of the earlier passes.
pub fn answer(
    shard: ArrayView2<'_, f64>,
    request: &[u8],
    others: &[&[u8]],
) -> Result<Vec<u8>, Error> {
    if shard.nrows() == 0 {
        return Ok(Vec::new());
    }
    let shard = Shard::new(&shard)?;
    let request: Request = from_bytes(request)?;
    let others = others.iter().filter(|reply| !reply.is_empty());
    let others: Vec<Reply> = others
        .map(|one| from_bytes(one))
        .collect::<Result<_, _>>()?;

    let fingerprint = shard.fingerprint();
    if request.needs_the_others() {
        let of_others = others.iter().map(|reply| reply.fingerprint);
        let of_all = of_others.fold(fingerprint, u64::wrapping_add);
        require_unchanged(request.fingerprint, of_all)?;
    }
    let body = request.answer(&shard, others)?;
    Ok(to_bytes(&Reply { fingerprint, body }))
}

/// An engine makes a lost shard again from its source, and sums over two tables would prove nothing.
pub(super) fn require_unchanged(known: Option<u64>, found: u64) -> Result<(), Error> {
    if known.is_some_and(|known| known != found) {
        return Err(fault("the rows have changed during the fit"));
    }
    Ok(())
}

impl Request {
    fn needs_the_others(&self) -> bool {
        let is_of_pairs = matches!(
            self.question,
            Question::Sums(_) | Question::Closing(..) | Question::Wins(_)
        );
        is_of_pairs && self.bands.have_pairs_across_shards()
    }

    fn answer(self, shard: &Shard<'_>, others: Vec<Reply>) -> Result<Body, Error> {
        let bands = &self.bands;
        let is_out_of_range = |reply: &Reply| matches!(reply.body, Body::OutOfRange);
        if others.iter().any(is_out_of_range) {
            return Ok(Body::OutOfRange);
        }
        match self.question {
            Question::Overview(encoder, strata) => {
                Overview::of(shard, &encoder, &strata).map(Body::Overview)
            }
            Question::Moments(expander, total_weight) => {
                let cells = shard.dense_cells()?;
                let moments = expander.moments(&cells, &shard.outcomes.weights, total_weight);
                Ok(Body::Moments(moments))
            }
            Question::Deposits(score) => Ok(match Rows::new(shard, bands, &score)? {
                Some(rows) => Body::Deposits(rows.deposits()),
                None => Body::OutOfRange,
            }),
            Question::Sums(score) => {
                let others = joined(others, Body::into_deposits)?;
                Ok(match Rows::new(shard, bands, &score)? {
                    Some(rows) => Body::Sums(Box::new(rows.sums(&others)?)),
                    None => Body::OutOfRange,
                })
            }
            Question::Closing(score, wanted) => {
                let others = joined(others, Body::into_deposits)?;
                let rows = Rows::new(shard, bands, &score)?.ok_or_else(out_of_turn)?;
                Ok(Body::Closing(Box::new(rows.closing(*wanted, &others)?)))
            }
            Question::Histograms(edges) => Ok(Body::Histograms(
                Binned::new(shard, bands, &edges).histograms(),
            )),
            Question::Wins(edges) => {
                let others = joined(others, Body::into_histograms)?;
                Binned::new(shard, bands, &edges)
                    .wins(&others)
                    .map(Body::Wins)
            }
        }
    }
}

/// All that the `others` have told, which each of their replies must hold as its `content`.
fn joined<T: Summary>(
    others: Vec<Reply>,
    content: fn(Body) -> Option<ByBand<T>>,
) -> Result<ByBand<T>, Error> {
    let join = |all: ByBand<T>, reply: Reply| Some(all.joined(content(reply.body)?));
    let all = others.into_iter().try_fold(ByBand::default(), join);
    all.ok_or_else(out_of_turn)
}
