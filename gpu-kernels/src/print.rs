//! Text from a kernel.

use core::fmt::{self, Write};

use crate::intrinsics::system;

/// The most bytes that are printed in one piece, and that a panic's message keeps.
const CAPACITY: usize = 255;

/// Text that ends in a NUL, as the driver takes it.
pub struct Text {
    bytes: [u8; CAPACITY + 1],
    len: usize,
}

impl Text {
    #[inline(always)]
    pub fn new() -> Self {
        Self { bytes: [0; CAPACITY + 1], len: 0 }
    }

    /// Adds the whole characters that fit, and returns the rest. A NUL would end the text, and is
    /// left out.
    #[inline(never)]
    pub fn push<'a>(&mut self, text: &'a str) -> &'a str {
        let fitting = text.floor_char_boundary(CAPACITY - self.len);
        let (front, rest) = text.split_at_checked(fitting).unwrap_or_default();
        for byte in front.bytes().filter(|&byte| byte != 0) {
            self.bytes[self.len % (CAPACITY + 1)] = byte;
            self.len += 1;
        }
        rest
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *const u8 {
        self.bytes.as_ptr()
    }
}

/// It fails once it is full.
impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.push(text).is_empty() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Prints its text whenever that is full.
struct Printer(Text);

impl Printer {
    #[inline(never)]
    fn flush(&mut self) {
        self.0.bytes[self.0.len % (CAPACITY + 1)] = 0;
        // SAFETY: it ends in that NUL.
        unsafe { system::print(self.0.as_ptr()) };
        self.0.len = 0;
    }
}

impl Write for Printer {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        loop {
            text = self.0.push(text);
            if text.is_empty() {
                return Ok(());
            }
            self.flush();
        }
    }
}

/// What [`print!`](crate::print) does.
#[inline(never)]
pub fn print(text: fmt::Arguments<'_>) {
    let mut printer = Printer(Text::new());
    // Only a value's own formatting can fail, and what came before it is still of use.
    _ = printer.write_fmt(text);
    printer.flush();
}

/// Prints as `std`'s does. The text appears when the host next waits for the kernel.
#[macro_export]
macro_rules! print {
    ($($arguments:tt)*) => { $crate::__private::print(::core::format_args!($($arguments)*)) };
}

/// [`print!`], and a newline. Lines of up to 255 bytes do not mingle with other threads'.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($arguments:tt)*) => { $crate::print!("{}\n", ::core::format_args!($($arguments)*)) };
}
