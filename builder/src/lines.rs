//! Line information that names the kernel crate's own lines.
//!
//! LLVM's `.loc` gives only the innermost inlined function, which is mostly an intrinsic. The chain
//! of calls is in a comment behind it, and becomes the `inlined_at` that nvcc writes.

use std::fmt::Write;

use indexmap::IndexSet;

/// What the compiler is told to put before the paths of the crate that it compiles.
pub const OWN_FILE: &str = "@own@";
/// `inlined_at` must come with a function's name. Ours is empty.
const NAMES: &str = ".section .debug_str {\n$L__no_name:\n.b8 0\n}\n";

pattern!(FRAME = r"@own@[/\\](.+?):(\d+)(?::(\d+))?(?: |$)");

/// A file, a line and a column.
type Frame<'a> = [&'a str; 3];

/// The crate's own lines in the comment of a `.loc`, innermost first.
pub fn frames(directive: &str) -> impl Iterator<Item = Frame<'_>> {
    let frames = FRAME
        .captures_iter(directive)
        .map(|frame| [1, 2, 3].map(|group| frame.get(group).map_or("0", |part| part.as_str())));
    // Line 0 marks code that the compiler made up.
    frames.filter(|[_, line, _]| *line != "0")
}

/// Rewrites the directives of one module.
pub struct Lines<'a> {
    root: &'a str,
    files: IndexSet<String>,
    last: String,
}

impl<'a> Lines<'a> {
    pub fn new(root: &'a str) -> Self {
        Self { root, files: IndexSet::new(), last: String::new() }
    }

    /// What replaces a `.loc`: one for each frame, or nothing if they are those of the last.
    pub fn rewrite(&mut self, directive: &str) -> &str {
        let (mut text, mut caller) = (String::new(), None);
        for [file, line, column] in frames(directive).collect::<Vec<_>>().into_iter().rev() {
            let point =
                format!("{} {line} {column}", self.files.insert_full(file.to_owned()).0 + 1);
            _ = match caller.replace(point.clone()) {
                None => writeln!(text, ".loc {point}"),
                Some(caller) => {
                    writeln!(text, ".loc {point}, function_name $L__no_name, inlined_at {caller}")
                }
            };
        }
        if text.is_empty() && !self.files.is_empty() {
            text += ".loc 1 0 0\n";
        }
        if text == self.last {
            return "";
        }
        self.last = text;
        &self.last
    }

    pub fn start_function(&mut self) {
        self.last.clear();
    }

    /// What ends the module.
    pub fn tables(&self) -> String {
        let file = |(index, file): (usize, &String)| {
            format!(
                ".file {} \"{}\"\n",
                index + 1,
                format!("{}{file}", self.root).replace('\\', "/")
            )
        };
        self.files.iter().enumerate().map(file).chain([NAMES.to_owned()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_crates_own_frames_stay_and_the_caller_comes_first() {
        let mut lines = Lines::new("/my kernels/");
        let directive =
            ".loc 5 7 8 // src/lib.rs:7:8 @[ @own@/src/a b.rs:4:2 @[ @own@/src/lib.rs:9 ] ]";
        let expected = ".loc 1 9 0\n.loc 2 4 2, function_name $L__no_name, inlined_at 1 9 0\n";
        assert_eq!(lines.rewrite(directive), expected);
        assert_eq!(lines.rewrite(&directive.replace("7:8", "8:1")), "");
        assert_eq!(lines.rewrite(".loc 1 0 3 // @own@/src/lib.rs:0:3"), ".loc 1 0 0\n");
        let files = ".file 1 \"/my kernels/src/lib.rs\"\n.file 2 \"/my kernels/src/a b.rs\"\n";
        assert_eq!(lines.tables(), format!("{files}{NAMES}"));
    }
}
