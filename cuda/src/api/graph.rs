//! Graphs and their edges.

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::graph::{Edge, Graph};
use crate::fault::{Result, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// A `cudaGraphEdgeData`: two ports, and then its type.
pub type EdgeData = [u8; 8];
const PROGRAMMATIC: EdgeData = [1, 0, 1, 0, 0, 0, 0, 0];
const TYPE_AT: usize = 2;

type Out = Pointer<u64>;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let name = unprefixed(name)?.strip_prefix("Graph")?;
    let (handle, second): (u64, u64) = words.take();
    // The later forms have edge data before their count.
    let is_revised = call.is_revised("_v2");
    let data_and_count = |at: usize| match is_revised {
        true => words.skip(at).take(),
        false => (Pointer::new(0), words.skip(at).take()),
    };
    Some(match name.strip_suffix("_v2").unwrap_or(name) {
        "Create" => create(call, words.take(), Graph::default()),
        "Clone" => call
            .graphs
            .get(second)
            .map(|it| it.duplicate())
            .and_then(|it| create(call, words.take(), it)),
        "Destroy" => valid(call.streams.captures.values().all(|capture| capture.graph != handle))
            .and_then(|()| valid(call.graphs.all.remove(&handle).is_some()))
            .map(|()| call.memory.trim()),
        "DestroyNode" => call.graphs.owner(handle).map(|graph| {
            graph.nodes.shift_remove(&handle);
            graph.nodes.values_mut().for_each(|node| node.after.retain(|edge| edge.from != handle));
        }),
        "AddDependencies" => connect(call, words.take(), data_and_count(3), true),
        "RemoveDependencies" => connect(call, words.take(), data_and_count(3), false),
        "GetNodes" | "GetRootNodes" => {
            let nodes = call.graphs.get(handle).map(|graph| {
                let nodes =
                    graph.nodes.iter().filter(|(_, it)| name == "GetNodes" || it.after.is_empty());
                nodes.map(|(&handle, _)| handle).collect::<Vec<_>>()
            });
            let (out, count) = words.skip(1).take();
            nodes.and_then(|nodes| list(call, count, &[(out, nodes)]))
        }
        "GetEdges" => {
            let edges = call.graphs.get(handle).map(|graph| graph.edges().collect());
            edges.and_then(|edges| list_edges(call, edges, words.skip(1).take(), data_and_count(3)))
        }
        "NodeGetDependencies" | "NodeGetDependentNodes" => {
            let (is_inward, out, none) =
                (name.starts_with("NodeGetDependencies"), Pointer::new(second), Pointer::new(0));
            let is_own =
                |&(to, edge): &(u64, Edge)| handle == if is_inward { to } else { edge.from };
            let edges =
                call.graphs.owner(handle).map(|graph| graph.edges().filter(is_own).collect());
            let outs = if is_inward { [out, none] } else { [none, out] };
            edges.and_then(|edges| list_edges(call, edges, outs, data_and_count(2)))
        }
        "NodeGetType" => {
            let number = call.graphs.node(None, handle).map(|node| node.action.type_number());
            number.and_then(|number| call.put(Pointer::new(second), number))
        }
        "NodeFindInClone" => find_in_clone(call, words.take()),
        _ => return None,
    })
}

fn create(call: &mut Call<'_>, out: Out, graph: Graph) -> Result {
    let handle = call.graphs.insert(graph);
    call.put(out, handle)
}

/// The edges from some nodes, with their data if there is any.
pub fn read_edges(
    call: &Call<'_>,
    from: Out,
    data: Pointer<EdgeData>,
    count: u64,
) -> Result<Vec<Edge>> {
    let (from, data) = (
        call.host.get_all(from, count)?,
        call.host.get_all(data, if data.is_null() { 0 } else { count })?,
    );
    let is_programmatic = |index: usize| data.get(index).is_some_and(|it| it[TYPE_AT] != 0);
    Ok(from
        .into_iter()
        .enumerate()
        .map(|(index, from)| Edge { from, is_programmatic: is_programmatic(index) })
        .collect())
}

fn connect(
    call: &mut Call<'_>,
    (graph, from, to): (u64, Out, Out),
    (data, count): (Pointer<EdgeData>, u64),
    adds: bool,
) -> Result {
    let (edges, targets) = (read_edges(call, from, data, count)?, call.host.get_all(to, count)?);
    let graph = call.graphs.get(graph)?;
    for (edge, to) in edges.into_iter().zip(targets) {
        valid(edge.from != to && graph.nodes.contains_key(&edge.from))?;
        let after = &mut graph.nodes.get_mut(&to).ok_or(Status::INVALID_VALUE)?.after;
        match (after.iter().position(|other| other.from == edge.from), adds) {
            (None, true) => after.push(edge),
            (Some(index), false) => _ = after.remove(index),
            _ => return Err(Status::INVALID_VALUE.into()),
        }
    }
    Ok(())
}

/// With no array to fill, it only counts. Otherwise `count` holds the arrays' room.
fn list(call: &Call<'_>, count: Out, columns: &[(Out, Vec<u64>)]) -> Result {
    let mut len = columns[0].1.len();
    if columns.iter().any(|(out, _)| !out.is_null()) {
        let room = call.get(count)? as usize;
        len = len.min(room);
        for (out, values) in columns.iter().filter(|(out, _)| !out.is_null()) {
            call.host.put_all(*out, &values[..len])?;
        }
    }
    call.put(count, len as u64)
}

fn list_edges(
    call: &Call<'_>,
    edges: Vec<(u64, Edge)>,
    [from, to]: [Out; 2],
    (data, count): (Pointer<EdgeData>, u64),
) -> Result {
    let column =
        |value: fn(u64, Edge) -> u64| edges.iter().map(|&(to, edge)| value(to, edge)).collect();
    let kinds =
        column(|_, edge| if edge.is_programmatic { u64::from_le_bytes(PROGRAMMATIC) } else { 0 });
    list(
        call,
        Pointer::new(count),
        &[(from, column(|_, edge| edge.from)), (to, column(|to, _| to)), (data.field(0), kinds)],
    )
}

fn find_in_clone(call: &mut Call<'_>, (out, original, clone): (Out, u64, u64)) -> Result {
    let mut nodes = call.graphs.get(clone)?.nodes.iter();
    let (&handle, _) =
        nodes.find(|(_, node)| node.original == original).ok_or(Status::INVALID_VALUE)?;
    call.put(out, handle)
}
