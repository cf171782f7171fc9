//! What a program did wrong.

use std::fmt;

use warpwise_emulator::__private::{Diagnostic, Label, is_library, seen, thread_name};
use warpwise_emulator::{self as emulator, FindingKind, Line};

/// One mistake, however many launches make it. It displays like a compiler's error.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What sort of mistake it is.
    pub kind: FindingKind,
    /// Its first instance, in one line.
    pub message: String,
    /// Those that took part in that.
    pub sites: Vec<Site>,
    /// The likely cure.
    pub help: Option<String>,
    /// The seed of the run.
    pub seed: u64,
    /// How often it happened.
    pub count: u64,
    /// Whether it cannot change the results on this input.
    pub is_harmless: bool,
    /// Whether it leaves the exit code alone.
    pub is_warning: bool,
}

/// An instruction of a launch, or a call of the host.
#[derive(Clone, Debug)]
pub struct Site {
    /// Whose it is.
    pub actor: Actor,
    /// What it does, such as `writes 4 bytes`.
    pub action: String,
    /// The block and the thread, for a mistake within one launch.
    pub thread: Option<([u32; 3], [u32; 3])>,
    /// A kernel's instruction.
    pub ptx: Option<Line>,
    /// From the innermost call outward. Empty with no line information.
    pub source: Vec<Line>,
}

/// A launch, a copy or another call. It displays as ``launch 2 (`fill`) on stream 1``.
#[derive(Clone, Debug)]
pub struct Actor {
    /// The demangled kernel, or the call.
    pub name: String,
    /// For a kernel, its place among the run's launches, from 1.
    pub launch: Option<u64>,
    /// Such as `stream 1`. `None` for what the host does itself.
    pub stream: Option<String>,
}

impl Finding {
    /// Of a mistake within the launch `actor`.
    pub(crate) fn within(actor: &Actor, found: emulator::Finding) -> Self {
        let emulator::Finding { kind, message, sites, help, seed, count, is_harmless, .. } = found;
        let sites = sites.into_iter().map(|site| Site {
            actor: actor.clone(),
            action: site.action,
            thread: Some((site.block, site.thread)),
            ptx: Some(site.ptx),
            source: site.source,
        });
        let sites = sites.collect();
        Self { kind, message, sites, help, seed, count, is_harmless, is_warning: false }
    }

    /// Of one harmful instance.
    pub(crate) fn new(kind: FindingKind, message: String, sites: Vec<Site>, help: &str) -> Self {
        let help = Some(help.to_owned());
        Self {
            kind,
            message,
            sites,
            help,
            seed: 0,
            count: 1,
            is_harmless: false,
            is_warning: false,
        }
    }

    /// The launch that it was found in, or else the other that took part.
    pub fn launch(&self) -> Option<&Actor> {
        self.sites.iter().rev().map(|site| &site.actor).find(|actor| actor.launch.is_some())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = self.sites.iter().map(|Site { actor, action, thread, ptx, source }| {
            let who =
                thread.map_or(actor.to_string(), |(block, thread)| thread_name(block, thread));
            Label { text: format!("{who} {action}"), ptx: ptx.as_ref(), source }
        });
        let is_within = self.sites.iter().any(|site| site.thread.is_some());
        let launch = self.launch().filter(|_| is_within);
        let mut notes = Vec::from_iter(launch.map(|launch| seen(self.count, launch, self.seed)));
        if self.sites.iter().any(|site| site.source.iter().all(is_library)) {
            notes.push("for the source lines, compile with `-lineinfo -g`".to_owned());
        }
        let diagnostic = Diagnostic {
            is_warning: self.is_warning,
            kind: self.kind,
            message: &self.message,
            labels: labels.collect(),
            help: self.help.as_deref(),
            notes,
        };
        diagnostic.fmt(formatter)
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.launch {
            Some(launch) => write!(formatter, "launch {launch} (`{}`)", brief(&self.name))?,
            None if self.name == Self::HOST => formatter.write_str(Self::HOST)?,
            None => write!(formatter, "`{}`", self.name)?,
        }
        self.stream.iter().try_for_each(|stream| write!(formatter, " on {stream}"))
    }
}

impl Actor {
    /// The name of the program's own loads and stores.
    pub(crate) const HOST: &str = "the host";
}

/// Leaves out template arguments that would fill the screen, as Thrust's do, and Numba's tags.
pub fn brief(name: &str) -> String {
    const MOST_CHARACTERS: usize = 100;
    let name = name.split("[abi:").next().unwrap_or(name);
    match name.split_once('<') {
        Some((plain, _)) if name.len() > MOST_CHARACTERS => format!("{plain}<...>"),
        _ => name.to_owned(),
    }
}
