//! Loads, stores, atomics, fences and addresses.

use super::decoder::Decoder;
use super::form::Form;
use super::operands::Width;
use crate::alu::atomic::AtomicOp;
use crate::asynchronous::Asynchronous;
use crate::error::Result;
use crate::instruction::{Access, AccessKind, Operation, Slot, Slots};
use crate::memory::shared::{map_to_block, peer_of};
use crate::ordering::{Proxy, Scope, Semantics};
use crate::program::Special;
use crate::types::{Space, Type};

pub const SCOPES: [(&str, Scope); 5] = [
    ("cta", Scope::Block),
    ("cluster", Scope::Cluster),
    ("gpu", Scope::Device),
    ("gl", Scope::Device),
    ("sys", Scope::Device),
];

/// Whether each acquires, and whether it releases.
pub const SEMANTICS: [(&str, (bool, bool)); 5] = [
    ("relaxed", (false, false)),
    ("acquire", (true, false)),
    ("release", (false, true)),
    ("acq_rel", (true, true)),
    ("sc", (true, true)),
];

const RELAXED: Semantics = Semantics { scope: Scope::Device, acquires: false, releases: false };

impl Form<'_, '_> {
    pub fn space(&mut self) -> Space {
        self.take(|word| Space::named(word).filter(|&space| space != Space::Register))
            .unwrap_or(Space::Generic)
    }

    /// The items of `.v2` and its kin, or 1.
    pub fn items(&mut self) -> usize {
        self.option(&[("v2", 2), ("v4", 4), ("v8", Access::MOST_ITEMS)]).unwrap_or(1)
    }

    /// Takes the modifiers that steer caches. Returns the number of operands that they add.
    pub fn cache_hints(&mut self) -> usize {
        let has_policy = self.flag("L2::cache_hint");
        let is_hint = |word: &str| {
            ["ca", "cg", "cs", "lu", "cv", "wb", "wt"].contains(&word)
                || word.starts_with("L1::")
                || word.starts_with("L2::")
        };
        while self.take(|word| is_hint(word).then_some(())).is_some() {}
        has_policy.into()
    }
}

impl<'a> Decoder<'_, 'a> {
    /// `ld`, `ldu` and `st`
    pub fn transfer(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (space, is_volatile) = (form.space(), form.flag("volatile"));
        let semantics = match form.option(&SEMANTICS[..3]) {
            Some((acquires, releases)) => {
                Some(Semantics { scope: form.choice(&SCOPES)?, acquires, releases })
            }
            None => (!form.flag("weak") && is_volatile).then_some(RELAXED),
        };
        let count = form.items();
        let is_read_only = form.opcode == "ldu" || form.opcode == "ld" && form.flag("nc");
        let (ty, extra) = (form.ty(|ty| ty != Type::PREDICATE)?, form.cache_hints());
        let operands = form.count(2 + extra)?;

        let is_store = form.opcode == "st";
        let items = self.vector(&operands[usize::from(is_store)], count)?;
        let (space, base, offset) = self.address(&operands[usize::from(!is_store)], space)?;
        let kind = if is_store { AccessKind::Store } else { AccessKind::Load };
        let bytes = ty.bytes() * count;
        let access =
            Access { kind, space, ty, bytes, offset, semantics, is_volatile, is_read_only };
        if is_store {
            let items = items.iter().map(|item| self.source_of_width(item, ty, Width::AtLeast));
            let inputs = std::iter::once(Ok(base)).chain(items).collect::<Result<Slots>>()?;
            self.emit(Operation::Access(access), &inputs, &[]);
        } else {
            let items = items.iter().map(|item| self.target_of_width(item, ty, Width::AtLeast));
            let outputs = items.collect::<Result<Slots>>()?;
            self.emit(Operation::Access(access), &[base], &outputs);
        }
        Ok(())
    }

    /// `atom` and `red`. Each item of a vector is an atomic of its own.
    pub fn atomic(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (space, operation) = (form.space(), form.choice(&AtomicOp::NAMED)?);
        let (acquires, releases) = form.option(&SEMANTICS[..4]).unwrap_or_default();
        let (scope, count) = (form.option(&SCOPES).unwrap_or(Scope::Device), form.items());
        let is_extreme = count > 1 && matches!(operation, AtomicOp::Minimum | AtomicOp::Maximum);
        let takes_floats = operation == AtomicOp::Add || is_extreme;
        let ty = form.ty(|ty| ty.bits >= 16 && (ty.is_integer() || takes_floats))?;
        form.flag("noftz");
        let results = usize::from(form.opcode == "atom");
        let values = 1 + usize::from(operation == AtomicOp::CompareAndSwap);
        let extra = form.cache_hints();
        let operands = form.count(results + 1 + values + extra)?;

        let (space, base, offset) = self.address(&operands[results], space)?;
        let mut inputs = Vec::new();
        for item in 0..count {
            let operand = self.source(&self.vector(&operands[results + 1], count)?[item], ty)?;
            let swapped =
                self.source(&self.vector(&operands[results + values], count)?[item], ty)?;
            // The result of one item may go to the register of a later operand.
            inputs.push([base, operand, swapped].map(|slot| match item * results {
                0 => slot,
                _ => self.derive([slot], |[value]| value),
            }));
        }
        for (item, inputs) in inputs.iter().enumerate() {
            let outputs = operands[..results]
                .iter()
                .map(|it| self.target(&self.vector(it, count)?[item], ty));
            let outputs = outputs.collect::<Result<Slots>>()?;
            let offset = offset.wrapping_add((item * ty.bytes()) as u64);
            let access = Access {
                semantics: Some(Semantics { scope, acquires, releases }),
                ..Access::weak(AccessKind::Atomic(operation), space, ty, offset)
            };
            self.emit(Operation::Access(access), inputs, &outputs);
        }
        Ok(())
    }

    /// `membar` and `fence`
    pub fn fence(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (acquires, releases) = form.option(&SEMANTICS[1..]).unwrap_or((true, true));
        // A fence that orders only some accesses is taken to order all.
        form.take(|word| {
            (word == "mbarrier_init" || word.starts_with("sync_restrict::")).then_some(())
        });
        if form.flag("proxy") {
            return self.proxy_fence(form, acquires);
        }
        let scope = form.choice(&SCOPES)?;
        form.count(0)?;
        self.emit(Operation::Fence(Semantics { scope, acquires, releases }), &[], &[]);
        Ok(())
    }

    fn proxy_fence(&mut self, form: &mut Form<'_, 'a>, acquires: bool) -> Result<()> {
        form.option(&SCOPES);
        let proxies: &[Proxy] = if form.flag("tensormap::generic") {
            form.count(if acquires { 2 } else { 0 })?;
            if acquires { &[Proxy::TensorMap] } else { &[] }
        } else if form.flag("async::generic") {
            form.count(0).map(|_| &[Proxy::AsyncShared])?
        } else if form.flag("alias") {
            form.count(0).map(|_| &[])?
        } else {
            form.flags(&["async"])?;
            let space = form.space();
            form.count(0)?;
            match space {
                Space::Generic => &[Proxy::AsyncShared, Proxy::AsyncGlobal],
                Space::Shared | Space::Cluster => &[Proxy::AsyncShared],
                Space::Global => &[Proxy::AsyncGlobal],
                Space::Register | Space::Constant | Space::Local | Space::Parameter => {
                    return Err(form.unsupported());
                }
            }
        };
        self.emit(Operation::Asynchronous(Asynchronous::ProxyFence(proxies)), &[], &[]);
        Ok(())
    }

    /// `mapa` and `getctarank`
    pub fn cluster_address(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flag("shared::cluster");
        let ty = form.ty(|ty| ty == Type::U32 || ty == Type::U64)?;
        let [rank, blocks] =
            [Special::Rank, Special::ClusterBlocks].map(|it| self.linker.special(it));
        if form.opcode == "getctarank" {
            let [result, address] = form.exactly()?;
            let (output, address) = (self.target(result, Type::U32)?, self.source(address, ty)?);
            self.assign(output, [address, rank, blocks], |[address, rank, blocks]| {
                peer_of(address, blocks).unwrap_or(rank)
            });
            return Ok(());
        }
        let [result, sources @ ..] = form.exactly::<3>()?;
        let (output, [address, target]) =
            (self.target(result, ty)?, self.sources(sources, [ty, Type::U32])?);
        self.assign(output, [address, target, rank, blocks], |[address, target, rank, blocks]| {
            map_to_block(address, Type::U32.truncate(target), rank, blocks)
        });
        Ok(())
    }

    /// `cvta` and `isspacep`
    pub fn address_space(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let space = form.space();
        if form.opcode == "isspacep" {
            // Constants cannot be told from global memory by their address.
            form.require(!matches!(space, Space::Generic | Space::Constant))?;
            let [result, address] = form.exactly()?;
            let output = self.target(result, Type::PREDICATE)?;
            let inputs =
                [self.source(address, Type::U64)?, self.linker.special(Special::ClusterBlocks)];
            self.assign(output, inputs, move |[address, blocks]| {
                let is_shared = Space::of(address) == Space::Shared;
                let is_peers = is_shared && peer_of(address, blocks).is_some();
                u64::from(if space == Space::Cluster {
                    is_shared
                } else {
                    Space::of(address) == space && !is_peers
                })
            });
            return Ok(());
        }
        let (is_from_generic, ty) = (form.flag("to"), form.ty(|ty| ty == Type::U64)?);
        let in_frame = space == Space::Parameter && self.frame_pointer.is_some();
        let space = if in_frame { Space::Local } else { space };
        if is_from_generic {
            self.compute(form, ty, [ty], move |[address]| address.wrapping_sub(space.base()))
        } else {
            self.compute(form, ty, [ty], move |[address]| space.to_generic(address))
        }
    }

    /// Instructions that bear only on timing. Launches do not overlap, so none waits for another.
    pub fn hint(&mut self, form: &Form<'_, 'a>) -> Result<()> {
        if form.opcode == "createpolicy" {
            let policy =
                self.target(form.operands.first().ok_or_else(|| form.unsupported())?, Type::U64)?;
            self.assign(policy, [] as [Slot; 0], |[]| 0);
        } else {
            self.emit(Operation::Nop, &[], &[]);
        }
        Ok(())
    }
}
