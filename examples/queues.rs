//! 256 threads fill 32 queues of 8. Of 320 threads, 64 are refused and keep their items.

use warpwise::{Buffer, Launch, Result};
use warpwise_example_kernels::queues::CAPACITY;
use warpwise_examples::open;

fn main() -> Result<()> {
    let (stream, module) = open()?;
    let kernel = module.kernel("fill_and_drain")?;
    for threads in [256, 320] {
        let drained = Buffer::<u32>::uninitialized(&stream, 32 * CAPACITY)?;
        let refused = Buffer::<u8>::uninitialized(&stream, threads as usize)?;
        // SAFETY: the kernel is for one block, and both outputs have room.
        unsafe { kernel.launch(&stream, Launch::linear(1, threads), &[&drained, &refused]) }?;

        let (drained, refused) = (drained.to_vec()?, refused.to_vec()?);
        let refused: Vec<u32> =
            (0..threads).filter(|&thread| refused[thread as usize] != 0).collect();
        println!(
            "{threads} threads: queue 0 held {:?}, {} refused",
            &drained[..CAPACITY],
            refused.len()
        );
        let mut all = [drained, refused].concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..threads));
    }
    Ok(())
}
