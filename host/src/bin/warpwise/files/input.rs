//! An open file or stream, whose first bytes tell what it is.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use positioned_io::ReadAt;

/// How much of a file is read before deciding what it is.
const HEAD_BYTES: u64 = 1 << 16;

pub struct Input {
    pub head: Vec<u8>,
    rest: Rest,
}

enum Rest {
    File { file: File, len: u64 },
    Stream(Box<dyn Read>),
}

/// Some of an input's bytes, which threads can read side by side.
pub struct Bytes {
    source: Box<dyn ReadAt + Sync>,
    start: u64,
    pub len: u64,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::stream(file);
        }
        let head = read_head(&mut file)?;
        Ok(Self { head, rest: Rest::File { file, len: metadata.len() } })
    }

    pub fn stream(mut reader: impl Read + 'static) -> io::Result<Self> {
        let head = read_head(&mut reader)?;
        // A terminal would wait for a second end of input.
        let has_ended = (head.len() as u64) < HEAD_BYTES;
        let rest: Box<dyn Read> = if has_ended { Box::new(io::empty()) } else { Box::new(reader) };
        Ok(Self { head, rest: Rest::Stream(rest) })
    }

    /// The bytes of a file. A stream does not know.
    pub fn len(&self) -> Option<u64> {
        match self.rest {
            Rest::File { len, .. } => Some(len),
            Rest::Stream(_) => None,
        }
    }

    pub fn into_reader(self) -> impl Read {
        Cursor::new(self.head).chain(match self.rest {
            Rest::File { file, .. } => Box::new(file),
            Rest::Stream(reader) => reader,
        })
    }

    /// The bytes from `start` on, but no more than `most`.
    pub fn into_bytes(self, start: u64, most: u64) -> io::Result<Bytes> {
        let (end, source): (_, Box<dyn ReadAt + Sync>) = match self.rest {
            Rest::File { file, len } => (len, Box::new(file)),
            Rest::Stream(_) => {
                let mut all = Vec::new();
                self.into_reader().take(start.saturating_add(most)).read_to_end(&mut all)?;
                (all.len() as u64, Box::new(all))
            }
        };
        Ok(Bytes { source, start, len: end.saturating_sub(start).min(most) })
    }
}

impl Bytes {
    pub fn read_at(&self, offset: usize, target: &mut [u8]) -> io::Result<()> {
        self.source.read_exact_at(self.start + offset as u64, target)
    }
}

pub fn read_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}
