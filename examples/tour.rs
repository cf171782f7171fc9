//! Scans, reduces and sorts the integers of `sample.txt`, on a GPU or else on the emulator.

use warpwise::{Device, Order, Sum};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let lines = include_str!("sample.txt").lines();
    let mut values = lines.map(str::parse).collect::<Result<Vec<i64>, _>>()?;
    println!("device  {}", Device::auto()?.info().name);
    println!("input   {values:?}");
    println!("scan    {:?}", warpwise::inclusive_scan(&values, Sum)?);
    println!("reduce  {}", warpwise::reduce(&values, Sum)?);
    warpwise::sort(&mut values, Order::Ascending)?;
    println!("sort    {values:?}");
    Ok(())
}
