//! From a path or a stream to the reader of its format.

use std::{
    fs::File,
    io::{Read, Seek},
    path::Path,
};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    Fault, ReadOptions,
    chunks::Chunks,
    columnar,
    compression::{decompressed, peek},
    delimited,
    error::{Located, NOT_TEXT},
    libsvm, npy,
    reader::Reader,
};

/// The lines in which an ARFF file is looked for, since long comments may come first.
const ARFF_LINES: usize = 2_000;

/// The first bytes of formats that are not read, what they are, and how to convert them.
const UNSUPPORTED: [(&[u8], &str, &str); 4] = [
    (
        b"PK\x03\x04",
        "a zip archive, such as an .xlsx or .npz file",
        "save the sheet as CSV, or unzip it",
    ),
    (
        b"\xD0\xCF\x11\xE0",
        "an .xls workbook",
        "save the sheet as CSV",
    ),
    (
        b"FEA1",
        "a file of Feather's first version",
        "save it again with a later one",
    ),
    (b"\x89HDF", "an HDF5 file", "save its table as CSV or .npy"),
];

/// The reader of a file. One that can be read at any place is, where its format gains by that.
pub(crate) fn of_file(path: &Path, options: &ReadOptions) -> Result<Box<dyn Reader>, Located> {
    let mut file = File::open(path)?;
    if file.metadata()?.is_file() {
        let (magic, _) = peek(&file).map_err(Fault::Damaged)?;
        file.rewind()?;
        if let Some(format) = columnar::Format::of(&magic) {
            return Ok(format.open_file(file, options)?);
        }
        if let Some(mapped) = npy::map(&file) {
            return Ok(mapped);
        }
        file.rewind()?;
    }
    of_stream(file, options)
}

pub(crate) fn of_stream<'a>(
    source: impl Read + Send + 'a,
    options: &ReadOptions,
) -> Result<Box<dyn Reader + 'a>, Located> {
    let (magic, source) = decompressed(source)
        .and_then(peek)
        .map_err(Fault::Damaged)?;
    if magic.starts_with(npy::MAGIC) {
        return Ok(npy::open(source)?);
    }
    if let Some(format) = columnar::Format::of(&magic) {
        return Ok(format.open_stream(source, options)?);
    }
    if let Some(&(_, kind, remedy)) = UNSUPPORTED
        .iter()
        .find(|(start, ..)| magic.starts_with(start))
    {
        return Err(Fault::Unsupported { kind, remedy }.into());
    }

    let text = DecodeReaderBytesBuilder::new()
        .encoding(options.encoding.as_deref().map(encoding).transpose()?)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source);
    let mut chunks = Chunks::new(text);
    chunks.skip_lines(options.skip)?;
    refuse_other_texts(&mut chunks)?;
    Ok(
        match libsvm::detect(&mut chunks)?.filter(|_| options.delimiter.is_none()) {
            Some(form) => Box::new(libsvm::Lines::new(chunks, form, options)),
            None => Box::new(delimited::Delimited::new(chunks, options)?),
        },
    )
}

/// Python's names differ from the standard's in their hyphens, and `-sig` only allows a byte-order
/// mark.
fn encoding(name: &str) -> Result<&'static Encoding, Fault> {
    let hyphenated = name.to_lowercase().replace('_', "-").replace("-sig", "");
    let labels = [
        name.to_owned(),
        hyphenated.replace("-le", "le").replace("-be", "be"),
        hyphenated.replace('-', ""),
    ];
    let found = labels
        .iter()
        .find_map(|label| Encoding::for_label(label.as_bytes()));
    found.ok_or_else(|| Fault::UnknownEncoding(name.to_owned()))
}

fn refuse_other_texts(chunks: &mut Chunks<impl Read + Send>) -> Result<(), Located> {
    if chunks.peek(1)?.contains(&0) {
        return Err(Fault::Unsupported {
            kind: NOT_TEXT,
            remedy: "if it is UTF-16, name its encoding",
        }
        .into());
    }
    let lines = chunks.peek(ARFF_LINES)?.split(|&byte| byte == b'\n');
    let mut lines = lines.map(<[u8]>::trim_ascii).zip(1..);
    let begins = |line: &[u8], word: &[u8]| {
        line.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let first_statement = lines.find(|(line, _)| !matches!(line, [] | [b'%', ..]));
    if first_statement.is_some_and(|(line, _)| begins(line, b"@relation")) {
        let data = lines.find(|(line, _)| begins(line, b"@data"));
        return Err(Located {
            line: data.map(|(_, number)| number),
            fault: Fault::Arff,
        });
    }
    Ok(())
}
