//! The types and attributes of dialects, by their parameters.

use crate::support::*;

meliorate::include_rules!("forms.rules");

const TYPES: &str = r#"!llvm.ptr; !llvm.ptr<3>; !llvm.array<4 x array<2 x ptr<1>>>; !llvm.array<0 x vector<4xf32>>;
    !llvm.struct<()>; !llvm.struct<packed (i8, struct<(ptr, f32)>)>; !llvm.struct<"a, (b)", (i1)>; !llvm.void;
    !llvm.func<void ()>; !llvm.func<i32 (ptr, ...)>; !llvm.func<struct<(i8)> (...)>; !async.value<memref<?x4xf32>>;
    !async.token; !emitc.opaque<"a<\"b\">">; !emitc.ptr<!emitc.ptr<i8>>;
    !ptr.ptr<#ptr.generic_space>; !transform.op<"scf.for">;
    !nvgpu.tensormap.descriptor<tensor = memref<4x32xf32, 3>, swizzle = swizzle_128b, l2promo = none, oob = nan, interleave = none>;
    !nvgpu.mbarrier.group<memorySpace = 3>; !nvgpu.mbarrier.group<memorySpace = 3, num_barriers = 5>"#;

const ATTRIBUTES: &str = r#"#llvm.linkage<weak_odr>; #arith.fastmath<nnan,contract>; #arith.fastmath<fast>;
    #gpu.address_space<workgroup>; #gpu.thread<linear_dim_1>; #nvvm.shape<m = 16, n = 8, k = 4>; #llvm.loop_unroll<count = 4 : i32>;
    #llvm.loop_annotation<unroll = <disable = true>, mustProgress = true>; #llvm.di_file<"a in b" in "/c">;
    #spirv.entry_point_abi<workgroup_size = [1, 2, 3], target_width = 8>; #spirv.entry_point_abi<>;
    #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed), crdWidth = 16, explicitVal = 1.0 : f32}>;
    #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique, nonordered), j : singleton(soa))}>;
    #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4])}>;
    #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(1, 4, ?)>) -> (i : compressed)}>"#;

#[test]
fn each_is_made_again_from_its_parameters() {
    let program = format!(
        r#""test.types"() {{types = [{}]}} : () -> ()
        "test.attributes"() {{attributes = [{}]}} : () -> ()"#,
        TYPES.replace(';', ","),
        ATTRIBUTES.replace(';', ",")
    );
    for rules in both_back_ends(rules(), "suite/forms.rules") {
        try_apply(std::slice::from_ref(&rules), "--remake", &program).unwrap_or_else(|errors| panic!("{errors}"));
        let other = try_apply(&[rules], "--remake", &program.replace("!async.token", "!async.group")).unwrap_err();
        assert!(other.contains("!async.group became ?"), "{other}");
    }
}

#[test]
fn a_dialect_that_the_crate_links_to_is_one_safe_call() {
    let (context, registry) = (meliorate::melior::Context::new(), meliorate::melior::dialect::DialectRegistry::new());
    meliorate::link_dialect!(scf, &registry);
    context.append_dialect_registry(&registry);
    context.load_all_available_dialects();
    assert!(context.is_registered_operation("scf.for"));
}
