//! Printing and panicking.

use core::fmt::{self, Display};

use warpwise_kernels::*;

#[derive(Debug)]
#[allow(dead_code, reason = "only `Debug` reads the fields")]
struct Hit {
    at: [f32; 2],
    face: Option<u8>,
}

/// A line that shows many kinds of value.
pub struct Line(pub f64);

impl Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, whole) = (self.0, self.0 as i32);
        let hit = Hit { at: [x as f32, 0.1], face: whole.try_into().ok() };
        write!(formatter, "{x:?} {x:.3e} {whole:>+12} {whole:#x} 100%s é {hit:?}")
    }
}

#[kernel]
pub fn prints(x: &mut f64) {
    println!("{}", Line(*x));
}

#[kernel]
pub fn prints_at_length(width: &mut u32) {
    print!("{:é^1$}", "|", *width as usize);
    println!();
}

/// The number of cases in which [`panics_plainly`] panics.
pub const PLAIN_PANICS: u32 = 12;

/// None of these needs `core`'s formatting.
#[kernel]
pub fn panics_plainly(case: u32, table: &[u32], item: &mut u32) {
    let (index, zero) = (*item as usize, *item / 1_000_000);
    *item = match case {
        0 => table[index],
        1 => table[index..].len() as u32,
        2 => table[..index].len() as u32,
        3 => table[2..zero as usize].len() as u32,
        4 => *item / zero,
        5 => item.checked_sub(u32::MAX).unwrap(),
        6 => *table.last_chunk::<9>().and_then(|it| it.first()).expect("nine items"),
        7 => {
            let mut pair = [0; 2];
            pair.copy_from_slice(table);
            pair[1]
        }
        8 => {
            assert!(index < table.len());
            0
        }
        9 => panic!("100% wrong"),
        10 => (*item as f32).clamp(*item as f32, zero as f32) as u32,
        11 => 5.clamp(*item, zero),
        _ => *item,
    };
}

/// The number of cases in which [`panics_with_values`] panics.
pub const FORMATTED_PANICS: u32 = 4;

#[kernel]
pub fn panics_with_values(case: u32, table: &[u32], item: &mut u32) {
    match case {
        0 => assert_eq!(table, [*item]),
        1 => assert!(*item < 5, "{item} is too large by {:.1}", f64::from(*item) - 4.25),
        2 => *item = u8::try_from(*item).unwrap().into(),
        3 => panic!("{:x<1$}", "", *item as usize),
        _ => {}
    }
}
