//! Going over the tree.

use super::{Clause, Condition, Expr, ExprKind, FunctionBody, Loop, Pattern, PatternKind, Region, Rule, Statement};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Pattern(&'a Pattern),
    Clause(&'a Clause),
    /// A `let` in a block.
    Let(&'a Clause),
}

impl<'a> Node<'a> {
    /// The nodes right within this one.
    pub fn parts(self) -> Vec<Node<'a>> {
        self.parts_after(Vec::new())
    }

    fn parts_after(self, earlier: Vec<Node<'a>>) -> Vec<Node<'a>> {
        let mut parts = Parts(earlier);
        match self {
            Node::Expr(expression) => parts.of_expression(expression),
            Node::Pattern(pattern) => parts.of_pattern(pattern),
            Node::Clause(clause) | Node::Let(clause) => {
                _ = parts.conditions(&clause.conditions).expressions(&clause.reason)
            }
        }
        parts.0
    }

    /// These nodes and all within them, each before its parts.
    pub fn all(nodes: impl IntoIterator<Item = Node<'a>>) -> impl Iterator<Item = Node<'a>> {
        let mut pending = Vec::from_iter(nodes);
        pending.reverse();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let count = pending.len();
            pending = node.parts_after(std::mem::take(&mut pending));
            pending[count..].reverse();
            Some(node)
        })
    }
}

impl Rule {
    /// What stands before its `=>`.
    pub fn head(&self) -> impl Iterator<Item = Node<'_>> {
        [&self.pattern].into_iter().chain(&self.parent).map(Node::Pattern).chain(self.clauses.iter().map(Node::Clause))
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.head().chain([Node::Expr(&self.body)])
    }
}

impl FunctionBody {
    pub fn nodes(&self) -> Vec<Node<'_>> {
        match self {
            FunctionBody::Code(_, code) => vec![Node::Expr(code)],
            FunctionBody::View(pattern, clauses, parts) => [Node::Pattern(pattern)]
                .into_iter()
                .chain(clauses.iter().map(Node::Clause))
                .chain(parts.iter().map(Node::Expr))
                .collect(),
            _ => Vec::new(),
        }
    }
}

struct Parts<'a>(Vec<Node<'a>>);

impl<'a> Parts<'a> {
    fn expressions(&mut self, items: impl IntoIterator<Item = &'a Expr>) -> &mut Self {
        self.0.extend(items.into_iter().map(Node::Expr));
        self
    }

    fn patterns(&mut self, items: impl IntoIterator<Item = &'a Pattern>) -> &mut Self {
        self.0.extend(items.into_iter().map(Node::Pattern));
        self
    }

    fn conditions(&mut self, conditions: &'a [Condition]) -> &mut Self {
        conditions.iter().fold(self, |parts, condition| match condition {
            Condition::Test(test) => parts.expressions([test]),
            Condition::Is(subject, pattern) => parts.expressions([subject]).patterns([pattern]),
        })
    }

    fn statements(&mut self, statements: &'a [Statement]) -> &mut Self {
        self.0.extend(statements.iter().map(|statement| match statement {
            Statement::Let(binding) => Node::Let(binding),
            Statement::Expr(expression) => Node::Expr(expression),
        }));
        self
    }

    fn regions(&mut self, regions: impl IntoIterator<Item = &'a Region>) -> &mut Self {
        regions.into_iter().fold(self, |parts, Region { each, parameters, body }| {
            parts
                .expressions(each.iter().map(|(_, list)| list))
                .patterns(each.iter().map(|(item, _)| item))
                .expressions(parameters.iter().map(|(_, ty)| ty))
                .patterns(parameters.iter().map(|(own, _)| own))
                .expressions([body])
        })
    }

    fn each(&mut self, each: &'a Loop) -> &mut Self {
        self.expressions([&each.list]).patterns([&each.pattern]).conditions(&each.filter).expressions([&each.body])
    }

    fn of_expression(&mut self, expression: &'a Expr) {
        use ExprKind::*;
        match &expression.kind {
            Error | Literal(_) | Keep | Local(_) | Option(_) => self,
            Coerce(inner)
            | Decline(inner)
            | Fault(inner)
            | Caveat(_, inner)
            | RecordField(inner, _)
            | OpField(inner, _)
            | Recast(inner, _)
            | Not(inner) => self.expressions([&**inner]),
            Template(items) | Parse(items) | Tuple(items) | Apply(_, items) | Operator(_, items) => {
                self.expressions(items)
            }
            Index(pair) | Or(pair) | OrElse(pair) | At(pair) | Declare(pair) => self.expressions(&**pair),
            List(items) => self.expressions(items.iter().map(|(_, item)| item)),
            Record(_, original, fields) => {
                self.expressions(original.as_deref()).expressions(fields.iter().map(|(_, own)| own))
            }
            Call(_, _, arguments) => self.expressions(arguments.iter().map(|(_, own)| own)),
            Body(parameters, code) => self.patterns(parameters).expressions([&**code]),
            Holds(conditions) => self.conditions(conditions),
            Block(statements, last) => self.statements(statements).expressions(last.as_deref()),
            If(arms, last) => arms
                .iter()
                .fold(self, |parts, arm| parts.conditions(&arm.conditions).expressions([&arm.body]))
                .expressions(last.as_deref()),
            Match(subject, arms) => arms.iter().fold(self.expressions([&**subject]), |parts, arm| {
                parts.patterns(&arm.pattern).conditions(&arm.conditions).expressions([&arm.body])
            }),
            For(each) => self.each(each),
            Fold(fold) => self.expressions([&fold.1]).patterns([&fold.0]).each(&fold.2),
            Build(build) => {
                let arguments = build.arguments.iter().map(|(_, own)| own);
                self.expressions(build.original.iter().chain(arguments).chain(&build.results)).regions(&build.regions)
            }
            Branches(head, blocks) => self.statements(head).regions(blocks.iter().map(|(_, own)| own)),
        };
    }

    fn of_pattern(&mut self, pattern: &'a Pattern) {
        use PatternKind::*;
        match &pattern.kind {
            Error | Any | Bind(_) | Same(..) | None => self,
            Equal(value) => self.expressions([&**value]),
            Some(inner) => self.patterns([&**inner]),
            Alias(pair) | Typed(pair) => self.patterns(&**pair),
            Parts(parts) | View(_, parts) => self.patterns(parts.iter().map(|(_, own)| own)),
            List(before, rest, after) => self.patterns(before.iter().chain(rest.as_deref()).chain(after)),
            Or(_, alternatives) => self.patterns(alternatives.iter().map(|(own, _)| own)),
            Op(op) => self.patterns(op.fields.iter().map(|(_, own)| own).chain(&op.results)),
            Template(_, holes) => self.patterns(holes),
        };
    }
}
