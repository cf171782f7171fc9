//! The names that a function declares, by the braces that they stand in.

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::instruction::Pc;
use crate::types::{Space, Type};

#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// `id` tells declarations apart, and `member` the registers of one family.
    Register { id: usize, member: u32, ty: Option<Type> },
    /// A local variable, or a parameter of a call.
    Frame { offset: usize, bytes: usize },
    /// A variable at an address within `space`.
    Fixed { space: Space, address: u64 },
}

/// A branch's use of a label that may come later.
pub struct Jump<'a> {
    pub label: &'a str,
    pub line: u32,
    pub pc: usize,
    /// Which of the instruction's targets this is.
    pub index: usize,
}

#[derive(Default)]
struct Scope<'a> {
    bindings: FxHashMap<String, Binding>,
    /// With the number of members.
    families: FxHashMap<String, (Binding, u32)>,
    labels: FxHashMap<&'a str, Pc>,
    target_lists: FxHashMap<&'a str, Vec<&'a str>>,
    jumps: Vec<Jump<'a>>,
    /// Where the frame's free part starts.
    frame_end: usize,
}

pub struct Names<'a> {
    /// The parameters' scope comes first, and is never closed.
    scopes: Vec<Scope<'a>>,
    pub frame_bytes: usize,
    pub frame_align: usize,
}

impl<'a> Names<'a> {
    pub fn new() -> Self {
        Self { scopes: vec![Scope::default()], frame_bytes: 0, frame_align: 1 }
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the parameters' scope stays open")
    }

    pub fn open(&mut self) {
        let frame_end = self.innermost().frame_end;
        self.scopes.push(Scope { frame_end, ..Scope::default() });
    }

    /// Hands each jump whose label is in the closing scope to `resolve`.
    pub fn close(&mut self, mut resolve: impl FnMut(&Jump<'a>, Pc)) -> Result<()> {
        let scope = self.scopes.pop().expect("the parser matches braces");
        for jump in scope.jumps {
            match scope.labels.get(jump.label) {
                Some(&target) => resolve(&jump, target),
                None if self.scopes.len() > 1 => self.innermost().jumps.push(jump),
                None => {
                    let message = format!("there is no label `{}`", jump.label);
                    return Err(Error::malformed(jump.line, message));
                }
            }
        }
        Ok(())
    }

    /// Returns false if the name was taken.
    pub fn bind(&mut self, name: String, family: Option<u32>, binding: Binding) -> bool {
        match family {
            Some(members) => self.innermost().families.insert(name, (binding, members)).is_none(),
            None => self.innermost().bindings.insert(name, binding).is_none(),
        }
    }

    /// Takes room in the frame until the scope closes, and returns its offset.
    pub fn reserve(&mut self, bytes: usize, align: usize) -> usize {
        let offset = self.innermost().frame_end.next_multiple_of(align);
        self.innermost().frame_end = offset + bytes;
        self.frame_bytes = self.frame_bytes.max(offset + bytes);
        self.frame_align = self.frame_align.max(align);
        offset
    }

    pub fn find(&self, name: &str) -> Option<Binding> {
        let family = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        self.scopes.iter().rev().find_map(|scope| {
            scope.bindings.get(name).copied().or_else(|| {
                let member = name[family.len()..].parse().ok()?;
                match *scope.families.get(family)? {
                    (Binding::Register { id, ty, .. }, members) if member < members => {
                        Some(Binding::Register { id, member, ty })
                    }
                    _ => None,
                }
            })
        })
    }

    /// Returns false if the label was taken.
    pub fn place_label(&mut self, label: &'a str, pc: Pc) -> bool {
        self.innermost().labels.insert(label, pc).is_none()
    }

    pub fn add_jump(&mut self, jump: Jump<'a>) {
        self.innermost().jumps.push(jump);
    }

    pub fn add_target_list(&mut self, name: &'a str, labels: Vec<&'a str>) {
        self.innermost().target_lists.insert(name, labels);
    }

    pub fn target_list(&self, name: &str) -> Option<&[&'a str]> {
        self.scopes.iter().rev().find_map(|scope| Some(&scope.target_lists.get(name)?[..]))
    }
}
