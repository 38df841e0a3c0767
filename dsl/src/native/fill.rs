//! Fills in the methods that a `.td` file promises and no C++ defines.
//!
//! A method that is left without a body is no mistake until the linker finds a use of it.

use std::collections::{HashMap, HashSet};

use crate::ods::dump::{Record, Records};

/// Methods whose base class has one that will do. Without `parse` and `print`, an op has the generic form.
const INHERITED: [&str; 12] = [
    "getCanonicalizationPatterns",
    "materializeConstant",
    "verifyOperationAttribute",
    "verifyRegionArgAttribute",
    "verifyRegionResultAttribute",
    "getRegisteredInterfaceForOp",
    "parseType",
    "printType",
    "parseAttribute",
    "printAttribute",
    "parse",
    "print",
];

/// Bodies that claim nothing about an op.
const BODIES: [(&str, &str); 5] = [
    ("verify verifyRegions verifySymbolUses", "return ::mlir::success();"),
    (
        "canonicalize inferReturnTypes inferReturnTypeComponents reifyResultShapes reifyReturnTypeShapes",
        "return ::mlir::failure();",
    ),
    ("getAsmResultNames getAsmBlockArgumentNames getAsmBlockNames", ""),
    ("areCastCompatible", "return true;"),
    ("getSpeculatability", "return ::mlir::Speculation::NotSpeculatable;"),
];

/// The pieces of assembly formats that MLIR has C++ for.
const DIRECTIVES: [&str; 2] = ["DynamicIndexList", "DimensionList"];

/// A method's name, and its whole text in the class.
type Member = (String, String);

fn member(text: &str) -> Member {
    (method_name(text).into(), text.into())
}

fn method_name(declaration: &str) -> &str {
    declaration.split('(').next().unwrap_or_default().rsplit([' ', '*', '&']).next().unwrap_or_default()
}

/// What the class of a dialect is given, and the definitions of that.
pub fn dialect_members(class: &str, definitions: &str, own_code: &str) -> (Vec<Member>, String) {
    let mut members = vec![
        member("::std::unique_ptr<::meliorate::Hooks> meliorateHooks;"),
        member(
            "void getCanonicalizationPatterns(::mlir::RewritePatternSet &set) const override { \
             if (meliorateHooks) meliorateHooks->addPatterns(set, getNamespace()); }",
        ),
    ];
    let (mut added, bare) = (String::new(), class.rsplit("::").next().unwrap_or_default());
    for (kind, parameter, argument) in [("Type", "", ""), ("Attribute", ", ::mlir::Type type", "type, ")] {
        let is_defined = [definitions, own_code].iter().any(|text| text.contains(&format!("{bare}::parse{kind}(")));
        if definitions.contains(&format!("generated{kind}Parser(")) && !is_defined {
            let parse = format!("parse{kind}(::mlir::DialectAsmParser &parser{parameter}) const");
            let print = format!("print{kind}(::mlir::{kind} own, ::mlir::DialectAsmPrinter &printer) const");
            members.extend([
                member(&format!("::mlir::{kind} {parse} override;")),
                member(&format!("void {print} override;")),
            ]);
            added += &format!(
                "auto {class}::{parse} -> ::mlir::{kind} {{ ::llvm::StringRef name; ::mlir::{kind} own; \
                 if (!generated{kind}Parser(parser, &name, {argument}own).has_value()) \
                 parser.emitError(parser.getNameLoc()) << \"unknown mnemonic `\" << name << \"`\"; return own; }}\n\
                 void {class}::{print} {{ (void)generated{kind}Printer(own, printer); }}\n"
            );
        }
    }
    (members, added)
}

pub struct Filler<'a> {
    /// All that TableGen defines for the dialect.
    pub definitions: String,
    /// The methods in those, as `Class::method`.
    generated: HashSet<String>,
    own_code: &'a str,
    dialect: (&'a str, Vec<Member>),
    /// By their classes.
    ops: HashMap<&'a str, Record<'a>>,
    /// The methods of the user's interfaces that nothing calls.
    uncalled: Vec<&'a str>,
}

impl<'a> Filler<'a> {
    pub fn new<'r: 'a>(
        records: &'r Records<'r>,
        name: &str,
        dialect: (&'a str, Vec<Member>),
        interfaces: &[Record<'r>],
        definitions: String,
        own_code: &'a str,
    ) -> Filler<'a> {
        let ops = records.instances("Op", "opDialect", name).into_iter().map(|op| (op.class(), op)).collect();
        let methods = interfaces.iter().filter(|own| own.text("verify").is_empty()).flat_map(|own| own.list("methods"));
        let is_called = |name: &&str| [&*definitions, own_code].iter().any(|text| text.contains(&format!(".{name}(")));
        let uncalled = methods.map(|method| method.text("name")).filter(|name| !is_called(name)).collect();
        let heads = definitions.lines().filter(|line| !line.starts_with(' ') && line.contains('('));
        let generated = heads.map(|line| method_name(line).into()).collect();
        Filler { definitions, generated, own_code, dialect, ops, uncalled }
    }

    fn is_written(&self, class: &str, method: &str) -> bool {
        self.own_code.contains(&format!("{class}::{method}("))
    }

    fn is_defined(&self, class: &str, method: &str) -> bool {
        self.is_written(class, method) || self.generated.contains(&format!("{class}::{method}"))
    }

    /// Declarations from TableGen, with their classes filled in.
    pub fn classes(&mut self, text: &str) -> String {
        let mut filled = String::new();
        for text in text.split_inclusive("\n};\n") {
            let start =
                text.rfind("\nclass ").or(text.starts_with("class ").then_some(0)).filter(|_| text.ends_with("\n};\n"));
            let (before, class) = text.split_at(start.unwrap_or(text.len()));
            filled += before;
            filled.extend(class.split_whitespace().nth(1).map(|name| self.class(name, class)));
        }
        filled
    }

    fn class(&mut self, class: &str, text: &str) -> String {
        let op = self.ops.get(class).copied();
        let mut members = match op {
            Some(op) => self.op_members(class, op),
            None if class == self.dialect.0 => self.dialect.1.clone(),
            None => Vec::new(),
        };
        members.retain(|(name, _)| !self.is_written(class, name));
        let has_base = op.is_some() || class == self.dialect.0;
        let (mut filled, mut line) = (String::new(), String::new());
        for piece in text.trim_end().trim_end_matches("};").split_inclusive('\n') {
            line += piece;
            if (line.ends_with(",\n") || line.ends_with("(\n")) && !line.contains("//") {
                continue;
            }
            let line = std::mem::take(&mut line);
            // A line that is indented further is within a body, but TableGen does that to some of a dialect's methods.
            let is_member = line.starts_with("  ") && (!line.starts_with("   ") || line.ends_with(" override;\n"));
            let declaration =
                line.trim().strip_suffix(';').filter(|text| is_member && text.contains('(') && !text.contains('{'));
            let name = declaration.filter(|text| !text.starts_with("return ")).map_or("", method_name);
            let is_replaced = members.iter().any(|(own, _)| own == name);
            if name.is_empty() || !is_replaced && self.is_defined(class, name) {
                filled += &line;
            } else if !(is_replaced || has_base && INHERITED.contains(&name)) {
                let body = self.body(class, name, declaration.unwrap_or_default(), op);
                filled +=
                    &body.map_or(line.clone(), |body| format!("{} {{ {body} }}\n", declaration.unwrap_or_default()));
            }
        }
        let is_inline = |name: &str| [' ', '*', '&'].iter().any(|before| filled.contains(&format!("{before}{name}(")));
        let members = Vec::from_iter(members.iter().filter(|(name, _)| !is_inline(name)).map(|(_, text)| &**text));
        format!("{filled}public:\n{}\n}};\n", members.join("\n"))
    }

    fn body(&self, class: &str, name: &str, declaration: &str, op: Option<Record>) -> Option<String> {
        let verifier = op.map(|op| if op.number("hasVerifier") == 1 { "verify" } else { "verifyRegions" });
        Some(match name {
            _ if verifier == Some(name) => format!("return ::meliorate::verify<{}>(getOperation());", self.dialect.0),
            "fold" if declaration.contains("LogicalResult") => "return ::mlir::failure();".into(),
            "fold" => "return {};".into(),
            "getEffects" => "::meliorate::anyEffects(effects);".into(),
            _ if name.starts_with('~') => String::new(),
            _ if self.uncalled.contains(&name) => {
                format!("::llvm::report_fatal_error(\"{class}::{name} has no body\");")
            }
            _ => BODIES.iter().find(|(names, _)| names.split(' ').any(|own| own == name))?.1.into(),
        })
    }

    /// What an op is given unless it has it, by its traits. It may also lose a syntax that needs C++.
    fn op_members(&mut self, class: &str, op: Record) -> Vec<Member> {
        let traits = op.traits();
        let has = |wanted: &str| traits.iter().any(|own| own.names().any(|name| name == wanted));
        let lacks_inference = has("InferTypeOpInterface")
            && !has("SameOperandsAndResultType")
            && !self.is_written(class, "inferReturnTypes")
            && !self.is_written(class, "inferReturnTypeComponents")
            && !op.text("extraClassDeclaration").contains("inferReturnTypes(")
            && (has("InferTypeOpAdaptor") || has("InferTensorType") || !self.is_defined(class, "inferReturnTypes"));
        let mut directives =
            op.text("assemblyFormat").split("custom<").skip(1).filter_map(|rest| rest.split('>').next());
        if directives.any(|own| !DIRECTIVES.contains(&own) && !self.own_code.contains(&format!("parse{own}(")))
            || lacks_inference
                && self
                    .function(&format!("{class}::parse("))
                    .is_some_and(|own| self.definitions[own].contains("inferReturnTypes"))
        {
            for method in ["parse", "print"] {
                self.function(&format!("{class}::{method}("))
                    .into_iter()
                    .for_each(|own| self.definitions.replace_range(own, ""));
                self.generated.remove(&format!("{class}::{method}"));
            }
        }
        let arguments = Vec::from_iter(op.dag("arguments"));
        let operands = arguments.iter().filter(|(own, _)| !own.is("Attr") && !own.is("Property")).count();
        let is_symbol = |(own, _): &&(Record, Option<&str>)| own.text("storageType").ends_with("SymbolRefAttr");
        let symbols =
            Vec::from_iter(arguments.iter().filter(is_symbol).filter(|(own, _)| own.number("isOptional") == 0));
        let has_field = |name: &str| arguments.iter().any(|(_, own)| *own == Some(name));
        let (is_call, is_callable) = (has("CallOpInterface"), has("CallableOpInterface"));
        let callee = if let ([(_, Some(callee))], 1) = (&symbols[..], operands) { *callee } else { "" };
        let kinds = [
            ("inference", lacks_inference),
            ("constant", has("ConstantLike")),
            ("function", is_callable && has_field("function_type")),
            ("call", is_call && !callee.is_empty()),
            ("arg_attrs", (is_call || is_callable) && !has_field("arg_attrs")),
            ("res_attrs", (is_call || is_callable) && !has_field("res_attrs")),
        ];
        let paragraphs =
            include_str!("members.inc").split("\n\n").filter_map(|text| text.strip_prefix("// ")?.split_once('\n'));
        let members = paragraphs
            .filter(|(kind, _)| kinds.contains(&(kind, true)))
            .flat_map(|(_, text)| text.trim().split_inclusive("\n}"));
        let members = members.map(|text| member(&text.replace("$callee", callee)));
        members.filter(|(name, _)| !self.generated.contains(&format!("{class}::{name}"))).collect()
    }

    /// Where a function stands in the definitions.
    fn function(&self, head: &str) -> Option<std::ops::Range<usize>> {
        let at = self.definitions.find(&format!(" {head}"))?;
        Some(self.definitions[..at].rfind('\n')?..at + self.definitions[at..].find("\n}\n")? + 2)
    }
}
