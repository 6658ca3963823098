//! The files that some paths stand for.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;

use crate::{Error, Fault};

const STANDARD_INPUT: &str = "-";
/// What Hive, Spark and pyarrow call the folder of a missing value.
const MISSING_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// Where Delta Lake says which of a folder's files are still part of its table.
const DELTA_LOG: &str = "_delta_log";
/// The endings of the files that LightGBM and XGBoost read beside the data, and what they hold.
const SIDE_FILES: [(&str, &str); 3] = [
    ("query", "query sizes; put each row's query in the data"),
    ("group", "query sizes; put each row's query in the data"),
    ("weight", "row weights; every row counts alike"),
];

#[derive(Clone, Debug)]
pub(crate) struct DataFile {
    pub(crate) path: PathBuf,
    /// The columns that its folders give, as `year=2013` does, with their values.
    pub(crate) partition: Vec<(String, String)>,
}

impl DataFile {
    pub(crate) fn is_standard_input(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
    }

    pub(crate) fn can_be_read_twice(&self) -> bool {
        !self.is_standard_input() && self.path.is_file()
    }

    pub(crate) fn name(&self) -> String {
        name_of(&self.path)
    }

    pub(crate) fn note_on_partition(&self, has_header: bool) -> Option<String> {
        let (name, value) = self.partition.first()?;
        let outcome = if has_header {
            "gives its rows a column"
        } else {
            "gives no column, since the files have no header"
        };
        Some(format!("a folder such as `{name}={value}` {outcome}"))
    }

    pub(crate) fn notes_on_side_files(&self) -> impl Iterator<Item = String> {
        SIDE_FILES.into_iter().filter_map(move |(ending, content)| {
            let side_file = format!("{}.{ending}", self.path.display());
            let exists = Path::new(&side_file).is_file();
            exists.then(|| {
                format!(
                    "{side_file} is not read, though LightGBM or XGBoost takes it for {content}"
                )
            })
        })
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

/// What messages call the table in these paths.
pub(crate) fn name_of_all(paths: &[PathBuf]) -> String {
    match paths {
        [] => "the list of files".into(),
        [only] => name_of(only),
        [first, rest @ ..] => format!("{} and {} more", name_of(first), rest.len()),
    }
}

/// Each path that is a file, and all the files under each that is a folder.
pub(crate) fn list(paths: &[PathBuf]) -> Result<Vec<DataFile>, Error> {
    let mut files = Vec::new();
    for path in paths {
        add(path, Vec::new(), &mut files)?;
    }
    let mut seen = rustc_hash::FxHashSet::default();
    for file in &files {
        if !seen.insert(
            file.path
                .canonicalize()
                .unwrap_or_else(|_| file.path.clone()),
        ) {
            let fault = Fault::Join("it is named twice, which would double its rows".into());
            return Err(fault.in_file(&file.name()));
        }
    }
    Ok(files)
}

fn add(
    path: &Path,
    mut partition: Vec<(String, String)>,
    files: &mut Vec<DataFile>,
) -> Result<(), Error> {
    if path == Path::new(STANDARD_INPUT) || !path.is_dir() {
        files.push(DataFile {
            path: path.to_owned(),
            partition,
        });
        return Ok(());
    }
    partition.extend(column_of(path));
    for entry in entries(path).map_err(|fault| fault.in_file(&name_of(path)))? {
        add(&entry, partition.clone(), files)?;
    }
    Ok(())
}

/// Those of a folder, in order, without the hidden ones and such marks as `_SUCCESS`.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    if folder.join(DELTA_LOG).exists() {
        return Err(Fault::Unsupported {
            kind: "a Delta table, whose folder may hold deleted rows",
            remedy: "export it as Parquet",
        });
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
        let path = entry.path();
        let is_partition = path.is_dir() && column_of(&path).is_some();
        if is_partition || !entry.file_name().to_string_lossy().starts_with(['.', '_']) {
            paths.push(path);
        }
    }
    paths.sort_by_cached_key(|path| (with_padded_numbers(&path.to_string_lossy()), path.clone()));
    Ok(paths)
}

/// A key by which `part-2` sorts before `part-10`.
fn with_padded_numbers(name: &str) -> Vec<u8> {
    /// No file's name is longer.
    const DIGITS: usize = 255;
    let mut key = Vec::new();
    for run in name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend_from_slice(run);
    }
    key
}

/// The column and the value in a folder's name, such as `year=2013`.
fn column_of(folder: &Path) -> Option<(String, String)> {
    let (name, value) = folder.file_name()?.to_str()?.split_once('=')?;
    let decoded = |text: &str| {
        percent_decode_str(text)
            .decode_utf8_lossy()
            .trim()
            .to_owned()
    };
    let value = if value == MISSING_PARTITION {
        ""
    } else {
        value
    };
    Some((decoded(name), decoded(value)))
}
