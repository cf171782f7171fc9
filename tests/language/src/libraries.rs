//! Dependencies, and statics.

use glam::{Mat3, Quat, Vec3};
use warpwise_kernels::kernel;

static NAMES: [&str; 3] = ["one", "three", "eleven"];
static STEPS: [fn(f64) -> f64; 2] = [|x| x + 1.0, |x| x * 3.0];

table!(of_libm(x, y, z: f64) -> u64 {
    libm::erf(x), libm::lgamma(x), libm::tgamma(x), libm::j0(x), libm::exp2(x), libm::sin(x),
    libm::exp2f(x as f32), libm::fma(x, y, z), libm::remainder(x, y), libm::ldexp(x, y as i32),
    NAMES[x as usize % 3].len(), STEPS[y as usize % 2](x),
});

#[kernel]
pub fn of_glam(axis: &Vec3, angle: &f32, point: &mut Vec3) {
    let turn = Mat3::from_quat(Quat::from_axis_angle(axis.normalize(), *angle));
    *point = (turn.inverse() * *point).cross(*axis).lerp(*point, 0.25) / point.length();
}
