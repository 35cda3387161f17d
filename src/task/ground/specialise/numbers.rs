//! Arithmetic. A check that the operands' bounds rule out leaves no term behind.

use super::Specialiser;
use super::sym::Sym;
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::model::cost::{OVERFLOWED_COST, Scale};
use crate::search::space::{DEAD_END, MAX_COST};
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Node, Term};

impl Specialiser<'_> {
    pub(super) fn arithmetic(&mut self, operator: Operator, a: &Sym, b: &Sym, ty: &Type) -> Sym {
        match (ty, b) {
            (Type::Float, _) => Sym::Scalar(self.floats(operator, a.term(), b.term())),
            (Type::IntOrInf, _) => self.integers_or_inf(operator, a.pair(), b.pair()),
            (Type::Extended, _) => Sym::Scalar(self.extended(operator, a.term(), b.term())),
            (Type::Cell | Type::Direction, _) => {
                let (a, b) = (a.pair(), if let &Sym::Scalar(n) = b { (n, n) } else { b.pair() });
                Sym::Cell(self.integers(operator, a.0, b.0), self.integers(operator, a.1, b.1))
            }
            _ if let Sym::Tuple(parts) = a => {
                let other = |at: usize| {
                    if let Sym::Tuple(others) = b { others[at].term() } else { b.term() }
                };
                let parts = parts
                    .iter()
                    .enumerate()
                    .map(|(at, it)| Sym::Scalar(self.integers(operator, it.term(), other(at))));
                Sym::Tuple(parts.collect())
            }
            _ => Sym::Scalar(self.integers(operator, a.term(), b.term())),
        }
    }

    pub(super) fn integers(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let op = match operator {
            Operator::Add | Operator::Subtract => return self.add_or_subtract(operator, a, b),
            Operator::Divide | Operator::FloorDivide => return self.divide(a, b, true),
            Operator::Remainder => return self.divide(a, b, false),
            Operator::ShiftLeft | Operator::ShiftRight => return self.shift(operator, a, b),
            Operator::Power => return self.power(a, b),
            Operator::Multiply => {
                let overflows = self.terms.binary(Binary::MulOverflows, a, b);
                self.raise(overflows);
                Binary::Mul
            }
            Operator::Gcd => {
                let divisor = self.terms.binary(Binary::Gcd, a, b);
                let overflows = self.is_negative(divisor);
                self.raise(overflows);
                Binary::Gcd
            }
            Operator::BitAnd => Binary::And,
            Operator::BitOr => Binary::Or,
            Operator::BitXor => Binary::Xor,
            Operator::Min => Binary::Min,
            Operator::Max => Binary::Max,
        };
        self.terms.binary(op, a, b)
    }

    fn is_negative(&mut self, number: Term) -> Term {
        self.terms.with(Binary::Less, number, 0)
    }

    fn add_or_subtract(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let is_sum = operator == Operator::Add;
        let result = self.terms.binary(if is_sum { Binary::Add } else { Binary::Sub }, a, b);
        let exact = |a, b| if is_sum { a + b } else { a - b };
        if self.terms.bounds(a).corners(self.terms.bounds(b), exact).is_none() {
            // The result has wrapped if it moved against the sign of `b`.
            let fell = if is_sum { self.terms.less(result, a) } else { self.terms.less(a, result) };
            let should_fall = self.is_negative(b);
            let wrapped = self.terms.binary(Binary::Xor, fell, should_fall);
            self.raise(wrapped);
        }
        result
    }

    /// Python's floored quotient, or its remainder.
    fn divide(&mut self, a: Term, b: Term, wants_quotient: bool) -> Term {
        let by_zero = self.terms.with(Binary::Eq, b, 0);
        let (is_least, by_minus_one) =
            (self.terms.with(Binary::Eq, a, i64::MIN), self.terms.with(Binary::Eq, b, -1));
        let overflows = self.terms.and(is_least, by_minus_one);
        let would_trap = self.terms.or(by_zero, overflows);
        self.raise(if wants_quotient { would_trap } else { by_zero });
        let b = match self.terms.bounds(b).low {
            0 => self.terms.with(Binary::Max, b, 1),
            _ => self.terms.select(would_trap, Term::ONE, b),
        };
        let rest = self.terms.binary(Binary::Remainder, a, b);
        let (rest_is_negative, b_is_negative) = (self.is_negative(rest), self.is_negative(b));
        let rest_is_positive = self.terms.less(Term::ZERO, rest);
        let signs_differ = self.terms.select(b_is_negative, rest_is_positive, rest_is_negative);
        if wants_quotient {
            let quotient = self.terms.binary(Binary::Quotient, a, b);
            return self.terms.binary(Binary::Sub, quotient, signs_differ);
        }
        let correction = self.terms.select(signs_differ, b, Term::ZERO);
        let rest = self.terms.add(rest, correction);
        match self.terms.bounds(b) {
            Bounds { low: 1.., high } => self.terms.clamp(rest, high as u64),
            _ => rest,
        }
    }

    fn shift(&mut self, operator: Operator, a: Term, count: Term) -> Term {
        let is_negative = self.is_negative(count);
        self.raise(is_negative);
        let bounded = self.terms.clamp(count, 64);
        if operator == Operator::ShiftRight {
            return self.terms.binary(Binary::Shr, a, bounded);
        }
        let result = self.terms.binary(Binary::Shl, a, bounded);
        let (is_short, is_zero) =
            (self.terms.with(Binary::Less, count, 64), self.terms.with(Binary::Eq, a, 0));
        let keeps_bits =
            match self.terms.bounds(a).corners(self.terms.bounds(bounded), |a, b| a << b) {
                Some(_) => Term::TRUE,
                None => {
                    let restored = self.terms.binary(Binary::Shr, result, bounded);
                    self.terms.equal(restored, a)
                }
            };
        let fits = self.terms.select(is_short, keeps_bits, is_zero);
        self.require(fits);
        result
    }

    fn power(&mut self, base: Term, exponent: Term) -> Term {
        match (self.terms.constant(base), self.terms.constant(exponent)) {
            (Some(2), _) => self.shift(Operator::ShiftLeft, Term::ONE, exponent),
            (_, Some(times @ 0..=4)) => (0..times)
                .fold(Term::ONE, |product, _| self.integers(Operator::Multiply, product, base)),
            _ => {
                let fails = self.terms.binary(Binary::PowerFails, base, exponent);
                self.raise(fails);
                self.terms.binary(Binary::Power, base, exponent)
            }
        }
    }

    fn floats(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let takes_b = match operator {
            Operator::Min => self.terms.less(b, a),
            Operator::Max => self.terms.less(a, b),
            _ => {
                if operator == Operator::Divide {
                    let zero = self.terms.float(0.0);
                    let by_zero = self.terms.equal(b, zero);
                    self.raise(by_zero);
                }
                let result = self.terms.binary(Binary::Float(operator), a, b);
                return self.require_number(result);
            }
        };
        self.terms.select(takes_b, b, a)
    }

    pub(super) fn require_number(&mut self, float: Term) -> Term {
        let is_number = self.terms.equal(float, float);
        self.require(is_number);
        float
    }

    fn integers_or_inf(
        &mut self,
        operator: Operator,
        (a, a_is_inf): (Term, Term),
        (b, b_is_inf): (Term, Term),
    ) -> Sym {
        let either_is_inf = self.terms.or(a_is_inf, b_is_inf);
        let both_are_finite = self.terms.not(either_is_inf);
        let result = self.guarded(both_are_finite, |this| this.integers(operator, a, b));
        let other = self.terms.select(a_is_inf, b, a);
        let both_are_inf = self.terms.and(a_is_inf, b_is_inf);
        match operator {
            Operator::Min => {
                Sym::OrInf(self.terms.select(either_is_inf, other, result), both_are_inf)
            }
            Operator::Multiply | Operator::FloorDivide => {
                // The finite side decides. Where it is zero, so is the product of the integers.
                let other = match (a_is_inf, b_is_inf) {
                    (Term::FALSE, _) => a,
                    (_, Term::FALSE) => b,
                    _ => self.terms.select(both_are_inf, Term::ONE, other),
                };
                let is_bad = self.terms.with(
                    Binary::Less,
                    other,
                    (operator == Operator::FloorDivide).into(),
                );
                let is_bad = self.terms.and(either_is_inf, is_bad);
                self.raise(is_bad);
                let is_zero = self.terms.with(Binary::Eq, other, 0);
                Sym::OrInf(result, self.terms.select(is_zero, Term::FALSE, either_is_inf))
            }
            _ => Sym::OrInf(result, either_is_inf),
        }
    }

    fn is_infinite(&mut self, extended: Term) -> Term {
        let [low, high] =
            [i64::MIN, i64::MAX].map(|end| self.terms.with(Binary::Eq, extended, end));
        self.terms.or(low, high)
    }

    /// Where an operand is infinite, floats know the result.
    fn extended(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        if matches!(operator, Operator::Min | Operator::Max) {
            return self.integers(operator, a, b);
        }
        let [a_is_inf, b_is_inf] = [a, b].map(|it| self.is_infinite(it));
        let either_is_inf = self.terms.or(a_is_inf, b_is_inf);
        let both_are_finite = self.terms.not(either_is_inf);
        let exact = self.guarded(both_are_finite, |this| {
            let result = this.integers(operator, a, b);
            let overflows = this.is_infinite(result);
            this.raise(overflows);
            result
        });
        let rough = self.guarded(either_is_inf, |this| {
            let [a, b] = [a, b]
                .map(|it| this.convert(&Sym::Scalar(it), &Type::Extended, &Type::Float).term());
            let result = this.floats(operator, a, b);
            this.terms.unary(Unary::ToInt, result)
        });
        self.terms.select(either_is_inf, rough, exact)
    }

    /// The twin of `numbers::truncate`.
    pub(super) fn truncate(&mut self, float: Term) -> Term {
        let (size, most) =
            (self.terms.unary(Unary::FloatAbs, float), self.terms.float(i64::MAX as f64));
        let fits = self.terms.less(size, most);
        self.require(fits);
        self.terms.unary(Unary::ToInt, float)
    }

    /// The twin of `numbers::rounding_error`.
    pub(super) fn rounding_error(&mut self, number: &Sym, ty: &Type) -> Term {
        const EXACT: Bounds = Bounds { low: -(1 << 53), high: 1 << 53 };
        let (number, is_inf) = number.pair();
        if self.terms.bounds(number).is_within(EXACT) {
            return Term::ZERO;
        }
        let is_inf = if *ty == Type::Extended { self.is_infinite(number) } else { is_inf };
        let (float, most) =
            (self.terms.unary(Unary::ToFloat, number), self.terms.float(i64::MAX as f64));
        // The float 2**63 comes back as one less.
        let (back, is_cut) = (self.terms.unary(Unary::ToInt, float), self.terms.equal(float, most));
        let error = self.terms.binary(Binary::Sub, number, back);
        let error = self.terms.binary(Binary::Sub, error, is_cut);
        self.terms.select(is_inf, Term::ZERO, error)
    }

    pub(super) fn convert(&mut self, number: &Sym, from: &Type, to: &Type) -> Sym {
        let (finite, is_inf) = number.pair();
        let is_inf = if *from == Type::Extended { self.is_infinite(finite) } else { is_inf };
        match to {
            _ if from == to => number.clone(),
            Type::Extended => {
                let overflows = self.is_infinite(finite);
                let overflows = self.terms.select(is_inf, Term::FALSE, overflows);
                self.raise(overflows);
                let inf = self.terms.int(i64::MAX);
                Sym::Scalar(self.terms.select(is_inf, inf, finite))
            }
            Type::Float if *from == Type::Extended => {
                let float = self.terms.unary(Unary::ToFloat, finite);
                let infinite = self.float_with(Operator::Multiply, float, f64::INFINITY);
                Sym::Scalar(self.terms.select(is_inf, infinite, float))
            }
            Type::IntOrInf => Sym::OrInf(finite, is_inf),
            Type::Float if self.terms.facts(finite).is_float => Sym::Scalar(finite),
            Type::Float => {
                let (inf, float) =
                    (self.terms.float(f64::INFINITY), self.terms.unary(Unary::ToFloat, finite));
                Sym::Scalar(self.terms.select(is_inf, inf, float))
            }
            _ => {
                self.raise(is_inf);
                Sym::Scalar(finite)
            }
        }
    }

    pub(super) fn negate(&mut self, value: &Sym, ty: &Type) -> Sym {
        if *ty == Type::Float {
            return Sym::Scalar(self.terms.unary(Unary::FloatNegate, value.term()));
        }
        let zero = self.anything(ty);
        self.arithmetic(Operator::Subtract, &zero, value, ty)
    }

    pub(super) fn absolute(&mut self, number: Term) -> Term {
        if self.terms.facts(number).is_float {
            return self.terms.unary(Unary::FloatAbs, number);
        }
        let overflows = self.terms.with(Binary::Eq, number, i64::MIN);
        self.raise(overflows);
        self.magnitude(number)
    }

    /// `abs`, except that the least integer stays as it is.
    pub(super) fn magnitude(&mut self, number: Term) -> Term {
        match self.terms.node(number) {
            _ if self.terms.bounds(number).low >= 0 => number,
            Node::Binary(Binary::Sub, a, b) => self.terms.binary(Binary::Distance, a, b),
            _ => self.terms.with(Binary::Distance, number, 0),
        }
    }

    pub(super) fn equal(&mut self, a: &Sym, b: &Sym) -> Term {
        if let (Sym::Tuple(a), Sym::Tuple(b)) = (a, b) {
            return a.iter().zip(b.iter()).rfold(Term::TRUE, |rest, (a, b)| {
                let first = self.equal(a, b);
                self.terms.and(first, rest)
            });
        }
        let (first, second) =
            (self.terms.equal(a.pair().0, b.pair().0), self.terms.equal(a.pair().1, b.pair().1));
        let first =
            if let Sym::OrInf(_, is_inf) = *a { self.terms.or(is_inf, first) } else { first };
        self.terms.and(first, second)
    }

    /// `a < b`, for any type but a collection.
    pub(super) fn is_before(&mut self, a: &Sym, b: &Sym, ty: &Type) -> Term {
        match (a, b, ty) {
            (&Sym::Cell(row, col), &Sym::Cell(other_row, other_col), _) => {
                let (is_level, is_left) =
                    (self.terms.equal(row, other_row), self.terms.less(col, other_col));
                let is_above = self.terms.less(row, other_row);
                self.terms.select(is_level, is_left, is_above)
            }
            (Sym::Tuple(a), Sym::Tuple(b), Type::Tuple(types)) => {
                (0..types.len()).rfold(Term::FALSE, |rest, at| {
                    let (is_tied, is_before) =
                        (self.equal(&a[at], &b[at]), self.is_before(&a[at], &b[at], &types[at]));
                    self.terms.select(is_tied, rest, is_before)
                })
            }
            (_, _, Type::Symbol) => {
                let ranks = self.model.symbols.ranks();
                self.spend(ranks.len() / 4);
                let [a, b] = [a, b].map(|symbol| self.terms.tabulated(&ranks, symbol.term()));
                self.terms.less(a, b)
            }
            _ => self.less(a, b),
        }
    }

    pub(super) fn less(&mut self, a: &Sym, b: &Sym) -> Term {
        let ((a, a_is_inf), (b, b_is_inf)) = (a.pair(), b.pair());
        let is_less = self.terms.less(a, b);
        let is_less = self.terms.or(b_is_inf, is_less);
        self.terms.select(a_is_inf, Term::FALSE, is_less)
    }

    /// The twin of [`Scale::cost`].
    pub(super) fn cost_units(&mut self, cost: Term) -> Term {
        let scale = self.model.scale;
        let is_float = self.terms.facts(cost).is_float;
        let zero = if is_float { self.terms.float(0.0) } else { Term::ZERO };
        let is_negative = self.terms.less(cost, zero);
        self.raise(is_negative);
        if !is_float {
            let cost = self.between_zero_and(cost, scale.whole_cap());
            return self.terms.with(Binary::Mul, cost, scale.unit() as i64);
        }
        let units = self.float_with(Operator::Multiply, cost, scale.unit() as f64);
        let units = self.terms.unary(Unary::Nearest, units);
        let units = self.terms.unary(Unary::ToInt, units);
        self.between_zero_and(units, OVERFLOWED_COST)
    }

    /// The twin of [`Scale::estimate`].
    pub(super) fn estimate_units(&mut self, estimate: &Sym) -> Term {
        let (mut units, mut is_inf) = estimate.pair();
        if self.terms.facts(units).is_float || self.model.scale != Scale::Whole {
            let (factor, offset) = self.model.scale.estimate_factor_and_offset();
            let float = self.convert(estimate, &Type::IntOrInf, &Type::Float).term();
            let inf = self.terms.float(f64::INFINITY);
            is_inf = self.terms.equal(float, inf);
            let scaled = self.float_with(Operator::Multiply, float, factor);
            let lowered = self.float_with(Operator::Subtract, scaled, offset);
            let rounded = self.terms.unary(Unary::Ceil, lowered);
            units = self.terms.unary(Unary::ToInt, rounded);
        }
        let (units, dead_end) =
            (self.between_zero_and(units, MAX_COST), self.terms.int(DEAD_END as i64));
        self.terms.select(is_inf, dead_end, units)
    }

    fn float_with(&mut self, operator: Operator, a: Term, b: f64) -> Term {
        let b = self.terms.float(b);
        self.terms.binary(Binary::Float(operator), a, b)
    }

    fn between_zero_and(&mut self, number: Term, most: u64) -> Term {
        let raised = self.terms.with(Binary::Max, number, 0);
        self.terms.with(Binary::Min, raised, most as i64)
    }
}
