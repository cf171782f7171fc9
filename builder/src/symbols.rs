//! Gives statics and functions names that are the same in every checkout.
//!
//! rustc's own hold a hash of each crate's folder.

use std::borrow::Cow;

use indexmap::IndexMap;
use regex::Captures;

pattern!(RUST_SYMBOL = r"\b(_R\w+?)(_param_\d+)?\b");
pattern!(WORD = r"[A-Za-z_][A-Za-z0-9_]*");

pub fn without_hashes(assembly: &str) -> Cow<'_, str> {
    let mut renamed = IndexMap::<String, String>::new();
    RUST_SYMBOL.replace_all(assembly, |found: &Captures<'_>| {
        let Ok(path) = rustc_demangle::try_demangle(&found[1]) else { return found[0].to_owned() };
        if !renamed.contains_key(&found[1]) {
            let path = format!("{path:#}");
            let words: Vec<&str> = WORD.find_iter(&path).map(|word| word.as_str()).collect();
            let symbol = unused(&words, |symbol| renamed.values().any(|taken| taken == symbol));
            renamed.insert(found[1].to_owned(), symbol);
        }
        [renamed[&found[1]].as_str(), found.get(2).map_or("", |suffix| suffix.as_str())].concat()
    })
}

/// A symbol for `path`, with a number behind it if that is taken. It is mangled, so that tools show
/// the path and no kernel's name is in the way.
pub fn unused(path: &[&str], is_taken: impl Fn(&str) -> bool) -> String {
    let (name, modules) = path.split_last().unwrap_or((&"unnamed", &[]));
    let modules: String =
        modules.iter().map(|module| format!("{}{module}", module.len())).collect();
    (1..)
        .map(|copy| if copy == 1 { name.to_string() } else { format!("{name}_{copy}") })
        .map(|name| format!("_ZN{modules}{}{name}E", name.len()))
        .find(|symbol| !is_taken(symbol))
        .expect("there is no end of names")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_of_a_crate_does_not_show() {
        for hash in ["gLn9kPFkfts", "7dqSVnVn0q"] {
            let symbol = format!("_RNvCs{hash}_3app6square");
            assert_eq!(
                without_hashes(&format!("{symbol}({symbol}_param_0) _RNvCs1_3app6square _Rest")),
                "_ZN3app6squareE(_ZN3app6squareE_param_0) _ZN3app8square_2E _Rest"
            );
        }
    }
}
