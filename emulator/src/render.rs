//! Showing a finding as a compiler shows an error.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Line, Site};
use crate::text::printable;

/// Parts of the paths of toolkits' and dependencies' sources.
const LIBRARY_FOLDERS: [&str; 9] = [
    "/rustc/",
    "/rustlib/",
    "/.cargo/",
    "/usr/include/",
    "/targets/x86_64-linux/",
    "/targets/sbsa-linux/",
    "/bin/../",
    "/include/cuda/",
    "/NVIDIA GPU Computing Toolkit/",
];
/// The most lines that one site quotes.
const FRAMES: usize = 3;

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let title = level.primary_title(printable(&self.message)).id(self.kind.name());
        let mut group = Group::with_title(title);
        for site in &self.sites {
            group = show_site(group, site);
        }
        let times = match self.count {
            1 => "once".to_owned(),
            count => format!("{count} times"),
        };
        let note = format!("seen {times} in `{}`, with seed {}", self.kernel, self.seed);
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let group = group.elements(help).element(Level::NOTE.message(note));
        formatter.write_str(&printable(&Renderer::plain().render(&[group])))
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` show.
impl fmt::Debug for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}\n")
    }
}

fn show_site<'a>(mut group: Group<'a>, site: &'a Site) -> Group<'a> {
    let label =
        format!("block {}, thread {} {}", place(site.block), place(site.thread), site.action);
    let mut own: Vec<_> = site.source.iter().filter(|line| !is_library(line)).collect();
    own.dedup_by_key(|line| (&line.file, line.line));
    let mut quoted: Vec<_> = own.iter().copied().filter(|line| line.text.is_some()).collect();
    if quoted.len() > FRAMES {
        quoted.drain(1..=quoted.len() - FRAMES);
    }
    let Some((innermost, callers)) = quoted.split_first() else {
        let origins = own.last().map(|line| Origin::path(&line.file).line(line.line as usize));
        return group.element(snippet(&site.ptx, AnnotationKind::Primary, label)).elements(origins);
    };
    group = group.element(snippet(innermost, AnnotationKind::Primary, label));
    group.elements(
        callers.iter().map(|line| snippet(line, AnnotationKind::Context, "called here".into())),
    )
}

fn is_library(line: &Line) -> bool {
    let path = line.file.replace('\\', "/");
    LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
}

/// Underlines the whole line: compilers' columns often point at a neighbouring expression.
fn snippet(
    line: &Line,
    kind: AnnotationKind,
    label: String,
) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let text = line.text.as_deref().unwrap_or_default();
    let code = text.split("//").next().unwrap_or(text).trim_end();
    let annotation = kind.span(code.len() - code.trim_start().len()..code.len()).label(label);
    Snippet::source(text).path(&line.file).line_start(line.line as usize).annotation(annotation)
}

/// Leaves out the axes that are not in use.
fn place(coordinates: [u32; 3]) -> String {
    match coordinates {
        [x, 0, 0] => x.to_string(),
        [x, y, 0] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    }
}
