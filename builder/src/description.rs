//! What `#[kernel]` says of each kernel. `warpwise-kernels` has the format.

use crate::items::{Item, Unit};

const PREFIX: &str = "warpwise_description_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    /// `&[T]`.
    Slice,
    /// Any other memory that it only reads. In a safe kernel, an item for each thread.
    Input,
    Output,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    /// Its type or that of its items, with whole paths.
    pub item: String,
    pub size: usize,
    pub align: usize,
}

#[derive(Clone, Debug)]
pub struct Description {
    pub name: String,
    pub is_safe: bool,
    pub docs: String,
    /// Those for which the host passes something.
    pub parameters: Vec<Parameter>,
}

impl Description {
    /// Removes the variables that hold them, and gives them in order of name.
    pub fn take_all(unit: &mut Unit<'_>) -> Vec<Self> {
        let variables = unit.items.extract_if(.., |item| item.name.starts_with(PREFIX));
        let mut all: Vec<_> = variables.filter_map(Self::parse).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    fn parse(variable: Item<'_>) -> Option<Self> {
        let (_, numbers) = variable.text.split_once('{')?;
        let numbers = numbers.split_once('}')?.0.split(',');
        let bytes = numbers.map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
        let text = String::from_utf8(bytes).ok()?;
        let fields: Vec<_> = text.split('\0').collect();
        let ([safety, docs], rest) = fields.split_first_chunk()?;
        let mut parameters = Vec::new();
        for &[name, kind, item, size, align] in rest.as_chunks().0 {
            let passing = match kind {
                "nothing" => continue,
                "value" => Passing::Value,
                "slice" => Passing::Slice,
                "input" => Passing::Input,
                "output" => Passing::Output,
                _ => return None,
            };
            let (size, align) = (size.parse().ok()?, align.parse().ok()?);
            parameters.push(Parameter {
                name: name.into(),
                passing,
                item: item.into(),
                size,
                align,
            });
        }
        let name = variable.name.strip_prefix(PREFIX)?.to_owned();
        Some(Self { name, is_safe: *safety == "safe", docs: (*docs).to_owned(), parameters })
    }

    /// The kernel's text, in which each parameter that Rust takes for read-only says so in its name.
    /// The checker then reports a write to its items.
    pub fn mark_borrows(&self, mut text: String) -> String {
        for (index, parameter) in self.parameters.iter().enumerate() {
            if parameter.passing == Passing::Slice
                || parameter.passing == Passing::Input && self.is_safe
            {
                let name = format!("{}_param_{index}", self.name);
                let marked = format!("{name}_borrows_items_of_{}", parameter.size);
                for end in ['[', ']', '+', ';'] {
                    text = text.replace(&format!("{name}{end}"), &format!("{marked}{end}"));
                }
            }
        }
        text
    }
}
