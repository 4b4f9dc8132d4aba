// Where a kernel's native code comes from: a bundle, else the disk cache, else the compiler.
// tiers.cpp decides when.
#include "native/kernel.hpp"

#include "interpreter/interpreter.hpp"
#include "native/bundles.hpp"
#include "native/compiler.hpp"
#include "native/disk.hpp"
#include "native/executable.hpp"
#include "native/process.hpp"
#include "os/process.hpp"
#include "profile/counters.hpp"
#include "support/log.hpp"
#include "support/tuning.hpp"

namespace sinter::native {
namespace {

uint64_t estimate_compile_cost(const kernel::Program& program) {
  uint64_t cost = tuning::kCompileTime;
  for (const kernel::Instruction& in : program.code)
    cost += tuning::kCompileTimePerInstruction * cost_of(in);
  return cost;
}

void store_on_disk(ByteSpan program, const CodeView& code) {
  try {
    if (const std::optional<DiskCache> disk = DiskCache::create()) disk->store(program, code);
  } catch (const IoError& error) {
    log_event("kernel {}: not saved in the disk cache: {}", key_of(program), error.what());
  }
}

}  // namespace

Kernel::Kernel(kernel::Program program, std::vector<uint8_t> bytes)
    : program_(std::move(program)),
      bytes_(std::move(bytes)),
      key_(key_of(bytes_)),
      compile_cost_(estimate_compile_cost(program_)) {}

Kernel::~Kernel() {
  delete routine_.load();
  delete code_.load();
  delete explainer_.load();
}

std::string Kernel::name() const { return to_text(key_); }

uint64_t Kernel::interpret(const kernel::Call& call) const {
  if (interpreter_substitute) [[unlikely]]
    return interpreter_substitute(program_, call);
  const auto make = [&] { return std::make_unique<interpreter::Routine>(program_, active_isa()); };
  return fill_once(routine_, make).run(call);
}

bool Kernel::is_bundled() const { return bundled_code(bytes_, active_isa()).has_value(); }

void Kernel::set_explainer(Explainer explainer) {
  fill_once(explainer_, [&] { return std::make_unique<const Explainer>(std::move(explainer)); });
}

// Returns false if another thread was first.
bool Kernel::install(const CodeView& code) {
  auto mine = std::make_unique<const Executable>(code);
  const Executable* const candidate = mine.get();
  const Executable& installed = fill_once(code_, [&] { return std::move(mine); });
  entry_.store(installed.entry(), std::memory_order_release);
  if (&installed != candidate) return false;
  if (const std::string wanted = os::environment("SINTER_PERF_MAP");
      !wanted.empty() && wanted != "0")
    installed.tell_perf(format("sinter kernel {} ({})", name(), summary_of(program_)));
  return true;
}

bool Kernel::find_in_bundles() {
  if (bundle_count() == 0) return false;
  const Stopwatch stopwatch;
  const std::optional<CodeView> code = bundled_code(bytes_, active_isa());
  if (!code) {
    note_miss(bytes_, explainer_.load());
  } else if (install(*code)) {
    count(Counter::BundleHits);
    log_event("kernel {}: bundle hit for {} in {}", name(), isa_name(code->isa), stopwatch);
  }
  return code.has_value();
}

Kernel::Found Kernel::find_on_disk() {
  const Stopwatch stopwatch;
  const Isa isa = active_isa();
  Bytes buffer;
  std::optional<CodeView> code;
  try {
    if (const std::optional<DiskCache> disk = DiskCache::open())
      code = disk->load(bytes_, isa, buffer);
  } catch (const IoError& error) {
    log_event("kernel {}: the disk cache is not used: {}", name(), error.what());
  } catch (const ValueError& error) {
    log_event("kernel {}: its entry in the disk cache is not used: {}", name(), error.what());
    return Found::Damage;
  }
  if (!code) return Found::Nothing;
  if (!install(*code)) return Found::Code;
  count(Counter::DiskCacheHits);
  log_event("kernel {}: disk cache hit for {} in {}", name(), isa_name(isa), stopwatch);
  return Found::Code;
}

// By the time that its turn comes, another thread or process may have done the work.
void Kernel::compile_now() {
  const CompilerTurn turn(this);
  if (entry_.load() || find_on_disk() == Found::Code) return;
  check_jit();
  const Stopwatch stopwatch;
  const kernel::NativeCode code = compile(bytes_, active_isa());
  count(Counter::KernelsCompiled);
  log_event("kernel {}: compiled for {} in {} ({} bytes; {})", name(), isa_name(code.isa),
            stopwatch, code.image.size(), summary_of(program_));
  install(view_of(code));
  store_on_disk(bytes_, view_of(code));
}

}  // namespace sinter::native
