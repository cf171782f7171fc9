//! Sorting any window with one block: a stable counting sort for each byte in which its keys differ.
//!
//! The items go back and forth in shared memory if two copies fit, and else in global memory.

use bytemuck::Pod;

use super::Params;
use super::finish::Window;
use crate::block::cursors::{Cursors, DigitCursors};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Generic, Global, dynamic_shared_bytes, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::key::Key;
use crate::tuning::{DIGITS, FINISH_THREADS as THREADS};
use crate::{Block, Monoid, Sum};

const CURSOR_BYTES: usize = (THREADS / WARP_SIZE) as usize * size_of::<Cursors>();
/// Rows that a warp loads at once.
const BATCH: usize = 4;

/// With this much, a window of `len` stays in shared memory.
pub const fn shared_bytes(len: u32, item_bytes: usize) -> usize {
    CURSOR_BYTES + 2 * len.next_multiple_of(2) as usize * item_bytes
}

/// One copy of a window.
#[derive(Clone, Copy)]
struct Copied<K, V> {
    keys: Generic<K>,
    values: Generic<V>,
}

/// # Safety
/// The whole block calls this with one window that is not empty, and that it alone uses. Shared
/// memory is free again after the next barrier.
#[inline(always)]
pub unsafe fn sort<K: Key, V: Pod>(block: Block, params: &Params, window: &Window<K, V>) {
    let len = window.len;
    let cursors = DigitCursors::new(block, dynamic_shared_mem());
    let global = |(keys, values): (Global<K>, Global<V>)| Copied {
        keys: keys.generic(),
        values: values.generic(),
    };
    let (mut from, home) =
        (global((window.keys, window.values)), global(window.within(params.home)));
    let (mut first, mut second) = (global(window.within(params.spare)), home);
    if shared_bytes(len, size_of::<K>() + size_of::<V>()) <= dynamic_shared_bytes() as usize {
        let (keys, room) =
            (cursors.end().cast::<K>().generic(), u64::from(len.next_multiple_of(2)));
        first = Copied { keys, values: keys.at(2 * room).cast() };
        second = Copied { keys: keys.at(room), values: first.values.at(room) };
    }

    let key_of = |number: K| number.encode(params.recoding);
    let (some_key, mut differing) = (key_of(from.keys.read()), 0);
    for_each_item(from.keys_only(), len, |index, number, ()| {
        if index < len {
            differing |= key_of(number).widen() ^ some_key.widen();
        }
    });
    let differing = block.reduce::<AnyBit>(differing);

    for place in 0..opaque(size_of::<K>() as u32) {
        no_unroll();
        if differing >> (8 * place) & 0xff == 0 {
            continue;
        }
        cursors.clear();
        for_each_item(from.keys_only(), len, |index, number, ()| {
            if index < len {
                cursors.count(key_of(number).digit(place));
            }
        });
        block.sync();
        let (digit, has_digit) = (thread_idx_x(), thread_idx_x() < DIGITS as u32);
        let start = block.scan::<Sum<u32>>(if has_digit { cursors.total(digit) } else { 0 }).prefix;
        if has_digit {
            cursors.start_at(digit, start);
        }
        block.sync();

        let to = if from.keys.address() == first.keys.address() { second } else { first };
        let ranking = cursors.ranking();
        for_each_item(from, len, |index, number, value| {
            // Lanes past the end come last, so they take no item's place.
            let target = ranking.take_place(key_of(number).digit(place));
            if index < len {
                to.write(target, number, value);
            }
        });
        block.sync();
        from = to;
    }
    if from.keys.address() != home.keys.address() {
        for_each_item(from, len, |index, number, value| {
            if index < len {
                home.write(index, number, value);
            }
        });
    }
}

impl<K: Key, V: Pod> Copied<K, V> {
    #[inline(always)]
    fn keys_only(self) -> Copied<K, ()> {
        Copied { keys: self.keys, values: self.values.cast() }
    }

    /// # Safety
    /// The item may be written.
    #[inline(always)]
    unsafe fn write(self, index: u32, key: K, value: V) {
        self.keys.at(index.into()).write(key);
        self.values.at(index.into()).write(value);
    }
}

/// Visits the rows of this warp's stretch in order. The last may have lanes past the end.
///
/// # Safety
/// The whole warp calls this, and may read the `len` items.
#[inline(always)]
unsafe fn for_each_item<K: Key, V: Pod>(
    items: Copied<K, V>,
    len: u32,
    mut visit: impl FnMut(u32, K, V),
) {
    let stretch = len.div_ceil(THREADS) * WARP_SIZE;
    let mut row = warp_id() * stretch;
    let end = len.min(row + stretch);
    while row < end {
        no_unroll();
        let index = |step: usize| row + step as u32 * WARP_SIZE + lane_id();
        let mut batch = [(K::LAST, V::zeroed()); BATCH];
        for step in 0..BATCH {
            if index(step) < end {
                let at = index(step).into();
                batch[step] = (items.keys.at(at).read(), items.values.at(at).read());
            }
        }
        for step in 0..BATCH {
            if row + (step as u32 * WARP_SIZE) < end {
                visit(index(step), batch[step].0, batch[step].1);
            }
        }
        row += BATCH as u32 * WARP_SIZE;
    }
}

/// The bits that are set in any item.
struct AnyBit;

impl Monoid for AnyBit {
    type Item = u64;
    const IDENTITY: u64 = 0;
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: u64, b: u64) -> u64 {
        a | b
    }
}
