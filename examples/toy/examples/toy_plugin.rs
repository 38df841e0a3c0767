//! The toy dialect and its lowering, as a plugin for `mlir-opt`.

mod toy {
    include!(concat!(env!("OUT_DIR"), "/toy.rs"));
}

meliorate::plugin!([toy::rules()]);
