//! Reads items and type names.

use super::ast::{
    self, Body, Clause, Function, ItemKind, Member, Naming, Parameter, Role, RuleKind, Text, TypeKind, TypeName,
};
use super::{Children, Pair, Parsed, Reader, Rule, children, error};
use crate::base::{Span, count, limits};

impl Reader<'_> {
    /// An item. A group or a pass has no members yet.
    pub(super) fn item(&self, pair: Pair) -> Parsed<ItemKind> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let mut parts = children(pair);
        Ok(match rule {
            Rule::use_dialect => self.use_dialect(parts)?,
            Rule::use_library => {
                let path = self.names(&mut parts);
                let naming = match parts.next() {
                    Some(glob) if glob.as_rule() == Rule::glob => Naming::Glob,
                    Some(alias) => Naming::Qualified(self.name(alias)),
                    None => Naming::Qualified(path[path.len() - 1].clone()),
                };
                ItemKind::UseLibrary(path, naming)
            }
            Rule::import => {
                let path = self.plain_string(parts.take_next())?;
                ItemKind::Import(path, parts.next().map_or(Naming::Shared, |alias| Naming::Qualified(self.name(alias))))
            }
            Rule::option | Rule::constant => {
                let (name, ty) = (self.name(parts.take_next()), self.type_name(parts.take_next()));
                let value = self.expression(parts.take_next())?;
                if rule == Rule::option {
                    return Ok(ItemKind::Option(ast::PassOption { name, ty, value }));
                }
                let (generics, parameters, body) = (Vec::new(), Vec::new(), Body::Block(value));
                let role = Role::Constant;
                ItemKind::Function(Function {
                    is_shared: false,
                    role,
                    name,
                    generics,
                    parameters,
                    result: Some(ty),
                    body,
                })
            }
            Rule::record => ItemKind::Record(ast::Record {
                name: self.name(parts.take_next()),
                fields: self.parameters(parts.take_next())?,
            }),
            Rule::enumeration => {
                let name = self.name(parts.take_next());
                ItemKind::Enum(ast::Enum { name, cases: self.members(parts, |case| self.name(case))? })
            }
            Rule::family => ItemKind::Family(ast::Family {
                name: self.name(parts.take_next()),
                members: parts.map(|member| self.member(member)).collect(),
            }),
            Rule::op => ItemKind::Op(ast::OpDeclaration {
                name: self.name(parts.take_next()),
                fields: self.parameters(parts.take_next())?,
                results: parts.take_if(Rule::ty).map(|ty| self.type_name(ty)),
                property: parts.next().map(|word| self.name(word)),
            }),
            Rule::field => ItemKind::Function(self.field(parts)),
            Rule::function => ItemKind::Function(self.function(Role::Function, parts)?),
            Rule::view => ItemKind::Function(self.function(Role::Pattern, parts)?),
            Rule::rule_item => ItemKind::Rule(Box::new(self.rule(parts)?)),
            Rule::meaning => {
                let name = Text { text: "meaning".into(), span: Span { end: span.start + "meaning".len(), ..span } };
                ItemKind::Meaning(Box::new(self.named_rule(RuleKind::Meaning, name, parts)?))
            }
            Rule::group => ItemKind::Group(self.name(parts.take_next()), Vec::new()),
            Rule::illegal => ItemKind::Illegal(parts.map(|name| self.name(name)).collect()),
            Rule::legal => {
                let kind =
                    if parts.take_if(Rule::within_word).is_some() { ItemKind::LegalWithin } else { ItemKind::Legal };
                kind(parts.map(|name| self.name(name)).collect())
            }
            Rule::setting => ItemKind::Setting(self.name(parts.take_next())),
            _ => {
                let (name, driver) = (self.plain_string(parts.take_next())?, self.name(parts.take_next()));
                let listed = parts.take_if(Rule::pass_rules).into_iter().flat_map(children).map(|own| self.name(own));
                ItemKind::Pass(ast::Pass { name, driver, listed: listed.collect() }, Vec::new())
            }
        })
    }

    fn names(&self, parts: &mut Children) -> Vec<Text> {
        std::iter::from_fn(|| parts.take_if(Rule::name)).map(|name| self.name(name)).collect()
    }

    fn use_dialect(&self, mut parts: Children) -> Parsed<ItemKind> {
        let mut item = ast::UseDialect { names: self.names(&mut parts), ..Default::default() };
        let strings = |pair: Pair| children(pair).map(|path| self.plain_string(path)).collect::<Parsed<Vec<Text>>>();
        for part in parts.flat_map(children) {
            match part.as_rule() {
                Rule::include_folders => item.includes = strings(part)?,
                Rule::own_code => item.code = strings(part)?,
                Rule::canonical_rules => item.canonical = children(part).map(|name| self.name(name)).collect(),
                Rule::extern_word => item.is_extern = true,
                _ => item.file = Some(self.plain_string(part)?),
            }
        }
        if let (Some(second), Some(_)) = (item.names.get(1), &item.file) {
            return Err(error(second.span, "a `use dialect` with a file names one dialect"));
        }
        Ok(ItemKind::UseDialect(item))
    }

    fn member(&self, pair: Pair) -> Member {
        let mut parts = children(pair);
        match parts.take_if(Rule::trait_word) {
            Some(_) => Member::Trait(self.name(parts.take_next())),
            None => Member::Op(self.name(parts.take_next())),
        }
    }

    fn builtin(&self, pair: Pair) -> Body {
        Body::Builtin(children(pair).map(|effect| self.name(effect)).collect())
    }

    fn field(&self, mut parts: Children) -> Function {
        let body = self.builtin(parts.take_next());
        let (owner, own) = (self.name(parts.take_next()), self.name(parts.take_next()));
        let name = Text { text: format!("{}.{}", owner.text, own.text), span: own.span };
        let parameters =
            vec![Parameter { name: own, ty: TypeName { kind: TypeKind::Named(owner.text), span: owner.span } }];
        let result = Some(self.type_name(parts.take_next()));
        Function { is_shared: false, role: Role::Field, name, generics: Vec::new(), parameters, result, body }
    }

    fn function(&self, role: Role, mut parts: Children) -> Parsed<Function> {
        let elsewhere = parts.take_if(Rule::builtin).map(|builtin| self.builtin(builtin));
        let elsewhere = elsewhere.or(parts.take_if(Rule::extern_word).map(|_| Body::Extern));
        let is_shared = parts.take_if(Rule::shared_word).is_some();
        let name = self.name(parts.take_next());
        let generics =
            parts.take_if(Rule::generics).into_iter().flat_map(children).map(|name| self.name(name)).collect();
        let parameters = self.parameters(parts.take_next())?;
        let result = parts.take_if(Rule::ty).map(|ty| self.type_name(ty));
        let body = match (elsewhere, parts.next()) {
            (Some(body), None) => body,
            (Some(_), Some(body)) => return Err(error(self.span(&body), "this is defined in Rust, so it has no body")),
            (None, None) => return Err(error(name.span, format!("`{}` needs a body", name.text))),
            (None, Some(block)) if role == Role::Function => Body::Block(self.expression(block)?),
            (None, Some(pattern)) => Body::Match(self.pattern(pattern)?, self.clauses(&mut parts)?),
        };
        Ok(Function { is_shared, role, name, generics, parameters, result, body })
    }

    fn parameters(&self, pair: Pair) -> Parsed<Vec<Parameter>> {
        let parameter = |mut parts: Children| Parameter {
            name: self.name(parts.take_next()),
            ty: self.type_name(parts.take_next()),
        };
        self.members(children(pair), |own| parameter(children(own)))
    }

    fn members<T>(&self, mut parts: Children, read: impl Fn(Pair) -> T) -> Parsed<Vec<T>> {
        let members = parts.by_ref().take(limits::MEMBERS).map(read).collect();
        match parts.next() {
            Some(extra) => {
                Err(error(self.span(&extra), format!("this list is longer than the limit of {}", limits::MEMBERS)))
            }
            None => Ok(members),
        }
    }

    pub(super) fn type_name(&self, pair: Pair) -> TypeName {
        let span = self.span(&pair);
        let mut parts = children(pair);
        let base = parts.take_next();
        let kind = match base.as_rule() {
            Rule::list_ty => TypeKind::List(Box::new(self.type_name(children(base).take_next()))),
            Rule::tuple_ty => {
                let mut items: Vec<TypeName> = children(base).map(|item| self.type_name(item)).collect();
                if items.len() == 1 { items.remove(0).kind } else { TypeKind::Tuple(items) }
            }
            Rule::map_ty => {
                let mut sides = children(base);
                TypeKind::Map(Box::new([(); 2].map(|()| self.type_name(sides.take_next()))))
            }
            Rule::body_ty => {
                let mut parts = children(base);
                let parameters = std::iter::from_fn(|| parts.take_if(Rule::ty)).map(|ty| self.type_name(ty)).collect();
                TypeKind::Body(parameters, parts.next().map(|result| Box::new(self.type_name(result))))
            }
            _ => TypeKind::Named(self.name(base).text),
        };
        match parts.next() {
            Some(_) => TypeName { kind: TypeKind::Optional(Box::new(TypeName { kind, span })), span },
            None => TypeName { kind, span },
        }
    }

    fn rule(&self, mut parts: Children) -> Parsed<ast::Rule> {
        let kind = match parts.take_next().as_str() {
            "rule" => RuleKind::Rewrite,
            "verify" => RuleKind::Verify,
            _ => RuleKind::Type,
        };
        self.named_rule(kind, self.name(parts.take_next()), parts)
    }

    fn named_rule(&self, kind: RuleKind, name: Text, mut parts: Children) -> Parsed<ast::Rule> {
        // MLIR reserves the largest benefit for patterns that never match.
        let benefit = match parts.take_if(Rule::benefit).map(|benefit| children(benefit).take_next()) {
            Some(number) => (number.as_str().parse().ok().filter(|&benefit| benefit < u16::MAX))
                .ok_or_else(|| error(self.span(&number), "a benefit is a number from 0 to 65534"))?,
            None => 1,
        };
        let table = parts.take_if(Rule::table).map(|table| self.table(children(table))).transpose()?;
        let pattern = self.pattern(parts.take_next())?;
        let parent =
            parts.take_if(Rule::parent).map(|parent| self.pattern(children(parent).take_next())).transpose()?;
        let clauses = self.clauses(&mut parts)?;
        Ok(ast::Rule {
            kind,
            name,
            benefit,
            table,
            pattern,
            parent,
            clauses,
            body: self.expression(parts.take_next())?,
        })
    }

    fn clauses(&self, parts: &mut Children) -> Parsed<Vec<Clause>> {
        std::iter::from_fn(|| parts.take_if(Rule::guard).or_else(|| parts.take_if(Rule::binding)))
            .map(|clause| self.clause(clause))
            .collect()
    }

    pub(super) fn clause(&self, pair: Pair) -> Parsed<Clause> {
        let mut parts = children(pair);
        let mut clause = self.binding(&mut parts)?;
        clause.reason = parts.next().map(|reason| self.expression(children(reason).take_next())).transpose()?;
        Ok(clause)
    }

    /// A value, with the pattern and the type before it if there are any.
    pub(super) fn binding(&self, parts: &mut Children) -> Parsed<Clause> {
        let (pattern, annotation) = match parts.take_if(Rule::annotated).map(children) {
            Some(mut own) => (Some(own.take_next()), Some(self.type_name(own.take_next()))),
            None => (parts.take_if(Rule::pattern), None),
        };
        let pattern = pattern.map(|pattern| self.pattern(pattern)).transpose()?;
        Ok(Clause { pattern, annotation, value: self.expression(parts.take_next())?, reason: None })
    }

    fn table(&self, mut parts: Children) -> Parsed<ast::Table> {
        let mut table = ast::Table { names: self.names(&mut children(parts.take_next())), rows: Vec::new() };
        for row in parts {
            let (span, mut cells, mut own) = (self.span(&row), children(row), Vec::new());
            while let Some(cell) = cells.next() {
                own.push(match cell.as_rule() {
                    Rule::negative => {
                        ast::Expr { kind: ast::ExprKind::Literal(self.literal(cells.take_next(), true)?), span }
                    }
                    _ => self.expression(cell)?,
                });
            }
            if own.len() != table.names.len() {
                return Err(error(span, format!("this row needs {}", count(table.names.len(), "cell"))));
            }
            if table.rows.len() == limits::ROWS {
                return Err(error(span, format!("this table is longer than the limit of {} rows", limits::ROWS)));
            }
            table.rows.push(own);
        }
        Ok(table)
    }
}
