//! Instructions on edge values: the emulator gives the bits that an H100 does.

mod copies;
mod form;
mod matrices;
mod operands;
mod recorded;
mod trial;

use warpwise::{Device, Launch, Module};

use crate::support::{digest, record, upload};
use form::{Form, THREADS};

/// A digest of an H100's results for each form.
const ANSWERS: &str = include_str!("../../instructions/h100.txt");

fn results(device: &Device, forms: &[Form]) -> Vec<Vec<u64>> {
    let (module, stream) =
        (Module::from_ptx(device, &form::module(forms)).unwrap(), device.stream().unwrap());
    let run = |(index, form): (usize, &Form)| {
        let cases = upload(&stream, &operands::cases(&form.types[1..]));
        let kernel = module.kernel(&format!("form{index}"));
        let kernel = kernel.unwrap_or_else(|error| panic!("{}: {error}", form.code));
        let shape = Launch::linear(cases.len() as u32 / THREADS, THREADS);
        // SAFETY: each thread touches its own case alone.
        unsafe { kernel.launch(&stream, shape, &[&cases]) }.unwrap();
        cases.to_vec().unwrap().iter().map(|case| case[0]).collect()
    };
    forms.iter().enumerate().map(run).collect()
}

fn answer(form: &Form, results: &[u64]) -> String {
    format!("{} {}", &digest(bytemuck::cast_slice(results))[..12], form.code)
}

#[test]
fn the_emulator_gives_the_recorded_answers() {
    let forms = form::all();
    assert_eq!(forms.len(), ANSWERS.lines().count(), "record the answers again");
    let results = results(&Device::emulator(), &forms);
    let answers = forms.iter().zip(&results).map(|(form, results)| answer(form, results));
    let wrong: Vec<_> =
        answers.zip(ANSWERS.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs an H100"]
fn the_emulator_agrees_with_the_gpu() {
    let forms = form::all();
    let [theirs, ours] =
        [Device::gpu().unwrap(), Device::emulator()].map(|it| results(&it, &forms));
    let answers = forms.iter().zip(&theirs).map(|(form, results)| answer(form, results));
    record("h100.txt", &answers.collect::<Vec<_>>());
    let mut wrong = Vec::new();
    for ((form, ours), theirs) in forms.iter().zip(ours).zip(theirs) {
        let mut cases = operands::cases(&form.types[1..]).into_iter().zip(ours).zip(theirs);
        if let Some(((case, ours), theirs)) = cases.find(|((_, ours), theirs)| ours != theirs) {
            wrong.push(format!("{} of {case:x?} is {theirs:x}, not {ours:x}", form.code));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
