//! Operators of the user's own.

use approx::assert_relative_eq;
use rand::RngExt;
use warpwise::{Custom, Error, Scan, Stream};
use warpwise_kernels::__private::scan::tuning::policy;
use warpwise_kernels::{Monoid, OperatorKernels};
use warpwise_test_kernels::{JoinRanges, MatrixProduct, Moments, PTX};

use crate::calls;
use crate::devices::on_each_device;
use crate::reference::{Item, folds};
use crate::support::{self, random, upload};
use crate::{reduce, scan};

pub fn operator<M: OperatorKernels>() -> Custom<M> {
    // SAFETY: `build-ptx --check` keeps the PTX current.
    unsafe { Custom::<M>::from_ptx(PTX) }
}

/// Of odd determinant, so that no product decays to zero and hides the order.
fn matrices(len: usize) -> Vec<[u32; 4]> {
    random(len, |rng| {
        [u32::summand(rng) | 1, u32::summand(rng), u32::summand(rng) << 1, u32::summand(rng) | 1]
    })
}

pub fn ranges(len: usize) -> Vec<[u32; 3]> {
    (1..=len as u32).map(|start| [start, start + 1, JoinRanges::SEAL]).collect()
}

/// NVIDIA/cccl#774.
fn matrix_products_equal_a_left_fold(stream: &Stream) {
    let initial = [3, 1, 4, 1];
    for len in scan::lengths::<[u32; 4]>() {
        let items = matrices(len);
        scan::check(
            stream,
            operator::<MatrixProduct>(),
            Some(initial),
            &items,
            &folds(&items, initial, MatrixProduct::combine),
        );
    }
    // The last length has more partial results than one warp's tile holds.
    for len in reduce::lengths::<[u32; 4]>().into_iter().chain([300 * reduce::tile::<[u32; 4]>()]) {
        let items = matrices(len);
        let expected = items.iter().copied().fold(MatrixProduct::IDENTITY, MatrixProduct::combine);
        assert_eq!(
            calls::reduce(stream, &items, operator::<MatrixProduct>()),
            Ok(expected),
            "{len}"
        );
    }
}
on_each_device!(matrix_products_equal_a_left_fold);

/// NVIDIA/cccl#458. The operator stops the kernel if it is given anything else.
fn an_operator_sees_only_neighbouring_results_in_order(stream: &Stream) {
    for len in scan::lengths::<[u32; 3]>().into_iter().chain(reduce::lengths::<[u32; 3]>()) {
        let items = ranges(len);
        let expected = folds(&items, JoinRanges::IDENTITY, JoinRanges::combine);
        scan::check(stream, operator::<JoinRanges>(), None, &items, &expected);
        assert_eq!(calls::reduce(stream, &items, operator::<JoinRanges>()), Ok(expected[len]));
    }
}
on_each_device!(an_operator_sees_only_neighbouring_results_in_order);

fn wide_items_have_tiles_of_their_own(stream: &Stream) {
    let assert_close = |found: Moments, expected: Moments| {
        assert_eq!(found.count, expected.count);
        let [found, expected] = [found, expected].map(|it| [it.mean, it.m2, it.m3]);
        assert_relative_eq!(found[..], expected[..], epsilon = 1e-9, max_relative = 1e-9);
    };
    let (policy, tile) = (policy(size_of::<Moments>()), reduce::tile::<Moments>());
    let lengths = support::lengths(policy.tile_len(), policy.threads, 5);
    for len in lengths.into_iter().chain([tile - 1, tile, tile + 1]) {
        let items = random(len, |rng| Moments::of(rng.random()));
        let (expected, moments) =
            (folds(&items, Moments::IDENTITY, Moments::combine), operator::<Moments>());
        assert_close(calls::reduce(stream, &items, moments).unwrap(), expected[len]);
        let mut scanned = upload(stream, &items);
        Scan::new(stream, moments, len).unwrap().inclusive_in_place(&mut scanned).unwrap();
        for (found, &expected) in scanned.to_vec().unwrap().into_iter().zip(&expected[1..]) {
            assert_close(found, expected);
        }
    }
}
on_each_device!(wide_items_have_tiles_of_their_own, one_emulator);

fn a_module_without_the_kernel_is_named(stream: &Stream) {
    // SAFETY: no kernel is found, so none runs.
    let operator = unsafe {
        Custom::<JoinRanges>::from_ptx(".version 6.3\n.target sm_75\n.address_size 64\n")
    };
    let error = calls::reduce(stream, &ranges(1), operator).unwrap_err();
    let is_emulator = stream.device().info().is_emulator;
    assert!(is_emulator || matches!(error, Error::Driver { code: 500, .. }), "{error}");
    assert!(error.to_string().contains("kernel `reduce_join_ranges`"), "{error}");
}
on_each_device!(a_module_without_the_kernel_is_named);
