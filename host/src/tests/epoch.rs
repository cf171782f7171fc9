//! A look-back's epoch, which takes 2^32 calls to come round unless a test sets it.

use warpwise_kernels::__private::scan::tuning::{THREADS, shape};
use warpwise_kernels::__private::{Chain, RETAG_PERIOD};

use super::whole_card;
use crate::{Buffer, Device, Scan, SliceMut, Sum};

fn slot_words(scan: &Scan<u32, Sum>) -> SliceMut<'_, u64> {
    let Chain { scratch, words } = scan.workspace.chain();
    // SAFETY: this is the plan's own memory, on its own stream.
    unsafe { SliceMut::from_raw_parts(scan.workspace.stream(), scratch.address(), words as usize) }
        .unwrap()
}

pub fn skip_to_epoch(scan: &Scan<u32, Sum>, epoch: u32) {
    let counter = u64::from(epoch.wrapping_sub(1)) << 32;
    slot_words(scan).slice_mut(..1).unwrap().copy_from_host(&[counter]).unwrap();
}

pub fn last_epoch(scan: &Scan<u32, Sum>) -> u32 {
    (slot_words(scan).as_slice().slice(..1).unwrap().read_one().unwrap() >> 32) as u32
}

#[test]
fn an_epoch_comes_round_on_the_emulator() {
    an_epoch_that_comes_round_finds_nothing_of_its_last_use(&Device::checking(0));
}

#[test]
#[ignore = "needs a GPU"]
fn an_epoch_comes_round_on_a_gpu() {
    let _card = whole_card();
    an_epoch_that_comes_round_finds_nothing_of_its_last_use(&Device::gpu().unwrap());
}

fn an_epoch_that_comes_round_finds_nothing_of_its_last_use(device: &Device) {
    let stream = device.stream().unwrap();
    let len = 70 * shape(size_of::<u32>()).tile_len(THREADS);
    let mut scan = Scan::new(&stream, Sum, len).unwrap();
    let check = |scan: &mut Scan<u32, Sum>, len: usize, value: u32| {
        let mut items = Buffer::from_slice(&stream, &vec![value; len]).unwrap();
        scan.inclusive_in_place(&mut items).unwrap();
        assert!(items.to_vec().unwrap().into_iter().eq((1..=len as u32).map(|n| n * value)));
    };
    let words_of_epoch_1 = |scan: &Scan<u32, Sum>| {
        let words = slot_words(scan).as_slice().to_vec().unwrap();
        words[1..].iter().filter(|&word| word >> 32 == 1).count()
    };

    check(&mut scan, len, 1);
    assert_eq!(words_of_epoch_1(&scan), 70 + 2);
    for quarter in 1..=4u32 {
        skip_to_epoch(&scan, quarter.wrapping_mul(RETAG_PERIOD));
        check(&mut scan, len / 2, 2);
    }
    assert_eq!(words_of_epoch_1(&scan), 0);
    check(&mut scan, len, 3);
    assert_eq!(words_of_epoch_1(&scan), 70 + 2);
}
