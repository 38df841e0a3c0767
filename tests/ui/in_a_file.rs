meliorate::include_rules!("in_a_file.rules");

fn main() {
    let _ = tidy();
}
