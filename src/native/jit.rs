//! Compiles a plan, and calls the result.
#![allow(unsafe_code)]

use std::fmt;
use std::mem::ManuallyDrop;

use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::emit::{BAILED, FULL, emit};
use super::plan::{Plan, Step, plan};
use crate::analysis::ground::{Fallible, Ground, TooLarge};
use crate::analysis::layout::Layout;
use crate::analysis::table::Table;
use crate::analysis::term::Terms;
use crate::model::Model;
use crate::search::memory::OutOfMemory;
use crate::search::space::Successors;

/// Address space for the code. Only what is used takes memory.
const CODE_BYTES: usize = 32 << 20;

/// Why there is no native code.
#[derive(Debug)]
pub enum Unavailable {
    Processor,
    TooLarge,
    Cranelift(String),
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unavailable::Processor => f.write_str("there is no code generator for this processor"),
            Unavailable::TooLarge => f.write_str("the rules are too large to compile"),
            Unavailable::Cranelift(error) => write!(f, "the rules could not be compiled: {error}"),
        }
    }
}

impl From<TooLarge> for Unavailable {
    fn from(_: TooLarge) -> Self {
        Unavailable::TooLarge
    }
}

fn failed(error: impl fmt::Display) -> Unavailable {
    Unavailable::Cranelift(error.to_string())
}

type Routine = unsafe extern "C" fn(*const u64, u64, *mut u64, *mut u64) -> u64;

/// A puzzle's rules as machine code. Each method gives `None` where the state needs the plain
/// evaluator, which is how a fault gets its message.
///
/// The states given to it must have come from its layout or from its own `expand`: the code
/// trusts that every field holds a code of its variable.
pub struct Compiled {
    pub layout: Layout,
    is_goal: Routine,
    estimate: Routine,
    expand: Routine,
    module: ManuallyDrop<JITModule>,
    /// The code holds their addresses.
    _tables: Vec<Table>,
}

impl Compiled {
    pub fn new(
        model: &Model,
        ground: &mut Ground,
        estimate: Fallible,
    ) -> Result<Compiled, Unavailable> {
        let mut module = new_module()?;
        let is_stored = ground.stored_slots(estimate);
        let layout = Layout::new(model, |slot| is_stored[slot]);
        let Plan { is_goal, estimate, expand } = plan(ground, &layout, estimate);
        let mut define = |steps| define(&mut module, &ground.terms, layout.width(), steps);
        let functions = [define(&is_goal)?, define(&estimate)?, define(&expand)?];
        module.finalize_definitions().map_err(failed)?;
        let [is_goal, estimate, expand] = functions.map(|function| {
            // SAFETY: `define` gave each function this signature, in the platform's convention.
            unsafe {
                std::mem::transmute::<*const u8, Routine>(module.get_finalized_function(function))
            }
        });
        let _tables = ground.terms.tables().cloned().collect();
        Ok(Compiled {
            layout,
            is_goal,
            estimate,
            expand,
            module: ManuallyDrop::new(module),
            _tables,
        })
    }

    #[inline]
    fn call(
        &self,
        routine: Routine,
        state: &[u64],
        estimate: u64,
        buffer: &mut [u64],
    ) -> Option<u64> {
        assert!(state.len() * 64 >= self.layout.bits.max(1) as usize);
        let buffer = buffer.as_mut_ptr_range();
        // SAFETY: a routine reads the words of one state, which are there, and its own tables, at
        // indices that the terms' bounds keep inside. It checks the buffer's end before it writes.
        let result = unsafe { routine(state.as_ptr(), estimate, buffer.start, buffer.end) };
        (result != BAILED).then_some(result)
    }

    #[inline]
    pub fn is_goal(&self, state: &[u64]) -> Option<bool> {
        self.call(self.is_goal, state, 0, &mut []).map(|result| result != 0)
    }

    #[inline]
    pub fn estimate(&self, state: &[u64]) -> Option<u64> {
        self.call(self.estimate, state, 0, &mut [])
    }

    #[inline]
    pub fn expand(
        &self,
        state: &[u64],
        estimate: u64,
        out: &mut Successors,
    ) -> Option<Result<(), OutOfMemory>> {
        loop {
            match self.call(self.expand, state, estimate, out.buffer())? {
                FULL if out.grow().is_ok() => {}
                FULL => return Some(Err(OutOfMemory)),
                bytes => {
                    out.set_filled(bytes as usize / size_of::<u64>());
                    return Some(Ok(()));
                }
            }
        }
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        // SAFETY: the routines are private and go with this value, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

fn new_module() -> Result<JITModule, Unavailable> {
    let mut flags = settings::builder();
    for (name, value) in [
        // The terms are already simplified, shared and placed; the optimiser would only move them.
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
        ("use_colocated_libcalls", "false"),
        ("is_pic", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(failed)?;
    }
    let processor = cranelift_native::builder().map_err(|_| Unavailable::Processor)?;
    let isa = processor.finish(settings::Flags::new(flags)).map_err(failed)?;
    let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
    // One arena keeps all the code within reach of a short jump, however large the search grows.
    builder
        .memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_BYTES).map_err(failed)?));
    Ok(JITModule::new(builder))
}

fn define(
    module: &mut JITModule,
    terms: &Terms,
    width: usize,
    steps: &[Step],
) -> Result<FuncId, Unavailable> {
    let mut context = module.make_context();
    context.func.signature.params = vec![AbiParam::new(I64); 4];
    context.func.signature.returns = vec![AbiParam::new(I64)];
    let function = module.declare_anonymous_function(&context.func.signature).map_err(failed)?;
    let mut scratch = FunctionBuilderContext::new();
    emit(
        FunctionBuilder::new(&mut context.func, &mut scratch),
        module.target_config(),
        terms,
        width,
        steps,
    );
    module.define_function(function, &mut context).map_err(|error| failed(format!("{error:?}")))?;
    Ok(function)
}
