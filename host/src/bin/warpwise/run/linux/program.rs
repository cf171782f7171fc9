//! Getting a program that can run.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use object::read::ReadCache;
use object::read::elf::ElfFile64;
use object::{Endianness, Object};
use warpwise_cuda::Stop;

use super::child::Supervisor;

const FLAGS: [&str; 5] =
    ["--cudart=shared", "-lineinfo", "-g", "--extended-lambda", "--expt-relaxed-constexpr"];
/// All that an H100 has, and no machine code, which nothing would run.
const ARCHITECTURE: &str = "--generate-code=arch=compute_90a,code=compute_90a";
const ARCHITECTURE_FLAGS: [&str; 4] =
    ["-arch", "--gpu-architecture", "-gencode", "--generate-code"];

/// Returns the program, which is in `folder`. `libraries` has the stand-in for the driver.
pub fn compile(
    supervisor: &mut Supervisor,
    source: &Path,
    flags: &[OsString],
    libraries: &Path,
    folder: &Path,
) -> Result<PathBuf> {
    source.metadata().with_context(|| source.display().to_string())?;
    let program = folder.join(source.file_stem().expect("it has an extension"));
    let mut nvcc = Command::new("nvcc");
    let is_architecture = |flag: &OsString| {
        ARCHITECTURE_FLAGS.iter().any(|it| flag.to_string_lossy().starts_with(it))
    };
    nvcc.args(FLAGS).args((!flags.iter().any(is_architecture)).then_some(ARCHITECTURE));
    nvcc.arg(source).args(flags).arg("-L").arg(libraries).arg("-lcuda").arg("-o").arg(&program);
    nvcc.env("TMPDIR", folder).stdin(Stdio::null()).stdout(io::stderr());
    let status = supervisor.run(&mut nvcc).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            anyhow!("a .cu file needs `nvcc` on the PATH; conda-forge has it as cuda-nvcc")
        }
        _ => anyhow!("cannot start nvcc: {error}"),
    })?;
    ensure!(
        status.success(),
        "nvcc did not compile {}; --nvcc=FLAG gives it more flags",
        source.display()
    );
    Ok(program)
}

/// Refuses a program for a library that it is linked to, which this machine may not even have.
pub fn admit(program: &Path) -> Result<(), Stop> {
    let Ok(file) = File::open(program).map(ReadCache::new) else { return Ok(()) };
    let Ok(elf) = ElfFile64::<Endianness, _>::parse(&file) else { return Ok(()) };
    let libraries = elf.import_libraries().into_iter().flatten().flatten();
    let mut refusals =
        libraries.filter_map(|it| warpwise_cuda::refusal(&String::from_utf8_lossy(it.name())));
    refusals.next().map_or(Ok(()), |message| Err(Stop { kind: "unsupported", message }))
}

pub fn not_started(program: &Path, error: io::Error) -> anyhow::Error {
    let name = program.display();
    match error.kind() {
        io::ErrorKind::NotFound if program.components().count() == 1 && program.is_file() => {
            anyhow!("`{name}` is not on the PATH; for the one in this folder, write ./{name}")
        }
        io::ErrorKind::PermissionDenied if program.is_file() => {
            anyhow!("{name} is not executable; the name of a source file must end in .cu")
        }
        _ => anyhow!("cannot start {name}: {error}"),
    }
}
