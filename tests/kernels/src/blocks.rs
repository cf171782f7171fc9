//! Thin kernels around the building blocks. Collectives run twice, to show that their scratch is
//! free again.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use warpwise_kernels::{
    Block, GlobalSlice, Lock, LookBack, Queue, Queues, SharedSlice, kernel, shared,
};

use crate::JoinRanges;

type Range = [u32; 3];

/// Runs `work` on the first `len` of `items`, in shared memory with the rest behind them.
#[inline(always)]
fn staged<T: bytemuck::Pod>(
    block: Block,
    items: GlobalSlice<T>,
    len: usize,
    work: impl FnOnce(SharedSlice<T>),
) {
    let staged = block.dynamic_shared::<T>();
    block.share(items.len()).for_each(|index| staged.write(index, items.read(index)));
    work(staged.slice(0..len));
    block.share(items.len()).for_each(|index| items.write(index, staged.read(index)));
}

/// Scans `exclusive` and then `inclusive`. Each thread writes both totals.
#[kernel]
unsafe fn scan_slices(
    block: Block,
    exclusive: GlobalSlice<Range>,
    inclusive: GlobalSlice<Range>,
    len: usize,
    totals: GlobalSlice<Range>,
) {
    staged(block, exclusive, len, |items| {
        totals.write(2 * block.thread(), block.exclusive_scan_slice::<JoinRanges>(items));
    });
    staged(block, inclusive, len, |items| {
        totals.write(2 * block.thread() + 1, block.inclusive_scan_slice::<JoinRanges>(items));
    });
}

/// Each thread writes the results of all the collectives that keep their items in registers.
#[kernel]
unsafe fn collectives(block: Block, items: &[Range], len: usize, results: GlobalSlice<[Range; 8]>) {
    let (warp, own) = (block.warp(), items[block.thread()]);
    for _ in 0..2 {
        let (in_warp, in_block) = (warp.scan::<JoinRanges>(own), block.scan::<JoinRanges>(own));
        let all = [
            in_warp.prefix,
            in_warp.total,
            in_block.prefix,
            in_block.total,
            warp.reduce::<JoinRanges>(own),
            block.reduce::<JoinRanges>(own),
            warp.reduce_range::<JoinRanges>(3..len, |index| items[index]),
            block.reduce_range::<JoinRanges>(3..len, |index| items[index]),
        ];
        results.write(block.thread(), all);
    }
}

/// Replaces each block's item with those of the earlier blocks.
#[kernel]
unsafe fn look_back(block: Block, items: GlobalSlice<Range>, scratch: GlobalSlice<u64>) {
    let look_back = LookBack::<JoinRanges>::begin(block, scratch);
    let tile = look_back.tile();
    let prefix = look_back.prefix(items.read(tile));
    if block.thread() == block.threads() - 1 {
        items.write(tile, prefix);
    }
}

/// Items of three bytes are sorted by their first, so that there are ties.
fn by_first(a: &[u8; 3], b: &[u8; 3]) -> core::cmp::Ordering {
    a[0].cmp(&b[0])
}

#[kernel]
unsafe fn sort_slice_in_block(block: Block, items: GlobalSlice<[u8; 3]>, len: usize) {
    staged(block, items, len, |items| block.sort_slice_by(items, by_first));
}

#[kernel]
unsafe fn sort_slice_in_warp(block: Block, items: GlobalSlice<[u8; 3]>, len: usize) {
    staged(block, items, len, |items| block.warp().sort_slice_by(items, by_first));
}

#[kernel]
unsafe fn sort_in_registers(block: Block, items: GlobalSlice<[u8; 3]>, _len: usize) {
    items.write(block.thread(), block.warp().sort_by(items.read(block.thread()), by_first));
}

/// Each thread counts itself under its block's lock, and under one of the device's.
#[kernel]
unsafe fn count_under_locks(
    block: Block,
    locks: GlobalSlice<Lock>,
    counts: GlobalSlice<u16>,
    in_blocks: GlobalSlice<u32>,
) {
    shared!(block, lock: [Lock; 1], count: [u32; 1]);
    if block.thread() == 0 {
        lock.write(0, Lock::FREE);
        count.write(0, 0);
    }
    block.sync();
    {
        let _guard = lock.atomic(0).lock();
        assert!(lock.atomic(0).try_lock().is_none());
        count.write(0, count.read(0) + 1);
    }
    {
        let index = block.thread() % locks.len();
        let _guard = locks.atomic(index).lock();
        counts.write(index, counts.read(index) + 1);
    }
    block.sync();
    if block.thread() == 0 {
        in_blocks.write(block.index(), count.read(0));
    }
}

/// Pairs of neighbouring lanes stream `count` numbers through a queue of three. A lane that is
/// starved gives up, so that the launch ends.
#[kernel]
unsafe fn stream_through_queues(block: Block, count: usize, received: GlobalSlice<u64>) {
    shared!(block, memory: [Queue<u64, 3>; 32]);
    let (queues, pair) = (Queues::new(block, memory), block.thread() / 2);
    let mut next = pair * count;
    for _ in 0..1000 * count {
        if next == (pair + 1) * count {
            break;
        }
        if block.thread().is_multiple_of(2) {
            next += usize::from(queues.push(pair, next as u64).is_ok());
        } else if let Some(number) = queues.pop(pair) {
            received.write(next, number);
            next += 1;
        }
    }
}

/// Defines a kernel in which each thread applies each operation to a cell of its own kind.
macro_rules! atomics {
    ($name:ident, $item:ty: $($operation:ident $order:ident),*) => {
        #[kernel]
        unsafe fn $name(block: Block, operands: &[$item], cells: GlobalSlice<$item>) {
            let (operand, mut next) = (operands[block.thread()], 0..);
            let mut cell = || cells.atomic(next.next().unwrap());
            $(cell().$operation(operand, $order);)*
            let (summed, mut seen) = (cell(), Default::default());
            loop {
                let was = summed.compare_and_swap(seen, seen + operand, AcqRel);
                if was == seen {
                    break;
                }
                seen = summed.load(Acquire);
            }
        }
    };
}

atomics!(atomics_u32, u32: fetch_add Relaxed, fetch_min Acquire, fetch_max Release, fetch_and AcqRel, fetch_or SeqCst, fetch_xor Relaxed);
atomics!(atomics_i32, i32: fetch_add Acquire, fetch_min Relaxed, fetch_max Relaxed, fetch_and Relaxed, fetch_or Relaxed, fetch_xor SeqCst);
atomics!(atomics_u64, u64: fetch_add Release, fetch_min Relaxed, fetch_max Relaxed, fetch_and Relaxed, fetch_or Relaxed, fetch_xor AcqRel);
atomics!(atomics_i64, i64: fetch_add SeqCst, fetch_min Relaxed, fetch_max Relaxed, fetch_and Relaxed, fetch_or Relaxed, fetch_xor Acquire);
atomics!(atomics_f32, f32: fetch_add Relaxed, swap Relaxed, store SeqCst);
atomics!(atomics_f64, f64: fetch_add AcqRel, swap SeqCst, store Release);

/// Each thread writes its number in the whole grid there, and a square from a static table.
#[kernel(max_threads = 64, min_blocks = 2)]
unsafe fn number_threads(block: Block, numbers: GlobalSlice<[u32; 3]>) {
    static SQUARES: [u32; 4] = [0, 1, 4, 9];
    #[inline(never)]
    fn square(index: usize) -> u32 {
        SQUARES[index % 4]
    }
    let number = block.index() * block.threads() + block.thread();
    numbers.write(number, [number as u32, block.count() as u32, square(number)]);
}
