//! Serving the processes of one run.

use std::ffi::OsString;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::{self, Command};
use std::sync::{Arc, Weak};
use std::time::UNIX_EPOCH;
use std::{env, io, thread};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warpwise_emulator::Config;

use crate::api::dispatch;
use crate::api::state::Process;
use crate::device::gpu::Gpu;
use crate::device::modules::{Modules, Selection};
use crate::fault::Stop;
use crate::libraries::{self, Folder};
use crate::peer::arena::Arena;
use crate::peer::link::Link;
use crate::peer::memory::Memory;
use crate::report::log::{Event, Log, Report};
use crate::status::Status;
use crate::wire::{self, Action, Request};

/// Of a thread that runs the emulator: what a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Answers the CUDA calls of programs. Each process gets a device of its own.
pub struct Server {
    shared: Arc<Shared>,
    socket: String,
    libraries: Folder,
}

/// What the threads of all connections share.
struct Shared {
    log: Arc<Log>,
    selection: Selection,
    /// By key. A process lasts as long as its connections.
    processes: Mutex<FxHashMap<u64, Weak<Process>>>,
}

impl Server {
    /// Puts the stand-in libraries in the folder `cache`, and serves until this process ends.
    pub fn start(
        config: Config,
        selection: Selection,
        cache: &Path,
        listener: impl Fn(Event<'_>) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let libraries = Folder::install(cache)?;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        // An abstract socket leaves no file behind.
        let socket = format!("warpwise-{}-{now}", process::id());
        let connections = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&socket)?)?;
        let log = Arc::new(Log::new(config, listener));
        let shared = Arc::new(Shared { log, selection, processes: Mutex::default() });
        let accepting = shared.clone();
        thread::Builder::new().spawn(move || {
            for stream in connections.incoming().flatten() {
                let shared = accepting.clone();
                _ = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn(move || shared.serve(stream));
            }
        })?;
        Ok(Self { shared, socket, libraries })
    }

    /// The folder of the stand-in libraries.
    pub fn libraries(&self) -> &Path {
        &self.libraries.path
    }

    /// Makes a command, and all that it starts, call this server in place of a GPU.
    pub fn prepare(&self, command: &mut Command) {
        // Once they are loaded, no search path of the program's can find NVIDIA's by these names.
        let files =
            libraries::STAND_INS.map(|(name, _)| self.libraries().join(name).into_os_string());
        for (variable, first) in [
            ("LD_LIBRARY_PATH", self.libraries().into()),
            ("LD_PRELOAD", files.join(":".as_ref())),
            ("ASAN_OPTIONS", "verify_asan_link_order=0".into()),
        ] {
            let rest = env::var_os(variable).filter(|rest| !rest.is_empty());
            let parts: Vec<OsString> = [first].into_iter().chain(rest).collect();
            command.env(variable, parts.join(":".as_ref()));
        }
        // A driver that is loaded by its full path sees no GPU.
        command.env("CUDA_VISIBLE_DEVICES", "-1").env(wire::SOCKET, &self.socket);
    }

    /// What has been found so far.
    pub fn report(&self) -> Report {
        self.shared.log.conclude()
    }
}

impl Shared {
    fn serve(&self, stream: UnixStream) {
        // Anyone can connect to an abstract socket.
        let peer = rustix::net::sockopt::socket_peercred(&stream).ok();
        let Some(peer) = peer.filter(|peer| peer.uid == rustix::process::geteuid()) else { return };
        let mut link = Link(stream);
        let Some(first) = link.next_request() else { return };
        let stop = match self.process(&first, peer.pid.as_raw_pid() as u32, &mut link) {
            Ok(process) => {
                let requests = || {
                    let mut next = Some(first);
                    while next.is_some_and(|it| dispatch::serve(&process, &mut link, &it)) {
                        next = link.next_request();
                    }
                };
                let outcome = panic::catch_unwind(AssertUnwindSafe(requests));
                process.state.lock().has_ended = true;
                process.changed.notify_all();
                let Err(_) = outcome else { return };
                Stop {
                    kind: "internal",
                    message: "warpwise has failed; please report this".to_owned(),
                }
            }
            Err(error) => {
                let message = format!(
                    "cannot share the program's memory: {error}; run it where a debugger could, and with no `ulimit -v`"
                );
                Stop { kind: "limit", message }
            }
        };
        self.log.stop(stop);
        _ = link.tell(Action::Exit, &[], &[]);
    }

    fn process(&self, request: &Request, pid: u32, link: &mut Link) -> io::Result<Arc<Process>> {
        let mut processes = self.processes.lock();
        processes.retain(|_, process| process.strong_count() > 0);
        let find = |key| processes.get(&key).and_then(Weak::upgrade);
        if let Some(process) = find(request.process) {
            return Ok(process);
        }
        // A fork keeps what its parent has registered. As on a GPU, it is no use after CUDA was.
        let (modules, sticky) =
            match find(request.parent).as_ref().map(|parent| parent.state.lock()) {
                Some(parent) if parent.is_initialized => {
                    (Modules::default(), Some(Status::NOT_INITIALIZED))
                }
                Some(parent) => (parent.gpu.modules.clone(), None),
                None => (Modules::new(self.selection.clone()), None),
            };
        let gpu = Gpu::new(self.log.clone(), pid, Memory::open(pid)?, Arena::share(link)?, modules);
        let process = Arc::new(Process::new(gpu, sticky));
        processes.insert(request.process, Arc::downgrade(&process));
        Ok(process)
    }
}
