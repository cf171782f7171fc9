//! Reading and writing arrays, in the format that a file's content or name gives.

mod binary;
mod cell;
mod layout;
mod npy;
mod output;
mod rows;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;

pub use output::{write, write_counted, write_raw};

use crate::arguments::Source;
use crate::values::Values;

/// How much of a file is read before deciding what it is.
const HEAD_BYTES: u64 = 1 << 16;

pub fn read(source: &Source) -> Result<Values> {
    match source.input.as_deref().filter(|path| !is_dash(path)) {
        None => decode(io::stdin().lock(), None, source).context("standard input"),
        Some(path) => File::open(path)
            .map_err(Into::into)
            .and_then(|file| decode(file, extension(path).as_deref(), source))
            .with_context(|| path.display().to_string()),
    }
}

/// Up to `most_bytes` of a text file.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(path)?).take(most_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn is_raw(path: &Path) -> bool {
    extension(path).as_deref() == Some("bin")
}

fn decode(mut reader: impl Read, extension: Option<&str>, source: &Source) -> Result<Values> {
    let head = read_head(&mut reader)?;
    let is_raw = extension == Some("bin");
    let is_npy = extension == Some("npy") || (!is_raw && head.starts_with(npy::MAGIC));
    if !is_raw && !is_npy {
        return text::read(head.chain(reader), source);
    }
    ensure!(source.column.is_none(), "--column is for text, and this file is binary");
    if is_npy {
        return npy::read(&head, reader, source.dtype);
    }
    let dtype = source.dtype.context("a .bin file does not record its type; pass --dtype")?;
    binary::read(head.chain(reader), dtype, binary::ByteOrder::Little)
}

fn read_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}
