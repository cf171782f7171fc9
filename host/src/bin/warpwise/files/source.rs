//! The flags that say what to read.

use std::path::PathBuf;

use clap::Args;

use crate::values::Dtype;

/// What to read, and how.
#[derive(Args, Default)]
pub struct Source {
    /// Text, CSV, .npy, or raw little-endian .bin [default: standard input]
    pub input: Option<PathBuf>,
    /// The type of the values [default: that of a .npy; for text, i64 if all are integers, else f64]
    #[arg(long)]
    pub dtype: Option<Dtype>,
    /// The column of a table, by its header or by its number from 1
    #[arg(long, value_name = "NAME|N")]
    pub column: Option<String>,
    /// Read 1,5 as one and a half
    #[arg(long)]
    pub decimal_comma: bool,
    /// What divides the cells: a character, tab or space [default: the one that fits every row]
    #[arg(long, value_name = "C", value_parser = delimiter)]
    pub delimiter: Option<u8>,
    /// The table's first row is a header, even if it has numbers
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// There is no title or header: every row has a value
    #[arg(long)]
    pub no_header: bool,
}

impl Source {
    /// A flag that was given, and that only text can obey.
    pub fn text_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--column", self.column.is_some()),
            ("--delimiter", self.delimiter.is_some()),
            ("--header", self.header),
            ("--no-header", self.no_header),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected tab, space, or one ASCII character that is no quote or line break"),
    }
}
