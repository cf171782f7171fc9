//! The version that is stamped on users' PTX.

use warpwise::{Custom, CustomCondition, Device, Error, Module, Reduce, SegmentedScan, Select};
use warpwise_test_kernels::{JoinRanges, PTX, StartHasAny};

const STAMP: &str = "warpwise_interface_2_";

#[test]
fn every_kernel_of_every_macro_is_stamped() {
    let kernels: Vec<_> =
        PTX.split(".entry ").skip(1).filter_map(|rest| rest.split('(').next()).collect();
    assert!(
        kernels.contains(&"by_u64_join_ranges") && kernels.contains(&"barrier_between_branches")
    );
    for kernel in kernels {
        assert!(PTX.contains(&format!(" {STAMP}{kernel}[")), "{kernel}");
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let newer = &*PTX.replace(STAMP, "warpwise_interface_12_").leak();
    let stream = Device::emulator().stream().unwrap();
    // SAFETY: no kernel is loaded, so none runs.
    let (operator, condition) = unsafe {
        let predicate: StartHasAny = bytemuck::Zeroable::zeroed();
        (Custom::<JoinRanges>::from_ptx(newer), CustomCondition::from_ptx(newer, predicate))
    };
    let refusals = [
        Reduce::new(&stream, operator, 1).err(),
        SegmentedScan::new(&stream, operator, 1, 1).err(),
        Select::new(&stream, condition, 1).err(),
        Module::from_ptx(stream.device(), newer).err(),
    ];
    for refusal in refusals.map(Option::unwrap) {
        assert!(matches!(refusal, Error::NewerPtx { found: 12, newest: 2, .. }), "{refusal}");
        let advice = "was built for interface version 12, and this warpwise knows versions up to 2; \
            update warpwise, or rebuild the PTX";
        assert!(refusal.to_string().ends_with(advice), "{refusal}");
    }
}
