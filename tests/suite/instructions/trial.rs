//! A kernel in which a warpgroup runs one instruction that takes tiles or fragments.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use warpwise::{Device, Launch, Module};

use crate::support::upload;

pub const THREADS: usize = 128;
/// Where in the buffer the factors, the addend and the result start. The factors are also copied to
/// shared memory at the start, and from there to [`SHARED`] at the end.
pub const A: usize = 0;
pub const B: usize = 16 << 10;
pub const C: usize = 32 << 10;
pub const D: usize = 96 << 10;
const SHARED: usize = 160 << 10;
const END: usize = SHARED + C;

pub struct Trial {
    pub name: String,
    /// `%m` is the buffer, and `%s` the shared memory. `%own` and `%wide` are the buffer plus 4 and 8
    /// times the thread's number `%t`. `%r0` and `%w0` on are spare registers of 32 and 64 bits.
    pub code: String,
    /// Of the items at [`A`], [`B`] and [`C`].
    pub types: [&'static str; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Items {
    /// Floats are small integers, so every order of a sum gives the same.
    Exact,
    /// They lie between -2 and 2, and use all their bits.
    Real,
    /// The same without their signs.
    Magnitudes,
}

pub fn bits(ty: &str) -> usize {
    match ty {
        "e4m3" | "e5m2" => 8,
        _ => ty.trim_start_matches(char::is_alphabetic).parse().unwrap(),
    }
}

/// The bits of a float's exponent and fraction.
pub fn fields(ty: &str) -> Option<(u32, u32)> {
    Some(match ty {
        "e4m3" => (4, 3),
        "e5m2" => (5, 2),
        "f16" => (5, 10),
        "bf16" => (8, 7),
        "f32" | "tf32" => (8, 23),
        "f64" => (11, 52),
        _ => return None,
    })
}

fn item(ty: &str, items: Items, random: &mut Xoshiro256PlusPlus) -> u64 {
    let (any, choice): (u64, u64) = random.random();
    let Some((exponent, fraction)) = fields(ty) else {
        // Near the ends of the range, sums overflow.
        return if ty == "s32" && choice % 2 == 0 {
            (1 << 31) + any % 60_000 - 30_000
        } else {
            any
        };
    };
    let (bias, sign) = ((1 << (exponent - 1)) - 1, (choice & 1) << (exponent + fraction));
    match items {
        Items::Exact if ty != "f64" => {
            let ignored = if ty == "tf32" { any % (1 << 13) } else { 0 };
            let whole = [2 * bias, 2 * bias + 2, 2 * bias + 3][choice as usize / 2 % 3];
            sign | whole << (fraction - 1) | ignored
        }
        _ => {
            let magnitude = (bias - choice / 2 % 4) << fraction | (any % (1 << fraction));
            if items == Items::Magnitudes { magnitude } else { sign | magnitude }
        }
    }
}

impl Trial {
    pub fn ptx(&self) -> String {
        let copy = |label: &str, load: &str, store: &str| {
            format!(
                "shl.b32 %at, %t, 4;
                {label}: cvt.u64.u32 %far, %at; add.u64 %far, %far, %m; add.u32 %near, %at, %s;
                ld.{load}; st.{store};
                add.u32 %at, %at, {}; setp.lt.u32 %p, %at, {C}; @%p bra {label};",
                16 * THREADS
            )
        };
        let words = "{%r0, %r1, %r2, %r3}";
        let fill = copy(
            "fill",
            &format!("global.v4.b32 {words}, [%far]"),
            &format!("shared.v4.b32 [%near], {words}"),
        );
        let show = copy(
            "show",
            &format!("shared.v4.b32 {words}, [%near]"),
            &format!("global.v4.b32 [%far+{SHARED}], {words}"),
        );
        format!(
            ".version 8.4\n.target sm_90a\n.address_size 64
            .visible .entry trial(.param .u64 buffer) {{
                .shared .align 1024 .b8 tiles[{C}];
                .reg .pred %p; .reg .b32 %r<200>, %t, %s, %at, %near; .reg .b64 %w<32>, %m, %own, %wide, %far;
                ld.param.u64 %m, [buffer]; mov.u32 %t, %tid.x; mov.u32 %s, tiles;
                mad.wide.u32 %own, %t, 4, %m; mad.wide.u32 %wide, %t, 8, %m;
                {fill}
                fence.proxy.async; bar.sync 0;
                {}
                bar.sync 0;
                {show}
            }}",
            self.code
        )
    }

    /// All that the kernel leaves.
    pub fn run(&self, device: &Device, items: Items) -> Vec<u8> {
        let (mut random, mut bytes) = (Xoshiro256PlusPlus::seed_from_u64(0), Vec::new());
        for (ty, end) in self.types.into_iter().zip([B, C, D]) {
            while bytes.len() < end {
                bytes.extend(&item(ty, items, &mut random).to_le_bytes()[..bits(ty).div_ceil(8)]);
            }
        }
        bytes.resize(END, 0);
        let stream = device.stream().unwrap();
        let buffer = upload(&stream, &bytes);
        let kernel =
            Module::from_ptx(device, &self.ptx()).and_then(|module| module.kernel("trial"));
        // SAFETY: the kernel stays in its buffer.
        let outcome = kernel.and_then(|it| unsafe {
            it.launch(&stream, Launch::linear(1, THREADS as u32), &[&buffer])
        });
        outcome
            .and_then(|()| buffer.to_vec())
            .unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}
