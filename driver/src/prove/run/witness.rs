//! A counterexample, in words and as a program.

use std::fmt::Write;
use std::io;

use meliorate_dsl::typed::enum_id;
use meliorate_tables::{self as tables, Codec, Part};
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::graph::{NodeId, Shape, ValueId};
use super::{Claim, Failure, Run, Scalar, Val};
use crate::prove::logic::{Answer, Format, Model, Operator, Solver, Sort, Term, power};

pub struct Witness {
    /// What goes wrong.
    pub headline: String,
    /// The inputs, both sides and both results.
    pub listing: String,
    /// The matched ops as a function, and a `main` that prints what it gives for the inputs.
    pub program: String,
}

struct Writer<'a, 'p> {
    run: &'a Run<'p>,
    model: Model,
    /// The bits of each float.
    bits: FxHashMap<Term, Term>,
    names: FxHashMap<ValueId, String>,
    listing: String,
    inputs: Vec<ValueId>,
    body: String,
}

impl Run<'_> {
    /// The counterexample in a formula that fixes all variables. One without poison and flags is preferred.
    pub fn witness(&mut self, claim: &Claim, mut formula: Term, solver: &mut Solver) -> io::Result<Option<Witness>> {
        let mut plain = claim.breach;
        for variable in self.terms.variables.clone() {
            if matches!(self.terms.sort(variable), Sort::Bool) {
                let plainer = self.terms.unless(plain, variable);
                if let Answer::Yes(found) = solver.decide(&mut self.terms, plainer, 0, false)? {
                    (plain, formula) = (plainer, found);
                }
            }
        }
        let held = self.graph.values.iter().filter_map(|value| value.held).flat_map(|held| [held.term, held.poison]);
        let fields = self.graph.nodes.iter().flat_map(|node| node.fields.iter().flatten());
        let fields =
            fields.flat_map(
                |field| if let Val::Flags(flags) = field { flags.to_vec() } else { Vec::from_iter(field.term()) },
            );
        let mut wanted = Vec::from_iter(held.chain(fields).chain(self.graph.attributes.iter().filter_map(|own| own.1)));
        let mut bits = FxHashMap::default();
        for term in &mut wanted {
            if matches!(self.terms.sort(*term), Sort::Float(_)) {
                *term = *bits.entry(*term).or_insert(self.terms.apply(Operator::Bits, &[*term]));
            }
        }
        let Answer::Yes(model) = solver.values(&self.terms, formula, &wanted, solver.patience)? else {
            return Ok(None);
        };
        let (names, listing, inputs, body) = Default::default();
        Ok(Some(Writer { run: self, model, bits, names, listing, inputs, body }.write(claim.failure)))
    }
}

fn float_value(bits: &BigInt, Format { exponent, precision }: Format) -> f64 {
    let (bits, top) = (bits.to_u64().unwrap_or_default(), (1 << exponent) - 1);
    let (fraction, biased) = (bits & ((1 << (precision - 1)) - 1), bits >> (precision - 1) & top);
    let size = match biased {
        _ if exponent + precision == 64 => return f64::from_bits(bits),
        _ if biased == top => {
            if fraction == 0 {
                f64::INFINITY
            } else {
                f64::NAN
            }
        }
        _ => {
            let scale = biased.max(1) as i32 - (top >> 1) as i32 - (precision as i32 - 1);
            (fraction + (u64::from(biased > 0) << (precision - 1))) as f64 * 2f64.powi(scale)
        }
    };
    if bits >> (exponent + precision - 1) == 1 { -size } else { size }
}

impl Writer<'_, '_> {
    fn write(mut self, failure: Failure) -> Witness {
        let run = self.run;
        self.op(0);
        let (inputs, body) = (self.inputs.clone(), self.body.clone());
        let built = Vec::from_iter((0..run.graph.nodes.len()).filter(|&node| run.graph.nodes[node].is_built));
        if !built.is_empty() {
            self.listing += "\n";
            built.into_iter().for_each(|node| self.op(node));
        }
        let what = match failure {
            Failure::Fault(what) | Failure::Outside(what) => what,
            Failure::Undefined => "the new ops have undefined behaviour, and the old ones do not",
            Failure::Poison(..) => "the new result is poison, and the old one is not",
            Failure::Differs(..) => "the results differ",
            Failure::Unspecified => "the new ops may give other results, and the old ones may not",
        };
        let results = run.listed(0, Part::Result);
        let (before, after) = match failure {
            Failure::Poison(old, new) | Failure::Differs(old, new) => (self.shown(old), self.shown(new)),
            _ => {
                let after = if let Failure::Fault(_) = failure {
                    "a fault"
                } else if let Failure::Undefined = failure {
                    "undefined"
                } else {
                    "unspecified"
                };
                (Vec::from_iter(results.iter().map(|&result| self.shown(result))).join(", "), after.into())
            }
        };
        _ = write!(self.listing, "\n    before: {before}\n    after:  {after}\n");

        let each = |values: &[ValueId], text: &dyn Fn(ValueId) -> String| {
            Vec::from_iter(values.iter().map(|&own| text(own))).join(", ")
        };
        let (name, ty) = (|value: ValueId| self.names[&value].clone(), |value: ValueId| self.ty(value));
        let (result_names, result_types) = (each(&results, &name), each(&results, &ty));
        let parameters = each(&inputs, &|input| format!("{}: {}", name(input), ty(input)));
        let mut program = format!("func.func @matched({parameters}) -> ({result_types}) {{\n{body}");
        _ = write!(program, "  return {result_names} : {result_types}\n}}\n\nfunc.func @main() {{\n");
        inputs.iter().for_each(|&input| program += &self.constant(input));
        let (arguments, types) = (each(&inputs, &name), each(&inputs, &ty));
        _ = writeln!(program, "  {result_names} = call @matched({arguments}) : ({types}) -> ({result_types})");
        results.iter().for_each(|&result| _ = writeln!(program, "  vector.print {} : {}", name(result), ty(result)));
        Witness { headline: what.into(), listing: self.listing, program: program + "  return\n}\n" }
    }

    fn number(&self, term: Term) -> BigInt {
        self.model.get(self.bits.get(&term).unwrap_or(&term)).cloned().unwrap_or_default()
    }

    fn scalar(&self, value: ValueId) -> Scalar {
        self.run.types.known(self.run.type_of(value)).unwrap_or(Scalar::Int(1))
    }

    fn ty(&self, value: ValueId) -> String {
        self.scalar(value).to_string()
    }

    /// A number as MLIR reads it.
    fn literal(&self, term: Option<Term>, scalar: Scalar) -> String {
        let number = term.map(|term| self.number(term)).unwrap_or_default();
        match scalar {
            Scalar::Float(format) => {
                format!("{number:#0digits$X} : {scalar}", digits = format.width() as usize / 4 + 2)
            }
            Scalar::Int(1) => (!number.is_zero()).to_string(),
            _ => format!("{number} : {scalar}"),
        }
    }

    fn is_poison(&self, value: ValueId) -> bool {
        let own = &self.run.graph.values[value];
        matches!(own.shape, Shape::Constant(None)) || own.held.is_some_and(|held| !self.number(held.poison).is_zero())
    }

    fn term(&self, value: ValueId) -> Option<Term> {
        let own = &self.run.graph.values[value];
        let Shape::Constant(Some(attribute)) = own.shape else { return own.held.map(|held| held.term) };
        self.run.graph.attributes[attribute].1
    }

    fn shown(&self, value: ValueId) -> String {
        let (term, scalar) = (self.term(value), self.scalar(value));
        match (scalar, term.map(|term| self.number(term)).unwrap_or_default()) {
            _ if self.is_poison(value) => format!("poison : {scalar}"),
            (Scalar::Float(format), bits) => format!("{:?} : {scalar}", float_value(&bits, format)),
            (Scalar::Int(width @ 2..), number) if number < BigInt::ZERO => {
                format!("{number} : {scalar} (unsigned {})", &number + power(width))
            }
            _ => self.literal(term, scalar),
        }
    }

    fn constant(&self, value: ValueId) -> String {
        let (name, scalar) = (&self.names[&value], self.scalar(value));
        match self.is_poison(value) {
            true => format!("  {name} = ub.poison : {scalar}\n"),
            false => format!("  {name} = arith.constant {}\n", self.literal(self.term(value), scalar)),
        }
    }

    fn new_name(&mut self, value: ValueId) -> String {
        let own = self.run.graph.values[value].name.as_ref().map(|name| format!("%{name}"));
        let name = own.filter(|own| self.names.values().all(|name| name != own));
        let name = name.unwrap_or_else(|| format!("%{}", self.names.len()));
        self.names.insert(value, name.clone());
        name
    }

    fn operand(&mut self, value: ValueId) -> String {
        if !self.names.contains_key(&value) {
            if let Shape::Result(node) = self.run.graph.values[value].shape {
                self.op(node);
            } else {
                let (name, is_input) = (self.new_name(value), self.run.is_input(value));
                self.listing +=
                    &format!("    {name} = {}{}\n", if is_input { "" } else { "constant " }, self.shown(value));
                if is_input { self.inputs.push(value) } else { self.body += &self.constant(value) }
            }
        }
        self.names[&value].clone()
    }

    fn op(&mut self, node: NodeId) {
        let (run, definition) = (self.run, self.run.definition(node));
        let (operands, results) = (run.listed(node, Part::Operand), run.listed(node, Part::Result));
        if results.iter().any(|result| self.names.contains_key(result) || run.graph.values[*result].held.is_none()) {
            return;
        }
        let names = Vec::from_iter(operands.iter().map(|&operand| self.operand(operand)));
        let defined = Vec::from_iter(results.iter().map(|&result| self.new_name(result))).join(", ");
        let attributes = definition.fields.iter().zip(&run.graph.nodes[node].fields).filter_map(|(field, value)| {
            let (short, whole) = self.attribute(field.kind.attribute()?.0, value.as_ref()?)?;
            Some((format!("{} = {short}", field.name), format!("{} = {whole}", field.name)))
        });
        let (short, whole): (Vec<String>, Vec<String>) = attributes.unzip();
        let values = Vec::from_iter(results.iter().map(|&result| self.shown(result))).join(", ");
        _ = writeln!(
            self.listing,
            "    {defined} = {}({}) = {values}",
            definition.name,
            [names.clone(), short].concat().join(", ")
        );
        let [from, to] = [operands, results].map(|all| Vec::from_iter(all.iter().map(|&own| self.ty(own))).join(", "));
        let properties = if whole.is_empty() { String::new() } else { format!(" <{{{}}}>", whole.join(", ")) };
        _ = writeln!(
            self.body,
            "  {defined} = {:?}({}){properties} : ({from}) -> ({to})",
            definition.name,
            names.join(", ")
        );
    }

    /// An attribute as a rule writes it, and as MLIR does. Flags that are not set are left out.
    fn attribute(&self, codec: Codec, value: &Val) -> Option<(String, String)> {
        let typed = |number: BigInt, scalar: tables::Scalar| match scalar {
            tables::Scalar::I(width) => format!("{number} : i{width}"),
            tables::Scalar::Si(width) => format!("{number} : si{width}"),
            tables::Scalar::Ui(width) => format!("{number} : ui{width}"),
            _ => format!("{number} : index"),
        };
        let is_set = |term: Term| !self.number(term).is_zero();
        let (number, is_flags) = match (value, codec) {
            (&Val::Bool(truth), Codec::UnitAttr) => return is_set(truth).then(|| ("true".into(), "unit".into())),
            (&Val::Bool(truth), _) => return Some((is_set(truth).to_string(), is_set(truth).to_string())),
            (&Val::Int(own), Codec::IntAttr(scalar)) => {
                return Some((self.number(own).to_string(), typed(self.number(own), scalar)));
            }
            (&Val::Attr(attribute), _) => {
                let (ty, term) = self.run.graph.attributes[attribute];
                let literal = self.literal(term, self.run.types.known(ty)?);
                return Some((literal.clone(), literal));
            }
            (&Val::Case(number), _) => (number, false),
            (Val::Flags(flags), _) => {
                ((0..).zip(flags.iter()).map(|(bit, &flag)| i64::from(is_set(flag)) << bit).sum(), true)
            }
            _ => return None,
        };
        let (Codec::IntEnum(index, _) | Codec::TextEnum(index)) = codec else { return None };
        let own = &self.run.setting.program.enums[enum_id(index)];
        let holds =
            |value: i64| if is_flags { value.count_ones() == 1 && number & value != 0 } else { value == number };
        let cases = Vec::from_iter(own.cases.iter().filter(|case| holds(case.value)));
        let short = Vec::from_iter(cases.iter().map(|case| format!(".{}", case.name))).join(" | ");
        let texts =
            Vec::from_iter(cases.iter().map(|case| case.text.as_str())).join(own.separator.as_deref().unwrap_or(""));
        let whole = match codec {
            Codec::IntEnum(_, scalar) => typed(number.into(), scalar),
            _ => format!("{}{texts}{}", own.spelling.0, own.spelling.1),
        };
        (!cases.is_empty()).then_some((short, whole))
    }
}
