//! warpwise in another program's process: what it asks of the driver, and what it leaves alone.

use std::ffi::c_void;
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Mutex;

use libloading::Library;
use warpwise::{Buffer, Device, Error, Module, Order, Scan, Scratch, SliceMut, Sort, Stream, Sum};

use crate::fake::{self, calls};

const ALLOCATES: (&str, &str) = ("FAKE_ALLOC", "0");
/// Streams that the fake driver takes to be in the primary context, and in another.
const THEIRS: *mut c_void = without_provenance_mut(7);
const FOREIGN: *mut c_void = without_provenance_mut(13);

/// The calls that dropping a plan and a buffer makes, while the plan's kernel is queued.
fn calls_of_dropping(stream: &Stream) -> Vec<String> {
    let mut items = Buffer::<u32>::uninitialized(stream, 9).unwrap();
    let mut scan = Scan::new(stream, Sum, 9).unwrap();
    scan.inclusive_in_place(&mut items).unwrap();
    calls(|| drop((scan, items))).0
}

#[test]
fn memory_is_freed_after_a_wait_or_in_the_order_of_its_stream() {
    fake::with(&[ALLOCATES], || {
        let device = Device::gpu().unwrap();
        let (created, blocking) = calls(|| device.stream().unwrap());
        assert_eq!(created, ["create 100 with flags 0"]);
        assert_eq!(calls_of_dropping(&blocking), ["wait for 100", "free"].repeat(2));
        let (created, non_blocking) = calls(|| device.non_blocking_stream().unwrap());
        assert_eq!(created, ["create 101 with flags 1"]);
        assert_eq!(calls_of_dropping(&non_blocking), ["free on 101"; 2]);
        // SAFETY: the fake driver's streams are only numbers.
        let borrowed = unsafe { Stream::from_raw(&device, THEIRS) }.unwrap();
        assert_eq!(calls_of_dropping(&borrowed), ["free on 7"; 2]);

        assert_eq!(
            calls(|| drop((blocking, non_blocking, borrowed))).0,
            ["destroy 100", "destroy 101"]
        );
        assert_eq!(calls(|| drop(device)).0, ["wait for all", "unload"]);
    });
}

#[test]
fn a_gpu_with_no_pools_waits_before_it_frees() {
    fake::with(&[ALLOCATES, ("FAKE_POOLS", "0")], || {
        let stream = Device::gpu().unwrap().non_blocking_stream().unwrap();
        assert_eq!(calls_of_dropping(&stream), ["wait for 100", "free"].repeat(2));
    });
}

#[test]
fn a_stream_waits_for_another_of_its_device_and_the_host_does_not() {
    fake::with(&[], || {
        let device = Device::gpu().unwrap();
        let [first, second] = [(); 2].map(|()| device.stream().unwrap());
        let (found, ordered) = calls(|| second.wait_for(&first));
        assert_eq!(ordered, Ok(()));
        assert_eq!(found, ["mark 100", "hold 101 for the mark"]);
        let elsewhere = Device::emulator().stream().unwrap();
        assert_eq!(second.wait_for(&elsewhere), Err(Error::ForeignStream));
    });
}

#[test]
fn a_plan_in_lent_scratch_only_queues_work_on_the_callers_stream() {
    fake::with(&[], || {
        let (device, len) = (Device::gpu().unwrap(), 100_000);
        let bytes = Sort::<u32>::scratch_bytes(&device, len).unwrap();
        for (raw, number) in [(THEIRS, 7), (null_mut(), 0)] {
            // SAFETY: the fake driver's streams and addresses are only numbers.
            let (found, sorted) = calls(|| unsafe {
                let stream = Stream::from_raw(&device, raw)?;
                let scratch = Scratch::lend(SliceMut::from_raw_parts(&stream, 1 << 40, bytes)?);
                // Another wrapper of the same handle is the same stream.
                let again = Stream::from_raw(&device, raw)?;
                let keys = SliceMut::<u32>::from_raw_parts(&again, 1 << 41, len)?;
                Sort::new_in(scratch, len)?.run_in_place(keys, Order::Ascending)
            });
            assert_eq!(sorted, Ok(()));
            assert_eq!(
                found,
                ["fill", "launch", "launch", "launch"].map(|call| format!("{call} on {number}"))
            );
        }
        // SAFETY: as above.
        assert_eq!(unsafe { Stream::from_raw(&device, FOREIGN) }, Err(Error::ForeignStream));
    });
}

#[test]
fn a_module_that_does_not_compile_gives_the_log() {
    fake::with(&[("FAKE_COMPILE", "218")], || {
        let module = Module::from_ptx(&Device::gpu().unwrap(), warpwise_test_kernels::PTX).unwrap();
        assert_eq!(
            module.kernel("scan_join_ranges").unwrap_err().to_string(),
            "could not load the kernel `scan_join_ranges`: fake failure: line 5; error: no; \
             fatal: aborted (CUDA error 218)"
        );
    });
}

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

#[test]
fn the_fallback_gives_its_reason_and_logs_it() {
    static LOG: Warnings = Warnings(Mutex::new(Vec::new()));
    fake::with(&[("FAKE_INIT", "3")], || {
        log::set_logger(&LOG).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        let reason = "no NVIDIA GPU is available: fake failure (CUDA error 3), as in a process \
            that was forked after its parent used CUDA";
        let device = Device::auto().unwrap();
        assert!(device.info().is_emulator);
        assert_eq!(device.fallback_reason().unwrap().to_string(), reason);
        assert_eq!(Device::emulator().fallback_reason(), None);
        // Calls on host slices share a device, and so warn once.
        assert_eq!([[1], [2]].map(|items| warpwise::reduce(&items, Sum)), [Ok(1), Ok(2)]);
        assert_eq!(
            *LOG.0.lock().unwrap(),
            vec![format!("WARN {reason}; running on the emulator"); 2]
        );
    });
}

/// `tests/guest`, which cargo builds beside the tests.
fn shared_library() -> Library {
    let path = std::env::current_exe().unwrap().with_file_name("libwarpwise_test_guest.so");
    // SAFETY: it has no initialisers.
    unsafe { Library::new(path) }.unwrap()
}

#[test]
fn a_shared_library_exports_no_function_of_the_driver() {
    let library = shared_library();
    // SAFETY: no symbol is used.
    let has = |name: &str| unsafe { library.get::<*const ()>(name) }.is_ok();
    let functions = include_str!("../../host/src/backend/cuda/driver/functions.rs");
    let names = functions.lines().filter_map(|line| line.trim_start().split_once('('));
    let names: Vec<_> = names.map(|(name, _)| name).filter(|name| name.starts_with("cu")).collect();
    assert!(has("allocation_failure") && names.contains(&"cuInit"));
    assert_eq!(names.into_iter().find(|name| has(name)), None);
}

#[test]
fn a_driver_that_was_loaded_first_does_not_take_a_shared_librarys_calls() {
    // `cust` knows no such code.
    let settings = [("FAKE_ALLOC", "46")];
    fake::in_child(
        |child| fake::install(child, &settings).env("LD_PRELOAD", fake::path()),
        || {
            // SAFETY: this is the function's signature.
            let code = unsafe {
                shared_library().get::<extern "C" fn() -> i32>("allocation_failure").unwrap()()
            };
            assert_eq!(code, 46);
        },
    );
}
