//! Functions that take any arguments, and hand them on with their own name.

/// The arguments that x86-64 passes on the stack. A function with fewer gets words of its caller's
/// frame here, which are copied and never looked at.
#[repr(C)]
pub struct Stacked(pub [u64; 10]);

/// No CUDA function takes a float, so each of its arguments is in these words. The file that uses
/// this supplies `forward`.
macro_rules! export {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, stacked: $crate::export::Stacked,
        ) -> u64 {
            forward(stringify!($name), &[a, b, c, d, e, f], &stacked.0)
        }
    )*};
}
