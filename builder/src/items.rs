//! The compiler's output, cut into its functions and variables.

pattern!(NAME = r"^(?:\.\w+\s+|\d+\s+|\([^)]*\)\s*)*([\w$]+)");
pattern!(WIDTH = r"\.[bfsu](\d+) ");

const OWN_ASSEMBLY: [&str; 2] =
    ["// Start of file scope inline assembly", "// End of file scope inline assembly"];

/// Which crates see an item. Of two with one name, the later kind is linked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    Local,
    Weak,
    Visible,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Kernel,
    Function,
    Variable,
    /// It is defined elsewhere.
    Extern,
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub linkage: Linkage,
    pub text: &'a str,
}

impl<'a> Item<'a> {
    /// A function's text up to its body.
    pub fn head(&self) -> &'a str {
        self.text.split_once("\n{\n").map_or(self.text, |(head, _)| head)
    }

    /// Whether a function has neither a result nor a way back to its caller.
    pub fn never_returns(&self) -> bool {
        let has_result = self.head().matches('(').count() > 1;
        !has_result && !self.text.contains("ret;")
    }

    /// The words of its text that could name another item.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.text.lines().flat_map(words)
    }

    /// Those of them whose address it takes.
    pub fn addressed(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_variable = self.kind == Kind::Variable;
        self.text
            .lines()
            .filter(move |line| is_variable || line.starts_with("\tmov."))
            .flat_map(words)
    }

    /// The bits of each of a function's results and parameters.
    pub fn widths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        WIDTH.captures_iter(self.head()).map(|found| found.extract::<1>().1[0])
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split_once("//").map_or(line, |(code, _)| code);
    code.split(|letter| !is_in_word(letter))
        .filter(|word| word.starts_with(|letter: char| !letter.is_ascii_digit()))
        .filter(|word| !word.starts_with(['.', '%']))
}

/// A dot or a percent sign keeps a directive, an opcode or a register from passing for a name.
pub fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$' | '.' | '%')
}

/// The assembly of one crate.
#[derive(Default)]
pub struct Unit<'a> {
    /// The version, the target, and the text of any `global_asm!`.
    pub preamble: String,
    pub items: Vec<Item<'a>>,
}

impl<'a> Unit<'a> {
    pub fn parse(mut assembly: &'a str) -> Self {
        let mut unit = Self::default();
        while !assembly.is_empty() {
            let through =
                |end: &str| assembly.find(end).map_or(assembly.len(), |at| at + end.len());
            let line = &assembly[..through("\n")];
            let len = match line.split_whitespace().next().unwrap_or_default() {
                ".version" | ".target" | ".address_size" => {
                    unit.preamble += line;
                    line.len()
                }
                ".visible" | ".weak" | ".extern" | ".func" | ".entry" | ".global" | ".const" => {
                    let (len, item) = item(assembly, line);
                    unit.items.extend(item);
                    len
                }
                _ if line.trim() == OWN_ASSEMBLY[0] => {
                    let len = through(OWN_ASSEMBLY[1]);
                    unit.preamble.extend([&assembly[..len], "\n"]);
                    len
                }
                _ => line.len(),
            };
            assembly = &assembly[len..];
        }
        unit
    }
}

/// The length of what starts with `line`, and the item, unless it only announces a later function.
fn item<'a>(assembly: &'a str, line: &'a str) -> (usize, Option<Item<'a>>) {
    let has = |directive: &str| line.split_whitespace().take(2).any(|word| word == directive);
    let (mut len, mut kind) = (line.len(), Kind::Variable);
    if has(".func") || has(".entry") {
        // To look for the end line by line would take most of a build's time.
        let end = assembly.find([';', '{']).unwrap_or(assembly.len() - 1);
        let has_body = assembly[end..].starts_with('{');
        let last = if has_body { "\n}\n" } else { ";" };
        len = assembly[end..].find(last).map_or(assembly.len(), |at| end + at + last.len());
        if !has_body && !has(".extern") {
            return (len, None);
        }
        kind = if has(".entry") { Kind::Kernel } else { Kind::Function };
    }
    let kind = if has(".extern") { Kind::Extern } else { kind };
    let linkage = match (has(".visible"), has(".weak")) {
        (true, _) => Linkage::Visible,
        (_, true) => Linkage::Weak,
        _ => Linkage::Local,
    };
    let name = NAME.captures(line).and_then(|found| found.get(1)).map(|name| name.as_str());
    (len, name.map(|name| Item { name, kind, linkage, text: &assembly[..len] }))
}
