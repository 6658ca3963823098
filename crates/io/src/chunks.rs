//! Cuts a text into runs of whole lines, and parses them in parallel.

use std::{
    io::Read,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;

use crate::{
    Fault, MAX_LINE,
    block::{Block, Entries},
    error::Located,
    reader::Extent,
};

/// The chunks in a part of a text, which keep a few threads busy. Unit tests have more parts.
const CHUNKS_PER_PART: usize = if cfg!(test) { 2 } else { 4 };

/// The bytes read at a time. Unit tests cut far more often, to reach every kind of boundary.
const CHUNK: usize = if cfg!(test) { 61 } else { 1 << 20 };

/// The memory that must still be free before each chunk. Small allocations abort where they fail,
/// so reading stops short of a cap.
const HEADROOM: usize = 128 << 20;

/// A peek at lines that are this long in all is content with two of them.
const LONG_PEEK: usize = 4 << 20;

/// Whole lines, each ending in `\n`.
pub(crate) struct Chunks<R> {
    source: R,
    /// Text that is read but not handed out.
    pending: Vec<u8>,
    /// How much of `pending` has had its line ends made plain.
    plain: usize,
    ended: bool,
    /// The lines that have been passed over, or parsed.
    skipped: usize,
    /// The separator, if a quoted cell may hold line breaks.
    pub(crate) quoted_with: Option<u8>,
}

impl<R: Read + Send> Chunks<R> {
    pub(crate) fn new(source: R) -> Self {
        Self {
            source,
            pending: Vec::new(),
            plain: 0,
            ended: false,
            skipped: 0,
            quoted_with: None,
        }
    }

    /// Up to `lines` whole lines from the start, which are not used up. Fewer come back if they are long.
    pub(crate) fn peek(&mut self, lines: usize) -> Result<&[u8], Located> {
        loop {
            let ends = memchr_iter(b'\n', &self.pending).take(lines);
            let (found, end) = ends.fold((0, 0), |(found, _), end| (found + 1, end + 1));
            if found == lines || self.ended || found > 1 && self.pending.len() > LONG_PEEK {
                return Ok(&self.pending[..end]);
            }
            if self.pending.len() - end > MAX_LINE {
                return Err(Fault::LineTooLong.at(self.skipped + found + 1));
            }
            self.read_more(self.growth())?;
        }
    }

    /// Passes over this many lines, or all that there are.
    pub(crate) fn skip_lines(&mut self, lines: usize) -> Result<(), Located> {
        let goal = self.skipped.saturating_add(lines);
        while self.skipped < goal {
            let text = self.peek(goal - self.skipped)?;
            if text.is_empty() {
                break;
            }
            let bytes = text.len();
            self.skipped += memchr_iter(b'\n', text).count();
            self.pending.drain(..bytes);
            self.plain -= bytes;
        }
        Ok(())
    }

    /// Doubles what is pending, but not far past the longest line.
    fn growth(&self) -> usize {
        self.pending
            .len()
            .min(MAX_LINE.saturating_sub(self.pending.len()))
            .max(1)
    }

    fn read_more(&mut self, at_least: usize) -> Result<(), Fault> {
        let wanted = at_least.max(CHUNK);
        self.pending.try_reserve(wanted + 1)?;
        let read = self
            .source
            .by_ref()
            .take(wanted as u64)
            .read_to_end(&mut self.pending);
        self.ended = read.map_err(Fault::Damaged)? < wanted;
        if self.ended && self.pending.last().is_some_and(|&last| last != b'\n') {
            self.pending.push(b'\n');
        }
        // A lone `\r` ends a line too. The last byte waits until its successor is known.
        let known = self
            .pending
            .len()
            .saturating_sub(usize::from(self.pending.last() == Some(&b'\r')));
        while let Some(offset) = memchr(b'\r', &self.pending[self.plain..known]) {
            self.plain += offset + 1;
            if self.pending[self.plain] != b'\n' {
                self.pending[self.plain - 1] = b'\n';
            }
        }
        self.plain = known;
        Ok(())
    }

    /// Replaces `text` with the next lines, or with nothing at the end.
    fn next(&mut self, text: &mut Vec<u8>) -> Result<(), Located> {
        Vec::<u8>::new().try_reserve_exact(HEADROOM)?;
        let mut wanted = CHUNK.saturating_sub(self.pending.len());
        let end = loop {
            if !self.ended && wanted > 0 {
                self.read_more(wanted)?;
            }
            match self.last_row_end() {
                0 if self.pending.len() > MAX_LINE => return Err(Fault::LineTooLong.at(1)),
                0 if self.ended && !self.pending.is_empty() => return Err(Fault::OpenQuote.at(1)),
                0 if !self.ended => wanted = self.growth(),
                end => break end,
            }
        };
        std::mem::swap(text, &mut self.pending);
        self.pending.clear();
        self.pending.extend(text.drain(end..));
        self.plain -= end;
        Ok(())
    }

    fn last_row_end(&self) -> usize {
        let lines = &self.pending[..memrchr(b'\n', &self.pending).map_or(0, |end| end + 1)];
        let Some(delimiter) = self.quoted_with.filter(|_| memchr(b'"', lines).is_some()) else {
            return lines.len();
        };
        // An open quote swallows the added byte, so that its row ends past the lines.
        let mut reader = crate::separator::reader(delimiter, lines.chain(&b"."[..]));
        let mut record = csv::ByteRecord::new();
        let mut end = 0;
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            let position = reader.position().byte() as usize;
            if position <= lines.len() {
                end = position;
            }
        }
        end + lines[end..]
            .iter()
            .take_while(|&&byte| byte == b'\n')
            .count()
    }

    /// Whether all of the text has been handed out.
    pub(crate) fn is_spent(&self) -> bool {
        self.ended && self.pending.is_empty()
    }

    /// Parses more of the text into blocks, each with whatever else its chunk shows. Of several
    /// faults, the earliest is the one reported.
    pub(crate) fn parse<T: Send>(
        &mut self,
        extent: Extent,
        parse: impl Fn(&[u8], &mut Scratch) -> Result<(Block, T), Located> + Sync,
    ) -> Result<Vec<(Block, T)>, Located> {
        let queue = Mutex::new(Queue {
            chunks: &mut *self,
            handed_out: 0,
            extent,
        });
        let has_failed = AtomicBool::new(false);
        let parsed = (0..rayon::current_num_threads())
            .into_par_iter()
            .flat_map_iter(|_| work_through(&queue, &has_failed, &parse))
            .collect();
        in_order(parsed, &mut self.skipped)
    }
}

/// The chunks that no thread has taken yet.
struct Queue<'a, R> {
    chunks: &'a mut Chunks<R>,
    handed_out: usize,
    extent: Extent,
}

/// What one chunk gave. Its lines count from its own start.
struct Parsed<T> {
    /// Its place among the chunks.
    index: usize,
    lines: usize,
    block: Result<(Block, T), Located>,
}

/// Takes chunks and parses them, until there are none or some thread meets a fault.
fn work_through<T>(
    queue: &Mutex<Queue<'_, impl Read + Send>>,
    has_failed: &AtomicBool,
    parse: &impl Fn(&[u8], &mut Scratch) -> Result<(Block, T), Located>,
) -> Vec<Parsed<T>> {
    let mut text = Vec::new();
    let mut scratch = Scratch::default();
    let mut parsed = Vec::new();
    while let Ok(mut queue) = queue.lock()
        && !has_failed.load(Relaxed)
        && (queue.extent == Extent::Whole || queue.handed_out < CHUNKS_PER_PART)
    {
        let index = queue.handed_out;
        queue.handed_out += 1;
        let read = queue.chunks.next(&mut text);
        drop(queue);
        if read.is_ok() && text.is_empty() {
            break;
        }
        let block = read.and_then(|()| parse(&text, &mut scratch));
        has_failed.fetch_or(block.is_err(), Relaxed);
        let lines = memchr_iter(b'\n', &text).count();
        parsed.push(Parsed {
            index,
            lines,
            block,
        });
    }
    parsed
}

/// The blocks in the order of the text, or the first fault, with their lines counted from its start.
fn in_order<T>(
    mut parsed: Vec<Parsed<T>>,
    lines_before: &mut usize,
) -> Result<Vec<(Block, T)>, Located> {
    parsed.sort_by_key(|chunk| chunk.index);
    let mut blocks = Vec::with_capacity(parsed.len());
    for chunk in parsed {
        let (mut block, rest) = chunk.block.map_err(|fault| fault.after(*lines_before))?;
        block.lines_before = *lines_before;
        *lines_before += chunk.lines;
        blocks.push((block, rest));
    }
    Ok(blocks)
}

/// A thread's buffers, kept from one chunk to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) cells: Vec<f64>,
    pub(crate) entries: Entries,
}

#[cfg(test)]
mod tests {
    use crate::{ReadOptions, Table, Value};

    /// Shifting the text moves each cut through every position of a row.
    #[test]
    fn rows_and_lines_do_not_depend_on_where_the_text_is_cut() {
        for (shift, line_end) in
            (1..70).flat_map(|shift| ["\n", "\r\n", "\r"].map(|end| (shift, end)))
        {
            let mut text = format!("{},note\n", "x".repeat(shift));
            (0..400).for_each(|row| text += &format!("{row},\"a \"\"{row}\"\",\nb\"\n\n"));
            let read = |text: &str| {
                let text = text.replace('\n', line_end);
                Table::from_reader("t", text.as_bytes(), &ReadOptions::default())
            };
            let table = read(&text).unwrap();
            assert!(
                table
                    .column(0)
                    .eq((0..400).map(|row| Value::Number(row.into())))
            );
            assert!(
                table
                    .texts(1)
                    .all(|note| note.starts_with("a \"") && note.ends_with('b'))
            );
            assert_eq!(table.place(399), "t, line 1199");
            for (tail, fault) in [
                ("1,2,3\n4,5,6", "the table has 2 columns"),
                ("1,\"2\n3,4", "a quote is never"),
            ] {
                let message = read(&(text.clone() + tail)).unwrap_err().to_string();
                assert!(
                    message.starts_with(&format!("t, line 1202: {fault}")),
                    "{message}"
                );
            }
        }
    }
}
