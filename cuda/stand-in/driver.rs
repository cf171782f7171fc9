//! The stand-in for `libcuda.so.1`.
//!
//! It knows nothing of CUDA. It sends each call to `warpwise run` as a name and some words, and
//! does what it is asked to until it has the result. The arguments' meaning, and all state, are on
//! that side, which reads and writes this process's memory itself.

#![cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]

#[macro_use]
mod export;
mod connection;
mod fault;
mod system;
#[path = "../src/wire.rs"]
#[expect(dead_code, reason = "half of it is for the other side")]
mod wire;

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU64, Ordering};

use wire::{Action, Instruction, Request};

/// What `warpwise run` exits with when it cannot run a program.
const COULD_NOT_RUN: i32 = 2;

include!(concat!(env!("OUT_DIR"), "/driver.rs"));

fn forward(name: &str, registers: &[u64; 6], stacked: &[u64; 10]) -> u64 {
    call(0, name.as_bytes(), &arguments(registers, stacked))
}

/// # Safety
/// `name` has `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn warpwise_forward(
    runtime: u64,
    name: *const u8,
    len: usize,
    registers: &[u64; 6],
    stacked: &[u64; 10],
) -> u64 {
    // SAFETY: the caller vouches for it.
    let name = unsafe { std::slice::from_raw_parts(name, len) };
    call(runtime, name, &arguments(registers, stacked))
}

/// Word by word, since AddressSanitizer would see a `memcpy` of the caller's frame.
fn arguments(registers: &[u64; 6], stacked: &[u64; 10]) -> Vec<u64> {
    registers.iter().chain(stacked).map(|&word| std::hint::black_box(word)).collect()
}

fn call(runtime: u64, name: &[u8], words: &[u64]) -> u64 {
    static THREADS: AtomicU64 = AtomicU64::new(0);
    thread_local! {
        // It has no destructor, so it also serves calls that are made while a thread ends.
        static THREAD: u64 = THREADS.fetch_add(1, Ordering::Relaxed);
    }
    let mut request = Request::new(name, words);
    (request.runtime, request.thread) = (runtime, THREAD.with(u64::clone));
    system::trace_back(&mut request.frames);
    let outcome = connection::with(|stream, [process, parent]| {
        (request.process, request.parent) = (process, parent);
        stream.write_all(&request.to_bytes())?;
        follow(stream)
    });
    outcome.unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "warpwise: the program has lost `warpwise run`: {error}");
        system::exit(COULD_NOT_RUN)
    })
}

/// Follows instructions until one gives the call's result.
fn follow(stream: &mut UnixStream) -> io::Result<u64> {
    loop {
        let Instruction { action, words: [a, b, c, d], bytes } = Instruction::read(stream)?;
        let answer = match action {
            Action::Return => return Ok(a),
            Action::Exit => system::exit(COULD_NOT_RUN),
            Action::Print => system::print(&bytes),
            Action::Keep => {
                let words: Vec<_> = bytes.chunks(8).map(wire::word).collect();
                words.leak().as_ptr() as u64
            }
            Action::Find => system::find(bytes),
            Action::Map => system::map(&bytes, a),
            Action::Protect => {
                fault::catch(|words| call(0, wire::FAULT.as_bytes(), words));
                // SAFETY: the other side names only pages of what it had mapped.
                unsafe { system::protect(a, b, c) }
            }
            Action::Serve => {
                let serve = || call(0, wire::SERVE.as_bytes(), &[]);
                std::thread::Builder::new()
                    .stack_size(system::STACK_BYTES)
                    .spawn(serve)
                    .map(|_| 0)?
            }
            Action::Call => {
                type Callback = extern "C" fn(u64, u64, u64) -> u64;
                // SAFETY: the program gave CUDA this function, which takes up to three such words.
                let callback = unsafe { std::mem::transmute::<u64, Callback>(a) };
                callback(b, c, d)
            }
        };
        stream.write_all(&answer.to_le_bytes())?;
    }
}
