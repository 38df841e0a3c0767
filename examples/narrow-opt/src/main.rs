//! `mlir-opt` with one more pass, `--narrow-buffers`.

#![forbid(unsafe_code)]

meliorate::include_rules!("narrow.rules");

fn main() -> std::process::ExitCode {
    meliorate::opt::Tool::new([rules()]).run()
}
