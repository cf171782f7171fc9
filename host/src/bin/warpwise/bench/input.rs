//! The user's own keys.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::cub::MAX_LEN;
use crate::files::{self, Dimensions, npy};
use crate::values::{Dtype, Number, Values, with_items};

pub struct Input {
    pub name: String,
    pub keys: Values,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        let keys = read_keys(path).with_context(|| path.display().to_string())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, keys })
    }

    pub fn dtype(&self) -> Dtype {
        fn of<T: Number>(_: &[T]) -> Dtype {
            T::DTYPE
        }
        with_items!(&self.keys, |keys| of(keys))
    }

    /// The low bits that CUB is told to sort. Told none, it would only copy.
    pub fn bits(&self) -> u32 {
        match &self.keys {
            Values::U32(keys) => keys.par_iter().max().map_or(0, |key| (key | 1).ilog2()) + 1,
            Values::U64(keys) => keys.par_iter().max().map_or(0, |key| (key | 1).ilog2()) + 1,
            Values::F16(_) => u16::BITS,
            Values::I32(_) | Values::F32(_) => u32::BITS,
            Values::I64(_) | Values::F64(_) => u64::BITS,
        }
    }
}

fn read_keys(path: &Path) -> Result<Values> {
    let file = files::input::Input::open(path)?;
    // The header tells, before gigabytes are read.
    if let &[len] = npy::read_header(&mut &file.head[..])?.shape() {
        ensure!(len > 0, "the array is empty, so there is nothing to time");
        ensure!(
            len <= MAX_LEN.into(),
            "the array has {len} keys, and the benchmark takes at most {MAX_LEN}"
        );
    }
    Ok(match npy::read(file, None, Dimensions::One)?.values {
        // As narrow integers are.
        Values::F16(keys) => Values::F32(keys.into_iter().map(f32::from).collect()),
        keys => keys,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unsigned_keys_lose_their_unused_bits() {
        let cases = [
            (Values::U32(vec![0, 0]), 1),
            (Values::U32(vec![3, 256, 255]), 9),
            (Values::U64(vec![1 << 40, 7]), 41),
            (Values::U64(vec![u64::MAX]), 64),
            (Values::I32(vec![1]), 32),
            (Values::F64(vec![0.0]), 64),
        ];
        for (keys, bits) in cases {
            assert_eq!(Input { name: String::new(), keys }.bits(), bits);
        }
    }
}
