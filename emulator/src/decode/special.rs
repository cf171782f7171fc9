//! Special registers.

use super::decoder::Decoder;
use crate::error::{Error, Result};
use crate::instruction::{Operation, Slot, Value};
use crate::memory::shared::RESERVED_BYTES;
use crate::program::Special;

/// How the names of PTX's other special registers start.
const UNSUPPORTED: [&str; 8] = [
    "%envreg",
    "%pm",
    "%gridid",
    "%clock_",
    "%globaltimer_",
    "%reserved_",
    "%aggr_",
    "%current_graph",
];
/// The warps of a multiprocessor.
const WARP_SLOTS: u64 = 64;

impl Decoder<'_, '_> {
    pub fn special(&mut self, name: &str, field: Option<&str>) -> Result<Slot> {
        let axis = ["x", "y", "z"].iter().position(|&axis| Some(axis) == field);
        let special = match (name, axis) {
            ("%tid", Some(axis)) => Special::Thread(axis),
            ("%ntid", Some(axis)) => Special::BlockDim(axis),
            ("%ctaid", Some(axis)) => Special::Block(axis),
            ("%nctaid", Some(axis)) => Special::GridDim(axis),
            ("%clusterid", Some(axis)) => Special::Cluster(axis),
            ("%nclusterid", Some(axis)) => Special::Clusters(axis),
            ("%cluster_ctaid", Some(axis)) => Special::BlockInCluster(axis),
            ("%cluster_nctaid", Some(axis)) => Special::ClusterDim(axis),
            ("%cluster_ctarank", _) => Special::Rank,
            ("%cluster_nctarank", _) => Special::ClusterBlocks,
            ("%is_explicit_cluster", _) => Special::IsExplicitCluster,
            ("%laneid", _) => Special::Lane,
            ("%warpid", _) => Special::Warp,
            ("%nwarpid", _) => return Ok(self.linker.constant(WARP_SLOTS)),
            ("%smid", _) => Special::Multiprocessor,
            ("%nsmid", _) => Special::Multiprocessors,
            ("%dynamic_smem_size", _) => Special::DynamicSharedBytes,
            ("%total_smem_size", _) => Special::TotalSharedBytes,
            ("%lanemask_lt", _) => Special::LaneMask([true, false, false]),
            ("%lanemask_le", _) => Special::LaneMask([true, true, false]),
            ("%lanemask_eq", _) => Special::LaneMask([false, true, false]),
            ("%lanemask_ge", _) => Special::LaneMask([false, true, true]),
            ("%lanemask_gt", _) => Special::LaneMask([false, false, true]),
            // Where cooperative groups look for the grid's barrier, and for their scratch.
            ("%envreg1", _) => Special::GridWorkspace(32),
            ("%envreg2", _) => Special::GridWorkspace(0),
            ("%reserved_smem_offset_begin" | "%reserved_smem_offset_0", _) => {
                return Ok(self.reserved(0));
            }
            ("%reserved_smem_offset_1", _) => return Ok(self.reserved(RESERVED_BYTES / 2)),
            ("%reserved_smem_offset_end" | "%reserved_smem_offset_cap", _) => {
                return Ok(self.reserved(RESERVED_BYTES));
            }
            ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", _) => {
                let time = self.temporary();
                self.emit(Operation::Value(Value::Clock), &[], &[time]);
                return Ok(time);
            }
            _ if UNSUPPORTED.iter().any(|start| name.starts_with(start)) => {
                let what = format!("the special register `{name}`");
                return Err(Error::unsupported(self.line, what));
            }
            _ => return Err(self.malformed(format!("there is no register or variable `{name}`"))),
        };
        Ok(self.linker.special(special))
    }

    fn reserved(&mut self, offset: usize) -> Slot {
        let address = self.linker.program.shared.reserved() + offset as u64;
        self.linker.constant(address)
    }
}
