//! From the edges that a user gives to the bins that the kernel finds.

use bytemuck::{Zeroable, must_cast};
use warpwise_kernels::__private::histogram::{Bins, FRACTION_BITS, MAX_BINS, Mapping};
use warpwise_kernels::__private::key::Key;

use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, ordinal};

/// Bins as ranges of keys.
pub struct KeyEdges {
    /// The first key of each bin, as far as bins start before `end`.
    firsts: Vec<u128>,
    /// The key after those of the last bin.
    end: u128,
}

pub fn check_count(bins: usize) -> Result<()> {
    match bins {
        1..=MAX_BINS => Ok(()),
        _ => Err(Error::BadBins { reason: format!("there are {bins}, and 1 to {MAX_BINS} work") }),
    }
}

/// The edges of `bins` equal bins, rounded as NumPy rounds them.
pub fn even<T: Element>(low: f64, high: f64, bins: usize) -> Result<Vec<f64>> {
    check_count(bins)?;
    let bad = |problem: &str| Error::BadBins { reason: format!("{low:?} to {high:?} {problem}") };
    if !(high - low).is_finite() || low >= high {
        return Err(bad("is not a finite, rising range"));
    }
    let step = (high - low) / bins as f64;
    let is_f32 = T::DESCRIPTION.is_float && size_of::<T>() == size_of::<f32>();
    let edges: Vec<f64> = (0..bins)
        .map(|bin| bin as f64 * step + low)
        .chain([high])
        .map(|edge| if is_f32 { f64::from(edge as f32) } else { edge })
        .collect();
    if !edges.is_sorted_by(|a, b| a < b) {
        return Err(bad(&format!("is too narrow for {bins} different edges")));
    }
    Ok(edges)
}

impl KeyEdges {
    /// A bin for each integer from `first` on, as far as the type has them.
    pub fn integers<T: Element + Into<i128>>(first: T, bins: usize) -> Result<Self> {
        check_count(bins)?;
        let first = first.into().abs_diff(T::DESCRIPTION.least.into());
        let end = (first + bins as u128).min(ordinal::numbers::<T>());
        Ok(Self { firsts: (first..end).collect(), end })
    }

    /// Each bin has its lower edge, and the last also its upper one.
    pub fn between<T: Element>(edges: &[f64]) -> Result<Self> {
        check_count(edges.len().saturating_sub(1))?;
        if let Some(at) = edges.windows(2).position(|pair| !pair.is_sorted()) {
            let (next, [earlier, later]) = (at + 1, [edges[at], edges[at + 1]]);
            let reason = format!("edge {at} is {earlier:?}, and edge {next} is {later:?}");
            return Err(Error::BadBins { reason });
        }
        let (to_f64, bins) = (T::DESCRIPTION.to_f64, edges.len() - 1);
        let end = ordinal::count(|item| to_f64(item) <= edges[bins]);
        let firsts = edges[..bins].iter().map(|&edge| ordinal::count(|item| to_f64(item) < edge));
        Ok(Self { firsts: firsts.take_while(|&first| first < end).collect(), end })
    }

    /// How far each bin starts into the first.
    pub fn table<K: Key>(&self) -> Vec<K> {
        self.firsts.iter().map(|first| K::narrow((first - self.firsts[0]) as u64)).collect()
    }

    /// The kernel's view, without its table. `None` if no item can fall in any bin.
    pub fn bins<T: Element>(&self) -> Option<Bins> {
        let (&first, count) = (self.firsts.first()?, self.firsts.len());
        let interval = ordinal::interval::<T>(first, self.end, false);
        let half = T::DESCRIPTION.format.float;
        let mut bins = Bins { interval, half, count: count as u32, ..Bins::zeroed() };
        if self.firsts.iter().copied().eq((first..self.end).take(count + 1)) {
            return Some(Bins { mapping: Mapping::Direct as u32, ..bins });
        }

        let element = T::DESCRIPTION;
        let value = |key: u128| (element.to_f64)(ordinal::item(key as u64));
        let (mapping, span) = match element.is_float {
            true => (Mapping::Float, value(self.end - 1) - value(first)),
            false => (Mapping::Integer, (self.end - first) as f64),
        };
        let scale = (count << FRACTION_BITS) as f64 / span;
        (bins.mapping, bins.origin) = (mapping as u32, value(first));
        bins.scale = if (scale as f32).is_finite() { scale } else { 0.0 };
        let position = |key: u128| {
            let item: Bits<T> = must_cast(ordinal::item::<T>(key as u64));
            bins.position(element.is_float, item, Key::narrow((key - first) as u64))
        };
        let errors = (self.firsts.iter().zip(0u32..))
            .map(|(&key, bin)| position(key).abs_diff(bin << FRACTION_BITS));
        Some(Bins { margin: errors.max()?, ..bins })
    }
}
