//! Catching the program's own accesses to shared memory that it must not touch.

use std::ffi::c_int;
use std::ptr;
use std::sync::{Mutex, OnceLock, PoisonError};

const SIGSEGV: c_int = 11;
const SA_SIGINFO: c_int = 4;
/// In words: `si_addr` in `siginfo_t`, and `REG_RIP` and `REG_ERR` in `ucontext_t`.
const ADDRESS_AT: usize = 2;
const INSTRUCTION_AT: usize = 21;
const ERROR_AT: usize = 24;
const IS_WRITE: u64 = 2;

/// `struct sigaction`
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Disposition {
    handler: usize,
    mask: [u64; 16],
    flags: c_int,
    restorer: usize,
}

unsafe extern "C" {
    fn sigaction(signal: c_int, new: *const Disposition, old: *mut Disposition) -> c_int;
    safe fn raise(signal: c_int) -> c_int;
}

/// Takes the arguments of [`crate::wire::FAULT`]. Returns 0 unless the access may be tried again.
type Ask = fn(&[u64]) -> u64;

static ASK: OnceLock<Ask> = OnceLock::new();
static FORMER: Mutex<Option<Disposition>> = Mutex::new(None);

/// Test frameworks install handlers of their own, so this is repeated before each protection.
pub fn catch(ask: Ask) {
    ASK.get_or_init(|| ask);
    let (handler, mut former) = (handle as *const () as usize, Disposition::default());
    let ours = Disposition { handler, flags: SA_SIGINFO, ..former };
    // SAFETY: both have the layout of `struct sigaction`, and `handle` suits these flags.
    unsafe { sigaction(SIGSEGV, &ours, &mut former) };
    if former.handler != handler {
        *FORMER.lock().unwrap_or_else(PoisonError::into_inner) = Some(former);
    }
}

/// # Safety
/// The arguments are those that the system gives a handler with `SA_SIGINFO`.
unsafe extern "C" fn handle(signal: c_int, info: *const u64, context: *const u64) {
    // SAFETY: both structs have these fields.
    let [address, error, instruction] =
        unsafe { [*info.add(ADDRESS_AT), *context.add(ERROR_AT), *context.add(INSTRUCTION_AT)] };
    if crate::system::is_mapped(address)
        && ASK.get().is_some_and(|ask| ask(&[address, error & IS_WRITE, instruction]) != 0)
    {
        return;
    }
    let former = FORMER.lock().unwrap_or_else(PoisonError::into_inner).unwrap_or_default();
    if former.flags & SA_SIGINFO != 0 {
        type Handler = unsafe extern "C" fn(c_int, *const u64, *const u64);
        // SAFETY: with this flag, the program's handler has this signature.
        unsafe { std::mem::transmute::<usize, Handler>(former.handler)(signal, info, context) }
    } else {
        // SAFETY: it puts back what the program had.
        unsafe { sigaction(SIGSEGV, &former, ptr::null_mut()) };
        raise(signal);
    }
}
