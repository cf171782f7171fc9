//! Barriers in shared memory.

use super::fault::{self, Request};
use super::spin;
use super::step::Step;
use crate::asynchronous::{Mbarrier, MbarrierKind, Place};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{AccessKind, Instruction};
use crate::lanes::{self, Mask, Row, WARP};
use crate::memory::address::{Region, Span};
use crate::run::check::event::{MbarrierEvent, WarpEvent};
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::mbarrier::{MOST_COUNT, MbarrierState, Signal};
use crate::types::Space;

pub fn execute(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    operation: Mbarrier,
    active: Mask,
) -> Result<()> {
    let [bases, counts, bytes] = [0, 1, 2].map(|at| *step.row(instruction.inputs[at]));
    let (mut results, mut pending) = ([0; WARP], active);
    while pending != 0 {
        let leader = lanes::first(pending);
        let address = operation.place.address(bases[leader]);
        let lanes =
            pending & lanes::such_that(|lane| operation.place.address(bases[lane]) == address);
        pending &= !lanes;
        let Some(at) = locate(step, operation.place, address, leader)? else { continue };
        let writes = matches!(operation.kind, MbarrierKind::Init | MbarrierKind::Invalidate);
        notify(step, at, MbarrierEvent::Touched { lanes, writes })?;
        let mut barrier = Barrier { step, at };
        if operation.kind == MbarrierKind::Init {
            barrier.init(counts[leader] as u32, leader)?;
        } else if barrier.exists(leader)? {
            barrier.apply(operation, lanes, [&counts, &bytes], &mut results)?;
        }
        if operation.kind == MbarrierKind::Test {
            let waiting = lanes & !lanes::truths(&results);
            spin::poll(step, &at.object, &[at.offset; WARP], waiting);
        } else {
            step.machine.changed_at = step.machine.clock;
        }
    }
    instruction.outputs.iter().for_each(|&output| step.write(output, &results, active));
    Ok(())
}

/// Has a copy that `lane` starts signal a barrier when it ends. Returns the signal's serial.
pub fn track(
    step: &mut Step<'_, '_>,
    place: Place,
    address: u64,
    lane: usize,
    bytes: u32,
) -> Result<Option<u32>> {
    let Some(at) = locate(step, place, address, lane)? else { return Ok(None) };
    let mut barrier = Barrier { step, at };
    barrier.exists(lane)?;
    barrier.post(lane, Some(bytes)).map(Some)
}

fn locate(
    step: &mut Step<'_, '_>,
    place: Place,
    address: u64,
    lane: usize,
) -> Result<Option<Span>> {
    let space = if place.space == Space::Shared { Space::Shared } else { Space::Cluster };
    let (kind, bytes) = (AccessKind::Store, Mbarrier::BYTES);
    fault::locate(step, Request { kind, space, bytes, align: bytes }, address, lane)
}

fn notify(step: &mut Step<'_, '_>, at: Span, event: MbarrierEvent) -> Result<()> {
    step.notify(WarpEvent::Mbarrier { at, event })
}

/// A barrier that a warp is working on.
struct Barrier<'b, 's, 'a> {
    step: &'b mut Step<'s, 'a>,
    at: Span,
}

impl Barrier<'_, '_, '_> {
    fn all(&mut self) -> &mut rustc_hash::FxHashMap<usize, MbarrierState> {
        let Region::Shared(rank) = self.at.object.region else {
            unreachable!("it was located there")
        };
        &mut self.step.shared[usize::from(rank)].mbarriers
    }

    fn state(&mut self) -> &mut MbarrierState {
        let offset = self.at.offset;
        self.all().get_mut(&offset).expect("it exists")
    }

    /// Reports it if not.
    fn exists(&mut self, lane: usize) -> Result<bool> {
        let at = self.at;
        if self.all().contains_key(&at.offset) {
            return Ok(true);
        }
        let draft = |place| {
            Draft::new(format!("there is no mbarrier at {place}"))
                .about(at.address())
                .help("initialise it first, and put a block or cluster barrier between that and its first use")
        };
        let kind = FindingKind::UninitializedRead;
        self.step.report(kind, lane, "uses it", |machine| {
            draft(describe::address(machine, at.address()))
        })?;
        Ok(false)
    }

    fn init(&mut self, count: u32, lane: usize) -> Result<()> {
        if !(1..=MOST_COUNT).contains(&count) {
            let message =
                format!("an mbarrier's count is {count}, and must be from 1 to {MOST_COUNT}");
            return Err(self.step.trap(1 << lane, &message, "initialises it"));
        }
        let offset = self.at.offset;
        self.all().insert(offset, MbarrierState::new(count));
        notify(self.step, self.at, MbarrierEvent::Initialized)
    }

    fn apply(
        &mut self,
        operation: Mbarrier,
        lanes: Mask,
        [counts, bytes]: [&Row; 2],
        results: &mut Row,
    ) -> Result<()> {
        let semantics = operation.semantics;
        // The checker hears of arrivals together, but before the phase that they end.
        let mut untold = 0;
        for lane in lanes::each(lanes) {
            let (count, bytes) = (counts[lane] as u32, i64::from(bytes[lane] as u32));
            match operation.kind {
                MbarrierKind::Init | MbarrierKind::Invalidate => {
                    let offset = self.at.offset;
                    self.all().remove(&offset);
                    continue;
                }
                MbarrierKind::Test => {
                    while !self.state().is_over(count) && self.receive()? {}
                    results[lane] = self.state().is_over(count).into();
                    continue;
                }
                MbarrierKind::ArriveAfterCopies { is_expected } => {
                    self.catch_up()?;
                    self.state().pending += u32::from(!is_expected);
                    self.post(lane, None)?;
                    continue;
                }
                MbarrierKind::ExpectBytes => {
                    self.state().bytes += bytes;
                    continue;
                }
                MbarrierKind::CompleteBytes => self.state().bytes -= bytes,
                MbarrierKind::Arrive { drops, may_complete } => {
                    if self.state().pending == 0 {
                        self.tell_arrivals(std::mem::take(&mut untold), operation)?;
                        self.catch_up()?;
                    }
                    results[lane] = self.state().token();
                    self.arrive(lane, count, bytes, drops, may_complete)?;
                }
            }
            untold |= 1 << lane;
            if self.state().advance() {
                self.tell_arrivals(std::mem::take(&mut untold), operation)?;
                notify(self.step, self.at, MbarrierEvent::Completed)?;
            }
        }
        self.tell_arrivals(untold, operation)?;
        let passed = lanes & lanes::truths(results);
        if operation.kind == MbarrierKind::Test && passed != 0 {
            notify(self.step, self.at, MbarrierEvent::Passed { lanes: passed, semantics })?;
        }
        Ok(())
    }

    fn arrive(
        &mut self,
        lane: usize,
        count: u32,
        bytes: i64,
        drops: bool,
        may_complete: bool,
    ) -> Result<()> {
        let state = self.state();
        let pending = state.pending;
        state.bytes += bytes;
        state.pending = pending.saturating_sub(count);
        if drops {
            state.expected = state.expected.saturating_sub(count);
        }
        if count < pending || count == pending && may_complete {
            return Ok(());
        }
        self.step.report(FindingKind::BarrierDivergence, lane, "arrives", |_| {
            Draft::new(format!("an arrival that counts {count} is too much for an mbarrier that lacks {pending}"))
                .help("make the mbarrier's count the number of arrivals in each phase, and wait for a phase before arriving for the next")
        })
    }

    fn tell_arrivals(&mut self, lanes: Mask, Mbarrier { semantics, .. }: Mbarrier) -> Result<()> {
        if lanes == 0 {
            return Ok(());
        }
        notify(self.step, self.at, MbarrierEvent::Arrived { lanes, semantics })
    }

    fn post(&mut self, lane: usize, bytes: Option<u32>) -> Result<u32> {
        let (serial, offset) = (self.step.machine.signals, self.at.offset);
        self.step.machine.signals = serial.wrapping_add(1);
        self.step.machine.changed_at = self.step.machine.clock;
        if let Some(state) = self.all().get_mut(&offset) {
            state.post(Signal { serial, bytes });
        }
        let is_for_earlier = bytes.is_none();
        notify(self.step, self.at, MbarrierEvent::Posted { lane, is_for_earlier }).map(|()| serial)
    }

    /// Ends a phase that lacks only bytes, if they are on their way.
    fn catch_up(&mut self) -> Result<()> {
        while self.state().pending == 0 && self.receive()? {}
        Ok(())
    }

    /// Returns whether there was a signal to take in.
    fn receive(&mut self) -> Result<bool> {
        let Some(Signal { serial, .. }) = self.state().receive() else { return Ok(false) };
        self.step.machine.changed_at = self.step.machine.clock;
        notify(self.step, self.at, MbarrierEvent::Received { serial })?;
        if self.state().advance() {
            notify(self.step, self.at, MbarrierEvent::Completed)?;
        }
        Ok(true)
    }
}
