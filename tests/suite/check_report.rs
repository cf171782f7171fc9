//! What `warpwise check` prints, however the launch ends.

use serde_json::Value;
use warpwise::emulator::limits;

use crate::cases::FOLDER;
use crate::check::{assert_refused, check_in, folder_with};

const LAUNCH: &str = "k.ptx --kernel k --grid 1 --block 2 --arg u32[1]=zeros";
/// Each of two threads stores its own number.
const RACE: &str = ".reg .u64 %out; ld.param.u64 %out, [out];
    .reg .u32 %r; mov.u32 %r, %tid.x; st.global.u32 [%out], %r;";

fn report(body: &str, flags: &str) -> (i32, Value) {
    let outcome =
        check_in(folder_with(".param .u64 out", body).path(), &format!("{LAUNCH} --json{flags}"));
    (outcome.status, serde_json::from_str(&outcome.stdout).unwrap())
}

#[test]
fn json_gives_the_cause_of_an_early_end_and_the_findings_so_far() {
    for (end, kind) in
        [("bar.sync 0; trap;", "trap"), ("again: add.u32 %r, %r, 1; bra again;", "runaway")]
    {
        let (status, report) = self::report(&format!("{RACE} {end}"), " --patience 100000");
        assert_eq!((status, &report["error"]["kind"]), (1, &kind.into()), "{report:#}");
        assert_eq!(report["findings"][0]["kind"], "data-race", "{report:#}");

        let (status, report) = self::report(&format!(".reg .u32 %r; {end}"), " --patience 100000");
        assert_eq!((status, &report["error"]["kind"]), (2, &kind.into()), "{report:#}");
        assert_eq!(report["findings"], Value::Array(Vec::new()));
    }
    let race = |n| format!("\n.shared .u32 cell{n}; st.shared.u32 [cell{n}], %r;");
    let races: String = (0..100).map(race).collect();
    let (status, many) = report(&format!("{RACE}{races}"), "");
    assert_eq!((status, &many["error"]["kind"]), (1, &"limit".into()), "{}", many["error"]);
    assert_eq!(many["findings"].as_array().unwrap().len(), limits::FINDINGS);
    assert_eq!(report("brkpt.now;", "").1["error"]["kind"], "unsupported");
    assert_eq!(report("ret;", " --bogus").1["error"]["kind"], "input");
    assert!(matches!(report("ret;", ""), (0, report) if report["error"].is_null()));
}

#[test]
fn a_harmless_finding_fails_warns_or_is_hidden() {
    let body = ".shared .u32 cell; st.shared.u32 [cell], 1;";
    let outcome = |flags| {
        let (status, report) = report(body, flags);
        (status, ["findings", "warnings"].map(|key| report[key][0]["harmless"] == true))
    };
    assert_eq!(outcome(""), (1, [true, false]));
    assert_eq!(outcome(" --harmless fail"), (1, [true, false]));
    assert_eq!(outcome(" --harmless warn"), (0, [false, true]));
    assert_eq!(outcome(" --harmless hide"), (0, [false, false]));
    assert_eq!(report(RACE, " --harmless hide").0, 1);

    let text =
        check_in(folder_with(".param .u64 out", body).path(), &format!("{LAUNCH} --harmless warn"))
            .stdout;
    assert!(text.starts_with("warning") && text.ends_with("; 1 harmless warning\n"), "{text}");
}

#[test]
fn a_loop_that_stores_for_ever_is_refused() {
    let body = ".shared .u32 cells[2]; .reg .u32 %r, %at; mov.u32 %at, %tid.x; mov.u32 %r, cells;
        mad.lo.u32 %at, %at, 4, %r; again: add.u32 %r, %r, 1; st.shared.u32 [%at], %r; bra again;";
    let outcome = check_in(
        folder_with(".param .u64 out", body).path(),
        &format!("{LAUNCH} --patience 100000"),
    );
    assert_refused(outcome, "runaway");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    const CONTROLS: [char; 4] = ['\x1b', '\x07', '\r', '\u{9b}'];
    let read = |name: &str| std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    let odd = String::from_iter(CONTROLS) + "[2J";

    // The format of `printf` starts with `%d`, as numbers.
    write(
        "prints.ptx",
        read("language.ptx").replace("[33] = {37, 100, 124,", "[36] = {27, 7, 13, 37, 100, 124,"),
    );
    write("race.ptx", read("histogram_plain.ptx"));
    write("histogram_plain.cu", read("histogram_plain.cu").replace("+= 1;", &odd));
    write("named.ptx", read("histogram_plain.ptx").replace("histogram_plain.cu", "\x1b[2J.cu"));
    write("broken.ptx", read("histogram_plain.ptx").replace(".visible", &odd));
    let race = "--grid 2 --block 64 --arg u8[250]=iota --arg i32[10]=zeros --arg i32:250 --kernel";
    for arguments in [
        "prints.ptx --kernel prints --grid 1 --block 1 --arg i32:9".to_owned(),
        format!("race.ptx {race} buggy"),
        format!("named.ptx {race} buggy"),
        format!("broken.ptx {race} buggy"),
        format!("race.ptx {race} {odd}"),
    ] {
        for flag in ["", " --json"] {
            let outcome = check_in(&folder, &format!("{arguments}{flag}"));
            let text = outcome.stdout + &outcome.stderr;
            assert!(
                !text.contains(CONTROLS) && (text.contains("1b") || text.contains('␛')),
                "{text:?}"
            );
        }
    }
}
