//! What saving a file takes on Unix: descriptors, owners, attributes and signals.

use std::collections::BTreeMap;
use std::ffi::{OsString, c_int};
use std::fs::File;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::{io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use xattr::FileExt;

use crate::signals::is_ignored;

/// Where a process finds its own descriptors. `/dev/stdout` is a link into one of them.
const DESCRIPTOR_FOLDERS: [&str; 3] = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"];
/// What a terminal, a supervisor or a resource limit sends to end a process.
const FATAL_SIGNALS: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ];

/// The descriptor that `path` names, if any. Opening the path would lose its offset and its flags.
pub fn open_descriptor(path: &Path) -> Option<io::Result<File>> {
    let descriptor: RawFd = path.file_name()?.to_str()?.parse().ok()?;
    let folder = path.parent()?.canonicalize().ok()?;
    let is_folder = |known| Path::new(known).canonicalize().is_ok_and(|known| known == folder);
    DESCRIPTOR_FOLDERS.into_iter().any(is_folder).then(|| duplicate(descriptor))
}

fn duplicate(descriptor: RawFd) -> io::Result<File> {
    // SAFETY: this touches no memory, and fails if the descriptor is not open.
    match unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the copy is open, and nothing else owns it.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

/// Tries to give `new` all that `old` has but its contents. A second hard link cannot be given.
pub fn can_stand_in(new: &File, old: &File) -> bool {
    old.metadata().is_ok_and(|metadata| metadata.nlink() == 1) && copy_metadata(old, new).is_ok()
}

fn copy_metadata(old: &File, new: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    // Access control lists are among these, and the folder may have given `new` one.
    let (wanted, present) = (attributes(old)?, attributes(new)?);
    for name in present.keys().filter(|&name| !wanted.contains_key(name)) {
        new.remove_xattr(name)?;
    }
    for (name, value) in wanted.iter().filter(|&(name, value)| present.get(name) != Some(value)) {
        new.set_xattr(name, value)?;
    }
    // Last, since a change of owner clears the set-ID bits.
    new.set_permissions(metadata.permissions())
}

fn attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    match file.list_xattr() {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(BTreeMap::new()),
        names => names?
            .map(|name| file.get_xattr(&name).map(|value| (name, value.unwrap_or_default())))
            .collect(),
    }
}

/// Fails, with the contents of `file` as they were, if the disk has no room for `len` bytes of it.
#[cfg(target_os = "linux")]
pub fn reserve(file: &File, len: u64) -> io::Result<()> {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    use std::os::fd::AsRawFd;

    let len = len.try_into().map_err(|_| FileTooLarge)?;
    // SAFETY: this touches no memory, and the descriptor is open.
    if unsafe { libc::fallocate(file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, len) } == 0 {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    // Not every file system can reserve.
    if matches!(error.kind(), StorageFull | QuotaExceeded) { Err(error) } else { Ok(()) }
}

#[cfg(not(target_os = "linux"))]
pub fn reserve(_: &File, _: u64) -> io::Result<()> {
    Ok(())
}

/// From now on a fatal signal first calls `clean_up`, whose result lives until the process ends.
pub fn before_fatal_signal<T: 'static>(clean_up: fn() -> T) -> io::Result<()> {
    let mut signals = Signals::new(FATAL_SIGNALS.into_iter().filter(|&s| !is_ignored(s)))?;
    thread::Builder::new().spawn(move || {
        // Once it is caught, the limit on a file's size fails the write, which says so.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let _guard = clean_up();
            _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
