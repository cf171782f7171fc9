//! The stand-in libraries, and NVIDIA's own.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

macro_rules! built {
    ($name:literal) => {
        ($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

/// Of the two runtimes, a symbol with no version is the first one's.
pub const STAND_INS: [(&str, &[u8]); 3] =
    [built!("libcuda.so.1"), built!("libcudart.so.13"), built!("libcudart.so.12")];
/// The names that programs also load them by.
const ALIASES: [(&str, &str); 2] =
    [("libcuda.so", "libcuda.so.1"), ("libcudart.so", "libcudart.so.13")];

/// Those that bring machine code, by how their files start.
const CLOSED: [(&str, &str); 12] = [
    ("libcublas", "cuBLAS"),
    ("libcudnn", "cuDNN"),
    ("libcufft", "cuFFT"),
    ("libcufile", "cuFile"),
    ("libcurand", "cuRAND"),
    ("libcusolver", "cuSOLVER"),
    ("libcusparse", "cuSPARSE"),
    ("libcutensor", "cuTENSOR"),
    ("libnccl", "NCCL"),
    ("libnpp", "NPP"),
    ("libnvinfer", "TensorRT"),
    ("libnvjpeg", "nvJPEG"),
];

/// Where the stand-ins are.
pub struct Folder {
    /// A path that the loader's lists can hold.
    pub path: PathBuf,
    _open: File,
}

impl Folder {
    pub fn install(cache: &Path) -> io::Result<Self> {
        let folder = install(cache)?;
        let open = File::open(&folder)?;
        let path = match folder.to_string_lossy().contains([' ', ':', ';', ',', '$']) {
            true => format!("/proc/{}/fd/{}", std::process::id(), open.as_raw_fd()).into(),
            false => folder,
        };
        Ok(Self { path, _open: open })
    }
}

/// Makes sure that they are in a folder of `cache`, and returns that.
fn install(cache: &Path) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    STAND_INS.hash(&mut hasher);
    let folder = std::path::absolute(cache.join(format!("cuda-{:016x}", hasher.finish())))?;
    fs::create_dir_all(&folder)?;
    for (name, bytes) in STAND_INS {
        if !fs::read(folder.join(name)).is_ok_and(|found| found == bytes) {
            // Another run may be loading it.
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(bytes)?;
            file.persist(folder.join(name))?.set_permissions(Permissions::from_mode(0o755))?;
        }
    }
    for (alias, name) in ALIASES {
        match std::os::unix::fs::symlink(name, folder.join(alias)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(folder)
}

pub fn is_stand_in(file: &str) -> bool {
    STAND_INS.iter().any(|(name, _)| *name == file)
}

pub fn is_in_driver(function: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lines = include_str!("../stand-in/driver.txt").lines();
        lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
    });
    NAMES.contains(function)
}

/// Whether it is one of NVIDIA's compilers, which need no GPU.
pub fn is_compiler(file: &str) -> bool {
    ["libnvrtc", "libnvvm", "libnvJitLink"].iter().any(|start| file.starts_with(start))
}

/// Why a program that uses the shared library of this name cannot run, if it cannot.
pub fn refusal(file: &str) -> Option<String> {
    if file.starts_with("libcudart.so.") && !is_stand_in(file) {
        return Some(format!(
            "the program needs NVIDIA's own {file}; build it with nvcc 12 or 13, and `-cudart shared`"
        ));
    }
    let (_, name) = CLOSED.iter().find(|(start, _)| file.starts_with(start))?;
    Some(format!(
        "the program uses {name}, whose kernels have no PTX to run; build the parts that you want checked without it"
    ))
}
