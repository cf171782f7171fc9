//! Text and CSV, as people save them.

use std::io;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::batch_len;
use super::blocks::{Block, Blocks};
use super::cell::Column;
use super::input::Input;
use super::layout::Layout;
use super::rows::Row;
use crate::arguments::Source;
use crate::progress::Progress;
use crate::tell;
use crate::values::Values;

/// The rows from which the layout is found.
const SAMPLE_ROWS: usize = 100;
/// How spreadsheets label a row that sums up the others.
const TOTAL_LABELS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];

pub fn read(input: Input, source: &Source) -> Result<Values> {
    let progress = Progress::new("reading", input.len());
    let mut blocks = Blocks::new(input.into_reader(), &progress, source.decimal_comma)?;
    let mut values = Column::new(source.dtype, source.decimal_comma);
    let (sample, mut batch) = sample(&mut blocks)?;
    if sample.is_empty() {
        return values.finish();
    }
    let layout = Layout::find(&sample, blocks.delimiter, source)?;
    let header_line = sample[..layout.skipped].last().map_or(0, |header| header.line);
    if header_line > 0 && source.column.is_none() {
        tell(format_args!(
            "note: reading from below line {header_line}, which looks like a header"
        ));
    }
    drop(sample);

    let mut total_line = None;
    while !batch.is_empty() {
        let parse = |block| read_block(&block, header_line, &layout, source);
        // In order, so that the first bad line is the one named.
        for part in batch.into_par_iter().map(parse).collect::<Vec<_>>() {
            let (part, total) = part?;
            values.append(part)?;
            total_line = total_line.or(total);
        }
        batch = blocks.by_ref().take(batch_len()).collect::<io::Result<_>>()?;
    }
    drop(blocks);
    drop(progress);
    if let Some(line) = total_line {
        tell(format_args!(
            "warning: line {line} looks like a total, and is read as a value; remove it if it is one"
        ));
    }
    values.finish()
}

/// The first rows, and the blocks that hold them.
fn sample(blocks: &mut Blocks<'_>) -> Result<(Vec<Row>, Vec<Block>)> {
    let (mut sample, mut sampled, mut row) = (Vec::new(), Vec::new(), Row::default());
    while sample.len() < SAMPLE_ROWS
        && let Some(block) = blocks.next().transpose()?
    {
        let mut rows = block.rows();
        while sample.len() < SAMPLE_ROWS && rows.read(&mut row)? {
            sample.push(std::mem::take(&mut row));
        }
        sampled.push(block);
    }
    Ok((sample, sampled))
}

/// The block's values below the header, and its first line that looks like a total.
fn read_block(
    block: &Block,
    header_line: u64,
    &Layout { width, column, .. }: &Layout,
    source: &Source,
) -> Result<(Column, Option<u64>)> {
    let (mut values, mut total_line) = (Column::new(source.dtype, source.decimal_comma), None);
    let (mut rows, mut row) = (block.rows(), Row::default());
    while rows.read(&mut row)? {
        let (line, cells) = (row.line, &row.cells);
        if line <= header_line {
            continue;
        }
        let Some(column) = column else {
            // The row may end in a delimiter.
            let len = cells.len() - usize::from(cells[cells.len() - 1].is_empty());
            cells.iter().take(len).try_for_each(|cell| values.push(cell, line))?;
            continue;
        };
        ensure!(
            cells.len() == width,
            "line {line} has {} columns, and most rows have {width}",
            cells.len()
        );
        ensure!(
            source.column.is_some() || cells.as_slice().len() == cells[column].len(),
            "line {line} has several columns; choose one with --column"
        );
        if column > 0 && is_total_label(&cells[0]) {
            total_line.get_or_insert(line);
        }
        values.push(&cells[column], line)?;
    }
    Ok((values, total_line))
}

fn is_total_label(cell: &[u8]) -> bool {
    let cell = cell.strip_suffix(b":").unwrap_or(cell);
    TOTAL_LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label.as_bytes()))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        source: Source,
    }

    fn parse(text: impl AsRef<[u8]>, flags: &[&str]) -> Result<Values, String> {
        let source = Flags::parse_from(["test"].iter().chain(flags)).source;
        read(Input::stream(io::Cursor::new(text.as_ref().to_vec())).unwrap(), &source)
            .map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> =
            "\u{feff}n\r\n3\r\n-1\r\n20".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [&[u8]; 19] = [
            "3\n\u{2212}1\n20\n".as_bytes(),
            b"3\n-1\n20\n",
            b"3\r\n-1\r\n20",
            b"3\r-1\r20\r",
            b"\xef\xbb\xbf3\n-1\n20\n",
            &utf16,
            b"\n  3 \n\n \n\t-1\n+20\n\n",
            b"\"3\"\n\"-1\"\n\"20\"\n",
            b"value\n3\n-1\n20\n",
            b"unit price\n3\n-1\n20\n",
            b"Gr\xf6\xdfe\n3\n-1\n20\n",
            b"Sales, 2024\n\nvalue\n3\n-1\n20\n",
            b"2024 sales\nvalue\n3\n-1\n20\n",
            b"Title,\n,\nvalue,\n3,\n-1,\n,\n20,\n",
            b"3 -1   20",
            b"3,-1,20\n",
            b"3, -1, 20,\n",
            b"3;-1;20",
            b"values\n3\t-1\t20",
        ];
        for text in saved {
            assert_eq!(
                parse(text, &[]),
                Ok(Values::I64(vec![3, -1, 20])),
                "{}",
                text.escape_ascii()
            );
        }
    }

    #[test]
    fn a_column_is_found_by_name_or_number() {
        let tables = [
            "name,score\nann,3\n\"b,\nb\",-1\n",
            "Scores of 2024;\n;\nname;score\nann;3\nbob;-1\n",
            "name\tscore\r\nann b\t3\r\n\t-1\r\n",
            "name   score\nann    3\nbob   -1\n",
            ",score\n0,3\n1,-1\n",
        ];
        for table in tables {
            for column in ["score", "Score", "2"] {
                assert_eq!(
                    parse(table, &["--column", column]),
                    Ok(Values::I64(vec![3, -1])),
                    "{table:?}"
                );
            }
        }
        assert_eq!(parse("x,X\n1,2\n", &["--column", "X"]), Ok(Values::I64(vec![2])));
        assert_eq!(parse("id,2024\nx,5\n", &["--column", "2024"]), Ok(Values::I64(vec![5])));
        assert_eq!(parse("unit price\n5\n", &["--column", "unit price"]), Ok(Values::I64(vec![5])));
    }

    #[test]
    fn a_table_with_no_digit_still_has_columns() {
        for table in ["name,score\n", "name;score", "Scores\r\nname\tscore\r\n\r\n"] {
            assert_eq!(parse(table, &["--column=score"]), Ok(Values::I64(vec![])), "{table:?}");
        }
        assert_eq!(parse("a,b\nx,inf\n", &["--column=b"]), Ok(Values::F64(vec![f64::INFINITY])));
    }

    #[test]
    fn the_type_follows_the_values_unless_given() {
        assert_eq!(parse("", &[]), Ok(Values::I64(vec![])));
        assert_eq!(
            parse("1 2.5 1e3 -inf", &[]),
            Ok(Values::F64(vec![1.0, 2.5, 1e3, f64::NEG_INFINITY]))
        );
        assert_eq!(parse("100000000000000000000 0.5", &[]), Ok(Values::F64(vec![1e20, 0.5])));
        assert_eq!(
            parse("1e3 2.50e1 7.0 -0 300e-2", &["--dtype=u32"]),
            Ok(Values::U32(vec![1000, 25, 7, 0, 3]))
        );
        assert_eq!(
            parse("9007199254740993.0", &["--dtype=i64"]),
            Ok(Values::I64(vec![9007199254740993]))
        );
        assert_eq!(parse("1,5\n-2,25\n", &["--decimal-comma"]), Ok(Values::F64(vec![1.5, -2.25])));
        assert!(
            matches!(parse("NaN\n1", &[]), Ok(Values::F64(items)) if items[0].is_nan() && items[1] == 1.0)
        );
    }

    #[test]
    fn a_long_table_is_read_in_order_and_its_first_bad_line_is_named() {
        let row = |n| format!("\"a\r\n\"\"{n}\",{n}\r\n5\" nail,-{n}\r\n\r\n");
        let table: String = (0..500).map(row).collect();
        let expected = (0..500).flat_map(|n| [n, -n]).collect();
        assert_eq!(parse(&table, &["--column=2"]), Ok(Values::I64(expected)));
        let damaged = table.replace(",-30", ",x");
        assert_eq!(parse(damaged, &["--column=2"]), Err("line 123: \"x\" is not a number".into()));
    }

    #[test]
    fn one_fraction_anywhere_makes_every_value_a_float() {
        let lines = ["7", "-0", "9223372036854775808", "12345678", "-00", "3"];
        for place in 0..=lines.len() {
            let lines = [&lines[..place], &["0.5"], &lines[place..]].concat();
            let Ok(Values::F64(items)) = parse(lines.join("\n"), &[]) else { panic!("{lines:?}") };
            let expected = lines.iter().map(|line| line.parse::<f64>().unwrap().to_bits());
            assert!(items.iter().map(|item| item.to_bits()).eq(expected), "{items:?}");
        }
    }

    #[test]
    fn what_is_bad_or_ambiguous_is_named() {
        let late = format!("{}2,3\n", "1,\n".repeat(SAMPLE_ROWS));
        let cases: [(&str, &[&str], &str); _] = [
            ("1\r\n\r\n2\r\nx\r\n", &[], "line 4: \"x\" is not a number"),
            ("1\n\n\nx", &[], "line 4: \"x\" is not a number"),
            ("1O\n2\n3\n", &[], "line 1: \"1O\" is not a number"),
            ("$5\n2\n3\n", &[], "line 1: \"$5\" is not a number"),
            ("value\nNA\n3\n", &[], "line 2: \"NA\" is not a number"),
            ("a\nb\n", &[], "line 2: \"b\" is not a number"),
            ("1\n\"\"\n3\n", &[], "line 2: the value is missing"),
            ("1,,3", &[], "line 1: the value is missing"),
            ("a,b\nx,\ny,2\n", &["--column=b"], "line 2: the value is missing"),
            ("a,b\nx,oops\ny,2\n", &["--column=2"], "line 2: \"oops\" is not a number"),
            ("a,b\n1,2\n3\n4,5\n", &["--column=a"], "line 3 has 1 columns, and most rows have 2"),
            ("1,5", &[], "line 1: \"1,5\" is ambiguous; pass --decimal-comma"),
            ("1,5\n2,5\n", &[], "or --column 1 or 2"),
            ("a;b\nx;1,5\n", &["--column=b"], "line 2: \"1,5\" is ambiguous"),
            ("1.234\n", &["--decimal-comma"], "line 1: \"1.234\" is ambiguous"),
            ("a,b\n1,2\n", &[], "choose one with --column: \"a\", \"b\", or a number from 1 to 2"),
            ("a,b\n1,2\n", &["--column=0"], "there is no column \"0\""),
            ("a,a\n1,2\n", &["--column=a"], "several columns are called \"a\""),
            (&late, &[], "line 101 has several columns"),
            ("1\n9223372036854775808\n2", &[], "line 2: \"9223372036854775808\" does not fit i64"),
            ("9223372036854775808", &[], "i64; pass --dtype u64, or --dtype f64"),
            ("18446744073709551616", &[], "i64; pass --dtype f64"),
            ("-9223372036854775809", &[], "i64; pass --dtype f64"),
            ("1.5", &["--dtype=i32"], "line 1: \"1.5\" does not fit i32"),
            ("1e39", &["--dtype=f32"], "line 1: \"1e39\" does not fit f32"),
            ("1\0\0\0", &[], "this is not text"),
        ];
        for (text, flags, expected) in cases {
            let message = parse(text, flags).expect_err(text);
            assert!(message.contains(expected), "{text:?} gave {message:?}");
        }
    }
}
