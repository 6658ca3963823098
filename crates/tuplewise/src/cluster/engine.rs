//! What a fit asks of whatever schedules its work.

use crate::error::Error;

/// Why an engine could not do what was asked. A fit returns it as [`Error::Engine`], unless it is an
/// [`Error`] already.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub(super) fn as_error(failure: Failure) -> Error {
    failure.downcast().map_or_else(Error::Engine, |own| *own)
}

/// It runs the work of each partition or shard wherever that is kept.
///
/// Replies are combined by [`merge`](super::merge), in any tree that keeps their order. One tree
/// gives the same bits each time. A partition may be left out if it has no rows, or may reply with no bytes.
pub trait Engine {
    /// The merged replies of every partition's [`survey`](super::Partition::survey).
    ///
    /// # Errors
    /// If a worker fails.
    fn survey(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure>;

    /// Keeps shards for the calls that follow, from the rows that each partition
    /// [`encode`](super::Partition::encode)s. Each row has `width` numbers.
    ///
    /// If a number of `shards` is given, each row goes to the shard that it names, and a shard's
    /// rows are put in order of their first number. Otherwise each partition gives one shard.
    ///
    /// # Errors
    /// If a worker fails.
    fn encode(
        &mut self,
        request: &[u8],
        width: usize,
        shards: Option<usize>,
    ) -> Result<(), Failure>;

    /// Gets each shard's [`answer`](super::answer), and keeps those replies until the next exchange.
    ///
    /// # Errors
    /// If a worker fails.
    fn exchange(&mut self, request: &[u8]) -> Result<(), Failure>;

    /// The merged [`answer`](super::answer)s of all the shards. After an exchange, each is given
    /// the replies of all the others to that. Those of neighbouring shards may be merged first.
    ///
    /// # Errors
    /// If a worker fails.
    fn gather(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure>;
}
