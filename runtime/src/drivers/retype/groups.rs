//! Finds the values that must share a type, and what keeps a group from changing.

use meliorate_tables::RuleId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::eval::Cx;
use crate::mlir::{Attr, Block, Op, Severity, Symbols, Trait, Type, Value, for_each_nested};
use crate::value::Done;
use crate::value::keys::Keyed;

/// Something that has a type which the type rules change.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Member {
    Value(Value),
    /// An input of a function, or a result, counted on from the inputs.
    Signature(Op, usize),
    /// A symbol, such as a global, that holds the type in an attribute.
    Symbol(Op),
}

pub type Id = usize;
type Ids = SmallVec<[Id; 4]>;

pub struct Node {
    pub member: Member,
    pub ty: Type,
    /// Whether what defines it can give it the new type.
    pub is_produced: bool,
}

/// The groups within one op. They reach into others through signatures and symbols.
#[derive(Default)]
pub struct Found {
    pub nodes: Vec<Node>,
    /// Nodes that are in one group.
    pub links: Vec<[Id; 2]>,
    pub obstacles: Vec<(Id, Op)>,
    /// The ops that a rule covers, outer ones first, each with the members that it touches.
    pub covered: Vec<(Op, RuleId, Ids)>,
    /// As the selector's, which has seen all the ops.
    pub layouts_vary: bool,
}

pub struct Planner {
    found: Found,
    ids: FxHashMap<Member, Id>,
    /// The operands that are passed on, by their op and position.
    forwarded: FxHashSet<(Op, usize)>,
    symbols: Symbols,
    naming: Keyed<bool>,
}

impl Planner {
    pub fn new() -> Planner {
        let (found, ids, forwarded, naming) = Default::default();
        Planner { found, ids, forwarded, symbols: Symbols::new(), naming }
    }

    pub fn plan(&mut self, cx: &mut Cx, top: Op, with_top: bool) -> Done<Found> {
        let mut ops = Vec::with_capacity(64);
        let mut add = |op: Op, _| {
            cx.selector.treatment(op);
            ops.push(op);
        };
        if with_top {
            add(top, 0);
        }
        for_each_nested(top, &mut add);
        (self.ids, self.forwarded) = Default::default();
        cx.only_matches = true;
        let outcome = ops.into_iter().try_for_each(|op| {
            op.prefetch_followers();
            cx.begin(op);
            self.add_op(cx, op)
        });
        cx.only_matches = false;
        outcome.map(|()| Found { layouts_vary: cx.selector.layouts_vary, ..std::mem::take(&mut self.found) })
    }

    fn node(&mut self, cx: &mut Cx, member: Member, ty: Type) -> Done<Option<Id>> {
        if !cx.changes(ty)? {
            return Ok(None);
        }
        Ok(Some(*self.ids.entry(member).or_insert_with(|| {
            self.found.nodes.push(Node { member, ty, is_produced: false });
            self.found.nodes.len() - 1
        })))
    }

    fn value(&mut self, cx: &mut Cx, value: Value) -> Done<Option<Id>> {
        self.node(cx, Member::Value(value), value.ty())
    }

    fn values(&mut self, cx: &mut Cx, values: impl IntoIterator<Item = Value>) -> Done<Ids> {
        let mut ids = Ids::new();
        for value in values {
            self.value(cx, value)?.inspect(|&id| ids.push(id));
        }
        Ok(ids)
    }

    /// A node, or none, for each input and result of a function, and the number of inputs.
    fn signature(&mut self, cx: &mut Cx, function: Op) -> Done<Option<(Vec<Option<Id>>, usize)>> {
        let signature = cx.rewriter.has(function, Trait::Function).then(|| function.signature()).flatten();
        let Some((inputs, results)) = signature.and_then(Type::function_parts) else { return Ok(None) };
        let nodes = inputs
            .iter()
            .chain(&results)
            .enumerate()
            .map(|(position, &ty)| self.node(cx, Member::Signature(function, position), ty));
        Ok(Some((nodes.collect::<Done<_>>()?, inputs.len())))
    }

    /// The node of a symbol that is no function.
    fn held(&mut self, cx: &mut Cx, op: Op) -> Done<Option<Id>> {
        let types = op.attributes().into_iter().filter_map(|attribute| attribute.held_type());
        types.map(|ty| self.node(cx, Member::Symbol(op), ty)).find_map(Result::transpose).transpose()
    }

    fn unite(&mut self, ids: &[Id]) {
        self.found.links.extend(ids.windows(2).map(|pair| [pair[0], pair[1]]));
    }

    /// Two things that have one type. If they do not, `op` allows what this does not understand.
    fn pair(&mut self, first: Option<Id>, second: Option<Id>, op: Op) {
        match (first, second) {
            (Some(first), Some(second)) if self.found.nodes[first].ty == self.found.nodes[second].ty => {
                self.unite(&[first, second])
            }
            _ => self.block(first.into_iter().chain(second), op),
        }
    }

    fn block(&mut self, ids: impl IntoIterator<Item = Id>, op: Op) {
        self.found.obstacles.extend(ids.into_iter().map(|id| (id, op)));
    }

    fn produce(&mut self, ids: impl IntoIterator<Item = Id>) {
        ids.into_iter().for_each(|id| self.found.nodes[id].is_produced = true);
    }

    fn pass_on(&mut self, cx: &mut Cx, (user, position): (Op, usize), target: Option<Id>) -> Done {
        let source = user.operand(position).map_or(Ok(None), |operand| self.value(cx, operand))?;
        self.forwarded.extend(source.map(|_| (user, position)));
        self.pair(source, target, user);
        Ok(())
    }

    fn add_op(&mut self, cx: &mut Cx, op: Op) -> Done {
        let mut defined = self.values(cx, op.results())?;
        if op.region_count() > 0 {
            defined
                .extend(self.values(cx, op.regions().filter_map(|region| region.first()).flat_map(Block::arguments))?);
            for block in op.regions().flat_map(|region| region.blocks().skip(1)) {
                let arguments = self.values(cx, block.arguments())?;
                self.produce(arguments);
            }
        }
        let is_symbol =
            op.result_count() == 0 && op.parent().is_some_and(|parent| cx.rewriter.has(parent, Trait::SymbolTable));
        if !self.add_function(cx, op)? && is_symbol {
            defined.extend(self.held(cx, op)?);
        }
        if cx.rewriter.has(op, Trait::Call) || self.may_name_symbols(cx, op) {
            self.add_references(cx, op)?;
        }
        self.add_flows(cx, op)?;

        let (mut touched, mut open) = (Ids::from_slice(&defined), Ids::from_slice(&defined));
        open.retain(|id| !self.found.nodes[*id].is_produced);
        for (position, operand) in op.operands().enumerate() {
            let Some(id) = self.value(cx, operand)? else { continue };
            touched.push(id);
            if !self.forwarded.contains(&(op, position)) {
                open.push(id);
            }
        }
        if cx.setup.settings.remarks {
            self.remark_on_types(cx, op)?;
        }
        if open.is_empty() {
            return Ok(());
        }
        match self.covering_rule(cx, op)? {
            Some(rule) => {
                self.produce(defined);
                self.found.covered.push((op, rule, touched));
            }
            None => self.block(open, op),
        }
        Ok(())
    }

    fn covering_rule(&mut self, cx: &mut Cx, op: Op) -> Done<Option<RuleId>> {
        let treatment = cx.selector.treatment(op);
        if cx.try_rules(op, treatment)?.is_none() {
            return Ok(None);
        }
        let rule = cx.rule;
        if !cx.setup.tables.rules[rule].keeps && op.region_count() > 0 {
            // A copy of a region would not have the changes that are planned for the ops in it.
            let mut values = Vec::new();
            for_each_nested(op, &mut |inner, _| values.extend(inner.operands().chain(inner.results())));
            if !self.values(cx, values.into_iter().chain(op.blocks().flat_map(Block::arguments)))?.is_empty() {
                return Ok(None);
            }
        }
        for tied in std::mem::take(&mut cx.converter.ties) {
            let tied = self.values(cx, tied)?;
            self.unite(&tied);
        }
        Ok(Some(rule))
    }

    fn add_function(&mut self, cx: &mut Cx, op: Op) -> Done<bool> {
        let Some((slots, _)) = self.signature(cx, op)? else { return Ok(false) };
        self.produce(slots.iter().flatten().copied());
        for (argument, slot) in op.blocks().take(1).flat_map(Block::arguments).zip(slots) {
            let argument = self.value(cx, argument)?;
            self.produce(argument);
            self.pair(argument, slot, op);
        }
        Ok(true)
    }

    /// MLIR is slow to list an op's attributes, so it is asked once for all plain ops that have the same.
    fn may_name_symbols(&mut self, cx: &mut Cx, op: Op) -> bool {
        let treatment = cx.selector.treatment(op);
        let Some(id) = treatment.id().filter(|_| treatment.is_plain) else { return true };
        let start = self.naming.start(id.0);
        let key = self.naming.attributes(start, op);
        *self.naming.at(key).get_or_insert_with(|| op.attributes().into_iter().any(Attr::holds_symbol))
    }

    /// Calls, and other ops that name a symbol or call a value.
    fn add_references(&mut self, cx: &mut Cx, op: Op) -> Done {
        let (mut arguments, results) = (op.call_arguments(), self.values(cx, op.results())?);
        let symbols: Vec<Op> =
            op.attributes().into_iter().flat_map(|attribute| self.symbols.referred_to(op, attribute)).collect();
        for symbol in symbols {
            let signature = self.signature(cx, symbol)?;
            let fits = |(slots, inputs): &&(Vec<_>, usize)| {
                arguments.as_ref().is_some_and(|own| own.len() == *inputs && slots.len() == inputs + op.result_count())
            };
            if let Some((slots, inputs)) = signature.as_ref().filter(fits) {
                for (position, &slot) in arguments.take().into_iter().flatten().zip(slots) {
                    self.pass_on(cx, (op, position), slot)?;
                }
                for (result, &slot) in op.results().zip(&slots[*inputs..]) {
                    let result = self.value(cx, result)?;
                    self.pair(result, slot, op);
                }
                self.produce(results.clone());
                continue;
            }
            let members: Ids = match &signature {
                Some((slots, _)) => slots.iter().flatten().copied().collect(),
                None => self.held(cx, symbol)?.into_iter().collect(),
            };
            if results.is_empty() {
                self.block(members.clone(), op);
            } else if op.has(Trait::Constant) && op.results().map(Value::ty).eq(symbol.signature()) {
                self.produce(results.clone());
            }
            self.unite(&[&members[..], &results].concat());
        }
        if arguments.is_some_and(|arguments| arguments.start == 1)
            && op.operand(0).is_some_and(|callee| callee.ty().is_function())
        {
            let operands = self.values(cx, op.operands())?;
            self.unite(&[&operands[..], &results].concat());
            self.produce(results);
            self.forwarded.extend((0..op.operand_count()).map(|position| (op, position)));
        }
        Ok(())
    }

    /// Branches, regions, returns and selects.
    fn add_flows(&mut self, cx: &mut Cx, op: Op) -> Done {
        if op.region_count() > 0 || op.successor_count() > 0 {
            let mut flows = op.flows();
            // MLIR gives them in the order of a hash table.
            flows.sort_by_key(|flow| flow.operand);
            for flow in &flows {
                let target = self.value(cx, flow.target)?;
                self.produce(target);
                self.pass_on(cx, (flow.user, flow.operand), target)?;
            }
            let reached: FxHashSet<Value> = flows.iter().map(|flow| flow.target).collect();
            let unreached = self.values(
                cx,
                op.successors().flat_map(Block::arguments).filter(|argument| !reached.contains(argument)),
            )?;
            self.block(unreached, op);
        }
        if op.operand_count() == 0 {
            return Ok(());
        }
        if let (true, Some(result)) = (cx.rewriter.has(op, Trait::Select), op.result(0)) {
            let result = self.value(cx, result)?;
            self.produce(result);
            (1..op.operand_count()).try_for_each(|position| self.pass_on(cx, (op, position), result))?;
        } else if let (true, Some(parent)) = (cx.rewriter.has(op, Trait::ReturnLike), op.parent())
            && let Some((slots, inputs)) = self.signature(cx, parent)?
        {
            slots[inputs..]
                .iter()
                .enumerate()
                .try_for_each(|(position, &slot)| self.pass_on(cx, (op, position), slot))?;
        }
        Ok(())
    }

    fn remark_on_types(&mut self, cx: &mut Cx, op: Op) -> Done {
        let inputs = op.signature().and_then(Type::function_parts).map(|(inputs, _)| inputs);
        for ty in op.results().map(Value::ty).chain(inputs.into_iter().flatten()) {
            if let Some(reason) = cx.obstacle(ty)? {
                cx.reporter.report(Severity::Remark, op, format!("`{ty}` is left as it is: {reason}"));
            }
        }
        Ok(())
    }
}
