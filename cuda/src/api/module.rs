//! Modules and libraries that the program loads itself.

use warpwise_emulator as emulator;

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::gpu::Gpu;
use crate::device::handle;
use crate::fatbin;
use crate::fault::{Fault, Result};
use crate::peer::code::read_ptx;
use crate::peer::memory::Pointer;
use crate::status::Status;

const SUBJECT: &str = "a module that the program loads";
/// `CU_MODULE_LAZY_LOADING`
const LAZY: u32 = 2;

type Out = Pointer<u64>;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (out, second): (Out, u64) = words.take();
    Some(match unprefixed(name)? {
        "ModuleLoadData" | "ModuleLoadDataEx" | "ModuleLoadFatBinary" | "LibraryLoadData" => {
            read_ptx(&call.host, second, SUBJECT).and_then(|ptx| load(call, out, &ptx))
        }
        "ModuleLoad" | "LibraryLoadFromFile" => {
            read_file(call, second).and_then(|ptx| load(call, out, &ptx))
        }
        "ModuleUnload" | "LibraryUnload" => call.wait_for_all().and_then(|()| {
            let Gpu { modules, memory, .. } = &mut **call;
            modules.remove(memory, out.0)
        }),
        "ModuleGetFunction" | "LibraryGetKernel" => function(call, words.take()),
        "ModuleGetGlobal_v2" | "LibraryGetGlobal" | "LibraryGetManaged" => {
            variable(call, words.take())
        }
        "ModuleGetFunctionCount" | "LibraryGetKernelCount" => {
            functions(call, second).and_then(|all| call.put(words.take(), all.len() as u32))
        }
        "ModuleEnumerateFunctions" | "LibraryEnumerateKernels" => {
            let (room, image): (u32, _) = words.skip(1).take();
            functions(call, image)
                .and_then(|all| call.host.put_all(out, &all[..all.len().min(room as usize)]))
        }
        "ModuleGetLoadingMode" => call.put(words.take(), LAZY),
        // With one device, a library is its module and a kernel is its function.
        "LibraryGetModule" | "KernelGetFunction" | "GetKernel" | "GetFuncBySymbol" => {
            call.put(out, second)
        }

        "LinkCreate_v2" => {
            let linker = handle::new();
            call.state.linkers.insert(linker, None);
            call.put(words.skip(3).take(), linker)
        }
        "LinkAddData_v2" => {
            let (data, len) = words.skip(2).take();
            call.host.bytes(data, len).and_then(|bytes| link(call, out.0, &bytes))
        }
        "LinkAddFile_v2" => {
            read_file(call, words.skip(2).take()).and_then(|ptx| link(call, out.0, ptx.as_bytes()))
        }
        "LinkComplete" => complete(call, words.take()),
        "LinkDestroy" => {
            call.state.linkers.remove(&out.0).map(drop).ok_or(Status::INVALID_HANDLE.into())
        }
        _ => return None,
    })
}

fn read_file(call: &Call<'_>, path: u64) -> Result<String> {
    let path = call.symbols.working_folder().join(call.host.text(path)?);
    let bytes = std::fs::read(path).map_err(|_| Status::FILE_NOT_FOUND)?;
    fatbin::ptx_of_any(&bytes).map_err(|error| error.of(SUBJECT))
}

fn load(call: &mut Call<'_>, out: Out, ptx: &str) -> Result {
    let Gpu { modules, memory, .. } = &mut **call;
    match modules.add(memory, ptx) {
        Ok(handle) => call.put(out, handle),
        Err(error @ emulator::Error::Malformed { .. }) => {
            let is_ptx = ptx.contains(".version");
            let status = if is_ptx { Status::INVALID_PTX } else { Status::INVALID_IMAGE };
            call.refuse(status, &call.actor().to_string(), error)
        }
        Err(error) => Err(Fault::of_emulator(SUBJECT, &error)),
    }
}

fn function(call: &mut Call<'_>, (out, image, name): (Out, u64, u64)) -> Result {
    let name = call.host.text(name)?;
    let handle = call.modules.find(image, &name)?;
    call.put(out, handle)
}

fn functions(call: &mut Call<'_>, image: u64) -> Result<Vec<u64>> {
    let Gpu { modules, memory, host, .. } = &mut **call;
    let module = modules.module(memory, host, image, SUBJECT)?;
    module.signatures().iter().map(|kernel| modules.find(image, &kernel.symbol)).collect()
}

fn variable(call: &mut Call<'_>, (address, len, image, name): (Out, Out, u64, u64)) -> Result {
    let Gpu { modules, memory, host, .. } = &mut **call;
    let range =
        modules.variable(memory, host, image, &host.text(name)?)?.ok_or(Status::NOT_FOUND)?;
    host.offer(address, range.start)?;
    host.offer(len, range.end - range.start)
}

/// A linker takes one module of PTX, and gives it back in place of machine code.
fn link(call: &mut Call<'_>, linker: u64, input: &[u8]) -> Result {
    let ptx =
        fatbin::ptx_of_any(input).map_err(|error| error.of("an input of the driver's linker"))?;
    match call.state.linkers.get_mut(&linker).ok_or(Status::INVALID_HANDLE)?.replace(ptx) {
        Some(_) => Err(Fault::lacking("the driver's linker for several inputs")),
        None => Ok(()),
    }
}

fn complete(call: &mut Call<'_>, (linker, out, len): (u64, Out, Pointer<usize>)) -> Result {
    let ptx = call.state.linkers.get(&linker).cloned().flatten().ok_or(Status::INVALID_HANDLE)?;
    let address = call.keep_text(&ptx)?;
    call.put(out, address)?;
    call.host.offer(len, ptx.len() + 1)
}
