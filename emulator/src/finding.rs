//! What a kernel did wrong.

/// A kind of mistake. The kinds that tend to cause others come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FindingKind {
    /// Some threads of a block skip a barrier, or wait at another.
    BarrierDivergence,
    /// The mask of a warp operation does not name the lanes that take part.
    WarpMask,
    /// An access lies outside every buffer and variable that it may touch.
    OutOfBounds,
    /// An address is not a multiple of the size of the access.
    Misaligned,
    /// Two threads access the same bytes, one of them writes, and nothing orders the two.
    DataRace,
    /// A thread reads bytes that nothing has written, and uses them.
    UninitializedRead,
    /// Threads wait for something that no thread will do.
    Deadlock,
    /// A thread trapped, failed an assertion, or did something that a GPU stops at.
    Trap,
    /// The kernel does not end, or not within [`Config::patience`](crate::Config::patience).
    Runaway,
    /// A program uses or frees memory that it has freed. Outside `warpwise run`, a use counts
    /// as an access out of bounds.
    UseAfterFree,
}

impl FindingKind {
    /// Such as `data-race`.
    pub fn name(self) -> &'static str {
        match self {
            Self::DataRace => "data-race",
            Self::BarrierDivergence => "barrier-divergence",
            Self::WarpMask => "warp-mask",
            Self::Deadlock => "deadlock",
            Self::OutOfBounds => "out-of-bounds",
            Self::Misaligned => "misaligned",
            Self::UninitializedRead => "uninitialized-read",
            Self::Trap => "trap",
            Self::Runaway => "runaway",
            Self::UseAfterFree => "use-after-free",
        }
    }
}

/// One mistake, however many threads make it. It displays like a compiler's error.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of mistake it is.
    pub kind: FindingKind,
    /// The kernel's name.
    pub kernel: String,
    /// One instance of it, in one line.
    pub message: String,
    /// The threads that took part in that.
    pub sites: Vec<Site>,
    /// The likely cure.
    pub help: Option<String>,
    /// The [`Config::seed`](crate::Config::seed) that repeats it.
    pub seed: u64,
    /// How often it happened.
    pub count: u64,
    /// Whether it cannot change the launch's results on this input. It is then one of these:
    ///
    /// - racing stores of equal bytes, which nobody reads unordered;
    /// - a racing or unwritten value that is dropped, is only the first guess of a
    ///   compare-and-swap loop, or never leaves shared memory;
    /// - threads that leave before their block's first barrier.
    pub is_harmless: bool,
    pub(crate) is_warning: bool,
    /// The start of the object that it is about.
    pub(crate) subject: Option<u64>,
}

/// A thread at an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// What the thread does there, such as `writes 4 bytes`.
    pub action: String,
    /// The block's place in the grid.
    pub block: [u32; 3],
    /// The thread's place in the block.
    pub thread: [u32; 3],
    /// The instruction.
    pub ptx: Line,
    /// The source of the instruction, then each call that led there, ending in the kernel. Empty
    /// if the PTX has no line information.
    pub source: Vec<Line>,
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Line {
    /// The path, as the PTX or the caller gave it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1. It is 0 if unknown.
    pub column: u32,
    /// `None` if the file was not found.
    pub text: Option<String>,
}
