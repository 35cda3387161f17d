//! `[heuristics]`: expressions, pattern databases, and the greatest of several.

use indexmap::IndexMap;

use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::syntax::Name;
use crate::model::{Declared, Group, Member};
use crate::source::{Code, Diagnostic, Span, limits};
use crate::spec::{Derivation, DerivationKind, Heuristic, Node, Scalar};

impl Builder<'_> {
    pub(super) fn heuristics(&mut self) -> Checked<IndexMap<String, Declared>> {
        let (written, table) =
            (&self.document.file.heuristics, self.document.root.get("heuristics"));
        let declared: IndexMap<_, _> = all(written.iter().map(|(name, heuristic)| {
            let declared = match heuristic {
                Heuristic::Formula(formula) => {
                    let syntax = self.parse(formula, table.get(name))?;
                    Declared::Formula(self.checker.function(
                        |it| match self.document.file.maximise {
                            Some(_) => super::maximise::estimate(it, &syntax),
                            None => it.number(&syntax, "a heuristic"),
                        },
                    )?)
                }
                Heuristic::Derived(derivation) => {
                    self.derivation(derivation, table.get(name), table.key(name))?
                }
            };
            Ok((name.clone(), declared))
        }))?;
        for name in declared.keys() {
            self.check(check_parts(&declared, name, &mut Vec::new(), &mut 0))?;
        }
        Ok(declared)
    }

    fn derivation(&mut self, written: &Derivation, node: &Node, name: &Span) -> Checked<Declared> {
        let (foreign, kind): (&[_], _) = match written.kind {
            DerivationKind::Max => (&["groups", "on"], "pattern-db"),
            DerivationKind::PatternDb => (&["of"], "max"),
        };
        if let Some(key) = foreign.iter().find(|key| node.find(key).is_some()) {
            let error =
                Diagnostic::new(Code::UnknownKey, format!("`{key}` belongs to the kind `{kind}`"));
            return self.fail(
                error.at(node.key(key), "not a key of").at(&node.get("kind").span, "this kind"),
            );
        }
        if written.kind == DerivationKind::Max {
            return Ok(Declared::Max(self.parts_of_max(written, node)?, name.clone()));
        }
        let groups = written.groups.as_ref().map(|groups| {
            if groups.is_empty()
                || groups.len() > limits::GROUPS
                || groups.iter().any(Vec::is_empty)
            {
                let message = format!(
                    "a pattern database has from 1 to {} groups, none of them empty",
                    limits::GROUPS
                );
                let error = Diagnostic::new(Code::WrongValue, message)
                    .at(&node.get("groups").span, "these");
                return self.fail(error.help("leave `groups` out to have them chosen"));
            }
            all(groups.iter().enumerate().map(|(number, group)| {
                let place = node.get("groups").item(number);
                let members = group
                    .iter()
                    .enumerate()
                    .map(|(at, it)| self.member(it, &place.item(at).span, written, node));
                Ok(Group { members: all(members)?, span: place.span.clone() })
            }))
        });
        Ok(Declared::Patterns(groups.transpose()?, name.clone()))
    }

    fn parts_of_max(&mut self, written: &Derivation, node: &Node) -> Checked<Vec<Name>> {
        let Some(names) = written.of.as_ref().filter(|names| !names.is_empty()) else {
            let error = Diagnostic::new(Code::MissingKey, "`max` needs heuristics to choose from");
            return self.fail(
                error
                    .at(&node.get("of").span, "none here")
                    .help("list them, as in `of = [\"manhattan\", \"pattern-db\"]`"),
            );
        };
        let name = |(index, text): (usize, &String)| Name {
            text: text.clone(),
            span: node.get("of").item(index).span.clone(),
        };
        Ok(names.iter().enumerate().map(name).collect())
    }

    /// Whether a member is a value or an index depends on the moves, so both readings are kept.
    fn member(
        &mut self,
        written: &Scalar,
        span: &Span,
        within: &Derivation,
        node: &Node,
    ) -> Checked<Member> {
        let (text, variables) = (written.written(), &self.document.file.state);
        if let Some(variable) = variables.get_index_of(&text) {
            let slots = self.resolved(variable)?.variable.slots();
            return Ok(Member {
                variable,
                is_variable: true,
                value: None,
                slots,
                span: span.clone(),
            });
        }
        let variable = self.board_named(within.on.as_deref(), node, "groups")?;
        let owner = self.resolved(variable)?;
        let (alphabet, holder) = (owner.alphabet.clone(), owner.variable.clone());
        let value =
            alphabet.value(&text, &mut self.checker.symbols).filter(|_| !alphabet.ty.is_cell());
        let value =
            value.and_then(|value| holder.domain.encode(&value)).map(|code| (variable, code));
        let slot = text.parse().ok().and_then(|index| holder.slots().nth(index));
        if value.is_none() && slot.is_none() {
            let message =
                format!("`{text}` is neither a value nor an index of `{}`", holder.name.text);
            let error = Diagnostic::new(Code::NotAValue, message).at(span, "in this group");
            return self.fail(error.help(
                "a group lists pieces by value, cells by index from 0, or whole variables by name",
            ));
        }
        let slots = slot.map_or(0..0, |slot| slot..slot + 1);
        Ok(Member { variable, is_variable: false, value, slots, span: span.clone() })
    }
}

/// Refuses a `max` that is among its own parts, or that has too many once they are written out.
fn check_parts<'a>(
    all: &'a IndexMap<String, Declared>,
    name: &'a str,
    within: &mut Vec<&'a str>,
    count: &mut usize,
) -> Result<(), Diagnostic> {
    let Some(Declared::Max(parts, _)) = all.get(name) else { return Ok(()) };
    within.push(name);
    for Name { text, span } in parts {
        *count += 1;
        if within.contains(&text.as_str()) {
            let error = Diagnostic::new(Code::Cycle, format!("`{text}` is defined by itself"))
                .at(span, "used again here");
            return Err(
                error.help("a declared name hides the built-in one; give it a name of its own")
            );
        }
        if *count > limits::GROUPS {
            let message = format!("a `max` has a limit of {} parts", limits::GROUPS);
            return Err(Diagnostic::new(Code::Limit, message).at(span, "this goes past it"));
        }
        check_parts(all, text, within, count)?;
    }
    within.pop();
    Ok(())
}
