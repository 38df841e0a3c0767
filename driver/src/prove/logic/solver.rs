//! The solver's process.

use std::io;
use std::path::Path;
use std::time::Duration;

use easy_smt::{Context, ContextBuilder, SExpr};
use meliorate_dsl::ods::cache::hash;
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::script::{Script, Theory};
use super::{Answer, power};

/// Neither side frees all that a question took, so the process starts anew after this many.
const QUESTIONS: usize = 2000;

pub struct Solver {
    /// A program and its arguments.
    command: Vec<String>,
    context: Option<Context>,
    asked: usize,
    impossible: FxHashSet<u64>,
    /// How long the hardest try at one formula may take.
    pub patience: Duration,
    /// For each kind of formula, the tactic that won the last race, and how long it took.
    pub(super) favourites: FxHashMap<u64, (usize, Duration)>,
}

impl Solver {
    pub fn new(command: &str, patience: Duration) -> Solver {
        let command = command.split_whitespace().map(String::from).collect();
        Solver {
            command,
            context: None,
            asked: 0,
            impossible: FxHashSet::default(),
            patience,
            favourites: FxHashMap::default(),
        }
    }

    fn is(&self, name: &str) -> bool {
        let program = Path::new(self.command.first().map_or("", String::as_str));
        program.file_name().is_some_and(|own| own.to_string_lossy().starts_with(name))
    }

    fn start(&self) -> io::Result<Context> {
        let usual: &[&str] = if self.is("z3") {
            &["-smt2", "-in"]
        } else if self.is("cvc5") {
            &["--lang=smt2", "--incremental", "--quiet"]
        } else {
            &[]
        };
        let (program, given) = self.command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let arguments = usual.iter().copied().chain(given.iter().map(String::as_str));
        let mut context = ContextBuilder::new().solver(program).solver_args(arguments).build()?;
        if !self.is("z3") {
            context.set_logic("ALL")?;
        }
        Ok(context)
    }

    /// Whether a script can hold, and if so the values of some unknowns. True is 1, and bits have a sign.
    pub(super) fn ask(
        &mut self,
        script: &Script,
        wanted: &[String],
        time: Duration,
    ) -> io::Result<Answer<Vec<BigInt>>> {
        // z3 can report its time limit as an error, and cvc5 has only some floats.
        let gave_up =
            |error: &io::Error| ["canceled", "not supported"].iter().any(|own| error.to_string().contains(own));
        self.exchange(script, wanted, time)
            .or_else(|error| if gave_up(&error) { Ok(Answer::Unknown) } else { Err(error) })
    }

    /// After an error, the next question starts a new process.
    fn exchange(&mut self, script: &Script, wanted: &[String], time: Duration) -> io::Result<Answer<Vec<BigInt>>> {
        let key = hash(script);
        if self.impossible.contains(&key) {
            return Ok(Answer::No);
        }
        self.asked += 1;
        let mut context =
            self.context.take().filter(|_| !self.asked.is_multiple_of(QUESTIONS)).map_or_else(|| self.start(), Ok)?;
        let (limit, check) = match script.theory {
            _ if !self.is("z3") => (self.is("cvc5").then_some(":tlimit-per"), "(check-sat)"),
            // After a `push`, z3's `check-sat` no longer simplifies first.
            Theory::Bits => (Some(":timeout"), "(check-sat-using qfbv)"),
            Theory::Floats => (Some(":timeout"), "(check-sat-using qffp)"),
            Theory::Integers => (Some(":timeout"), "(check-sat-using (then simplify propagate-values solve-eqs smt))"),
        };
        context.push()?;
        for (name, sort) in &script.unknowns {
            context.declare_const(name, context.atom(sort))?;
        }
        context.assert(context.atom(script.formula()))?;
        limit.map_or(Ok(()), |option| context.set_option(option, context.numeral(time.as_millis())))?;
        context.raw_send(context.atom(check))?;
        let said = context.raw_recv()?;
        let answer = match context.get_atom(said) {
            Some("unsat") => {
                self.impossible.insert(key);
                Answer::No
            }
            Some("sat") if wanted.is_empty() => Answer::Yes(Vec::new()),
            Some("sat") => {
                let values = context.get_value(wanted.iter().map(|name| context.atom(name)).collect())?;
                let numbers = values.iter().map(|&(_, value)| number(&context, value)).collect::<Option<_>>();
                Answer::Yes(numbers.ok_or_else(|| io::Error::other("its model is not made of numbers"))?)
            }
            Some("unknown") => Answer::Unknown,
            _ => return Err(io::Error::other(format!("it said {}", context.display(said)))),
        };
        context.pop()?;
        self.context = Some(context);
        Ok(answer)
    }
}

fn number(context: &Context, value: SExpr) -> Option<BigInt> {
    let bits = |digits: &str, each: u32| {
        let (number, width) = (BigInt::parse_bytes(digits.as_bytes(), 1 << each)?, digits.len() as u32 * each);
        Some(if number.bit(u64::from(width) - 1) { number - power(width) } else { number })
    };
    match (context.get_atom(value), context.get_list(value)) {
        (Some(truth @ ("true" | "false")), _) => Some(u8::from(truth == "true").into()),
        (Some(text), _) => match text.split_at_checked(2) {
            Some(("#b", digits)) => bits(digits, 1),
            Some(("#x", digits)) => bits(digits, 4),
            _ => text.parse().ok(),
        },
        (_, Some(&[_minus, size])) => Some(-number(context, size)?),
        _ => None,
    }
}
