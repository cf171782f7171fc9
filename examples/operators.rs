//! The device's scan and reduce with operators of your own: a linear recurrence, and argmax.

use warpwise::{Buffer, Custom, Reduce, Result, Scan};
use warpwise_example_kernels::operators::{Argmax, Step};
use warpwise_examples::{PTX, open, scrambled};

fn main() -> Result<()> {
    let (stream, _) = open()?;
    let values = scrambled(100_000, 1000);
    // SAFETY: the PTX is the current build of the crate that defines both.
    let (recurrence, argmax) =
        unsafe { (Custom::<Step>::from_ptx(PTX), Custom::<Argmax>::from_ptx(PTX)) };

    // An exponential moving average.
    let steps: Vec<_> =
        values.iter().map(|&value| Step { factor: 0.9, term: 0.1 * value as f32 }).collect();
    let mut averages = Buffer::from_slice(&stream, &steps)?;
    Scan::new(&stream, recurrence, steps.len())?.inclusive_in_place(&mut averages)?;
    let mut expected = 0.0;
    for (step, average) in steps.iter().zip(averages.to_vec()?) {
        expected = step.factor * expected + step.term;
        assert!((average.term - expected).abs() < 0.01);
    }
    println!("the last average is {expected:.1}");

    let items: Vec<_> =
        values.iter().zip(0..).map(|(&value, index)| Argmax { value, index }).collect();
    let peak =
        Reduce::new(&stream, argmax, items.len())?.run(&Buffer::from_slice(&stream, &items)?)?;
    assert_eq!(Some(&peak), items.iter().rev().max_by_key(|item| item.value));
    println!("{peak:?}");
    Ok(())
}
