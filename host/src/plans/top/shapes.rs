//! The shapes of the launches for long lines.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::top::pool;
use warpwise_kernels::__private::top::sampling::Sampling;
use warpwise_kernels::__private::top::tuning::{
    FILTER_BLOCKS, FILTER_SPANS, FILTER_THREADS, ITEMS_PER_SAMPLE, LONG_CLASS, MAX_ROOM_BYTES,
    MAX_SAMPLES, MAX_THREADS, MIN_ITEMS_PER_THREAD, MIN_ROOM, MIN_THREADS, ROOM_PER_THREAD,
    STATIC_SHARED_BYTES, UNEVEN_ROOM,
};

use crate::backend::DeviceInfo;

pub struct Shapes<'a> {
    pub device: &'a DeviceInfo,
    pub candidate_bytes: usize,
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
        Launch::linear(blocks.try_into().unwrap_or(u32::MAX), threads)
            .with_shared_bytes(pool::shared_bytes(threads, room, self.candidate_bytes))
    }

    /// For lines that the grid has filtered, if they `are_staged`. Also returns the room. Many lines get
    /// small blocks, whose waits then overlap.
    pub fn pick(&self, lines: &Lines, k: u32, are_staged: bool) -> (Launch, u32) {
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
        let suits = |room: u32| match are_staged {
            true => room >= UNEVEN_ROOM,
            false => {
                Sampling::new(lines.len, k, room.into(), [MIN_THREADS, room]).is_some_and(|it| {
                    u64::from(it.samples) * ITEMS_PER_SAMPLE
                        <= lines.len.max(u64::from(MIN_THREADS) * ITEMS_PER_SAMPLE)
                })
            }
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

    /// For up to so many `lines`. Also returns the most samples.
    pub fn sample(&self, lines: usize) -> (Launch, u32) {
        let samples = 1 << MAX_SAMPLES.min(self.most_room(0)).ilog2();
        let blocks = lines.min(self.device.multiprocessors);
        (self.with_pool(blocks as u64, MAX_THREADS, [samples, 0]), samples)
    }

    /// Also returns the span.
    pub fn filter(&self, items: usize) -> (Launch, u32) {
        let (least, most) = FILTER_SPANS.into_inner();
        let wave = self.device.multiprocessors * FILTER_BLOCKS as usize;
        let span = items.div_ceil(wave * items.div_ceil(wave * most)).next_multiple_of(least);
        (Launch::linear(items.div_ceil(span) as u32, FILTER_THREADS), span as u32)
    }
}
