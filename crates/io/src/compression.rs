//! Undoing gzip, bzip2, xz and zstd, which are told by their first bytes.

use std::io::{Cursor, Read, Result};

/// Enough of a file's first bytes to tell any binary format.
const MAGIC_LENGTH: u64 = 10;

pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// A source's first bytes, and the whole source again.
pub(crate) fn peek<'a>(mut source: impl Read + Send + 'a) -> Result<(Vec<u8>, Source<'a>)> {
    let mut magic = Vec::new();
    source.by_ref().take(MAGIC_LENGTH).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(source))))
}

/// Each decoder goes on through all the streams that were joined into the file.
pub(crate) fn decompressed<'a>(source: impl Read + Send + 'a) -> Result<Source<'a>> {
    let (magic, source) = peek(source)?;
    Ok(match magic[..] {
        [0x1F, 0x8B, ..] => Box::new(flate2::read::MultiGzDecoder::new(source)),
        // A text can begin with `BZh9`, so the mark of a block, or of the end, is needed too.
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..]
        | [b'B', b'Z', b'h', _, 0x17, 0x72, ..] => {
            Box::new(bzip2::read::MultiBzDecoder::new(source))
        }
        [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            Box::new(liblzma::read::XzDecoder::new_multi_decoder(source))
        }
        // The second is a frame to skip, with which pzstd begins.
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            Box::new(zstd::Decoder::new(source)?)
        }
        _ => source,
    })
}
