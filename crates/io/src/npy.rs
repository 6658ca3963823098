//! NumPy's `.npy`: a matrix with one row for each line of a table.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read, Seek},
    ops::Range,
};

use memmap2::MmapOptions;
use npyz::{DType, Deserialize, Endianness, NpyFile, NpyHeader, Order, TypeChar};

use crate::{
    Fault, Value,
    block::{Block, Cells, Entries, Spellings},
    cell::{EXACT, Packer},
    reader::{Blocks, Reader},
    table::{BLOCK_CELLS, Shape},
};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// The header's parser takes twice as long, or more, for each level of nested brackets. A matrix's
/// header opens 2, and up to 4 bytes of its length may look like one.
const MAX_BRACKETS: usize = 6;

/// A header that ends in an error once it has opened too many brackets.
struct ShallowHeader<R> {
    source: R,
    brackets: usize,
}

impl<R: Read> Read for ShallowHeader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        let opens = |byte: &&u8| b"([{".contains(byte);
        self.brackets += buffer[..length].iter().filter(opens).count();
        if self.brackets > MAX_BRACKETS {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(length)
    }
}

fn read_header(source: impl Read) -> Result<NpyHeader, Fault> {
    let mut header = ShallowHeader {
        source,
        brackets: 0,
    };
    match NpyHeader::from_reader(&mut header) {
        Err(_) if header.brackets > MAX_BRACKETS => Err(Fault::Array(
            "the array is of records, or its header is damaged; save a matrix of numbers".into(),
        )),
        read => read.map_err(Fault::Damaged),
    }
}

struct Layout {
    header: NpyHeader,
    rows: usize,
    shape: Shape,
}

impl Layout {
    fn read(source: impl Read) -> Result<Self, Fault> {
        let header = read_header(source)?;
        let &[rows, columns] = header.shape() else {
            let found = header.shape().len();
            return Err(Fault::Array(format!(
                "the array has {found} dimensions, where a table has 2"
            )));
        };
        let shape = Shape {
            is_array: true,
            ..Shape::numbered(columns as usize)?
        };
        match rows.checked_mul(8 * columns).map(usize::try_from) {
            Some(Ok(0)) => Err(Fault::Empty),
            Some(Ok(_)) => Ok(Self {
                header,
                rows: rows as usize,
                shape,
            }),
            _ => Err(Fault::OutOfMemory),
        }
    }

    /// A `block` for each run of rows.
    fn blocks<'a>(
        self,
        block: impl FnMut(Range<usize>) -> Result<Block, Fault> + Send + 'a,
    ) -> Box<dyn Reader + 'a> {
        let rows = self.rows;
        let height = BLOCK_CELLS / self.shape.names.len();
        let runs = (0..rows).step_by(height);
        let runs = runs.map(move |first| first..rows.min(first + height));
        Box::new(Blocks::new(self.shape, runs.map(block)))
    }
}

/// Maps a file whose bytes are already this machine's `f64`, row by row. Any other gives `None`.
pub(crate) fn map(mut file: &File) -> Option<Box<dyn Reader>> {
    let layout = Layout::read(file).ok()?;
    let DType::Plain(kind) = layout.header.dtype() else {
        return None;
    };
    let start = file.stream_position().ok()?;
    let row_bytes = 8 * layout.shape.names.len();
    let bytes = layout.rows * row_bytes;
    let native = (kind.type_char(), kind.size_field(), kind.endianness())
        == (TypeChar::Float, 8, Endianness::of_machine());
    let whole = file.metadata().ok()?.len().checked_sub(start) == Some(bytes as u64);
    if !(native && whole && layout.header.order() == Order::C && start.is_multiple_of(8)) {
        return None;
    }
    let file = file.try_clone().ok()?;

    let block = move |rows: Range<usize>| {
        // SAFETY: the range lies within the file, the map is read-only, and any bits are an f64.
        // What remains is the condition of every mapped file, which the manual states: no other
        // program may change it while it is read.
        #[expect(unsafe_code)]
        let mapped = unsafe {
            MmapOptions::new()
                .offset(start + (rows.start * row_bytes) as u64)
                .len(rows.len() * row_bytes)
                .map(&file)
        };
        Ok(Block::of_array(
            rows,
            Cells::Mapped(mapped?),
            [],
            Entries::default(),
        ))
    };
    // Some file systems cannot map, and are read as streams.
    block(0..1).ok()?;
    Some(layout.blocks(block))
}

/// Reads a matrix of any numeric type and order.
pub(crate) fn open<'a>(source: impl Read + Send + 'a) -> Result<Box<dyn Reader + 'a>, Fault> {
    let mut source = BufReader::new(source);
    let layout = Layout::read(&mut source)?;

    let kind = match layout.header.dtype() {
        DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
        _ => None,
    };
    match kind {
        Some((TypeChar::Float, 8)) => convert(layout, source, |x: f64| x),
        Some((TypeChar::Float, 4)) => convert(layout, source, |x: f32| x.into()),
        Some((TypeChar::Int, 8)) => convert(layout, source, |x: i64| x as f64),
        Some((TypeChar::Int, 4)) => convert(layout, source, |x: i32| x.into()),
        Some((TypeChar::Int, 2)) => convert(layout, source, |x: i16| x.into()),
        Some((TypeChar::Int, 1)) => convert(layout, source, |x: i8| x.into()),
        Some((TypeChar::Uint, 8)) => convert(layout, source, |x: u64| x as f64),
        Some((TypeChar::Uint, 4)) => convert(layout, source, |x: u32| x.into()),
        Some((TypeChar::Uint, 2)) => convert(layout, source, |x: u16| x.into()),
        Some((TypeChar::Uint, 1)) => convert(layout, source, |x: u8| x.into()),
        Some((TypeChar::Bool, 1)) => convert(layout, source, |x: bool| x.into()),
        _ => Err(Fault::Array(format!(
            "the array's type is {}; save it with astype(float)",
            layout.header.dtype().descr()
        ))),
    }
}

/// The next `count` items of an array with this `header`.
fn take<T: Deserialize>(
    header: &NpyHeader,
    source: impl Read,
    count: usize,
) -> Result<Vec<T>, Fault> {
    let items = NpyFile::with_header(header.clone(), source)
        .data::<T>()
        .map_err(|error| Fault::Array(error.to_string()))?;
    let mut taken = Vec::new();
    taken.try_reserve_exact(count)?;
    for item in items.take(count) {
        taken.push(item.map_err(Fault::Damaged)?);
    }
    Ok(taken)
}

/// Reading to the end also makes a decompressor check its sum.
fn require_end(mut source: impl Read) -> Result<(), Fault> {
    match source.read(&mut [0]).map_err(Fault::Damaged)? {
        0 => Ok(()),
        _ => Err(Fault::Array(
            "more follows the array; save one array to a file".into(),
        )),
    }
}

fn convert<'a, T: Deserialize + Copy + Display + Send + 'a>(
    layout: Layout,
    mut source: impl Read + Send + 'a,
    widen: impl Fn(T) -> f64 + Copy + Send + 'a,
) -> Result<Box<dyn Reader + 'a>, Fault> {
    let header = layout.header.clone();
    let is_whole =
        matches!(header.dtype(), DType::Plain(kind) if kind.type_char() != TypeChar::Float);
    let height = layout.rows;
    let width = layout.shape.names.len();
    let by_column: Option<Vec<T>> = match header.order() {
        Order::C => None,
        Order::Fortran => Some(take(&header, &mut source, height * width)?),
    };
    Ok(layout.blocks(move |rows| {
        let items = match &by_column {
            None => take(&header, &mut source, rows.len() * width)?,
            Some(all) => {
                let item = |index: usize| all[index % width * height + index / width];
                (rows.start * width..rows.end * width).map(item).collect()
            }
        };
        if rows.end == height {
            require_end(&mut source)?;
        }
        let cells: Vec<f64> = items.iter().copied().map(widen).collect();
        let long = if is_whole {
            long_columns(&cells, width)
        } else {
            Vec::new()
        };
        let (spellings, packer) = spell(&items, width, long);
        let block = Block::of_array(rows, Cells::Owned(cells), packer.texts, Entries::default());
        Ok(block.with_spellings(spellings))
    }))
}

/// The columns of whole numbers, such as identifiers, in which two may have become one `f64`.
fn long_columns(cells: &[f64], width: usize) -> Vec<usize> {
    let mut is_long = vec![false; width];
    for row in cells.chunks_exact(width) {
        for (flag, cell) in is_long.iter_mut().zip(row) {
            *flag |= cell.abs() >= EXACT;
        }
    }
    (0..width).filter(|&column| is_long[column]).collect()
}

fn spell(items: &[impl Display], width: usize, columns: Vec<usize>) -> (Spellings, Packer) {
    let mut packer = Packer::default();
    let mut spellings = Spellings::of(columns.clone());
    for row in items.chunks_exact(width) {
        for &column in &columns {
            let digits = row[column].to_string();
            spellings.cells.push(packer.value(Value::as_typed(&digits)));
        }
    }
    (spellings, packer)
}
