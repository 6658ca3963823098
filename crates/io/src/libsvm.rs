//! LIBSVM and LETOR: `label qid:group index:value … # comment`.

use std::io::Read;

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use crate::{
    Fault, MAX_INDEX, Value,
    block::{Block, Cells, Entries, copy},
    cell::{Packer, interpret, trim},
    chunks::{Chunks, Scratch},
    error::{Located, excerpt},
    table::Shape,
};

/// The lines from which the format is told.
const SAMPLE: usize = 200;

/// Whether the text is in this format and, if so, whether it has `qid:`.
pub(crate) fn detect(chunks: &mut Chunks<impl Read + Send>) -> Result<Option<bool>, Located> {
    let (mut alike, mut unlike, mut grouped) = (0, 0, false);
    for line in chunks.peek(SAMPLE)?.split(|&byte| byte == b'\n') {
        let line = without_comment(line);
        let mut tokens = line
            .split(u8::is_ascii_whitespace)
            .filter(|token| !token.is_empty());
        let Some(first) = tokens.next() else { continue };
        let is_entry = |token: &[u8]| {
            let mut parts = token.split(|&byte| byte == b':');
            let key = parts.next().unwrap_or_default();
            let is_index = !key.is_empty() && key.iter().all(u8::is_ascii_digit);
            (is_index || key == b"qid") && parts.count() == 1 && !token.contains(&b';')
        };
        let rest: Vec<&[u8]> = tokens.take(4).collect();
        grouped |= first.starts_with(b"qid:")
            || rest.first().is_some_and(|token| token.starts_with(b"qid:"));
        // A row of a CSV file can hold a time such as 12:30, but not after a lone label.
        let lone = !first.contains(&b';') && !first[1..].contains(&b'-') && !first.contains(&b'/');
        let entries = rest.iter().filter(|token| is_entry(token)).count();
        if lone && 2 * entries > rest.len()
            || rest.is_empty() && is_entry(first) && !first.contains(&b',')
        {
            alike += 1;
        } else if !rest.is_empty() || first.iter().any(|byte| b",;|".contains(byte)) {
            unlike += 1;
        }
    }
    Ok((alike > 0 && alike >= unlike).then_some(grouped))
}

pub(crate) fn read(
    chunks: Chunks<impl Read + Send>,
    grouped: bool,
) -> Result<(Shape, Vec<Block>), Located> {
    let blocks = chunks.parse(0, |text, scratch| parse(text, grouped, scratch))?;
    let span = |block: &Block| {
        let indices = block.entries.indices.iter();
        indices.fold((1, 0), |(least, most): (u32, u32), &k| {
            (least.min(k), most.max(k))
        })
    };
    let (least, most) = blocks
        .par_iter()
        .map(span)
        .reduce(|| (1, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)));
    let indices = least as usize..most as usize + 1;
    let names = ["label", "qid"][..1 + usize::from(grouped)]
        .iter()
        .map(|&name| name.into())
        .collect();
    Ok((
        Shape {
            names,
            indices: Some(indices),
            ..Shape::default()
        },
        blocks,
    ))
}

fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr(b'#', line).unwrap_or(line.len())]
}

fn parse(text: &[u8], grouped: bool, scratch: &mut Scratch) -> Result<Block, Located> {
    let Scratch { cells, entries } = scratch;
    cells.clear();
    entries.clear();
    let (mut packer, mut lines, mut start) = (Packer::default(), Vec::new(), 0);
    for (index, end) in memchr_iter(b'\n', text).enumerate() {
        let mut line = without_comment(&text[start..end]).trim_ascii();
        start = end + 1;
        if line.is_empty() {
            continue;
        }
        let mut row = || {
            let label = take_token(&mut line, |token| !token.contains(&b':'));
            cells.push(packer.cell(label, None)?);
            if grouped {
                let group = take_token(&mut line, |token| token.starts_with(b"qid:"));
                cells.push(packer.text(trim(group.get(4..).unwrap_or_default())?));
            }
            push_entries(line, entries)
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
fn push_entries(mut line: &[u8], entries: &mut Entries) -> Result<(), Fault> {
    let start = entries.values.len();
    while !line.is_empty() {
        let (index, value) = match usual_entry(line) {
            Some((index, value, rest)) => {
                line = rest.trim_ascii_start();
                (index, value)
            }
            None => unusual_entry(take_token(&mut line, |_| true))?,
        };
        entries.indices.push(index);
        entries.values.push(value);
    }
    let (indices, values) = (&mut entries.indices[start..], &mut entries.values[start..]);
    if !indices.is_sorted_by(|a, b| a < b) {
        let mut row: Vec<(u32, f64)> = indices
            .iter()
            .copied()
            .zip(values.iter().copied())
            .collect();
        row.sort_by_key(|entry| entry.0);
        if let Some(twice) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(Fault::DuplicateIndex(twice[0].0));
        }
        indices
            .iter_mut()
            .zip(values)
            .zip(row)
            .for_each(|((index, value), entry)| (*index, *value) = entry);
    }
    entries.ends.push(entries.values.len());
    Ok(())
}

/// An index of up to seven digits, a colon and a number; and the text after them.
#[inline]
fn usual_entry(line: &[u8]) -> Option<(u32, f64, &[u8])> {
    let (mut index, mut digits) = (0, 0);
    while digits < 7 && line.get(digits)?.is_ascii_digit() {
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
fn unusual_entry(token: &[u8]) -> Result<(u32, f64), Fault> {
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
    match interpret(value, None) {
        Value::Number(number) => Ok((index, number)),
        Value::Missing => Ok((index, f64::NAN)),
        Value::Text(_) => Err(malformed()),
    }
}
