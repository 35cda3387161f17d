//! What names stand for: params, variables and definitions.

use std::sync::Arc;

use super::catalogue;
use super::context::{Checked, Checker, Definition, Global, Meaning};
use super::glossary::{VALUES, functions};
use super::growing::trimmed;
use crate::lang::advice::{advice, python_advice, unsupported};
use crate::lang::expr::{self, Builtin, Expr, Function, Kind, Op, Stage};
use crate::lang::is_name;
use crate::lang::syntax::{Clause, Form, Name, Syntax};
use crate::lang::types::Type;
use crate::source::wording::{closest, count, did_you_mean};
use crate::source::{Code, Diagnostic, Reported, Span, Text};

impl Checker {
    pub fn declare(&mut self, name: &Name, meaning: Meaning) {
        let Name { text, span } = name;
        if let Some(first) = self.globals.get(text) {
            let error = Diagnostic::new(Code::Duplicate, format!("`{text}` is declared twice"))
                .at(span, "declared here")
                .at(&first.span, "and here")
                .help("params, variables and definitions need different names");
            self.reporter.report(error);
        } else if is_name(text) {
            self.globals.insert(text.clone(), Global { span: span.clone(), meaning });
        } else {
            let error = Diagnostic::new(Code::WrongValue, format!("`{text}` cannot be a name"))
                .at(span, "expressions could not refer to this")
                .help("use letters, digits and `_`, not starting with a digit, and not a keyword");
            self.reporter.report(error);
        }
    }

    pub fn global(&self, name: &str) -> Option<&Global> {
        self.globals.get(name)
    }

    /// Gives a variable its type, and forgets the checks that failed for want of it.
    pub fn settle(&mut self, name: &str, ty: Checked<Type>) {
        if let Some(Global { meaning: Meaning::Variable(_, known), .. }) =
            self.globals.get_mut(name)
        {
            *known = Some(ty);
        }
        self.forget_failures();
    }

    /// Makes a variable of words read as the set, or the list of sets, that they stand for.
    pub fn hold_sets(&mut self, variable: usize, universe: Expr, ty: Type) {
        self.sets.insert(variable, (universe, ty));
    }

    /// Makes a list read as a map. The `keys` are a constant list, and all differ.
    pub fn give_keys(&mut self, variable: usize, keys: Expr) {
        self.keys.insert(variable, keys);
    }

    /// A variable as the state holds it.
    pub fn stored(&self, index: usize, ty: Type, span: &Span) -> Expr {
        let stage = if ty.item().is_some() { Stage::FixedShape } else { Stage::Varying };
        expr::leaf(Kind::Variable(index), ty, stage, span)
    }

    pub fn forget_failures(&mut self) {
        self.instances.retain(|_, instance| instance.is_ok());
    }

    fn visible(&self, name: &str) -> Option<&Global> {
        self.globals.get(name).filter(|_| !self.scope.is_builtin)
    }

    pub fn name(&mut self, name: &str, span: &Span) -> Checked<Expr> {
        if let Some(index) = self.scope.names.iter().rposition(|it| it.0.text == name) {
            self.mention(index, span);
            let bound = &self.scope.names[index].1;
            // A fault inside a `let` is shown where the `let` is written.
            return bound.as_ref().map_err(|reported| *reported).map(|value| match value.kind {
                Kind::Local(_) | Kind::Constant(_) | Kind::Variable(_) => expr::moved(value, span),
                _ => expr::apply(Op::Alias, [value], value.ty.clone(), span),
            });
        }
        self.global_name(name, span)
    }

    /// What `name` means where nothing local hides it.
    pub fn global_name(&mut self, name: &str, span: &Span) -> Checked<Expr> {
        match self.visible(name).map(|global| &global.meaning) {
            Some(Meaning::Param(value)) => Ok(expr::moved(&value.clone()?, span)),
            Some(Meaning::Variable(index, Some(ty))) => {
                let stored = self.stored(*index, ty.clone()?, span);
                Ok(match self.sets.get(index) {
                    _ if let Some(padding) = self.paddings.get(index) => {
                        trimmed(&stored, padding, span)
                    }
                    _ if let Some(keys) = self.keys.get(index) => {
                        let ty = Type::map(keys.ty.of_cell().clone(), stored.ty.of_cell().clone());
                        expr::apply(Op::MakeMap, [keys, &stored], ty, span)
                    }
                    Some((universe, ty)) => {
                        expr::apply(Op::Members, [&stored, universe], ty.clone(), span)
                    }
                    None => stored,
                })
            }
            Some(&Meaning::Variable(index, None)) => {
                self.awaited.get_or_insert((index, span.clone()));
                Err(Reported)
            }
            Some(Meaning::Definition(definition)) => {
                let definition = definition.clone()?;
                if definition.parameters.is_some() {
                    return self.fail(not_called(name, span));
                }
                let name = Name { text: name.to_owned(), span: span.clone() };
                self.instantiate(&name, &definition, Vec::new(), span)
            }
            None if catalogue::is_function(name) => self.fail(not_called(name, span)),
            None => catalogue::value(name, span)
                .ok_or_else(|| self.reporter.report(self.unknown_name(name, span))),
        }
    }

    pub(super) fn call(
        &mut self,
        function: &Name,
        arguments: &[Syntax],
        default: Option<&Syntax>,
        span: &Span,
    ) -> Checked<Expr> {
        let is_builtin =
            self.bound(&function.text).is_none() && self.visible(&function.text).is_none();
        if is_builtin && function.text == "matches" {
            return self.matches(arguments, default.is_some(), span);
        }
        let checked = self.expressions(arguments);
        let Name { text: name, span: name_span } = function;
        let not_a_function = |declared: Option<&Span>| {
            let error = Diagnostic::new(Code::Type, format!("`{name}` is not a function"))
                .at(name_span, "called here")
                .at_if_known(declared, "declared here");
            error.help(if catalogue::is_function(name) {
                "this name hides the built-in function; rename it"
            } else {
                "use it without `(...)`, or index it with `[...]`"
            })
        };
        if let Some(bound) = self.bound(name) {
            let declared = bound.clone()?.span.clone();
            return self.fail(not_a_function(Some(&declared)));
        }
        let Some(Global { span: declared, meaning }) = self.visible(name) else {
            if catalogue::is_function(name) {
                let default = default.map(|default| self.expression(default)).transpose();
                return self.builtin(function, &checked?, default?, span);
            }
            return self.fail(match catalogue::value(name, span) {
                Some(_) => not_a_function(None),
                None => self.unknown_name(name, name_span),
            });
        };
        let definition = match meaning {
            Meaning::Definition(definition) => Some(definition.clone()?),
            _ => None,
        };
        let Some((definition, parameters)) =
            definition.as_ref().and_then(|found| Some((found, found.parameters.as_ref()?)))
        else {
            return self.fail(not_a_function(Some(&declared.clone())));
        };
        if parameters.len() != arguments.len() || default.is_some() {
            let message = format!("`{name}` takes {}", count(parameters.len(), "argument"));
            let given = arguments.len() + usize::from(default.is_some());
            let error = Diagnostic::new(Code::Arguments, message)
                .at(span, format!("called with {given}"))
                .at(declared, "defined here");
            return self.fail(error);
        }
        self.instantiate(function, definition, checked?, span)
    }

    /// Its pattern is read when the file is, so it must be written out.
    fn matches(&mut self, arguments: &[Syntax], has_default: bool, span: &Span) -> Checked<Expr> {
        let pattern = arguments.iter().take(2).enumerate().find_map(|(at, it)| match &it.form {
            Form::Symbol { text, .. } => Some((at, Text::decoded(text, it.span.clone()))),
            _ => None,
        });
        let Some((at, pattern)) = pattern.filter(|it| !has_default && arguments.len() <= it.0 + 3)
        else {
            let error = Diagnostic::new(Code::Arguments, "wrong arguments for `matches`");
            return self.fail(error.at(span, "it needs a pattern in quotes").help(
                "it is written `matches('a b')`, with a board before the pattern, or a cell or directions after it",
            ));
        };
        let Some(matching) = self.matching.clone() else {
            let error =
                Diagnostic::new(Code::NotConstant, "`matches` cannot help to declare a variable");
            return self.fail(error.at(span, "no board is known yet"));
        };
        let (board, others) =
            (self.expressions(&arguments[..at]), self.expressions(&arguments[at + 1..]));
        let found = matching(self, (board?.first(), &pattern, &others?))?;
        Ok(expr::apply(Op::Alias, [&found], Type::Bool, span))
    }

    /// The body of a built-in, checked in the present frame, so that a move can take over its loops.
    pub(super) fn inlined(&mut self, body: &str, argument: &Expr, span: &Span) -> Checked<Expr> {
        let body = self.reporter.check(self.parsed.expression(body, span, Text::generated))?;
        let outer = std::mem::replace(
            &mut self.scope.names,
            vec![(Name::new("a", span), Ok(Arc::clone(argument)))],
        );
        let was_builtin = std::mem::replace(&mut self.scope.is_builtin, true);
        let checked = self.expression(&body);
        (self.scope.names, self.scope.is_builtin) = (outer, was_builtin);
        checked
    }

    /// A use of a definition that has been checked, with its body put in its place.
    pub fn written_out(&mut self, syntax: &Syntax) -> Option<Expr> {
        let (name, arguments) = match &syntax.form {
            Form::Name(name) => (name, &[][..]),
            Form::Call { function, arguments, .. } => (&function.text, &arguments[..]),
            _ => return None,
        };
        let global = self.visible(name).filter(|_| self.bound(name).is_none())?;
        let Meaning::Definition(Ok(definition)) = &global.meaning else { return None };
        let definition = Arc::clone(definition);
        let parameters = definition.parameters.iter().flatten().cloned();
        let names = parameters.zip(self.expressions(arguments).ok()?.into_iter().map(Ok)).collect();
        let outer = std::mem::replace(&mut self.scope.names, names);
        let body = self.expression(&definition.body);
        self.scope.names = outer;
        body.ok()
    }

    /// A definition is checked once for each choice of argument types.
    fn instantiate(
        &mut self,
        name: &Name,
        definition: &Definition,
        arguments: Vec<Expr>,
        span: &Span,
    ) -> Checked<Expr> {
        let signature = arguments.iter().map(|given| (given.ty.clone(), given.stage)).collect();
        let key = (name.text.clone(), signature);
        if !self.instances.contains_key(&key) {
            if let Some(first) = self.active.iter().position(|outer| outer.text == name.text) {
                return self.fail(cycle(&self.active[first..], name));
            }
            let errors = self.reporter.error_count();
            self.active.push(name.clone());
            let parameters = definition.parameters.iter().flatten().cloned();
            let function = self.body(parameters, &arguments, &definition.body, false);
            self.active.pop();
            if !arguments.is_empty() && self.active.is_empty() {
                let types: Vec<_> = arguments.iter().map(|given| given.ty.to_string()).collect();
                let label = format!("called here with {}", types.join(" and "));
                self.reporter.amend_since(errors, |error| match error.kind() {
                    Code::Type => error.at(span, &label),
                    _ => error,
                });
            }
            self.instances.insert(key.clone(), function);
        }
        Ok(call_to(self.instances[&key].clone()?, arguments, span))
    }

    fn body(
        &mut self,
        parameters: impl Iterator<Item = Name>,
        arguments: &[Expr],
        body: &Syntax,
        is_builtin: bool,
    ) -> Checked<Arc<Function>> {
        let (checked, slots) = self.in_frame(|checker| {
            checker.scope.is_builtin = is_builtin;
            for (parameter, argument) in parameters.zip(arguments) {
                let (_, local) = checker.local(argument.ty.clone(), argument.stage, &body.span);
                checker.bind(parameter, Ok(local));
            }
            checker.expression(body)
        });
        Ok(self.close(checked?, slots, !is_builtin))
    }

    /// A built-in that is written in the language itself, over arguments named `a`, `b` and so on.
    pub fn derived(&mut self, body: &str, arguments: &[&Expr], span: &Span) -> Checked<Expr> {
        let body = self.reporter.check(self.parsed.expression(body, span, Text::generated))?;
        let arguments: Vec<_> = arguments.iter().copied().cloned().collect();
        let parameters = ["a", "b", "c", "d", "e", "f"].into_iter().map(|it| Name::new(it, span));
        let function = self.body(parameters, &arguments, &body, true)?;
        Ok(call_to(function, arguments, span))
    }

    /// The same, for one that can be told later by its `name`.
    pub(super) fn named_builtin(
        &mut self,
        name: Builtin,
        body: &str,
        arguments: &[&Expr],
        span: &Span,
    ) -> Checked<Expr> {
        let call = self.derived(body, arguments, span)?;
        let Kind::Call(function, arguments) = &call.kind else { unreachable!("it is a call") };
        let named =
            Function { body: Arc::clone(&function.body), builtin: Some(name), ..**function };
        Ok(call_to(Arc::new(named), arguments.clone(), span))
    }

    /// Checks the definitions that nothing has used. Without a call, a function's arguments
    /// have no types, so only its names can be checked.
    pub fn check_unused_definitions(&mut self) {
        let used: std::collections::HashSet<_> =
            self.instances.keys().map(|k| k.0.clone()).collect();
        let unused: Vec<_> = (self.globals.iter())
            .filter(|(name, _)| !used.contains(*name))
            .filter_map(|(name, global)| match &global.meaning {
                Meaning::Definition(Ok(definition)) => {
                    Some((name.clone(), global.span.clone(), Arc::clone(definition)))
                }
                _ => None,
            })
            .collect();
        for (text, span, definition) in unused {
            match &definition.parameters {
                None => drop(self.name(&text, &span)),
                Some(parameters) => self.scoped(|checker| {
                    parameters.iter().for_each(|name| checker.bind(name.clone(), Err(Reported)));
                    checker.resolve_names(&definition.body, &Name { text, span });
                }),
            }
        }
    }

    fn resolve_names(&mut self, syntax: &Syntax, function: &Name) {
        let used = match &syntax.form {
            Form::Name(name) => Some((name, &syntax.span)),
            Form::Call { function, .. } => Some((&function.text, &function.span)),
            _ => None,
        };
        if let Some((name, span)) = used
            && self.bound(name).is_some()
        {
            let _only_to_mention_it = self.name(name, span);
        } else if let Some((name, span)) = used {
            let is_builtin = catalogue::is_function(name) || catalogue::value(name, span).is_some();
            if *name == function.text {
                let again = Name { text: name.clone(), span: span.clone() };
                self.reporter.report(cycle(std::slice::from_ref(function), &again));
            } else if !is_builtin && self.visible(name).is_none() {
                self.reporter.report(self.unknown_name(name, span));
            }
        }
        self.scoped(|checker| {
            if let Form::Comprehension { clauses, .. } | Form::MapComprehension(_, clauses) =
                &syntax.form
            {
                for name in clauses.iter().flat_map(Clause::names) {
                    checker.bind(name.clone(), Err(Reported));
                }
            }
            syntax.children().into_iter().for_each(|child| checker.resolve_names(child, function));
        });
    }

    pub(super) fn unknown_name(&self, name: &str, span: &Span) -> Diagnostic {
        if let Some(advice) = advice(name).or_else(|| python_advice(name)) {
            return unsupported(&format!("`{name}` is"), span, advice);
        }
        let error = Diagnostic::new(Code::UnknownName, format!("unknown name `{name}`"))
            .at(span, "not declared");
        let locals = self.scope.names.iter().map(|(name, _)| name.text.as_str());
        let known = (locals.chain(self.globals.keys().map(String::as_str)))
            .chain(functions().chain(VALUES).map(|it| it.name));
        if self.symbols.find(name).is_some() {
            error.help(format!("a symbol needs quotes: `'{name}'`"))
        } else if ["at", "dir"].contains(&name) {
            error.help("`at` and `dir` exist only in a move that has a `rewrite`")
        } else if let Some(meant) = closest(name, known) {
            error.help(did_you_mean(meant))
        } else {
            error.help("declare it in `[params]`, `[state]` or `[define]`, or in a `for` or `let`")
        }
    }
}

fn call_to(function: Arc<Function>, arguments: Vec<Expr>, span: &Span) -> Expr {
    let ty = function.body.ty.clone();
    expr::branch(Kind::Call(function, arguments), ty, span)
}

fn not_called(name: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(Code::Type, format!("`{name}` is a function"))
        .at(span, "used as a value")
        .help(format!("call it: `{name}(...)`"))
}

fn cycle(chain: &[Name], again: &Name) -> Diagnostic {
    let names: Vec<_> = chain.iter().chain([again]).map(|name| name.text.as_str()).collect();
    let error = Diagnostic::new(Code::Cycle, format!("`{}` is defined by itself", again.text))
        .at(&again.span, "used again here");
    (chain.iter().skip(1).take(3))
        .fold(error, |error, link| error.at(&link.span, "through this"))
        .help(format!("definitions cannot be recursive: {}", names.join(" uses ")))
}
