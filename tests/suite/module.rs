//! Launching kernels of one's own, compiled from `cases/language.cu`.

use bytemuck::{Pod, Zeroable};
use warpwise::{Argument, Buffer, Device, Error, Kernel, Launch, Module, Stream};

use crate::devices::on_each_device;
use crate::support::upload;

const PTX: &str = include_str!("../cases/language.ptx");

fn kernel(stream: &Stream, name: &str) -> Kernel {
    Module::from_ptx(stream.device(), PTX).unwrap().kernel(name).unwrap()
}

/// Runs a kernel whose one argument has an item for each thread.
fn output(stream: &Stream, name: &str, shape: Launch) -> Vec<u32> {
    let threads: u32 = shape.grid.iter().chain(&shape.block).product();
    let output = Buffer::uninitialized(stream, threads as usize).unwrap();
    // SAFETY: each thread writes its own item.
    unsafe { kernel(stream, name).launch(stream, shape, &[&output]) }.unwrap();
    output.to_vec().unwrap()
}

fn recursive_and_indirect_calls(stream: &Stream) {
    let fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144];
    let expected =
        (0..70).map(|t| [fibonacci[t as usize % 13], (t % 13) * (t % 13)][t as usize % 2]);
    assert_eq!(output(stream, "calls", Launch::linear(1, 70)), expected.collect::<Vec<u32>>());
}
on_each_device!(recursive_and_indirect_calls);

fn every_state_space_and_variables_that_outlast_a_launch(stream: &Stream) {
    let primes = [2, 3, 5, 7];
    for launches in [0, 1000] {
        let expected = (0..40).map(|t: u32| {
            let sums = (t..t + t % 8).chain(0..t).chain(primes.into_iter().take(t as usize % 5));
            sums.sum::<u32>() + primes[t as usize % 4] + launches
        });
        let shape = Launch::linear(1, 40).with_shared_bytes(160);
        assert_eq!(output(stream, "spaces", shape), expected.collect::<Vec<_>>());
    }
}
on_each_device!(every_state_space_and_variables_that_outlast_a_launch);

fn three_dimensions(stream: &Stream) {
    let expected =
        (0..24).flat_map(|block| (0..42).map(move |t| block * 10_000 + t * 100 + t % 32));
    let shape = Launch::new([2, 3, 4], [7, 3, 2]);
    assert_eq!(output(stream, "coordinates", shape), expected.collect::<Vec<u32>>());
}
on_each_device!(three_dimensions);

fn structs_by_value_and_mangled_names(stream: &Stream) {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Line {
        offset: u64,
        slope: f64,
        out: u64,
    }

    let (out, floats) = (upload(stream, &[0; 4]), upload(stream, &[1.5_f32, 2.0, 3.0]));
    let line = Line { offset: 7, slope: 2.5, out: out.as_slice().address() };
    // SAFETY: each thread writes its own item.
    unsafe {
        kernel(stream, "by_value").launch(stream, Launch::linear(1, 4), &[&line]).unwrap();
        kernel(stream, "doubled<float>").launch(stream, Launch::linear(1, 2), &[&floats]).unwrap();
    }
    assert_eq!((out.to_vec(), floats.to_vec()), (Ok(vec![7, 9, 12, 14]), Ok(vec![3.0, 4.0, 3.0])));
}
on_each_device!(structs_by_value_and_mangled_names);

fn a_launch_is_checked_against_the_signature(stream: &Stream) {
    let (prints, buffer) = (kernel(stream, "prints"), upload(stream, &[0]));
    let foreign = upload(&stream.device().stream().unwrap(), &[0]);
    let one = Launch::linear(1, 1);
    let cases: [(Launch, &[&dyn Argument], &str); 7] = [
        (one, &[], "arguments: 0 given, 1 needed; the kernel is prints(u32)"),
        (one, &[&1_u64], "argument 0 is an integer of 8 bytes, and should be u32"),
        (one, &[&1_f32], "argument 0 is a float of 4 bytes"),
        (one, &[&buffer], "argument 0 is a buffer's address of 8 bytes"),
        (one, &[&foreign], "belongs to another stream"),
        (Launch::linear(1, 1025), &[&1], "the block is [1025, 1, 1]"),
        (one.with_shared_bytes(1 << 32), &[&1], "bytes of shared memory"),
    ];
    for (shape, arguments, message) in cases {
        // SAFETY: the kernel touches no memory.
        let error = unsafe { prints.launch(stream, shape, arguments) }.unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    // SAFETY: as above.
    let elsewhere = unsafe { prints.launch(&Device::emulator().stream().unwrap(), one, &[&1]) };
    assert_eq!(elsewhere, Err(Error::ForeignKernel));
    let error = Module::from_ptx(stream.device(), PTX).unwrap().kernel("absent").unwrap_err();
    assert!(error.to_string().contains("\n  coordinates\n"), "{error}");
}
on_each_device!(a_launch_is_checked_against_the_signature);

#[test]
#[ignore = "needs a GPU"]
fn a_module_that_does_not_compile_gives_the_drivers_log() {
    let ptx =
        ".version 6.3\n.target sm_75\n.address_size 64\n.entry k() {\nmov.u32 %nowhere, 1;\n}\n";
    let module = Module::from_ptx(crate::devices::gpu().device(), ptx).unwrap();
    let message = module.kernel("k").unwrap_err().to_string();
    assert!(message.contains("line 5") && message.contains("%nowhere"), "{message}");
}
