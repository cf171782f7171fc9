//! What a module declares.

use std::collections::BTreeMap;

use super::body::Statement;
use super::tokens::{Position, Token, Tokens};
use super::variable::Variable;
use crate::error::{Error, Result};
use crate::limits;
use crate::types::Space;

/// A kernel or a device function.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub line: u32,
    pub is_kernel: bool,
    pub results: Vec<Variable>,
    pub parameters: Vec<Variable>,
    /// From `.maxntid`.
    pub most_threads: Option<u64>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    pub clusters: Clusters,
    /// From `.blocksareclusters`.
    pub counts_clusters: bool,
    body: Option<Position>,
}

/// What a kernel declares of its clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clusters {
    /// From `.explicitcluster`.
    pub is_explicit: bool,
    /// From `.reqnctapercluster`.
    pub required: Option<[u32; 3]>,
    /// From `.maxclusterrank`.
    pub most_blocks: Option<u32>,
}

impl Function {
    pub fn is_defined(&self) -> bool {
        self.body.is_some()
    }

    /// Hands each statement and its line to `visit`. `text` is the module's.
    pub fn visit_body<'a>(
        &self,
        text: &'a str,
        visit: impl FnMut(u32, Statement<'a>) -> Result<()>,
    ) -> Result<()> {
        self.body.map_or(Ok(()), |body| Tokens::new(text, body).body(visit))
    }
}

/// What a module declares.
#[derive(Debug, Default)]
pub struct Outline {
    /// Such as 90, for `sm_90` and `sm_90a`.
    pub target: u32,
    /// Whether the target is such as `sm_90a`.
    pub is_for_one_architecture: bool,
    /// Declarations and definitions alike, in order.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// The source files of `.loc`, by number.
    pub files: BTreeMap<u32, String>,
    /// Other names of functions, each with the name that it stands for.
    pub aliases: Vec<(String, String)>,
}

pub fn parse(text: &str) -> Result<Outline> {
    if text.len() > limits::PTX_BYTES {
        return Err(Error::over_limit("bytes of PTX", limits::PTX_BYTES));
    }
    let mut tokens = Tokens::new(text, Position::START);
    if tokens.peek() != Token::Dotted("version") {
        return Err(tokens.expected("`.version`, with which PTX starts"));
    }
    let mut outline = Outline::default();
    let mut address_bits = 32;
    while tokens.peek() != Token::End {
        let line = tokens.line();
        match tokens.dotted().ok_or_else(|| tokens.expected("a directive"))? {
            "version" => _ = tokens.constant()?,
            "target" => loop {
                let target = tokens.name()?;
                let number = target.strip_prefix("sm_").map(|it| it.trim_end_matches(['a', 'f']));
                outline.target = number.and_then(|it| it.parse().ok()).unwrap_or(outline.target);
                outline.is_for_one_architecture |=
                    target.starts_with("sm_") && target.ends_with('a');
                if !tokens.eat(",") {
                    break;
                }
            },
            "address_size" => address_bits = tokens.count()?,
            "visible" | "extern" | "weak" | "common" => {}
            "entry" | "func" if address_bits != 64 => {
                return Err(Error::unsupported(line, "PTX without `.address_size 64`"));
            }
            kind @ ("entry" | "func") => outline.functions.push(tokens.function(kind == "entry")?),
            "file" => {
                outline.files.insert(tokens.count()?, tokens.text()?.replace(r"\\", r"\"));
                while tokens.eat(",") {
                    tokens.integer()?;
                }
            }
            "alias" => {
                let alias = tokens.name()?.to_owned();
                tokens.expect(",")?;
                outline.aliases.push((alias, tokens.name()?.to_owned()));
                tokens.expect(";")?;
            }
            "section" => tokens.skip_past("}")?,
            "pragma" => tokens.skip_past(";")?,
            other => match Space::named(other) {
                Some(space @ (Space::Global | Space::Constant | Space::Shared)) => {
                    outline.variables.extend(tokens.variables(space)?);
                }
                _ => {
                    return Err(Error::malformed(line, format!("`.{other}` is no directive here")));
                }
            },
        }
        if outline.functions.len() + outline.variables.len() > limits::SYMBOLS {
            return Err(Error::over_limit("functions and variables in a module", limits::SYMBOLS));
        }
    }
    Ok(outline)
}

impl Tokens<'_> {
    fn function(&mut self, is_kernel: bool) -> Result<Function> {
        let line = self.line();
        let results = self.parameters()?;
        let mut function = Function {
            name: self.name()?.to_owned(),
            line,
            is_kernel,
            results,
            parameters: self.parameters()?,
            most_threads: None,
            required_block: None,
            clusters: Clusters::default(),
            counts_clusters: false,
            body: None,
        };
        // A declaration may end with no semicolon, so only known directives belong to it.
        while let Token::Dotted(directive) = self.peek() {
            let mut numbers = || {
                self.advance();
                self.dimensions()
            };
            match directive {
                "maxntid" => {
                    let extents = numbers()?.into_iter().map(u64::from);
                    function.most_threads = Some(extents.fold(1, u64::saturating_mul));
                }
                "reqntid" => function.required_block = Some(numbers()?),
                "minnctapersm"
                | "maxnctapersm"
                | "maxnreg"
                | "noreturn"
                | "abi_preserve"
                | "abi_preserve_control" => _ = numbers()?,
                "explicitcluster" => function.clusters.is_explicit = numbers().map(|_| true)?,
                "reqnctapercluster" => function.clusters.required = Some(numbers()?),
                "maxclusterrank" => function.clusters.most_blocks = Some(numbers()?[0]),
                "blocksareclusters" => function.counts_clusters = numbers().map(|_| true)?,
                "pragma" => self.skip_past(";")?,
                _ => return Ok(function),
            }
        }
        if !self.eat(";") {
            function.body = Some(self.position());
            self.body(|_, _| Ok(()))?;
        }
        Ok(function)
    }

    fn parameters(&mut self) -> Result<Vec<Variable>> {
        if self.eat("(") { self.list(")", Self::parameter) } else { Ok(Vec::new()) }
    }

    /// Up to three numbers. Those left out are 1.
    fn dimensions(&mut self) -> Result<[u32; 3]> {
        let mut dimensions = [1; 3];
        if let Token::Number(_) = self.peek() {
            for dimension in &mut dimensions {
                *dimension = self.count()?;
                if !self.eat(",") {
                    break;
                }
            }
        }
        Ok(dimensions)
    }
}
