//! The flags that say how a text file is read.

use clap::Args;
use tuplewise::{
    ReadOptions,
    io::{DateOrder, Decimal},
};

use super::values::choice;

#[derive(Args)]
#[command(next_help_heading = "Reading text files (each is detected if not given)")]
pub(crate) struct Reading {
    /// The separator of a CSV file: a character, `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = choice::<Decimal>())]
    decimal: Option<Decimal>,
    /// Which comes first in a date such as 01/02/2013
    #[arg(long, value_name = "ORDER", value_parser = choice::<DateOrder>())]
    date_order: Option<DateOrder>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or as its byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The marks of a missing value, beside an empty cell [default: NA,N/A,#N/A,NaN,null,?, or as a model was trained]
    #[arg(
        long,
        value_name = "VALUE,…",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    na: Option<Vec<String>>,
    /// Lines to pass over before the table
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip: usize,
    /// Whether a LIBSVM file's indices count from 0
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    zero_based: Option<bool>,
}

impl Reading {
    pub(crate) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default()
            .with_delimiter(self.delimiter)
            .with_header(self.header)
            .with_decimal(self.decimal)
            .with_date_order(self.date_order)
            .with_encoding(self.encoding.as_deref())
            .with_skip(self.skip)
            .with_zero_based(self.zero_based);
        options.na = self.na.clone();
        options
    }
}

fn delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if b"\t !$%&*,/:;@\\^|~".contains(&byte) => Ok(byte),
        _ => Err(
            "it must be `tab`, `space` or one punctuation mark that is not part of a number".into(),
        ),
    }
}
