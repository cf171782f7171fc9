//! Putting bytes at a path, without harm to what is there.

mod draft;
#[cfg(unix)]
mod unix;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::{env, iter};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use self::draft::Draft;
#[cfg(unix)]
use self::unix::{can_stand_in, open_descriptor, reserve};

/// Linux's limit on a chain of symbolic links.
const MAX_LINKS: usize = 40;
/// What a shell gives a new file, before the umask.
const NEW_MODE: u32 = 0o666;
/// For the draft of a file that may not be everyone's to read.
const PRIVATE_MODE: u32 = 0o600;

/// Saves what `fill` writes. A file does not change unless all of that succeeds.
pub fn save(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    try_save(path, fill).with_context(|| format!("could not write {}", path.display()))
}

fn try_save(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    // The system follows the links first, and refuses a loop or a link that it protects.
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        metadata => Some(metadata?),
    };
    let mut target = std::path::absolute(path)?;
    for step in link_chain(target.clone()) {
        if let Some(descriptor) = open_descriptor(&step) {
            return Ok(fill(&mut descriptor?)?);
        }
        target = step;
    }
    let folder = target.parent().unwrap_or(&target);
    match existing {
        None => {
            let mut draft = Draft::new(folder, NEW_MODE)?;
            fill(draft.file())?;
            draft.finish(|new| Ok(new.persist(&target).map(drop).map_err(io::Error::from)?))
        }
        Some(metadata) if metadata.is_file() => {
            // Renaming alone would get round the file's own protection.
            let old = File::options().write(true).open(path)?;
            let mut draft = match Draft::new(folder, PRIVATE_MODE) {
                Err(error) if is_read_only(&error) => Draft::new(&env::temp_dir(), PRIVATE_MODE),
                draft => draft,
            }?;
            fill(draft.file())?;
            draft.finish(|new| replace(old, new, &target))
        }
        // A pipe or a device cannot be replaced.
        Some(_) => Ok(fill(&mut File::create(path)?)?),
    }
}

/// `path`, and each path that its symbolic links lead to. The last need not exist.
fn link_chain(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    iter::successors(Some(path), |link| Some(link.parent()?.join(link.read_link().ok()?)))
        .take(MAX_LINKS + 1)
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

/// Renames `new` over `old`, which is atomic, unless that would lose something or is refused.
fn replace(old: File, new: NamedTempFile, target: &Path) -> Result<()> {
    if !can_stand_in(new.as_file(), &old) {
        return overwrite(old, new);
    }
    new.persist(target).map(drop).or_else(|refusal| overwrite(old, refusal.file))
}

/// Copies `new` into `old`, which stays the same file.
fn overwrite(mut old: File, mut new: NamedTempFile) -> Result<()> {
    let len = new.as_file().metadata()?.len();
    reserve(&old, len)?;
    new.rewind()?;
    let copied = io::copy(new.as_file_mut(), &mut old).and_then(|_| old.set_len(len));
    copied.with_context(|| {
        new.disable_cleanup(true);
        format!("it is partly written, and the whole result is in {}", new.path().display())
    })
}

#[cfg(not(unix))]
fn open_descriptor(_: &Path) -> Option<io::Result<File>> {
    None
}

#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &File) -> bool {
    true
}

#[cfg(not(unix))]
fn reserve(_: &File, _: u64) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests;
