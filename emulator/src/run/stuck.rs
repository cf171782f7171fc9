//! Telling that a kernel will not end, and why.
//!
//! While no memory changes, a thread's future depends on its own state alone. So if every thread
//! that can run has come back to a state that it was in, none will do anything new. A thread that
//! counts its tries never repeats a state, and is given up on after [`LONG_WAIT`].

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::access::Group;
use super::block::Block;
use super::report::Draft;
use super::step::Step;
use super::warp::{State, Warp};
use crate::error::Error;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask, WARP};
use crate::memory::address::Region;
use crate::run::{Machine, Point};

/// How long threads may look at unchanging memory. Each look counts as an instruction.
const LONG_WAIT: u64 = 1 << 25;
/// How many of a lane's states are compared with its first.
const SAMPLES: u8 = 16;

/// What a warp has done in one period of watching.
#[derive(Default)]
pub struct Watch {
    period: u64,
    pub moved: Mask,
    /// The lanes that came back to their first state.
    repeated: Mask,
    /// The lanes that looked at their first address again.
    looked_again: Mask,
    samples: [u8; WARP],
    first_states: [u64; WARP],
    first_looks: [Option<(u64, Point)>; WARP],
}

impl Step<'_, '_> {
    #[inline]
    pub fn watch(&mut self) -> Option<&mut Watch> {
        let period = Some(self.machine.watch).filter(|&period| period != 0)?;
        let watch = self.warp.watch.get_or_insert_default();
        if watch.period != period {
            **watch = Watch { period, ..Watch::default() };
        }
        Some(watch)
    }

    /// Notes lanes that looked at memory in a way that would see another thread's write.
    #[inline]
    pub fn poll(&mut self, group: &Group, lanes: Mask) {
        if group.object.region == Region::Local {
            return;
        }
        self.warp.polled |= lanes;
        if self.machine.watch == 0 {
            return;
        }
        self.machine.clock += u64::from(lanes.count_ones());
        for lane in lanes::each(lanes) {
            let address = group.object.address_of(group.offsets[lane]);
            let point = self.warp.point(self.pc, lane);
            let Some(watch) = self.watch() else { return };
            match watch.first_looks[lane] {
                Some((first, _)) => watch.looked_again |= Mask::from(first == address) << lane,
                None => watch.first_looks[lane] = Some((address, point)),
            }
        }
    }

    /// Notes the state of lanes that loop back.
    #[inline]
    pub fn sample(&mut self, lanes: Mask) {
        let Some(watch) = self.watch() else { return };
        let wanted =
            lanes & !watch.repeated & lanes::such_that(|lane| watch.samples[lane] < SAMPLES);
        for lane in lanes::each(wanted) {
            let mut hasher = FxHasher::default();
            self.warp.point(self.pc, lane).hash(&mut hasher);
            self.warp.registers.iter().for_each(|row| row[lane].hash(&mut hasher));
            self.warp
                .threads
                .get(lane)
                .map(|thread| (&thread.stack, thread.depth()))
                .hash(&mut hasher);
            let Some(watch) = self.watch() else { return };
            match watch.samples[lane] {
                0 => watch.first_states[lane] = hasher.finish(),
                _ => {
                    watch.repeated |=
                        Mask::from(watch.first_states[lane] == hasher.finish()) << lane
                }
            }
            watch.samples[lane] += 1;
        }
    }
}

fn current_watch<'w>(machine: &Machine<'_>, warp: &'w Warp) -> Option<&'w Watch> {
    warp.watch.as_deref().filter(|watch| watch.period == machine.watch)
}

/// Whether the period of watching that now ends shows that no resident thread will get on.
pub fn is_stuck(machine: &Machine<'_>, blocks: &[Block]) -> bool {
    let is_long = machine.clock - machine.changed_at >= LONG_WAIT;
    blocks.iter().flat_map(|block| &block.warps).all(|warp| match current_watch(machine, warp) {
        None => warp.ready() == 0,
        Some(watch) => {
            let runners = watch.moved | warp.ready();
            // Lanes that do not look themselves may be taking a neighbour's word.
            let followers = warp.lanes_in(State::Meeting)
                | if watch.looked_again != 0 { watch.moved } else { 0 };
            runners & !watch.repeated & !if is_long { watch.looked_again | followers } else { 0 }
                == 0
        }
    })
}

/// Reports threads that spin for ever.
pub fn deadlock(machine: &mut Machine<'_>, blocks: &[Block], unstarted: usize) -> Error {
    let warps = || blocks.iter().flat_map(|block| &block.warps);
    let spinners = warps().filter_map(|warp| Some((warp, current_watch(machine, warp)?))).flat_map(
        |(warp, watch)| {
            lanes::each(watch.looked_again)
                .filter_map(|lane| Some((warp.thread_id(lane), watch.first_looks[lane]?)))
        },
    );
    let count = spinners.clone().count();
    let Some((thread, (address, point))) =
        spinners.min_by_key(|(thread, _)| (thread.block, thread.thread))
    else {
        let draft = at_some_lane(Draft::new("the kernel repeats itself for ever"), blocks, "loops");
        let help = "see that the loop's condition can change; to wait for another thread, read with an atomic load";
        return machine.stop(FindingKind::Runaway, draft.help(help));
    };
    let who =
        if count == 1 { "a thread spins".to_owned() } else { format!("{count} threads spin") };
    let place = machine.describe_address(address);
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
    machine.stop(FindingKind::Deadlock, draft.help(help))
}

/// Reports a kernel that has used up the patience.
pub fn runaway(machine: &mut Machine<'_>, blocks: &[Block]) -> Error {
    let message =
        format!("no thread has ended in {} instructions", machine.clock - machine.ended_at);
    let draft = at_some_lane(Draft::new(message), blocks, "is still running");
    machine.stop(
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
pub fn blocked(machine: &mut Machine<'_>, block: &Block) -> Error {
    if let Some(warp) = block.warps.iter().find(|warp| warp.lanes_in(State::Meeting) != 0) {
        let lane = lanes::first(warp.lanes_in(State::Meeting));
        let (_, mask, came) = warp.meeting_of(machine.program, lane);
        let absent = mask & warp.live & !came;
        let draft = Draft::new(format!(
            "the mask {mask:#010x} names lanes that never come: {absent:#010x}"
        ));
        let draft = waiting_site(waiting_site(draft, warp, lane), warp, lanes::first(absent));
        let help = "let every lane in the mask run the operation with the same mask, or take the mask from a ballot before the branch";
        return machine.stop(FindingKind::WarpMask, draft.help(help));
    }
    let mut waiting =
        block.warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)));
    let (warp, path) = waiting.next().expect("a block that is not done has a path");
    let (State::Gathering(number) | State::Arrived(number)) = path.state else {
        unreachable!("no lane is ready")
    };
    let tally = &block.barriers[usize::from(number)];
    let other = waiting.find(|(_, other)| other.pc != path.pc);
    let (kind, message, help) = match tally.expected {
        0 => (
            FindingKind::BarrierDivergence,
            "threads of a block wait at different barriers".to_owned(),
            "let all threads of the block pass the same barriers in the same order",
        ),
        expected => (
            FindingKind::Deadlock,
            format!(
                "barrier {number} waits for {expected} threads, and {} have come",
                tally.arrivals
            ),
            "make the barrier's count the number of threads that come to it",
        ),
    };
    let sites = [(warp, path)].into_iter().chain(other);
    let draft = sites.fold(Draft::new(message), |draft, (warp, path)| {
        waiting_site(draft, warp, lanes::first(path.lanes))
    });
    machine.stop(kind, draft.help(help))
}

fn waiting_site(draft: Draft, warp: &Warp, lane: usize) -> Draft {
    let path = warp.path_of(lane);
    let action = match path.state {
        State::Gathering(number) | State::Arrived(number) => format!("waits at barrier {number}"),
        _ => "waits for lanes of its warp".to_owned(),
    };
    draft.site(warp.thread_id(lane), warp.point(path.pc, lane), action)
}
