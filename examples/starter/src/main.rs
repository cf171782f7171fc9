use warpwise::{Buffer, Device, Launch, Result};

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

fn offsets(device: &Device, points: &[[f32; 2]]) -> Result<Vec<u32>> {
    let (kernels, stream) = (Kernels::new(device)?, device.stream()?);
    let mut counts = Buffer::zeroed(&stream, points.len())?;
    kernels.count_steps(&stream, 0.5, &Buffer::from_slice(&stream, points)?, &mut counts)?;
    // SAFETY: the kernel is for one block, and the test below finds no race in it.
    unsafe { kernels.offsets(&stream, Launch::linear(1, 128), &mut counts) }?;
    counts.to_vec()
}

fn main() -> Result<()> {
    let (device, points) = (Device::auto()?, [[3.0, 4.0], [1.0, 1.0], [0.0, 2.0]]);
    println!("{:?} on {}", offsets(&device, &points)?, device.info().name);
    Ok(())
}

#[test]
fn offsets_are_right_and_free_of_races() -> Result<()> {
    for seed in 0..4 {
        let offsets = offsets(&Device::checking(seed), &[[3.0, 4.0]; 1500])?;
        assert!(offsets.into_iter().eq((0..15_000).step_by(10)));
    }
    Ok(())
}
