//! `cargo xtask layers`: fails if the modules of any folder import each other in a circle.
//!
//! A folder's own file counts as a module beside those in it, so a re-export hides no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, ItemUse, UseTree};

const ROOTS: [&str; 4] =
    ["cuda/src/lib.rs", "emulator/src/lib.rs", "host/src/lib.rs", "host/src/bin/warpwise/main.rs"];
/// Stands for a folder's own file.
const OWN: &str = "self";

/// A path from the root of its crate.
type ModulePath = Vec<String>;
/// The paths that each module names.
type Imports = BTreeMap<ModulePath, Vec<ModulePath>>;

pub fn run(workspace: &Path) -> Result<()> {
    let mut circles = Vec::new();
    for root in ROOTS {
        let mut imports = Imports::new();
        read(&workspace.join(root), Vec::new(), &mut imports)?;
        circles
            .extend(find_circles(&imports).into_iter().map(|circle| format!("\n{root}: {circle}")));
    }
    ensure!(circles.is_empty(), "these modules import each other:{}", circles.concat());
    Ok(())
}

/// Reads the module in `file`, and those that it declares.
fn read(file: &Path, module: ModulePath, imports: &mut Imports) -> Result<()> {
    let text = fs::read_to_string(file).with_context(|| file.display().to_string())?;
    let mut found = Found::default();
    found.visit_file(&syn::parse_file(&text)?);
    for child in &found.children {
        let flat = file.with_file_name(format!("{child}.rs"));
        let file = if flat.exists() { flat } else { file.with_file_name(child).join("mod.rs") };
        read(&file, [&module[..], std::slice::from_ref(child)].concat(), imports)?;
    }
    let paths = found.paths.iter().filter_map(|path| resolve(path, &module, &found.children));
    imports.insert(module.clone(), paths.collect());
    Ok(())
}

/// `None` if the path leads into another crate, or starts at an imported name.
fn resolve(path: &[String], module: &[String], children: &[String]) -> Option<ModulePath> {
    let ups = path.iter().take_while(|segment| *segment == "super").count();
    match path.first()?.as_str() {
        "crate" => Some(path[1..].to_vec()),
        "self" if path.len() > 1 => Some([module, &path[1..]].concat()),
        "super" => Some([&module[..module.len().checked_sub(ups)?], &path[ups..]].concat()),
        _ => (path.len() > 1 && children.contains(&path[0])).then(|| [module, path].concat()),
    }
}

/// Each as `folder: a -> b, b -> a`.
fn find_circles(imports: &Imports) -> Vec<String> {
    let mut folders = BTreeMap::<&[String], BTreeSet<(&str, &str)>>::new();
    for (from, paths) in imports {
        for path in paths {
            let is_module = |len: &usize| imports.contains_key(&path[..*len]);
            let to = &path[..(0..=path.len()).rfind(is_module).unwrap_or(0)];
            let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
            let [a, b] = [&from[..], to].map(|path| path.get(shared).map_or(OWN, String::as_str));
            if a != b {
                folders.entry(&from[..shared]).or_default().insert((a, b));
            }
        }
    }
    let circles = folders.into_iter().filter_map(|(folder, mut edges)| {
        // What is left when every edge with a loose end has gone is on a circle.
        while let Some(&loose) = edges.iter().find(|(a, b)| {
            !edges.iter().any(|(from, _)| from == b) || !edges.iter().any(|(_, to)| to == a)
        }) {
            edges.remove(&loose);
        }
        let edges: Vec<_> = edges.iter().map(|(a, b)| format!("{a} -> {b}")).collect();
        (!edges.is_empty()).then(|| format!("/{}: {}", folder.join("/"), edges.join(", ")))
    });
    circles.collect()
}

/// What one file declares and names, apart from its tests and its links for rustdoc.
#[derive(Default)]
struct Found {
    children: Vec<String>,
    paths: Vec<Vec<String>>,
}

impl Found {
    fn add_tree(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let last = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_tree(path.clone(), tree));
            }
            UseTree::Name(name) => name.ident.to_string(),
            UseTree::Rename(rename) => rename.ident.to_string(),
            UseTree::Glob(_) => "*".to_owned(),
        };
        path.push(last);
        self.paths.push(path);
    }
}

impl Visit<'_> for Found {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(ItemMod { attrs, .. }) | Item::Use(ItemUse { attrs, .. })
                if attrs.iter().any(is_for_tests_or_docs) => {}
            Item::Mod(ItemMod { ident, content: None, .. }) => {
                self.children.push(ident.to_string())
            }
            Item::Use(ItemUse { tree, .. }) => self.add_tree(Vec::new(), tree),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// `pub(super)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_for_tests_or_docs(attribute: &Attribute) -> bool {
    let condition = attribute.parse_args::<syn::Ident>();
    attribute.path().is_ident("cfg") && condition.is_ok_and(|it| it == "test" || it == "doc")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn circles(files: &[(&str, &str)]) -> Vec<String> {
        let shell = xshell::Shell::new().unwrap();
        let (folder, mut imports) = (shell.create_temp_dir().unwrap(), Imports::new());
        files
            .iter()
            .for_each(|(name, text)| shell.write_file(folder.path().join(name), text).unwrap());
        read(&folder.path().join("lib.rs"), Vec::new(), &mut imports).unwrap();
        find_circles(&imports)
    }

    #[test]
    fn a_circle_is_found_through_a_folder_a_re_export_or_an_inline_path() {
        let with = |low: &str| {
            circles(&[
                ("lib.rs", "mod high; mod low; pub use high::High;"),
                ("high/mod.rs", "mod inner; pub use inner::High;"),
                ("high/inner.rs", "use crate::{low::Low}; pub struct High;"),
                ("low.rs", low),
            ])
        };
        assert_eq!(with("#[cfg(doc)] use crate::High; pub(crate) struct Low;"), [""; 0]);
        assert_eq!(with("fn f(_: super::high::High) {}"), ["/: high -> low, low -> high"]);
        assert_eq!(with("use crate::High;"), ["/: high -> low, low -> self, self -> high"]);
    }
}
