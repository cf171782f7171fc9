//! Symbols as their source spells them.

/// A name as Rust or C++ source spells it.
pub fn readable(name: &str) -> String {
    if let Ok(symbol) = rustc_demangle::try_demangle(name)
        && (name.starts_with("_R") || name.contains("17h"))
    {
        return format!("{symbol:#}");
    }
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol
        .and_then(|symbol| symbol.demangle_with_options(&options).ok())
        .unwrap_or_else(|| name.to_owned())
}
