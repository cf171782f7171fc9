//! The two ways in which a thread can copy host memory.

use std::mem::MaybeUninit;

/// Where the bytes that are written end up.
#[derive(Clone, Copy)]
pub enum Stores {
    Cached,
    /// Straight in memory, on x86-64.
    Streaming,
}

impl Stores {
    /// # Panics
    /// Unless the two are equally long.
    pub fn copy(self, source: &[u8], target: &mut [MaybeUninit<u8>]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Streaming => stream(source, target),
            _ => _ = target.write_copy_of_slice(source),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn stream(source: &[u8], target: &mut [MaybeUninit<u8>]) {
    use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};

    // SAFETY: any bytes make such a vector.
    let (head, vectors, tail) = unsafe { target.align_to_mut::<MaybeUninit<__m128i>>() };
    let (first, rest) = source.split_at(head.len());
    let (middle, last) = rest.split_at(size_of_val(vectors));
    head.write_copy_of_slice(first);
    tail.write_copy_of_slice(last);
    // SAFETY: each vector is aligned and ours, and the fence comes before anything else uses one.
    unsafe {
        for (vector, &bytes) in
            vectors.iter_mut().zip(middle.as_chunks::<{ size_of::<__m128i>() }>().0)
        {
            _mm_stream_si128(vector.as_mut_ptr(), bytemuck::cast(bytes));
        }
        _mm_sfence();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streaming_copy_starts_and_ends_at_any_byte() {
        let source: Vec<u8> = (1..=70).collect();
        for (start, len) in
            (0..17).flat_map(|start| (0..=source.len()).map(move |len| (start, len)))
        {
            let (mut found, mut expected) = ([MaybeUninit::new(0); 100], [0; 100]);
            Stores::Streaming.copy(&source[..len], &mut found[start..start + len]);
            expected[start..start + len].copy_from_slice(&source[..len]);
            // SAFETY: they were made initialised.
            assert_eq!(unsafe { found.assume_init_ref() }, expected);
        }
    }
}
