//! The program's device code. Each module is loaded, and each kernel decoded, on its first use.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use warpwise_emulator::__private::{Attributes, readable, variables};
use warpwise_emulator::{self as emulator, Kernel, Module};

use super::allocations::{Allocation, Allocations, Kind, Owner};
use super::{handle, properties};
use crate::fault::{Fault, Result};
use crate::peer::code::read_ptx;
use crate::peer::memory::{Memory, Pointer};
use crate::report::finding::brief;
use crate::status::Status;

/// Which kernels are checked. A pattern is any part of a kernel's name.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// With none, all are.
    pub only: Vec<String>,
    /// These are not.
    pub skip: Vec<String>,
}

/// A kernel that is ready to launch.
pub struct Code {
    pub kernel: Kernel,
    pub name: String,
    pub attributes: Attributes,
    pub is_checked: bool,
}

/// What the program has set for a kernel.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub most_dynamic_bytes: Option<usize>,
    pub carveout: Option<i32>,
    pub cluster: [u32; 3],
    pub allows_large_clusters: bool,
}

#[derive(Clone)]
pub struct Function {
    pub image: u64,
    pub symbol: String,
    pub settings: Settings,
    code: Option<Arc<Code>>,
}

impl Function {
    pub fn new(image: u64, symbol: String) -> Self {
        Self { image, symbol, settings: Settings::default(), code: None }
    }

    pub fn most_dynamic_bytes(&self, code: &Code) -> usize {
        let rest = properties::SHARED_BYTES.saturating_sub(code.attributes.shared_bytes);
        self.settings.most_dynamic_bytes.unwrap_or(rest)
    }
}

#[derive(Clone, Default)]
pub struct Image {
    /// Of a fat binary that the compiler's code has registered.
    address: u64,
    /// Where the host keeps the address of each `__managed__` variable.
    pub managed: Vec<(Pointer<u64>, String)>,
    /// The handles that have been given for its kernels, by symbol.
    handles: FxHashMap<String, u64>,
    module: Option<Module>,
}

#[derive(Clone, Default)]
pub struct Modules {
    pub images: FxHashMap<u64, Image>,
    /// By handle, or by the address of the host's stub.
    pub functions: FxHashMap<u64, Function>,
    /// The image and the symbol of each variable, by the address of the host's shadow of it.
    pub variables: FxHashMap<u64, (u64, String)>,
    selection: Selection,
    loaded: usize,
}

impl Modules {
    pub fn new(selection: Selection) -> Self {
        Self { selection, ..Self::default() }
    }

    pub fn register(&mut self, address: u64) -> u64 {
        let handle = handle::new();
        self.images.insert(handle, Image { address, ..Image::default() });
        handle
    }

    pub fn add(&mut self, memory: &mut Allocations, ptx: &str) -> emulator::Result<u64> {
        let (module, handle) = (Some(self.load(memory, ptx)?), handle::new());
        self.images.insert(handle, Image { module, ..Image::default() });
        Ok(handle)
    }

    fn load(&mut self, memory: &mut Allocations, ptx: &str) -> emulator::Result<Module> {
        self.loaded += 1;
        let Allocations { emulator, arena, .. } = memory;
        let path = format!("module-{}.ptx", self.loaded).into();
        let module = emulator.load(path, ptx, &mut |len| arena.allocate(len))?;
        for variable in variables(&module) {
            let kind = if variable.is_managed { Kind::Managed } else { Kind::Device };
            let owner = Owner::Variable(readable(&variable.symbol));
            memory.insert(Allocation::new(variable.range, kind, owner));
        }
        Ok(module)
    }

    /// `subject` is what the program wants of it.
    pub fn module(
        &mut self,
        memory: &mut Allocations,
        host: &Memory,
        handle: u64,
        subject: &str,
    ) -> Result<Module> {
        let image = self.images.get(&handle).ok_or(Status::INVALID_HANDLE)?;
        if let Some(module) = &image.module {
            return Ok(module.clone());
        }
        let (ptx, managed) = (read_ptx(host, image.address, subject)?, image.managed.clone());
        let module = self.load(memory, &ptx).map_err(|it| Fault::of_emulator(subject, &it))?;
        for (pointer, symbol) in managed {
            host.put(pointer, module.variable(&symbol).unwrap_or(0))?;
        }
        self.images.entry(handle).or_default().module = Some(module.clone());
        Ok(module)
    }

    /// The handle of a kernel of a loaded module.
    pub fn find(&mut self, image: u64, symbol: &str) -> Result<u64> {
        let Image { module, handles, .. } =
            self.images.get_mut(&image).ok_or(Status::INVALID_HANDLE)?;
        let mut kernels = module.iter().flat_map(|module| module.signatures().iter());
        kernels.find(|kernel| kernel.symbol == symbol).ok_or(Status::NOT_FOUND)?;
        let handle = *handles.entry(symbol.to_owned()).or_insert_with(handle::new);
        self.functions.entry(handle).or_insert_with(|| Function::new(image, symbol.to_owned()));
        Ok(handle)
    }

    pub fn code(
        &mut self,
        memory: &mut Allocations,
        host: &Memory,
        handle: u64,
    ) -> Result<Arc<Code>> {
        let function = self.functions.get(&handle).ok_or(Status::INVALID_FUNCTION)?;
        if let Some(code) = &function.code {
            return Ok(code.clone());
        }
        let (symbol, name) = (function.symbol.clone(), readable(&function.symbol));
        let subject = format!("the kernel `{}`", brief(&name));
        let kernel = match self.module(memory, host, function.image, &subject)?.kernel(&symbol) {
            Err(emulator::Error::NoSuchKernel { .. }) => Err(Status::INVALID_FUNCTION)?,
            kernel => kernel.map_err(|error| Fault::of_emulator(&subject, &error))?,
        };
        let Selection { only, skip } = &self.selection;
        let matches = |pattern: &String| name.contains(pattern) || symbol == *pattern;
        let is_checked = (only.is_empty() || only.iter().any(matches)) && !skip.iter().any(matches);
        let code = Arc::new(Code { attributes: Attributes::of(&kernel), kernel, name, is_checked });
        self.functions.entry(handle).and_modify(|function| function.code = Some(code.clone()));
        Ok(code)
    }

    /// `None` if the module has none of this name.
    pub fn variable(
        &mut self,
        memory: &mut Allocations,
        host: &Memory,
        image: u64,
        symbol: &str,
    ) -> Result<Option<Range<u64>>> {
        let subject = format!("the variable `{}`", readable(symbol));
        let module = self.module(memory, host, image, &subject)?;
        Ok(variables(&module).find(|it| it.symbol == symbol).map(|it| it.range))
    }

    pub fn remove(&mut self, memory: &mut Allocations, handle: u64) -> Result {
        let image = self.images.remove(&handle).ok_or(Status::INVALID_HANDLE)?;
        image.handles.values().for_each(|function| _ = self.functions.remove(function));
        image.module.iter().flat_map(variables).for_each(|it| memory.free(it.range.start, None));
        Ok(())
    }

    /// Variables get their initial values again, except where the host has a pointer to them.
    pub fn reset(&mut self, memory: &mut Allocations) {
        for image in self.images.values_mut().filter(|it| it.address != 0 && it.managed.is_empty())
        {
            let module = image.module.take();
            module.iter().flat_map(variables).for_each(|it| memory.free(it.range.start, None));
        }
        for function in self.functions.values_mut() {
            (function.code, function.settings) = (None, Settings::default());
        }
    }
}
