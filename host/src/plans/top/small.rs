//! The route for a k that a block can sort: a network for short lines, and a sampled bound for long ones.

use bytemuck::Zeroable;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::lines::{Lines, class_of};
use warpwise_kernels::__private::short_lines;
use warpwise_kernels::__private::top::sampling::Sampling;
use warpwise_kernels::__private::top::staged::{Head, room_shift};
use warpwise_kernels::__private::top::tuning::{
    FILTER_BLOCKS, FILTER_SPANS, FILTER_THREADS, ITEMS_PER_SAMPLE, LONG_CLASS, MAX_K,
    MAX_ROOM_BYTES, MAX_SAMPLES, MAX_THREADS, MIN_ITEMS_PER_RESULT, MIN_ITEMS_PER_THREAD, MIN_ROOM,
    MIN_THREADS, ROOM_PER_THREAD, STAGED_BITS, STATIC_SHARED_BYTES, UNEVEN_ROOM,
};
use warpwise_kernels::__private::top::{Params, pool};

use super::call::Call;
use crate::backend::DeviceInfo;
use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Bits, Element, TopKernels, Width};
use crate::memory::Region;
use crate::plans::lines::ShortSort;
use crate::plans::workspace::{Regions, Workspace};

/// Any number does. It is fixed so that a call takes the same time on every run.
pub const SEED: u64 = 0x5eed;

#[derive(Debug)]
pub struct Small<K> {
    short: ShortSort<K>,
    longest: usize,
    heads: Region<Head>,
    candidates: Region<u8>,
}

impl<K: Element> Small<K> {
    /// For up to `items` in lines of up to `longest`.
    pub fn new(device: &Device, regions: &mut Regions, items: usize, longest: usize) -> Self {
        let staged = if longest >> STAGED_BITS > 0 { items } else { 0 };
        let bytes = Bits::<K>::top_kernels(longest).candidate_bytes;
        Self {
            short: ShortSort::new(device, 0),
            longest,
            heads: regions.room(staged >> STAGED_BITS),
            candidates: regions.room((staged >> room_shift(size_of::<K>(), bytes)) * bytes),
        }
    }

    /// Whether it takes even lines of `len` items. A k beyond a pool's needs a line that the network takes.
    pub fn takes(device: &Device, len: usize, k: usize) -> bool {
        k <= MAX_K || len <= ShortSort::<K>::new(device, 0).most_len()
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        let kernels = self.kernels();
        if self.longest >> STAGED_BITS > 0 {
            kernels.sample.load(device)?;
            kernels.filter.load(device)?;
        }
        if class_of(self.longest as u64) >= LONG_CLASS {
            kernels.pick.load(device)?;
        }
        self.short.load(device)
    }

    /// # Safety
    /// The call is within what the route was made for.
    pub unsafe fn queue(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let lines = Lines { long_class: LONG_CLASS.into(), ..call.lines };
        let (class, is_even) = (class_of(lines.len), lines.are_even());
        let is_dense = call.k > MAX_K || call.k * MIN_ITEMS_PER_RESULT > lines.len as usize;
        let is_short = class < LONG_CLASS || is_even && is_dense && class <= self.short.most_class;
        if is_short || !is_even {
            let params = short_lines::Params {
                lines,
                keys: call.keys,
                sorted_keys: call.best,
                sorted_values: call.indices,
                recoding: call.order.recoding::<K>(),
                k: call.k as u64,
                ..Zeroable::zeroed()
            };
            // SAFETY: the lines to sort are short, and the caller vouches for the rest.
            unsafe { self.short.queue(workspace, params) }?;
        }
        if is_short {
            return Ok(());
        }
        // SAFETY: the same.
        unsafe { self.queue_long(workspace, Call { lines, ..call }) }
    }

    fn kernels(&self) -> TopKernels {
        Bits::<K>::top_kernels(self.longest)
    }

    /// # Safety
    /// As for [`Self::queue`], and k is at most `MAX_K`.
    unsafe fn queue_long(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let (kernels, lines) = (self.kernels(), call.lines);
        let shapes = Shapes {
            device: workspace.stream().device().info(),
            candidate_bytes: kernels.candidate_bytes,
        };
        let (picking, room) = shapes.pick(&lines, call.k as u32);
        let (sampling, most_samples) = shapes.sample(call.len);
        let (filtering, span) = shapes.filter(call.len);
        let params = Params {
            lines,
            keys: call.keys,
            best: call.best,
            indices: call.indices,
            recoding: call.order.recoding::<K>(),
            heads: workspace.get(self.heads).pointer(),
            candidates: workspace.get(self.candidates).untyped(),
            seed: SEED,
            k: call.k as u32,
            room,
            most_samples,
            span,
        };
        // SAFETY: the launches come in order, the scratch covers the items, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe {
            if lines.len >> STAGED_BITS > 0 {
                kernels.sample.launch(stream, sampling, params)?;
                kernels.filter.launch(stream, filtering, params)?;
            }
            kernels.pick.launch(stream, picking, params)
        })
    }
}

/// The shapes of the launches for long lines.
struct Shapes<'a> {
    device: &'a DeviceInfo,
    candidate_bytes: usize,
}

impl Shapes<'_> {
    /// Beside what it takes to rank `k`.
    fn most_room(&self, k: u32) -> u32 {
        let free = self.device.shared_bytes_per_block
            - STATIC_SHARED_BYTES
            - pool::shared_bytes(MAX_THREADS, [0, k], self.candidate_bytes);
        (free.min(MAX_ROOM_BYTES) / self.candidate_bytes) as u32
    }

    fn with_pool(&self, blocks: u64, threads: u32, room: [u32; 2]) -> Launch {
        Launch::linear(blocks.min(i32::MAX as u64) as u32, threads)
            .with_shared_bytes(pool::shared_bytes(threads, room, self.candidate_bytes))
    }

    /// Also returns the room. Many lines get small blocks, whose waits then overlap.
    fn pick(&self, lines: &Lines, k: u32) -> (Launch, u32) {
        let resident = self.device.multiprocessors as u64 * u64::from(MAX_THREADS);
        if !lines.are_even() {
            let (threads, most) =
                (MAX_THREADS / 2, (lines.len >> (LONG_CLASS - 1)).min(lines.count).max(1));
            let room = UNEVEN_ROOM.min(self.most_room(k));
            return (
                self.with_pool(most.min(resident / u64::from(threads)), threads, [room, k]),
                room,
            );
        }
        let suits = |room: u32| match Sampling::new(lines.len, k, room.into(), [MIN_THREADS, room])
        {
            _ if lines.len >> STAGED_BITS > 0 => room >= UNEVEN_ROOM,
            sampling => sampling.is_some_and(|it| {
                u64::from(it.samples) * ITEMS_PER_SAMPLE
                    <= lines.len.max(u64::from(MIN_THREADS) * ITEMS_PER_SAMPLE)
            }),
        };
        let mut room = MIN_ROOM.max(2 * k.next_power_of_two());
        while u64::from(room) < lines.len && room < self.most_room(k) && !suits(room) {
            room *= 2;
        }
        let room = room.min(self.most_room(k));
        let wanted = (resident / lines.count)
            .min(lines.len / MIN_ITEMS_PER_THREAD)
            .max((room / ROOM_PER_THREAD).into());
        let threads = 1 << wanted.clamp(MIN_THREADS.into(), MAX_THREADS.into()).ilog2();
        (self.with_pool(lines.count, threads, [room, k]), room)
    }

    /// Also returns the most samples.
    fn sample(&self, items: usize) -> (Launch, u32) {
        let samples = 1 << MAX_SAMPLES.min(self.most_room(0)).ilog2();
        let blocks = (items >> STAGED_BITS).min(self.device.multiprocessors);
        (self.with_pool(blocks as u64, MAX_THREADS, [samples, 0]), samples)
    }

    /// Also returns the span.
    fn filter(&self, items: usize) -> (Launch, u32) {
        let (least, most) = FILTER_SPANS.into_inner();
        let wave = self.device.multiprocessors * FILTER_BLOCKS as usize;
        let span = items.div_ceil(wave * items.div_ceil(wave * most)).next_multiple_of(least);
        (Launch::linear(items.div_ceil(span) as u32, FILTER_THREADS), span as u32)
    }
}
