//! A temporary file that neither an error nor a signal leaves behind.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

/// The paths of all drafts, or `None` until signals are watched. A signal waits for this lock.
static DRAFTS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

pub struct Draft {
    file: NamedTempFile,
    /// Dropped after the file, which is thus listed for as long as it exists.
    listing: Listing,
}

/// A path's place in [`DRAFTS`].
struct Listing(PathBuf);

impl Draft {
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn new(folder: &Path, mode: u32) -> io::Result<Self> {
        let (mut drafts, mut builder) = (lock(), tempfile::Builder::new());
        #[cfg(unix)]
        {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
            if drafts.is_none() {
                super::unix::before_fatal_signal(remove_all)?;
            }
        }
        let paths = drafts.get_or_insert_default();
        let file = builder.prefix(".warpwise-").tempfile_in(folder)?;
        paths.push(file.path().to_owned());
        Ok(Self { listing: Listing(file.path().to_owned()), file })
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Hands the file to `commit`, which no signal cuts short.
    pub fn finish<T>(self, commit: impl FnOnce(NamedTempFile) -> T) -> T {
        let mut drafts = lock();
        // `commit` may keep the file.
        self.listing.remove_from(&mut drafts);
        commit(self.file)
    }
}

impl Listing {
    fn remove_from(&self, drafts: &mut Option<Vec<PathBuf>>) {
        drafts.iter_mut().for_each(|paths| paths.retain(|path| *path != self.0));
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.remove_from(&mut lock());
    }
}

/// No draft is made or finished while the result lives.
#[cfg(unix)]
fn remove_all() -> impl Sized {
    let drafts = lock();
    drafts.iter().flatten().for_each(|path| _ = std::fs::remove_file(path));
    drafts
}

fn lock() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}
