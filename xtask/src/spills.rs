//! `cargo xtask spills`: what `ptxas` spills of each shipped kernel, for each kind of card.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use warpwise_kernels::__private::Entry;
use warpwise_kernels::__private::bounds::{Bounds, SharedLimit};
use xshell::{Shell, cmd};

use crate::build_ptx::SHIPPED_DIR;

/// Each target, with the KB of shared memory that a block can have there.
const TARGETS: [(&str, usize); 7] = [
    ("sm_75", 64),
    ("sm_80", 163),
    ("sm_86", 99),
    ("sm_89", 99),
    ("sm_90", 227),
    ("sm_100", 227),
    ("sm_120", 99),
];

type Kernel = (&'static str, fn(SharedLimit) -> Option<Bounds>);

macro_rules! kernels {
    ($($name:ident: $primitive:ident::$entry:ident $(<$($type:ty),+>)?;)*) => {
        [$((
            stringify!($name),
            <warpwise_kernels::__private::$primitive::entry::$entry $(<$($type),+>)?>::bounds,
        )),*]
    };
}

const KERNELS: &[Kernel] = &warpwise_kernels::__shipped_kernels!(kernels);

/// Prints a Markdown table of the bytes that each thread stores, for the kernels that spill at all.
/// No `wanted` target stands for all.
pub fn run(shell: &Shell, wanted: &[String]) -> Result<()> {
    let names = TARGETS.map(|(name, _)| name);
    let unknown = wanted.iter().find(|target| !names.contains(&target.as_str()));
    ensure!(unknown.is_none(), "the targets are {}", names.join(", "));
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|target| target == name);
    let targets: Vec<_> = TARGETS.into_iter().filter(|(name, _)| is_wanted(name)).collect();

    let folder = shell.current_dir().join(SHIPPED_DIR);
    let rows = KERNELS.par_iter().map(|&(name, bounds)| {
        let shell = Shell::new()?;
        let ptx = shell.read_file(folder.join(name).with_extension("ptx"))?;
        let spills = targets.iter().map(|&(target, shared_kb)| {
            let fitted =
                bounds(SharedLimit(shared_kb << 10)).map(|it| it.applied_to(&ptx).to_string());
            spill_stores(&shell, fitted.as_ref().unwrap_or(&ptx), target)
        });
        Ok((name, spills.collect::<Result<Vec<_>>>()?))
    });
    let rows = rows.collect::<Result<Vec<_>>>()?;

    let header: String = targets.iter().map(|(name, _)| format!(" {name} |")).collect();
    println!("| Kernel |{header}\n|---|{}", "--:|".repeat(targets.len()));
    for (name, spills) in rows.iter().filter(|(_, spills)| spills.iter().any(|&bytes| bytes > 0)) {
        println!(
            "| `{name}` |{}",
            spills.iter().map(|bytes| format!(" {bytes} |")).collect::<String>()
        );
    }
    Ok(())
}

fn spill_stores(shell: &Shell, ptx: &str, target: &str) -> Result<u32> {
    let folder = shell.create_temp_dir()?;
    let [input, output] = ["kernel.ptx", "kernel.cubin"].map(|name| folder.path().join(name));
    shell.write_file(&input, ptx)?;
    let report =
        cmd!(shell, "ptxas --verbose --gpu-name {target} {input} -o {output}").read_stderr()?;
    let before = report.split_once(" bytes spill stores").map(|(before, _)| before);
    let bytes = before.and_then(|before| before.rsplit(' ').next()?.parse().ok());
    bytes.with_context(|| format!("ptxas gave no figure for spills:\n{report}"))
}
