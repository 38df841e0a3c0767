//! Lowers `my.byte_count` together with the memref dialect. Cargo finds the library's rules by the dependency.

meliorate::include_rules!("byte_count.rules");
