//! What is found in NVIDIA's own headers, and is no mistake of the program's.

use warpwise_emulator::__private::is_library;
use warpwise_emulator::FindingKind;

use super::finding::Finding;

/// Parts of the names of the kernels that compact their input in place. A thread writes only when
/// the earlier ones have read, but no fence says so, and some read through the read-only cache.
const IN_PLACE: [&str; 4] =
    ["DeviceSelectSweepKernel", "UniqueByKey", "UniqueAgent", "CopyIfAgent"];
/// The same for those that compare the key behind their tile, and then ignore the result.
const LOOKS_AHEAD: &str = "SetOpAgent";

/// How messages name shared memory.
const SHARED: [&str; 2] = [" of shared `", " of dynamic shared memory"];

pub fn is_library_kernel(name: &str) -> bool {
    name.starts_with("cub::") || name.starts_with("thrust::")
}

/// For a finding within one launch.
pub fn is_excused(finding: &Finding) -> bool {
    let (Some(launch), [first, ..]) = (finding.launch(), &finding.sites[..]) else { return false };
    let kernel = &launch.name;
    let mut innermost = finding.sites.iter().map(|site| site.source.first());
    let is_in_library = innermost.all(|line| line.map_or(is_library_kernel(kernel), is_library));
    let is_own = match finding.kind {
        // No argument decides how such a kernel orders its shared memory.
        FindingKind::DataRace if SHARED.iter().any(|it| finding.message.contains(it)) => {
            is_in_library
        }
        FindingKind::DataRace => {
            IN_PLACE.iter().any(|part| kernel.contains(part))
                && finding.sites.iter().any(|site| site.action.starts_with("reads"))
        }
        FindingKind::UninitializedRead => {
            let instruction = first.ptx.as_ref().and_then(|line| line.text.as_deref());
            kernel.contains(LOOKS_AHEAD) && instruction.is_some_and(|it| it.contains("ld.shared"))
        }
        _ => false,
    };
    is_own && is_library_kernel(kernel) || finding.is_harmless && is_in_library
}
