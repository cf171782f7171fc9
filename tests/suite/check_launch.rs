//! The ways in which `warpwise check` picks a kernel and sets up its launch.

use std::fs;

use crate::check::{assert_refused, check_in};

const HEADER: &str = ".version 8.3\n.target sm_90\n.address_size 64\n";

fn folder_with(module: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.ptx"), [HEADER, module].concat()).unwrap();
    folder
}

/// The final content of the first argument.
#[track_caller]
fn output(folder: &tempfile::TempDir, arguments: &str) -> Vec<f64> {
    let outcome = check_in(folder, &format!("k.ptx {arguments} --dump 0=out.txt"));
    assert_eq!(outcome.status, 0, "{outcome:?}");
    let text = fs::read_to_string(folder.path().join("out.txt")).unwrap();
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// A kernel that stores `%r`.
fn kernel(symbol: &str, body: &str) -> String {
    format!(
        ".entry {symbol}(.param .u64 out) {{ .reg .u64 %out; .reg .u32 %r; {body}
        ld.param.u64 %out, [out]; red.global.max.u32 [%out], %r; }}\n"
    )
}

#[test]
fn a_cpp_kernel_is_found_by_as_much_of_its_name_as_tells_it_apart() {
    let symbols = ["_ZN4demo4fillILi1EEEvPj", "_ZN4demo4fillILi2EEEvPj", "_ZN4demo5clearEPj"];
    let kernels = (1..).zip(symbols).map(|(n, it)| kernel(it, &format!("mov.u32 %r, {n};")));
    let folder = folder_with(&kernels.collect::<String>());
    let launch = |name: &str| format!("--kernel {name} --grid 1 --block 1 --arg u32[1]=zeros");
    for (name, number) in
        [("fill<1>", 1.0), ("demo::fill<2>", 2.0), ("clear", 3.0), (symbols[1], 2.0)]
    {
        assert_eq!(output(&folder, &launch(name)), [number], "{name}");
    }
    let outcome = check_in(&folder, &format!("k.ptx {}", launch("fill")));
    assert!(outcome.stderr.contains("demo::fill<1>") && !outcome.stderr.contains("clear"));
    assert_refused(outcome, "demo::fill<2>");
}

#[test]
fn variables_are_set_before_the_launch() {
    let body = "ld.const.u32 %r, [_ZN4demo5tableE + 8]; .reg .u32 %s; ld.global.u32 %s, [bias];
        add.u32 %r, %r, %s;";
    let variables = ".const .u32 _ZN4demo5tableE[4]; .global .u32 bias = 100;";
    let folder = folder_with(&(variables.to_owned() + &kernel("k", body)));
    let launch = "--kernel k --grid 1 --block 1 --arg u32[1]=zeros --set";
    assert_eq!(output(&folder, &format!("{launch} demo::table=u32[4]=iota")), [102.0]);
    assert_eq!(output(&folder, &format!("{launch} table=u32[3]=1,2,3 --set bias=u32:7")), [10.0]);
    assert_refused(check_in(&folder, &format!("k.ptx {launch} bias=u64:1")), "4 bytes");
}

#[test]
fn the_launch_gives_the_size_of_a_cluster() {
    let folder = folder_with(&kernel("k", "mov.u32 %r, %cluster_nctarank;"));
    let launch = "--kernel k --grid 4,2 --block 1 --arg u32[1]=zeros";
    assert_eq!(output(&folder, launch), [1.0]);
    assert_eq!(output(&folder, &format!("{launch} --cluster 2,2")), [4.0]);
}

/// Loads the tile of 2 rows and 8 columns at row 1 and column 4, and copies it out as it lies.
const LOAD_TILE: &str = "
    .reg .u64 %out, %map; .reg .pred %done; .shared .u64 full; .shared .align 1024 .b8 tile[64];
    ld.param.u64 %out, [out];
    mbarrier.init.shared.b64 [full], 1;
    fence.proxy.async;
    mbarrier.arrive.expect_tx.shared.b64 _, [full], 64;
    MAP
    cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes
        [tile], [%map, {4, 1}], [full];
    wait: mbarrier.try_wait.parity.shared.b64 %done, [full], 0;
    @!%done bra wait;
    cp.async.bulk.global.shared::cta.bulk_group [%out], [tile], 64;
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;";

#[test]
fn a_tensor_map_is_passed_by_value_by_pointer_or_in_a_struct() {
    let tensor = "tensor(2x8):f32[3x8]=iota";
    let by_value = "mov.u64 %map, map; cvta.param.u64 %map, %map;";
    let expected = [12, 13, 14, 15, 0, 0, 0, 0, 20, 21, 22, 23, 0, 0, 0, 0].map(f64::from);
    for (parameter, address, spec) in [
        (".align 64 .b8 map[128]", by_value.to_owned(), tensor.to_owned()),
        (".u64 map", "ld.param.u64 %map, [map];".to_owned(), tensor.to_owned()),
        (
            ".align 64 .b8 map[192]",
            format!("{by_value} add.u64 %map, %map, 64;"),
            format!("{{u32:1;{tensor}}}"),
        ),
    ] {
        let body = LOAD_TILE.replace("MAP", &address);
        let folder =
            folder_with(&format!(".entry k(.param .u64 out, .param {parameter}) {{ {body} }}"));
        let launch = format!("--kernel k --grid 1 --block 1 --arg f32[16]=uninit --arg {spec}");
        assert_eq!(output(&folder, &launch), expected, "{parameter}");
        let filled = output(&folder, &launch.replace("2x8", "2x8,fill=nan"));
        assert!(filled[3] == 15.0 && filled[4].is_nan(), "{filled:?}");
    }
}
