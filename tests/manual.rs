//! Runs the examples of the manual, and checks what must not compile.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/sizes.md")]
#[doc = include_str!("../docs/checker.md")]
#[doc = include_str!("../docs/own-code.md")]
struct Manual;

/// A typed launch takes these arguments:
///
/// ```
/// # use warpwise::{Buffer, Stream};
/// # fn f(it: warpwise_examples::Kernels, s: &Stream, [mut a, mut b]: [Buffer<[f32; 3]>; 2], order: Buffer<u32>, floats: Buffer<f32>) {
/// it.gather_points(s, &a, &order, &mut b);
/// # }
/// ```
///
/// It refuses too few, another order, another item type, and a borrowed output:
///
/// ```compile_fail,E0061
/// # use warpwise::{Buffer, Stream};
/// # fn f(it: warpwise_examples::Kernels, s: &Stream, [mut a, mut b]: [Buffer<[f32; 3]>; 2], order: Buffer<u32>, floats: Buffer<f32>) {
/// it.gather_points(s, &a, &order);
/// # }
/// ```
///
/// ```compile_fail,E0277
/// # use warpwise::{Buffer, Stream};
/// # fn f(it: warpwise_examples::Kernels, s: &Stream, [mut a, mut b]: [Buffer<[f32; 3]>; 2], order: Buffer<u32>, floats: Buffer<f32>) {
/// it.gather_points(s, &order, &a, &mut b);
/// # }
/// ```
///
/// ```compile_fail,E0277
/// # use warpwise::{Buffer, Stream};
/// # fn f(it: warpwise_examples::Kernels, s: &Stream, [mut a, mut b]: [Buffer<[f32; 3]>; 2], order: Buffer<u32>, floats: Buffer<f32>) {
/// it.gather_points(s, &a, &floats, &mut b);
/// # }
/// ```
///
/// ```compile_fail,E0502
/// # use warpwise::{Buffer, Stream};
/// # fn f(it: warpwise_examples::Kernels, s: &Stream, [mut a, mut b]: [Buffer<[f32; 3]>; 2], order: Buffer<u32>, floats: Buffer<f32>) {
/// it.gather_points(s, &a, &order, &mut a);
/// # }
/// ```
#[cfg(doctest)]
struct TypedLaunches;
