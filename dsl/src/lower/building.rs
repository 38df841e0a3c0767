//! Expressions that build: ops, copies, regions, named blocks and places.

use meliorate_tables::{Builder, FieldKind, Gives, Part, Results, Slot};

use super::Lowerer;
use super::reprs::{BLOCK, OP, VALUE, cast};
use super::tables::op_id;
use crate::core::{BuildSite, Builders, Code, Repr};
use crate::typed::{Build, Expr, ExprKind, Label, LocalId, OpId, Pattern, Region, Statement, Ty};

/// An argument of an op: its name in generated code, its value and its form.
type Argument = (String, Code, Repr);

impl<'m> Lowerer<'_, 'm> {
    pub(super) fn build(&mut self, build: &Build, ty: &Ty) -> Code {
        let named = build.arguments.iter().map(|(label, value)| match label {
            Label::Field(name) | Label::Discardable(name) => (name.as_str(), value),
            Label::Attributes => ("attributes", value),
        });
        let all = build
            .original
            .iter()
            .map(|op| ("original", op))
            .chain(named)
            .chain(build.results.iter().map(|types| ("types", types)));
        let mut arguments: Vec<Argument> = all.map(|(name, value)| self.argument(name, value)).collect();
        let (repr, op) = (self.repr(ty), build.ops.ops[0]);
        if build.original.is_some() {
            let builders =
                self.program.members(&build.ops).into_iter().map(|op| self.copier(op, build, &repr)).collect();
            return self.site(format!("{} with", self.program.ops[op].name), arguments, repr, Builders::Copy(builders));
        }
        let mut slots = Vec::from_iter(build.arguments.iter().map(|(label, _)| self.slot(op, label)));
        slots.extend(build.results.as_ref().map(|_| Slot::ResultTypes));
        if build.regions.is_empty() {
            return self.new_op(op, slots, arguments, 0, repr);
        }
        let (mut code, each) = (Vec::new(), build.regions.last().and_then(|last| last.each.as_ref()));
        let items = each.map(|(_, list)| {
            let (name, items, repr) = self.argument("regions", list);
            let items = self.hold("items", items, repr.clone(), &mut code);
            slots.push(Slot::MoreRegions);
            arguments.push((name, items.clone(), repr));
            items
        });
        let built = self.new_op(op, slots, arguments, build.regions.len() - usize::from(each.is_some()), OP);
        let built = self.hold("op", built, OP, &mut code);
        for (position, region) in build.regions.iter().enumerate() {
            let fill = |own: &mut Self| own.region(built.clone(), position, region, build.terminator);
            code.push(match (&region.each, &items) {
                (Some((item, _)), Some(items)) => self.for_every(item, items.clone(), fill),
                _ => fill(self),
            });
        }
        let value = if repr == Repr::Unit {
            Code::Unit
        } else {
            self.builtin(if repr == VALUE { "only_result" } else { "op_results" }, [], [built])
        };
        Code::after(code, value)
    }

    fn argument(&mut self, name: &str, value: &Expr) -> Argument {
        let value = self.without_casts(value);
        (name.into(), self.expression(value), self.repr(&value.ty))
    }

    fn slot(&self, op: OpId, label: &Label) -> Slot<'m> {
        match label {
            Label::Field(name) => self.field_slot(op, self.program.ops[op].field_index(name).unwrap_or_default()),
            Label::Discardable(name) => Slot::Discardable(self.memory.alloc_str(name)),
            Label::Attributes => Slot::Attributes,
        }
    }

    fn field_slot(&self, op: OpId, field: usize) -> Slot<'m> {
        match self.program.ops[op].fields[field].kind {
            FieldKind::Listed(Part::Successor, _) => Slot::Successors(field),
            FieldKind::Listed(..) => Slot::Operands(field),
            _ => Slot::Attribute(field),
        }
    }

    fn new_op(&mut self, op: OpId, slots: Vec<Slot<'m>>, arguments: Vec<Argument>, regions: usize, repr: Repr) -> Code {
        let definition = &self.program.ops[op];
        let results = if slots.contains(&Slot::ResultTypes) { Results::Given } else { definition.results };
        let fixed = definition.parts(Part::Region).filter(|(_, arity)| *arity == meliorate_tables::Arity::One).count();
        let (slots, order): (Vec<Slot>, Vec<usize>) = sorted(slots.into_iter().zip(0..).collect()).into_iter().unzip();
        let builder = self.builder(op, &slots, &[], (results, regions.max(fixed)), &repr);
        self.site(definition.name.clone(), arguments, repr, Builders::New(builder, order))
    }

    /// The builder that copies one kind of op. The original is the first argument.
    fn copier(&mut self, op: OpId, build: &Build, repr: &Repr) -> usize {
        let mut slots = Vec::from_iter(
            build.arguments.iter().zip(1..).map(|((label, _), source)| (self.slot(op, label), Some(source))),
        );
        let definition = &self.program.ops[op];
        let listed = definition
            .parts(Part::Operand)
            .chain(definition.parts(Part::Successor))
            .map(|(field, _)| self.field_slot(op, field));
        let kept =
            Vec::from_iter(listed.filter(|slot| slots.iter().all(|(own, _)| own != slot)).map(|slot| (slot, None)));
        let types = build.results.as_ref().map(|_| build.arguments.len() + 1);
        slots.extend(kept.into_iter().chain([(Slot::ResultTypes, types), (Slot::Original, Some(0))]));
        let (slots, sources): (Vec<Slot>, Vec<Option<usize>>) = sorted(slots).into_iter().unzip();
        self.builder(op, &slots, &sources, (Results::Given, 0), repr)
    }

    fn builder(
        &mut self,
        op: OpId,
        slots: &[Slot<'m>],
        sources: &[Option<usize>],
        (results, regions): (Results, usize),
        repr: &Repr,
    ) -> usize {
        let (definition, memory) = (&self.program.ops[op], self.memory);
        self.used.dialects.extend(definition.name.split('.').next().map(String::from));
        let guards = Vec::from_iter(
            definition.fields.iter().enumerate().filter_map(|(index, field)| Some((index, field.guard?))),
        );
        let gives = match repr {
            Repr::Unit => Gives::Nothing,
            Repr::List(_) => Gives::AllValues,
            _ if *repr == OP => Gives::TheOp,
            _ => Gives::OneValue,
        };
        let (slots, sources, guards) =
            (memory.alloc_slice_copy(slots), memory.alloc_slice_copy(sources), memory.alloc_slice_copy(&guards));
        self.used.builders.insert_full(Builder { op: op_id(op), slots, sources, guards, results, regions, gives }).0
    }

    /// A site's function has no type parameters.
    fn site(&mut self, name: String, arguments: Vec<Argument>, result: Repr, builders: Builders) -> Code {
        let concrete = |(name, code, repr): Argument| {
            if repr.is_generic() { ((name, Repr::Any), cast(code, &repr, &Repr::Any)) } else { ((name, repr), code) }
        };
        let (parameters, arguments) = arguments.into_iter().map(concrete).unzip();
        Code::Build(self.used.sites.insert_full(BuildSite { name, parameters, result, builders }).0, arguments)
    }

    /// Adds the arguments of a new block, and gives each.
    fn block_arguments(&mut self, block: &Code, region: &Region, code: &mut Vec<Code>) -> Vec<Code> {
        let argument = |(pattern, types): &(Pattern, Expr)| {
            let (given, repr) = ([block.clone(), self.expression(types)], self.repr(&pattern.ty));
            let added = self.builtin(if types.ty == Ty::Type { "add_argument" } else { "add_arguments" }, [], given);
            self.hold("argument", added, repr, code)
        };
        region.parameters.iter().map(argument).collect()
    }

    fn bind_parameters(&mut self, region: &Region, arguments: Vec<Code>, code: &mut Vec<Code>) {
        region
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|((pattern, _), value)| self.bind_or_fault(pattern, value, pattern.span, code));
    }

    /// Runs what `body` makes for each item of a list. An item that does not match is a fault.
    fn for_every(&mut self, pattern: &Pattern, list: Code, body: impl FnOnce(&mut Self) -> Code) -> Code {
        let (repr, mut code) = (self.repr(&pattern.ty), Vec::new());
        let item = self.local("item", repr);
        self.bind_or_fault(pattern, Code::Get(item), pattern.span, &mut code);
        code.push(body(self));
        Code::ForEach(item, Box::new([list, Code::after(code, Code::Unit)]))
    }

    /// Fills a region. Unless its body ends it, the op's implicit terminator yields the body's value.
    fn region(&mut self, op: Code, position: usize, region: &Region, terminator: Option<OpId>) -> Code {
        let (block, mut code) = (self.builtin("enter_region", [], [op, Code::Int(position as i64)]), Vec::new());
        let block = self.hold("block", block, BLOCK, &mut code);
        let arguments = self.block_arguments(&block, region, &mut code);
        self.bind_parameters(region, arguments, &mut code);
        let (name, body, repr) = self.argument("results", &region.body);
        let body = self.hold("yielded", body, repr.clone(), &mut code);
        if let Some(terminator) = terminator {
            let slots = Vec::from_iter(
                self.program.ops[terminator].parts(Part::Operand).take(1).map(|(field, _)| Slot::Operands(field)),
            );
            let arguments = slots.iter().map(|_| (name.clone(), body.clone(), repr.clone())).collect();
            let end = self.new_op(terminator, slots, arguments, 0, Repr::Unit);
            code.push(Code::choice(self.builtin("is_terminated", [], []).negated(), end, Code::Unit));
        }
        Code::after(code, self.builtin("leave", [], []))
    }

    /// The last block is the rest of the current one. Each new block comes right after the current, so they are made last first.
    pub(super) fn branches(&mut self, head: &[Statement], blocks: &[(LocalId, Region)]) -> Code {
        let (mut code, mut arguments, mut value) = (Vec::new(), Vec::new(), Code::Unit);
        for (name, region) in blocks.iter().rev() {
            let (block, types) = (self.variable(*name), Code::List(Repr::Plain("Type"), Vec::new()));
            code.push(Code::bind(
                block,
                self.builtin(if arguments.is_empty() { "split_block" } else { "new_block" }, [], [types]),
            ));
            arguments.push(self.block_arguments(&Code::Get(block), region, &mut code));
        }
        self.statements(head, &mut code);
        for ((name, region), arguments) in blocks.iter().zip(arguments.into_iter().rev()) {
            let ExprKind::Block(statements, last) = &region.body.kind else { continue };
            code.extend([value, self.builtin("resume", [], [Code::Get(self.frame.variables[name])])]);
            self.bind_parameters(region, arguments, &mut code);
            self.statements(statements, &mut code);
            value = last.as_ref().map_or(Code::Unit, |last| self.expression(last));
        }
        Code::after(code, value)
    }

    pub(super) fn at(&mut self, place: &Expr, body: &Expr) -> Code {
        let (value, repr, mut code) = (self.expression(place), self.repr(&place.ty), Vec::new());
        let (enter, leave) = if place.ty == Ty::Location {
            (self.builtin("enter_location", [], [value]), "leave_location")
        } else {
            let place = self.hold("place", value, repr.clone(), &mut code);
            let parts = [self.part_of(place.clone(), &repr, 0, &BLOCK), self.part_of(place, &repr, 1, &OP.optional())];
            (self.builtin("enter_place", [], parts), "leave")
        };
        code.push(enter);
        let (value, repr) = (self.expression(body), self.repr(&body.ty));
        let value = self.hold("built", value, repr, &mut code);
        code.push(self.builtin(leave, [], []));
        Code::after(code, value)
    }

    pub(super) fn declare(&mut self, name: &Expr, body: &Expr) -> Code {
        let name = self.expression(name);
        let build = Code::after(vec![self.expression(body)], self.builtin("leave", [], []));
        Code::choice(self.builtin("enter_declaration", [], [name]), build, Code::Unit)
    }
}

/// The slots of fields in the op's order, and then the others as they came.
fn sorted<T>(mut slots: Vec<(Slot, T)>) -> Vec<(Slot, T)> {
    slots.sort_by_key(|(slot, _)| match slot {
        Slot::Operands(field) | Slot::Attribute(field) | Slot::Successors(field) => *field,
        _ => usize::MAX,
    });
    slots
}
