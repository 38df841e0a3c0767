//! Reads items and type names.

use super::ast::{self, Body, Clause, Function, Item, Member, Parameter, Role, RuleKind, Text, TypeKind, TypeName};
use super::{Children, Pair, Parsed, Reader, Rule, children, error};
use crate::limits;

impl Reader<'_> {
    /// Adds an item, and the items nested in it, to `items`.
    pub(super) fn item(&self, pair: Pair, items: &mut Vec<Item>) -> Parsed<()> {
        let (rule, doc) = (pair.as_rule(), self.doc(&pair));
        let mut parts = children(pair);
        let item = match rule {
            Rule::use_dialect => return self.use_dialect(parts, items),
            Rule::import => Item::Import(self.plain_string(parts.take_next())?),
            Rule::option | Rule::constant => {
                let (name, ty) = (self.name(parts.take_next()), self.type_name(parts.take_next()));
                let constant = ast::Constant { doc, name, ty, value: self.expression(parts.take_next())? };
                if rule == Rule::option { Item::Option(constant) } else { Item::Constant(constant) }
            }
            Rule::record => {
                Item::Record { name: self.name(parts.take_next()), fields: self.parameters(parts.take_next())? }
            }
            Rule::enumeration => {
                let name = self.name(parts.take_next());
                Item::Enum { name, cases: self.members(parts, |case| self.name(case))? }
            }
            Rule::family => Item::Family {
                name: self.name(parts.take_next()),
                members: parts.map(|member| self.member(member)).collect(),
            },
            Rule::op => Item::Op(ast::OpDeclaration {
                name: self.name(parts.take_next()),
                fields: self.parameters(parts.take_next())?,
                results: parts.take_if(Rule::ty).map(|ty| self.type_name(ty)),
                property: parts.next().map(|word| self.name(word)),
            }),
            Rule::field => Item::Function(self.field(parts)),
            Rule::function => Item::Function(self.function(Role::Function, parts)?),
            Rule::view => Item::Function(self.function(Role::Pattern, parts)?),
            Rule::rule_item => Item::Rule(Box::new(self.rule(parts)?)),
            Rule::group => {
                let name = self.name(parts.take_next());
                Item::Group { name, rules: parts.map(|rule| self.nested_rule(rule, items)).collect::<Parsed<_>>()? }
            }
            _ => Item::Pass(self.pass(doc, parts, items)?),
        };
        items.push(item);
        Ok(())
    }

    /// The `///` lines right above an item, as one paragraph.
    fn doc(&self, item: &Pair) -> String {
        if !matches!(item.as_rule(), Rule::option | Rule::pass) {
            return String::new();
        }
        let mut lines = Vec::new();
        let mut above = self.text[..self.span(item).start].trim_end();
        // Only a short line can be a comment; the bound keeps a file of one line linear.
        while let Some(start) = above
            .bytes()
            .rev()
            .take(2000)
            .position(|byte| byte == b'\n')
            .map(|back| above.len() - back)
            .or((above.len() <= 2000).then_some(0))
            && let Some(line) = above[start..].trim().strip_prefix("///")
        {
            lines.push(line.trim());
            above = above[..start].trim_end();
        }
        lines.reverse();
        lines.join(" ")
    }

    fn use_dialect(&self, mut parts: Children, items: &mut Vec<Item>) -> Parsed<()> {
        let names: Vec<Text> = std::iter::from_fn(|| parts.take_if(Rule::name)).map(|name| self.name(name)).collect();
        let paths: Vec<Text> = parts.flat_map(children).map(|path| self.plain_string(path)).collect::<Parsed<_>>()?;
        if let (Some(second), Some(_)) = (names.get(1), paths.first()) {
            return Err(error(second.span, "a `use dialect` with a file names one dialect"));
        }
        for name in names {
            let includes = paths.iter().skip(1).cloned().collect();
            items.push(Item::UseDialect { name, file: paths.first().cloned(), includes });
        }
        Ok(())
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
        let (owner, name) = (self.type_name(parts.take_next()), self.name(parts.take_next()));
        let parameters = vec![Parameter { name: name.clone(), ty: owner }];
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
        let name = self.name(parts.take_next());
        // MLIR reserves the largest benefit for patterns that never match.
        let benefit = match parts.take_if(Rule::benefit).map(|benefit| children(benefit).take_next()) {
            Some(number) => (number.as_str().parse().ok().filter(|&benefit| benefit < u16::MAX))
                .ok_or_else(|| error(self.span(&number), "a benefit is a number from 0 to 65534"))?,
            None => 1,
        };
        let pattern = self.pattern(parts.take_next())?;
        let parent =
            parts.take_if(Rule::parent).map(|parent| self.pattern(children(parent).take_next())).transpose()?;
        let clauses = self.clauses(&mut parts)?;
        Ok(ast::Rule { kind, name, benefit, pattern, parent, clauses, body: self.expression(parts.take_next())? })
    }

    fn clauses(&self, parts: &mut Children) -> Parsed<Vec<Clause>> {
        std::iter::from_fn(|| parts.take_if(Rule::guard).or_else(|| parts.take_if(Rule::binding)))
            .map(|clause| self.clause(clause))
            .collect()
    }

    pub(super) fn clause(&self, pair: Pair) -> Parsed<Clause> {
        let mut parts = children(pair);
        Ok(Clause {
            pattern: parts.take_if(Rule::pattern).map(|pattern| self.pattern(pattern)).transpose()?,
            value: self.expression(parts.take_next())?,
            reason: parts.next().map(|reason| self.expression(children(reason).take_next())).transpose()?,
        })
    }

    fn nested_rule(&self, pair: Pair, items: &mut Vec<Item>) -> Parsed<Text> {
        let rule = self.rule(children(pair))?;
        let name = rule.name.clone();
        items.push(Item::Rule(Box::new(rule)));
        Ok(name)
    }

    fn pass(&self, doc: String, mut parts: Children, items: &mut Vec<Item>) -> Parsed<ast::Pass> {
        let (name, driver) = (self.plain_string(parts.take_next())?, self.name(parts.take_next()));
        let mut pass = ast::Pass {
            doc,
            name,
            driver,
            rules: Vec::new(),
            illegal: Vec::new(),
            legal_within: Vec::new(),
            settings: Vec::new(),
        };
        for part in parts {
            let names = match part.as_rule() {
                Rule::pass_rules => &mut pass.rules,
                Rule::illegal => &mut pass.illegal,
                Rule::legal => &mut pass.legal_within,
                Rule::setting => &mut pass.settings,
                Rule::rule_item => {
                    pass.rules.push(self.nested_rule(part, items)?);
                    continue;
                }
                _ => {
                    self.item(part, items)?;
                    continue;
                }
            };
            names.extend(children(part).map(|name| self.name(name)));
        }
        Ok(pass)
    }
}
