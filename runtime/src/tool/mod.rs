//! Tools that are made of rules: an `-opt`, and snapshot tests.

pub mod opt;
pub mod testing;
