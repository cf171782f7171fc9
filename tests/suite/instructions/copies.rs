//! The forms of the asynchronous copies. The kernels make their own tensor maps, which is the one
//! way that serves both a GPU and the emulator.

use super::trial::{C, D, Trial, bits};

/// By the numbers of `tensormap.replace`.
const ITEMS: [&str; 12] =
    ["u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "", "f64", "bf16", "tf32"];

#[derive(Clone, Copy, Debug)]
struct Map {
    item: &'static str,
    extents: &'static [usize],
    tile: &'static [usize],
    /// Along the second dimension.
    step: usize,
    /// 0 to 3, for none to 128 bytes.
    swizzle: usize,
    fills_with_nan: bool,
}

/// Runs `code` in the first thread, and waits for `bytes` bytes at `landed`. It gives up in the end,
/// and stores whether they came.
fn load(bytes: usize, code: &str) -> String {
    format!(
        ".shared .align 8 .b64 landed; setp.ne.u32 %p, %t, 0; @%p bra done;
        mbarrier.init.shared.b64 [landed], 1; fence.proxy.async;
        mbarrier.arrive.expect_tx.shared.b64 _, [landed], {bytes};
        {code}
        mov.u32 %r0, 0;
        again: mbarrier.test_wait.parity.shared.b64 %p, [landed], 0; selp.u32 %r1, 1, 0, %p;
        add.u32 %r0, %r0, 1; setp.eq.or.u32 %p, %r0, 100000, %p; @!%p bra again;
        st.global.u32 [%m+{D}+1024], %r1;
        done:"
    )
}

fn store(code: &str) -> String {
    format!(
        "setp.ne.u32 %p, %t, 0; @%p bra done; {code} cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; done:"
    )
}

impl Map {
    /// Leaves the map's address in `%w1`, and clears it again after `code`.
    fn around(self, code: &str) -> String {
        let (item, rank) =
            (ITEMS.iter().position(|&it| it == self.item).unwrap(), self.extents.len());
        let mut fields = vec![
            ("global_address", "%w0".to_owned()),
            ("rank", (rank - 1).to_string()),
            ("elemtype", item.to_string()),
            ("swizzle_mode", self.swizzle.to_string()),
            ("fill_mode", u8::from(self.fills_with_nan).to_string()),
        ];
        let mut stride = bits(self.item) / 8;
        for (at, (extent, tile)) in self.extents.iter().zip(self.tile).enumerate() {
            stride = (stride * extent).next_multiple_of(16);
            fields.push(("global_dim", format!("{at}, {extent}")));
            fields.push(("box_dim", format!("{at}, {tile}")));
            fields
                .push(("element_stride", format!("{at}, {}", if at == 1 { self.step } else { 1 })));
            fields.extend((at + 1 < rank).then(|| ("global_stride", format!("{at}, {stride}"))));
        }
        let replace = |(field, value): &(&str, String)| {
            let ty = if matches!(*field, "global_address" | "global_stride") { 64 } else { 32 };
            format!("tensormap.replace.tile.{field}.shared::cta.b1024.b{ty} [map], {value};\n")
        };
        format!(
            ".shared .align 128 .b32 map[32]; add.u64 %w0, %m, {C}; add.u64 %w1, %m, {D};
            setp.ge.u32 %p, %t, 32; @%p bra made;
            mov.u32 %near, map; mad.lo.u32 %near, %t, 4, %near; st.shared.u32 [%near], 0; bar.warp.sync -1;
            setp.ne.u32 %p, %t, 0; @%p bra filled;
            {}
            filled: bar.warp.sync -1;
            tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%w1], [map], 128;
            fence.proxy.tensormap::generic.acquire.gpu [%w1], 128;
            made: bar.sync 0;
            {code}
            bar.sync 0; st.global.u32 [%own+{D}], 0;",
            fields.iter().map(replace).collect::<String>()
        )
    }

    /// `operation` is `load`, `store` or a reduction.
    fn trial(self, operation: &str, corner: &str, offset: usize) -> Trial {
        let (tensor, tile) = (format!("[%w1, {{{corner}}}]"), format!("[%s+{offset}]"));
        let copy = format!("async.bulk.tensor.{}d", self.extents.len());
        let taken =
            |(at, &tile): (usize, &usize)| tile.div_ceil(if at == 1 { self.step } else { 1 });
        let bytes =
            self.tile.iter().enumerate().map(taken).product::<usize>() * bits(self.item) / 8;
        let code = match operation {
            "load" => load(
                bytes,
                &format!(
                    "cp.{copy}.shared::cluster.global.mbarrier::complete_tx::bytes {tile}, {tensor}, [landed];"
                ),
            ),
            "store" => store(&format!("cp.{copy}.global.shared::cta.bulk_group {tensor}, {tile};")),
            _ => store(&format!(
                "cp.reduce.{copy}.global.shared::cta.{operation}.bulk_group {tensor}, {tile};"
            )),
        };
        // As integers, the floats come in all kinds.
        let raw = if self.item == "f64" { "f64" } else { "u32" };
        Trial {
            name: format!("{operation} {corner} + {offset} of {self:?}"),
            code: self.around(&code),
            types: [raw; 3],
        }
    }
}

pub fn tensor() -> Vec<Trial> {
    let plain = Map {
        item: "f16",
        extents: &[72, 20],
        tile: &[64, 16],
        step: 1,
        swizzle: 0,
        fills_with_nan: false,
    };
    let mut trials = Vec::new();
    let tiles: [&[usize]; 6] = [&[64, 16], &[16, 16], &[32, 16], &[64, 16], &[16, 16], &[8, 16]];
    for (swizzle, tile) in [0, 1, 2, 3, 3, 2].into_iter().zip(tiles) {
        let map = Map { swizzle, tile, ..plain };
        trials.extend([
            map.trial("load", "48, 9", 0),
            map.trial("load", "-8, -3", 384),
            map.trial("store", "48, 9", 1024),
        ]);
    }
    for item in ["u8", "f16", "bf16", "f32", "tf32", "f64"] {
        let map =
            Map { item, extents: &[45, 20], tile: &[32, 8], fills_with_nan: item != "u8", ..plain };
        trials.push(map.trial("load", "32, 15", 0));
    }
    let others = [
        (Map { step: 3, ..plain }, "0, 7"),
        (Map { extents: &[1000], tile: &[256], ..plain }, "800"),
        (Map { extents: &[40, 5, 6], tile: &[16, 4, 3], swizzle: 1, ..plain }, "32, 2, 4"),
        (Map { extents: &[16, 3, 4, 2, 5], tile: &[8, 2, 3, 2, 2], ..plain }, "8, 2, 1, 1, 3"),
    ];
    trials.extend(
        others
            .iter()
            .flat_map(|(map, corner)| ["load", "store"].map(|it| map.trial(it, corner, 0))),
    );
    let reductions = [
        ("add", "f16"),
        ("add", "bf16"),
        ("add", "f32"),
        ("add", "u64"),
        ("min", "s32"),
        ("max", "f16"),
        ("inc", "u32"),
        ("xor", "u32"),
    ];
    trials.extend(reductions.map(|(operation, item)| {
        Map { item, tile: &[32, 16], ..plain }.trial(operation, "48, 9", 0)
    }));
    trials
}

pub fn linear() -> Vec<Trial> {
    let trial = |name: &str, code| Trial { name: name.to_owned(), code, types: ["u32"; 3] };
    let mut trials = Vec::new();
    for (cache, bytes, read) in
        [("ca", 4, ""), ("ca", 8, ", %r0"), ("cg", 16, ", %r0"), ("cg", 16, ", %p")]
    {
        let name = format!("cp.async.{cache}.shared.global [%near], [%far+{C}], {bytes}{read}");
        let code = format!(
            "mad.lo.u32 %near, %t, 32, %s; mad.wide.u32 %far, %t, 16, %m;
            rem.u32 %r0, %t, {bytes} + 1; setp.lt.u32 %p, %r0, 5; {name}; cp.async.wait_all;"
        );
        trials.push(trial(&name, code));
    }
    let name = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes";
    trials.push(trial(name, load(4000, &format!("{name} [%s+16], [%m+{C}+48], 4000, [landed];"))));
    let reductions =
        ["add.f32", "add.noftz.f16", "add.noftz.bf16", "max.s32", "min.bf16", "dec.u32", "or.b64"];
    let names =
        reductions.map(|it| format!("cp.reduce.async.bulk.global.shared::cta.bulk_group.{it}"));
    for name in
        names.iter().map(String::as_str).chain(["cp.async.bulk.global.shared::cta.bulk_group"])
    {
        trials.push(trial(name, store(&format!("{name} [%m+{C}+48], [%s+16], 32000;"))));
    }
    trials
}
