//! Cooperative launches, clusters, and how many blocks run at once.

use warpwise::emulator::limits;
use warpwise::{Buffer, Device, Launch, Module, Result, Stream};

use crate::devices::gpu;

/// Each block stores its place, and what it knows of its cluster.
const PLACES: &str = "
    .version 8.0
    .target sm_90
    .address_size 64
    .visible .entry k(.param .u64 out) DIRECTIVES {
        .reg .b64 %at; .reg .b32 %r<4>;
        ld.param.u64 %at, [out];
        mov.u32 %r0, %ctaid.y; mov.u32 %r1, %nctaid.x; mov.u32 %r2, %ctaid.x;
        mad.lo.u32 %r0, %r0, %r1, %r2; mad.wide.u32 %at, %r0, 32, %at;
        mov.u32 %r0, %clusterid.x; mov.u32 %r1, %clusterid.y;
        mov.u32 %r2, %nclusterid.x; mov.u32 %r3, %nclusterid.y;
        st.global.v4.u32 [%at], {%r0, %r1, %r2, %r3};
        mov.u32 %r0, %cluster_ctaid.y; mov.u32 %r1, %cluster_nctaid.x;
        mov.u32 %r2, %cluster_ctarank; mov.u32 %r3, %cluster_nctarank;
        st.global.v4.u32 [%at+16], {%r0, %r1, %r2, %r3};
    }";

fn launch(stream: &Stream, ptx: &str, shape: Launch) -> Result<Vec<[u32; 8]>> {
    let kernel = Module::from_ptx(stream.device(), ptx)?.kernel("k")?;
    let out = Buffer::<[u32; 8]>::zeroed(stream, (shape.grid[0] * shape.grid[1]) as usize)?;
    // SAFETY: each block writes its own item.
    unsafe { kernel.launch(stream, shape, &[&out]) }?;
    out.to_vec()
}

fn blocks_know_their_cluster(stream: &Stream) {
    let grid = Launch::new([12, 4, 1], [1; 3]);
    let launches = [
        ("", grid, [1, 1]),
        ("", grid.with_cluster([3, 2, 1]), [3, 2]),
        ("", grid.with_cluster([4, 4, 1]), [4, 4]),
        ("", grid.with_cluster([2, 1, 1]).cooperative(), [2, 1]),
        (".reqnctapercluster 1, 4", grid, [1, 4]),
    ];
    for (directives, shape, [wide, high]) in launches {
        let expected = (0..48).map(|block| (block % 12, block / 12)).map(|(x, y)| {
            let rank = y % high * wide + x % wide;
            [x / wide, y / high, 12 / wide, 4 / high, y % high, wide, rank, wide * high]
        });
        let found = launch(stream, &PLACES.replace("DIRECTIVES", directives), shape).unwrap();
        assert_eq!(found, Vec::from_iter(expected), "{shape:?}");
    }
}

#[test]
fn blocks_know_their_cluster_on_the_emulator() {
    blocks_know_their_cluster(&Device::checking(0).stream().unwrap());
}

#[test]
#[ignore = "needs an H100"]
fn blocks_know_their_cluster_on_a_gpu() {
    blocks_know_their_cluster(&gpu());
}

#[test]
fn a_launch_that_a_gpu_would_refuse_is_refused() {
    let (stream, grid) = (Device::emulator().stream().unwrap(), Launch::linear(34, 1));
    let refusals = [
        ("", grid.with_cluster([4, 1, 1]), "clusters of [4, 1, 1] do not divide"),
        ("", grid.with_cluster([17, 1, 1]), "17 blocks, and may have 1 to 16"),
        ("", grid.with_cluster([0, 1, 1]), "0 blocks"),
        (".maxclusterrank 1", grid.with_cluster([2, 1, 1]), "may have 1 to 1"),
        (".explicitcluster", grid, "requires the shape of a cluster"),
        (".reqnctapercluster 2", grid.with_cluster([1; 3]), "requires a cluster of [2, 1, 1]"),
        ("", Launch::linear(132 * 32 + 1, 1).cooperative(), "only 4224 of them fit"),
        ("", Launch::linear(265, 1000).cooperative(), "only 264 of them fit"),
        (
            "",
            Launch::linear(265, 1).with_shared_bytes(76 << 10).cooperative(),
            "only 264 of them fit",
        ),
    ];
    for (directives, shape, message) in refusals {
        let error = launch(&stream, &PLACES.replace("DIRECTIVES", directives), shape).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_grid_barrier_ends_only_if_all_blocks_fit_an_h100() {
    let ptx = ".version 8.0 .target sm_80 .address_size 64
        .entry k(.param .u64 count) {
            .reg .b64 %at; .reg .b32 %r<2>; .reg .pred %p;
            ld.param.u64 %at, [count]; red.add.u32 [%at], 1; mov.u32 %r1, %nctaid.x;
            spin: ld.volatile.u32 %r0, [%at]; setp.lt.u32 %p, %r0, %r1; @%p bra spin;
        }";
    let stream = Device::emulator().stream().unwrap();
    let run = |blocks| launch(&stream, ptx, Launch::linear(blocks, 1).with_shared_bytes(100 << 10));
    assert_eq!(run(264).unwrap()[0][0], 264);
    assert!(run(265).unwrap_err().to_string().contains("1 blocks cannot start until others end"));
}

#[test]
fn static_shared_memory_ends_at_48_kb_unless_the_target_is_one_architecture() {
    let stream = Device::emulator().stream().unwrap();
    let run = |target: &str, bytes: usize| {
        let ptx = format!(
            ".version 8.0 .target {target} .address_size 64
            .entry k(.param .u64 out) {{ .shared .b8 all[{bytes}]; st.shared.u8 [all], 1; }}"
        );
        launch(&stream, &ptx, Launch::linear(1, 1)).map(drop)
    };
    let most = limits::STATIC_SHARED_BYTES;
    assert_eq!([run("sm_90", most), run("sm_90a", 4 * most)], [Ok(()), Ok(())]);
    assert!(
        run("sm_90", most + 1).unwrap_err().to_string().contains("49153 bytes of shared memory")
    );
}
