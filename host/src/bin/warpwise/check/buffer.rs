//! A buffer and its first content, as `TYPE[LEN]=INIT` spells them.

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use warpwise::emulator::Emulator;

use super::item::Type;

pub struct Buffer {
    pub ty: Type,
    pub bytes: usize,
    /// `None` leaves it unwritten.
    pub content: Option<Vec<u8>>,
}

/// What the buffers of one launch draw on.
pub struct Supply {
    free_bytes: usize,
    /// The data does not change with the schedule's seed.
    random: Xoshiro256PlusPlus,
}

impl Supply {
    pub fn new(free_bytes: usize) -> Self {
        Self { free_bytes, random: SeedableRng::seed_from_u64(0) }
    }
}

impl Buffer {
    /// The type, what is in the brackets, and the content.
    pub fn split(text: &str) -> Option<[&str; 3]> {
        let (ty, rest) = text.split_once('[')?;
        let (len, init) = rest.split_once("]=")?;
        Some([ty, len, init].map(str::trim))
    }

    /// Allocates and fills it. Returns its address.
    pub fn place(&self, emulator: &mut Emulator) -> Result<u64> {
        let address = emulator.allocate(self.bytes)?;
        if let Some(content) = &self.content {
            emulator.bytes_mut(address, self.bytes)?.copy_from_slice(content);
        }
        Ok(address)
    }

    pub fn new(ty: Type, len: u64, init: &str, supply: &mut Supply) -> Result<Self> {
        let (bytes, free) = ((len as usize).saturating_mul(ty.bytes), supply.free_bytes);
        ensure!(bytes <= free, "{len} items do not fit: the emulator has {free} bytes free");
        supply.free_bytes -= bytes;
        let content = match (init, init.strip_prefix("fill:"), init.strip_prefix('@')) {
            ("uninit", ..) => return Ok(Self { ty, bytes, content: None }),
            ("zeros", ..) => vec![0; bytes],
            ("iota", ..) => ty.pack((0..len).map(|index| ty.nth(index))),
            ("random", ..) => ty.pack((0..len).map(|_| ty.random(&mut supply.random))),
            (_, Some(value), _) => ty.pack([ty.parse(value)?]).repeat(len as usize),
            (.., Some(path)) => ty.read(path.as_ref())?,
            _ => {
                let items = init.split(',').map(|item| ty.parse(item)).collect::<Result<Vec<_>>>();
                ty.pack(
                    items.context(
                        "expected zeros, iota, fill:VALUE, uninit, random, a list or @FILE",
                    )?,
                )
            }
        };
        let given = content.len() as f64 / ty.bytes as f64;
        ensure!(content.len() == bytes, "the buffer has {len} items, and {given} are given");
        Ok(Self { ty, bytes, content: Some(content) })
    }
}
