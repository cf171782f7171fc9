//! A thread's last error, and the names of errors.

use super::call::{Answer, Call};
use super::words::Words;
use crate::fault::Result;
use crate::peer::memory::Pointer;
use crate::status::Status;

const UNKNOWN: &str = "unrecognized error code";

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let described = || Status(words.take()).describe(name.starts_with("cuda"));
    Some(match name {
        "cudaGetLastError" => {
            let last = std::mem::take(&mut call.own().last_error);
            call.returns(call.state.sticky.unwrap_or(last).0.into())
        }
        "cudaPeekAtLastError" => {
            let last = call.own().last_error;
            call.returns(call.state.sticky.unwrap_or(last).0.into())
        }
        "cudaGetErrorName" => return_text(call, described().map(|(name, _)| name)),
        "cudaGetErrorString" => return_text(call, described().map(|(_, text)| text)),
        "cuGetErrorName" => put_text(call, words.take(), described().map(|(name, _)| name)),
        "cuGetErrorString" => put_text(call, words.take(), described().map(|(_, text)| text)),
        _ => return None,
    })
}

fn return_text(call: &mut Call<'_>, text: Option<&str>) -> Result {
    let address = call.keep_text(text.unwrap_or(UNKNOWN))?;
    call.returns(address)
}

fn put_text(call: &mut Call<'_>, (_, out): (u32, Pointer<u64>), text: Option<&str>) -> Result {
    call.put(out, 0)?;
    let address = call.keep_text(text.ok_or(Status::INVALID_VALUE)?)?;
    call.put(out, address)
}
