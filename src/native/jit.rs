//! Compiles a plan, and calls the result.
#![allow(unsafe_code)]

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Mutex;

use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::diving::{self, Diver};
use super::emit::{BAILED, FULL, emit};
use super::plan::{Plan, Step, plan};
use crate::search::memory::OutOfMemory;
use crate::search::space::{Dive, Dived, Successors};
use crate::task::ground::{Fallible, Ground, TooLarge};
use crate::task::kernel::Call;
use crate::task::layout::Layout;
use crate::task::table::Table;
use crate::task::term::Terms;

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

type Routine = unsafe extern "C" fn(*const u64, u64, *mut u64, *mut u64, *const i64) -> u64;

/// A puzzle's rules as machine code. Each method gives `None` where the state needs the plain
/// evaluator, which is how a fault gets its message.
///
/// The states given to it must have come from its layout or from its own `expand`: the code
/// trusts that every field holds a code of its variable, and that the run-time params are a model's.
pub struct Compiled {
    pub layout: Layout,
    is_goal: Routine,
    estimate: Routine,
    expand: Routine,
    stages: Vec<Routine>,
    diver: Option<Diver>,
    param_count: usize,
    /// Only held, so the lock is never taken. It lets threads share the code.
    module: Mutex<ManuallyDrop<JITModule>>,
    /// The code holds their addresses.
    _tables: Vec<Table>,
    _calls: Vec<Call>,
}

impl Compiled {
    /// The layout must store at least what [`Ground::layout`] does.
    pub fn new(
        ground: &mut Ground,
        estimate: Fallible,
        layout: Layout,
    ) -> Result<Compiled, Unavailable> {
        Compiled::with_dives(ground, estimate, layout, false)
    }

    /// If it `dives`, it also has a depth-first search of its own, where the rules allow one.
    pub fn with_dives(
        ground: &mut Ground,
        estimate: Fallible,
        layout: Layout,
        dives: bool,
    ) -> Result<Compiled, Unavailable> {
        let (mut module, width) = (new_module()?, layout.width());
        let Plan { is_goal, estimate, expand, stages, dive } =
            plan(ground, &layout, estimate, dives);
        let (dive, least_cost) = dive.unwrap_or_default();
        let routines: Vec<_> = [is_goal, estimate, expand].into_iter().chain(stages).collect();
        let functions =
            routines.iter().map(|_| declare(&mut module, 5)).collect::<Result<Vec<_>, _>>()?;
        let diving = dive.iter().map(|_| declare(&mut module, 4)).collect::<Result<Vec<_>, _>>()?;
        for (&function, steps) in functions.iter().zip(routines) {
            define(&mut module, function, &ground.terms, width, &[], &steps)?;
        }
        let callees = [&functions[1..2], &diving].concat();
        for (&function, steps) in diving.iter().zip(&dive) {
            define(&mut module, function, &ground.terms, width, &callees, steps)?;
        }
        module.finalize_definitions().map_err(failed)?;
        let diver = diving.first().map(|&entry| {
            // SAFETY: it was declared with this signature, in the platform's convention.
            let routine = unsafe {
                std::mem::transmute::<*const u8, diving::Routine>(
                    module.get_finalized_function(entry),
                )
            };
            Diver { routine, width, least_cost }
        });
        let mut routines = functions.into_iter().map(|function| {
            // SAFETY: each was declared with this signature, in the platform's convention.
            unsafe {
                std::mem::transmute::<*const u8, Routine>(module.get_finalized_function(function))
            }
        });
        let [is_goal, estimate, expand] =
            std::array::from_fn(|_| routines.next().expect("three come first"));
        let stages = routines.collect();
        let _tables = ground.terms.tables().cloned().collect();
        Ok(Compiled {
            layout,
            is_goal,
            estimate,
            expand,
            stages,
            diver,
            param_count: ground.terms.param_count(),
            module: Mutex::new(ManuallyDrop::new(module)),
            _tables,
            _calls: ground.terms.calls().iter().cloned().collect(),
        })
    }

    #[inline]
    fn call(
        &self,
        routine: Routine,
        state: &[u64],
        runtime_params: &[i64],
        estimate: u64,
        buffer: &mut [u64],
    ) -> Option<u64> {
        assert!(
            state.len() * 64 >= self.layout.bits.max(1) as usize
                && runtime_params.len() >= self.param_count
        );
        let buffer = buffer.as_mut_ptr_range();
        // SAFETY: a routine reads one state and the run-time params, which are there, and its own tables, at
        // indices that the terms' bounds keep inside. It checks the buffer's end before it writes.
        let result = unsafe {
            routine(state.as_ptr(), estimate, buffer.start, buffer.end, runtime_params.as_ptr())
        };
        (result != BAILED).then_some(result)
    }

    /// `records` is room to work in.
    pub fn dive(
        &self,
        dive: Dive,
        runtime_params: &[i64],
        records: &mut Vec<u64>,
    ) -> Option<Dived> {
        assert!(runtime_params.len() >= self.param_count);
        // SAFETY: the code lives as long as this value does, and the run-time params have just been counted.
        unsafe { self.diver.as_ref()?.dive(dive, runtime_params, records) }
    }

    #[inline]
    pub fn is_goal(&self, state: &[u64], runtime_params: &[i64]) -> Option<bool> {
        self.call(self.is_goal, state, runtime_params, 0, &mut []).map(|result| result != 0)
    }

    #[inline]
    pub fn estimate(&self, state: &[u64], runtime_params: &[i64]) -> Option<u64> {
        self.call(self.estimate, state, runtime_params, 0, &mut [])
    }

    #[inline]
    pub fn expand(
        &self,
        state: &[u64],
        runtime_params: &[i64],
        estimate: u64,
        out: &mut Successors,
    ) -> Option<Result<(), OutOfMemory>> {
        loop {
            let bytes =
                match self.call(self.expand, state, runtime_params, estimate, out.buffer())? {
                    bytes if bytes == FULL || self.stages.is_empty() => bytes,
                    bytes => self.normalise(out.buffer(), bytes, runtime_params)?,
                };
            match bytes {
                FULL if out.grow().is_ok() => {}
                FULL => return Some(Err(OutOfMemory)),
                bytes => {
                    out.set_filled(bytes as usize / size_of::<u64>());
                    return Some(Ok(()));
                }
            }
        }
    }

    /// Normalises the successors in the first `bytes` of the buffer, working in the rest of it.
    fn normalise(&self, buffer: &mut [u64], bytes: u64, runtime_params: &[i64]) -> Option<u64> {
        let (records, spare) = buffer.split_at_mut(bytes as usize / size_of::<u64>());
        let stride = Successors::STATE + self.layout.width();
        for state in records.chunks_exact_mut(stride).map(|record| &mut record[Successors::STATE..])
        {
            for &stage in &self.stages {
                match self.call(stage, state, runtime_params, 0, spare)? {
                    0 => {}
                    FULL => return Some(FULL),
                    _ => state.copy_from_slice(&spare[Successors::STATE..stride]),
                }
            }
        }
        Some(bytes)
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        // SAFETY: the routines are private and go with this value, and the module is not used again.
        let _never_poisoned =
            self.module.get_mut().map(|it| unsafe { ManuallyDrop::take(it).free_memory() });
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

fn declare(module: &mut JITModule, parameters: usize) -> Result<FuncId, Unavailable> {
    let mut signature = module.make_signature();
    (signature.params, signature.returns) =
        (vec![AbiParam::new(I64); parameters], vec![AbiParam::new(I64)]);
    module.declare_anonymous_function(&signature).map_err(failed)
}

fn define(
    module: &mut JITModule,
    function: FuncId,
    terms: &Terms,
    width: usize,
    callees: &[FuncId],
    steps: &[Step],
) -> Result<(), Unavailable> {
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature = module.declarations().get_function_decl(function).signature.clone();
    let callees: Vec<_> =
        callees.iter().map(|&it| module.declare_func_in_func(it, &mut context.func)).collect();
    emit(
        FunctionBuilder::new(&mut context.func, &mut scratch),
        module.target_config(),
        terms,
        width,
        &callees,
        steps,
    );
    module.define_function(function, &mut context).map_err(|error| failed(format!("{error:?}")))
}
