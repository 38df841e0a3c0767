//! Rules as passes of MLIR.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use melior::pass::Pass;

use super::{Error, Rules};
use crate::drivers;
use crate::eval::Job;
use crate::mlir::{self, Op, OptionInfo, OptionTexts, PassCode};
use crate::program::options::{self, OptionValue};
use crate::program::{Settings, Setup};
use crate::rewrite::symbols::Surroundings;

impl Rules {
    /// A pass for a melior `PassManager`. The options are written as for `mlir-opt`: `"a=1 b=true"`.
    pub fn pass(&self, name: &str, options: &str) -> Result<Pass, Error> {
        mlir::make_pass(self.pass_code(name)?, options).map_err(Error)
    }

    /// Makes the passes known to MLIR by their names, for textual pipelines. Call it once.
    pub fn register_passes(&self) -> Result<(), Error> {
        self.passes().try_for_each(|name| self.register_pass(name))
    }

    pub(crate) fn register_pass(&self, name: &str) -> Result<(), Error> {
        let is_registered = mlir::register_pass(self.pass_code(name)?);
        is_registered.then_some(()).ok_or_else(|| Error(format!("the name `{name}` is taken by another pass or flag")))
    }

    /// A pass's index, and its options as MLIR reads them.
    pub(super) fn read_options(&self, name: &str, options: &str) -> Result<(usize, Settings), Error> {
        let code = self.pass_code(name)?;
        let (index, checked) = (code.index, code.checked.clone());
        mlir::make_pass(code, options).map_err(Error)?;
        Ok((index, checked.get().cloned().unwrap_or_default()))
    }

    fn pass_code(&self, name: &str) -> Result<RulePass, Error> {
        let (tables, mut options) = (self.tables(), Vec::<OptionInfo>::new());
        let Some(index) = self.passes().position(|own| own == name) else {
            return Err(Error(format!(
                "no pass is named `{name}`; there are: {}",
                Vec::from_iter(self.passes()).join(", ")
            )));
        };
        // The passes of a sequence may each have an option of one name. One flag sets them all.
        for option in tables.passes[index].options.iter().map(|&option| options::info(&tables.options[option], tables))
        {
            options.extend(options.iter().all(|own| own.name != option.name).then_some(option));
        }
        options.push(options::remarks());
        Ok(RulePass { rules: self.clone(), index, options, checked: Arc::default() })
    }
}

struct RulePass {
    rules: Rules,
    index: usize,
    options: Vec<OptionInfo>,
    /// The first options that MLIR had checked.
    checked: Arc<OnceLock<Settings>>,
}

impl RulePass {
    fn own(&self) -> &meliorate_tables::Pass<'_> {
        &self.rules.tables().passes[self.index]
    }

    fn settings(&self, texts: &OptionTexts) -> Result<Settings, String> {
        let (tables, mut given) = (self.rules.tables(), Vec::new());
        for (info, text) in texts
            .iter()
            .map(|(position, text)| (&self.options[*position], text))
            .filter(|(info, text)| info.default != **text)
        {
            given.extend(
                self.own()
                    .options
                    .iter()
                    .filter(|&&own| tables.options[own].name == info.name)
                    .map(|&own| (own, text.as_str())),
            );
        }
        let remarks = texts.last().is_some_and(|(_, remarks)| remarks == "true");
        Ok(Settings {
            options: OptionValue::all(tables, &given)?,
            remarks,
            verifies_all: self.rules.verifies_all,
            is_pattern: false,
        })
    }
}

impl PassCode for RulePass {
    type Memory = Surroundings;

    fn name(&self) -> &str {
        self.own().name
    }

    fn doc(&self) -> &str {
        self.own().doc
    }

    fn options(&self) -> &[OptionInfo] {
        &self.options
    }

    fn dialects(&self) -> &[&str] {
        self.rules.tables().dialects
    }

    fn check(&self, values: &OptionTexts) -> Result<(), String> {
        self.settings(values).map(|settings| _ = self.checked.set(settings)).map_err(|message| message + "\n")
    }

    fn run(&self, memory: &Mutex<Surroundings>, op: Op, values: &OptionTexts) -> bool {
        let (Ok(settings), Rules { code, observer, .. }) = (self.settings(values), &self.rules) else { return false };
        let outer_table = memory.lock().unwrap_or_else(PoisonError::into_inner).visit(op);
        let (mut setup, mut census) = (Setup::new(code.tables(), None, op, settings), None);
        self.own().stages.iter().all(|stage| {
            setup.enter(stage);
            let job =
                Job { setup: &setup, code: &**code, observer: observer.as_ref(), outer_table: outer_table.as_ref() };
            drivers::run(job, &mut census)
        })
    }
}
