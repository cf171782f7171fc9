//! Finding the lines that an instruction came from.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::finding::Line;
use crate::instruction::Pc;
use crate::kernel::Kernel;
use crate::limits;

/// The most frames that one inlined instruction shows.
const DEPTH: usize = 64;
/// Longer lines are quoted up to here.
const LINE_CHARACTERS: usize = 400;

pub struct Sources<'a> {
    kernel: &'a Kernel,
    /// The texts that have been sought, by file number.
    files: FxHashMap<u32, Option<String>>,
}

impl<'a> Sources<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self { kernel, files: FxHashMap::default() }
    }

    pub fn ptx_line(&self, pc: Pc) -> Line {
        let (module, line) = (&self.kernel.module, self.kernel.program.code[pc as usize].line);
        Line {
            file: module.path.display().to_string(),
            line,
            column: 0,
            text: quote(&module.text, line),
        }
    }

    /// The instruction's own line, then each line where it was inlined.
    pub fn source_lines(&mut self, pc: Pc) -> Vec<Line> {
        let Kernel { module, program, .. } = self.kernel;
        let at = |index: Option<u32>| index.map(|index| program.locations[index as usize]);
        let locations =
            std::iter::successors(at(program.code[pc as usize].location), |inner| at(inner.caller));
        // Line 0 marks code that the compiler made up.
        let lines =
            locations.take(DEPTH).filter(|location| location.line != 0).filter_map(|location| {
                let file = module.outline.files.get(&location.file)?.clone();
                let text =
                    self.files.entry(location.file).or_insert_with(|| read(&file, &module.path));
                let text = text.as_deref().and_then(|text| quote(text, location.line));
                Some(Line { file, line: location.line, column: location.column, text })
            });
        lines.collect()
    }
}

/// Looks from the PTX's folder, then from the current one, then for the bare name beside the PTX.
fn read(file: &str, ptx: &Path) -> Option<String> {
    let bare_name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let folder = ptx.parent().unwrap_or(ptx);
    let is_source = |path: &Path| {
        path.metadata().is_ok_and(|file| file.is_file() && file.len() <= limits::PTX_BYTES as u64)
    };
    let path = [folder.join(file), file.into(), folder.join(bare_name)]
        .into_iter()
        .find(|path| is_source(path))?;
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}

/// A line of the host's source.
pub fn host_line(file: &str, line: u32, column: u32) -> Line {
    let text = read(file, Path::new("")).and_then(|text| quote(&text, line));
    Line { file: file.to_owned(), line, column, text }
}

fn quote(text: &str, line: u32) -> Option<String> {
    let line = text.lines().nth(line.checked_sub(1)? as usize)?;
    Some(line.trim_end().chars().take(LINE_CHARACTERS).collect())
}
