use std::collections::HashSet;

use rayon::ThreadPoolBuilder;

use super::*;

/// More than one seed's keys.
const LEN: usize = 70_001;

fn named(names: &str) -> Vec<&'static Shape> {
    select(&names.split(' ').map(String::from).collect::<Vec<_>>())
}

/// The bits of each key, in memory that was full of `old_byte`.
fn generate(shape: &Shape, len: usize, old_byte: u8) -> Vec<u64> {
    fn run<T: bytemuck::Pod>(fill: fn(&mut [T]), len: usize, old_byte: u8) -> Vec<u64> {
        let mut keys = vec![T::zeroed(); len];
        bytemuck::cast_slice_mut(&mut keys).fill(old_byte);
        fill(&mut keys);
        let bits = |key| bytemuck::bytes_of(key).iter().rfold(0, |sum, &it| sum << 8 | it as u64);
        keys.iter().map(bits).collect()
    }
    with_fill!(shape.fill, |fill| run(fill, len, old_byte))
}

fn keys(name: &str) -> Vec<u64> {
    generate(named(name)[0], LEN, 0)
}

fn distinct(name: &str, part: impl Fn(u64) -> u64) -> usize {
    keys(name).into_iter().map(part).collect::<HashSet<_>>().len()
}

fn share(name: &str, has: impl Fn(u64) -> bool) -> f64 {
    keys(name).into_iter().filter(|&key| has(key)).count() as f64 / LEN as f64
}

#[test]
fn a_name_selects_a_shape_or_a_group_once() {
    let cases = [("real", 26), ("hard", 22), ("all", 48), ("real cells-u32 zipf-u64", 27)];
    for (names, count) in cases {
        assert_eq!(named(names).len(), count, "{names}");
    }
    for (_, shape) in all() {
        assert_eq!(named(shape.name).len(), 1, "{}", shape.name);
        assert!(shape.name.contains(&shape.dtype().to_string()), "{}", shape.name);
    }
}

#[test]
fn each_shape_writes_every_key_repeatably_and_within_its_bits() {
    let one_thread = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (_, shape) in all() {
        for len in [1, 2, 33, LEN] {
            let (keys, bits, name) = (generate(shape, len, 0), shape.bits(len), shape.name);
            assert!(keys == one_thread.install(|| generate(shape, len, 0xff)), "{name} of {len}");
            let used = u64::BITS - keys.iter().max().unwrap().leading_zeros();
            assert!(used.max(1) <= bits, "{name} of {len}");
            // CUB would be slowed by bits that no key has.
            assert!(shape.bits.is_none() || len < LEN || used == bits, "{name}");
        }
    }
}

#[test]
fn a_permutation_has_each_index_once_and_no_trend() {
    for len in [1, 2, 3, 64, 65, LEN] {
        let mut keys = generate(named("permutation-u32")[0], len, 0);
        let rises = keys.windows(2).filter(|two| two[0] < two[1]).count();
        assert!(rises.abs_diff(len / 2) <= 2 * len.isqrt(), "{rises} of {len}");
        keys.sort_unstable();
        assert!(keys.into_iter().eq(0..len as u64), "{len}");
    }
}

#[test]
fn morton_codes_interleave_the_axes_of_the_bounding_box() {
    assert!((0..21).all(|bit| morton::spread(1 << bit) == 1 << (3 * bit)));
    for (name, bits) in [("morton-sphere-u32", 10), ("morton-blobs-u64", 21)] {
        let keys = keys(name);
        for axis in 0..3 {
            let mask = morton::spread((1 << bits) - 1) << axis;
            assert!([0, mask].iter().all(|&end| keys.iter().any(|key| key & mask == end)));
        }
    }
}

#[test]
fn fields_have_their_number_of_values() {
    assert_eq!(distinct("1k-ids-u32", |key| key), 1000);
    assert_eq!(distinct("hashed-group-and-row-u64", |key| key >> 32), 3000);
    assert_eq!(distinct("banded-matrix-u32", |key| key.wrapping_sub(key >> 16) & 0xffff), 64);
    assert_eq!(distinct("two-fields-u64", |key| key >> 20), 37);
    assert_eq!(distinct("same-halves-u64", |key| (key ^ key >> 32) & 0xffff_ffff), 1);
    assert_eq!(distinct("log-uniform-u32", |key| key.leading_zeros().into()), 33);
    assert_eq!(distinct("equal-u64", |key| key), 1);
    for byte in 0..8 {
        assert_eq!(distinct("nested-clusters-u64", |key| key >> (8 * byte) & 0xff), 4);
    }
    assert!(keys("sorted-u64").is_sorted());
}

#[test]
fn special_keys_have_their_share() {
    let is_text = |key: u64| {
        let bytes = key.to_be_bytes();
        bytes.iter().skip_while(|byte| byte.is_ascii_lowercase()).all(|&byte| byte == 0)
    };
    let cases = [
        (share("relu-f32", |key| key == 0), 0.49..=0.51),
        (share("bf16-in-f32", |key| key & 0xffff != 0), 0.0..=0.0),
        (share("noisy-bf16-f32", |key| key & 0xffff != 0), 0.0002..=0.0008),
        (share("small-signed-as-u64", |key| key > u64::MAX - 1_000_000), 0.49..=0.51),
        (share("rmat-edges-u64", |key| key & (1 << 32 | 1) == 0), 0.56..=0.58),
        (share("rmat-edges-u64", |key| key & (1 << 32 | 1) == 1), 0.18..=0.20),
        (share("sentinels-u64", |key| key == u64::MAX), 0.008..=0.012),
        (share("zipf-u64", |key| key == crate::bench::keys::mix(0)), 0.065..=0.074),
        (share("text-prefixes-u64", is_text), 1.0..=1.0),
    ];
    for (index, (share, range)) in cases.into_iter().enumerate() {
        assert!(range.contains(&share), "case {index}: {share}");
    }
    let keys = generate(named("outliers-u64")[0], 1_000_000, 0);
    assert!((3..=20).contains(&keys.iter().filter(|&key| key >> 36 != 0).count()));
}
