//! The forms of the matrix instructions.

use std::ops::Range;

use super::trial::{A, B, C, D, THREADS, Trial, bits};

/// For `d` and `c`, `a` and `b`.
type Types = [&'static str; 3];

const HALVES: [Types; 3] = [["f32", "f16", "f16"], ["f16", "f16", "f16"], ["f32", "bf16", "bf16"]];
const TF32: [Types; 1] = [["f32", "tf32", "tf32"]];
const BYTES: [Types; 3] =
    [["f32", "e4m3", "e4m3"], ["f32", "e5m2", "e4m3"], ["f32", "e5m2", "e5m2"]];
const INTEGERS: [Types; 3] = [["s32", "s8", "s8"], ["s32", "u8", "u8"], ["s32", "s8", "u8"]];
const NIBBLES: [Types; 2] = [["s32", "s4", "s4"], ["s32", "u4", "s4"]];
const DOUBLES: [Types; 1] = [["f64", "f64", "f64"]];

/// Some registers that hold items of one type.
struct Fragment {
    registers: Range<usize>,
    is_wide: bool,
}

impl Fragment {
    /// A warp's `items`, in the registers from `first` on.
    fn new(first: usize, items: usize, ty: &str) -> Self {
        let count = items * bits(ty) / 32 / bits(ty).max(32);
        Self { registers: first..first + count, is_wide: ty == "f64" }
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.registers
            .clone()
            .map(|index| format!("%{}{index}", if self.is_wide { 'w' } else { 'r' }))
    }

    fn list(&self) -> String {
        format!("{{{}}}", self.names().collect::<Vec<_>>().join(", "))
    }

    fn transfer(&self, start: usize, is_store: bool) -> String {
        let (base, bytes) = if self.is_wide { ("%wide", 8) } else { ("%own", 4) };
        let line = |(index, name): (usize, String)| {
            let (place, ty) = (format!("[{base}+{}]", start + index * THREADS * bytes), 8 * bytes);
            match is_store {
                true => format!("st.global.b{ty} {place}, {name};\n"),
                false => format!("ld.global.b{ty} {name}, {place};\n"),
            }
        };
        self.names().enumerate().map(line).collect()
    }
}

fn fragments([m, n, k]: [usize; 3], [sum, a, b]: Types) -> [Fragment; 3] {
    [Fragment::new(0, m * k, a), Fragment::new(8, k * n, b), Fragment::new(16, m * n, sum)]
}

fn trial(name: String, code: String, [sum, a, b]: Types) -> Trial {
    Trial { name, code, types: [a, b, sum] }
}

/// With `.satfinite` too, where that exists.
fn modes(types: Types) -> &'static [&'static str] {
    if types[0] == "s32" { &["", ".satfinite"] } else { &[""] }
}

pub fn mma() -> Vec<Trial> {
    let shapes: [(&[Types], &[[usize; 2]]); 6] = [
        (&HALVES, &[[16, 8], [16, 16]]),
        (&TF32, &[[16, 4], [16, 8]]),
        (&BYTES, &[[16, 32]]),
        (&INTEGERS, &[[8, 16], [16, 16], [16, 32]]),
        (&NIBBLES, &[[8, 32], [16, 32], [16, 64]]),
        (&DOUBLES, &[[8, 4], [16, 4], [16, 8], [16, 16]]),
    ];
    let mut trials = Vec::new();
    for (all_types, shapes) in shapes {
        for (&types @ [sum, ta, tb], &[m, k]) in
            all_types.iter().flat_map(|it| shapes.iter().map(move |shape| (it, shape)))
        {
            for mode in modes(types) {
                let name =
                    format!("mma.sync.aligned.m{m}n8k{k}.row.col{mode}.{sum}.{ta}.{tb}.{sum}");
                let [a, b, c] = fragments([m, 8, k], types);
                let loads =
                    [a.transfer(A, false), b.transfer(B, false), c.transfer(C, false)].concat();
                let operands = [&c, &a, &b, &c].map(Fragment::list).join(", ");
                trials.push(trial(
                    name.clone(),
                    format!("{loads} {name} {operands}; {}", c.transfer(D, true)),
                    types,
                ));
            }
        }
    }
    trials
}

/// Through memory, since the layout of a fragment is not promised.
pub fn wmma() -> Vec<Trial> {
    let usual = [[16, 16, 16], [32, 8, 16], [8, 32, 16]];
    let shapes: [(&[Types], &[[usize; 3]]); 4] = [
        (&HALVES, &usual),
        (&INTEGERS[..2], &usual),
        (&TF32, &[[16, 16, 8]]),
        (&DOUBLES, &[[8, 8, 4]]),
    ];
    let mut trials = Vec::new();
    for (all_types, shapes) in shapes {
        for (&types @ [sum, ta, tb], &[m, n, k]) in
            all_types.iter().flat_map(|it| shapes.iter().map(move |shape| (it, shape)))
        {
            for ([la, lb], stride) in [(["row", "col"], ""), (["col", "row"], ", 48")] {
                let [mut a, mut b, c] = fragments([m, n, k], types);
                let named = if ta == "f16" { sum.to_owned() } else { format!("{ta}.{tb}.{sum}") };
                if ta == "f16" {
                    (a.registers, b.registers) = (0..8, 8..16);
                }
                let (shape, [a, b, c]) = (format!("m{m}n{n}k{k}"), [a, b, c].map(|it| it.list()));
                let name = format!("wmma.mma.sync.aligned.{la}.{lb}.{shape}.{sum}.{named}");
                let code = format!(
                    "shr.u32 %at, %t, 5; mad.wide.u32 %far, %at, 8192, %m;
                    wmma.load.a.sync.aligned.{la}.{shape}.shared.{ta} {a}, [%s+{A}]{stride};
                    wmma.load.b.sync.aligned.{lb}.{shape}.global.{tb} {b}, [%m+{B}]{stride};
                    wmma.load.c.sync.aligned.{la}.{shape}.{sum} {c}, [%far+{C}]{stride};
                    {name} {c}, {a}, {b}, {c};
                    wmma.store.d.sync.aligned.{lb}.{shape}.global.{sum} [%far+{D}], {c}{stride};"
                );
                trials.push(trial(name, code, types));
            }
        }
    }
    // Kernels count on the layout of this one all the same.
    let c = Fragment::new(0, 16 * 16, "f32");
    let name = "wmma.load.c.sync.aligned.row.m16n16k16.f32".to_owned();
    let code = format!("{name} {}, [%m+{C}]; {}", c.list(), c.transfer(D, true));
    trials.push(trial(name, code, ["u32"; 3]));
    trials
}

/// `layout` has the high bits of both descriptors, and `start` is added to their addresses.
fn wgmma_trial(
    n: usize,
    types @ [sum, ta, tb]: Types,
    mode: &str,
    is_held: bool,
    layout: u64,
    start: usize,
    flags: &str,
) -> Trial {
    let k = 256 / bits(ta);
    let [a, _, c] = fragments([16, n, k], types);
    let describe = |register: &str, offset: usize| {
        format!(
            "add.u32 %at, %s, {}; and.b32 %at, %at, 0x3ffff; shr.u32 %at, %at, 4;
            cvt.u64.u32 {register}, %at; or.b64 {register}, {register}, {layout:#x};",
            offset + start
        )
    };
    let left = if is_held { a.list() } else { "%w0".to_owned() };
    let form = format!("wgmma.mma_async.sync.aligned.m64n{n}k{k}{mode}.{sum}.{ta}.{tb}");
    let code = format!(
        "{} {} {} {} wgmma.fence.sync.aligned; {form} {}, {left}, %w1, {flags};
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; {}",
        describe("%w0", A),
        describe("%w1", B),
        a.transfer(A, false),
        c.transfer(C, false),
        c.list(),
        c.transfer(D, true)
    );
    let held = if is_held { "registers" } else { "shared" };
    trial(format!("{form} {held}, {layout:#x} + {start}, {flags}"), code, types)
}

pub fn wgmma() -> Vec<Trial> {
    let layout = |swizzle: u64, leading: u64, stride: u64| {
        swizzle << 62 | (stride / 16) << 32 | (leading / 16) << 16
    };
    let mut trials = Vec::new();
    let half_sums = [["f16", "e4m3", "e5m2"]];
    for &types in [&HALVES[..], &TF32, &BYTES, &half_sums, &INTEGERS].concat().iter() {
        for (mode, is_held) in modes(types).iter().flat_map(|mode| [(mode, false), (mode, true)]) {
            let flags = match types {
                ["s32", ..] => "1",
                [_, ty, _] if bits(ty) != 16 => "1, 1, 1",
                _ if is_held => "1, 1, 1, 0",
                _ => "1, 1, 1, 0, 0",
            };
            trials.push(wgmma_trial(24, types, mode, is_held, layout(1, 16, 1024), 0, flags));
        }
    }
    let mut add = |n, is_held, layout, start, flags: &str| {
        trials.push(wgmma_trial(n, HALVES[0], "", is_held, layout, start, flags))
    };
    for (swizzle, transposes) in
        (0..4).flat_map(|it| ["0, 0", "1, 0", "0, 1"].map(|flags| (it, flags)))
    {
        let strides = if transposes == "0, 0" { [2048, 1024] } else { [1024, 512] };
        add(
            96,
            false,
            layout(swizzle, strides[0], strides[1]),
            0,
            &format!("1, 1, 1, {transposes}"),
        );
    }
    for start in [32, 96, 128, 1024 + 384] {
        add(16, false, layout(1, 16, 1024), start, "1, 1, 1, 0, 0");
        add(
            16,
            false,
            layout(1, 16, 1024) | (start as u64 / 128 % 8) << 49,
            start,
            "1, 1, 1, 1, 1",
        );
    }
    ["0, 1, 1, 0, 0", "1, -1, 1, 0, 0", "1, 1, -1, 1, 1", "1, -1, -1, 0, 0"]
        .into_iter()
        .for_each(|flags| add(8, false, layout(0, 128, 256), 0, flags));
    add(256, true, layout(0, 128, 256), 0, "1, -1, 1, 1");
    trials
}

pub fn moves() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (count, transposed) in
        [1, 2, 4].into_iter().flat_map(|count| [(count, ""), (count, ".trans")])
    {
        let tiles = Fragment::new(0, 32 * count, "b32");
        let (row, list) = (
            "mul.lo.u32 %at, %t, 37; and.b32 %at, %at, 127; mad.lo.u32 %near, %at, 48, %s;",
            tiles.list(),
        );
        let [load, store] = ["ld", "st"]
            .map(|it| format!("{it}matrix.sync.aligned.m8n8.x{count}{transposed}.shared.b16"));
        let codes = [
            format!("{row} {load} {list}, [%near+16]; {}", tiles.transfer(D, true)),
            format!("{row} {} {store} [%near], {list};", tiles.transfer(C, false)),
        ];
        trials.extend(
            [load, store].into_iter().zip(codes).map(|(name, code)| trial(name, code, ["u32"; 3])),
        );
    }
    let (name, tile) = ("movmatrix.sync.aligned.m8n8.trans.b16", Fragment::new(0, 32, "b32"));
    let code = format!("{} {name} %r0, %r0; {}", tile.transfer(A, false), tile.transfer(D, true));
    trials.push(trial(name.to_owned(), code, ["u32"; 3]));
    trials
}
