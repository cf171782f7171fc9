//! Keys that are made to mislead the sample of top-k, which takes knowing where it is drawn.

use warpwise_kernels::__private::sample;
use warpwise_kernels::__private::top::tuning::{CHUNK, STAGED_BITS};

use crate::plans::top::SEED;
use crate::{Buffer, Device, Order, TopK};

/// Falling keys, but for those that a sample of so many would draw, which are the best or the worst.
pub fn misleading(len: u32, samples: u64, is_chunked: bool, are_best: bool) -> Vec<u32> {
    let mut keys: Vec<u32> = (len..2 * len).rev().collect();
    let (edge, margin) =
        (|number| u64::from(len) * number / samples, if is_chunked { CHUNK as u64 - 1 } else { 0 });
    for number in 0..samples {
        let first = edge(number)
            + sample::below(edge(number + 1) - edge(number) - 2 * margin, SEED + number);
        match are_best {
            true => keys[(first + margin) as usize] = number as u32,
            false => keys[first as usize..=(first + 2 * margin) as usize].fill(u32::MAX),
        }
    }
    keys
}

#[test]
fn top_k_is_right_whatever_its_sample_says() {
    let stream = &Device::checking(0).stream().unwrap();
    for (len, k, samples, is_chunked) in [
        (20_000, 200, 512, false),
        (20_000, 200, 1024, false),
        (1 << STAGED_BITS, 200, 1024, true),
        (1 << STAGED_BITS, 5000, 4096, false),
    ] {
        for are_best in [true, false] {
            let mut keys = misleading(len, samples, is_chunked, are_best);
            let (input, mut best) =
                (Buffer::from_slice(stream, &keys).unwrap(), Buffer::zeroed(stream, k).unwrap());
            TopK::<_, u32>::new(stream, keys.len(), k)
                .unwrap()
                .values(&input, &mut best, Order::Ascending)
                .unwrap();
            keys.sort_unstable();
            assert_eq!(best.to_vec().unwrap(), keys[..k], "{len} {samples} {are_best}");
        }
    }
}
