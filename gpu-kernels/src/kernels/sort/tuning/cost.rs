//! The prices and thresholds by which a sort chooses its route. The unit of a price is one pass.
//!
//! Prices that give no measurement, and all thresholds, were fitted to the time of every route on
//! an H100, for the benchmark's shapes and for random mixtures of them. The fit counts losing to CUB
//! as far worse than missing the best route, so a price may exceed its typical time.

/// Copying the items from the alternate buffer.
pub const COPY: f32 = 0.8;
/// Finding windows in order: 243 µs for 2^26 `u64` keys, whose pass takes 420.
pub const CHECK: f32 = 0.55;
/// Interpolating between a window's extremes: 1.25 to 1.41 passes, by the type of the items.
pub const EVEN_WINDOW: f32 = 1.3;
/// What a survey and bins for each bucket add to that: 0.7 to 1.1 passes.
pub const BUCKETS: f32 = 0.98;
/// Each comparison of a key with another in its bin.
pub const COMPARISON: f32 = 0.026;
/// Merging windows that a check has found out of order. Heavy merging takes 2.3 to 2.8 passes.
pub const MERGE: f32 = 2.2;
/// Each doubling of a merged bucket's length.
pub const MERGE_ROUND: f32 = 0.15;
/// One round of partitioning segments: 3 to 6 passes.
pub const PARTITION: f32 = 5.7;
/// The price of relying on a sample at all.
pub const RISK: f32 = 0.082;

/// The items for each block of the finish at which a pass spends half of its time on latency.
pub const PASS_LATENCY_ITEMS: f32 = 1700.0;
/// A round of partitioning, however few its items: from 60 µs, where a short pass takes 7.
pub const PARTITION_LATENCY: f32 = 17.0;
/// Seeking the buckets at the marks.
pub const SEARCH_LATENCY: f32 = 1.5;
/// One wave of windows, over their price.
pub const WINDOW_LATENCY: f32 = 1.1;

/// The standard deviations by which a count of pairs is discounted, lest chance pass for a cluster.
pub const DEVIATIONS: f32 = 1.5;
/// The mean length of short buckets is taken over at least this share of the keys.
pub const MIN_SHORT_SHARE: f32 = 0.05;
/// If the mean bucket fills this much of a window, some overflow.
pub const NEARLY_FULL: f32 = 0.87;
/// If it fills this much, all do.
pub const OVERFULL: f32 = 1.1;
/// A segment of more windows than this takes two rounds. One round makes up to 128 ordered parts.
pub const HUGE_SEGMENT_WINDOWS: f32 = 128.0;

/// A level that leaves buckets this much of their length counts as not splitting them.
pub const PLATEAU: f32 = 0.83;
/// Buckets are spread evenly if each level splits the one above it into at least so many.
pub const EVEN_FAN_OUT: f32 = 48.0;
/// That must hold up to buckets of so many windows.
pub const EVEN_PARENT_WINDOWS: f32 = 3.0;
/// And fewer keys than this must share a bin.
pub const EVEN_CROWDING: f32 = 17.0;
/// Windows are expected to be merged if interpolation would need so many comparisons for a key.
pub const INTERPOLATED_COMPARISONS: f32 = 34.0;
/// Or if a key shares its bucket with at most so many others that differ.
pub const INTERPOLATED_OTHERS: f32 = 0.11;
/// With so many such others, every round of a merge has work to do.
pub const MIXING_OTHERS: f32 = 0.18;
/// Buckets up to this length need no round, as one thread's run holds them.
pub const MERGE_RUN: f32 = 8.0;
/// Windows are checked before they are surveyed if less than this share seems out of order.
pub const FEW_UNSORTED: f32 = 0.35;

/// A digit is too rare to show in the sample if fewer samples than this are expected to have it.
pub const COMMON_DIGIT_SAMPLES: f32 = 0.53;
/// The chance that a window with as many keys as the sample has a stray, if there may be any.
pub const STRAYS_IN_WINDOW: f32 = 0.27;
/// The chance that a long bucket has one.
pub const STRAYS_IN_SEGMENT: f32 = 0.4;
