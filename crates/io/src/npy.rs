//! NumPy's `.npy`: a matrix with one row for each line of a table.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
};

use memmap2::MmapOptions;
use npyz::{DType, Deserialize, Endianness, NpyFile, NpyHeader, Order, TypeChar};

use crate::{
    Fault,
    block::{Block, Cells, Entries},
    table::{BLOCK_CELLS, Shape},
};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

struct Layout {
    header: NpyHeader,
    rows: usize,
    shape: Shape,
}

impl Layout {
    fn read(source: impl Read) -> Result<Self, Fault> {
        let header = NpyHeader::from_reader(source).map_err(Fault::Damaged)?;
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

    /// A block for each run of rows, from a function of its first cell and its number of cells.
    fn blocks(
        self,
        mut cells: impl FnMut(usize, usize) -> Result<Cells, Fault>,
    ) -> Result<(Shape, Vec<Block>), Fault> {
        let columns = self.shape.names.len();
        let block = |first: usize| {
            let rows = first..self.rows.min(first + BLOCK_CELLS / columns);
            Ok(Block::of_array(
                rows.clone(),
                cells(first * columns, rows.len() * columns)?,
                [],
                Entries::default(),
            ))
        };
        let blocks = (0..self.rows)
            .step_by(BLOCK_CELLS / columns)
            .map(block)
            .collect::<Result<_, Fault>>()?;
        Ok((self.shape, blocks))
    }
}

/// Maps a file whose bytes are already this machine's `f64`, row by row. Any other gives `None`.
pub(crate) fn map(mut file: &File) -> Option<(Shape, Vec<Block>)> {
    let layout = Layout::read(file).ok()?;
    let DType::Plain(kind) = layout.header.dtype() else {
        return None;
    };
    let start = file.stream_position().ok()?;
    let bytes = 8 * layout.rows * layout.shape.names.len();
    let native = (kind.type_char(), kind.size_field(), kind.endianness())
        == (TypeChar::Float, 8, Endianness::of_machine());
    let whole = file.metadata().ok()?.len().checked_sub(start) == Some(bytes as u64);
    if !(native && whole && layout.header.order() == Order::C && start.is_multiple_of(8)) {
        return None;
    }
    let cells = |first: usize, count: usize| {
        // SAFETY: the range lies within the file, the map is read-only, and any bits are an f64.
        // What remains is the condition of every mapped file, which the manual states: no other
        // program may change it while it is read.
        #[expect(unsafe_code)]
        let mapped = unsafe {
            MmapOptions::new()
                .offset(start + 8 * first as u64)
                .len(8 * count)
                .map(file)
        };
        Ok(Cells::Mapped(mapped?))
    };
    layout.blocks(cells).ok()
}

/// Reads a matrix of any numeric type and order.
pub(crate) fn read(source: impl Read) -> Result<(Shape, Vec<Block>), Fault> {
    let mut source = BufReader::new(source);
    let layout = Layout::read(&mut source)?;
    let array = NpyFile::with_header(layout.header.clone(), &mut source);
    let kind = match layout.header.dtype() {
        DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
        _ => None,
    };
    let read = match kind {
        Some((TypeChar::Float, 8)) => convert(layout, array, |x: f64| x),
        Some((TypeChar::Float, 4)) => convert(layout, array, |x: f32| x.into()),
        Some((TypeChar::Int, 8)) => convert(layout, array, |x: i64| x as f64),
        Some((TypeChar::Int, 4)) => convert(layout, array, |x: i32| x.into()),
        Some((TypeChar::Int, 2)) => convert(layout, array, |x: i16| x.into()),
        Some((TypeChar::Int, 1)) => convert(layout, array, |x: i8| x.into()),
        Some((TypeChar::Uint, 8)) => convert(layout, array, |x: u64| x as f64),
        Some((TypeChar::Uint, 4)) => convert(layout, array, |x: u32| x.into()),
        Some((TypeChar::Uint, 2)) => convert(layout, array, |x: u16| x.into()),
        Some((TypeChar::Uint, 1)) => convert(layout, array, |x: u8| x.into()),
        Some((TypeChar::Bool, 1)) => convert(layout, array, |x: bool| x.into()),
        _ => Err(Fault::Array(format!(
            "the array's type is {}; save it with astype(float)",
            array.dtype().descr()
        ))),
    }?;
    // Reading to the end also makes a decompressor check its sum.
    match source.read(&mut [0]).map_err(Fault::Damaged)? {
        0 => Ok(read),
        _ => Err(Fault::Array(
            "more follows the array; save one array to a file".into(),
        )),
    }
}

fn convert<T: Deserialize>(
    layout: Layout,
    array: NpyFile<impl Read>,
    widen: impl Fn(T) -> f64,
) -> Result<(Shape, Vec<Block>), Fault> {
    let mut items = array
        .data::<T>()
        .map_err(|error| Fault::Array(error.to_string()))?;
    let mut take = |count: usize| {
        let mut cells = Vec::new();
        cells.try_reserve_exact(count)?;
        for item in items.by_ref().take(count) {
            cells.push(widen(item.map_err(Fault::Damaged)?));
        }
        Ok::<_, Fault>(cells)
    };
    if layout.header.order() == Order::C {
        return layout.blocks(|_, count| take(count).map(Cells::Owned));
    }
    let rows = layout.rows;
    let columns = layout.shape.names.len();
    let by_column = take(rows * columns)?;
    let cell = |index: usize| by_column[index % columns * rows + index / columns];
    layout.blocks(|first, count| Ok(Cells::Owned((first..first + count).map(cell).collect())))
}
