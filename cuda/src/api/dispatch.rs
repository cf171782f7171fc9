//! From a request to its result.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::call::{Answer, Call};
use super::state::Process;
use super::words::Words;
use super::{
    capture, context, copy, device, entry, errors, event, function, graph, instance, launch,
    memory, module, node, pointer, pool, register, stream, tensor,
};
use crate::fault::{Fault, Result};
use crate::peer::link::Link;
use crate::peer::symbols::Origin;
use crate::status::Status;
use crate::wire::{self, Action, Request};

type Table = fn(&mut Call<'_>, &str, Words) -> Answer;

/// These need no working device.
const BASIC: [Table; 3] = [errors::answer, register::answer, entry::answer];
const OTHERS: [Table; 16] = [
    launch::answer,
    copy::answer,
    stream::answer,
    event::answer,
    device::answer,
    context::answer,
    memory::answer,
    pointer::answer,
    pool::answer,
    function::answer,
    module::answer,
    capture::answer,
    graph::answer,
    instance::answer,
    node::answer,
    tensor::answer,
];

/// What kernels print is handed on when the program waits, or when there is this much.
const PRINT_BYTES: usize = 1 << 20;
/// How long a call gives the callbacks that it has issued. One that takes longer may be waiting for
/// the caller.
const CALLBACK_TIME: Duration = Duration::from_millis(50);
/// Between the tries of a kernel that is stuck.
const RETRY_TIME: Duration = Duration::from_millis(50);

/// Returns false if the process has ended, or has been told to.
pub fn serve(process: &Process, link: &mut Link, request: &Request) -> bool {
    let plain = ["_ptsz", "_ptds"].iter().find_map(|suffix| request.name().strip_suffix(suffix));
    let name = plain.unwrap_or(request.name());
    let mut call = Call {
        state: process.state.lock(),
        changed: &process.changed,
        link,
        origin: Arc::new(Origin { name: name.to_owned(), frames: request.frames }),
        runtime: request.runtime,
        thread: request.thread,
        is_per_thread: plain.is_some(),
        result: None,
    };
    let was_idle = call.pending.is_empty();
    let status = match answer(&mut call, name, Words(request.words)) {
        Ok(()) => Ok(Status::SUCCESS),
        Err(Fault::Status(status)) => Ok(status),
        Err(fault) => Err(fault),
    };
    let outcome = status.and_then(|status| conclude(&mut call, status, was_idle));
    if let Err(Fault::Stop(stop)) = &outcome {
        call.log.stop(stop.clone());
        _ = call.print().and_then(|()| call.link.tell(Action::Exit, &[], &[]));
    }
    outcome.is_ok()
}

fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Result {
    match name {
        wire::SERVE => return run_callbacks(call),
        wire::FAULT => return judge_fault(call, words.take()),
        _ => {}
    }
    if let Some(answer) = BASIC.iter().find_map(|table| table(call, name, words)) {
        return answer;
    }
    context::enter(call, name)?;
    let answer = OTHERS.iter().find_map(|table| table(call, name, words));
    answer.unwrap_or_else(|| Err(lacking(name)))
}

fn lacking(name: &str) -> Fault {
    let is_of = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    Fault::lacking(match () {
        _ if is_of(&["Tex", "Surf", "Array", "ChannelDesc"]) => {
            format!("textures or surfaces (`{name}`)")
        }
        _ => format!("the call `{name}`"),
    })
}

fn conclude(call: &mut Call<'_>, status: Status, was_idle: bool) -> Result {
    if call.is_runtime() && ![Status::SUCCESS, Status::NOT_READY].contains(&status) {
        call.own().last_error = status;
    }
    call.serve_pending()?;
    // Quick callbacks then run in the order of issue, and a seed repeats the whole run.
    let deadline = Instant::now() + CALLBACK_TIME;
    while was_idle
        && !call.pending.is_empty()
        && !call.has_stuck_kernel()
        && !call.changed.wait_until(&mut call.state, deadline).timed_out()
    {}
    if call.running.lock().printed.len() >= PRINT_BYTES {
        call.print()?;
    }
    call.protect()?;
    call.link.tell(Action::Return, &[call.result.unwrap_or(status.0.into())], &[])
}

/// Also tries stuck kernels again, since the program may release them without a call.
fn run_callbacks(call: &mut Call<'_>) -> Result {
    call.own().runs_callbacks = true;
    while !call.state.has_ended {
        if let Some((stamp, callback)) = call.due_callback() {
            call.print()?;
            call.protect()?;
            let status = call.failure.unwrap_or_default().0.into();
            let words = match callback.stream {
                Some(stream) => vec![callback.function, stream, status, callback.data],
                None => vec![callback.function, callback.data],
            };
            if callback.stream.is_some() || call.failure.is_none() {
                MutexGuard::unlocked(&mut call.state, || call.link.ask(Action::Call, &words, &[]))?;
            }
            call.end_callback(stamp)?;
        } else if !call.has_stuck_kernel() {
            call.changed.wait(&mut call.state);
            continue;
        } else {
            MutexGuard::unlocked(&mut call.state, || std::thread::sleep(RETRY_TIME));
            call.drain(true)?;
        }
        call.protect()?;
        call.changed.notify_all();
    }
    Err(Fault::Ended)
}

fn judge_fault(call: &mut Call<'_>, (address, writes, instruction): (u64, u64, u64)) -> Result {
    // The other frames are return addresses, which lie just past their instructions.
    let frames = call.origin.frames.map(|frame| frame + u64::from(frame == instruction));
    let origin = Origin { name: String::new(), frames };
    let may_retry = call.judge_fault(&origin, address, writes != 0);
    call.returns(may_retry.into())
}
