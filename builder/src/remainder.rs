//! Makes `%` of floats exact.
//!
//! LLVM compiles it to `x - trunc(x / y) * y`, which is wrong once the quotient is rounded, and no
//! flag makes it call `fmod`. Its last step is the only `fma` of a truncated number that stable Rust
//! can give outside `asm!`, so that is replaced by the call.

use std::borrow::Cow;
use std::collections::HashSet;

pattern!(
    STEP =
        r"^\s+(cvt\.rzi\.f(?:32|64)|neg|fma\.rn|testp\.infinite|setp\.eq|selp)\.f(32|64)\s+(.*);"
);

/// Each width, with its function.
const FUNCTIONS: [(&str, &str); 2] = [("32", "fmodf"), ("64", "fmod")];
const INFINITIES: [&str; 2] = ["0f7F800000", "0d7FF0000000000000"];

/// The assembly of a crate, which then declares what it calls.
pub fn make_exact(assembly: &str) -> Cow<'_, str> {
    if !assembly.contains("cvt.rzi.f") {
        return assembly.into();
    }
    let mut mended = String::new();
    for (bits, name) in FUNCTIONS {
        mended += &format!(
            ".extern .func (.param .b{bits} result) {name}(.param .b{bits} x, .param .b{bits} y);\n"
        );
    }
    // Each function numbers its registers afresh.
    for function in assembly.split_inclusive("\n}\n") {
        let lines: Vec<_> = steps(function).collect();
        let steps: Vec<_> = lines.iter().filter_map(|(_, step)| step.as_ref()).collect();
        let (quotients, infinity_tests) = (quotients(&steps), infinity_tests(&steps));
        let mut remainders = HashSet::new();
        for (line, step) in lines {
            match step {
                Some(Step { opcode: "fma.rn", bits, operands })
                    if let [result, a, b, x] = operands[..]
                        && (quotients.contains(a) || quotients.contains(b)) =>
                {
                    remainders.insert(result);
                    // The divisor may be negated, which does not change a remainder.
                    mended += &call(bits, result, x, if quotients.contains(a) { b } else { a });
                }
                // LLVM then keeps the dividend if the divisor is infinite, even if both are.
                Some(Step { opcode: "selp", bits, operands })
                    if let [result, _, other, condition] = operands[..]
                        && remainders.contains(other)
                        && infinity_tests.contains(condition) =>
                {
                    mended += &format!("\tmov.b{bits} {result}, {other};\n");
                }
                _ => mended += line,
            }
        }
    }
    mended.into()
}

struct Step<'a> {
    opcode: &'a str,
    bits: &'a str,
    operands: Vec<&'a str>,
}

/// Each line, with its instruction if that could be part of a remainder.
fn steps(function: &str) -> impl Iterator<Item = (&str, Option<Step<'_>>)> {
    let mut is_inline = false;
    function.split_inclusive('\n').map(move |line| {
        match line.trim() {
            "// begin inline asm" => is_inline = true,
            "// end inline asm" => is_inline = false,
            _ => {}
        }
        let is_candidate = !is_inline && line.starts_with(['\t']) && line.contains(".f");
        let step = is_candidate.then(|| STEP.captures(line)).flatten().map(|step| {
            let (_, [opcode, bits, operands]) = step.extract();
            Step { opcode, bits, operands: operands.split(", ").collect() }
        });
        (line, step)
    })
}

/// The registers that hold a truncated number, or its negative.
fn quotients<'a>(steps: &[&Step<'a>]) -> HashSet<&'a str> {
    let truncations = steps.iter().filter(|step| step.opcode.starts_with("cvt"));
    let truncated: HashSet<_> = truncations.map(|step| step.operands[0]).collect();
    let negations =
        steps.iter().filter(|step| step.opcode == "neg" && truncated.contains(step.operands[1]));
    negations.map(|step| step.operands[0]).chain(truncated.iter().copied()).collect()
}

/// The predicates that say whether a number is infinite.
fn infinity_tests<'a>(steps: &[&Step<'a>]) -> HashSet<&'a str> {
    let is_test = |step: &Step<'_>| match step.opcode {
        "setp.eq" => INFINITIES.contains(&step.operands[2]),
        opcode => opcode == "testp.infinite",
    };
    steps.iter().filter(|step| is_test(step)).map(|step| step.operands[0]).collect()
}

fn call(bits: &str, result: &str, x: &str, y: &str) -> String {
    let (_, name) = FUNCTIONS[usize::from(bits == "64")];
    format!(
        "\t{{\n\t.param .b{bits} param0;\n\t.param .b{bits} param1;\n\t.param .b{bits} retval0;\n\
         \tst.param.b{bits} [param0], {x};\n\tst.param.b{bits} [param1], {y};\n\
         \tcall (retval0), {name}, (param0, param1);\n\
         \tld.param.b{bits} {result}, [retval0];\n\t}}\n"
    )
}
