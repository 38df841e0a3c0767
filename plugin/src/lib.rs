//! The library's passes, for `mlir-opt --load-pass-plugin`.

meliorate::plugin!(meliorate_patterns::all());
