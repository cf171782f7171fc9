//! Turning bytes into lines of text.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::progress::Progress;

/// The text of `bytes`, with a line feed alone at the end of every line.
pub fn decode(bytes: impl Read, progress: &Progress) -> impl Read {
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Counted { inner: bytes, progress });
    LineFeeds { inner: decoded, after_return: false }.chain(&b"\n"[..])
}

struct Counted<'a, R> {
    inner: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| self.progress.advance(read))
    }
}

/// Ends every line with a line feed alone.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.inner.read(buffer)?;
            if !self.after_return && memchr::memchr(b'\r', &buffer[..read]).is_none() {
                return Ok(read);
            }
            let mut kept = 0;
            for index in 0..read {
                let byte = buffer[index];
                if !(self.after_return && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
