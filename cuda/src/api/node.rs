//! Adding nodes to a graph, and changing them.
//!
//! Each type of node has up to three calls that end in the same arguments: one adds it, one changes
//! it in its graph, and one changes it in an executable graph.

use std::sync::Arc;

use warpwise_emulator::Launch;

use super::call::{Answer, Call, unprefixed};
use super::graph::read_edges;
use super::launch::{self, CLUSTER, COOPERATIVE};
use super::words::Words;
use super::{copy, memory, shapes};
use crate::device::graph::Action;
use crate::device::transfer::{Source, Transfer};
use crate::device::work::{Callback, KernelWork, Work};
use crate::fault::{Fault, Result, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;
use crate::wire;

/// The types by `cudaGraphNodeType`, as the calls name them.
const TYPES: [&str; 12] = [
    "Kernel",
    "Memcpy",
    "Memset",
    "Host",
    "ChildGraph",
    "Empty",
    "EventWait",
    "EventRecord",
    "",
    "",
    "MemAlloc",
    "MemFree",
];
/// In a `cudaGraphNodeParams`, and in its form for a copy.
const PARAMETERS_AT: usize = 16;
/// In a `cudaMemAllocNodeParams`: its size, and then the address that it gets.
const SIZE_AT: usize = 104;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let name = unprefixed(name)?.strip_prefix("Graph")?;
    let (kind, form) = name.strip_suffix("_v2").unwrap_or(name).split_once("Node")?;
    let (first, second): (u64, u64) = words.take();
    if let Some(kind) = kind.strip_prefix("Add") {
        let has_data = kind.is_empty() && call.is_revised("_v2");
        let data = if has_data { words.skip(3).take() } else { Pointer::new(0) };
        let rest = words.skip(3 + usize::from(has_data));
        return Some(describe(call, kind, form, rest.skip(1))?.and_then(|action| {
            let (edges, origin) =
                (read_edges(call, words.skip(2).take(), data, rest.take())?, call.origin.clone());
            let node = call.graphs.get(second)?.add(action, edges, origin)?;
            call.put(words.take(), node)
        }));
    }
    let Some(form) = form.strip_prefix("SetParams").or(form.strip_prefix("SetEvent")) else {
        return match (kind, form) {
            ("Kernel", "GetParams") => Some(kernel_parameters(call, words.take())),
            ("Kernel", "SetAttribute") => Some(set_kernel_attribute(call, words.take())),
            (_, "GetParams" | "GetEvent") => parameters(call, kind, words.take()),
            _ => None,
        };
    };
    let (kind, executable, node, rest) = match kind.strip_prefix("Exec") {
        Some(kind) => (kind, Some(first), second, words.skip(2)),
        None => (kind, None, first, words.skip(1)),
    };
    Some(
        describe(call, kind, form, rest)?.and_then(|action| change(call, executable, node, action)),
    )
}

/// `form` is what follows in the call's name, such as `1D`.
fn describe(call: &mut Call<'_>, kind: &str, form: &str, words: Words) -> Option<Result<Action>> {
    let first: u64 = words.take();
    let transfer = |transfer: Result<Transfer>, call: &mut Call<'_>| {
        transfer.and_then(|it| copy::admit(call, &it).map(|()| Work::Transfer(it)))
    };
    let work = match (kind, form) {
        ("", "") => return Some(describe_any(call, words.take())),
        ("Kernel", "") => kernel(call, words.take()).map(Work::Kernel),
        ("Memcpy", "") => transfer(shapes::volume(call, first), call),
        ("Memcpy", "1D") => transfer(shapes::flat(call, words.take(), words.skip(3).take()), call),
        ("Memcpy", "ToSymbol") => transfer(shapes::to_symbol(call, words.take()), call),
        ("Memcpy", "FromSymbol") => transfer(shapes::from_symbol(call, words.take()), call),
        ("Memset", "") => transfer(shapes::node_set(call, first), call),
        ("Host", "") => call.get(words.take()).and_then(|[function, data]: [u64; 2]| {
            valid(function != 0).map(|()| Work::Callback(Callback { function, data, stream: None }))
        }),
        ("Empty", "") => Ok(Work::Nothing),
        ("MemAlloc", "") => {
            let len = Pointer::<u64>::new(first).field::<usize>(SIZE_AT);
            call.get(len).and_then(|bytes| memory::pooled(call, len.field(8), bytes))
        }
        ("MemFree", "") => {
            valid(call.memory.starting_at(first).is_some()).map(|()| Work::Free(first))
        }
        ("ChildGraph", "") => {
            return Some(call.graphs.get(first).map(|it| Action::Child(Arc::new(it.clone()))));
        }
        ("EventRecord", "") => {
            return Some(call.streams.event(first).map(|_| Action::Record(first)));
        }
        ("EventWait", "") => return Some(call.streams.event(first).map(|_| Action::Wait(first))),
        _ => return None,
    };
    Some(work.map(Action::Work))
}

/// A `cudaGraphNodeParams`, which is a type and a union.
fn describe_any(call: &mut Call<'_>, parameters: Pointer<u32>) -> Result<Action> {
    let (number, union) = (call.get(parameters)?, parameters.field::<u64>(PARAMETERS_AT));
    let lacking =
        || Fault::lacking(format!("graph nodes of type {number}, such as conditional ones"));
    let kind = *TYPES.get(number as usize).filter(|it| !it.is_empty()).ok_or_else(lacking)?;
    let first = match kind {
        "Memcpy" => union.field::<u64>(PARAMETERS_AT).0,
        "ChildGraph" | "EventWait" | "EventRecord" | "MemFree" => call.get(union)?,
        _ => union.0,
    };
    describe(call, kind, "", Words([first; _])).ok_or_else(lacking)?
}

/// A `cudaKernelNodeParams`. The driver's starts alike.
fn kernel(call: &mut Call<'_>, parameters: Pointer<u64>) -> Result<KernelWork> {
    let [grid, block, [shared_bytes, ..]]: [[u32; 3]; 3] = call.get(parameters.field(8))?;
    let arguments = call.get::<[u64; 2]>(parameters.field(40))?.map(Pointer::new);
    let function = match call.get(parameters)? {
        0 if !call.is_runtime() => call.get(parameters.field(56))?,
        function => function,
    };
    launch::prepare(
        call,
        function,
        Launch::new(grid, block).with_shared_bytes(shared_bytes as usize),
        arguments,
    )
}

fn change(call: &mut Call<'_>, executable: Option<u64>, node: u64, mut action: Action) -> Result {
    let origin = call.origin.clone();
    let node = call.graphs.node(executable, node)?;
    valid(node.action.type_number() == action.type_number())?;
    // A kernel's attributes are not among its parameters.
    if let (Action::Work(Work::Kernel(old)), Action::Work(Work::Kernel(new))) =
        (&node.action, &mut action)
    {
        new.launch.is_cooperative = old.launch.is_cooperative;
        new.launch.cluster = new.launch.cluster.or(old.launch.cluster);
    }
    (node.action, node.origin) = (action, origin);
    Ok(())
}

fn kernel_of<'c>(call: &'c mut Call<'_>, node: u64) -> Result<&'c mut KernelWork> {
    match &mut call.graphs.node(None, node)?.action {
        Action::Work(Work::Kernel(work)) => Ok(work),
        _ => Err(Status::INVALID_VALUE.into()),
    }
}

fn kernel_parameters(call: &mut Call<'_>, (node, out): (u64, Pointer<u64>)) -> Result {
    let KernelWork { function, launch, arguments, .. } = kernel_of(call, node)?.clone();
    // Each call gets copies of its own, since programs change them before they set them.
    let mut keep = |bytes: &[u8]| call.link.ask(wire::Action::Keep, &[], bytes);
    let pointers = arguments.iter().map(|bytes| keep(bytes)).collect::<Result<Vec<_>>>()?;
    let pointers = keep(bytemuck::cast_slice(&pointers))?;
    call.put(out, function)?;
    call.put(out.field(8), [launch.grid, launch.block])?;
    call.put(out.field(32), [launch.shared_bytes as u64, pointers, 0])
}

/// Of the nodes whose parameters are a few words.
fn parameters(call: &mut Call<'_>, kind: &str, (node, out): (u64, Pointer<u64>)) -> Answer {
    let action = call.graphs.node(None, node).map(|node| node.action.clone());
    let words = match (kind, action) {
        ("Memcpy" | "MemAlloc", _) => return None,
        (
            "Memset",
            Ok(Action::Work(Work::Transfer(Transfer { to, from: Source::Item(item), extent }))),
        ) => {
            let ([width, height, _], size) = (extent.map(|it| it as u64), item.len() as u64);
            vec![
                to.address,
                to.pitches[0] as u64,
                size << 32 | wire::word(&item),
                width / size,
                height,
            ]
        }
        ("Host", Ok(Action::Work(Work::Callback(it)))) => vec![it.function, it.data],
        ("MemFree", Ok(Action::Work(Work::Free(word))))
        | ("EventRecord", Ok(Action::Record(word)))
        | ("EventWait", Ok(Action::Wait(word))) => vec![word],
        _ => return Some(Err(Status::INVALID_VALUE.into())),
    };
    Some(call.host.put_all(out, &words))
}

fn set_kernel_attribute(
    call: &mut Call<'_>,
    (node, id, value): (u64, u32, Pointer<[u32; 3]>),
) -> Result {
    let value = call.get(value)?;
    let launch = &mut kernel_of(call, node)?.launch;
    match id {
        COOPERATIVE => launch.is_cooperative = value[0] != 0,
        CLUSTER => launch.cluster = Some(value),
        _ => {}
    }
    Ok(())
}
