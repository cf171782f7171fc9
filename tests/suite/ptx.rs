//! What the committed PTX must look like.

use std::fs;

#[test]
fn the_compiler_does_not_copy_a_barrier_into_two_branches() {
    for (name, barriers) in [("barrier_between_branches", 1), ("collective_between_branches", 2)] {
        let mut kernels = warpwise_test_kernels::PTX.split(".entry ");
        let kernel = kernels.find(|kernel| kernel.starts_with(name)).unwrap();
        assert_eq!(kernel.matches("bar.sync").count(), barriers, "{kernel}");
    }
}

#[test]
fn every_shipped_kernel_targets_sm_75_and_keeps_its_tile_in_registers() {
    let files: Vec<_> =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../host/ptx")).unwrap().collect();
    assert!(!files.is_empty());
    for file in files {
        let path = file.unwrap().path();
        let ptx = fs::read_to_string(&path).unwrap();
        assert!(
            ptx.contains(".version 6.3\n.target sm_75\n") && ptx.contains(".maxntid"),
            "{path:?}"
        );
        assert!(!ptx.contains(".local"), "{path:?} indexes an array at run time");
    }
}

#[test]
fn the_manual_shows_the_starter_as_it_is() {
    let manual = include_str!("../../docs/kernels.md");
    for file in
        ["Cargo.toml", "build.rs", "kernels/Cargo.toml", "kernels/src/lib.rs", "src/main.rs"]
    {
        let path = format!("{}/../examples/starter/{file}", env!("CARGO_MANIFEST_DIR"));
        assert!(manual.contains(&fs::read_to_string(path).unwrap()), "{file}");
    }
}
