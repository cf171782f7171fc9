//! Where a data command's work runs.

use std::time::Duration;

use anyhow::Result;
use warpwise::__private::Offload;
use warpwise::Device;

use crate::job::{Job, in_bytes};
use crate::message::tell;
use crate::progress;
use crate::values::{Values, with_items};

/// The emulator warns of a job that takes longer.
const PATIENCE_SECONDS: f64 = 10.0;

/// What a command does, as far as its time depends on that.
#[derive(Clone, Copy)]
pub enum Effort {
    Reduce,
    Scan,
    Histogram,
    Top { k: usize },
    Sort,
    Argsort,
}

impl Effort {
    /// About how long the emulator takes over `len` items of so many bytes, with so much `memory`.
    fn seconds(self, len: usize, item_bytes: usize, memory: usize) -> f64 {
        // A sort that has no room for its scratch takes two passes.
        let passes = if len * item_bytes > memory / 2 { 2 } else { 1 };
        // Those of a random item of up to 4 bytes and of 8, measured on an AMD EPYC.
        let nanoseconds = match self {
            Self::Reduce | Self::Top { .. } => [30, 45],
            Self::Scan => [100, 130],
            Self::Histogram => [160, 200],
            Self::Sort => [750 * passes, 1200 * passes],
            Self::Argsort => [1050 * passes, 2000 * passes],
        };
        let each = nanoseconds[usize::from(item_bytes > size_of::<u32>())];
        let chosen = match self {
            Self::Top { k } => Self::Argsort.seconds(k.min(len), item_bytes, memory),
            _ => 0.0,
        };
        len as f64 * Duration::from_nanos(each).as_secs_f64() + chosen
    }
}

/// Readies the device for the job, after a warning if it is the emulator and will take long.
pub fn open(device: Device, job: &Job, values: &Values, effort: Effort) -> Result<Offload> {
    let (info, cap) = (device.info(), job.memory_cap.map(in_bytes));
    let item_bytes = with_items!(values, |items| items.first().map_or(0, size_of_val));
    let memory = cap.unwrap_or(usize::MAX).min(info.memory_bytes);
    let seconds = effort.seconds(values.len(), item_bytes, memory);
    if info.is_emulator && seconds > PATIENCE_SECONDS {
        tell(format_args!(
            "warning: the emulator may take about {seconds:.0} s over these {} values",
            values.len()
        ));
    }
    let mut offload = Offload::new(&device)?;
    offload.set_memory_cap(cap);
    offload.listen(progress::of_pieces());
    Ok(offload)
}
