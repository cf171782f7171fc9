//! Reading and writing arrays, in the format that a file's content or name gives.

mod binary;
pub mod input;
pub mod npy;
mod output;
mod save;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytes;

pub use output::{write, write_counted, write_raw};

use self::input::Input;
use crate::arguments::Source;
use crate::tell;
use crate::values::Values;

const TOO_LARGE: &str = "the values do not fit in memory";

pub fn read(source: &Source) -> Result<Values> {
    match source.input.as_deref().filter(|path| !is_dash(path)) {
        None => decode(Input::stream(io::stdin()), None, source).context("standard input"),
        Some(path) => decode(Input::open(path), extension(path).as_deref(), source)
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

fn decode(input: io::Result<Input>, extension: Option<&str>, source: &Source) -> Result<Values> {
    let (input, is_raw) = (input?, extension == Some("bin"));
    let is_npy = extension == Some("npy") || (!is_raw && input.head.starts_with(npy::MAGIC));
    if !is_raw && !is_npy {
        let (values, notes) = text::read(input, extension, source)?;
        notes.iter().for_each(tell);
        return Ok(values);
    }
    if let Some(flag) = source.text_flag() {
        bail!("{flag} is for text, and this file is binary");
    }
    if is_npy {
        return npy::read(input, source.dtype);
    }
    let dtype = source.dtype.context("a .bin file does not record its type; pass --dtype")?;
    binary::read(input.into_bytes(0, u64::MAX)?, dtype, binary::ByteOrder::Little)
}

/// How many pieces of text are parsed or printed side by side, and so are in memory together.
fn batch_len() -> usize {
    2 * rayon::current_num_threads()
}

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}
