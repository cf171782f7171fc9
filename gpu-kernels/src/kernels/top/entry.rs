//! The entry points of top-k, for keys as wide as `K` and candidates `E`.

use super::candidate::Candidate;
use super::staged::{filter, sample};
use super::{Params, bulk, pick, pick_segments, take};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Sample<K: Key, E: Candidate>(Params) = sample;
    Filter<K: Key, E: Candidate>(Params) = filter;
    Pick<K: Key, E: Candidate>(Params) = pick;
    PickSegments<K: Key, E: Candidate>(Params) = pick_segments;
    Confirm<K: Key>(Params) = bulk::confirm;
    Unpack<K: Key>(Params) = bulk::unpack;
    Take<K: Key>(take::Params) = take::take;
}
