//! Reading the version that `warpwise-kernels` stamps on a user's kernels.

use warpwise_kernels::__private::stamp::{INTERFACE_VERSION, STAMP_PREFIX};

use crate::error::{Error, Result};

/// Fails if a kernel in `ptx` is of a later version than this release knows. One with no stamp is of
/// version 1.
pub fn check(ptx: &str) -> Result<()> {
    let newest = INTERFACE_VERSION.into();
    for after_prefix in ptx.split(STAMP_PREFIX).skip(1) {
        let mut words =
            after_prefix.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if let Some((version, kernel)) = words.next().and_then(|stamp| stamp.split_once('_'))
            && let Ok(found) = version.parse()
            && found > newest
        {
            return Err(Error::NewerPtx { kernel: kernel.to_owned(), found, newest });
        }
    }
    Ok(())
}
