//! Typed launches, safe kernels, and borrowed memory.

use warpwise::emulator::{self, FindingKind};
use warpwise::{Buffer, Device, Error, Launch, Module, Stream};
use warpwise_kernels::ItemIndex;
use warpwise_test_language::launches::{Affine, one_of_each};

use super::{Kernels, kernels};
use crate::devices::on_each_device;
use crate::support::{assert_same, padded, poison, poisoned, upload};

const AFFINE: Affine = Affine { factor: 3.0, term: 0.5 };

fn a_safe_kernel_runs_once_for_each_item_and_no_further(stream: &Stream) {
    let kernels = kernels(stream);
    for (len, table_len) in [(0, 5), (1, 0), (255, 300), (256, 0), (257, 100), (1000, 1000)] {
        let (x, table): (Vec<_>, Vec<_>) =
            ((0..len).map(|x| x as f32).collect(), (0..table_len).collect());
        let (mut y, mut looked_up) = (upload(stream, &padded(1, &x)), poisoned(stream, len));
        let (table_there, x_there) = (upload(stream, &table), upload(stream, &x));
        let part = y.slice_mut(1..=len).unwrap();
        kernels
            .one_of_each(stream, AFFINE, len % 2 == 1, &table_there, &x_there, part, &mut looked_up)
            .unwrap();

        let mut expected = (x.clone(), vec![poison(); len]);
        for (index, x) in x.iter().enumerate() {
            let (y, looked_up) = (&mut expected.0[index], &mut expected.1[index]);
            one_of_each(ItemIndex(index), AFFINE, len % 2 == 1, &table, x, y, looked_up);
        }
        assert_same(&y.to_vec().unwrap(), &padded(1, &expected.0), len);
        assert_same(&looked_up.to_vec().unwrap(), &expected.1, len);
    }
}
on_each_device!(a_safe_kernel_runs_once_for_each_item_and_no_further, one_emulator);

#[test]
fn an_argument_of_another_length_is_refused_by_name() {
    let stream = &Device::emulator().stream().unwrap();
    let (table, x) = (poisoned(stream, 1), poisoned(stream, 5));
    let (mut y, mut looked_up) = (poisoned(stream, 5), poisoned(stream, 4));
    let error =
        kernels(stream).one_of_each(stream, AFFINE, true, &table, &x, &mut y, &mut looked_up);
    let expected = "mismatched lengths: `looked_up` has 4 items, and should have 5";
    assert_eq!(error.unwrap_err().to_string(), expected);
    assert_same(&y.to_vec().unwrap(), &[poison(); 5], "y");
}

#[test]
fn a_write_to_what_an_untyped_launch_also_borrows_is_found() {
    let device = Device::checking(0);
    let doubles = Module::from_ptx(&device, Kernels::PTX).unwrap().kernel("doubles").unwrap();
    let stream = &device.stream().unwrap();
    let items = Buffer::<u32>::zeroed(stream, 20).unwrap();
    let launch = |input, output| {
        let [input, output] = [input, output].map(|start| items.slice(start..start + 6).unwrap());
        // SAFETY: this is the emulator.
        unsafe { doubles.launch(stream, Launch::linear(1, 32), &[&input, &output]) }
    };
    assert_eq!((launch(6, 0), launch(6, 12)), (Ok(()), Ok(())));
    for (output, message) in [(6, "argument 0 borrows as a `&[T]`"), (1, "race"), (11, "race")] {
        let Err(Error::Emulator(emulator::Error::Findings(findings))) = launch(6, output) else {
            panic!("nothing was found at {output}");
        };
        assert_eq!(findings[0].kind, FindingKind::DataRace);
        assert!(findings[0].message.contains(message), "{findings:?}");
    }
}
