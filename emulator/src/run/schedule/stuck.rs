//! Telling that a kernel will not end, and why.
//!
//! While no memory changes, a thread's future depends on its own state alone. So if every thread
//! that can run has come back to a state that it was in, none will do anything new. A thread that
//! counts its tries never repeats a state, and is given up on after [`LONG_WAIT`].

use crate::error::Error;
use crate::finding::FindingKind;
use crate::lanes;
use crate::run::execute::context::Context;
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::block::Block;
use crate::run::state::machine::Machine;
use crate::run::state::warp::{Rendezvous, State, Warp};
use crate::run::state::watch::Watch;

/// How long threads may poll unchanging memory. Each poll counts as an instruction.
const LONG_WAIT: u64 = 1 << 25;

fn current_watch<'w>(machine: &Machine<'_>, warp: &'w Warp) -> Option<&'w Watch> {
    warp.watch.as_deref().filter(|watch| watch.period == machine.watch_period)
}

/// Whether the period of watching that now ends shows that no resident thread will get on.
pub fn is_stuck(machine: &Machine<'_>, blocks: &[Block]) -> bool {
    let is_long = machine.clock - machine.changed_at >= LONG_WAIT;
    blocks.iter().flat_map(|block| &block.warps).all(|warp| match current_watch(machine, warp) {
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
pub fn deadlock(context: &mut Context<'_>, blocks: &[Block], unstarted: usize) -> Error {
    let machine = &context.machine;
    let warps = || blocks.iter().flat_map(|block| &block.warps);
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
        let draft = at_some_lane(Draft::new("the kernel repeats itself for ever"), blocks, "loops");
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

/// Reports a kernel that has used up the patience.
pub fn runaway(context: &mut Context<'_>, blocks: &[Block]) -> Error {
    let Machine { clock, ended_at, .. } = context.machine;
    let message = format!("no thread has ended in {} instructions", clock - ended_at);
    let draft = at_some_lane(Draft::new(message), blocks, "is still running");
    context.stop(
        FindingKind::Runaway,
        draft.help("if the kernel does end, give it less work or raise the patience"),
    )
}

fn at_some_lane(draft: Draft, blocks: &[Block], action: &str) -> Draft {
    let running = blocks.iter().flat_map(|block| &block.warps).filter(|warp| warp.ready() != 0);
    let Some(warp) = running.min_by_key(|warp| (warp.block, warp.index)) else { return draft };
    let lane = lanes::first(warp.ready());
    draft.site(warp.thread_id(lane), warp.point(warp.path_of(lane).pc, lane), action)
}

/// Reports a block whose threads all wait for each other.
pub fn blocked(context: &mut Context<'_>, block: &Block) -> Error {
    if let Some(warp) = block.warps.iter().find(|warp| warp.lanes_in(State::AtCollective) != 0) {
        let lane = lanes::first(warp.lanes_in(State::AtCollective));
        let Rendezvous { mask, arrived, .. } = warp.rendezvous(context.machine.program, lane);
        let absent = mask & warp.live & !arrived;
        let draft = Draft::new(format!(
            "the mask {mask:#010x} names lanes that never come: {absent:#010x}"
        ));
        let draft = waiting_site(waiting_site(draft, warp, lane), warp, lanes::first(absent));
        let help = "let every lane in the mask run the operation with the same mask, or take the mask from a ballot before the branch";
        return context.stop(FindingKind::WarpMask, draft.help(help));
    }
    let mut waiting =
        block.warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)));
    let (warp, path) = waiting.next().expect("a block that is not done has a path");
    let number = match path.state {
        State::AtBarrier(number) | State::Arrived(number) => number,
        State::Ready | State::AtCollective => unreachable!("all other lanes wait at barriers"),
    };
    let arrivals = &block.barriers[usize::from(number)];
    let other = waiting.find(|(_, other)| other.pc != path.pc);
    let (kind, message, help) = match arrivals.expected {
        0 => (
            FindingKind::BarrierDivergence,
            "threads of a block wait at different barriers".to_owned(),
            "let all threads of the block pass the same barriers in the same order",
        ),
        expected => (
            FindingKind::Deadlock,
            format!(
                "barrier {number} waits for {expected} threads, and {} have come",
                arrivals.count
            ),
            "make the barrier's count the number of threads that come to it",
        ),
    };
    let sites = [(warp, path)].into_iter().chain(other);
    let draft = sites.fold(Draft::new(message), |draft, (warp, path)| {
        waiting_site(draft, warp, lanes::first(path.lanes))
    });
    context.stop(kind, draft.help(help))
}

fn waiting_site(draft: Draft, warp: &Warp, lane: usize) -> Draft {
    let path = warp.path_of(lane);
    let action = match path.state {
        State::AtBarrier(number) | State::Arrived(number) => format!("waits at barrier {number}"),
        State::AtCollective | State::Ready => "waits for lanes of its warp".to_owned(),
    };
    draft.site(warp.thread_id(lane), warp.point(path.pc, lane), action)
}
