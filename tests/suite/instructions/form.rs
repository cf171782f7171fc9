//! A line of `forms.txt` as a kernel, in which each thread computes one case.

use std::fmt::Write;

use super::operands::width;

const FORMS: &str = include_str!("../../instructions/forms.txt");
const REGISTERS: [&str; 5] = ["%d", "%a", "%b", "%c", "%e"];
pub const THREADS: u32 = 128;

pub struct Form {
    /// Of the result, then of each operand.
    pub types: Vec<String>,
    pub code: String,
}

pub fn all() -> Vec<Form> {
    let lines = FORMS.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(expand).collect()
}

fn expand(line: &str) -> Vec<Form> {
    let (variables, template) = line.split_once("| ").unwrap();
    let mut texts = vec![template.to_owned()];
    for (name, choices) in variables.split_whitespace().map(|it| it.split_once('=').unwrap()) {
        let choose = |text: &String| -> Vec<_> {
            choices.split(',').map(|choice| text.replace(&format!("${name}"), choice)).collect()
        };
        texts = texts.iter().flat_map(choose).collect();
    }
    let forms = texts.iter().map(|text| text.split_once(" | ").unwrap());
    let form = |(types, code): (&str, &str)| Form {
        types: types.split(' ').map(String::from).collect(),
        code: code.to_owned(),
    };
    forms.map(form).collect()
}

/// Kernel `form{n}` replaces the first of each case's four `u64` operands with the result.
pub fn module(forms: &[Form]) -> String {
    let mut ptx = ".version 8.1\n.target sm_90\n.address_size 64\n".to_owned();
    for (index, form) in forms.iter().enumerate() {
        let (mut operands, code) = (String::new(), &form.code);
        for (at, (ty, register)) in form.types.iter().zip(REGISTERS).enumerate() {
            let load = match at.checked_sub(1) {
                Some(operand) => format!("ld.global.b64 %wide, [%m+{}];", 8 * operand),
                None => "mov.b64 %wide, 0;".to_owned(),
            };
            let narrow = match width(ty).max(16) {
                _ if ty == "pred" => {
                    format!(".reg .pred {register}; setp.ne.b64 {register}, %wide, 0;")
                }
                bits => format!(".reg .b{bits} {register}; cvt.u{bits}.u64 {register}, %wide;"),
            };
            writeln!(operands, "{load} {narrow}").unwrap();
        }
        let widen = match width(&form.types[0]) {
            1 => "selp.b64 %wide, 1, 0, %d".to_owned(),
            bits => format!("cvt.u64.u{} %wide, %d", bits.max(16)),
        };
        writeln!(
            ptx,
            ".visible .entry form{index}(.param .u64 cases) {{
                .shared .b64 slots[{THREADS}];
                .reg .pred %p, %q; .reg .b32 %s, %thread, %case; .reg .b64 %m, %wide;
                mov.u32 %thread, %tid.x; mov.u32 %case, %ctaid.x;
                mad.lo.u32 %case, %case, {THREADS}, %thread;
                ld.param.u64 %m, [cases]; mad.wide.u32 %m, %case, 32, %m;
                mov.u32 %s, slots; mad.lo.u32 %s, %thread, 8, %s;
                {operands}
                {code};
                {widen}; st.global.b64 [%m], %wide;
            }}"
        )
        .unwrap();
    }
    ptx
}
