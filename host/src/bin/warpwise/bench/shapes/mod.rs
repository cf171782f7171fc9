//! Named, seeded inputs for a sort.

mod draws;
mod hard;
mod morton;
mod real;
mod shape;
#[cfg(test)]
mod tests;

use clap::builder::PossibleValuesParser;

pub(crate) use shape::{Fill, Shape, with_fill};

const ALL: &str = "all";
static GROUPS: [(&str, &[Shape]); 2] = [("real", real::SHAPES), ("hard", hard::SHAPES)];

/// Each shape, after the name of its group.
fn all() -> impl Iterator<Item = (&'static str, &'static Shape)> {
    GROUPS.iter().flat_map(|&(group, shapes)| shapes.iter().map(move |shape| (group, shape)))
}

/// What `--shape` takes.
pub fn names() -> PossibleValuesParser {
    let groups = GROUPS.iter().map(|&(group, _)| group).chain([ALL]);
    PossibleValuesParser::new(groups.chain(all().map(|(_, shape)| shape.name)))
}

/// The shapes that these names stand for, once each, so that none counts twice in the summary.
pub fn select(names: &[String]) -> Vec<&'static Shape> {
    let is_named = |known: [&str; 3]| names.iter().any(|name| known.contains(&name.as_str()));
    all().filter_map(|(group, shape)| is_named([ALL, group, shape.name]).then_some(shape)).collect()
}
