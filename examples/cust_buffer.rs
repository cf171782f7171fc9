//! Sorts a buffer that `cust` owns, where it lies. This needs a GPU.

use std::error::Error;

use cust::memory::DeviceBuffer;
use warpwise::{Device, Order, SliceMut, Sort};
use warpwise_examples::scrambled;

fn main() -> Result<(), Box<dyn Error>> {
    let stream = Device::cuda(0)?.stream()?;
    // The primary context of GPU 0, which is also warpwise's.
    let _context = cust::context::Context::new(cust::device::Device::get_device(0)?)?;
    let mut keys = scrambled(1_000_000, u32::MAX);
    let theirs = DeviceBuffer::from_slice(&keys)?;

    let (address, len) = (theirs.as_device_ptr().as_raw(), theirs.len());
    // SAFETY: `cust` copied on the default stream, which ours waits for. Nothing else touches the
    // buffer until ours has finished.
    let ours = unsafe { SliceMut::<u32>::from_raw_parts(&stream, address, len) }?;
    Sort::new(&stream, len)?.run_in_place(ours, Order::Ascending)?;
    stream.synchronize()?;

    keys.sort_unstable();
    assert!(theirs.as_host_vec()? == keys);
    println!("sorted {len} keys in cust's buffer");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn runs() -> Result<(), Box<dyn Error>> {
    main()
}
