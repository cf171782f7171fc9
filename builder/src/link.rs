//! Joins a crate's assembly with what it needs of its dependencies'.
//!
//! rustc copies most functions into the crate that calls them. That leaves statics, what `core` does
//! not inline, and what LLVM itself calls, such as `memcmp`.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use crate::items::{Item, Kind, Linkage, Unit, is_in_word};
use crate::remainder::make_exact;
use crate::{Error, Result, formatting, panics, symbols};

/// The driver supplies these.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub const NO_RETURN: &str = "\n.noreturn";

/// An item, by its unit and its index there. The crate's own unit is the first.
type Id = (usize, usize);

/// One module, with all that the kernels and the exports of `own` reach and nothing else. Its order
/// and its names are the same in every checkout.
pub fn link(own: Unit<'_>, libraries: &[String]) -> Result<String> {
    if own.items.iter().all(|item| item.kind == Kind::Kernel) {
        return Ok(own.items.iter().fold(own.preamble, |text, item| text + item.text));
    }
    let libraries: Vec<_> = libraries.iter().map(|text| make_exact(text)).collect();
    let libraries =
        libraries.iter().map(AsRef::as_ref).chain([panics::LAST_RESORT]).map(Unit::parse);
    let mut linker = Linker::new([own].into_iter().chain(libraries).collect());
    // Only an item with a name of the user's choosing can be meant for the host.
    let is_root = |item: &Item<'_>| {
        item.linkage == Linkage::Visible
            && (item.kind == Kind::Variable || symbols::path(item.name).is_none())
    };
    let own = linker.units[0].items.iter().enumerate().filter(|(_, item)| is_root(item));
    let mut roots: Vec<_> = own.map(|(index, item)| (symbols::words(item.name), index)).collect();
    roots.sort();
    roots.into_iter().try_for_each(|(_, index)| linker.visit((0, index)))?;
    Ok(linker.module())
}

struct Linker<'a> {
    units: Vec<Unit<'a>>,
    /// For each unit, the index of each name.
    declared: Vec<HashMap<&'a str, usize>>,
    exported: HashMap<&'a str, Id>,
    /// What has been reached, with its name in the module.
    names: IndexMap<Id, String>,
    taken: HashSet<String>,
    /// The same, with each item after those that it uses, unless they use it too.
    finished: Vec<Id>,
    /// What the names in each of them stand for.
    uses: HashMap<Id, IndexMap<&'a str, Option<Id>>>,
}

impl<'a> Linker<'a> {
    fn new(units: Vec<Unit<'a>>) -> Self {
        let (mut declared, mut exported) = (Vec::new(), HashMap::new());
        let mut definitions = Vec::new();
        for (number, unit) in units.iter().enumerate() {
            let items = unit.items.iter().enumerate();
            declared.push(items.clone().map(|(index, item)| (item.name, index)).collect());
            let items = items.filter(|(_, item)| item.linkage != Linkage::Local);
            definitions.extend(items.map(|(index, item)| (item, (number, index))));
        }
        // The last one counts: a strong one before a weak one, and then the crate's own.
        definitions.sort_by_key(|(item, id)| (item.linkage, std::cmp::Reverse(*id)));
        exported.extend(definitions.into_iter().map(|(item, id)| (item.name, id)));
        let (names, taken, finished, uses) = Default::default();
        Self { units, declared, exported, names, taken, finished, uses }
    }

    fn item(&self, (unit, index): Id) -> Item<'a> {
        self.units[unit].items[index]
    }

    /// What the module has for a name in the item `user`. `None` is a null pointer.
    fn resolve(&self, user: Id, word: &str) -> Option<Id> {
        let id = self.find(user.0, word)?;
        let used = self.item(id);
        let is_addressed = || self.item(user).addressed().any(|addressed| addressed == word);
        if used.kind == Kind::Function && panics::is_clamp(self.item(user)) && is_addressed() {
            return None;
        }
        let name = panics::stand_in(self.item(user), used, || self.takes_function_address(user));
        let stand_in = name.and_then(|name| self.exported.get(name.as_str()).copied());
        // Another version of `core` may pass other arguments.
        Some(stand_in.filter(|&it| self.item(it).widths().eq(used.widths())).unwrap_or(id))
    }

    /// What a word means in a unit, if it is an item's name.
    fn find(&self, unit: usize, word: &str) -> Option<Id> {
        let id = (unit, *self.declared[unit].get(word)?);
        if self.item(id).kind != Kind::Extern {
            return Some(id);
        }
        // Each system call is declared once.
        let first = || (0..=unit).find_map(|unit| Some((unit, *self.declared[unit].get(word)?)));
        let system_call = SYSTEM_CALLS.contains(&word).then(first).flatten();
        Some(self.exported.get(word).copied().or(system_call).unwrap_or(id))
    }

    fn takes_function_address(&self, id: Id) -> bool {
        let mut addressed = self.item(id).addressed().filter_map(|word| self.find(id.0, word));
        addressed.any(|it| match self.item(it).kind {
            Kind::Variable => it != id && self.takes_function_address(it),
            kind => kind == Kind::Function,
        })
    }

    /// The names of an item and of all that it needs.
    fn reach(&self, id: Id) -> Vec<&'a str> {
        let (mut reached, mut done) = (IndexSet::from([id]), 0);
        while let Some(user) = reached.get_index(done) {
            reached.extend(self.uses[user].values().flatten());
            done += 1;
        }
        reached.into_iter().map(|id| self.item(id).name).collect()
    }

    fn visit(&mut self, id: Id) -> Result<()> {
        if self.names.contains_key(&id) {
            return Ok(());
        }
        let item = self.item(id);
        if item.kind == Kind::Extern && !SYSTEM_CALLS.contains(&item.name) {
            let symbol = symbols::path(item.name).unwrap_or(item.name.to_owned());
            return Err(Error::Undefined { symbol });
        }
        let is_chosen = item.kind == Kind::Extern || item.linkage != Linkage::Local;
        let name = match is_chosen && symbols::path(item.name).is_none() {
            true => item.name.to_owned(),
            false => symbols::unused(&symbols::words(item.name), |name| self.taken.contains(name)),
        };
        self.taken.insert(name.clone());
        self.names.insert(id, name);
        let mentioned = item.words().filter(|word| self.declared[id.0].contains_key(word));
        let mentioned: IndexSet<_> = mentioned.collect();
        let uses: IndexMap<_, _> = mentioned.iter().map(|&it| (it, self.resolve(id, it))).collect();
        uses.values().flatten().try_for_each(|&used| self.visit(used))?;
        self.uses.insert(id, uses);
        self.finished.push(id);
        Ok(())
    }

    /// PTX has every name declared before its use.
    fn module(&self) -> String {
        let of_kind = |kind| self.finished.iter().filter(move |&&id| self.item(id).kind == kind);
        let mut module = self.units[0].preamble.clone();
        let mut add = |id: Id, text: &str, end: &str| module += &(self.renamed(id, text) + end);
        of_kind(Kind::Extern).for_each(|&id| add(id, self.item(id).text, "\n"));
        // Unless it is told, `ptxas` keeps a kernel's registers safe from each panic, and spills them.
        let head =
            |it: Item<'_>| it.head().to_owned() + if it.never_returns() { NO_RETURN } else { "" };
        of_kind(Kind::Function).for_each(|&id| add(id, &head(self.item(id)), "\n;\n"));
        of_kind(Kind::Variable).for_each(|&id| add(id, self.item(id).text, ""));
        for &id in of_kind(Kind::Function) {
            let item = self.item(id);
            add(id, &(head(item) + &item.text[item.head().len()..]), "");
        }
        let mut stack_bytes = None;
        for &id in of_kind(Kind::Kernel) {
            let needs = formatting::stack_bytes(&self.reach(id));
            let text = self.item(id).text;
            add(id, &needs.map_or(text.into(), |_| formatting::limit_registers(text)), "");
            stack_bytes = stack_bytes.max(needs);
        }
        module + &stack_bytes.map(formatting::stack_request).unwrap_or_default()
    }

    /// Some text of an item, with the names that the module gives.
    fn renamed(&self, id: Id, text: &str) -> String {
        let (item, uses) = (self.item(id), &self.uses[&id]);
        let mut renamed = String::with_capacity(text.len());
        // The driver may then drop or inline a function.
        let text = match item.kind {
            Kind::Function => &text[text.find(".func").unwrap_or(0)..],
            _ => text,
        };
        for line in text.split_inclusive('\n') {
            let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
            for piece in code.split_inclusive(|letter| !is_in_word(letter)) {
                let word = piece.trim_end_matches(|letter| !is_in_word(letter));
                let parameter = word.strip_prefix(item.name).filter(|it| it.starts_with("_param_"));
                match (parameter, uses.get(word)) {
                    (Some(parameter), _) if item.kind == Kind::Function => renamed += parameter,
                    (_, Some(used)) => renamed += used.map_or("0", |used| &self.names[&used]),
                    _ => renamed += word,
                }
                renamed += &piece[word.len()..];
            }
            renamed += comment;
        }
        renamed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linked(own: &str, libraries: &[&str]) -> Result<String> {
        link(Unit::parse(own), &libraries.iter().map(|&text| text.to_owned()).collect::<Vec<_>>())
    }

    fn kernel(body: &str) -> String {
        format!(".visible .entry k()\n{{\n{body}\n}}\n")
    }

    #[test]
    fn a_static_comes_with_what_it_points_to_and_no_name_shows_a_folder() {
        for hash in ["gLn9kPFkfts", "7dqSVnVn0q"] {
            let table = format!("_RNvCs{hash}_3lib5TABLE");
            let own = format!(".extern .global .b64 {table};\n.global .b8 anon_$_1 = 1;\n")
                + &kernel(&format!("ld %a, [{table}+8]; ld %b, [anon_$_1];"));
            let library = format!(
                ".global .b8 anon_$_1 = 2;\n.visible .global .b8 unused;\n\
                 .visible .global .u64 {table} = generic(anon_$_1);\n"
            );
            let expected = ".global .b8 _ZN8constantE = 2;\n\
                .visible .global .u64 _ZN3lib5TABLEE = generic(_ZN8constantE);\n\
                .global .b8 _ZN10constant_2E = 1;\n";
            let body = "ld %a, [_ZN3lib5TABLEE+8]; ld %b, [_ZN10constant_2E];";
            assert_eq!(linked(&own, &[&library]).unwrap(), expected.to_owned() + &kernel(body));
        }
    }

    #[test]
    fn a_strong_function_is_taken_for_a_weak_one() {
        let own = ".extern .func f\n(\n)\n;\n".to_owned() + &kernel("call f;");
        let [weak, strong] = [".weak .func f()\n{\nweak;\n}\n", ".visible .func f()\n{\nret;\n}\n"];
        let expected = ".func f()\n;\n.func f()\n{\nret;\n}\n".to_owned() + &kernel("call f;");
        for libraries in [[weak, strong], [strong, weak]] {
            assert_eq!(linked(&own, &libraries).unwrap(), expected);
        }
    }

    #[test]
    fn a_panic_traps_where_our_handler_is_missing_even_if_the_crate_has_one() {
        let handler = "_RNvCs1_7___rustc17rust_begin_unwind";
        let own = format!(".visible .func {handler}(\n.param .b64 info\n)\n{{\nspin;\n}}\n");
        let module = linked(&(own + &kernel(&format!("call {handler};"))), &[]).unwrap();
        assert!(module.contains("call warpwise_panic;") && module.contains("trap;"), "{module}");
        assert!(!module.contains("spin;"), "{module}");
    }

    #[test]
    fn a_function_with_no_result_that_never_returns_says_so() {
        for (function, marks) in [
            (".func f()\n{\ntrap;\n}\n", 2),
            (".func f()\n{\nret;\n}\n", 0),
            (".func (.param .b32 r) f()\n{\ntrap;\n}\n", 0),
        ] {
            let module = linked(&(function.to_owned() + &kernel("call f;")), &[]).unwrap();
            assert_eq!(module.matches(NO_RETURN).count(), marks, "{module}");
        }
    }

    #[test]
    fn what_nothing_defines_is_named() {
        let symbol = "_ZN1a1b17h0123456789abcdefE";
        for declaration in [
            format!(".extern .func  (.param .b32 func_retval0) {symbol}\n(\n);\n"),
            format!(".extern .global .align 4 .b8 {symbol}[4];\n"),
        ] {
            let error = linked(&(declaration + &kernel(symbol)), &[]).unwrap_err();
            assert!(error.to_string().contains("use `a::b`, which"), "{error}");
        }
    }
}
