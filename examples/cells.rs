//! The block scan in a loop: groups batches of items by cell.

use warpwise::{Buffer, Launch, Result};
use warpwise_example_kernels::cells::CELLS;
use warpwise_examples::{open, scrambled};

const BATCH_LEN: usize = 700;

fn main() -> Result<()> {
    let (stream, module) = open()?;
    let items = scrambled(3000, 10_000);
    let input = Buffer::from_slice(&stream, &items)?;
    let grouped = Buffer::<u32>::uninitialized(&stream, items.len())?;
    let kernel = module.kernel("group_by_cell")?;
    // SAFETY: the kernel is for one block, and its output is as long as its input.
    unsafe { kernel.launch(&stream, Launch::linear(1, 96), &[&input, &BATCH_LEN, &grouped]) }?;

    let grouped = grouped.to_vec()?;
    for (batch, grouped) in items.chunks(BATCH_LEN).zip(grouped.chunks(BATCH_LEN)) {
        assert!(grouped.is_sorted_by_key(|&item| item as usize % CELLS));
        let [mut before, mut after] = [batch.to_vec(), grouped.to_vec()];
        before.sort_unstable();
        after.sort_unstable();
        assert_eq!(before, after);
        println!("a round of {} items starts with {:?}", batch.len(), &grouped[..10]);
    }
    Ok(())
}
