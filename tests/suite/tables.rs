//! Tables that are easy to misread, given to the command as files.

use std::fs;

use crate::command::{Outcome, run, warpwise};

fn on_file(name: &str, contents: impl AsRef<[u8]>, arguments: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    let mut command = warpwise();
    run(
        command.current_dir(&folder).args(arguments.split(' ')).args([name, "--device=emulator"]),
        "",
    )
}

/// A file's name and text, the arguments, the results (none for a failure), and part of the message.
const CASES: [(&str, &str, &str, &str, &str); 14] = [
    (
        "quote.csv",
        "id,qty,note\n1,3,ok\n2,4,\"5 inch\n3,5,ok\n4,6,ok\n",
        "reduce --column qty",
        "",
        "line 3: a quote is not closed",
    ),
    (
        "quote.tsv",
        "id\tqty\tnote\n1\t3\tok\n2\t4\t\"best one\n3\t5\tok\n4\t6\t\"fine\" they said\n5\t7\tok\n",
        "reduce --column qty",
        "",
        "line 3: a quote is not closed",
    ),
    (
        "counts.txt",
        "     10 New York\n      5 Paris\n      3 Rome\n",
        "reduce --column 1",
        "18",
        "",
    ),
    (
        "na_first.csv",
        "apple,NA\npear,3\nplum,4\n",
        "sort --column 2",
        "",
        "line 1: \"NA\" is not a number",
    ),
    (
        "trailing_comma.csv",
        "name,qty,\napple,\"1,234,567\",\npear,3,\nplum,4,\n",
        "sort --column 2",
        "",
        "line 2: \"1,234,567\" is not a number",
    ),
    (
        "words.txt",
        "latency\ntimeout\n10\n20\n",
        "sort --column 1",
        "10 20",
        "passed over line 1 (\"latency\"), line 2 (\"timeout\")",
    ),
    (
        "savetxt.txt",
        "# seed 42\n1.0e+00 2.0e+00 7.0e+00\n3.0e+00 4.0e+00 8.0e+00\n",
        "sort --column 3",
        "7 8",
        "passed over line 1 (\"# seed 42\")",
    ),
    ("savetxt_xy.txt", "# x y\n1 4\n2 3\n", "sort --column y", "3 4", ""),
    ("years.csv", "country,2022,2023\nDE,5,6\nFR,7,8\n", "sort --column 3 --header", "6 8", ""),
    (
        "series.csv",
        ",0\n0,5\n1,7\n2,9\n",
        "sort --column 2",
        "5 7 9",
        "passed over line 1 (\",0\")",
    ),
    (
        "ids.txt",
        "1700000000000000001\n1700000000000000002\nNaN\n",
        "unique",
        "1.7e18 NaN",
        "warning: line 1: \"1700000000000000001\" does not fit f64 exactly",
    ),
    (
        "total.csv",
        "id,name,qty\n1,a,3\n2,b,4\n,Total,7\n",
        "reduce --column qty",
        "14",
        "warning: line 4 looks like a total",
    ),
    (
        "tags.csv",
        "id,rating,genres\n1,3,\"a;b\"\n2,4,\"c;d\"\n3,5,e\n",
        "sort --column rating",
        "3 4 5",
        "",
    ),
    (
        "genres.csv",
        "id,rating,genres\n1,3,a|b\n2,4,c|d\n3,5,e\n",
        "sort --column rating",
        "3 4 5",
        "",
    ),
];

/// The text as it is, and as Windows, an old Mac and Excel's "Unicode text" save it.
fn saved_ways(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let (little, big) = (utf16(u16::to_le_bytes), utf16(u16::to_be_bytes));
    [text.into(), windows.into(), text.replace('\n', "\r").into(), little, big]
}

#[test]
fn each_gives_its_values_or_names_its_line() {
    for (name, text, arguments, results, message) in CASES {
        for saved in saved_ways(text) {
            let Outcome { status, stdout, stderr } = on_file(name, saved, arguments);
            let found = stdout.lines().collect::<Vec<_>>().join(" ");
            assert_eq!((status, &*found), (results.is_empty().into(), results), "{name}: {stderr}");
            assert!(
                stderr.contains(message) && stderr.is_empty() == message.is_empty(),
                "{name}: {stderr}"
            );
        }
    }
}

#[test]
fn a_row_past_the_limit_is_refused() {
    let refusal = "commas.csv: line 1: the row does not end within 8 MiB, which is the limit";
    for arguments in ["sort", "sort --column 2", "sort --column qty"] {
        assert_eq!(
            on_file("commas.csv", ",".repeat(9 << 20), arguments),
            Outcome::failure(refusal)
        );
    }
}

#[test]
fn flags_that_cannot_be_obeyed_are_refused() {
    let cases = [
        ("a.csv", "sort --header --no-header", 2, "cannot be used with"),
        ("a.csv", "sort --delimiter ;;", 2, "expected tab, space, or one ASCII character"),
        ("a.bin", "sort --dtype u32 --header", 1, "--header is for text"),
    ];
    for (name, arguments, status, message) in cases {
        let outcome = on_file(name, "1,2\n", arguments);
        assert!(outcome.status == status && outcome.stderr.contains(message), "{outcome:?}");
    }
}

#[test]
fn an_integer_of_a_numpy_file_that_f64_rounds_gets_a_warning() {
    let header = "{'descr': '<i8', 'fortran_order': False, 'shape': (2,), }\n";
    let items = [1 << 53, (1i64 << 53) + 1];
    let start = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    let outcome =
        on_file("a.npy", [&start, bytemuck::bytes_of(&items)].concat(), "unique --dtype f64");
    assert_eq!(outcome.stdout, "9007199254740992\n");
    assert!(
        outcome.stderr.contains("index 1, 9007199254740993, does not fit f64 exactly"),
        "{outcome:?}"
    );
}
