//! What the stand-in needs of the C library.

use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// For the thread that runs callbacks: what a C program's threads get.
pub const STACK_BYTES: usize = 8 << 20;

const PROT_NONE: c_int = 0;
const MAP_SHARED: c_int = 1;
const MAP_NORESERVE: c_int = 0x4000;
const MAP_FAILED: u64 = u64::MAX;
const MADV_DONTDUMP: c_int = 16;
const RTLD_LAZY: c_int = 1;

/// The start and the length of the latest mapping.
static MAPPED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

unsafe extern "C" {
    static stdout: *mut c_void;
    fn fwrite(bytes: *const u8, size: usize, count: usize, file: *mut c_void) -> usize;
    fn fflush(file: *mut c_void) -> c_int;
    safe fn _exit(status: c_int) -> !;
    fn backtrace(frames: *mut u64, count: c_int) -> c_int;
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> u64;
    fn mmap(at: u64, len: u64, protection: c_int, flags: c_int, file: c_int, offset: i64) -> u64;
    fn madvise(at: u64, len: u64, advice: c_int) -> c_int;
    fn mprotect(at: u64, len: u64, protection: c_int) -> c_int;
}

/// Goes through C's buffer, to stay in order with what the program prints itself.
pub fn print(bytes: &[u8]) -> u64 {
    // SAFETY: it reads so many bytes, and `stdout` is the C library's own stream.
    unsafe {
        fwrite(bytes.as_ptr(), 1, bytes.len(), stdout);
        fflush(stdout) as u64
    }
}

/// Keeps what the program has printed, and runs none of its handlers, which may call CUDA.
pub fn exit(status: i32) -> ! {
    print(&[]);
    _exit(status)
}

/// Fills the front of `frames` with return addresses.
pub fn trace_back(frames: &mut [u64]) {
    // SAFETY: it writes at most so many.
    unsafe { backtrace(frames.as_mut_ptr(), frames.len() as c_int) };
}

/// The address of one of this library's functions, or 0.
pub fn find(name: Vec<u8>) -> u64 {
    let name = CString::new(name).unwrap_or_default();
    // SAFETY: both are C strings, and the library is this one, which is loaded already.
    unsafe { dlsym(dlopen(c"libcuda.so.1".as_ptr(), RTLD_LAZY), name.as_ptr()) }
}

/// Maps a file with no access yet. Returns its address, or 0.
pub fn map(path: &[u8], len: u64) -> u64 {
    let Ok(file) = File::options().read(true).write(true).open(OsStr::from_bytes(path)) else {
        return 0;
    };
    // SAFETY: the system chooses the address, so no other mapping changes.
    unsafe {
        match mmap(0, len, PROT_NONE, MAP_SHARED | MAP_NORESERVE, file.as_raw_fd(), 0) {
            MAP_FAILED => 0,
            address => {
                madvise(address, len, MADV_DONTDUMP);
                MAPPED[0].store(address, Relaxed);
                MAPPED[1].store(len, Relaxed);
                address
            }
        }
    }
}

pub fn is_mapped(address: u64) -> bool {
    address.wrapping_sub(MAPPED[0].load(Relaxed)) < MAPPED[1].load(Relaxed)
}

/// Returns 0 if it worked.
///
/// # Safety
/// The pages are part of what [`map`] returned.
pub unsafe fn protect(address: u64, len: u64, protection: u64) -> u64 {
    // SAFETY: nothing of Rust's or of the C library's is in those pages.
    unsafe { mprotect(address, len, protection as c_int) as u64 }
}
