//! Rows whose every run has a process of its own, so that none gains from the memory that another has left.

use std::process::{Command, exit};
use std::{env, fs};

use meliorate::melior::ir::Module;

use crate::timing::{Bench, Work, context, is_wanted};

/// Which side of its one row a process is to run.
const SIDE: &str = "MELIORATE_BENCH_SIDE";

/// Whether this process was started for one run.
pub fn is_child() -> bool {
    env::var_os(SIDE).is_some()
}

/// A figure of this process's memory, as Linux reports it.
fn megabytes(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").expect("this is Linux");
    let figure = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB")?.trim().parse().ok());
    figure.unwrap_or(f64::NAN) / 1024.0
}

/// Prints the seconds that the rewrite takes, and the megabytes that parsing and rewriting add at their peak.
fn serve(work: Work) -> ! {
    let context = context(work.has_threads);
    // This resets the peak.
    fs::write("/proc/self/clear_refs", "5").expect("this is Linux");
    let before = megabytes("VmRSS:");
    let time = (work.rewrite)(&context, &mut Module::parse(&context, &work.program).expect("the input parses"));
    print!("{} {}", time.as_secs_f64(), megabytes("VmHWM:") - before);
    exit(0)
}

impl Bench {
    /// Adds a row for the times of two sides, and one for their memory.
    pub fn compare_apart(&mut self, name: &str, make: impl Fn(usize) -> Work) {
        if !is_wanted(name) {
            return;
        }
        if let Some(side) = env::var(SIDE).ok().and_then(|side| side.parse().ok()) {
            serve(make(side));
        }
        let run = |side: &str| {
            let output = Command::new(env::current_exe().expect("it runs")).env(SIDE, side).arg(name).output();
            let text = String::from_utf8(output.expect("it starts again").stdout).expect("it prints text");
            Vec::from_iter(text.split(' ').map(|word| word.parse::<f64>().expect("it prints two figures")))
        };
        let pairs = Vec::from_iter((0..5).map(|_| ["0", "1"].map(run)));
        let column = |index: usize| Vec::from_iter(pairs.iter().map(|pair| pair.each_ref().map(|own| own[index])));
        self.add_row(name, &column(0));
        self.add_figures("  and memory", &column(1), 1.0, "MB");
    }

    /// Adds a row for the memory of a process after 50 runs of a work in one context, and after 500.
    pub fn look_for_leaks(&mut self, name: &str, make: impl Fn() -> Work) {
        if is_wanted(name) {
            let (Work { rewrite, program, .. }, context) = (make(), context(true));
            let resident_after = |runs: usize| {
                for _ in 0..runs {
                    rewrite(&context, &mut Module::parse(&context, &program).expect("the input parses"));
                }
                megabytes("VmRSS:")
            };
            self.add_figures(name, &[[50, 450].map(resident_after)], 1.0, "MB");
        }
    }
}
