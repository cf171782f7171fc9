//! Where a data command's work runs.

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
    Top,
    Sort,
    Argsort,
}

impl Effort {
    /// Those of the emulator for a random item of 4 bytes and of 8, on a 2 GHz server core.
    fn nanoseconds(self) -> [f64; 2] {
        match self {
            Self::Reduce => [1.0, 1.0],
            Self::Scan => [1.0, 1.0],
            Self::Histogram => [1.0, 1.0],
            Self::Top => [1.0, 1.0],
            Self::Sort => [1.0, 1.0],
            Self::Argsort => [1.0, 1.0],
        }
    }

    /// About how long the emulator takes over `len` items of so many bytes, with so much `memory`.
    fn seconds(self, len: usize, item_bytes: usize, memory: usize) -> f64 {
        // A sort that has no room for its scratch takes two passes.
        let is_in_pieces =
            matches!(self, Self::Sort | Self::Argsort) && len * item_bytes > memory / 2;
        let each = self.nanoseconds()[usize::from(item_bytes > size_of::<u32>())];
        len as f64 * each * if is_in_pieces { 2e-9 } else { 1e-9 }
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
