//! Gives statics and functions names that are the same in every checkout.
//!
//! rustc's own hold a hash of each crate's folder.

pattern!(WORD = r"[A-Za-z_][A-Za-z0-9_]*");

/// The path that a symbol of rustc's stands for.
pub fn path(symbol: &str) -> Option<String> {
    // LLVM numbers its copies of a function behind this.
    let symbol = symbol.split_once("_$_").map_or(symbol, |(symbol, _)| symbol);
    rustc_demangle::try_demangle(symbol).ok().map(|path| format!("{path:#}"))
}

/// The words by which to call an item.
pub fn words(symbol: &str) -> Vec<String> {
    match path(symbol) {
        Some(path) => WORD.find_iter(&path).map(|word| word.as_str().to_owned()).collect(),
        None if symbol.contains('$') => vec!["constant".to_owned()],
        None => vec![symbol.to_owned()],
    }
}

/// A symbol for `path`, with a number behind it if that is taken. It is mangled, so that tools show
/// the path and no kernel's name is in the way.
pub fn unused(path: &[impl AsRef<str>], is_taken: impl Fn(&str) -> bool) -> String {
    let mut path = path.iter().map(AsRef::as_ref);
    let name = path.next_back().unwrap_or("unnamed");
    let modules: String = path.map(|module| format!("{}{module}", module.len())).collect();
    (1..)
        .map(|copy| if copy == 1 { name.to_string() } else { format!("{name}_{copy}") })
        .map(|name| format!("_ZN{modules}{}{name}E", name.len()))
        .find(|symbol| !is_taken(symbol))
        .expect("there is no end of names")
}
