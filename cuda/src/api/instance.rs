//! Executable graphs.

use std::sync::Arc;

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::graph::{Executable, Graph};
use crate::device::handle;
use crate::fault::{Result, require, valid};
use crate::order::clock::Clock;
use crate::peer::memory::Pointer;
use crate::status::Status;

/// `cudaGraphExecUpdateResult`
const TOPOLOGY_CHANGED: u32 = 2;
const TYPE_CHANGED: u32 = 3;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (handle, second, third): (u64, u64, u64) = words.take();
    Some(match unprefixed(name)?.strip_prefix("Graph")? {
        "Instantiate" | "Instantiate_v2" if !call.is_runtime() => {
            instantiate(call, words.take(), 0)
        }
        "Instantiate" | "InstantiateWithFlags" => instantiate(call, words.take(), third),
        "InstantiateWithParams" => {
            // Flags, a stream, and then a node and a code for what went wrong.
            let flags = Pointer::new(third);
            call.get(flags)
                .and_then(|flags| instantiate(call, words.take(), flags))
                .and_then(|()| call.put(flags.field(16), [0_u32; 3]))
        }
        "ExecDestroy" => {
            valid(call.graphs.executables.remove(&handle).is_some()).map(|()| call.memory.trim())
        }
        "ExecGetFlags" => call
            .graphs
            .executable(handle)
            .map(|it| it.flags)
            .and_then(|it| call.put(Pointer::new(second), it)),
        "Upload" => call.graphs.executable(handle).map(drop),
        "Launch" => {
            let origin = call.origin.clone();
            call.stream(second).and_then(|stream| call.launch_graph(handle, stream, &origin))
        }
        "ExecUpdate" if !call.is_runtime() => update(call, handle, second, words.skip(3).take()),
        "ExecUpdate" | "ExecUpdate_v2" => call
            .put(Pointer::new(third), [0_u64; 3])
            .and_then(|()| update(call, handle, second, Pointer::new(third))),
        "NodeSetEnabled" => {
            call.graphs.node(Some(handle), second).map(|it| it.is_enabled = third as u32 != 0)
        }
        "NodeGetEnabled" => {
            let is_enabled =
                call.graphs.node(Some(handle), second).map(|it| u32::from(it.is_enabled));
            is_enabled.and_then(|it| call.put(Pointer::new(third), it))
        }
        _ => return None,
    })
}

fn instantiate(call: &mut Call<'_>, (out, graph): (Pointer<u64>, u64), flags: u64) -> Result {
    let (graph, handle) = (Arc::new(call.graphs.get(graph)?.clone()), handle::new());
    graph.sorted()?;
    call.put(out, handle)?;
    call.graphs.executables.insert(handle, Executable { graph, flags, last: Clock::default() });
    Ok(())
}

/// Nodes are paired by the order in which they were added.
fn update(call: &mut Call<'_>, handle: u64, graph: u64, result: Pointer<u32>) -> Result {
    let new = call.graphs.get(graph)?.clone();
    let old = &mut call.graphs.executable(handle)?.graph;
    let shape = |graph: &Graph| -> Vec<_> {
        let index = |handle| graph.nodes.get_index_of(&handle);
        graph
            .edges()
            .map(|(to, edge)| (index(to), index(edge.from), edge.is_programmatic))
            .collect()
    };
    let types = |graph: &Graph| -> Vec<_> {
        graph.nodes.values().map(|it| it.action.type_number()).collect()
    };
    let code = match () {
        _ if old.nodes.len() != new.nodes.len() || shape(old) != shape(&new) => TOPOLOGY_CHANGED,
        _ if types(old) != types(&new) => TYPE_CHANGED,
        _ => 0,
    };
    if code == 0 {
        for (old, new) in Arc::make_mut(old).nodes.values_mut().zip(new.nodes.into_values()) {
            (old.action, old.origin) = (new.action, new.origin);
        }
    }
    call.put(result, code)?;
    require(code == 0, Status::UPDATE_FAILURE)
}
