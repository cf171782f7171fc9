//! The values of special registers.

use super::machine::Machine;
use crate::lanes::{Mask, Row, WARP};
use crate::launch::coordinates;
use crate::limits::MULTIPROCESSORS;
use crate::program::Special;

/// For the warp that starts with `first_thread` of `block`.
pub fn special_row(
    machine: &Machine<'_>,
    special: Special,
    block: u32,
    first_thread: usize,
) -> Row {
    let (launch, first_thread) = (&machine.launch, first_thread as u32);
    let by_lane =
        |value: &dyn Fn(u32) -> u32| std::array::from_fn(|lane| value(lane as u32).into());
    let uniform = match special {
        Special::Thread(axis) => {
            return by_lane(&|lane| coordinates(first_thread + lane, launch.block)[axis]);
        }
        Special::Lane => return by_lane(&|lane| lane),
        Special::LaneMask(wanted) => return by_lane(&|lane| lane_mask(lane, wanted)),
        Special::BlockDim(axis) => launch.block[axis],
        Special::Block(axis) => launch.block_position(block)[axis],
        Special::GridDim(axis) => launch.grid[axis],
        Special::Warp => first_thread / WARP as u32,
        Special::Multiprocessor => block % MULTIPROCESSORS as u32,
        Special::Multiprocessors => MULTIPROCESSORS as u32,
        Special::DynamicSharedBytes => launch.shared_bytes as u32,
        Special::TotalSharedBytes => (launch.shared_bytes + machine.shared.static_bytes()) as u32,
        Special::Cluster(axis) => launch.block_position(block)[axis] / launch.cluster_shape()[axis],
        Special::Clusters(axis) => launch.clusters()[axis],
        Special::BlockInCluster(axis) => {
            launch.block_position(block)[axis] % launch.cluster_shape()[axis]
        }
        Special::ClusterDim(axis) => launch.cluster_shape()[axis],
        Special::Rank => block % launch.cluster_blocks() as u32,
        Special::ClusterBlocks => launch.cluster_blocks() as u32,
        Special::IsExplicitCluster => launch.cluster.is_some().into(),
        Special::GridWorkspace(shift) => {
            let address = machine.device.grid_workspace.filter(|_| launch.is_cooperative);
            (address.unwrap_or(0) >> shift) as u32
        }
    };
    [uniform.into(); WARP]
}

fn lane_mask(lane: u32, wanted: [bool; 3]) -> Mask {
    let [below, equal] = [(1 << lane) - 1, 1 << lane];
    let parts = [below, equal, !(below | equal)].into_iter().zip(wanted);
    parts.map(|(lanes, is_wanted): (Mask, bool)| if is_wanted { lanes } else { 0 }).sum()
}
