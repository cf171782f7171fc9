//! The time and memory that the emulator and the checker take: `cargo bench --workspace [ROW]`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::emulator::{Config, Emulator, Event};
use warpwise::{Buffer, Device, Launch, Module, Order, Reduce, Result, Scan, Sort, Stream, Sum};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The threads of each launch of a test case.
const THREADS: usize = 1 << 16;

/// How long a work is repeated for, since a short run is at the mercy of a busy machine.
const REPEAT_FOR: Duration = Duration::from_secs(30);

type Work = fn(&Stream, usize) -> Result<()>;

struct Cost {
    instructions: f64,
    seconds: f64,
    megabytes: f64,
}

fn main() -> Result<()> {
    let works: [(&str, usize, Work); 9] = [
        ("sort, items", 1 << 20, sort),
        ("sort, items", 10 << 20, sort),
        ("scan, items", 1 << 22, scan),
        ("reduce, items", 1 << 22, reduce),
        ("tiled matrix product, threads", THREADS, matrix_product),
        ("look-back with acquire and release, threads", THREADS, look_back),
        ("grid barrier, threads", THREADS, |stream, threads| {
            ordering(stream, "grid_barrier", threads)
        }),
        ("a fence and a ticket in each, threads", THREADS, |stream, threads| {
            ordering(stream, "last_thread_adds_up", threads)
        }),
        ("256 locks, threads", THREADS, |stream, threads| ordering(stream, "many_locks", threads)),
    ];
    println!(
        "| Work | Size | M instructions/s | Plain | Checked | Ratio |\n|---|--:|--:|--:|--:|--:|"
    );
    let wanted = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    for (name, size, work) in works.into_iter().filter(|(name, ..)| name.contains(&wanted)) {
        let [plain, checked] = fastest(work, size)?;
        let show = |cost: &Cost| format!("{:.2} s, {:.0} MB", cost.seconds, cost.megabytes);
        let (speed, ratio) =
            (plain.instructions / plain.seconds / 1e6, checked.seconds / plain.seconds);
        println!(
            "| {name} | {size} | {speed:.0} | {} | {} | {ratio:.1} |",
            show(&plain),
            show(&checked)
        );
    }
    Ok(())
}

/// The best plain run and the best checked one. They take turns, so that both meet the same load.
fn fastest(work: Work, size: usize) -> Result<[Cost; 2]> {
    let start = Instant::now();
    let mut best = [measure(false, work, size)?, measure(true, work, size)?];
    while start.elapsed() < REPEAT_FOR {
        for (best, checks) in best.iter_mut().zip([false, true]) {
            let next = measure(checks, work, size)?;
            if next.seconds < best.seconds {
                *best = next;
            }
        }
    }
    Ok(best)
}

fn measure(checks: bool, work: Work, size: usize) -> Result<Cost> {
    let mut config = Config::default();
    config.checks = checks;
    let (mut emulator, count) = (Emulator::new(config), Arc::new(AtomicU64::new(0)));
    let counter = Arc::clone(&count);
    emulator.listen(move |event| {
        if let Event::Ended { thread_instructions, .. } = event {
            counter.fetch_add(thread_instructions, Ordering::Relaxed);
        }
    });
    HEAP.reset_peak_usage();
    let start = Instant::now();
    work(&Device::from_emulator(emulator).stream()?, size)?;
    Ok(Cost {
        instructions: count.load(Ordering::Relaxed) as f64,
        seconds: start.elapsed().as_secs_f64(),
        megabytes: HEAP.peak_usage() as f64 / 1e6,
    })
}

fn random(len: usize) -> Vec<u32> {
    SmallRng::seed_from_u64(0).random_iter().take(len).collect()
}

fn sort(stream: &Stream, len: usize) -> Result<()> {
    let mut expected = random(len);
    let mut keys = Buffer::from_slice(stream, &expected)?;
    Sort::new(stream, len)?.run_in_place(&mut keys, Order::Ascending)?;
    expected.sort_unstable();
    assert!(keys.to_vec()? == expected);
    Ok(())
}

fn scan(stream: &Stream, len: usize) -> Result<()> {
    let mut items = Buffer::from_slice(stream, &vec![1_u32; len])?;
    Scan::new(stream, Sum, len)?.inclusive_in_place(&mut items)?;
    assert!(items.to_vec()?.into_iter().eq(1..=len as u32));
    Ok(())
}

fn reduce(stream: &Stream, len: usize) -> Result<()> {
    let items = Buffer::from_slice(stream, &vec![1_u32; len])?;
    assert_eq!(Reduce::new(stream, Sum, len)?.run(&items)?, len as u32);
    Ok(())
}

fn matrix_product(stream: &Stream, threads: usize) -> Result<()> {
    let kernel =
        Module::from_ptx(stream.device(), include_str!("cases/tile_reuse.ptx"))?.kernel("fixed")?;
    let (side, ones) = (threads.isqrt() as u32, Buffer::from_slice(stream, &vec![1_f32; threads])?);
    let product = Buffer::<f32>::uninitialized(stream, threads)?;
    let shape = Launch::new([side / 8, side / 8, 1], [8, 8, 1]);
    // SAFETY: on the emulator a kernel's faults are errors.
    unsafe { kernel.launch(stream, shape, &[&ones, &ones, &product, &side]) }?;
    assert!(product.to_vec()?.iter().all(|&item| item == side as f32));
    Ok(())
}

fn look_back(stream: &Stream, threads: usize) -> Result<()> {
    let kernel = Module::from_ptx(stream.device(), include_str!("cases/lookback_scan.ptx"))?
        .kernel("correct")?;
    let (ones, zeros) =
        (Buffer::from_slice(stream, &vec![1; threads])?, || Buffer::<i32>::zeroed(stream, threads));
    let (sums, shape) = (zeros()?, Launch::linear(threads as u32 / 64, 64));
    // SAFETY: on the emulator a kernel's faults are errors.
    unsafe {
        kernel.launch(stream, shape, &[&ones, &sums, &zeros()?, &zeros()?, &zeros()?, &zeros()?])
    }?;
    assert!(sums.to_vec()?.into_iter().eq(1..=threads as i32));
    Ok(())
}

fn ordering(stream: &Stream, name: &str, threads: usize) -> Result<()> {
    let kernel =
        Module::from_ptx(stream.device(), include_str!("cases/ordering.ptx"))?.kernel(name)?;
    let zeros = || Buffer::<i32>::zeroed(stream, threads);
    let shape = Launch::linear(threads as u32 / 256, 256);
    // SAFETY: on the emulator a kernel's faults are errors.
    unsafe { kernel.launch(stream, shape, &[&zeros()?, &zeros()?, &zeros()?]) }
}
