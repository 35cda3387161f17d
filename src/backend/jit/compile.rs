//! Compiles a plan, and calls the result.
#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, transmute};
use std::sync::{Arc, Mutex};

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::depth_first::{self, Searcher};
use super::emit::{Callees, emit};
use super::price;
use crate::backend::listed::Listed;
use crate::backend::plan::Plan;
use crate::backend::routine::{ESTIMATE, FIRST_STAGE};
use crate::backend::search_plan::search_plan;
use crate::backend::step::Step;
use crate::search::space::{DepthFirst, Searched};
use crate::task::Task;
use crate::task::layout::Layout;
use crate::task::table::Table;
use crate::task::term::{Call, Terms};

/// Address space for the code. Only what is used takes memory.
const CODE_BYTES: usize = 32 << 20;

type Routine = unsafe extern "C" fn(*const u64, u64, *mut u64, *mut u64, *const i64) -> u64;

/// A task's routines as machine code.
///
/// The states given to it must have come from its layout or from its own routines: the code trusts
/// that every field holds a code of its variable, and that the run-time params are a model's.
pub struct Native {
    routines: Vec<Routine>,
    searcher: Option<Searcher>,
    width: usize,
    param_count: usize,
    /// Only held, so the lock is never taken. It lets threads share the code.
    module: Mutex<ManuallyDrop<JITModule>>,
    _held: Held,
}

/// A task's routines in Cranelift's form, which is quick to write. The slow part is still to come.
pub struct Draft {
    module: JITModule,
    bodies: Vec<(FuncId, Context)>,
    functions: Vec<FuncId>,
    searching: Vec<FuncId>,
    least_cost: u64,
    width: usize,
    param_count: usize,
    held: Held,
}

/// The code holds their addresses.
type Held = (Vec<Table>, Vec<Call>, Vec<Arc<Listed>>);

impl Draft {
    /// With `depth_first`, it also has a search of its own, where the rules allow one. `None` if
    /// there is no code generator for this processor, or no executable memory.
    pub fn new(task: &Task, layout: &Layout, plan: &Plan, depth_first: bool) -> Option<Draft> {
        let (mut module, terms, width) = (new_module()?, &task.terms, layout.width());
        let (search, least_cost) =
            depth_first.then(|| search_plan(task, plan)).flatten().unwrap_or_default();
        let functions = declare(&mut module, plan.routines.len(), 5)?;
        let searching = declare(&mut module, search.len(), 4)?;
        let (estimate, stages) = (functions[ESTIMATE], functions[FIRST_STAGE..].to_vec());
        let callees = Callees { estimate, stages, search: searching.clone() };
        let plain = functions.iter().zip(&plan.routines).map(|it| (it, None));
        let all = plain.chain(searching.iter().zip(&search).map(|it| (it, Some(&callees))));
        let bodies = Vec::from_iter(all.map(|((&function, steps), callees)| {
            (function, body(&mut module, function, terms, width, callees, steps))
        }));
        let held = (
            terms.tables().cloned().collect(),
            terms.calls().iter().cloned().collect(),
            plan.listed(),
        );
        let param_count = terms.param_count();
        Some(Draft { module, bodies, functions, searching, least_cost, width, param_count, held })
    }

    /// The [live blocks](price::live_blocks) of all its routines.
    pub fn live_blocks(&self) -> u64 {
        self.bodies.iter().map(|(_, it)| price::live_blocks(&it.func)).sum()
    }

    /// The memory that compiling takes. The routines are compiled one after another.
    pub fn bytes(&self) -> u64 {
        self.bodies.iter().map(|(_, it)| price::bytes(&it.func)).max().unwrap_or(0)
    }

    /// `None` if there is no room for the code.
    pub fn compile(self) -> Option<Native> {
        let Draft { mut module, bodies, functions, searching, least_cost, width, .. } = self;
        for (function, mut context) in bodies {
            let defined = module.define_function(function, &mut context);
            // Outside the tests, bytecode stands in for whatever cannot be compiled.
            assert!(defined.is_ok() || !cfg!(test), "{defined:?}");
            defined.ok()?;
        }
        module.finalize_definitions().ok()?;
        let searcher = searching.first().map(|&entry| {
            let address = module.get_finalized_function(entry);
            // SAFETY: it was declared with this signature, in the platform's convention.
            let routine = unsafe { transmute::<*const u8, depth_first::Routine>(address) };
            Searcher { routine, width, least_cost }
        });
        let routines = functions.into_iter().map(|function| {
            // SAFETY: each was declared with this signature, in the platform's convention.
            unsafe { transmute::<*const u8, Routine>(module.get_finalized_function(function)) }
        });
        Some(Native {
            routines: routines.collect(),
            searcher,
            width,
            param_count: self.param_count,
            module: Mutex::new(ManuallyDrop::new(module)),
            _held: self.held,
        })
    }
}

impl Native {
    /// Runs a [routine](crate::backend::routine).
    #[inline]
    pub fn run(
        &self,
        routine: usize,
        state: &[u64],
        params: &[i64],
        estimate: u64,
        buffer: &mut [u64],
    ) -> u64 {
        assert!(state.len() >= self.width && params.len() >= self.param_count);
        let (routine, buffer) = (self.routines[routine], buffer.as_mut_ptr_range());
        // SAFETY: a routine reads one state and the params, which are there, and its own tables, at
        // indices that the terms' bounds keep inside. It checks the buffer's end before it writes.
        unsafe { routine(state.as_ptr(), estimate, buffer.start, buffer.end, params.as_ptr()) }
    }

    /// `records` is room to work in.
    pub fn depth_first(
        &self,
        subtree: DepthFirst,
        params: &[i64],
        records: &mut Vec<u64>,
    ) -> Option<Searched> {
        assert!(params.len() >= self.param_count);
        // SAFETY: the code lives as long as this value does, and the params have just been counted.
        unsafe { self.searcher.as_ref()?.search(subtree, params, records) }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: the routines are private and go with this value, and the module is not used again.
        let _never_poisoned =
            self.module.get_mut().map(|it| unsafe { ManuallyDrop::take(it).free_memory() });
    }
}

fn new_module() -> Option<JITModule> {
    // Cranelift panics where the system forbids executable memory, so the system is asked first.
    memmap2::MmapMut::map_anon(1).ok()?.make_exec().ok()?;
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
        flags.set(name, value).ok()?;
    }
    let processor = cranelift_native::builder().ok()?;
    let isa = processor.finish(settings::Flags::new(flags)).ok()?;
    let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
    // One arena keeps all the code within reach of a short jump, however large the search grows.
    builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_BYTES).ok()?));
    Some(JITModule::new(builder))
}

fn declare(module: &mut JITModule, count: usize, parameters: usize) -> Option<Vec<FuncId>> {
    let mut signature = module.make_signature();
    (signature.params, signature.returns) =
        (vec![AbiParam::new(I64); parameters], vec![AbiParam::new(I64)]);
    (0..count).map(|_| module.declare_anonymous_function(&signature).ok()).collect()
}

fn body(
    module: &mut JITModule,
    function: FuncId,
    terms: &Terms,
    width: usize,
    callees: Option<&Callees<FuncId>>,
    steps: &[Step],
) -> Context {
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature = module.declarations().get_function_decl(function).signature.clone();
    let callees =
        callees.map(|all| all.map(|it| module.declare_func_in_func(it, &mut context.func)));
    emit(
        FunctionBuilder::new(&mut context.func, &mut scratch),
        module.target_config(),
        terms,
        width,
        callees.as_ref(),
        steps,
    );
    context
}
