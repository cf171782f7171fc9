use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::low_level::raise;
use tempfile::TempDir;

use super::*;

const OLD: &str = "the old contents";

/// A folder with one file in it.
fn old_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, OLD).unwrap();
    (folder, path)
}

fn save_text(path: &Path, text: &str) -> Result<()> {
    save(path, |writer| writer.write_all(text.as_bytes()))
}

fn contents(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn entries(folder: &TempDir) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let (folder, path) = old_file();
    let fail = |path: &Path| {
        let result = save(path, |writer| {
            writer.write_all(b"half")?;
            Err(ErrorKind::StorageFull.into())
        });
        result.unwrap_err().downcast::<io::Error>().unwrap().kind()
    };
    assert_eq!(fail(&path), ErrorKind::StorageFull);
    assert_eq!(fail(&folder.path().join("new")), ErrorKind::StorageFull);
    assert_eq!((&*contents(&path), entries(&folder)), (OLD, 1));

    fs::hard_link(&path, folder.path().join("twin")).unwrap();
    assert_eq!(fail(&path), ErrorKind::StorageFull);
    assert_eq!((&*contents(&path), entries(&folder)), (OLD, 2));
}

#[test]
fn a_replaced_file_keeps_its_mode_owner_and_attributes() {
    let (_folder, path) = old_file();
    // Only root may give a file away, and not every file system has attributes.
    _ = chown(&path, Some(1234), Some(5678));
    _ = xattr::set(&path, "user.origin", b"survey");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let described = || {
        let metadata = fs::metadata(&path).unwrap();
        let origin = xattr::get(&path, "user.origin").ok();
        (metadata.mode(), metadata.uid(), metadata.gid(), origin)
    };
    let (before, reader) = (described(), File::open(&path).unwrap());
    save_text(&path, "new").unwrap();
    assert_eq!((&*contents(&path), described()), ("new", before));
    assert_eq!(io::read_to_string(reader).unwrap(), OLD, "it was not replaced in one step");
}

#[test]
fn every_hard_link_has_the_new_contents() {
    let (folder, path) = old_file();
    let twin = folder.path().join("twin");
    fs::hard_link(&path, &twin).unwrap();
    for text in ["short", "longer than the old contents", ""] {
        save_text(&path, text).unwrap();
        assert_eq!((&*contents(&path), &*contents(&twin), entries(&folder)), (text, text, 2));
    }
}

#[test]
fn a_failed_copy_keeps_the_result_and_says_where() {
    let (folder, path) = old_file();
    let mut new = NamedTempFile::new_in(&folder).unwrap();
    new.write_all(b"new").unwrap();
    let kept = new.path().to_owned();
    let error = overwrite(File::open(&path).unwrap(), new).unwrap_err();
    assert!(error.to_string().ends_with(kept.to_str().unwrap()), "{error}");
    assert_eq!(contents(&kept), "new");
}

#[test]
fn symbolic_links_stay_whether_or_not_their_file_exists() {
    let (folder, path) = old_file();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("inner")).unwrap();
    symlink("inner/second", at("first")).unwrap();
    symlink("../file", at("inner/second")).unwrap();
    for text in ["replaced", "created"] {
        save_text(&at("first"), text).unwrap();
        assert_eq!(contents(&path), text);
        assert!(at("first").is_symlink() && at("inner/second").is_symlink());
        fs::remove_file(&path).unwrap();
    }

    for (link, target) in [("loop", "loop"), ("lost", "absent/file")] {
        symlink(target, at(link)).unwrap();
        assert!(save_text(&at(link), "new").is_err() && at(link).is_symlink(), "{link}");
    }
}

#[test]
fn a_descriptor_is_written_where_it_stands() {
    let (_folder, path) = old_file();
    let mut file = File::create(&path).unwrap();
    file.write_all(b"before, ").unwrap();
    save_text(Path::new(&format!("/dev/fd/{}", file.as_raw_fd())), "result, ").unwrap();
    file.write_all(b"after").unwrap();
    assert_eq!(contents(&path), "before, result, after");
}

/// Runs itself again in a process that signals itself in the middle of a write.
#[test]
fn a_signal_leaves_the_old_file_and_nothing_else() {
    if let (Some(path), Ok(signals)) = (env::var_os("SAVE_TO"), env::var("SAVE_SIGNALS")) {
        let interrupted = |writer: &mut dyn Write| {
            writer.write_all(b"half")?;
            signals.split(' ').try_for_each(|signal| raise(signal.parse().unwrap()))?;
            std::thread::sleep(std::time::Duration::from_secs(60));
            Ok(())
        };
        return save(Path::new(&path), interrupted).unwrap();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    // A hang-up is ignored, as under `nohup`.
    for (signals, fatal) in [([SIGHUP, SIGINT], SIGINT), ([SIGHUP, SIGTERM], SIGTERM)] {
        let (folder, path) = old_file();
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", &name]).stdout(Stdio::null()).env("SAVE_TO", &path);
        child.env("SAVE_SIGNALS", signals.map(|signal| signal.to_string()).join(" "));
        let set_actions = || {
            for (signal, action) in [(SIGHUP, libc::SIG_IGN), (SIGINT, libc::SIG_DFL)] {
                // SAFETY: neither action is a handler.
                unsafe { libc::signal(signal, action) };
            }
            Ok(())
        };
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe { child.pre_exec(set_actions) };
        assert_eq!(child.status().unwrap().signal(), Some(fatal));
        assert_eq!((&*contents(&path), entries(&folder)), (OLD, 1));
    }
}
