//! The sort's second launch: all of its passes, and then the search for its windows.
//!
//! Blocks take tickets that number the tiles of all passes in order. The first tile that a block
//! takes of a pass waits until the last pass is written. All of that belongs to running blocks, so
//! the launch ends however few of them fit the card.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::{Pod, Zeroable};

use super::sweep::{Leg, sweep};
use super::{Control, Params, Plan};
use crate::intrinsics::memory::{Shared, field};
use crate::intrinsics::thread::{block_dim_x, no_unroll, thread_idx_x};
use crate::key::{Key, Recoding};
use crate::{Block, static_shared};

/// What thread 0 remembers of the pass that its block is in. Registers are too scarce for it.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Progress {
    /// The pass has the tickets from `first` up to `end`.
    first: u32,
    end: u32,
    /// The tiles that this block has taken of it.
    taken: u32,
    /// The ticket's place in the pass. After the passes it numbers a group of windows, and is
    /// marked with `SEARCH`.
    job: u32,
}

const SEARCH: u32 = 1 << 31;
/// Keys that a search loads at once.
const PROBES: u64 = 7;
/// The most tiles in a pass, so that the tickets of eight stay below `SEARCH`.
pub const MAX_TILES: u64 = 1 << 27;

/// Runs the passes of the plan, with values unless `V` is `()`.
///
/// # Safety
/// The histogram has run with these `params`. Blocks have `SWEEP_MIN_THREADS` to `THREADS` in whole
/// warps, and the shared memory of their tile shape.
#[inline(always)]
pub unsafe fn passes<K: Key, V: Pod, const ROWS: usize, const THREADS: u32>(params: Params) {
    let block = Block::of_at_most::<THREADS, 1>();
    let (progress, leg) = (static_shared!(progress: Progress), static_shared!(leg: Leg));
    if thread_idx_x() == 0 {
        progress.write(Progress::zeroed());
    }
    let plan = field!(params.control, Control, plan);
    loop {
        no_unroll();
        // The ticket is on its way while the other warps end their tile.
        let tickets = field!(params.control, Control, tickets).item(0).atomic();
        let ticket = if thread_idx_x() == 0 { tickets.fetch_add(1, Relaxed) } else { 0 };
        block.sync();
        if thread_idx_x() == 0 {
            let mut now = progress.read();
            if ticket >= now.end {
                now = enter_pass(&params, plan.read(), ticket, now, leg);
            }
            progress.write(Progress {
                taken: now.taken + 1,
                job: ticket.wrapping_sub(now.first),
                ..now
            });
        }
        block.sync();
        let job = field!(progress, Progress, job).read();
        if job < SEARCH {
            sweep::<K, V, ROWS>(block, &params, leg, job);
        } else if !find_window_starts::<K>(&params, plan.read(), job - SEARCH) {
            return;
        }
    }
}

/// Publishes the tiles of the block's last pass, and waits for all before that of `ticket`.
///
/// # Safety
/// Thread 0 calls this, behind a barrier that follows those tiles.
#[inline(always)]
unsafe fn enter_pass(
    params: &Params,
    plan: Plan,
    ticket: u32,
    last: Progress,
    leg: Shared<Leg>,
) -> Progress {
    let (passes, written) =
        (plan.passes(), field!(params.control, Control, written).item(0).atomic());
    let pass = ticket.checked_div(params.tiles).unwrap_or(0).min(passes);
    let (first, is_search) = (pass * params.tiles, pass == passes);
    // The end of the launch orders the last pass, unless a search follows it.
    let is_awaited = |end: u32| end < passes * params.tiles || plan.stride != 0;
    if last.taken > 0 && is_awaited(last.end) {
        written.fetch_add(last.taken, Release);
    }
    while pass > 0 && is_awaited(first) && written.load(Acquire) < first {}
    if is_search {
        return Progress { first: first.wrapping_sub(SEARCH), end: u32::MAX, ..Progress::zeroed() };
    }
    let (is_last, recodes) = (pass == passes - 1, params.recoding != Recoding::UNSIGNED);
    let mut to = plan.items_after(params, pass + 1);
    if is_last && plan.windows == 0 && params.wants_keys == 0 {
        to.keys = Zeroable::zeroed();
    }
    leg.write(Leg {
        from: plan.items_after(params, pass),
        to,
        pass,
        place: plan.place(pass),
        encodes: (recodes && pass == 0).into(),
        decodes: (recodes && is_last).into(),
    });
    Progress { first, end: first + params.tiles, ..Progress::zeroed() }
}

/// Finds the start of a window with each thread. Returns false if `group` is past the last window.
///
/// # Safety
/// All passes are written.
#[inline(always)]
unsafe fn find_window_starts<K: Key>(params: &Params, plan: Plan, group: u32) -> bool {
    if plan.stride == 0 || group * block_dim_x() >= plan.windows {
        return false;
    }
    let window = group * block_dim_x() + thread_idx_x();
    if window >= plan.windows {
        return true;
    }
    let keys = plan.items_after(params, plan.passes()).keys.cast::<K>();
    let bucket =
        |index: u64| keys.at(index).read().encode(params.recoding).widen() >> (8 * plan.place(0));
    let mut start = u64::from(window) * u64::from(plan.stride);
    if window > 0 {
        // Steps past the bucket of the key before, with growing steps and then shrinking ones.
        let before = bucket(start - 1);
        let is_same =
            |index: u64| (bucket(index.min(params.len - 1)) == before) & (index < params.len);
        let mut step = (PROBES + 1).pow(2);
        let mut is_galloping = true;
        while step > 0 {
            no_unroll();
            let same =
                (1..=PROBES).filter(|probe| is_same(start + probe * step - 1)).count() as u64;
            start += same * step;
            is_galloping &= same == PROBES;
            step = if is_galloping { step * (PROBES + 1) } else { step / (PROBES + 1) };
        }
    }
    plan.window_starts.at(window.into()).write(start);
    true
}
