//! The command's `top`, `--axis` and `f16`.

use std::fs;

use warpwise::{Stream, f16};

use crate::command::{Outcome, run, warpwise};
use crate::devices::on_each_device;

/// A file as `numpy.save` writes it.
fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let text = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\0v\0", format!("{text:117}\n").as_bytes(), data].concat()
}

/// `[[3, 9, 3], [7, -1, 8]]`
fn matrix(is_fortran: bool) -> Vec<u8> {
    let items = if is_fortran { [3i32, 7, 9, -1, 3, 8] } else { [3, 9, 3, 7, -1, 8] };
    npy("<i4", is_fortran, "(2, 3)", bytemuck::cast_slice(&items))
}

/// Also returns what the command wrote to `out.npy` or `out.csv`.
fn on_file(device: &str, file: &[u8], arguments: &str) -> (Outcome, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.npy"), file).unwrap();
    let mut command = warpwise();
    let outcome = run(
        command
            .current_dir(&folder)
            .args(arguments.split(' '))
            .args(["in.npy", "--device", device]),
        "",
    );
    let written =
        ["out.npy", "out.csv"].iter().find_map(|name| fs::read(folder.path().join(name)).ok());
    (outcome, written.unwrap_or_default())
}

on_each_device!(each_command_works_along_each_axis_of_either_order, one_plain_emulator);
fn each_command_works_along_each_axis_of_either_order(stream: &Stream) {
    let device = if stream.device().info().is_emulator { "emulator" } else { "cuda" };
    let cases = [
        ("scan --axis 0", "3 9 3\n10 8 11\n"),
        ("scan --axis -1 --op max --exclusive", "-2147483648 3 9\n-2147483648 7 7\n"),
        ("reduce --axis 1", "15\n14\n"),
        ("reduce --axis -2 --op min", "3\n-1\n3\n"),
        ("sort --axis 0", "3 -1 3\n7 9 8\n"),
        ("sort --axis 1 --indices --descending", "1 0 2\n2 0 1\n"),
        ("top -k 2 --axis 1", "9 3\n8 7\n"),
        ("top -k 1 --axis 0 --smallest --indices", "0 1 0\n"),
    ];
    for ((arguments, expected), is_fortran) in
        cases.into_iter().zip([false, true].into_iter().cycle())
    {
        assert_eq!(
            on_file(device, &matrix(is_fortran), arguments).0,
            Outcome::success(expected),
            "{arguments}"
        );
    }
}

#[test]
fn results_keep_their_shape_in_files() {
    let written = |arguments: &str| on_file("emulator", &matrix(true), arguments).1;
    assert_eq!(
        written("top -k 2 --axis -1 -o out.npy"),
        npy("<i4", false, "(2, 2)", bytemuck::cast_slice(&[9, 3, 8, 7]))
    );
    assert_eq!(written("top -k 0 --axis 0 -o out.npy"), npy("<i4", false, "(0, 3)", &[]));
    assert_eq!(
        written("reduce --axis 1 -o out.npy"),
        npy("<i8", false, "(2,)", bytemuck::cast_slice(&[15i64, 14]))
    );
    assert_eq!(written("sort --axis 1 -o out.csv"), b"3,3,9\n-1,7,8\n");
}

#[test]
fn half_floats_are_sorted_as_they_are_and_summed_in_f32() {
    let file = |items: [f32; 3]| {
        npy("<f2", false, "(3,)", bytemuck::cast_slice(&items.map(f16::from_f32)))
    };
    let on = |arguments: &str| on_file("emulator", &file([60_000.0, 0.1, 60_000.0]), arguments);
    assert_eq!(on("sort -o out.npy").1, file([0.1, 60_000.0, 60_000.0]));
    assert_eq!(on("unique").0, Outcome::success("0.1\n60000\n"));
    assert_eq!(on("reduce").0, Outcome::success("120000.1\n"));
    let text = run(warpwise().args(["top", "-k2", "--dtype=f16", "--device=emulator"]), "1e5");
    assert_eq!(text, Outcome::failure("standard input: line 1: \"1e5\" does not fit f16"));
}

#[test]
fn refusals_name_the_cause_and_the_flag() {
    let empty = npy("<f4", false, "(2, 0)", &[]);
    let cases = [
        (
            &matrix(false),
            "sort",
            "in.npy: the array has shape [2, 3], and is not one-dimensional; pass --axis N, or save array.ravel()",
        ),
        (
            &matrix(false),
            "unique",
            "in.npy: the array has shape [2, 3], and must be one-dimensional; save array.ravel()",
        ),
        (
            &matrix(false),
            "scan --axis 2",
            "bad --axis: there is no axis 2 in an array of 2 dimensions",
        ),
        (&matrix(false), "top -k 3 --axis 0", "k is 3, and there are only 2 items to choose from"),
        (&empty, "reduce --op max --axis 1", "the axis is empty, so it has no minimum or maximum"),
    ];
    for (file, arguments, message) in cases {
        assert_eq!(on_file("emulator", file, arguments).0, Outcome::failure(message));
    }
    assert_eq!(on_file("emulator", &empty, "reduce --axis 1").0, Outcome::success("0\n0\n"));
    let huge = npy("<f4", true, "(4294967296, 4294967296, 0)", &[]);
    assert!(on_file("emulator", &huge, "reduce --axis 2").0.stderr.contains("too many items"));
}
