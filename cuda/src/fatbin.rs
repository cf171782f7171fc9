//! Taking the PTX out of a fat binary.
//!
//! One has a header, and then entries for its architectures, each with a header and a payload.

use std::io::Read;

use bytemuck::{Pod, Zeroable};
use warpwise_emulator::limits::PTX_BYTES;

use crate::cubin;
use crate::fault::{Fault, Stop};

pub const MAGIC: u32 = 0xba55_ed50;
/// The architecture that the emulator stands for.
const ARCHITECTURE: u32 = 90;
const KIND_PTX: u16 = 1;
const IS_LZ4: u64 = 1 << 13;
const IS_ZSTD: u64 = 1 << 15;
/// As `sm_90a` is.
const IS_SPECIFIC: u64 = 1 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    magic: u32,
    version: u16,
    header_bytes: u16,
    entries_bytes: u64,
}

impl Header {
    /// Of the whole fat binary.
    pub fn total_bytes(&self) -> u64 {
        self.entries_bytes.saturating_add(self.header_bytes.into())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    kind: u16,
    version: u16,
    header_bytes: u32,
    payload_bytes: u64,
    compressed_bytes: u32,
    options_at: u32,
    code_version: u32,
    architecture: u32,
    name: [u32; 2],
    flags: u64,
    reserved: u64,
    plain_bytes: u64,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "has no PTX; build it with `-arch=sm_90`, or add `-gencode arch=compute_90,code=compute_90`"
    )]
    NoPtx,
    #[error("is a cubin with no PTX in it; load PTX instead, or compile it with line information")]
    MachineCode,
    #[error("has a malformed fat binary, {0}; build it again with nvcc 12 or 13")]
    Malformed(&'static str),
    #[error("has more than {PTX_BYTES} bytes of PTX in one file; split that file")]
    TooLarge,
}

impl Error {
    /// `subject` is whose code it is.
    pub fn of(self, subject: &str) -> Fault {
        let kind = match self {
            Self::NoPtx | Self::MachineCode => "unsupported",
            Self::Malformed(_) => "input",
            Self::TooLarge => "limit",
        };
        Fault::Stop(Stop { kind, message: format!("{subject} {self}") })
    }
}

/// The PTX of a file that a driver loads: a fat binary, a cubin or the text itself.
pub fn ptx_of_any(bytes: &[u8]) -> Result<String, Error> {
    match front(bytes) {
        Ok(MAGIC) => ptx(bytes),
        Ok(cubin::MAGIC) => cubin::ptx(bytes).ok_or(Error::MachineCode),
        _ => Ok(text(bytes)),
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// The PTX that an H100's driver would take, or else that for the oldest of the newer cards.
pub fn ptx(bytes: &[u8]) -> Result<String, Error> {
    let header: Header = front(bytes)?;
    if header.magic != MAGIC {
        return Err(Error::Malformed("which does not start as one"));
    }
    let mut rest = part(bytes, header.header_bytes.into(), header.entries_bytes)?;
    let mut candidates = Vec::new();
    while !rest.is_empty() {
        let entry: Entry = front(rest)?;
        if (entry.header_bytes as usize) < size_of::<Entry>() {
            return Err(Error::Malformed("in which a header is too short"));
        }
        let payload = part(rest, entry.header_bytes.into(), entry.payload_bytes)?;
        rest = &rest[entry.header_bytes as usize + payload.len()..];
        candidates.extend((entry.kind == KIND_PTX).then_some((entry, payload)));
    }
    let distance = |&(Entry { architecture, flags, .. }, _): &(Entry, &[u8])| {
        (architecture > ARCHITECTURE, architecture.abs_diff(ARCHITECTURE), flags & IS_SPECIFIC == 0)
    };
    let (entry, payload) = candidates.into_iter().min_by_key(distance).ok_or(Error::NoPtx)?;
    Ok(text(&expand(&entry, payload)?))
}

fn expand(entry: &Entry, payload: &[u8]) -> Result<Vec<u8>, Error> {
    let is_compressed = entry.flags & (IS_LZ4 | IS_ZSTD) != 0;
    let len = if is_compressed { entry.plain_bytes } else { entry.payload_bytes };
    if len > PTX_BYTES as u64 {
        return Err(Error::TooLarge);
    } else if !is_compressed {
        return Ok(payload.to_vec());
    }
    let (compressed, mut plain) =
        (part(payload, 0, entry.compressed_bytes.into())?, vec![0; len as usize]);
    let is_whole = if entry.flags & IS_LZ4 != 0 {
        lz4_flex::block::decompress_into(compressed, &mut plain).is_ok_and(|it| it == plain.len())
    } else {
        ruzstd::decoding::StreamingDecoder::new(compressed)
            .is_ok_and(|mut decoder| decoder.read_exact(&mut plain).is_ok())
    };
    is_whole.then_some(plain).ok_or(Error::Malformed("whose PTX does not decompress"))
}

fn front<T: Pod>(bytes: &[u8]) -> Result<T, Error> {
    part(bytes, 0, size_of::<T>() as u64).map(bytemuck::pod_read_unaligned)
}

fn part(bytes: &[u8], start: u64, len: u64) -> Result<&[u8], Error> {
    let part = bytes.get(start as usize..).and_then(|rest| rest.get(..len as usize));
    part.ok_or(Error::Malformed("which is cut short"))
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// `nvcc -fatbin` of `kernel.cu` beside them, with the flags in that file.
    const SAMPLES: [(&[u8], &str); 4] = [
        (include_bytes!("../fatbins/zstd.fatbin"), ".target sm_90a\n"),
        (include_bytes!("../fatbins/lz4.fatbin"), ".target sm_80\n"),
        (include_bytes!("../fatbins/plain.fatbin"), ".target sm_100\n"),
        (include_bytes!("../fatbins/nvcc12.fatbin"), ".target sm_75\n"),
    ];

    #[test]
    fn the_ptx_for_an_h100_comes_out_of_each_kind() {
        for (bytes, target) in SAMPLES {
            let text = ptx(bytes).unwrap();
            assert!(text.contains(target) && text.trim_end().ends_with('}'), "{text}");
        }
        assert_eq!(ptx(include_bytes!("../fatbins/machine_code.fatbin")), Err(Error::NoPtx));
    }

    #[test]
    fn one_that_is_cut_short_is_an_error() {
        for (bytes, _) in SAMPLES {
            for len in 0..bytes.len() {
                assert_eq!(ptx(&bytes[..len]), Err(Error::Malformed("which is cut short")));
            }
        }
    }

    #[test]
    fn a_mangled_one_gives_text_or_an_error() {
        let (mut random, mut outcomes) = (SmallRng::seed_from_u64(17), [0; 4]);
        for _ in 0..20_000 {
            let mut bytes = SAMPLES[random.random_range(..SAMPLES.len())].0.to_vec();
            for _ in 0..random.random_range(1..4) {
                let reach = if random.random() { 100 } else { bytes.len() };
                let byte = [0, 1, 0xff, random.random()][random.random_range(..4_usize)];
                bytes[random.random_range(..reach)] = byte;
            }
            outcomes[match ptx(&bytes) {
                Ok(_) => 0,
                Err(Error::NoPtx | Error::MachineCode) => 1,
                Err(Error::Malformed(_)) => 2,
                Err(Error::TooLarge) => 3,
            }] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
    }
}
