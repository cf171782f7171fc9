//! Declares the shared memory that kernels ask for.
//!
//! The compiler may copy an `asm!` block, so a declaration inside one would make several variables.
//! Kernels write `__shared(module, name, line:column, align, bytes)` for an address instead, and all
//! equal requests get one variable.

use std::borrow::Cow;

use indexmap::IndexMap;
use regex::Captures;

use crate::symbols;

pattern!(REQUEST = r"__shared\((?:\S+::)?(\S+), (\S+), \S+, (\d+), (\d+)\)");
pattern!(NOT_IN_NAMES = r"r#|[^A-Za-z0-9_]");

/// `ptxas` may load a whole vector for three of its words. If the fourth were another variable's,
/// `compute-sanitizer` would report a race.
const MIN_ALIGN: usize = 16;

#[derive(Clone, Debug)]
pub struct Variable {
    pub symbol: String,
    pub declaration: String,
}

/// By the text of the request.
#[derive(Default)]
pub struct Variables(IndexMap<String, Variable>);

impl Variables {
    /// Replaces each request with its variable.
    pub fn resolve<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        REQUEST.replace_all(line, |request: &Captures<'_>| {
            let (whole, [module, name, align, bytes]) = request.extract();
            if let Some(known) = self.0.get(whole) {
                return known.symbol.clone();
            }
            let [module, name] = [module, name].map(|part| NOT_IN_NAMES.replace_all(part, ""));
            let is_taken = |symbol: &str| self.0.values().any(|taken| taken.symbol == symbol);
            let symbol = symbols::unused(&[&module, &name], is_taken);
            let bytes = if bytes == "0" { "1" } else { bytes };
            let align = align.parse::<usize>().expect("rustc wrote a usize").max(MIN_ALIGN);
            let declaration = format!(".shared .align {align} .b8 {symbol}[{bytes}];\n");
            self.0.insert(whole.to_owned(), Variable { symbol: symbol.clone(), declaration });
            symbol
        })
    }

    /// With the one that stands for the memory that a launch asks for.
    pub fn into_all(self) -> Vec<Variable> {
        let declaration = ".extern .shared .align 16 .b8 dynamic_shared[];\n".to_owned();
        let dynamic = Variable { symbol: "dynamic_shared".to_owned(), declaration };
        self.0.into_values().chain([dynamic]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_requests_share_a_variable_and_others_do_not() {
        let mut variables = Variables::default();
        let mut symbol =
            |request: &str| variables.resolve(&format!("__shared({request})")).into_owned();
        assert_eq!(symbol("app::cells, counts, 3:5, 4, 64"), "_ZN5cells6countsE");
        assert_eq!(symbol("app::cells, counts, 3:5, 8, 128"), "_ZN5cells8counts_2E");
        assert_eq!(symbol("app::cells, counts, 9:5, 4, 64"), "_ZN5cells8counts_3E");
        assert_eq!(symbol("app::cells, counts, 3:5, 4, 64"), "_ZN5cells6countsE");
        assert_eq!(symbol("app, r#in, 1:1, 4, 0"), "_ZN3app2inE");
    }

    #[test]
    fn no_two_variables_share_a_vector() {
        let mut variables = Variables::default();
        variables.resolve("__shared(a, b, 1:1, 4, 12) __shared(a, c, 2:1, 64, 128)");
        let all = variables.into_all();
        assert_eq!(all[0].declaration, ".shared .align 16 .b8 _ZN1a1bE[12];\n");
        assert_eq!(all[1].declaration, ".shared .align 64 .b8 _ZN1a1cE[128];\n");
    }
}
