//! A program of rules.

use std::fmt;
use std::sync::Arc;

use melior::pass::Pass;
use meliorate_tables::{RuleId, Tables};

use crate::eval::{Code, Cx};
use crate::report::Observer;
use crate::value::{Done, Val};

/// The rules and passes of one rule file with its imports, or of one `rules!`. It is cheap to clone.
#[derive(Clone)]
pub struct Rules {
    pub(super) code: Arc<dyn Code>,
    pub(super) observer: Option<Observer>,
    pub(super) verifies_all: bool,
}

/// Why a pass or a pattern could not be made.
#[derive(Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Rules {
    /// The names of the passes.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.tables().passes.iter().map(|pass| pass.name)
    }

    /// These rules, with what they do told to an observer. An observed pass runs on one thread.
    pub fn observed(&self, observer: &Observer) -> Rules {
        Rules { observer: Some(observer.clone()), ..self.clone() }
    }

    /// These rules, with every op that they build verified at once, and not only the first of each kind. They take
    /// none of the runtime's shortcuts. It is for tests.
    pub fn verifying(&self) -> Rules {
        Rules { verifies_all: true, ..self.clone() }
    }

    pub(crate) fn tables(&self) -> &Tables<'_> {
        self.code.tables()
    }
}

impl Observer {
    /// Lists the rules of all these passes in the counts, whether the passes run or not.
    pub fn expect(&self, rules: &Rules) {
        rules.tables().passes.iter().flat_map(|pass| pass.stages).for_each(|stage| self.start(rules.tables(), stage));
    }
}

/// The rules of a back end.
pub fn with_code(code: Arc<dyn Code>) -> Rules {
    Rules { code, observer: None, verifies_all: false }
}

type Entries = &'static [fn(Val, &mut Cx) -> Done<Val>];

/// The rules of generated code, which has a function for each.
pub fn compiled(tables: &'static Tables, entries: Entries, library: &'static [u8]) -> Rules {
    struct Compiled(&'static Tables<'static>, Entries, &'static [u8]);

    impl Code for Compiled {
        fn tables(&self) -> &Tables<'_> {
            self.0
        }

        fn library(&self) -> &[u8] {
            self.2
        }

        fn run(&self, rule: RuleId, subject: Val, cx: &mut Cx) -> Done<Val> {
            self.1[rule](subject, cx)
        }
    }
    with_code(Arc::new(Compiled(tables, entries, library)))
}

/// A pass that the checker has seen, with the defaults that it has checked.
pub fn default_pass(rules: &Rules, name: &str) -> Pass {
    rules.pass(name, "").expect("the pass and its defaults are checked")
}
