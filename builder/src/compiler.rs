//! The only module that knows how Rust becomes PTX: rustc's own `nvptx64` back end.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Message, MetadataCommand};

use crate::lines::OWN_FILE;
use crate::{Error, Result};

const TARGET: &str = "nvptx64-nvidia-cuda";
const CORE_SOURCE: &str = "lib/rustlib/src/rust/library";

/// For every crate.
const RUSTFLAGS: &[&str] = &[
    "-Ctarget-cpu=sm_75",
    "--emit=asm",
    // Equal kernels would become aliases, which PTX lacks.
    "-Zmerge-functions=disabled",
    // Jump threading copies a barrier into both arms of a branch.
    "-Zmir-enable-passes=-JumpThreading",
    // The back end has no library to call for these.
    "-Cllvm-args=-expand-fp-convert-bits=64",
    "-Zunstable-options",
];

/// For the crate of the kernels.
const OWN_FLAGS: &[&str] = &[
    // LLVM never copies a barrier, but rustc does not tell it which calls hold one. So it must copy
    // no call before inlining, and then inline them all.
    "-Cllvm-args=-simplifycfg-max-small-block-size=-1",
    "-Cllvm-args=-callsite-splitting-duplication-threshold=0",
    "-Cllvm-args=-inline-threshold=1000000",
    // A tile stays in registers only if every loop over it is unrolled.
    "-Cllvm-args=-unroll-threshold=10000",
];

/// The kernel crate gets its own copy of each function that it calls, and so can inline it.
const COPY_FUNCTIONS: &str = "-Zcross-crate-inline-threshold=always";

/// Every setting that shapes the PTX, whatever the crate's own release profile says.
const PROFILE: [&str; 7] = [
    "inherits='release'",
    "opt-level=3",
    "debug=false",
    "debug-assertions=false",
    "overflow-checks=false",
    "lto=false",
    "codegen-units=1",
];

/// What becomes of a panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panics {
    /// A handler formats its message.
    Report,
    /// It is one `trap`.
    Trap,
}

/// The PTX, as rustc writes it.
pub struct Assembly {
    pub own: String,
    /// That of each dependency, `core` among them.
    pub libraries: Vec<String>,
}

/// Runs cargo on one crate, for the GPU target.
pub struct Compiler {
    manifest: Utf8PathBuf,
    package: String,
    library: String,
    features: String,
    panics: Panics,
    workspace_root: Utf8PathBuf,
    target_dir: Utf8PathBuf,
    core_source: PathBuf,
}

impl Compiler {
    pub fn new(folder: &Path, features: &[String], panics: Panics) -> Result<Self> {
        let no_library = |reason: String| Error::NoLibrary { folder: folder.to_owned(), reason };
        let manifest = folder.join("Cargo.toml");
        let manifest = manifest.canonicalize().map_err(Error::at(&manifest))?;
        let metadata = MetadataCommand::new().manifest_path(&manifest).no_deps().exec();
        let metadata = metadata.map_err(|error| no_library(error.to_string()))?;
        let (package, library) = (metadata.packages.iter())
            .filter(|package| package.manifest_path.canonicalize().is_ok_and(|it| it == manifest))
            .find_map(|package| Some((package, package.targets.iter().find(|it| it.is_lib())?)))
            .ok_or_else(|| no_library("it has no `lib` target".to_owned()))?;
        // A folder of its own, since the cargo that runs a build script has locked the usual one.
        let ptx_dir = metadata.target_directory.join("ptx");
        // Cargo takes crates of one name, at one place in two workspaces, for the same.
        let workspace =
            BuildHasherDefault::<DefaultHasher>::new().hash_one(&metadata.workspace_root);
        Ok(Self {
            manifest: package.manifest_path.clone(),
            package: package.name.to_string(),
            library: library.name.clone(),
            features: features.join(","),
            panics,
            workspace_root: metadata.workspace_root.clone(),
            core_source: core_source(&ptx_dir)?,
            target_dir: ptx_dir.join(format!("{workspace:016x}-{panics:?}")),
        })
    }

    pub fn workspace_root(&self) -> &Utf8Path {
        &self.workspace_root
    }

    pub fn emit(&self, with_lines: bool) -> Result<Assembly> {
        let mut cargo = self.cargo("rustc");
        cargo.args(["--lib", "--message-format=json-render-diagnostics", "--"]).args(OWN_FLAGS);
        if with_lines {
            cargo.args(["-Cdebuginfo=line-directives-only", "-Zverbose-asm"]);
            cargo.arg(format!("--remap-path-prefix=={OWN_FILE}"));
            cargo.arg("--remap-path-scope=debuginfo");
        }
        let mut paths = Vec::new();
        for message in Message::parse_stream(run(&mut cargo)?.as_bytes()) {
            if let Ok(Message::CompilerArtifact(artifact)) = message {
                let is_own = artifact.manifest_path == self.manifest;
                let paths_of_gpu = artifact.filenames.iter().filter_map(|it| self.assembly_of(it));
                paths.extend(paths_of_gpu.map(|path| (is_own, path)));
            }
        }
        // Cargo names them as they finish.
        paths.sort();
        let texts = paths.iter().map(|(_, path)| fs::read_to_string(path).map_err(Error::at(path)));
        let mut libraries = texts.collect::<Result<Vec<_>>>()?;
        Ok(Assembly { own: libraries.pop().unwrap_or_default(), libraries })
    }

    /// The assembly of a crate for the GPU lies beside its metadata.
    fn assembly_of(&self, artifact: &Utf8Path) -> Option<Utf8PathBuf> {
        let name = artifact.file_name()?.strip_prefix("lib")?.strip_suffix(".rmeta")?;
        let is_for_gpu = artifact.starts_with(self.target_dir.join(TARGET));
        is_for_gpu.then(|| artifact.with_file_name(format!("{name}.s")))
    }

    pub fn clippy(&self) -> Result<()> {
        run(self.cargo("clippy").args(["--lib", "--", "--deny=warnings"])).map(drop)
    }

    /// The files that the last build read, apart from those of registries.
    pub fn inputs(&self) -> Result<Vec<String>> {
        pattern!(PATH = r"(?:\\ |\S)+");
        let path = self.target_dir.join(format!("{TARGET}/ptx/lib{}.d", self.library));
        let rule = fs::read_to_string(&path).map_err(Error::at(&path))?;
        let sources = PATH.find_iter(&rule).skip(1).map(|path| path.as_str().replace("\\ ", " "));
        Ok(sources.chain([self.manifest.to_string()]).collect())
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut rustflags = RUSTFLAGS.to_vec();
        let mut settings = PROFILE.map(str::to_owned).to_vec();
        // Cargo names a file in the workspace by its path from there.
        let core = self.core_source.strip_prefix(&self.workspace_root).unwrap_or(&self.core_source);
        let core_path = format!("--remap-path-prefix={}=library", core.display());
        match self.panics {
            Panics::Trap => {
                rustflags.extend(["-Cpanic=immediate-abort", COPY_FUNCTIONS]);
                settings.push("trim-paths='none'".to_owned());
            }
            Panics::Report => {
                rustflags.push("-Cpanic=abort");
                settings.extend([
                    format!("rustflags=['{COPY_FUNCTIONS}']"),
                    // Its formatting is large, and would be far larger if it were all inlined.
                    format!("package.core.rustflags=[{core_path:?}]"),
                    "package.core.opt-level='s'".to_owned(),
                    // A panic names its file, which must be the same in every checkout.
                    "trim-paths='object'".to_owned(),
                    "package.core.trim-paths='none'".to_owned(),
                    format!("package.{}.trim-paths='none'", self.package),
                ]);
            }
        }
        let mut cargo = tool("CARGO", "cargo");
        cargo
            .args([subcommand, "--quiet", "--manifest-path", self.manifest.as_str()])
            .args(["--features", &self.features, "--target-dir", self.target_dir.as_str()])
            .args(["--profile=ptx", "--target", TARGET, "-Zbuild-std=core"])
            .args(["-Zprofile-rustflags", "-Ztrim-paths"])
            .args(settings.iter().map(|setting| format!("--config=profile.ptx.{setting}")))
            // The target has no prebuilt `core` on stable, and its intrinsics are unstable.
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", &self.core_source)
            .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"))
            .env("CARGO_INCREMENTAL", "0")
            // Set when a build script runs under clippy.
            .env_remove("RUSTC_WORKSPACE_WRAPPER");
        cargo
    }
}

/// The toolchain's own, or else conda-forge's package of the same version.
fn core_source(target_dir: &Utf8Path) -> Result<PathBuf> {
    let rustc = |argument: &str| run(tool("RUSTC", "rustc").arg(argument));
    let own = Path::new(rustc("--print=sysroot")?.trim()).join(CORE_SOURCE);
    if own.exists() {
        return Ok(own);
    }

    let banner = rustc("--version")?;
    let version = banner.split(' ').nth(1).ok_or(Error::NoCoreSource)?;
    let prefix = target_dir.join(format!("rust-src-{version}"));
    let fetched = prefix.join(CORE_SOURCE);
    if !fetched.exists() {
        run(Command::new("micromamba")
            .args(["create", "-qy", "-p", prefix.as_str(), "-c", "conda-forge", "--no-deps"])
            .arg(format!("rust-src={version}")))
        .map_err(|_| Error::NoCoreSource)?;
    }
    Ok(fetched.into())
}

/// Cargo tells a build script which toolchain it runs.
fn tool(variable: &str, name: &str) -> Command {
    Command::new(env::var_os(variable).unwrap_or(name.into()))
}

/// Returns what the command prints.
fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_owned();
    let output = command.stderr(Stdio::inherit()).output().map_err(Error::at(&program))?;
    if !output.status.success() {
        return Err(Error::Failed { program: program.display().to_string() });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
