use std::io;

use clap::Parser;
use rand::prelude::*;
use rand::rngs::SmallRng;

use super::rows::MAX_ROW_BYTES;
use super::sample::MAX_COMMENTS;
use super::*;
use crate::values::with_items;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    source: Source,
}

fn read_as(
    extension: Option<&str>,
    text: &[u8],
    flags: &[&str],
) -> Result<(Values, Vec<String>), String> {
    let source = Flags::parse_from(["test"].iter().chain(flags)).source;
    read(Input::stream(Cursor::new(text.to_vec())).unwrap(), extension, &source)
        .map_err(|error| format!("{error:#}"))
}

fn parse(text: impl AsRef<[u8]>, flags: &[&str]) -> Result<Values, String> {
    read_as(None, text.as_ref(), flags).map(|(values, _)| values)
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
        assert_eq!(parse(text, &[]), Ok(Values::I64(vec![3, -1, 20])), "{}", text.escape_ascii());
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
    let late = format!("{}2,3\n", "1,\n".repeat(sample::SAMPLE_ROWS));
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

/// What a table gives, as text: its values and then its notes, or its error.
fn outcome(extension: &str, text: impl AsRef<[u8]>, flags: &str) -> String {
    let flags: Vec<&str> = flags.split_whitespace().collect();
    match read_as(Some(extension), text.as_ref(), &flags) {
        Ok((values, notes)) => {
            let values = with_items!(values, |items| format!("{items:?}"));
            [values].into_iter().chain(notes).collect::<Vec<_>>().join(" ")
        }
        Err(message) => message,
    }
}

/// Each case is a text, its flags, and its outcome, of which a last `…` stands for the rest.
#[track_caller]
fn check(extension: &str, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (text, flags, expected) in cases {
        let found = outcome(extension, text, flags);
        if !expected.strip_suffix('…').map_or(found == *expected, |start| found.starts_with(start))
        {
            wrong.push(format!("{text:?} {flags}: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_row_that_could_be_data_is_data_or_an_error() {
    let cases = [
        ("10 New York\n5 Paris\n3 Rome\n", "--column 1", "line 1 has 3 columns, and most…"),
        ("   10 New York\n    5 \n    3 10.0.0.1\n", "--column 1", "[10, 5, 3]"),
        ("5 Paris\n10 New York\n", "--column 1", "line 1 has 2 columns, and most…"),
        ("apple,null\npear,3\n", "--column 2", "line 1: \"null\" is not a number; pass --header…"),
        ("apple,\npear,3\n", "--column 2", "line 1: the value is missing…"),
        ("apple,$5\npear,3\n", "--column 2", "line 1: \"$5\" is not a number…"),
        ("apple,NA,big\npear,3,4\n", "--column 2", "line 1: \"NA\" is not a number…"),
        ("value\n5 or so\n3\n", "", "line 2: \"5 or so\" is not a number"),
        ("NA\nvalue\n3\n", "", "line 1: \"NA\" is not a number…"),
        ("\"\"\n1\n2\n", "", "line 1: the value is missing…"),
        ("1\n#N/A\n2\n", "", "line 2: \"#N/A\" is not a number"),
        ("a,b,\nx,oops,\ny,2,\n", "--column 2", "line 2: \"oops\" is not a number"),
        ("year,2024\nname,n\na,1\n", "--column n", "line 1 has a value above the header…"),
        ("id,n\nx,3\ny,4\n", "--column 3", "there is no column \"3\"…"),
        ("n\n3\n", "--no-header", "line 1: \"n\" is not a number"),
        ("#f00,3\n#0f0,4\n", "--column 2", "[3, 4] warning: line 1 starts with #…"),
        ("tag,n\nred,3\n#f00,4\n", "--column n", "[3, 4] warning: line 3 starts with #…"),
    ];
    check("", &cases);
}

#[test]
fn what_is_passed_over_is_named_unless_it_is_a_plain_header() {
    let cases = [
        ("a,b\n1,2\n,\n\n", "--column b", "[2]"),
        ("n\n1\n", "", "[1] note: reading from below line 1, which looks like a header"),
        (
            "T,\n\na,b\n1,2\n",
            "--column 2",
            r#"[2] note: passed over line 1 ("T,"), line 2 (blank), line 3 ("a,b")"#,
        ),
        ("1\n\n2\n # 7\n\n\n", "", r#"[1, 2] note: passed over line 2 (blank), line 4 (" # 7")"#),
        ("#seed 42\n1 2\n3 4\n", "--column 2", "[2, 4] note: passed over line 1 (\"#seed 42\")"),
        ("1,2\n#3,4\n5,6\n", "--column 2", "[2, 6] note: passed over line 2 (\"#3,4\")"),
        ("1,2\n# a,\"b\n5,6\n", "--column 2", "[2, 6] note: passed over line 2…"),
        ("id,\n1,2\n", "--column 2", "[2] note: passed over line 1 (\"id,\")"),
        ("id,$5\n1,2\n", "--column 2", "[2] note: passed over line 1 (\"id,$5\")"),
        ("# only\n", "--column 2", "[] note: passed over line 1 (\"# only\")"),
    ];
    check("", &cases);
    let spaced = outcome("", "1\n\n".repeat(14), "");
    assert!(spaced.ends_with("line 18 (blank), line 20 (blank), and more"), "{spaced}");
}

#[test]
fn a_quote_that_is_not_closed_is_an_error() {
    let cases = [
        ("a,b\n1,\"x", "--column a", "line 2: a quote is not closed…"),
        ("\"a,b\n1,2\n", "--column a", "line 1: a quote is not closed…"),
        ("a,b\n1,\"x\n2,\"y\"\n", "--column a", "line 2: a quote is not closed…"),
        ("a,b,c\n1,x,y\n2,\"x\ny\",\"z\n3,x,y\n", "--column a", "line 4: a quote is not closed…"),
        ("a,b,c\n1,\"x\",\"x\n", "--column a", "line 2: a quote is not closed…"),
        ("a,b,c\n1,\"xy\",\"x\n\" \n2,5\" nail,\"\n\"\"\"\n", "--column a", "[1, 2]"),
        ("a,b\n1,\"\n2,\"\n3,x\n", "--column a", "[1, 3] warning: line 2 opens a quote…"),
    ];
    check("csv", &cases);
}

#[test]
fn the_delimiter_is_the_one_that_fits_every_row() {
    let ambiguous = "the delimiter is ambiguous: ';' and ',' fit; pass --delimiter…";
    let cases = [
        ("1,3,a|b\n2,4,c|d\n", "--column 2", "[3, 4]"),
        ("a|b,3\nc|d,4\n", "--column 2", "[3, 4]"),
        ("2024-01-01 10:00,3\n2024-01-01 11:00,4\n", "--column 2", "[3, 4]"),
        ("Sales report\n3,A 7\n4,B 8\n", "--column 1", "[3, 4] note: passed over line 1…"),
        ("Sales, by region\n#f00|3\n", "--column 2", "[3] note: passed over line 1…"),
        ("Q1 2024\n#f00\t3\n#0f0\t4\n", "--column 2", "[3, 4] note: passed over line 1…"),
        ("10 a,b\n5 c,d\n", "--column 1", "[10, 5]"),
        ("\"a\", \"b\"\n1, \"2\"\n", "--column b", "[2]"),
        ("name;n\na;1,5\n", "--column 2", "line 2: \"1,5\" is ambiguous…"),
        ("name;n\na;1.234,5 €\n", "--column 2", "line 2: \"1.234,5 €\" is not a number"),
        ("name n\na 1,5\n", "--column n", "line 2: \"1,5\" is ambiguous…"),
        ("n\n1,5\n2,5\n", "--column n", "line 2: \"1,5\" is ambiguous…"),
        ("a;1,5\nb;2,5\n", "--column 2", ambiguous),
        ("a;1.234,5\n", "--column 2", ambiguous),
        ("a;1,5\nb;2,5\n", "--column 2 --delimiter ,", "[5, 5]"),
        ("a;1,5\nb;2,5\n", "--column 2 --decimal-comma", "[1.5, 2.5]"),
        ("a,\"1,5\"\nb,2\n", "--column 2 --decimal-comma", "[1.5, 2.0]"),
        ("a:1\nb:2\n", "--column 2 --delimiter :", "[1, 2]"),
        ("a b\t1\n", "--column 2 --delimiter tab", "[1]"),
        ("a,b\n1,2\n3\n", "--column a", "line 3 has 1 columns, and most rows have 2…"),
    ];
    for extension in ["", "csv"] {
        check(extension, &cases);
    }
    let both = "a,1,b\t2\n";
    check("", &[(both, "--column 2", "the delimiter is ambiguous…")]);
    check("tsv", &[(both, "--column 2", "[2]")]);
    check("csv", &[("a,1,b|2\n", "--column 2", "[1]")]);
    let spaced = "[5] note: passed over line 1 (\"id n tag\") warning: line 2 can be divided…";
    check("", &[("id n tag\n1 2 a;5\n", "--column 2", spaced)]);
    let routes = "Route 66,3\nRoute 67,4\n";
    check("csv", &[(routes, "--column 2", "[3, 4]")]);
    check("", &[(routes, "--column 2", "[3, 4] warning: line 1 can be divided in another way…")]);
}

#[test]
fn the_headers_of_numpy_and_pandas_are_understood() {
    let cases = [
        ("# x,y\n1,4\n2,3\n", "--column y", "[4, 3]"),
        ("# x y\n1,4\n2,3\n", "--column x", "[1, 2]"),
        ("# run 7\n# x y\n1 4\n# end\n", "--column y", "[4] note: passed over line 1…"),
        ("# time\n1\n2\n", "--column time", "[1, 2]"),
        ("#id,n\na,4\n", "--column #id", "line 2: \"a\" is not a number"),
        ("#,n\n1,4\n", "--column n", "[4]"),
        (",0\na,5\nb,7\n", "--column 0", "[5, 7] note: passed over line 1 (\",0\")"),
        (",10,20\n0,5,6\n1,7,8\n", "--column 3", "[6, 8] note: passed over line 1…"),
        (",,0\na,b,5\n", "--column 3", "[5] note: passed over line 1…"),
        (",a\n0,5\n1,7\n", "--column 1", "[0, 1]"),
        ("   a  b\n0  5  6\n1  7  8\n", "--column a", "[5, 7] note: passed over line 1…"),
        (",0,1\n0,5,6\n", "--column 1", "[0] warning: line 1 calls another column by this number…"),
    ];
    check("", &cases);
}

#[test]
fn the_tables_of_r_and_excel_are_understood() {
    let cases = [
        ("\"\",\"n\"\n\"1\",5\n\"2\",7\n", "--column n", "[5, 7]"),
        ("\"\";\"n\"\n\"1\";5,5\n", "--column 2 --decimal-comma", "[5.5]"),
        ("\"a\" \"n\"\n\"1\" \"x y\" 5\n", "--column n", "[5] note: passed over line 1…"),
        ("\"\",\"n\"\n\"1\",NA\n\"2\",7\n", "--column 2", "line 2: \"NA\" is not a number"),
        ("sep=;\r\na;n\r\nx;5\r\n;\r\n", "--column n", "[5] note: passed over line 1…"),
        ("a;n\r\nx;#DIV/0!\r\ny;7\r\n", "--column 2", "line 2: \"#DIV/0!\" is not a number"),
    ];
    check("csv", &cases);
}

#[test]
fn a_flag_settles_a_header_of_numbers() {
    for header in ["country,2022", "key,0", "0,1", ",10"] {
        let table = format!("{header}\n5,6\n7,8\n");
        let first = header.split_once(',').unwrap().1;
        let warned = format!("[{first}, 6, 8] warning: line 1 may be a header…");
        let cases = [
            (&*table, "--column 2", &*warned),
            (&table, "--column 2 --header", "[6, 8]"),
            (&table, "--column 2 --no-header", &format!("[{first}, 6, 8]")),
        ];
        check("", &cases);
    }
    let cases = [
        ("T,,\n2021,2022,2023\n1,2,3\n", "--column 1 --header", "[1] note: passed over line 1…"),
        ("0\n5\n7\n", "--header", "[5, 7] note: reading from below line 1…"),
        ("a,2022\nb,2023\n", "--column 2", "[2022, 2023]"),
        (",0\n0,5\n", "--column 2 --no-header", "[0, 5]"),
        ("a,b\n1,2\n", "--column b --no-header", "with --no-header, --column takes a number…"),
    ];
    check("", &cases);
}

#[test]
fn an_integer_that_f64_rounds_gets_a_warning() {
    let warning = "warning: line 2: \"-9007199254740993\" does not fit f64 exactly, and is read as -9007199254740992";
    for (text, flags) in [
        ("0.5\n-9007199254740993\n9007199254740995", ""),
        ("1\n-9007199254740993\n9007199254740995\nNaN", ""),
        ("1\n-9007199254740993", "--dtype f64"),
    ] {
        assert!(outcome("", text, flags).ends_with(warning), "{text:?}");
    }
    let cases = [
        ("9007199254740993", "", "[9007199254740993]"),
        ("+09007199254740994 0.5 1e23", "", "[9007199254740994.0, 0.5, 1e23]"),
        ("100000000000000000000001 0.5", "", "[1.0000000000000001e23, 0.5] warning: line 1…"),
    ];
    check("", &cases);
}

#[test]
fn a_total_gets_a_warning_in_whichever_cell() {
    for row in ["Total,7,", ",7,TOTAL:", "x,7,Grand total", "Total (all),7,", "sum,7,x"] {
        let table = format!("a,n,b\nx,7,y\n{row}\n");
        check("", &[(&table, "--column n", "[7, 7] warning: line 3 looks like a total…")]);
    }
    check("", &[("total,n\nTotally,1\nSummer,2\nsubtotals due,3\n", "--column n", "[1, 2, 3]")]);
}

#[test]
fn a_name_that_is_not_found_blames_a_header_that_is_not_utf8() {
    let table = b"Gr\xf6\xdfe;n\n1;2\n";
    assert!(outcome("", table, "--column Größe").contains("header on line 1 is not UTF-8"));
    assert_eq!(outcome("", table, "--column n"), "[2]");
    assert!(!outcome("", b"a,n\n\xf6,2\n", "--column x").contains("UTF-8"));
}

#[test]
fn only_a_list_may_be_longer_than_the_limit() {
    let list: Vec<i64> = (0..MAX_ROW_BYTES as i64).collect();
    for delimiter in [",", " ", ", "] {
        let text = list.iter().map(i64::to_string).collect::<Vec<_>>().join(delimiter);
        assert_eq!(parse(format!("# a, b\n{text}\n"), &[]), Ok(Values::I64(list.clone())));
        check("", &[(&format!("{text}\n{text}"), "", "line 2: the row does not end within…")]);
        check("", &[(&text, "--column 2", "line 1: the row does not end within…")]);
    }
    let row = |len| format!("a,b\n1,{}\n", "x".repeat(len - 2));
    let cases = [
        (&*row(MAX_ROW_BYTES), "--column a", "[1]"),
        (&row(MAX_ROW_BYTES + 1), "--column a", "line 2: the row does not end within…"),
        (&format!("1\n\"{}", "2\n".repeat(MAX_COMMENTS)), "", "line 2: a quote is not closed…"),
        (&format!("1,2{}3", ",".repeat(50)), "", "line 1: the value is missing"),
        (&format!("{}1,2", "\n".repeat(MAX_COMMENTS)), "--column 2", "no table starts within…"),
    ];
    check("", &cases);
    let endless = read(Input::stream(io::repeat(b',')).unwrap(), None, &Source::default());
    assert!(endless.unwrap_err().to_string().starts_with("line 1: the row does not end"));
}

/// A table of random labels and values, saved in a random way, and the values in it.
fn random_table(rng: &mut SmallRng) -> (Vec<String>, usize, Vec<i64>) {
    const LABELS: [&str; 10] =
        ["x", "New York", "a|b", "a;b", "a, b", "5\" nail", "two\nlines", "é", "# x", "A1"];
    let delimiter = *[",", ";", "\t", "|", " "].choose(rng).unwrap();
    let (width, quotes_all) = (rng.random_range(2..5), rng.random());
    let column = rng.random_range(0..width);
    let join = |cells: Vec<String>| {
        let quoted = cells.into_iter().map(|cell| {
            match quotes_all || cell.contains(delimiter) || cell.contains(['"', '\n', '#']) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell,
            }
        });
        quoted.collect::<Vec<_>>().join(delimiter)
    };
    let values: Vec<i64> = (0..rng.random_range(1..8)).map(|_| rng.random_range(-99..99)).collect();
    let mut rows = vec![join(('a'..).take(width).map(String::from).collect())];
    for value in &values {
        let mut cells: Vec<_> =
            (0..width).map(|_| LABELS.choose(rng).unwrap().to_string()).collect();
        cells[column] = value.to_string();
        rows.push(join(cells));
    }
    for extra in ["", "# it's 5, \"or 6"] {
        rows.insert(rng.random_range(0..=rows.len()), extra.to_owned());
    }
    (rows, column, values)
}

#[test]
fn random_tables_give_their_values_and_never_hide_a_missing_one() {
    let rng = &mut SmallRng::seed_from_u64(21);
    for _ in 0..100 {
        let (rows, column, values) = random_table(rng);
        let text = rows.join(["\n", "\r\n", "\r"].choose(rng).unwrap());
        let damaged = text.replacen(&values.choose(rng).unwrap().to_string(), "NA", 1);
        for column in [(column + 1).to_string(), ('a'..).nth(column).unwrap().to_string()] {
            let flags = ["--column", &column];
            assert_eq!(parse(&text, &flags), Ok(Values::I64(values.clone())), "{text:?} {column}");
            // The digits may have been those of a label or a comment.
            let found = parse(&damaged, &flags).unwrap_or(Values::I64(values.clone()));
            assert_eq!(found, Values::I64(values.clone()), "{damaged:?} {column}");
        }
    }
}
