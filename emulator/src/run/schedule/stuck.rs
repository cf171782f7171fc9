//! Telling that a kernel will not end, and why.
//!
//! While no memory changes, a thread's future depends on its own state alone. So if every thread
//! that can run has come back to a state that it was in, none will do anything new. A thread that
//! counts its tries never repeats a state, and is given up on after [`LONG_WAIT`].

use super::blocked::waiting_site;
use crate::error::Error;
use crate::finding::FindingKind;
use crate::lanes;
use crate::memory::address::Region;
use crate::run::execute::context::Context;
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::cluster::Cluster;
use crate::run::state::machine::Machine;
use crate::run::state::mbarrier::MbarrierState;
use crate::run::state::warp::{State, Warp};
use crate::run::state::watch::Watch;
use crate::types::Space;

/// How long threads may poll unchanging memory. Each poll counts as an instruction.
const LONG_WAIT: u64 = 1 << 25;

fn current_watch<'w>(machine: &Machine<'_>, warp: &'w Warp) -> Option<&'w Watch> {
    warp.watch.as_deref().filter(|watch| watch.period == machine.watch_period)
}

/// Whether the period of watching that now ends shows that no resident thread will get on.
pub fn is_stuck(machine: &Machine<'_>, clusters: &[Cluster]) -> bool {
    let is_long = machine.clock - machine.changed_at >= LONG_WAIT;
    clusters.iter().flat_map(Cluster::warps).all(|warp| match current_watch(machine, warp) {
        None => warp.ready() == 0,
        Some(watch) => {
            let runners = watch.moved | warp.ready();
            // Lanes that do not poll themselves may be taking a neighbour's word.
            let followers = warp.lanes_in(State::AtCollective)
                | if watch.polled_again != 0 { watch.moved } else { 0 };
            runners & !watch.repeated & !if is_long { watch.polled_again | followers } else { 0 }
                == 0
        }
    })
}

/// Reports threads that spin for ever.
pub fn deadlock(context: &mut Context<'_>, clusters: &[Cluster], unstarted: usize) -> Error {
    let machine = &context.machine;
    let warps = || clusters.iter().flat_map(Cluster::warps);
    let spinners = warps().filter_map(|warp| Some((warp, current_watch(machine, warp)?))).flat_map(
        |(warp, watch)| {
            lanes::each(watch.polled_again)
                .filter_map(|lane| Some((warp.thread_id(lane), watch.first_polls[lane]?)))
        },
    );
    let count = spinners.clone().count();
    let Some((thread, (address, point))) =
        spinners.min_by_key(|(thread, _)| (thread.block, thread.thread))
    else {
        let draft =
            at_some_lane(Draft::new("the kernel repeats itself for ever"), clusters, "loops");
        let help = "see that the loop's condition can change; to wait for another thread, read with an atomic load";
        return context.stop(FindingKind::Runaway, draft.help(help));
    };
    let who =
        if count == 1 { "a thread spins".to_owned() } else { format!("{count} threads spin") };
    let place = describe::address(machine, address);
    let mut draft = Draft::new(format!("{who}, and no thread that can run changes memory")).site(
        thread,
        point,
        format!("spins on {place}"),
    );
    let held = warps().filter(|warp| warp.block == thread.block).find_map(|warp| {
        let moved = current_watch(machine, warp).map_or(0, |watch| watch.moved);
        Some((warp, lanes::each(warp.live & !warp.ready() & !moved).next()?))
    });
    if let Some((warp, lane)) = held {
        draft = waiting_site(draft, warp, lane);
    }
    if let Some(MbarrierState { phase, pending, bytes, .. }) =
        mbarrier_at(machine, clusters, thread.block, address)
    {
        let help = format!(
            "the mbarrier is in phase {phase}, which lacks {pending} arrivals and {bytes} bytes: test its count, the bytes that it is told to expect, and the parity of the wait"
        );
        return context.stop(FindingKind::Deadlock, draft.help(help));
    }
    let help = match held {
        _ if unstarted > 0 => format!(
            "{unstarted} blocks cannot start until others end: wait only for blocks that have started, or use another launch"
        ),
        Some(_) => "if the waiting thread is the one to end the spin, let it do so before it waits"
            .to_owned(),
        None => {
            "see that some thread writes the awaited value, and that every path releases the lock"
                .to_owned()
        }
    };
    context.stop(FindingKind::Deadlock, draft.help(help))
}

fn mbarrier_at<'c>(
    machine: &Machine<'_>,
    clusters: &'c [Cluster],
    block: u32,
    address: u64,
) -> Option<&'c MbarrierState> {
    let size = machine.launch.cluster_blocks() as u32;
    let cluster = clusters
        .iter()
        .find(|it| it.index == block / size && Space::of(address) == Space::Shared)?;
    let (object, _) = machine.shared.variable_near(address, (block % size) as u8)?;
    let Region::Shared(rank) = object.region else { return None };
    cluster.shared[usize::from(rank)].mbarriers.get(&object.find(address, 0)?)
}

/// Reports a kernel that has used up the patience.
pub fn runaway(context: &mut Context<'_>, clusters: &[Cluster]) -> Error {
    let Machine { clock, ended_at, .. } = context.machine;
    let message = format!("no thread has ended in {} instructions", clock - ended_at);
    let draft = at_some_lane(Draft::new(message), clusters, "is still running");
    context.stop(
        FindingKind::Runaway,
        draft.help("if the kernel does end, give it less work, or raise `--patience` or `Config::patience`"),
    )
}

fn at_some_lane(draft: Draft, clusters: &[Cluster], action: &str) -> Draft {
    let running = clusters.iter().flat_map(Cluster::warps).filter(|warp| warp.ready() != 0);
    let Some(warp) = running.min_by_key(|warp| (warp.block, warp.index)) else { return draft };
    let lane = lanes::first(warp.ready());
    draft.site(warp.thread_id(lane), warp.point(warp.path_of(lane).pc, lane), action)
}
