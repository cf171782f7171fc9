//! The sort's second launch: all of its passes, and then the search at its marks.
//!
//! Blocks take tickets that number the tiles of all passes in order. The first tile that a block
//! takes of a pass waits until the last pass is written. All of that belongs to running blocks, so
//! the launch ends however few of them fit the card.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::{Pod, Zeroable};

use super::digits::Digit;
use super::sweep::{Pass, sweep};
use super::{Control, Params, Plan, marks};
use crate::intrinsics::memory::{Shared, field};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::{Key, Recoding};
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
    /// The ticket's tile in the pass. After the passes it numbers a group of marks, and is
    /// marked with `SEARCH`.
    job: u32,
}

const SEARCH: u32 = 1 << 31;
/// The most tiles in a pass, so that the tickets of nine stay below `SEARCH`.
pub const MAX_TILES: u64 = 1 << 27;

/// Runs the passes of the plan, with values unless `V` is `()`.
///
/// # Safety
/// The histogram has run with these `params`. Blocks have `SWEEP_MIN_THREADS` to `THREADS` in whole
/// warps, and the shared memory of their tile shape.
#[inline(always)]
pub unsafe fn passes<K: Key, V: Pod, const ROWS: usize, const THREADS: u32>(params: Params) {
    let block = Block::of_at_most::<THREADS, 1>();
    let (progress, pass) = (static_shared!(progress: Progress), static_shared!(pass: Pass));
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
                now = enter_pass::<K>(&params.counted(), plan.read(), ticket, now, pass);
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
            sweep::<K, V, ROWS>(block, &params, pass, job);
        } else if !marks::find::<K>(block, &params.counted(), plan.read(), job - SEARCH) {
            return;
        }
    }
}

/// Publishes the tiles of the block's last pass, and waits for all before that of `ticket`.
///
/// # Safety
/// Thread 0 calls this, behind a barrier that follows those tiles.
#[inline(always)]
unsafe fn enter_pass<K>(
    params: &Params,
    plan: Plan,
    ticket: u32,
    last: Progress,
    entered: Shared<Pass>,
) -> Progress {
    let (passes, written) =
        (plan.passes(), field!(params.control, Control, written).item(0).atomic());
    let pass = ticket.checked_div(params.tiles).unwrap_or(0).min(passes);
    let (first, is_search) = (pass * params.tiles, pass == passes);
    // The end of the launch orders the last pass, unless a search follows it.
    let is_awaited = |end: u32| end < passes * params.tiles || plan.has_marks();
    if last.taken > 0 && is_awaited(last.end) {
        written.fetch_add(last.taken, Release);
    }
    while pass > 0 && is_awaited(first) && written.load(Acquire) < first {}
    if is_search {
        return Progress { first: first.wrapping_sub(SEARCH), end: u32::MAX, ..Progress::zeroed() };
    }
    let (is_last, recodes) = (pass == passes - 1, params.recoding != Recoding::UNSIGNED);
    let mut to = plan.items_after(params, pass + 1);
    if is_last && !plan.sorts_windows() && params.wants_keys == 0 {
        to.keys = Zeroable::zeroed();
    }
    let level = plan.level(pass);
    entered.write(Pass {
        from: plan.items_after(params, pass),
        to,
        len: params.len,
        padding: 0,
        digit: Digit::new::<K>(params.bits, plan.phase, level),
        number: pass as u16,
        level: level as u16,
        encodes: (recodes && pass == 0).into(),
        decodes: (recodes && is_last).into(),
    });
    Progress { first, end: first + params.tiles, ..Progress::zeroed() }
}
