//! The connections to `warpwise run`. Each call has one to itself, so threads do not wait here.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::{Mutex, PoisonError};
use std::time::UNIX_EPOCH;
use std::{env, io, process};

use crate::wire;

struct Pool {
    pid: u32,
    /// The keys of this process and of the one that it was forked from.
    keys: [u64; 2],
    idle: Vec<UnixStream>,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { pid: 0, keys: [0; 2], idle: Vec::new() });

pub fn with<T>(work: impl FnOnce(&mut UnixStream, [u64; 2]) -> io::Result<T>) -> io::Result<T> {
    let lock = || POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let mut pool = lock();
    if pool.pid != process::id() {
        // They stay open, so that the parent's state lasts until this process has copied it.
        std::mem::take(&mut pool.idle).leak();
        // After `exec`, one pid is another process.
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u32;
        pool.pid = process::id();
        pool.keys = [u64::from(pool.pid) << 32 | u64::from(now), pool.keys[0]];
    }
    let (idle, keys) = (pool.idle.pop(), pool.keys);
    drop(pool);
    let mut stream = idle.map_or_else(connect, Ok)?;
    let result = work(&mut stream, keys)?;
    lock().idle.push(stream);
    Ok(result)
}

fn connect() -> io::Result<UnixStream> {
    let unset = |_| io::Error::other(format!("{} is not set", wire::SOCKET));
    let name = env::var(wire::SOCKET).map_err(unset)?;
    UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?)
}
