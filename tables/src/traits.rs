//! The traits and interfaces that the runtime asks of any op. The prelude's enum and the bridge's code come from here.

macro_rules! traits {
    ($($variant:ident $name:literal = $test:literal;)*) => {
        /// A question about an op.
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        #[repr(u32)]
        #[allow(missing_docs)]
        pub enum Trait { $($variant),* }

        /// Each trait, with its name in the language if it has one, and its test in C++. Those with names come first.
        pub const TRAITS: &[(Trait, &str, &str)] = &[$((Trait::$variant, $name, $test)),*];
    };
}

traits! {
    AllocationScope "allocation_scope" = "op->hasTrait<OpTrait::AutomaticAllocationScope>()";
    Branch "branch" = "isa<BranchOpInterface>(op)";
    Call "call" = "isa<CallOpInterface>(op)";
    Function "function" = "isa<FunctionOpInterface>(op)";
    IsolatedFromAbove "isolated_from_above" = "op->hasTrait<OpTrait::IsIsolatedFromAbove>()";
    Loop "loop" = "isa<LoopLikeOpInterface>(op)";
    MemRefsNormalizable "memrefs_normalizable" = "op->hasTrait<OpTrait::MemRefsNormalizable>()";
    ParallelRegion "parallel_region" = "op->hasTrait<OpTrait::HasParallelRegion>()";
    NoMemoryEffect "no_memory_effect" = "isMemoryEffectFree(op)";
    SingleBlock "single_block" = "op->hasTrait<OpTrait::SingleBlock>()";
    Terminator "terminator" = "op->hasTrait<OpTrait::IsTerminator>()";
    Speculatable "speculatable" = "isSpeculatable(op)";
    Constant "constant" = "op->hasTrait<OpTrait::ConstantLike>()";
    RegionBranch "" = "isa<RegionBranchOpInterface>(op)";
    ReturnLike "" = "op->hasTrait<OpTrait::ReturnLike>() || isa<RegionBranchTerminatorOpInterface>(op)";
    Select "" = "isa<SelectLikeOpInterface>(op)";
    Symbol "" = "isa<SymbolOpInterface>(op)";
    SymbolTable "" = "op->hasTrait<OpTrait::SymbolTable>()";
    TriviallyDead "" = "isOpTriviallyDead(op)";
    MayBeGraph "" = "!op->isRegistered() || isa<RegionKindInterface>(op)";
    Unregistered "" = "!op->isRegistered()";
    IndexingMaps "" = "isa<IndexingMapOpInterface>(op)";
    DataLayout "" = "isa<DataLayoutOpInterface, ModuleOp>(op)";
}
