//! Block and warp reductions of 130 items by 128 threads.

use warpwise::{Buffer, Launch, Result};
use warpwise_examples::{open, scrambled};

const PER_WARP: usize = 40;

fn main() -> Result<()> {
    let (stream, module) = open()?;
    let items = scrambled(130, 1000);
    let input = Buffer::from_slice(&stream, &items)?;
    let (sum, peaks) = (Buffer::<u32>::zeroed(&stream, 1)?, Buffer::<u32>::zeroed(&stream, 4)?);
    let kernel = module.kernel("sum_and_peaks")?;
    // SAFETY: the kernel is for one block, and there is a peak for each warp.
    unsafe { kernel.launch(&stream, Launch::linear(1, 128), &[&input, &PER_WARP, &sum, &peaks]) }?;

    let (sum, peaks) = (sum.to_vec()?[0], peaks.to_vec()?);
    assert_eq!(sum, items.iter().sum());
    assert!(peaks.iter().eq(items.chunks(PER_WARP).flat_map(|chunk| chunk.iter().max())));
    println!("the sum is {sum}, and the peaks are {peaks:?}");
    Ok(())
}
