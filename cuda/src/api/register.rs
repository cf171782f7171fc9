//! The calls that nvcc's own code makes, as the toolkit's `crt/` headers declare them.

use warpwise_emulator::Launch;

use super::call::{Answer, Call};
use super::words::{Dim3, Words};
use crate::device::gpu::Gpu;
use crate::device::modules::Function;
use crate::fault::Result;
use crate::peer::memory::Pointer;
use crate::status::Status;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    Some(match name {
        "__cudaRegisterFatBinary" => {
            let handle = call.modules.register(words.take());
            call.returns(handle)
        }
        "__cudaRegisterFatBinaryEnd" => Ok(()),
        // It comes as the program exits, when destructors may still use the variables.
        "__cudaUnregisterFatBinary" => call.print(),
        "__cudaRegisterFunction" | "__cudaRegisterVar" | "__cudaRegisterManagedVar" => {
            register(call, name, words.take())
        }
        "__cudaInitModule" => initialize(call, words.take()),
        "__cudaGetKernel" => {
            let (out, stub): (_, u64) = words.take();
            call.put(out, stub)
        }
        "__cudaPushCallConfiguration" => {
            let (Dim3(grid), Dim3(block), shared_bytes, stream) = words.take();
            let launch = Launch::new(grid, block).with_shared_bytes(shared_bytes);
            call.own().configurations.push((launch, stream));
            Ok(())
        }
        "__cudaPopCallConfiguration" => pop_configuration(call, words.take()),
        _ => return None,
    })
}

fn register(call: &mut Call<'_>, name: &str, [image, host, _, symbol]: [u64; 4]) -> Result {
    let symbol = call.host.text(symbol)?;
    let modules = &mut call.modules;
    match name {
        "__cudaRegisterFunction" => {
            _ = modules.functions.insert(host, Function::new(image, symbol))
        }
        "__cudaRegisterVar" => _ = modules.variables.insert(host, (image, symbol)),
        _ => modules.images.entry(image).or_default().managed.push((Pointer::new(host), symbol)),
    }
    Ok(())
}

/// The host is about to touch a `__managed__` variable.
fn initialize(call: &mut Call<'_>, image: u64) -> Result {
    call.state.is_initialized = true;
    let Gpu { modules, memory, host, .. } = &mut **call;
    modules.module(memory, host, image, "the file of a `__managed__` variable")?;
    call.returns(1)
}

type Extents = Pointer<[u32; 3]>;

fn pop_configuration(
    call: &mut Call<'_>,
    (grid, block, shared_bytes, stream): (Extents, Extents, Pointer<usize>, Pointer<u64>),
) -> Result {
    let (launch, handle) = call.own().configurations.pop().ok_or(Status::MISSING_CONFIGURATION)?;
    call.put(grid, launch.grid)?;
    call.put(block, launch.block)?;
    call.put(shared_bytes, launch.shared_bytes)?;
    call.put(stream, handle)
}
