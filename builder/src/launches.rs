//! Writes the Rust that launches each `#[kernel]` with arguments of the right types.

use std::collections::{BTreeSet, HashMap};

use crate::description::{Description, Parameter, Passing};
use crate::{Error, NOTICE, Result};

// A type's own path may lead through private modules, so the host imports it as it likes.
pattern!(PATH = r"(?:\w+::)+(\w+)");

const UNSAFE_CONTRACT: &str = "# Safety\nWith this shape and these arguments, the kernel keeps the \
    contract of `warpwise_kernels::Block`, and any of its own.";

/// The struct `Kernels`, for the PTX in the file `ptx_file` beside it.
pub fn source(kernels: &[Description], ptx_file: &str) -> Result<String> {
    let parameters = || kernels.iter().flat_map(|kernel| &kernel.parameters);
    refuse_namesakes(parameters())?;
    let layouts: BTreeSet<_> =
        parameters().filter(|it| it.item.contains("::")).map(layout).collect();
    let layouts: String = layouts.into_iter().collect();
    let each = |line: fn(&Description) -> String| kernels.iter().map(line).collect::<String>();
    let fields = each(|kernel| format!("    {}: ::warpwise::Kernel,\n", kernel.name));
    let loads = each(|it| format!("            {0}: module.kernel(\"{0}\")?,\n", it.name));
    let methods = each(method);
    Ok(format!(
        "{NOTICE}
/// The kernels of a crate, loaded on a device.
#[derive(Clone, Debug)]
#[allow(dead_code, non_snake_case)]
pub struct Kernels {{
{fields}}}

#[allow(dead_code, non_snake_case, unused_variables, clippy::all)]
impl Kernels {{
    /// The crate, compiled.
    pub const PTX: &'static str = include_str!({ptx_file:?});

    /// Loads them all.
    pub fn new(device: &::warpwise::Device) -> ::warpwise::Result<Self> {{
        let module = ::warpwise::Module::from_ptx(device, Self::PTX)?;
        Ok(Self {{
{loads}        }})
    }}
{methods}}}
{layouts}"
    ))
}

fn refuse_namesakes<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> Result<()> {
    let mut paths = HashMap::new();
    for found in parameters.flat_map(|parameter| PATH.captures_iter(&parameter.item)) {
        let (path, [name]) = found.extract();
        if let Some(first) = paths.insert(name, path).filter(|&first| first != path) {
            return Err(Error::Namesakes { first: first.to_owned(), second: path.to_owned() });
        }
    }
    Ok(())
}

fn item(parameter: &Parameter) -> String {
    PATH.replace_all(&parameter.item, "$1").into_owned()
}

/// Items are plain data, so a launch is sound with any type that passes this.
fn layout(parameter: &Parameter) -> String {
    let (item, Parameter { size, align, .. }) = (item(parameter), parameter);
    format!(
        "
const _: () = assert!(
    size_of::<{item}>() == {size} && align_of::<{item}>() >= {align},
    \"on the GPU, `{item}` has {size} bytes and an alignment of {align}\",
);
"
    )
}

fn method(kernel: &Description) -> String {
    let Description { name, parameters, .. } = kernel;
    let unused = |name: &str| {
        let mut names = (0..).map(|count| name.to_owned() + &"_".repeat(count));
        names.find(|name| parameters.iter().all(|it| it.name != *name)).unwrap_or_default()
    };
    let (stream, shape) = (unused("stream"), unused("shape"));
    let mut taken = vec![format!("{stream}: &::warpwise::Stream")];
    taken.extend((!kernel.is_safe).then(|| format!("{shape}: ::warpwise::Launch")));
    let (mut conversions, mut given, mut lengths) = (String::new(), Vec::new(), Vec::new());
    for parameter @ Parameter { name, passing, .. } in parameters {
        let item = item(parameter);
        let (ty, passed) = match passing {
            Passing::Value if item == "bool" => (item, Some("u8".to_owned())),
            Passing::Value if item == "char" => (item, Some("u32".to_owned())),
            Passing::Value => (item, None),
            Passing::Slice | Passing::Input | Passing::Output => {
                let slice = if *passing == Passing::Output { "SliceMut" } else { "Slice" };
                let slice = format!("::warpwise::{slice}<'a, {item}>");
                (format!("impl Into<{slice}>"), Some(slice))
            }
        };
        taken.push(format!("{name}: {ty}"));
        conversions.extend(passed.map(|ty| format!("        let {name}: {ty} = {name}.into();\n")));
        given.push(format!("&{name}"));
        if matches!(passing, Passing::Input | Passing::Output) {
            lengths.push(format!("(\"`{name}`\", {name}.len())"));
        }
    }
    let (taken, given, lengths) = (taken.join(",\n        "), given.join(", "), lengths.join(", "));
    let docs = if kernel.docs.is_empty() { " Queues the kernel.\n" } else { &kernel.docs };
    let (docs, safety, reason, launch) = match kernel.is_safe {
        true => (
            docs.to_owned(),
            "",
            "each thread writes only its own items, which nothing else borrows",
            format!("launch_per_item({stream}, &[{lengths}], &[{given}])"),
        ),
        false => (
            if docs.contains("# Safety") {
                docs.into()
            } else {
                format!("{docs}\n{UNSAFE_CONTRACT}")
            },
            "unsafe ",
            "the arguments have the kernel's types, and the caller vouches for the rest",
            format!("launch({stream}, {shape}, &[{given}])"),
        ),
    };
    // The examples in them were written for another crate.
    let docs = docs.split("```").step_by(2).collect::<String>();
    let docs: String = docs
        .lines()
        .map(|line| format!("    /// {}", line.trim()))
        .fold(String::new(), |all, line| all + line.trim_end() + "\n");
    format!(
        "
{docs}    pub {safety}fn {name}<'a>(
        &self,
        {taken},
    ) -> ::warpwise::Result<()> {{
{conversions}        // SAFETY: {reason}.
        unsafe {{ self.{name}.{launch} }}
    }}
"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(parameters: &[(&str, &str)]) -> Description {
        let parameter = |&(name, item): &(&str, &str)| Parameter {
            name: name.into(),
            passing: Passing::Slice,
            item: item.into(),
            size: 8,
            align: 4,
        };
        let parameters = parameters.iter().map(parameter).collect();
        Description { name: "k".into(), is_safe: false, docs: String::new(), parameters }
    }

    #[test]
    fn a_kernel_keeps_the_names_of_its_parameters() {
        let source = source(&[kernel(&[("shape", "[a::b::Point; 2]")])], "k.ptx").unwrap();
        assert!(source.contains("launch(stream, shape_, &[&shape])"), "{source}");
        assert!(source.contains("size_of::<[Point; 2]>() == 8"), "{source}");
    }

    #[test]
    fn two_types_of_one_name_are_refused() {
        let kernels = [kernel(&[("a", "flat::Point")]), kernel(&[("a", "[solid::Point; 2]")])];
        let error = source(&kernels, "k.ptx").unwrap_err().to_string();
        assert!(error.contains("`flat::Point` and `solid::Point`"), "{error}");
    }
}
