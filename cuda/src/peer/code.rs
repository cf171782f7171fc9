//! Reading the device code that a program points to.

use super::memory::{Memory, Pointer};
use crate::fault::{Fault, Result};
use crate::{cubin, fatbin};

/// Of a `__fatBinC_Wrapper_t`, which has a version and then the address of its fat binary.
const WRAPPER_MAGIC: u32 = 0x4662_43b1;
/// The version of a wrapper that the device linker has made.
const LINKED: u32 = 2;

/// The PTX at an address: text, a cubin, a fat binary or its wrapper. `subject` is whose it is.
pub fn read_ptx(host: &Memory, address: u64, subject: &str) -> Result<String> {
    let cut_short = |_| fatbin::Error::Malformed("which is cut short").of(subject);
    let read_fatbin = |address| {
        let header: fatbin::Header = host.get(Pointer::new(address)).map_err(cut_short)?;
        let bytes = host.bytes(address, header.total_bytes() as usize).map_err(cut_short)?;
        fatbin::ptx(&bytes).map_err(|error| error.of(subject))
    };
    let start = Pointer::<u32>::new(address);
    match host.get(start)? {
        WRAPPER_MAGIC if host.get(start.field::<u32>(4))? == LINKED => Err(Fault::unsupported(
            format!("{subject} is relocatable device code; build it without `-rdc=true` and `-dc`"),
        )),
        WRAPPER_MAGIC => read_fatbin(host.get(start.field(8))?),
        fatbin::MAGIC => read_fatbin(address),
        cubin::MAGIC => {
            let len = cubin::total_bytes(&host.bytes(address, cubin::HEADER_BYTES)?).unwrap_or(0);
            let ptx = cubin::ptx(&host.bytes(address, len as usize)?);
            ptx.ok_or_else(|| fatbin::Error::MachineCode.of(subject))
        }
        _ => host.text(address),
    }
}
