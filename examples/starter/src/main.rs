use warpwise::{Buffer, Device, Launch, Module, Result};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));

fn offsets(device: &Device, counts: &[u32]) -> Result<Vec<u32>> {
    let (kernel, stream) = (Module::from_ptx(device, PTX)?.kernel("offsets")?, device.stream()?);
    let counts = Buffer::from_slice(&stream, counts)?;
    // SAFETY: the kernel is for one block, and the test below finds no race in it.
    unsafe { kernel.launch(&stream, Launch::linear(1, 128), &[&counts]) }?;
    counts.to_vec()
}

fn main() -> Result<()> {
    let device = Device::auto()?;
    println!("{:?} on {}", offsets(&device, &[3, 1, 4, 1, 5])?, device.info().name);
    Ok(())
}

#[test]
fn offsets_are_right_and_free_of_races() -> Result<()> {
    for seed in 0..4 {
        assert!(offsets(&Device::checking(seed), &[1; 1500])?.into_iter().eq(0..1500));
    }
    Ok(())
}
