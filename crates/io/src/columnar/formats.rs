//! Opening each format for the columns that are needed.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek},
    sync::Arc,
};

use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    basic::{Compression, Type},
    file::reader::ChunkReader,
};

use super::blocks::{Plan, guarded};
use crate::{Fault, ReadOptions, compression::Source, reader::Reader};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Parquet,
    /// Feather is this too.
    ArrowFile,
    ArrowStream,
}

impl Format {
    /// By a file's first bytes. A text may begin with the letters alone.
    pub(crate) fn of(magic: &[u8]) -> Option<Self> {
        match magic {
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Self::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Some(Self::ArrowFile),
            [0xFF, 0xFF, 0xFF, 0xFF, ..] => Some(Self::ArrowStream),
            _ => None,
        }
    }

    pub(crate) fn open_file(
        self,
        file: File,
        options: &ReadOptions,
    ) -> Result<Box<dyn Reader>, Fault> {
        match self {
            Self::Parquet => parquet(file, options),
            Self::ArrowFile => arrow_file(BufReader::new(file), options),
            Self::ArrowStream => arrow_stream(file, options),
        }
    }

    /// Two of the formats have their index at their end, so a stream of them is held whole.
    pub(crate) fn open_stream<'a>(
        self,
        mut source: Source<'a>,
        options: &ReadOptions,
    ) -> Result<Box<dyn Reader + 'a>, Fault> {
        let mut whole = || {
            let mut bytes = Vec::new();
            source.read_to_end(&mut bytes).map_err(Fault::Damaged)?;
            Ok::<_, Fault>(Bytes::from(bytes))
        };
        match self {
            Self::Parquet => parquet(whole()?, options),
            Self::ArrowFile => arrow_file(Cursor::new(whole()?), options),
            Self::ArrowStream => arrow_stream(source, options),
        }
    }
}

fn parquet(
    source: impl ChunkReader + 'static,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>, Fault> {
    let metadata = guarded(|| ArrowReaderMetadata::load(&source, ArrowReaderOptions::new()))?;
    require_one_row_count(&metadata)?;
    let metadata = with_wide_timestamps(metadata)?;
    let plan = Plan::new(metadata.schema(), options)?;
    let mask = ProjectionMask::roots(metadata.parquet_schema(), plan.needed());
    refuse_brotli(&metadata, &mask)?;
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(source, metadata)
        .with_projection(mask)
        .with_batch_size(plan.block_rows());
    Ok(plan.reader(guarded(|| builder.build())?))
}

/// The decoder would trust a footer that counts too few.
fn require_one_row_count(metadata: &ArrowReaderMetadata) -> Result<(), Fault> {
    let stated = metadata.metadata().file_metadata().num_rows();
    let groups = metadata.metadata().row_groups().iter();
    let in_groups: i128 = groups.map(|group| i128::from(group.num_rows())).sum();
    if i128::from(stated) != in_groups {
        let reason = format!("its footer counts {stated} rows, and its row groups {in_groups}");
        return Err(Fault::Damaged(io::Error::other(reason)));
    }
    Ok(())
}

/// Spark's INT96 is read in nanoseconds by default, in which a date after 2262 wraps around.
fn with_wide_timestamps(metadata: ArrowReaderMetadata) -> Result<ArrowReaderMetadata, Fault> {
    let stored = metadata.parquet_schema().root_schema().get_fields();
    let is_int96 = |column: usize| {
        stored[column].is_primitive() && stored[column].get_physical_type() == Type::INT96
    };
    if !(0..stored.len()).any(is_int96) {
        return Ok(metadata);
    }
    let widened = |(column, field): (usize, &Arc<Field>)| match field.data_type() {
        DataType::Timestamp(_, zone) if is_int96(column) => {
            let kind = DataType::Timestamp(TimeUnit::Microsecond, zone.clone());
            Field::clone(field).with_data_type(kind)
        }
        _ => Field::clone(field),
    };
    let fields: Vec<Field> = metadata
        .schema()
        .fields()
        .iter()
        .enumerate()
        .map(widened)
        .collect();
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    guarded(|| ArrowReaderMetadata::try_new(metadata.metadata().clone(), options))
}

fn refuse_brotli(metadata: &ArrowReaderMetadata, mask: &ProjectionMask) -> Result<(), Fault> {
    let groups = metadata.metadata().row_groups().iter();
    let mut chunks = groups.flat_map(|group| group.columns().iter().enumerate());
    if chunks.any(|(leaf, chunk)| {
        mask.leaf_included(leaf) && matches!(chunk.compression(), Compression::BROTLI(_))
    }) {
        return Err(Fault::Unsupported {
            kind: "a Parquet file compressed with Brotli",
            remedy: "write it with Snappy, zstd, gzip or LZ4",
        });
    }
    Ok(())
}

fn arrow_file(
    mut source: impl Read + Seek + Send + 'static,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>, Fault> {
    let schema = guarded(|| FileReader::try_new(&mut source, None))?.schema();
    let plan = Plan::new(&schema, options)?;
    let batches = guarded(|| FileReader::try_new(source, Some(plan.needed())))?;
    Ok(plan.reader(batches))
}

fn arrow_stream<'a>(
    source: impl Read + Send + 'a,
    options: &ReadOptions,
) -> Result<Box<dyn Reader + 'a>, Fault> {
    let batches = guarded(|| StreamReader::try_new_buffered(source.chain(PastTheEnd), None))?;
    let plan = Plan::new(&batches.schema(), options)?;
    let needed = plan.needed();
    Ok(plan.reader(batches.map(move |batch| batch?.project(&needed))))
}

/// What follows a stream. One that is cut off between two batches would otherwise seem whole.
struct PastTheEnd;

impl Read for PastTheEnd {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("it lacks the mark of its end"))
    }
}
