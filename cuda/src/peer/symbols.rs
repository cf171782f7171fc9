//! The source lines of the program's own calls, from its debug information.

use std::fs;
use std::path::PathBuf;

use addr2line::Loader;
use rustc_hash::FxHashMap;
use warpwise_emulator::__private::host_line;
use warpwise_emulator::Line;

use crate::wire::FRAMES;

/// A call that the program has made.
#[derive(Debug)]
pub struct Origin {
    /// Such as `cudaMemcpy`.
    pub name: String,
    /// Return addresses from the innermost outward, and then zeros.
    pub frames: [u64; FRAMES],
}

pub struct Symbols {
    pid: u32,
    lines: FxHashMap<u64, Vec<Line>>,
    files: FxHashMap<String, Option<Loader>>,
}

impl Symbols {
    pub fn new(pid: u32) -> Self {
        Self { pid, lines: FxHashMap::default(), files: FxHashMap::default() }
    }

    /// From the innermost call outward. Empty if the program was compiled without `-g`.
    pub fn lines(&mut self, origin: &Origin) -> Vec<Line> {
        let mut lines = Vec::new();
        for &frame in origin.frames.iter().take_while(|&&frame| frame != 0) {
            if !self.lines.contains_key(&frame) {
                // A return address may be on the line after its call.
                let found = self.look_up(frame - 1).unwrap_or_default();
                self.lines.insert(frame, found);
            }
            lines.extend_from_slice(&self.lines[&frame]);
        }
        lines
    }

    /// The paths of the files whose code made a call, from the innermost outward.
    pub fn callers(&self, origin: &Origin) -> Vec<String> {
        origin.frames.iter().filter_map(|&frame| Some(self.file_at(frame)?.0)).collect()
    }

    /// Where the program's relative paths start.
    pub fn working_folder(&self) -> PathBuf {
        format!("/proc/{}/cwd", self.pid).into()
    }

    fn look_up(&mut self, address: u64) -> Option<Vec<Line>> {
        let (path, start) = self.file_at(address)?;
        let loader = self.files.entry(path).or_insert_with_key(|path| Loader::new(path).ok());
        let (loader, mut lines) = (loader.as_ref()?, Vec::new());
        // A program that is not position-independent has its addresses in its file.
        for address in [address - start, address] {
            let mut frames = loader.find_frames(address).ok()?;
            while let Ok(Some(frame)) = frames.next() {
                lines.extend(
                    frame
                        .location
                        .and_then(|it| Some(host_line(it.file?, it.line?, it.column.unwrap_or(0)))),
                );
            }
        }
        Some(lines)
    }

    /// The file that is mapped at an address, and where it starts.
    fn file_at(&self, address: u64) -> Option<(String, u64)> {
        let maps = fs::read(format!("/proc/{}/maps", self.pid)).ok()?;
        let maps = String::from_utf8_lossy(&maps);
        let mut mappings = maps.lines().filter_map(|line| {
            let (start, end) = line.split_once(' ')?.0.split_once('-')?;
            let [start, end] = [start, end].map(|number| u64::from_str_radix(number, 16).ok());
            Some((start?..end?, &line[line.find('/')?..]))
        });
        let (_, path) = mappings.clone().find(|(range, _)| range.contains(&address))?;
        let (first, _) = mappings.find(|&(_, other)| other == path)?;
        Some((path.to_owned(), first.start))
    }
}
