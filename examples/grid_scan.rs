//! A scan across blocks: by look-back in one launch, and by up-sweep and down-sweep in three.

use warpwise::{Buffer, Launch, Result};
use warpwise_example_kernels::grid_scan::{THREADS, TILE};
use warpwise_examples::{open, scrambled};
use warpwise_kernels::look_back_words;

/// An H100 runs 2,112 such blocks at once, and either way needs more.
const LEN: usize = 600_001;

fn main() -> Result<()> {
    let (stream, module) = open()?;
    let counts = scrambled(LEN, 10);
    let running = |sum: &mut u32, count: &u32| Some(std::mem::replace(sum, *sum + count));
    let expected: Vec<u32> = counts.iter().scan(0, running).collect();
    let shape = |blocks: usize| Launch::linear(blocks as u32, THREADS as u32);

    let (items, blocks) = (Buffer::from_slice(&stream, &counts)?, LEN.div_ceil(THREADS));
    let scratch = Buffer::<u64>::zeroed(&stream, look_back_words(blocks))?;
    // SAFETY: there is a thread for each item, and the scratch is zeroed.
    unsafe {
        module.kernel("scan_by_look_back")?.launch(&stream, shape(blocks), &[&items, &scratch])
    }?;
    assert!(items.to_vec()? == expected);
    println!("one launch of {blocks} blocks ends with {}", expected[LEN - 1]);

    let (items, blocks) = (Buffer::from_slice(&stream, &counts)?, LEN.div_ceil(TILE));
    let totals = Buffer::<u32>::uninitialized(&stream, blocks)?;
    // SAFETY: there is a block and a total for each tile.
    unsafe {
        module.kernel("scan_tiles")?.launch(&stream, shape(blocks), &[&items, &totals])?;
        module.kernel("scan_totals")?.launch(&stream, shape(1), &[&totals])?;
        module.kernel("add_prefixes")?.launch(&stream, shape(blocks), &[&items, &totals])?;
    }
    assert!(items.to_vec()? == expected);
    println!("three launches of up to {blocks} blocks agree");
    Ok(())
}
