//! Times two pieces of work in turns, so that a busy machine slows both alike.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use meliorate::melior::Context;
use meliorate::melior::ir::Module;
use meliorate::melior::pass::{Pass, PassManager};
use meliorate::melior::utility::parse_pass_pipeline;

pub type Rewrite = Box<dyn Fn(&Context, &mut Module) -> Duration>;

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn managed(fill: impl Fn(&PassManager) + 'static) -> Rewrite {
    Box::new(move |context, module| {
        let manager = PassManager::new(context);
        manager.enable_verifier(false);
        fill(&manager);
        timed(|| manager.run(module).expect("the pass succeeds"))
    })
}

pub fn ours(make: impl Fn() -> Pass + 'static) -> Rewrite {
    managed(move |manager| manager.add_pass(make()))
}

pub fn mlirs(name: &'static str) -> Rewrite {
    meliorate::melior::utility::register_all_passes();
    managed(move |manager| {
        parse_pass_pipeline(manager.as_operation_pass_manager(), &format!("builtin.module({name})"))
            .expect("MLIR has the pass")
    })
}

pub fn context(has_threads: bool) -> Context {
    let context = meliorate::context();
    context.enable_multi_threading(has_threads);
    context
}

/// A rewrite of a program. Each run has a new context and parses the program anew, untimed.
pub struct Work {
    pub rewrite: Rewrite,
    pub program: String,
    pub has_threads: bool,
}

impl Work {
    pub fn new(rewrite: Rewrite, program: String) -> Work {
        Work { rewrite, program, has_threads: false }
    }

    pub fn run<T>(&self, then: impl FnOnce(&Module) -> T) -> (Duration, T) {
        let context = context(self.has_threads);
        let mut module = Module::parse(&context, &self.program).expect("the input parses");
        ((self.rewrite)(&context, &mut module), then(&module))
    }
}

/// Whether a name holds the filter on the command line, for work that criterion does not see.
pub fn is_wanted(name: &str) -> bool {
    std::env::args().skip(1).filter(|word| !word.starts_with('-')).all(|word| name.contains(&word))
}

/// Criterion, and the table of ratios that is printed at the end.
pub struct Bench {
    pub criterion: Criterion,
    pub rows: Vec<String>,
}

impl Bench {
    /// Criterion reports the first work's time. The row has both medians, and that of the second's time over the first's.
    pub fn compare(&mut self, name: &str, make: impl Fn() -> [Work; 2]) {
        let (mut works, mut pairs) = (None, Vec::new());
        let mut group = self.criterion.benchmark_group("speed");
        group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
            let works = works.get_or_insert_with(&make);
            bencher.iter_custom(|count| {
                let mut pair = || {
                    let [first, second] = works.each_ref().map(|work| work.run(|_| ()).0);
                    pairs.push([first, second].map(|time| time.as_secs_f64()));
                    first
                };
                (0..count).map(|_| pair()).sum()
            });
        });
        group.finish();
        if !pairs.is_empty() {
            self.add_row(name, &pairs);
        }
    }

    /// As `compare`, with five pairs and without criterion, for inputs that take long to parse.
    pub fn compare_briefly(&mut self, name: &str, make: impl Fn() -> [Work; 2]) {
        if is_wanted(name) {
            let works = make();
            let pairs: Vec<[f64; 2]> =
                (0..5).map(|_| works.each_ref().map(|work| work.run(|_| ()).0.as_secs_f64())).collect();
            self.add_row(name, &pairs);
        }
    }

    pub fn add_row(&mut self, name: &str, pairs: &[[f64; 2]]) {
        self.add_figures(name, pairs, 1e3, "ms");
    }

    pub fn add_figures(&mut self, name: &str, pairs: &[[f64; 2]], scale: f64, unit: &str) {
        let median = |of: fn(&[f64; 2]) -> f64| {
            let mut values: Vec<f64> = pairs.iter().map(of).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let (first, second, ratio) =
            (scale * median(|pair| pair[0]), scale * median(|pair| pair[1]), median(|pair| pair[1] / pair[0]));
        let row = format!("{name:<58} {first:>9.2} {unit} {second:>9.2} {unit} {ratio:>7.2}x");
        println!("{row}");
        self.rows.push(row);
    }
}
