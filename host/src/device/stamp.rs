//! Reading the version that `warpwise-kernels` stamps on a user's kernels.

use warpwise_kernels::__private::stamp::{INTERFACE_VERSION, STAMP_PREFIX};

use crate::error::{Error, Result};

/// The version of the kernels in `ptx`, unless it is later than this release knows. PTX with no stamp
/// is of version 1.
pub fn check(ptx: &str) -> Result<u32> {
    let (mut latest, newest) = (1, INTERFACE_VERSION.into());
    for after_prefix in ptx.split(STAMP_PREFIX).skip(1) {
        let mut words =
            after_prefix.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if let Some((version, kernel)) = words.next().and_then(|stamp| stamp.split_once('_'))
            && let Ok(found) = version.parse()
        {
            if found > newest {
                return Err(Error::NewerPtx { kernel: kernel.to_owned(), found, newest });
            }
            latest = latest.max(found as u32);
        }
    }
    Ok(latest)
}
