//! What the reader of every format does: hand out a file's rows, all at once or a part at a time.

use std::iter::Peekable;

use crate::{
    Fault,
    block::Block,
    error::Located,
    table::{BLOCK_CELLS, Shape},
};

/// How much is read at once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Whole,
    /// A few megabytes.
    Part,
}

/// Some consecutive rows of a file, which may be none.
pub(crate) struct Piece {
    /// What is known of the file so far. The notes come with the last piece.
    pub(crate) shape: Shape,
    pub(crate) blocks: Vec<Block>,
    pub(crate) is_last: bool,
}

pub(crate) trait Reader: Send {
    /// It is not called again after a fault, or after the last piece.
    fn read(&mut self, extent: Extent) -> Result<Piece, Located>;
}

/// The reader of a format whose shape is known before its rows.
pub(crate) struct Blocks<I: Iterator> {
    shape: Shape,
    blocks: Peekable<I>,
}

impl<I: Iterator<Item = Result<Block, Fault>>> Blocks<I> {
    pub(crate) fn new(shape: Shape, blocks: I) -> Self {
        Self {
            shape,
            blocks: blocks.peekable(),
        }
    }
}

impl<I: Iterator<Item = Result<Block, Fault>> + Send> Reader for Blocks<I> {
    fn read(&mut self, extent: Extent) -> Result<Piece, Located> {
        let mut blocks = Vec::new();
        let mut cells = 0;
        while (extent == Extent::Whole || cells < BLOCK_CELLS / 2)
            && let Some(block) = self.blocks.next().transpose()?
        {
            cells += block.len() * self.shape.names.len();
            blocks.push(block);
        }
        Ok(Piece {
            shape: self.shape.clone(),
            blocks,
            is_last: self.blocks.peek().is_none(),
        })
    }
}
