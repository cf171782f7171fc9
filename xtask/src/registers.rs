//! Reusing the names of a kernel's short-lived registers.
//!
//! LLVM gives each value a register of its own, so no two steps of an unrolled loop read alike. With
//! names reused, the PTX compresses to three fifths. The driver allocates registers anew either way.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::{Captures, Regex};

static REGISTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%(p|rs|rd|r)[0-9]+").expect("a valid pattern"));
static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.reg (\S+) %(p|rs|rd|r)<[0-9]+>;").expect("a valid pattern"));

/// The lines that mention a register.
#[derive(Clone, Copy)]
struct Lifetime {
    block: usize,
    last_line: usize,
    /// Whether they are in one basic block, and the first always writes it.
    is_temporary: bool,
}

/// The names of one type of register.
#[derive(Default)]
struct Names {
    lasting: usize,
    temporary: usize,
    free: BTreeSet<usize>,
}

/// A module of one kernel and no other function, with its registers renamed.
pub fn reuse(module: &str) -> String {
    let lifetimes = lifetimes(module);
    let (mut kinds, mut numbers) = (HashMap::<&str, Names>::new(), HashMap::new());
    let mut renamed = String::new();
    for (index, line) in module.split_inclusive('\n').enumerate() {
        let mut ended = Vec::new();
        let mut copied = 0;
        for register in REGISTER.find_iter(line) {
            let kind = register.as_str().trim_end_matches(|letter: char| letter.is_ascii_digit());
            let (lifetime, names) = (lifetimes[register.as_str()], kinds.entry(kind).or_default());
            let number = *numbers
                .entry(register.as_str())
                .or_insert_with(|| names.take(lifetime.is_temporary));
            let suffix = if lifetime.is_temporary { "t" } else { "" };
            renamed.extend([&line[copied..register.start()], kind, suffix, &number.to_string()]);
            copied = register.end();
            if lifetime.is_temporary && lifetime.last_line == index {
                ended.push((kind, number));
            }
        }
        renamed += &line[copied..];
        for (kind, number) in ended {
            kinds.entry(kind).or_default().free.insert(number);
        }
    }
    let declare = |found: &Captures<'_>| {
        let (ty, kind) = (&found[1], format!("%{}", &found[2]));
        let [lasting, temporary] =
            kinds.get(kind.as_str()).map_or([0; 2], |names| [names.lasting, names.temporary]);
        format!(".reg {ty} {kind}<{}>;\n.reg {ty} {kind}t<{}>;", lasting.max(1), temporary.max(1))
    };
    DECLARATION.replace_all(&renamed, declare).into_owned()
}

impl Names {
    fn take(&mut self, is_temporary: bool) -> usize {
        if is_temporary && let Some(number) = self.free.pop_first() {
            return number;
        }
        let count = if is_temporary { &mut self.temporary } else { &mut self.lasting };
        *count += 1;
        *count - 1
    }
}

fn lifetimes(module: &str) -> HashMap<&str, Lifetime> {
    let (mut lifetimes, mut block) = (HashMap::new(), 0);
    for (index, line) in module.lines().enumerate() {
        block += usize::from(line.ends_with(':'));
        let written = destination_end(line);
        // Sources come first, so that a register which is both counts as read.
        let mut mentions: Vec<_> = REGISTER.find_iter(line).collect();
        mentions.sort_by_key(|register| register.end() <= written);
        for register in mentions {
            let first =
                Lifetime { block, last_line: index, is_temporary: register.end() <= written };
            let lifetime = lifetimes.entry(register.as_str()).or_insert(first);
            lifetime.is_temporary &= lifetime.block == block;
            lifetime.last_line = index;
        }
    }
    lifetimes
}

/// Where the operand ends that a line always writes, or 0 if there is no such operand.
fn destination_end(line: &str) -> usize {
    let Some((opcode, operands)) = line.split_once(' ') else { return 0 };
    let is_plain = opcode.starts_with(char::is_alphabetic) && !opcode.starts_with("bar");
    let end = match operands.chars().next() {
        Some('%') if is_plain => operands.find(','),
        Some('{') if is_plain => operands.find('}'),
        _ => None,
    };
    end.map_or(0, |end| opcode.len() + 1 + end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_registers_that_live_within_a_block_share_names() {
        let before = "\
.reg .b32 %r<9>;
mov.b32 %r1, %tid.x;
add.s32 %r2, %r1, 1;
add.s32 %r3, %r2, %r2;
$L:
add.s32 %r4, %r4, %r3;
@%p1 ld.b32 %r5, [0];
ld.v2.b32 {%r6, %r7}, [%r5];
st.b32 [%r6], %r7;
";
        let after = "\
.reg .b32 %r<3>;
.reg .b32 %rt<2>;
mov.b32 %rt0, %tid.x;
add.s32 %rt1, %rt0, 1;
add.s32 %r0, %rt1, %rt1;
$L:
add.s32 %r1, %r1, %r0;
@%p0 ld.b32 %r2, [0];
ld.v2.b32 {%rt0, %rt1}, [%r2];
st.b32 [%rt0], %rt1;
";
        assert_eq!(reuse(before), after);
    }
}
