//! From a path or a stream to the reader of its format.

use std::{
    fs::File,
    io::{Read, Seek},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    Error, Fault, Table,
    block::Block,
    chunks::Chunks,
    delimited,
    error::{Located, NOT_TEXT},
    libsvm, npy,
    table::Shape,
};

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1234.5` or `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

/// What to assume of a text file. Whatever is left unset is told from its first lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The byte between the cells of a row.
    pub delimiter: Option<u8>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The encoding, by its WHATWG label. The default is UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// Columns whose text is also kept as typed, such as identifiers with leading zeros.
    pub verbatim: Vec<String>,
}

impl ReadOptions {
    /// Sets the byte between the cells of a row.
    #[must_use]
    pub fn with_delimiter(mut self, delimiter: impl Into<Option<u8>>) -> Self {
        self.delimiter = delimiter.into();
        self
    }

    /// Says whether the first row names the columns.
    #[must_use]
    pub fn with_header(mut self, header: impl Into<Option<bool>>) -> Self {
        self.header = header.into();
        self
    }

    /// Sets the decimal mark.
    #[must_use]
    pub fn with_decimal(mut self, decimal: impl Into<Option<Decimal>>) -> Self {
        self.decimal = decimal.into();
        self
    }

    /// Names the encoding.
    #[must_use]
    pub fn with_encoding<'a>(mut self, encoding: impl Into<Option<&'a str>>) -> Self {
        self.encoding = encoding.into().map(str::to_owned);
        self
    }

    /// Names the columns whose text is kept as typed.
    #[must_use]
    pub fn with_verbatim(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.verbatim = columns.into_iter().map(Into::into).collect();
        self
    }
}

/// The first bytes of formats that are not read, what they are, and how to convert them.
const UNSUPPORTED: [(&[u8], &str, &str); 5] = [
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
        b"PAR1\x15",
        "a Parquet file",
        "convert it with pandas.read_parquet(…).to_csv(…, index=False)",
    ),
    (
        b"ARROW1",
        "an Arrow file",
        "convert it with pandas.read_feather(…).to_csv(…, index=False)",
    ),
    (b"\x89HDF", "an HDF5 file", "save its table as CSV or .npy"),
];

impl Table {
    /// Reads a file, or standard input if the path is `-`.
    ///
    /// A `.npy` file may be memory-mapped, and must not change while the table lives.
    ///
    /// # Errors
    /// The first [`Fault`], with its line.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::from_reader("standard input", std::io::stdin(), options);
        }
        let read = || {
            let mut file = File::open(path)?;
            if file.metadata()?.is_file() {
                if let Some(mapped) = npy::map(&file) {
                    return Ok(mapped);
                }
                file.rewind()?;
            } else if path.is_dir() {
                return Err(std::io::Error::from(std::io::ErrorKind::IsADirectory).into());
            }
            decode(file, options)
        };
        finish(&path.display().to_string(), read())
    }

    /// Reads a stream. Messages call it `name`.
    ///
    /// # Errors
    /// The first [`Fault`], with its line.
    pub fn from_reader(
        name: &str,
        source: impl Read + Send,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        finish(name, decode(source, options))
    }
}

fn finish(name: &str, read: Result<(Shape, Vec<Block>), Located>) -> Result<Table, Error> {
    let error = |Located { line, fault }| Error {
        file: name.to_owned(),
        line,
        fault,
    };
    let table = read
        .map(|(shape, blocks)| Table::assemble(name, shape, blocks))
        .map_err(error)?;
    if table.rows() == 0 {
        Err(error(Fault::Empty.into()))
    } else {
        Ok(table)
    }
}

fn decompress<'a>(
    source: impl Read + Send + 'a,
) -> Result<Box<dyn Read + Send + 'a>, niffler::Error> {
    match niffler::send::sniff(Box::new(source))? {
        // niffler would stop, without a word, after the first of several joined xz streams.
        (source, niffler::send::compression::Format::Lzma) => Ok(Box::new(
            liblzma::read::XzDecoder::new_multi_decoder(source),
        )),
        (source, _) => Ok(niffler::send::get_reader(source)?.0),
    }
}

/// Enough of a file's first bytes to tell any binary format.
const MAGIC_LENGTH: u64 = 8;

fn decode(source: impl Read + Send, options: &ReadOptions) -> Result<(Shape, Vec<Block>), Located> {
    let mut source = decompress(source).map_err(|error| match error {
        niffler::Error::FileTooShort => Fault::Empty,
        other => Fault::Damaged(std::io::Error::other(other)),
    })?;
    let mut magic = Vec::new();
    source
        .by_ref()
        .take(MAGIC_LENGTH)
        .read_to_end(&mut magic)
        .map_err(Fault::Damaged)?;
    let source = magic.as_slice().chain(source);
    if magic.starts_with(npy::MAGIC) {
        return Ok(npy::read(source)?);
    }
    if let Some(&(_, kind, remedy)) = UNSUPPORTED
        .iter()
        .find(|(start, ..)| magic.starts_with(start))
    {
        return Err(Fault::Unsupported { kind, remedy }.into());
    }

    let by_label = |label: &String| {
        encoding_rs::Encoding::for_label(label.as_bytes())
            .ok_or(Fault::UnknownEncoding(label.clone()))
    };
    let encoding = options.encoding.as_ref().map(by_label).transpose()?;
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source);
    let mut chunks = Chunks::new(text);
    if chunks.peek(1)?.contains(&0) {
        return Err(Fault::Unsupported {
            kind: NOT_TEXT,
            remedy: "if it is UTF-16, name its encoding",
        }
        .into());
    }
    let form = libsvm::detect(&mut chunks)?.filter(|_| options.delimiter.is_none());
    let Some(form) = form else {
        return delimited::read(chunks, options);
    };
    let (mut shape, blocks) = libsvm::read(chunks, form)?;
    let ignored = &mut shape.ignored_options;
    ignored.extend(options.header.map(|_| "header"));
    ignored.extend(options.decimal.map(|_| "decimal"));
    Ok((shape, blocks))
}
