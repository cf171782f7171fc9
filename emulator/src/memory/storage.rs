//! Where the bytes of an allocation are kept.

use std::ops::{Deref, DerefMut};

/// Memory that the host can also read and write, without telling the emulator.
pub type Lent = Box<dyn DerefMut<Target = [u8]> + Send>;

pub enum Storage {
    Owned(Vec<u8>),
    Lent(Lent),
}

impl Default for Storage {
    fn default() -> Self {
        Self::Owned(Vec::new())
    }
}

impl Deref for Storage {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Lent(bytes) => bytes,
        }
    }
}

impl DerefMut for Storage {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Lent(bytes) => bytes,
        }
    }
}
