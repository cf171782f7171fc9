//! A launch that ends early leaves the emulator sound for the next.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warpwise_emulator::{Config, Emulator, Error, Event, FindingKind, Launch, Result, limits};

const SEEDS: u64 = 4;
/// Long enough for a listener to hear of progress.
const PATIENCE: u64 = 1 << 20;

/// A checking emulator with a buffer that starts uninitialised.
struct Fixture {
    emulator: Emulator,
    buffer: u64,
}

impl Fixture {
    fn new(seed: u64) -> Self {
        let mut config = Config::default();
        (config.seed, config.checks, config.patience) = (seed, true, PATIENCE);
        let mut emulator = Emulator::new(config);
        let buffer = emulator.allocate(12).unwrap();
        Self { emulator, buffer }
    }

    /// `%base` is the address of the buffer.
    fn launch(&mut self, threads: u32, body: &str) -> Result<()> {
        let ptx = format!(
            ".version 8.0 .target sm_80 .address_size 64
            .entry k(.param .u64 buffer) {{
                .reg .b64 %base; .reg .b32 %value;
                ld.param.u64 %base, [buffer];
                {body}
            }}"
        );
        let kernel = self.emulator.load("k.ptx", &ptx)?.kernel("k")?;
        self.emulator.launch(&kernel, Launch::linear(1, threads), &[&self.buffer.to_le_bytes()])
    }

    /// The aborted launch stored 7 in the first word, and left the last alone.
    fn assert_sound(&mut self) {
        let copy = |from: u32| format!("ld.u32 %value, [%base+{from}]; st.u32 [%base+4], %value;");
        assert_eq!(self.launch(1, &copy(0)), Ok(()));
        assert_eq!(self.emulator.bytes(self.buffer + 4, 4).unwrap(), 7_u32.to_le_bytes());
        assert_eq!(kinds(self.launch(1, &copy(8))), [FindingKind::UninitializedRead]);
        assert_eq!(kinds(self.launch(2, "st.u32 [%base], 1;")), [FindingKind::DataRace]);
    }
}

fn kinds(outcome: Result<()>) -> Vec<FindingKind> {
    let Err(Error::Findings(findings)) = outcome else { panic!("no findings in {outcome:?}") };
    findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn a_store_whose_race_ends_the_launch_still_initialises_its_bytes() {
    let race = |at| format!(".shared .u32 cell{at}; st.shared.u32 [cell{at}], 1;\n");
    let races: String = (1..limits::FINDINGS).map(race).collect();
    for seed in 0..SEEDS {
        let mut fixture = Fixture::new(seed);
        let outcome = fixture.launch(32, &format!("{races} bar.sync 0; st.u32 [%base], 7;"));
        assert_eq!(kinds(outcome), [FindingKind::DataRace; limits::FINDINGS]);
        fixture.assert_sound();
    }
}

#[test]
fn a_trap_a_deadlock_or_a_runaway_leaves_nothing_behind() {
    let endings = [
        ("trap;", FindingKind::Trap),
        ("bar.sync 1, 128;", FindingKind::Deadlock),
        ("again: red.add.u32 [%base], 0; bra again;", FindingKind::Runaway),
    ];
    for (ending, kind) in endings {
        let mut fixture = Fixture::new(0);
        let outcome = fixture.launch(64, &format!("st.release.gpu.u32 [%base], 7; {ending}"));
        assert_eq!(kinds(outcome), [kind], "{ending}");
        fixture.assert_sound();
    }
}

#[test]
fn a_listener_that_panics_leaves_nothing_behind() {
    let mut fixture = Fixture::new(0);
    fixture.emulator.listen(|event| assert!(!matches!(event, Event::Progress { .. }), "enough"));
    let endless = "st.release.gpu.u32 [%base], 7; again: add.u32 %value, %value, 1; bra again;";
    let panic = catch_unwind(AssertUnwindSafe(|| fixture.launch(64, endless))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"enough"));
    fixture.assert_sound();
}
