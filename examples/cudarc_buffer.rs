//! Sorts a buffer that `cudarc` owns, where it lies. This needs a GPU.

use std::error::Error;

use cudarc::driver::{CudaContext, DevicePtrMut};
use warpwise::{Device, Order, SliceMut, Sort};
use warpwise_examples::scrambled;

fn main() -> Result<(), Box<dyn Error>> {
    let stream = Device::cuda(0)?.stream()?;
    // The primary context of GPU 0, which is also warpwise's.
    let their_stream = CudaContext::new(0)?.new_stream()?;
    let mut keys = scrambled(1_000_000, u32::MAX);
    let mut theirs = their_stream.clone_htod(&keys)?;

    let len = theirs.len();
    let (address, in_use) = theirs.device_ptr_mut(&their_stream);
    their_stream.synchronize()?;
    // SAFETY: their stream has finished, and `in_use` borrows the buffer until ours has.
    let ours = unsafe { SliceMut::<u32>::from_raw_parts(&stream, address, len) }?;
    Sort::new(&stream, len)?.run_in_place(ours, Order::Ascending)?;
    stream.synchronize()?;
    drop(in_use);

    keys.sort_unstable();
    assert!(their_stream.clone_dtoh(&theirs)? == keys);
    println!("sorted {len} keys in cudarc's buffer");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn runs() -> Result<(), Box<dyn Error>> {
    main()
}
