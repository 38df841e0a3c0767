//! Tests of the language and the library, from outside.

#![forbid(unsafe_code)]

mod corners;
mod descriptors;
mod docs;
mod examples;
mod faults;
mod features;
mod forms;
mod generated;
mod identities;
mod language;
mod layouts;
mod library;
mod meanings;
mod melior_drivers;
mod observing;
mod odd_input;
mod pipelines;
mod programs;
mod proofs;
mod random_programs;
mod shortcuts;
mod sparse;
mod structure;
mod support;
mod transfers;
mod verifier;

#[test]
fn mistakes_point_at_the_users_own_tokens() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
