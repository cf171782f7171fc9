//! Showing a finding as a compiler shows an error.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, FindingKind, Line};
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

/// Anything that shows as a finding does.
pub struct Diagnostic<'a> {
    /// Whether it is no error.
    pub is_warning: bool,
    /// It stands in brackets.
    pub kind: FindingKind,
    /// The first line.
    pub message: &'a str,
    /// The lines that it quotes.
    pub labels: Vec<Label<'a>>,
    /// The likely cure.
    pub help: Option<&'a str>,
    /// The last lines.
    pub notes: Vec<String>,
}

/// What happens at a place in the source.
pub struct Label<'a> {
    /// It stands below the line.
    pub text: String,
    /// What is quoted if no source is found.
    pub ptx: Option<&'a Line>,
    /// From the innermost call outward.
    pub source: &'a [Line],
}

impl fmt::Display for Diagnostic<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let title = level.primary_title(printable(self.message)).id(self.kind.name());
        let group = self.labels.iter().fold(Group::with_title(title), show_label);
        let help = self.help.map(|help| Level::HELP.message(help));
        let group =
            group.elements(help).elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        formatter.write_str(&printable(&Renderer::plain().render(&[group])))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = self.sites.iter().map(|site| Label {
            text: format!("{} {}", thread_name(site.block, site.thread), site.action),
            ptx: Some(&site.ptx),
            source: &site.source,
        });
        let diagnostic = Diagnostic {
            is_warning: self.is_warning,
            kind: self.kind,
            message: &self.message,
            labels: labels.collect(),
            help: self.help.as_deref(),
            notes: vec![seen(self.count, format_args!("`{}`", self.kernel), self.seed)],
        };
        diagnostic.fmt(formatter)
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` show.
impl fmt::Debug for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}\n")
    }
}

/// The note on how often a mistake was made, and in what.
pub fn seen(count: u64, within: impl fmt::Display, seed: u64) -> String {
    let times = if count == 1 { "once".to_owned() } else { format!("{count} times") };
    format!("seen {times} in {within}, with seed {seed}")
}

/// Such as `block 1, thread (2, 3)`.
pub fn thread_name(block: [u32; 3], thread: [u32; 3]) -> String {
    format!("block {}, thread {}", place(block), place(thread))
}

fn show_label<'a>(mut group: Group<'a>, Label { text, ptx, source }: &Label<'a>) -> Group<'a> {
    let label = text.clone();
    let mut own: Vec<_> = source.iter().filter(|line| !is_library(line)).collect();
    own.dedup_by_key(|line| (&line.file, line.line));
    let mut quoted: Vec<_> = own.iter().copied().filter(|line| line.text.is_some()).collect();
    if quoted.len() > FRAMES {
        quoted.drain(1..=quoted.len() - FRAMES);
    }
    let Some((innermost, callers)) = quoted.split_first() else {
        let origins = own.last().map(|line| Origin::path(&line.file).line(line.line as usize));
        return match ptx {
            Some(ptx) => {
                group.element(snippet(ptx, AnnotationKind::Primary, label)).elements(origins)
            }
            None => group.elements(origins).element(Level::NOTE.message(label)),
        };
    };
    group = group.element(snippet(innermost, AnnotationKind::Primary, label));
    group.elements(
        callers.iter().map(|line| snippet(line, AnnotationKind::Context, "called here".into())),
    )
}

/// Whether a line is a toolkit's or a dependency's.
pub fn is_library(line: &Line) -> bool {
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
