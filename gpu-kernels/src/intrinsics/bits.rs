//! Values as the 32-bit words that registers hold.

use bytemuck::Pod;

/// The 32-bit words that hold a `T`.
#[inline(always)]
pub const fn word_count<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// The word of `value` at `index`, with zeros past its end.
#[inline(always)]
pub fn word<T: Pod>(value: &T, index: usize) -> u32 {
    let bytes = (&raw const *value).cast::<u8>();
    let mut word = [0; 4];
    // SAFETY: only bytes inside `value` are read, and every byte of a `Pod` is initialised.
    unsafe {
        if index < size_of::<T>() / 4 {
            return bytes.cast::<u32>().add(index).read_unaligned();
        } else if index < word_count::<T>() {
            bytes.add(4 * index).copy_to_nonoverlapping(word.as_mut_ptr(), size_of::<T>() % 4);
        }
    }
    u32::from_ne_bytes(word)
}

/// Replaces the word of `value` at `index`, as far as there is one.
#[inline(always)]
pub fn set_word<T: Pod>(value: &mut T, index: usize, word: u32) {
    let bytes = (&raw mut *value).cast::<u8>();
    // SAFETY: only bytes inside `value` are written, and any bits make a valid `Pod`.
    unsafe {
        if index < size_of::<T>() / 4 {
            bytes.cast::<u32>().add(index).write_unaligned(word);
        } else if index < word_count::<T>() {
            bytes
                .add(4 * index)
                .copy_from_nonoverlapping((&raw const word).cast(), size_of::<T>() % 4);
        }
    }
}

/// Applies `map` to each word of `value`.
#[inline(always)]
pub fn map_words<T: Pod>(mut value: T, map: impl Fn(u32) -> u32) -> T {
    for index in 0..word_count::<T>() {
        let mapped = map(word(&value, index));
        set_word(&mut value, index, mapped);
    }
    value
}

/// `value`, hidden from LLVM's rewriting.
#[inline(always)]
pub fn opaque(mut value: u32) -> u32 {
    // SAFETY: emits a comment.
    unsafe { ptx!("// opaque {}", inout(reg32) value) };
    value
}

/// Four bytes picked from `high:low`; nibble `i` of `selector` is the index of byte `i`.
#[inline(always)]
pub fn byte_permute(low: u32, high: u32, selector: u32) -> u32 {
    let picked;
    // SAFETY: computes on registers only.
    unsafe {
        ptx!(
            "prmt.b32 {}, {}, {}, {};",
            out(reg32) picked, in(reg32) low, in(reg32) high, in(reg32) selector
        )
    };
    picked
}

/// The upper half of the product, which LLVM would take from a wide one.
#[inline(always)]
pub fn multiply_high(a: u32, b: u32) -> u32 {
    let high;
    // SAFETY: computes on registers only.
    unsafe {
        ptx!("mul.hi.u32 {}, {}, {};", out(reg32) high, in(reg32) a, in(reg32) b, options(pure, nomem))
    };
    high
}

/// `a * b + c`, wrapping, in one instruction that LLVM cannot rearrange.
#[inline(always)]
pub fn multiply_add(a: u32, b: u32, c: u32) -> u32 {
    let sum;
    // SAFETY: computes on registers only.
    unsafe {
        ptx!("mad.lo.s32 {}, {}, {}, {};", lateout(reg32) sum, in(reg32) a, in(reg32) b, in(reg32) c, options(pure, nomem))
    };
    sum
}

/// `count`, plus 1 if the pair `a` is less than `b`. A key is at most two words.
///
/// It subtracts and adds the borrow, in half the instructions of a comparison.
#[inline(always)]
#[allow(clippy::if_same_then_else, reason = "the host build drops the instructions")]
pub fn count_if_less<K: Pod>(mut count: u32, a: (K, u32), b: (K, u32)) -> u32 {
    // SAFETY: computes on registers only.
    unsafe {
        if size_of::<K>() <= 4 {
            ptx!(
                "{{ .reg .u32 t; sub.cc.u32 t, {1}, {2}; subc.cc.u32 t, {3}, {4}; subc.u32 t, 0, 0; sub.u32 {0}, {0}, t; }}",
                inout(reg32) count, in(reg32) a.1, in(reg32) b.1,
                in(reg32) word(&a.0, 0), in(reg32) word(&b.0, 0)
            );
        } else {
            ptx!(
                "{{ .reg .u32 t; sub.cc.u32 t, {1}, {2}; subc.cc.u32 t, {3}, {4}; subc.cc.u32 t, {5}, {6}; subc.u32 t, 0, 0; sub.u32 {0}, {0}, t; }}",
                inout(reg32) count, in(reg32) a.1, in(reg32) b.1,
                in(reg32) word(&a.0, 0), in(reg32) word(&b.0, 0),
                in(reg32) word(&a.0, 1), in(reg32) word(&b.0, 1)
            );
        }
    }
    count
}

/// `a & b & c` in one instruction, which ptxas does not always find by itself.
#[inline(always)]
pub fn and3(a: u32, b: u32, c: u32) -> u32 {
    let all;
    // SAFETY: computes on registers only.
    unsafe {
        ptx!("lop3.b32 {}, {}, {}, {}, 0x80;", out(reg32) all, in(reg32) a, in(reg32) b, in(reg32) c)
    };
    all
}

/// `!value` if `tested` is 0, and else `value`. `ones` has every bit set.
///
/// As a multiply-add it runs beside the logic unit, which the ranking loop keeps full.
#[inline(always)]
pub fn complement_if_zero(mut value: u32, tested: u32, ones: u32) -> u32 {
    // SAFETY: computes on registers only.
    unsafe {
        ptx!(
            "{{ .reg .pred p; setp.ne.b32 p, {1}, 0; @!p mad.lo.s32 {0}, {0}, {2}, {2}; }}",
            inout(reg32) value, in(reg32) tested, in(reg32) ones
        )
    };
    value
}

/// The bits of the `f16` that is nearest to `number`.
#[inline(always)]
pub fn nearest_f16(number: f32) -> u16 {
    let bits;
    // SAFETY: computes on registers only.
    unsafe {
        ptx!("cvt.rn.f16.f32 {}, {};", out(reg16) bits, in(reg32) number, options(pure, nomem))
    };
    bits
}
