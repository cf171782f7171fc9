//! Symbols as their source spells them.

use cpp_demangle::{DemangleOptions, Symbol};

/// A name as Rust or C++ source spells it.
pub fn readable(name: &str) -> String {
    demangle(name, DemangleOptions::new().no_params())
}

/// The same, with the parameters that tell C++ overloads apart.
pub fn with_parameters(name: &str) -> String {
    demangle(name, DemangleOptions::new())
}

fn demangle(name: &str, options: DemangleOptions) -> String {
    if let Ok(symbol) = rustc_demangle::try_demangle(name)
        && (name.starts_with("_R") || name.contains("17h"))
    {
        return format!("{symbol:#}");
    }
    let symbol = Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol
        .and_then(|symbol| symbol.demangle_with_options(&options.no_return_type()).ok())
        .unwrap_or_else(|| name.to_owned())
}

/// The one symbol that `name` stands for. The error has those that it may stand for, or else all.
pub fn choose<'s>(
    name: &str,
    symbols: impl Iterator<Item = &'s str> + Clone,
) -> Result<&'s str, Vec<String>> {
    match &candidates(name, symbols.clone())[..] {
        [symbol] => Ok(symbol),
        [] => Err(symbols.map(String::from).collect()),
        several => Err(several.iter().copied().map(String::from).collect()),
    }
}

/// The symbols that `name` spells most fully. It may leave out the parameters, then the template
/// arguments, and in each case namespaces.
pub fn candidates<'s>(name: &str, symbols: impl Iterator<Item = &'s str> + Clone) -> Vec<&'s str> {
    if let Some(symbol) = symbols.clone().find(|&symbol| symbol == name) {
        return vec![symbol];
    }
    let squeeze = |text: &str| text.replace(' ', "");
    let (name, mut best) = (squeeze(name), (usize::MAX, Vec::new()));
    let inner = format!("::{name}");
    for symbol in symbols {
        let plain = squeeze(&readable(symbol));
        let bare = plain.split('<').next().unwrap_or_default();
        let spellings = [&squeeze(&with_parameters(symbol)), &plain, bare];
        // Overloads must tie, whether or not they are mangled.
        let whole = spellings.iter().position(|it| **it == name).map(|at| at.max(1));
        let part = || spellings.iter().position(|it| it.ends_with(&inner));
        match whole.or_else(|| Some(spellings.len() + part()?.max(1))) {
            Some(rank) if rank < best.0 => best = (rank, vec![symbol]),
            Some(rank) if rank == best.0 => best.1.push(symbol),
            Some(_) | None => {}
        }
    }
    best.1
}
