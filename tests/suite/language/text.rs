//! What a kernel prints, and what it says when it panics.

use std::panic::catch_unwind;
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use warpwise::emulator::{Config, Emulator, Event};
use warpwise::{Device, Launch, Stream};
use warpwise_test_language::text::{self, FORMATTED_PANICS, Line, PLAIN_PANICS};

use super::kernels;
use crate::devices::gpu;
use crate::support::upload;

const NUMBERS: [f64; 6] = [0.1, -7.0, 200.5, 1e300, f64::MIN_POSITIVE, f64::NAN];
const TABLE: [u32; 3] = [1, 2, 3];
const ITEM: u32 = 1000;
/// The most bytes of a panic's message.
const MESSAGE_BYTES: usize = 255;

fn print(stream: &Stream) {
    let kernels = kernels(stream);
    kernels.prints(stream, &mut upload(stream, &NUMBERS)).unwrap();
    kernels.prints_at_length(stream, &mut upload(stream, &[700])).unwrap();
    stream.synchronize().unwrap();
}

#[track_caller]
fn assert_printed(printed: &str) {
    for line in NUMBERS.map(|x| Line(x).to_string()).into_iter().chain([format!("{:é^700}", "|")])
    {
        assert_eq!(printed.matches(&format!("{line}\n")).count(), 1, "{line} in {printed}");
    }
}

#[test]
fn println_prints_what_it_does_on_the_host() {
    let (mut config, printed) = (Config::default(), Arc::new(Mutex::new(String::new())));
    config.checks = true;
    let (mut emulator, sink) = (Emulator::new(config), Arc::clone(&printed));
    emulator.listen(move |event| {
        if let Event::Printed(text) = event {
            *sink.lock().unwrap() += text;
        }
    });
    print(&Device::from_emulator(emulator).stream().unwrap());
    assert_printed(&printed.lock().unwrap());
}

fn message_on_host(kernel: fn(u32, &[u32], &mut u32), case: u32) -> String {
    let payload = catch_unwind(|| kernel(case, &TABLE, &mut { ITEM })).unwrap_err();
    let literal = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    let mut message = literal.or_else(|| payload.downcast_ref().cloned()).unwrap();
    message.truncate(MESSAGE_BYTES);
    message
}

#[test]
fn a_panic_gives_the_message_that_it_does_on_the_host_and_its_line() {
    let stream = &Device::checking(0).stream().unwrap();
    let (kernels, table, mut item) =
        (kernels(stream), upload(stream, &TABLE), upload(stream, &[ITEM]));
    for case in 0..PLAIN_PANICS {
        let error =
            kernels.panics_plainly(stream, case, &table, &mut item).unwrap_err().to_string();
        let message = message_on_host(text::panics_plainly, case);
        // `clamp` does not show its bounds, and that of floats names its own line.
        let file =
            if message.contains("NaN") { "library/core/" } else { "tests/language/src/text.rs:" };
        let message = if message.starts_with("min > max") { "min > max" } else { &message };
        assert!(
            error.contains(&format!("panicked at {file}")) && error.contains(message),
            "{error}"
        );
    }
    for case in 0..FORMATTED_PANICS {
        let error = kernels.panics_with_values(stream, case, &table, &mut item).unwrap_err();
        let (error, message) = (error.to_string(), message_on_host(text::panics_with_values, case));
        let first_line = message.lines().next().unwrap();
        assert!(error.contains(first_line) && error.contains("src/text.rs:"), "{error}");
    }
}

#[test]
fn an_index_past_a_global_slice_is_reported_at_the_callers_line() {
    let stream = &Device::checking(0).stream().unwrap();
    let (kernels, mut items) = (kernels(stream), upload(stream, &TABLE));
    // SAFETY: this is the emulator.
    let error = unsafe { kernels.reads_past_the_end(stream, Launch::linear(1, 1), &mut items) };
    let source = include_str!("../../language/src/launches.rs").lines();
    let line = 1 + source.take_while(|line| !line.contains("items.read(items.len())")).count();
    let expected =
        format!("launches.rs:{line}: index out of bounds: the len is 3 but the index is 3");
    assert!(error.as_ref().unwrap_err().to_string().contains(&expected), "{error:?}");
}

/// The driver prints for a kernel, and a panic ends the context, so `work` gets a process of its own.
/// There the result is `None`.
fn on_a_gpu_apart(work: impl FnOnce(&Stream)) -> Option<String> {
    const IS_CHILD: &str = "WARPWISE_TEST_IS_APART";
    if env::var_os(IS_CHILD).is_some() {
        work(&gpu());
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--ignored", "--exact", thread::current().name().unwrap()]).env(IS_CHILD, "1");
    let Output { status, stdout, stderr } = child.output().unwrap();
    let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(status.success(), "{printed}");
    Some(printed)
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_prints_and_gives_a_formatted_panic() {
    let printed = on_a_gpu_apart(|stream| {
        print(stream);
        let (table, mut item) = (upload(stream, &TABLE), upload(stream, &[ITEM]));
        let queued = kernels(stream).panics_with_values(stream, 1, &table, &mut item);
        queued.and_then(|()| stream.synchronize()).unwrap_err();
    });
    if let Some(printed) = printed {
        assert_printed(&printed);
        let message = message_on_host(text::panics_with_values, 1);
        assert!(printed.contains(&message) && printed.contains("src/text.rs:"), "{printed}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_names_an_index_out_of_bounds() {
    let printed = on_a_gpu_apart(|stream| {
        let (table, mut item) = (upload(stream, &TABLE), upload(stream, &[ITEM]));
        let queued = kernels(stream).panics_plainly(stream, 0, &table, &mut item);
        queued.and_then(|()| stream.synchronize()).unwrap_err();
    });
    if let Some(printed) = printed {
        let message = message_on_host(text::panics_plainly, 0);
        assert!(printed.contains(&message) && printed.contains("src/text.rs:"), "{printed}");
    }
}
