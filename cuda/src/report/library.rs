//! What is found in NVIDIA's own headers, and is no mistake of the program's.

use warpwise_emulator::__private::is_library;
use warpwise_emulator::FindingKind;

use super::finding::Finding;

/// Parts of the names of the kernels that compact their input in place. A block writes only when
/// the look-back shows that the earlier ones have read, but no fence says so.
const IN_PLACE: [&str; 4] =
    ["DeviceSelectSweepKernel", "UniqueByKey", "UniqueAgent", "CopyIfAgent"];

/// For a finding within one launch.
pub fn is_excused(finding: &Finding) -> bool {
    let Some(kernel) = finding.launch().map(|launch| &launch.name) else { return false };
    let is_library_kernel = kernel.starts_with("cub::") || kernel.starts_with("thrust::");
    let is_in_library =
        finding.sites.iter().all(|site| site.source.first().map_or(is_library_kernel, is_library));
    let compacts = || {
        let [first, second] = &finding.sites[..] else { return false };
        finding.kind == FindingKind::DataRace
            && IN_PLACE.iter().any(|part| kernel.contains(part))
            && first.thread.map(|(block, _)| block) != second.thread.map(|(block, _)| block)
            && first.action.starts_with("reads") != second.action.starts_with("reads")
    };
    is_in_library && (finding.is_harmless || is_library_kernel && compacts())
}
