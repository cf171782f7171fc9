//! Warp and block sorts with a comparison of your own.

use warpwise::{Buffer, Launch, Result};
use warpwise_example_kernels::sort_by::nearest_first;
use warpwise_examples::{open, scrambled};

fn main() -> Result<()> {
    let (stream, module) = open()?;
    for (name, len, threads) in [("sort_in_warp", 64, 32), ("sort_in_block", 1000, 192)] {
        let mut points: Vec<_> =
            scrambled(len, 10_000).iter().map(|n| [n / 100, n % 100]).collect();
        let buffer = Buffer::from_slice(&stream, &points)?;
        // SAFETY: each kernel is for one block of this size.
        unsafe { module.kernel(name)?.launch(&stream, Launch::linear(1, threads), &[&buffer]) }?;

        points.sort_by(nearest_first);
        assert_eq!(buffer.to_vec()?, points);
        println!("{name}: the nearest of {len} points are {:?}", &points[..3]);
    }
    Ok(())
}
