//! What passes between the stand-in libraries and `warpwise run`. Both sides compile this file.

use std::io::{self, Read};

/// The variable that holds the abstract name of the socket.
pub const SOCKET: &str = "WARPWISE_SOCKET";
/// The call of the thread that runs callbacks. It does not return.
pub const SERVE: &str = "warpwiseServe";
/// The call of a thread that has touched a protected page: the address, whether it wrote, and the
/// address of its instruction.
pub const FAULT: &str = "warpwiseFault";

pub const WORDS: usize = 16;
pub const FRAMES: usize = 24;
const NAME_WORDS: usize = 8;
const HEADER_WORDS: usize = 4;

/// A call that the program makes.
pub struct Request {
    /// The runtime's major version, or 0 for the driver.
    pub runtime: u64,
    /// Keys of the process, and of the one that it was forked from.
    pub process: u64,
    pub parent: u64,
    pub thread: u64,
    name: [u8; 8 * NAME_WORDS],
    /// The arguments, and then words that mean nothing.
    pub words: [u64; WORDS],
    /// Return addresses from the innermost outward, and then zeros.
    pub frames: [u64; FRAMES],
}

impl Request {
    pub fn new(name: &[u8], words: &[u64]) -> Self {
        let (name, words, frames) = (padded(name), padded(words), [0; FRAMES]);
        Self { runtime: 0, process: 0, parent: 0, thread: 0, name, words, frames }
    }

    pub fn name(&self) -> &str {
        str::from_utf8(&self.name).unwrap_or_default().trim_end_matches('\0')
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [self.runtime, self.process, self.parent, self.thread];
        let words = header.iter().chain(&self.words).chain(&self.frames);
        words.flat_map(|word| word.to_le_bytes()).chain(self.name).collect()
    }

    pub fn read(from: &mut impl Read) -> io::Result<Self> {
        let mut bytes = [0; 8 * (HEADER_WORDS + WORDS + FRAMES + NAME_WORDS)];
        from.read_exact(&mut bytes)?;
        let (header, rest) = bytes.split_at(8 * HEADER_WORDS);
        let (arguments, rest) = rest.split_at(8 * WORDS);
        let (frames, name) = rest.split_at(8 * FRAMES);
        let [runtime, process, parent, thread] = words(header);
        let (name, words, frames) = (padded(name), words(arguments), words(frames));
        Ok(Self { runtime, process, parent, thread, name, words, frames })
    }
}

/// What the stand-in is asked to do. It answers all but the first two with a word.
#[derive(Clone, Copy)]
pub enum Action {
    /// Returns the first word from the call.
    Return,
    Exit,
    /// Writes the bytes to standard output.
    Print,
    /// Keeps the bytes for good, and gives their address.
    Keep,
    /// Gives the address of the driver's function of this name.
    Find,
    /// Maps so many bytes of the file of this name.
    Map,
    /// `mprotect`
    Protect,
    /// Starts the thread that calls [`SERVE`].
    Serve,
    /// Calls the first word with the others.
    Call,
}

impl Action {
    const ALL: [Self; 9] = {
        use Action::*;
        [Return, Exit, Print, Keep, Find, Map, Protect, Serve, Call]
    };
}

pub struct Instruction {
    pub action: Action,
    pub words: [u64; 4],
    pub bytes: Vec<u8>,
}

impl Instruction {
    pub fn new(action: Action, words: &[u64], bytes: &[u8]) -> Self {
        Self { action, words: padded(words), bytes: bytes.to_vec() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [self.action as u64, self.bytes.len() as u64].into_iter().chain(self.words);
        header.flat_map(u64::to_le_bytes).chain(self.bytes.iter().copied()).collect()
    }

    pub fn read(from: &mut impl Read) -> io::Result<Self> {
        let mut header = [0; 8 * 6];
        from.read_exact(&mut header)?;
        let [action, len, words @ ..]: [u64; 6] = words(&header);
        let mut bytes = vec![0; len as usize];
        from.read_exact(&mut bytes)?;
        Ok(Self { action: Action::ALL[action as usize], words, bytes })
    }
}

/// Of up to 8 bytes.
pub fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(padded(bytes))
}

fn words<const N: usize>(bytes: &[u8]) -> [u64; N] {
    std::array::from_fn(|at| word(&bytes[8 * at..][..8]))
}

fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    std::array::from_fn(|at| items.get(at).copied().unwrap_or_default())
}
