//! Taking the PTX out of a cubin. One that was made with line information has a copy, for debuggers.

use object::elf::FileHeader64;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection};

pub const MAGIC: u32 = u32::from_le_bytes(*b"\x7fELF");
pub const HEADER_BYTES: usize = size_of::<FileHeader64<LittleEndian>>();
/// A linker adds a number for each of its inputs.
const SECTION: &str = ".nv_debug_ptx_txt";

/// Of the cubin that starts so. Its tables come last.
pub fn total_bytes(header: &[u8]) -> Option<u64> {
    let (header, order) = (FileHeader64::<LittleEndian>::parse(header).ok()?, LittleEndian);
    let end =
        |start: u64, count: u16, size: u16| start.checked_add(u64::from(count) * u64::from(size));
    let sections = end(header.e_shoff(order), header.e_shnum(order), header.e_shentsize(order))?;
    Some(sections.max(end(
        header.e_phoff(order),
        header.e_phnum(order),
        header.e_phentsize(order),
    )?))
}

/// `None` unless it has the PTX of exactly one module. That has lost its source lines.
pub fn ptx(bytes: &[u8]) -> Option<String> {
    let file = ElfFile64::<LittleEndian>::parse(bytes).ok()?;
    let mut copies =
        file.sections().filter(|it| it.name().is_ok_and(|name| name.starts_with(SECTION)));
    let copy = copies.next().filter(|_| copies.next().is_none())?;
    Some(String::from_utf8_lossy(copy.data().ok()?).replace('\0', "\n"))
}

#[cfg(test)]
mod tests {
    use warpwise_emulator::Signatures;

    use super::*;

    const SAMPLE: &[u8] = include_bytes!("../fatbins/lineinfo.cubin");

    #[test]
    fn the_kernel_comes_out_of_a_whole_cubin_only() {
        assert_eq!(total_bytes(&SAMPLE[..HEADER_BYTES]), Some(SAMPLE.len() as u64));
        assert!(Signatures::parse(&ptx(SAMPLE).unwrap()).unwrap().get("one").is_ok());
        assert!((0..SAMPLE.len()).all(|len| ptx(&SAMPLE[..len]).is_none()));
    }
}
