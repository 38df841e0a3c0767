//! The C++ that TableGen writes for a file, in pieces.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::fill::{Filler, dialect_members};
use super::{Piece, Section};
use crate::ods::dump::{Record, Records};
use crate::ods::tablegen::Accepted;

/// The pieces of the dialect `name`, and of the user's other dialects that its file includes.
pub fn pieces<'a>(
    file: &Accepted,
    records: &'a Records<'a>,
    name: &str,
    code: &[PathBuf],
) -> Result<Vec<Piece>, String> {
    let mut generator = Generator { file, records, pieces: Vec::new() };
    let mut own_code = String::new();
    for header in file.installed.iter().flat_map(|file| headers_of(file)) {
        generator.include(Section::Headers, &header)?;
    }
    for path in code {
        let text = fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        own_code += &String::from_utf8_lossy(&text);
        let is_header = path.extension().is_some_and(|own| own == "h" || own == "hpp");
        generator.include(if is_header { Section::OwnHeaders } else { Section::OwnCode }, path)?;
    }
    generator.enums()?;
    generator.interfaces()?;
    generator.traits(&own_code)?;
    for dialect in generator.own("Dialect") {
        if dialect.text("name") == name || !crate::ods::installed_dialects().contains(&dialect.text("name")) {
            generator.dialect(dialect, &own_code)?;
        }
    }
    Ok(generator.pieces)
}

/// The headers that declare what an installed `.td` file defines.
fn headers_of(file: &Path) -> Vec<PathBuf> {
    if file.with_extension("h").exists() {
        return vec![file.with_extension("h")];
    }
    let folder = fs::read_dir(file.with_file_name("")).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_generated = |path: &PathBuf| {
        path.extension().is_some_and(|own| own == "h")
            && fs::read_to_string(path).is_ok_and(|text| text.contains(".h.inc"))
    };
    let is_dialect = file.components().any(|part| part.as_os_str() == "Dialect");
    BTreeSet::from_iter(folder.filter(|path| is_dialect && is_generated(path))).into_iter().collect()
}

fn namespace<'a>(record: Record<'a>) -> &'a str {
    record.text("cppNamespace").trim_start_matches("::")
}

fn within(namespace: &str, text: &str) -> String {
    if namespace.is_empty() { format!("{text}\n") } else { format!("namespace {namespace} {{ {text} }}\n") }
}

struct Generator<'a, 'r> {
    file: &'a Accepted,
    records: &'r Records<'r>,
    pieces: Vec<Piece>,
}

impl<'r> Generator<'_, 'r> {
    fn add(&mut self, section: Section, owner: &str, text: String) {
        self.pieces.push(Piece { section, owner: owner.into(), text });
    }

    fn include(&mut self, section: Section, path: &Path) -> Result<(), String> {
        let text = path.to_str().filter(|text| !text.contains(['"', '\n']));
        let text = text.ok_or_else(|| format!("C++ cannot include a file named `{}`", path.display()))?;
        self.add(section, text, format!("#include \"{text}\"\n"));
        Ok(())
    }

    fn home(&self, record: Record) -> Option<&Path> {
        self.file.own.iter().map(PathBuf::as_path).find(|path| path.ends_with(record.file()))
    }

    /// The records of a class that the user's files define.
    fn own(&self, class: &str) -> Vec<Record<'r>> {
        self.records.all(class).filter(|&record| self.home(record).is_some()).collect()
    }

    fn own_interfaces(&self, class: &str) -> Vec<Record<'r>> {
        self.own(class).into_iter().filter(|own| !own.is("DeclareInterfaceMethods")).collect()
    }

    /// TableGen also writes the enums of installed files, which their headers have already.
    fn enums(&mut self) -> Result<(), String> {
        let root = &self.file.own[0];
        let all = self.file.generate(root, &["-gen-enum-decls"])?;
        let declarations = Vec::from_iter(all.split_inclusive("return lhs == rhs;\n  }\n};\n}\n"));
        let all = self.file.generate(root, &["-gen-enum-defs"])?;
        for own in self.own("EnumInfo") {
            let name = format!("{}::{}", own.text("cppNamespace"), own.text("className"));
            let is_own = |text: &&&str| text.contains(&format!("struct DenseMapInfo<{name}>"));
            self.add(Section::Enums, &name, declarations.iter().filter(is_own).copied().collect());
        }
        // Another file may define some of the same functions, so each is a piece.
        let mut open = String::new();
        for function in all.split_inclusive("\n}\n") {
            let mut text = String::new();
            for line in function.lines() {
                match line.strip_prefix("namespace ").and_then(|rest| rest.strip_suffix(" {")) {
                    Some(name) => open = format!("{open}::{name}"),
                    None if line.starts_with("} // namespace") => open.clear(),
                    None => text += &format!("{line}\n"),
                }
            }
            let text = within(open.trim_start_matches("::"), text.rsplit("*/").next().unwrap_or_default().trim());
            self.add(Section::Definitions, &text.clone(), text);
        }
        Ok(())
    }

    /// TableGen writes only the interfaces of the file that it is given.
    fn interfaces(&mut self) -> Result<(), String> {
        for (class, kind) in [("AttrInterface", "attr"), ("TypeInterface", "type"), ("OpInterface", "op")] {
            let declared = self.own_interfaces(class).into_iter();
            let files = BTreeSet::from_iter(declared.filter_map(|own| self.home(own).map(Path::to_owned)));
            for file in files {
                let owner = format!("{kind} {}", file.file_name().unwrap_or_default().display());
                for (section, part) in [(Section::Interfaces, "decls"), (Section::Definitions, "defs")] {
                    self.add(section, &owner, self.file.generate(&file, &[&format!("-gen-{kind}-interface-{part}")])?);
                }
            }
        }
        Ok(())
    }

    /// A trait that only C++ could define becomes a mark that checks nothing.
    fn traits(&mut self, own_code: &str) -> Result<(), String> {
        let headers = crate::ods::mlir_prefix()?.join("include/mlir/IR");
        let included = self.file.installed.iter().map(|file| file.with_extension("h"));
        let known = included.chain(["OpDefinition.h", "SymbolTable.h"].map(|name| headers.join(name)));
        let known = String::from_iter(known.flat_map(fs::read_to_string)) + own_code;
        for own in self.own("NativeOpTrait") {
            let name = own.text("trait");
            let is_defined = ["class", "struct"].iter().any(|word| known.contains(&format!("{word} {name}")));
            if !is_defined && !name.contains(['<', ':']) {
                let mark = format!("template <typename T> struct {name} : ::mlir::OpTrait::TraitBase<T, {name}> {{}};");
                self.add(Section::Traits, name, within(namespace(own), &mark));
            }
        }
        Ok(())
    }

    fn dialect(&mut self, dialect: Record<'r>, own_code: &str) -> Result<(), String> {
        let (name, home) = (dialect.text("name"), namespace(dialect));
        let kinds = [
            (Section::Dialect, "dialect", format!("-dialect={name}"), ""),
            (Section::Attributes, "attrdef", format!("-attrdefs-dialect={name}"), "Attributes"),
            (Section::Types, "typedef", format!("-typedefs-dialect={name}"), "Types"),
            (Section::Ops, "op", format!("-op-include-regex=^{name}\\."), "Operations"),
        ];
        let file = self.file;
        let generate = |(_, kind, filter, _): &(Section, &str, String, &str)| {
            let part = |part: &str| file.generate(&file.own[0], &[&format!("-gen-{kind}-{part}"), filter]);
            Ok((part("decls")?, part("defs")?))
        };
        let generated = kinds.par_iter().map(generate).collect::<Result<Vec<(String, String)>, String>>()?;
        let class = dialect.text("!name").replace('_', "");
        let (mut definitions, mut additions) = (String::new(), String::new());
        for ((_, kind, _, items), (_, text)) in kinds.iter().zip(&generated) {
            let (list, rest) =
                text.split_once(&format!("#endif // GET_{}_LIST", kind.to_uppercase())).unwrap_or(("", text));
            let list = list.split_once("#undef").and_then(|(_, rest)| rest.split_once('\n')).unwrap_or_default().1;
            additions.extend((!list.trim().is_empty()).then(|| format!("add{items}<{list}>();\n")));
            definitions += &format!("#define GET_{}_CLASSES\n{rest}", kind.to_uppercase());
        }
        // The entry loads dialects by name, which needs no header of theirs.
        definitions =
            String::from_iter(definitions.split_inclusive('\n').filter(|line| !line.contains("->loadDialect<")));
        let (members, member_definitions) = dialect_members(&format!("{home}::{class}"), &definitions, own_code);
        definitions += &format!("void {home}::{class}::initialize() {{\n{additions}}}\n{member_definitions}");
        let interfaces = self.own_interfaces("Interface");
        let mut filler = Filler::new(self.records, name, (&class, members), &interfaces, definitions, own_code);
        for ((section, kind, ..), (text, _)) in kinds.iter().zip(&generated) {
            self.add(*section, name, format!("#define GET_{}_CLASSES\n{}", kind.to_uppercase(), filler.classes(text)));
        }
        // TableGen gives its local functions the same names for each dialect.
        let rename = |text: String, local: &str| text.replace(local, &format!("{class}_{local}"));
        let locals = ["generatedTypeP", "generatedAttributeP", "__mlir_ods_local_"];
        self.add(Section::Definitions, name, locals.into_iter().fold(filler.definitions, rename));

        let forms = ["AttrDef", "TypeDef"].into_iter().flat_map(|class| self.records.instances(class, "dialect", name));
        let names = String::from_iter(forms.map(|own| format!("class {};", own.text("cppClassName"))));
        // Many `.td` files name MLIR's classes as if their dialect were within its namespace.
        self.add(Section::Names, name, within(home, &format!("using namespace ::mlir; {names}")));
        let others = String::from_iter(self.records.all("Dialect").map(|own| format!("{:?},", own.text("name"))));
        self.add(Section::Entry, name, format!("meliorate::offer<{home}::{class}>(registry, *hooks, {{{others}}});\n"));
        Ok(())
    }
}
