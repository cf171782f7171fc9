//! Turns the compiler's output into PTX that loads.

use std::path::Path;
use std::{fmt, fs};

use crate::description::Description;
use crate::items::Unit;
use crate::lines::{self, Lines};
use crate::link::{NO_RETURN, link};
use crate::remainder::make_exact;
use crate::shared::{Variable, Variables};
use crate::{Error, NOTICE, Result, launches, panics};

/// The first version with both `inlined_at` and `.noreturn`. CUDA 11.2 brought it.
const NEWER_VERSION: &str = ".version 7.2";

pattern!(ENTRY = r"(?m)^(\.visible \.entry (\w+)\([^)]*\)).*\n\{\n");
pattern!(HEADER = r"(?m)^\.(version|target|address_size) .*\n");
pattern!(VERSION = r"\.version .*");
pattern!(BOUNDS = r"// launch_bounds (\d+) (\d+)");
// The directives that `Lines` replaces, and labels that only a debugger's tables would use.
pattern!(DEBUGGING = r"^(\.file|\.section|\$L__(tmp|func_begin|func_end)\d+:)");
// Labels carry the function's position in the crate, which is no part of its meaning.
pattern!(NUMBERED = r"(\$L__BB|__local_depot|\bprototype_)\d+");

/// The kernels of a crate. It displays as one module.
#[derive(Clone, Debug)]
pub struct Ptx {
    header: String,
    shared: Vec<Variable>,
    /// Statics, and functions that were not inlined.
    common: String,
    /// Names and texts, in order of name.
    kernels: Vec<(String, String)>,
    tables: String,
    descriptions: Vec<Description>,
}

impl Ptx {
    /// Keeps line information if there is a `root` to put before its paths.
    pub(crate) fn new(own: &str, libraries: &[String], root: Option<&str>) -> Result<Self> {
        let own = make_exact(own);
        let mut own = Unit::parse(&own);
        let descriptions = Description::take_all(&mut own);
        let assembly = &link(own, libraries)?;
        let (mut entries, rest) = entries(assembly);
        if entries.is_empty() {
            return Err(Error::NoKernel);
        }
        entries.sort_by_key(|&[_, name, _]| name);

        let (mut lines, mut shared) = (root.map(Lines::new), Variables::default());
        let mut kernels = Vec::new();
        for [signature, name, body] in entries {
            let description = descriptions.iter().find(|it| it.name == name);
            let takes_any_block = !description.is_some_and(|it| it.is_safe);
            let bounds = match BOUNDS.captures(body) {
                Some(bounds) => format!(".maxntid {}\n.minnctapersm {}\n", &bounds[1], &bounds[2]),
                None if takes_any_block && panics::is_reported_by(body) => {
                    panics::REGISTERS_OF_ANY_BLOCK.to_owned()
                }
                None => String::new(),
            };
            let mut text = tidy(&format!("{signature}\n{bounds}{body}"), &mut lines, &mut shared);
            if let Some(description) = description {
                text = description.mark_borrows(text);
            }
            kernels.push((name.to_owned(), text));
        }
        let common = tidy(&HEADER.replace_all(&rest, ""), &mut lines, &mut shared);
        let mut header: String = HEADER.find_iter(&rest).map(|line| line.as_str()).collect();
        if lines.is_some() || common.contains(NO_RETURN) {
            header = VERSION.replace(&header, NEWER_VERSION).into_owned();
        }
        let tables = lines.as_ref().map_or(String::new(), Lines::tables);
        Ok(Self { header, shared: shared.into_all(), common, kernels, tables, descriptions })
    }

    /// Each kernel's name, with a module that holds it alone. The driver compiles a whole module
    /// when it loads one.
    pub fn split(&self) -> impl Iterator<Item = (&str, String)> {
        self.kernels.chunks(1).map(|kernel| (kernel[0].0.as_str(), self.module(kernel)))
    }

    /// Writes the module to a file.
    ///
    /// # Errors
    /// [`Error::Io`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        fs::write(&path, self.to_string()).map_err(Error::at(&path))
    }

    /// Writes the module beside `path`, with the extension `ptx`, and its [launches](Self::launches)
    /// to `path`.
    ///
    /// # Errors
    /// [`Error::Namesakes`] or [`Error::Io`].
    pub fn write_launches(&self, path: impl AsRef<Path>) -> Result<()> {
        let ptx = path.as_ref().with_extension("ptx");
        let source = self.launches(&ptx.file_name().unwrap_or_default().to_string_lossy())?;
        self.write(ptx)?;
        fs::write(&path, source).map_err(Error::at(&path))
    }

    /// Rust for `include!`, which finds the module at `ptx_file` from its own folder.
    ///
    /// It defines a struct `Kernels`, with `Kernels::PTX`, `Kernels::new(&device)` and a method for
    /// each `#[kernel]`. The structs that those take must be in scope, under their own names.
    ///
    /// # Errors
    /// [`Error::Namesakes`].
    pub fn launches(&self, ptx_file: &str) -> Result<String> {
        launches::source(&self.descriptions, ptx_file)
    }

    fn module(&self, kernels: &[(String, String)]) -> String {
        let texts = kernels.iter().flat_map(|(_, text)| ["\n", text]);
        let code: String = [self.common.as_str()].into_iter().chain(texts).collect();
        let used = self.shared.iter().filter(|variable| code.contains(&variable.symbol));
        let shared: String = used.map(|variable| variable.declaration.as_str()).collect();
        [NOTICE, &self.header, &shared, &code, &self.tables].concat()
    }
}

impl fmt::Display for Ptx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.module(&self.kernels))
    }
}

/// Fails at the first trap of a kernel, or of any function if a kernel makes calls.
pub fn refuse_panics(assembly: &str) -> Result<()> {
    let first_trap = |code: &str| {
        let before = &code[..code.find("\ttrap;")?];
        let directive = before.lines().rfind(|line| line.trim_start().starts_with(".loc\t"));
        let frame = directive.and_then(|directive| lines::frames(directive).next());
        Some(frame.map_or("an unknown line".to_owned(), |[file, line, _]| format!("{file}:{line}")))
    };
    let (entries, rest) = entries(assembly);
    let in_functions = first_trap(&rest);
    for [_, kernel, body] in entries {
        let in_callees = || in_functions.clone().filter(|_| body.contains("\tcall"));
        if let Some(place) = first_trap(body).or_else(in_callees) {
            return Err(Error::Panics { kernel: kernel.to_owned(), place });
        }
    }
    Ok(())
}

/// The signature, name and body of each kernel, and all the other text.
fn entries(mut assembly: &str) -> (Vec<[&str; 3]>, String) {
    let (mut entries, mut rest) = (Vec::new(), String::new());
    // To capture a body of megabytes would take most of a build's time.
    while let Some(entry) = ENTRY.captures(assembly) {
        let (head, (_, [signature, name])) = (entry.get_match(), entry.extract());
        let from_brace = &assembly[head.end() - "{\n".len()..];
        let len = from_brace.find("\n}\n").map_or(from_brace.len(), |end| end + "\n}\n".len());
        entries.push([signature, name, &from_brace[..len]]);
        rest += &assembly[..head.start()];
        assembly = &from_brace[len..];
    }
    (entries, rest + assembly)
}

/// Drops comments and padding, which are more than half of the compiler's output.
fn tidy(text: &str, lines: &mut Option<Lines<'_>>, shared: &mut Variables) -> String {
    let mut tidied = String::new();
    for line in NUMBERED.replace_all(text, "$1").lines() {
        let code = line.split("//").next().unwrap_or(line);
        let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
        match lines {
            Some(lines) if code.starts_with(".loc ") => tidied += lines.rewrite(line),
            Some(lines) if code.starts_with("$L__func_begin") => lines.start_function(),
            _ if code.is_empty() || code.starts_with(".loc ") || DEBUGGING.is_match(&code) => {}
            _ => tidied.extend([&shared.resolve(&code), "\n"]),
        }
    }
    tidied
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assembly(kernels: &[(&str, &str)]) -> String {
        let mut text = String::from("// LLVM\n.version 7.0\n.target sm_75\n.address_size 64\n\n");
        for (name, body) in kernels {
            text +=
                &format!(".visible .entry {name}(\n\t.param .u32 p\n)\n{{\n{body}\tret;\n\n}}\n");
        }
        text
    }

    fn render(kernels: &[(&str, &str)]) -> String {
        Ptx::new(&assembly(kernels), &[], None).unwrap().to_string()
    }

    #[test]
    fn a_kernel_that_reports_panics_fits_any_block_unless_it_has_bounds() {
        let panic = "\tcall.uni fail, (param0);\n\t} // callseq 0\n\texit;\n";
        let bounded = format!("\t// launch_bounds 128 1\n{panic}");
        for (body, is_limited) in [(panic, true), (&bounded, false), ("\ttrap;\n", false)] {
            assert_eq!(render(&[("k", body)]).contains(".maxnreg 64"), is_limited, "{body}");
        }
    }

    #[test]
    fn launch_bounds_become_directives() {
        let expected = ".version 7.0\n.target sm_75\n.address_size 64\n\n\
            .visible .entry k(\n.param .u32 p\n)\n.maxntid 512\n.minnctapersm 2\n{\nret;\n}\n";
        assert_eq!(render(&[("k", "\t// launch_bounds 512 2\n")]), format!("{NOTICE}{expected}"));
    }

    #[test]
    fn output_does_not_depend_on_the_order_of_kernels() {
        assert_eq!(
            render(&[("a", "$L__BB0_1:\n"), ("b", "$L__BB1_2:\n")]),
            render(&[("b", "$L__BB0_2:\n"), ("a", "$L__BB1_1:\n")]),
        );
    }

    #[test]
    fn a_panic_path_names_its_kernel_and_line() {
        let body =
            "\t.loc\t7 2 9 // src/panicking.rs:2:9 @[ @own@/src/lib.rs:5:44 ]\n\ttrap; exit;\n";
        let error = refuse_panics(&assembly(&[("fine", ""), ("bad", body)])).unwrap_err();
        assert_eq!(error.to_string(), "kernel `bad` can panic, at src/lib.rs:5");
    }
}
