//! Copies between the host and a device, and their division into parcels.

use std::mem::{self, MaybeUninit};

use smallvec::SmallVec;

/// One copy.
pub enum Transfer<'a> {
    /// The sources go one after another.
    Upload { sources: SmallVec<[&'a [u8]; 1]>, target: u64 },
    /// It writes only initialised bytes, and all of the target if it succeeds.
    Download { source: u64, target: &'a mut [MaybeUninit<u8>] },
}

/// When transfers run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// After the work that is queued.
    InOrder,
    /// Perhaps during that work, which does not touch their memory.
    Overlapped,
}

impl Transfer<'_> {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Upload { sources, .. } => sources.iter().map(|source| source.len()).sum(),
            Self::Download { target, .. } => target.len(),
        }
    }
}

/// Each source of an upload that is not empty, and where it goes.
pub fn placed<'a>(sources: &[&'a [u8]], target: u64) -> impl Iterator<Item = (&'a [u8], u64)> {
    sources.iter().filter(|source| !source.is_empty()).scan(target, |next, &source| {
        Some((source, mem::replace(next, *next + source.len() as u64)))
    })
}

/// The same copies in parcels of 1 to `size` bytes. Short sources share a parcel. The transfers advance
/// side by side, so that both directions are busy to the end.
pub fn parcels<'a>(transfers: &'a mut [Transfer<'_>], size: usize) -> Vec<Transfer<'a>> {
    let mut placed = Vec::new();
    for transfer in transfers {
        let parcels = split(transfer, size);
        let count = parcels.len() as f64;
        placed.extend(parcels.into_iter().zip(0..).map(|(it, at)| (f64::from(at) / count, it)));
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, parcel)| parcel).collect()
}

fn split<'a>(transfer: &'a mut Transfer<'_>, size: usize) -> Vec<Transfer<'a>> {
    match transfer {
        Transfer::Download { source, target } => {
            let parts = (*source..).step_by(size).zip(target.chunks_mut(size));
            parts.map(|(source, target)| Transfer::Download { source, target }).collect()
        }
        Transfer::Upload { sources, target } => {
            let (mut groups, mut group, mut room) = (Vec::new(), SmallVec::new(), size);
            for mut rest in sources.iter().copied() {
                while !rest.is_empty() {
                    let part;
                    (part, rest) = rest.split_at(rest.len().min(room));
                    group.push(part);
                    room -= part.len();
                    if room == 0 {
                        groups.push(mem::take(&mut group));
                        room = size;
                    }
                }
            }
            groups.extend((!group.is_empty()).then_some(group));
            let parts = (*target..).step_by(size).zip(groups);
            parts.map(|(target, sources)| Transfer::Upload { sources, target }).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upload<'a>(sources: &[&'a [u8]], target: u64) -> Transfer<'a> {
        Transfer::Upload { sources: sources.into(), target }
    }

    #[test]
    fn short_sources_share_a_parcel_and_long_ones_are_cut() {
        let mut transfers = [upload(&[b"a", b"", b"bcdefg", b"h"], 10), upload(&[b""], 50)];
        let found = parcels(&mut transfers, 3).into_iter().filter_map(|parcel| match parcel {
            Transfer::Upload { sources, target } => Some((sources.join(&b'+'), target)),
            Transfer::Download { .. } => None,
        });
        assert!(found.eq([("a+bc", 10), ("def", 13), ("g+h", 16)].map(|(it, at)| (it.into(), at))));
    }

    #[test]
    fn the_directions_are_mixed_evenly() {
        let target = &mut [MaybeUninit::uninit(); 3];
        let mut transfers = [upload(&[&[0; 8]], 0), Transfer::Download { source: 100, target }];
        let places = parcels(&mut transfers, 2).into_iter().map(|parcel| match parcel {
            Transfer::Upload { target, .. } => (target, parcel.bytes()),
            Transfer::Download { source, .. } => (source, parcel.bytes()),
        });
        assert_eq!(
            places.collect::<Vec<_>>(),
            [(0, 2), (100, 2), (2, 2), (4, 2), (102, 1), (6, 2)]
        );
    }
}
