//! Every form of launch.

use warpwise_emulator::{self as emulator, Launch, limits};

use super::call::{Answer, Call};
use super::function::{load, most_cluster_blocks, occupancy};
use super::words::{Dim3, Words};
use crate::device::issue::Tie;
use crate::device::modules::{Code, Function};
use crate::device::properties::MULTIPROCESSORS;
use crate::device::work::{KernelWork, Work};
use crate::fault::{Fault, Result, valid};
use crate::peer::memory::Pointer;
use crate::report::finding::brief;
use crate::status::Status;

/// `cudaLaunchAttributeID`. The others that are known are hints.
pub const COOPERATIVE: u32 = 2;
pub const CLUSTER: u32 = 4;
const PROGRAMMATIC: u32 = 6;
const PROGRAMMATIC_EVENT: u32 = 7;
const COMPLETION_EVENT: u32 = 12;
const LAST_ATTRIBUTE: u32 = 16;
/// `CU_LAUNCH_PARAM_BUFFER_POINTER`
const BUFFER_POINTER: u64 = 1;

/// An array of pointers to the arguments, and the driver's `extra`.
pub type Arguments = [Pointer<u64>; 2];

struct Configuration {
    launch: Launch,
    stream: u64,
    tie: Tie,
    /// To be recorded when it has ended, which is later than CUDA promises.
    events: Vec<u64>,
}

impl Configuration {
    fn new(launch: Launch, stream: u64) -> Self {
        Self { launch, stream, tie: Tie::Plain, events: Vec::new() }
    }

    /// A `cudaLaunchConfig_t` or a `CUlaunchConfig`.
    fn read(call: &Call<'_>, from: Pointer<[[u32; 3]; 2]>) -> Result<Self> {
        let [grid, block] = call.get(from)?;
        let [shared_bytes, stream, attributes, count]: [u64; 4] = call.get(from.field(24))?;
        let launch = Launch::new(grid, block).with_shared_bytes(shared_bytes as u32 as usize);
        let mut read = Self::new(launch, stream);
        // An id, padding, and 64 bytes of value.
        let attributes =
            call.host.get_all(Pointer::<[u32; 18]>::new(attributes), (count as u32).into())?;
        for [id, _, x, y, z, ..] in attributes {
            match id {
                COOPERATIVE => read.launch.is_cooperative = x != 0,
                CLUSTER => read.launch.cluster = Some([x, y, z]),
                PROGRAMMATIC if x != 0 => read.tie = Tie::Programmatic,
                PROGRAMMATIC_EVENT | COMPLETION_EVENT => {
                    read.events.push(u64::from(y) << 32 | u64::from(x))
                }
                _ => valid(id <= LAST_ATTRIBUTE)?,
            }
        }
        Ok(read)
    }
}

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let none = Pointer::new(0);
    let shape = |grid, block, shared_bytes| {
        let mut launch = Launch::new(grid, block).with_shared_bytes(shared_bytes);
        launch.is_cooperative = name.contains("Cooperative");
        launch
    };
    Some(match name {
        "__cudaLaunchKernel" | "cudaLaunchKernel" | "cudaLaunchCooperativeKernel" => {
            let (function, Dim3(grid), Dim3(block), arguments, shared_bytes, stream) = words.take();
            launch(
                call,
                function,
                Configuration::new(shape(grid, block, shared_bytes), stream),
                [arguments, none],
            )
        }
        "cuLaunchKernel" | "cuLaunchCooperativeKernel" => {
            let (function, grid, block, shared_bytes, stream, arguments, extra): (
                _,
                _,
                _,
                u32,
                _,
                _,
                _,
            ) = words.take();
            let configuration =
                Configuration::new(shape(grid, block, shared_bytes as usize), stream);
            launch(
                call,
                function,
                configuration,
                [arguments, if name == "cuLaunchKernel" { extra } else { none }],
            )
        }
        "cudaLaunchKernelExC" | "cuLaunchKernelEx" => {
            let (configuration, function, arguments, extra) = words.take();
            let arguments = [arguments, if call.is_runtime() { none } else { extra }];
            Configuration::read(call, configuration)
                .and_then(|it| launch(call, function, it, arguments))
        }
        "cudaOccupancyMaxActiveClusters" | "cuOccupancyMaxActiveClusters" => {
            active_clusters(call, words.take())
        }
        "cudaOccupancyMaxPotentialClusterSize" | "cuOccupancyMaxPotentialClusterSize" => {
            let (out, function) = words.take();
            load(call, function)
                .and_then(|(function, _)| call.put(out, most_cluster_blocks(&function) as i32))
        }
        _ => return None,
    })
}

fn launch(
    call: &mut Call<'_>,
    function: u64,
    configuration: Configuration,
    arguments: Arguments,
) -> Result {
    let Configuration { launch, stream, tie, events } = configuration;
    let (work, stream) = (prepare(call, function, launch, arguments)?, call.stream(stream)?);
    call.enqueue(stream, Work::Kernel(work), tie)?;
    let origin = call.origin.clone();
    events.into_iter().try_for_each(|event| call.record(event, stream, &origin, false))
}

/// Takes the arguments, and fails where CUDA would refuse the launch.
pub fn prepare(
    call: &mut Call<'_>,
    handle: u64,
    mut launch: Launch,
    arguments: Arguments,
) -> Result<KernelWork> {
    let (function, code) = load(call, handle)?;
    let set = Some(function.settings.cluster).filter(|cluster| !cluster.contains(&0));
    launch.cluster = launch.cluster.or(code.attributes.cluster).or(set);
    let subject = || format!("a launch of `{}`", brief(&code.name));
    if let Some((status, why)) = objection(call, &function, &code, launch) {
        return call.refuse(status, &subject(), why);
    }
    match call.memory.emulator.admit(&code.kernel, launch) {
        Ok(()) => {}
        Err(emulator::Error::BadLaunch(why)) => {
            let status = if why.contains("cluster") {
                Status::INVALID_CLUSTER
            } else {
                Status::INVALID_VALUE
            };
            return call.refuse(status, &subject(), why);
        }
        Err(error) => return Err(Fault::of_emulator(&subject(), &error)),
    }
    let arguments = read_arguments(call, &code, arguments)?;
    Ok(KernelWork { function: handle, code, launch, arguments })
}

fn volume(extents: [u32; 3]) -> usize {
    extents.iter().fold(1, |product, &extent| product.saturating_mul(extent as usize))
}

fn objection(
    call: &Call<'_>,
    function: &Function,
    code: &Code,
    launch: Launch,
) -> Option<(Status, String)> {
    let Launch { grid, block, shared_bytes, cluster, .. } = launch;
    let is_within = |extents: [u32; 3], most| {
        extents.iter().zip(most).all(|(it, most)| (1..=most).contains(it))
    };
    let (most_bytes, most_blocks) =
        (function.most_dynamic_bytes(code), most_cluster_blocks(function));
    let resident = occupancy(function, code, volume(block).min(u32::MAX as usize), shared_bytes)
        * MULTIPROCESSORS;
    Some(
        if !is_within(grid, limits::GRID)
            || !is_within(block, limits::BLOCK)
            || volume(block) > limits::BLOCK_THREADS as usize
        {
            let status = if call.runtime == 12 {
                Status::INVALID_CONFIGURATION
            } else {
                Status::INVALID_VALUE
            };
            (status, format!("no GPU takes a grid of {grid:?} with blocks of {block:?}"))
        } else if shared_bytes > most_bytes {
            (
                Status::INVALID_VALUE,
                format!(
                    "it asks for {shared_bytes} bytes of dynamic shared memory, and its attribute allows {most_bytes}"
                ),
            )
        } else if cluster.is_some_and(|cluster| volume(cluster) > most_blocks) {
            (Status::INVALID_CLUSTER, format!("a cluster of it may have {most_blocks} blocks"))
        } else if launch.is_cooperative && volume(grid) > resident {
            (Status::COOPERATIVE_TOO_LARGE, format!("only {resident} of its blocks run at once"))
        } else {
            return None;
        },
    )
}

fn read_arguments(
    call: &Call<'_>,
    code: &Code,
    [pointers, extra]: Arguments,
) -> Result<Vec<Vec<u8>>> {
    let parameters = &code.attributes.parameters;
    let addresses = if pointers.is_null() && !parameters.is_empty() {
        // Its two pairs of a key and a value may come in either order.
        let pairs: [[u64; 2]; 2] = call.get(extra.field(0))?;
        let [_, buffer] = pairs
            .into_iter()
            .find(|&[key, _]| key == BUFFER_POINTER)
            .ok_or(Status::INVALID_VALUE)?;
        parameters.iter().map(|range| buffer.wrapping_add(range.start as u64)).collect()
    } else {
        call.host.get_all(pointers, parameters.len() as u64)?
    };
    addresses
        .into_iter()
        .zip(parameters)
        .map(|(address, range)| call.host.bytes(address, range.len()))
        .collect()
}

fn active_clusters(
    call: &mut Call<'_>,
    (out, handle, configuration): (Pointer<i32>, u64, Pointer<[[u32; 3]; 2]>),
) -> Result {
    let ((function, code), launch) =
        (load(call, handle)?, Configuration::read(call, configuration)?.launch);
    let cluster = launch.cluster.or(code.attributes.cluster).map_or(1, volume);
    let blocks =
        occupancy(&function, &code, volume(launch.block), launch.shared_bytes) * MULTIPROCESSORS;
    call.put(out, blocks.checked_div(cluster).ok_or(Status::INVALID_CLUSTER)? as i32)
}
