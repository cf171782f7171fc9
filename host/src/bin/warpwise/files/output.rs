//! Writing a result in the format that its file's name gives.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::memory::batch_len;
use super::name::{extension, is_dash};
use super::npy;
use super::save::save;
use crate::progress::Progress;
use crate::values::{Number, Values, with_items};

/// Rows of text that a thread prints at once.
const PIECE_ROWS: usize = 1 << 12;
/// Binary values in one write.
const WRITE_ITEMS: usize = 1 << 22;

/// The count of each row.
pub type Counts<'a> = &'a (dyn Fn(usize) -> u64 + Sync);

/// Where rows go.
struct Sink<'a> {
    writer: &'a mut dyn Write,
    extension: Option<&'a str>,
    progress: Progress,
}

/// Writes to `path` in the format of its extension, or as text to standard output.
pub fn write(path: Option<&Path>, values: &Values) -> Result<()> {
    write_array(path, values, &[values.len()])
}

/// The same for values of this `shape`. With several dimensions, a line of text is a row of the last.
pub fn write_array(path: Option<&Path>, values: &Values, shape: &[usize]) -> Result<()> {
    with_items!(values, |items| emit(path, items.len(), &|sink| encode(sink, items, shape)))
}

/// The same with a count beside each value. In binary formats the two make a record.
pub fn write_counted(path: Option<&Path>, values: &Values, counts: Counts<'_>) -> Result<()> {
    with_items!(values, |items| emit(path, items.len(), &|sink| encode_counted(
        sink, items, counts
    )))
}

fn emit(path: Option<&Path>, rows: usize, fill: &dyn Fn(Sink<'_>) -> io::Result<()>) -> Result<()> {
    let Some(path) = path.filter(|path| !is_dash(path)) else {
        // A bar would garble the rows on a terminal, or the screen of a pager.
        let (writer, progress) = (&mut io::stdout().lock(), Progress::new("writing", None));
        return fill(Sink { writer, extension: None, progress })
            .context("could not write to standard output");
    };
    let progress = Progress::new("writing", Some(rows as u64));
    save(path, |writer| fill(Sink { writer, extension: extension(path).as_deref(), progress }))
}

pub fn write_raw(path: &Path, bytes: &[u8]) -> Result<()> {
    save(path, |writer| writer.write_all(bytes))
}

fn encode<T: Number>(sink: Sink<'_>, items: &[T], shape: &[usize]) -> io::Result<()> {
    if sink.extension == Some("npy") {
        npy::write_header(sink.writer, &npy::descr::<T>(), shape)?;
    }
    if matches!(sink.extension, Some("npy" | "bin")) {
        return items.chunks(WRITE_ITEMS).try_for_each(|chunk| {
            sink.progress.advance(chunk.len());
            sink.writer.write_all(bytemuck::cast_slice(chunk))
        });
    }
    let row_len = if let [_, .., last] = *shape { last } else { 1 };
    let separator = match sink.extension {
        Some("csv") => b',',
        Some("tsv") => b'\t',
        _ => b' ',
    };
    write_rows(sink, items.len(), &|index, text| {
        items[index].print(text);
        text.push(if row_len == 1 || (index + 1) % row_len == 0 { b'\n' } else { separator });
    })
}

fn encode_counted<T: Number>(sink: Sink<'_>, items: &[T], counts: Counts<'_>) -> io::Result<()> {
    let extension = sink.extension;
    if extension == Some("npy") {
        let descr =
            format!("[('value', {}), ('count', {})]", npy::descr::<T>(), npy::descr::<i64>());
        npy::write_header(sink.writer, &descr, &[items.len()])?;
    }
    write_rows(sink, items.len(), &|row, bytes| {
        if matches!(extension, Some("npy" | "bin")) {
            bytes.extend(bytemuck::bytes_of(&items[row]).iter().chain(&counts(row).to_le_bytes()));
        } else {
            items[row].print(bytes);
            bytes.push(if extension == Some("csv") { b',' } else { b' ' });
            counts(row).print(bytes);
            bytes.push(b'\n');
        }
    })
}

fn write_rows(
    sink: Sink<'_>,
    rows: usize,
    append: &(dyn Fn(usize, &mut Vec<u8>) + Sync),
) -> io::Result<()> {
    let mut pieces = vec![Vec::new(); batch_len()];
    for start in (0..rows).step_by(pieces.len() * PIECE_ROWS) {
        pieces.par_iter_mut().enumerate().for_each(|(index, piece)| {
            // Neighbours in `pieces` share a cache line.
            let (first, mut bytes) = (start + index * PIECE_ROWS, std::mem::take(piece));
            bytes.clear();
            (first..rows.min(first + PIECE_ROWS)).for_each(|row| append(row, &mut bytes));
            *piece = bytes;
        });
        pieces.iter().try_for_each(|piece| sink.writer.write_all(piece))?;
        sink.progress.advance(pieces.len() * PIECE_ROWS);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::files::source::Source;
    use crate::values::Dtype;

    #[test]
    fn every_format_reads_back_to_the_same_bits() {
        let folder = tempfile::tempdir().unwrap();
        let items =
            vec![0.1, -0.0, 3.0, 1e300, 5e-324, 9007199254740994.0, f64::NEG_INFINITY, f64::NAN];
        for name in ["a.txt", "a.csv", "a.npy", "a.NPY", "a.bin", "a"] {
            let path = folder.path().join(name);
            write(Some(&path), &Values::F64(items.clone())).unwrap();
            let source = Source { input: Some(path), dtype: Some(Dtype::F64), ..Source::default() };
            let Values::F64(read) = crate::files::read(&source).unwrap() else { panic!("{name}") };
            assert_eq!(
                bytemuck::cast_slice::<_, u64>(&read),
                bytemuck::cast_slice::<_, u64>(&items),
                "{name}"
            );
        }
    }

    #[test]
    fn text_is_one_short_value_a_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let values = Values::F32(vec![0.1, 1000.0, -0.0, 1e30, f32::INFINITY]);
        write(Some(file.path()), &values).unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"0.1\n1000\n-0.0\n1e30\ninf\n");
    }

    #[test]
    fn long_files_keep_their_order() {
        let folder = tempfile::tempdir().unwrap();
        let (text, binary) = (folder.path().join("a.txt"), folder.path().join("a.npy"));
        let rows = (batch_len() + 1) * PIECE_ROWS + 1;
        write(Some(&text), &Values::U64((0..rows as u64).collect())).unwrap();
        assert!(fs::read_to_string(text).unwrap().lines().eq((0..rows).map(|row| row.to_string())));

        let values = Values::U32((0..=WRITE_ITEMS as u32).collect());
        write(Some(&binary), &values).unwrap();
        let source = Source { input: Some(binary), ..Source::default() };
        assert!(crate::files::read(&source).unwrap() == values);
    }
}
