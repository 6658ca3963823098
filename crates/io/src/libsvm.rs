//! LIBSVM and LETOR: `label qid:group index:value … # comment`.

use std::{io::Read, ops::Range};

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use crate::{
    Fault, MAX_INDEX, ReadOptions, Value,
    block::{Block, Cells, Entries, copy},
    cell::{Packer, trim},
    chunks::{Chunks, Scratch},
    error::{Located, excerpt},
    lexicon::{Lexicon, number},
    reader::{Extent, Piece, Reader},
    table::Shape,
};

/// The lines from which the format is told.
const SAMPLE: usize = 200;
/// The tokens after a line's first by which it is judged.
const TOKENS_JUDGED: usize = 4;
/// An index of up to this many digits is within the limit, and needs no check.
const SAFE_DIGITS: usize = 7;
const GROUP_KEY: &[u8] = b"qid:";

/// Which columns stand before the entries.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Labelled,
    /// LETOR: a label and a group.
    Grouped,
}

/// What one line suggests.
enum Evidence {
    For,
    Against,
    Neither,
}

/// The form of the text, if it is in this format.
pub(crate) fn detect(chunks: &mut Chunks<impl Read + Send>) -> Result<Option<Form>, Located> {
    let mut lines_for = 0;
    let mut lines_against = 0;
    let mut form = Form::Labelled;
    for line in chunks.peek(SAMPLE)?.split(|&byte| byte == b'\n') {
        let tokens: Vec<&[u8]> = without_comment(line)
            .split(u8::is_ascii_whitespace)
            .filter(|token| !token.is_empty())
            .take(1 + TOKENS_JUDGED)
            .collect();
        // The group comes first, or after the label.
        if tokens
            .iter()
            .take(2)
            .any(|token| token.starts_with(GROUP_KEY))
        {
            form = Form::Grouped;
        }
        match evidence(&tokens, line.contains(&b'\t')) {
            Evidence::For => lines_for += 1,
            Evidence::Against => lines_against += 1,
            Evidence::Neither => {}
        }
    }
    Ok((lines_for > 0 && lines_for >= lines_against).then_some(form))
}

fn evidence(tokens: &[&[u8]], has_tabs: bool) -> Evidence {
    let Some((first, rest)) = tokens.split_first() else {
        return Evidence::Neither;
    };
    // A row of a table can hold a time such as 12:30, but seldom with only a label before it.
    let are_times = has_tabs && rest.iter().all(|token| is_time(token));
    let are_entries = !rest.is_empty() && rest.iter().all(|token| is_entry(token));
    let has_entries = is_label(first) && are_entries && !are_times;
    let is_one_entry = rest.is_empty() && is_entry(first) && !first.contains(&b',');
    if has_entries || is_one_entry {
        Evidence::For
    } else if !rest.is_empty() || first.iter().any(|byte| b",;|".contains(byte)) {
        Evidence::Against
    } else {
        Evidence::Neither
    }
}

/// Whether a line's first token is not several cells, or a date. A label may be a list of whole
/// numbers.
fn is_label(token: &[u8]) -> bool {
    let is_list = token
        .iter()
        .all(|byte| byte.is_ascii_digit() || *byte == b',');
    let is_cut = token.iter().any(|byte| b",;|/".contains(byte));
    let is_number = trim(token).is_ok_and(|text| number(text, None).is_some());
    is_list || is_number || !is_cut && !token[1..].contains(&b'-')
}

fn is_time(token: &[u8]) -> bool {
    matches!(
        token,
        [_, b':', b'0'..=b'5', b'0'..=b'9'] | [b'0'..=b'2', _, b':', b'0'..=b'5', b'0'..=b'9']
    )
}

/// Whether a token is `index:value`, and not a time with more cells after it. The value may have a
/// decimal comma, for which the parser has a message.
fn is_entry(token: &[u8]) -> bool {
    let mut parts = token.split(|&byte| byte == b':');
    let key = parts.next().unwrap_or_default();
    let is_index = !key.is_empty() && key.iter().all(u8::is_ascii_digit);
    let commas = memchr_iter(b',', token).count();
    let is_one_cell = commas <= 1 && !token.iter().any(|byte| b";|".contains(byte));
    (is_index || key == b"qid") && parts.count() == 1 && is_one_cell
}

pub(crate) struct Lines<R> {
    chunks: Chunks<R>,
    form: Form,
    lexicon: Lexicon,
    zero_based: Option<bool>,
}

impl<R> Lines<R> {
    pub(crate) fn new(chunks: Chunks<R>, form: Form, options: &ReadOptions) -> Self {
        Self {
            chunks,
            form,
            lexicon: Lexicon {
                decimal: None,
                marks: options.na.clone(),
            },
            zero_based: options.zero_based,
        }
    }
}

/// The indices of a piece's shape are those of that piece alone.
impl<R: Read + Send> Reader for Lines<R> {
    fn read(&mut self, extent: Extent) -> Result<Piece, Located> {
        let chunks = self.chunks.parse(extent, |text, scratch| {
            Ok((parse(text, self.form, &self.lexicon, scratch)?, ()))
        })?;
        let blocks: Vec<Block> = chunks.into_iter().map(|(block, ())| block).collect();
        let names = match self.form {
            Form::Labelled => vec!["label".into()],
            Form::Grouped => vec!["label".into(), "qid".into()],
        };
        let shape = Shape {
            names,
            indices: Some(range_of_indices(&blocks, self.zero_based)?),
            has_given_base: self.zero_based.is_some(),
            ..Shape::default()
        };
        Ok(Piece {
            shape,
            blocks,
            is_last: self.chunks.is_spent(),
        })
    }
}

/// Unless the base is given, it starts at 1 where 0 is not used.
fn range_of_indices(blocks: &[Block], zero_based: Option<bool>) -> Result<Range<usize>, Fault> {
    let indices = || blocks.par_iter().map(|block| &block.entries.indices);
    let has_zero = indices().any(|indices| indices.contains(&0));
    if has_zero && zero_based == Some(false) {
        return Err(Fault::ZeroIndex);
    }
    let last = indices()
        .filter_map(|indices| indices.iter().copied().max())
        .max();
    Ok(usize::from(!zero_based.unwrap_or(has_zero))..last.unwrap_or(0) as usize + 1)
}

fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr(b'#', line).unwrap_or(line.len())]
}

fn parse(
    text: &[u8],
    form: Form,
    lexicon: &Lexicon,
    scratch: &mut Scratch,
) -> Result<Block, Located> {
    let Scratch { cells, entries } = scratch;
    cells.clear();
    entries.clear();
    let mut packer = Packer::default();
    let mut lines = Vec::new();
    let mut start = 0;
    for (index, end) in memchr_iter(b'\n', text).enumerate() {
        let mut line = without_comment(&text[start..end]).trim_ascii();
        start = end + 1;
        if line.is_empty() {
            continue;
        }
        let mut row = || {
            let label = take_token(&mut line, |token| !token.contains(&b':'));
            cells.push(packer.cell(label, lexicon)?);
            if form == Form::Grouped {
                let group = take_token(&mut line, |token| token.starts_with(GROUP_KEY));
                let name = group.strip_prefix(GROUP_KEY).unwrap_or_default();
                cells.push(packer.text(trim(name)?));
            }
            push_entries(line, lexicon, entries).map_err(|fault| match label {
                [] => Fault::Unlabelled(Box::new(fault)),
                _ => fault,
            })
        };
        row().map_err(|fault| fault.at(index + 1))?;
        lines.push(index as u32 + 1);
    }
    Ok(Block::new(
        lines,
        Cells::Owned(copy(cells)?),
        packer.texts,
        entries.compact()?,
    ))
}

/// Takes the first token off the line if it is `wanted`, and otherwise gives an empty one.
#[inline]
fn take_token<'a>(line: &mut &'a [u8], wanted: impl Fn(&[u8]) -> bool) -> &'a [u8] {
    let (token, rest) = line.split_at(
        line.iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(line.len()),
    );
    if !wanted(token) {
        return &[];
    }
    *line = rest.trim_ascii_start();
    token
}

#[inline]
fn push_entries(mut line: &[u8], lexicon: &Lexicon, entries: &mut Entries) -> Result<(), Fault> {
    let start = entries.values.len();
    while !line.is_empty() {
        let (index, value) = match usual_entry(line) {
            Some((index, value, rest)) => {
                line = rest.trim_ascii_start();
                (index, value)
            }
            None => unusual_entry(take_token(&mut line, |_| true), lexicon)?,
        };
        entries.indices.push(index);
        entries.values.push(value);
    }
    if !entries.indices[start..].is_sorted_by(|a, b| a < b) {
        sort_row(&mut entries.indices[start..], &mut entries.values[start..])?;
    }
    entries.ends.push(entries.values.len());
    Ok(())
}

/// Puts one row's entries in the order of their indices, which must all differ.
fn sort_row(indices: &mut [u32], values: &mut [f64]) -> Result<(), Fault> {
    let mut row: Vec<(u32, f64)> = indices.iter().copied().zip(values.to_vec()).collect();
    row.sort_by_key(|&(index, _)| index);
    for (place, (index, value)) in row.into_iter().enumerate() {
        if place > 0 && indices[place - 1] == index {
            return Err(Fault::DuplicateIndex(index));
        }
        indices[place] = index;
        values[place] = value;
    }
    Ok(())
}

/// A short index, a colon and a number; and the text after them.
#[inline]
fn usual_entry(line: &[u8]) -> Option<(u32, f64, &[u8])> {
    let mut index = 0;
    let mut digits = 0;
    while digits < SAFE_DIGITS && line.get(digits)?.is_ascii_digit() {
        index = 10 * index + u32::from(line[digits] - b'0');
        digits += 1;
    }
    let number = line[digits..].strip_prefix(b":").filter(|_| digits > 0)?;
    let (value, used) = fast_float2::parse_partial(number).ok()?;
    let rest = &number[used..];
    rest.first()
        .is_none_or(u8::is_ascii_whitespace)
        .then_some((index, value, rest))
}

#[cold]
fn unusual_entry(token: &[u8], lexicon: &Lexicon) -> Result<(u32, f64), Fault> {
    let malformed = || Fault::Entry(excerpt(token));
    let (index, value) = trim(token)?.split_once(':').ok_or_else(malformed)?;
    if index.is_empty() || value.is_empty() || !index.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(malformed());
    }
    let number = index
        .parse::<u32>()
        .ok()
        .filter(|&number| (number as usize) < MAX_INDEX);
    let index = number.ok_or_else(|| Fault::IndexTooLarge(excerpt(index.as_bytes())))?;
    match lexicon.interpret(value) {
        Value::Number(number) => Ok((index, number)),
        Value::Missing => Ok((index, f64::NAN)),
        Value::Text(_) => Err(malformed()),
    }
}
