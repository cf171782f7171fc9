//! Where a kernel's shared variables lie.

use super::address::{Object, Region, SHARED_WINDOW};
use crate::error::{Error, Result};
use crate::limits;

/// Each variable has this many bits of the shared window to itself.
const SPAN_BITS: u32 = 20;
const START: u64 = 1 << (SPAN_BITS - 1);

#[derive(Clone, Debug)]
struct Variable {
    name: String,
    /// Where its bytes are kept.
    start: usize,
    bytes: usize,
}

/// The variables, in address order. The first is the dynamic shared memory, whose bytes are kept
/// after those of the others.
#[derive(Clone, Debug)]
pub struct SharedLayout {
    variables: Vec<Variable>,
    /// What the variables take on a GPU, which packs them.
    static_bytes: usize,
}

impl Default for SharedLayout {
    fn default() -> Self {
        let name = "dynamic shared memory".to_owned();
        Self { variables: vec![Variable { name, start: 0, bytes: 0 }], static_bytes: 0 }
    }
}

impl SharedLayout {
    /// The address of the dynamic shared memory.
    pub const DYNAMIC: u64 = (1 << SPAN_BITS) + START;

    /// Returns the new variable's address.
    pub fn add(&mut self, name: String, bytes: usize) -> Result<u64> {
        if self.variables.len() > limits::SHARED_VARIABLES {
            return Err(Error::over_limit("shared variables", limits::SHARED_VARIABLES));
        }
        let start = self.variables[0].start;
        self.variables.push(Variable { name, start, bytes });
        self.variables[0].start = (start + bytes).next_multiple_of(16);
        self.static_bytes += bytes;
        Ok(((self.variables.len() as u64) << SPAN_BITS) + START)
    }

    pub fn with_dynamic_bytes(&self, bytes: usize) -> Self {
        let mut layout = self.clone();
        layout.variables[0].bytes = bytes;
        layout
    }

    pub fn static_bytes(&self) -> usize {
        self.static_bytes
    }

    /// The length of the array that keeps a block's shared memory.
    pub fn kept_bytes(&self) -> usize {
        self.variables[0].start + self.variables[0].bytes
    }

    /// The variable whose span holds a generic address, and its name.
    #[inline]
    pub fn variable_near(&self, address: u64) -> Option<(Object, &str)> {
        let span = (address - SHARED_WINDOW) >> SPAN_BITS;
        let Variable { name, start, bytes } = self.variables.get(span.checked_sub(1)? as usize)?;
        let address = SHARED_WINDOW + (span << SPAN_BITS) + START;
        Some((Object { region: Region::Shared, address, start: *start, len: *bytes }, name))
    }
}
