//! Comparing, copying and searching arrays and slices.

use core::str;

/// Bytes, and in the last one a length that is not known when the kernel is compiled.
pub type Bytes = [u8; 48];

fn front(bytes: &Bytes) -> &[u8] {
    &bytes[..usize::from(bytes[47]) % 48]
}

fn changed(mut bytes: Bytes, change: impl FnOnce(&mut Bytes)) -> Bytes {
    change(&mut bytes);
    bytes
}

fn words(bytes: Bytes) -> [u32; 12] {
    bytemuck::cast(bytes)
}

table!(of_bytes(a, b, c: Bytes) -> u64 {
    a == b, a.cmp(&b), words(a) == words(b), words(a).cmp(&words(b)),
    front(&a) == front(&b), front(&a).cmp(front(&b)), front(&a).cmp(&b[..]),
    a.starts_with(front(&b)), a.ends_with(front(&b)),
    front(&a).contains(&c[0]), front(&a).iter().rposition(|&byte| byte == c[0]),
    changed(a, |a| a[..front(&b).len()].copy_from_slice(front(&b))),
    changed(a, |a| a.copy_within(..front(&b).len() / 2, front(&c).len() / 2)),
    changed(a, |a| a.copy_within(front(&b).len().., 0)),
    changed(a, |a| a[front(&b).len()..].fill(c[0])),
    changed(a, |a| a[front(&b).len()..].reverse()),
    changed(a, |a| a.rotate_left(front(&b).len())),
    changed(a, |a| a[..16].sort_unstable()),
    str::from_utf8(front(&a)).ok().map(|text| text.trim().parse::<u64>().ok()),
});
