//! The simplest engine.

use tuplewise_io::ndarray::Array2;

use super::{
    engine::{Engine, Failure},
    messages::{answer, merge},
    partition::{Encoded, Partition},
};
use crate::error::Error;

/// An engine for partitions that are all in this process. It takes them in turn.
#[derive(Debug)]
pub struct InMemory {
    partitions: Vec<Partition>,
    pub(super) shards: Vec<Array2<f64>>,
    /// Each shard's reply to the last exchange.
    exchanged: Vec<Vec<u8>>,
}

impl InMemory {
    /// The `partitions` are in order of their numbers.
    pub fn new(partitions: Vec<Partition>) -> Self {
        Self {
            partitions,
            shards: Vec::new(),
            exchanged: Vec::new(),
        }
    }

    /// The replies of the shards before this one, and of those after it.
    fn others(&self, shard: usize) -> Result<[Vec<u8>; 2], Error> {
        let before = self.exchanged.iter().take(shard);
        let after = self.exchanged.iter().skip(shard + 1);
        Ok([
            merged(before.cloned().map(Ok))?,
            merged(after.cloned().map(Ok))?,
        ])
    }
}

fn merged(mut replies: impl Iterator<Item = Result<Vec<u8>, Error>>) -> Result<Vec<u8>, Error> {
    replies.try_fold(Vec::new(), |total, reply| merge(&total, &reply?))
}

fn shuffled(parts: &[Encoded], width: usize, count: usize) -> Result<Vec<Array2<f64>>, Failure> {
    let mut shards = vec![Array2::zeros((0, width)); count];
    for part in parts {
        let rows = part.rows.rows().into_iter();
        for (row, &shard) in rows.zip(&part.shards) {
            shards[shard]
                .push_row(row)
                .map_err(|fault| fault.to_string())?;
        }
    }
    Ok(shards)
}

impl Engine for InMemory {
    fn survey(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        let partitions = self.partitions.iter().cloned();
        Ok(merged(partitions.map(|one| one.survey(request)))?)
    }

    fn encode(
        &mut self,
        request: &[u8],
        width: usize,
        shards: Option<usize>,
    ) -> Result<(), Failure> {
        let partitions = self.partitions.iter().cloned();
        let parts: Vec<Encoded> =
            (partitions.map(|one| one.encode(request))).collect::<Result<_, _>>()?;
        self.shards = match shards {
            Some(count) => shuffled(&parts, width, count)?,
            None => parts.into_iter().map(|part| part.rows).collect(),
        };
        self.exchanged.clear();
        Ok(())
    }

    fn exchange(&mut self, request: &[u8]) -> Result<(), Failure> {
        let replies = (self.shards.iter()).map(|shard| answer(shard.view(), request, &[]));
        self.exchanged = replies.collect::<Result<_, _>>()?;
        Ok(())
    }

    fn gather(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        let reply = |(place, shard): (usize, &Array2<f64>)| {
            let [before, after] = self.others(place)?;
            answer(shard.view(), request, &[&before, &after])
        };
        Ok(merged(self.shards.iter().enumerate().map(reply))?)
    }
}
