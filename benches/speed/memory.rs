//! Peak memory and leaks, as Linux reports them. Each figure comes from a process of its own.

use std::process::Command;
use std::{env, fs};

use meliorate::melior::ir::Module;

use crate::timing::{Work, context};

const JOB: &str = "MELIORATE_MEMORY_JOB";

fn kilobytes(field: &str) -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix(field)).map_or("unknown", str::trim).into()
}

/// If this process was started for a figure, prints it, and is true.
pub fn serve(pair: impl Fn(&str, usize) -> [Work; 2]) -> bool {
    let Ok(job) = env::var(JOB) else { return false };
    match job.split_once(' ') {
        Some(("leak", pass)) => {
            let ([Work { rewrite, program, .. }, _], context) = (pair(pass, 10), context(true));
            let resident_after = |runs: usize| {
                (0..runs).for_each(|_| {
                    _ = rewrite(&context, &mut Module::parse(&context, &program).expect("the input parses"))
                });
                kilobytes("VmRSS:")
            };
            print!("{} after 100 runs, {} after 1,100", resident_after(100), resident_after(1000));
        }
        Some((side, pass)) => print!("{}", pair(pass, 1)[usize::from(side == "mlir")].run(|_| kilobytes("VmHWM:")).1),
        None => {}
    }
    true
}

pub fn row(pass: &str) -> String {
    let ask = |job: &str| {
        let output = Command::new(env::current_exe().expect("it runs")).env(JOB, format!("{job} {pass}")).output();
        String::from_utf8_lossy(&output.expect("it starts again").stdout).into_owned()
    };
    format!("{pass}: peak {}, MLIR's {}; resident {}", ask("ours"), ask("mlir"), ask("leak"))
}
