//! Parquet and Arrow give what the same table gives as CSV.

use std::sync::Arc;

use arrow_array::{types::Int32Type, *};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use parquet::arrow::ArrowWriter;
use tuplewise_io::{Fault, ReadOptions, Table, Value};

use crate::{content, read};

pub(crate) fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn in_every_format(batch: &RecordBatch) -> [Vec<u8>; 3] {
    let mut file = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    file.write(batch).unwrap();
    let mut stream = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    stream.write(batch).unwrap();
    [
        parquet(batch),
        file.into_inner().unwrap(),
        stream.into_inner().unwrap(),
    ]
}

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    let nullable = columns.map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(nullable).unwrap()
}

fn of_every_type() -> RecordBatch {
    let decimals = Decimal128Array::from(vec![Some(1010), None, Some(-5)]);
    let levels: DictionaryArray<Int32Type> = [Some("b"), None, Some("NA")].into_iter().collect();
    let instants = TimestampMillisecondArray::from(vec![Some(86_400_500), None, Some(0)]);
    batch([
        (
            "id",
            Arc::new(Int64Array::from(vec![
                Some(9_007_199_254_740_993),
                None,
                Some(-3),
            ])),
        ),
        (
            "real",
            Arc::new(Float64Array::from(vec![Some(0.1), None, Some(f64::NAN)])),
        ),
        (
            "price",
            Arc::new(decimals.with_precision_and_scale(9, 2).unwrap()),
        ),
        (
            "flag",
            Arc::new(BooleanArray::from(vec![Some(true), None, Some(false)])),
        ),
        ("level", Arc::new(levels)),
        (
            "code",
            Arc::new(StringViewArray::from(vec![Some(" 042 "), Some("7"), None])),
        ),
        (
            "day",
            Arc::new(Date32Array::from(vec![Some(15_737), None, Some(-1)])),
        ),
        ("instant", Arc::new(instants.with_timezone("Europe/Paris"))),
        ("nothing", Arc::new(NullArray::new(3))),
    ])
}

const AS_CSV: &str = "id,real,price,flag,level,code,day,instant,nothing
9007199254740993,0.1,10.10,true,b,042,2013-02-01,1970-01-02 00:00:00.500Z,
,,,,,7,,,
-3,NaN,-0.05,false,NA,,1969-12-31,1970-01-01 00:00:00Z,
";

#[test]
fn every_type_gives_its_csv_cell_and_keeps_its_spelling() {
    let expected = read(AS_CSV).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for bytes in in_every_format(&of_every_type()) {
        let path = folder.path().join("table");
        std::fs::write(&path, &bytes).unwrap();
        for table in [read(&bytes), Table::read(&path, &ReadOptions::default())].map(Result::unwrap)
        {
            assert_eq!(content(&table), content(&expected));
            assert!(
                [0, 5]
                    .into_iter()
                    .all(|column| table.texts(column).eq(expected.texts(column)))
            );
            assert!(table.place(2).ends_with(", row 3"));
        }
    }
}

#[test]
fn a_nested_column_is_named_unless_it_is_not_needed() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), None]);
    let batch = batch([
        ("tags", Arc::new(lists)),
        ("x", Arc::new(Float32Array::from(vec![0.1, 2.0]))),
        ("y", Arc::new(UInt8Array::from(vec![3, 4]))),
    ]);
    for bytes in in_every_format(&batch) {
        let fault = read(&bytes).unwrap_err().fault;
        assert!(
            matches!(&fault, Fault::Nested { name, .. } if name == "tags"),
            "{fault}"
        );

        let with = |options: &ReadOptions| {
            content(&Table::from_reader("file", &bytes[..], options).unwrap())
        };
        let mut options = ReadOptions::default().with_verbatim(["x"]);
        options.unneeded = vec!["TAGS".into()];
        assert_eq!(with(&options), ["tags|x|y", "|0.1|3", "|2|4"]);
        options.needs_no_others = true;
        assert_eq!(with(&options.needing(["3"])), ["tags|x|y", "||3", "||4"]);
    }
}

#[test]
fn a_batch_longer_than_a_block_keeps_its_rows_in_order() {
    const ROWS: i32 = 200_000;
    for bytes in in_every_format(&batch([(
        "x",
        Arc::new(Int32Array::from_iter_values(0..ROWS)),
    )])) {
        let table = read(bytes).unwrap();
        assert!(
            table
                .column(0)
                .eq((0..ROWS).map(|x| Value::Number(x.into())))
        );
        assert_eq!(table.place(150_000), "file, row 150001");
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    for bytes in in_every_format(&of_every_type()) {
        // A stream's last 8 bytes only mark its end.
        for kept in (16..=bytes.len() - 8).rev().step_by(37) {
            assert!(read(&bytes[..kept]).is_err(), "{kept} of {}", bytes.len());
        }
    }
}
