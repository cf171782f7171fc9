//! What reading and writing hold in memory.

pub const TOO_LARGE: &str = "the values do not fit in memory";

/// How many pieces of text are parsed or printed side by side, and so are in memory together.
pub fn batch_len() -> usize {
    2 * rayon::current_num_threads()
}
