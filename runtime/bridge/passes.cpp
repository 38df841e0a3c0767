// Passes that forward to Rust, diagnostics, threads, and mlir-opt's main.

#include "bridge.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/ToolOutputFile.h"

#include <deque>
#include <mutex>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

struct OptionInfo {
  StringRef name, doc, defaultValue;
  bool isFlag, isList;
};

// The value of an option, or one item of it if it is a list.
struct OptionText {
  size_t option;
  StringRef text;
};

// A pass that Rust defines. Its strings live as long as `state`.
struct PassInfoFromRust {
  void *state;
  StringRef name, doc;
  ArrayRef<OptionInfo> options;
  ArrayRef<StringRef> dialects;
  void (*drop)(void *);
  bool (*check)(void *, ArrayRef<OptionText> values, Sink<StringRef> complain);
  // What one place of a pipeline remembers, on all threads.
  void *(*newMemory)();
  void (*dropMemory)(void *);
  void (*forget)(void *memory);
  bool (*run)(void *, void *memory, Operation *, ArrayRef<OptionText> values);
};

namespace {

using SharedInfo = std::shared_ptr<const PassInfoFromRust>;

SharedInfo share(const PassInfoFromRust *info) {
  return SharedInfo(new PassInfoFromRust(*info), [](const PassInfoFromRust *last) { last->drop(last->state), delete last; });
}

TypeID identify(StringRef name) {
  static std::mutex mutex;
  static llvm::StringMap<SelfOwningTypeID> identities;
  std::lock_guard<std::mutex> guard(mutex);
  return identities[name];
}

// Loads dialects by name when a pass manager starts, before any thread does.
struct Loader : DialectExtensionBase {
  explicit Loader(std::vector<std::string> names) : DialectExtensionBase({"builtin"}), names(std::move(names)) {}

  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const override {
    for (const std::string &name : names)
      context->getOrLoadDialect(name);
  }
  std::unique_ptr<DialectExtensionBase> clone() const override { return std::make_unique<Loader>(names); }

  std::vector<std::string> names;
};

class RustPass : public Pass {
public:
  explicit RustPass(SharedInfo shared, std::shared_ptr<void> common = nullptr)
      : Pass(identify(shared->name)), info(std::move(shared)),
        memory(common ? common : std::shared_ptr<void>(info->newMemory(), info->dropMemory)) {
    for (const OptionInfo &option : info->options) {
      if (option.isList)
        lists.emplace_back(*this, option.name, llvm::cl::desc(option.doc));
      else if (option.isFlag)
        flags.emplace_back(*this, option.name, llvm::cl::desc(option.doc), llvm::cl::init(option.defaultValue == "true"));
      else
        texts.emplace_back(*this, option.name, llvm::cl::desc(option.doc), llvm::cl::init(option.defaultValue.str()));
    }
  }

  StringRef getName() const override { return info->name; }
  StringRef getArgument() const override { return info->name; }
  StringRef getDescription() const override { return info->doc; }
  bool canScheduleOn(RegisteredOperationName) const override { return true; }
  std::unique_ptr<Pass> clonePass() const override { return std::make_unique<RustPass>(info, memory); }

  LogicalResult initializeOptions(StringRef text, function_ref<LogicalResult(const Twine &)> onError) override {
    Sink<StringRef> complain{&onError, [](void *handler, StringRef message) { (void)(*static_cast<decltype(onError) *>(handler))(message); }};
    return success(succeeded(Pass::initializeOptions(text, onError)) && info->check(info->state, values(), complain));
  }

  // A pass manager asks this at the start of each run.
  void getDependentDialects(DialectRegistry &registry) const override {
    info->forget(memory.get());
    std::vector<std::string> names(info->dialects.begin(), info->dialects.end());
    registry.addExtension(identify(" " + llvm::join(names, " ")), std::make_unique<Loader>(names));
  }

  void runOnOperation() override {
    if (!info->run(info->state, memory.get(), getOperation(), values()))
      signalPassFailure();
  }

private:
  SmallVector<OptionText> values() {
    SmallVector<OptionText> values;
    auto [flag, text, list] = std::tuple(flags.begin(), texts.begin(), lists.begin());
    for (auto [position, option] : llvm::enumerate(info->options)) {
      if (option.isList)
        for (const std::string &item : *list++)
          values.push_back({position, item});
      else
        values.push_back({position, option.isFlag ? StringRef(*flag++ ? "true" : "false") : StringRef(text++->getValue())});
    }
    return values;
  }

  SharedInfo info;
  std::shared_ptr<void> memory;
  std::deque<Option<bool>> flags;
  std::deque<Option<std::string>> texts;
  std::deque<ListOption<std::string>> lists;
};

} // namespace

namespace test {
void registerTestDialect(DialectRegistry &);
}

struct Note {
  Location location;
  StringRef message;
};

extern "C" {

// Null, after a call of `complain`, if the options are wrong.
Pass *meliorate_pass_new(const PassInfoFromRust *info, StringRef options, Sink<StringRef> complain) {
  auto pass = std::make_unique<RustPass>(share(info));
  auto onError = [&](const Twine &message) { return complain(message.str()), failure(); };
  return succeeded(pass->initializeOptions(options, onError)) ? pass.release() : nullptr;
}

bool meliorate_is_taken(StringRef name) {
  return PassInfo::lookup(name) || PassPipelineInfo::lookup(name) || llvm::cl::getRegisteredOptions().count(name);
}

// False if the name is taken, on which MLIR would abort.
bool meliorate_pass_register(const PassInfoFromRust *info) {
  SharedInfo shared = share(info);
  if (meliorate_is_taken(info->name))
    return false;
  registerPass([shared] { return std::make_unique<RustPass>(shared); });
  return true;
}

bool meliorate_pass_add(OpPassManager *manager, StringRef name, StringRef options, const Sink<StringRef> *complain) {
  const PassRegistryEntry *entry = PassInfo::lookup(name);
  entry = entry ? entry : PassPipelineInfo::lookup(name);
  manager->setNesting(OpPassManager::Nesting::Implicit);
  auto onError = [&](const Twine &message) { return (*complain)(message.str()), failure(); };
  return entry && succeeded(entry->addToPipeline(*manager, options, onError));
}

// The severities are those of `DiagnosticSeverity`: 1 is a warning, 2 an error and 3 a remark.
void meliorate_diagnose(Location location, uint32_t severity, StringRef message, ArrayRef<Note> notes) {
  InFlightDiagnostic diagnostic = location.getContext()->getDiagEngine().emit(location, DiagnosticSeverity(severity));
  diagnostic << message;
  for (const Note &note : notes)
    diagnostic.attachNote(note.location) << note.message;
}

size_t meliorate_threads(MLIRContext *context) { return context->getNumThreads(); }

void meliorate_parallel(MLIRContext *context, size_t count, Sink<size_t> work) { parallelFor(context, 0, count, work); }

// A module that the verifier has not seen, or null.
Operation *meliorate_parse_unverified(MLIRContext *context, StringRef text, StringRef name) {
  return parseSourceString<ModuleOp>(text, ParserConfig(context, /*verifyAfterParse=*/false), name).release();
}

// Lists a flag in --help, and makes the command line accept it. Rust reads it itself. The strings are static.
void meliorate_add_flag(StringRef name, StringRef doc, StringRef value, bool needsValue) {
  static auto *flags = new std::deque<llvm::cl::list<std::string>>;
  flags->emplace_back(name, llvm::cl::desc(doc), llvm::cl::value_desc(value),
                      needsValue ? llvm::cl::ValueRequired : value.empty() ? llvm::cl::ValueDisallowed : llvm::cl::ValueOptional);
}

// A fast pass spends much of its time on page faults. So heaps grow in large steps, since each step stalls the other
// threads, and the first step asks for huge pages. Memory that is not touched costs nothing.
void meliorate_tune_heap() {
#ifdef __GLIBC__
  mallopt(M_TOP_PAD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  uintptr_t start = llvm::alignTo(uintptr_t(sbrk(0)), getpagesize());
  void *volatile step = malloc(16 << 20);
  free(step);
  if (uintptr_t end = uintptr_t(sbrk(0)); end > start)
    madvise(reinterpret_cast<void *>(start), end - start, MADV_HUGEPAGE);
#endif
}

// The arguments, with each `@file` replaced by the words in it. One that cannot be read is left for the parser to report.
void meliorate_opt_expand(ArrayRef<const char *> arguments, const Sink<StringRef> *sink) {
  llvm::BumpPtrAllocator allocator;
  SmallVector<const char *> words(arguments);
  llvm::consumeError(llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words));
  llvm::for_each(words, *sink);
}

// Parses the command line, and gives the names of the input and of the output.
void meliorate_opt_parse(ArrayRef<char *> arguments, DialectRegistry *registry, const Sink<StringRef> *sink) {
  registerAllGPUToLLVMIRTranslations(*registry);
#ifdef MLIR_INCLUDE_TESTS
  // As the mlir-opt of this installation does, so that MLIR's own tests can be run.
  ::test::registerTestDialect(*registry);
#endif
  auto [input, output] = registerAndParseCLIOptions(arguments.size(), const_cast<char **>(arguments.data()),
                                                    "MLIR's optimizer driver, with passes written in Meliorate\n", *registry);
  (*sink)(input), (*sink)(output);
}

bool meliorate_opt_run(const ArrayRef<char *> *arguments, DialectRegistry *registry, StringRef input, StringRef output) {
  int count = arguments->size();
  char **words = const_cast<char **>(arguments->data());
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return succeeded(MlirOptMain(count, words, input, output, *registry));

  // The files are opened here because MLIR's lexer rejects a byte-order mark.
  llvm::InitLLVM process(count, words);
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> source = openInputFile(input, &problem);
  std::unique_ptr<llvm::ToolOutputFile> target = source ? openOutputFile(output, &problem) : nullptr;
  if (!target)
    return llvm::errs() << problem << "\n", false;
  if (StringRef text = source->getBuffer(); text.consume_front("\xef\xbb\xbf"))
    source = llvm::MemoryBuffer::getMemBufferCopy(text, source->getBufferIdentifier());
  return succeeded(MlirOptMain(target->os(), std::move(source), *registry, config)) && (target->keep(), true);
}

} // extern "C"
