#include "native/bundles.hpp"

#include <algorithm>
#include <map>
#include <sinter/bundles.hpp>

#include "kernel/call.hpp"
#include "kernel/serialize.hpp"
#include "native/build_id.hpp"
#include "native/disk.hpp"
#include "native/policy.hpp"
#include "native/process.hpp"
#include "support/log.hpp"

namespace sinter {
namespace native {
namespace {

constexpr size_t kMaxMisses = 1000;

struct Loaded {
  std::map<Key, Bytes> files;                 // by their hash, so that loading again costs nothing
  std::multimap<Key, CodeView> code;          // points into `files`
  std::vector<std::pair<Key, Bytes>> misses;  // with their programs, oldest first
  // A bundle from another release, whose code is valid but whose programs may no longer be the
  // ones that the planner asks for. It is warned of at the first miss.
  std::string doubtful;
  std::atomic<bool> tried_environment{false};
};

std::atomic<int> loaded_count{0};

std::optional<CodeView> best_variant(const Loaded& loaded, const Key& key, Isa machine) {
  std::optional<CodeView> best;
  for (auto [it, end] = loaded.code.equal_range(key); it != end; ++it) {
    const CodeView& code = it->second;
    if (runs_on(code.isa, machine) && (!best || code.isa > best->isa)) best = code;
  }
  return best;
}

bool has_code_for(const BundledKernel& kernel, Isa machine) {
  return std::ranges::any_of(kernel.variants,
                             [&](const CodeView& code) { return runs_on(code.isa, machine); });
}

// Returns false if these bytes were loaded before. Moving them keeps `bundle` valid.
bool keep(Bytes bytes, const Bundle& bundle, const std::string& name) {
  const Key hash = key_of(bytes);
  Loaded& loaded = the<Loaded>();
  const Lock lock = lock_state();
  if (!loaded.files.try_emplace(hash, std::move(bytes)).second) return false;
  ++loaded_count;
  if (bundle.generator_version != kernel::kGeneratorVersion) return true;
  if (bundle.release != kRelease)
    loaded.doubtful = format("{} is from sinter {}", name, bundle.release);
  for (const auto& [program, variants] : bundle.kernels)
    for (const CodeView& code : variants) loaded.code.emplace(key_of(program), code);
  return true;
}

void warn_if_useless(const Bundle& bundle, const std::string& name) {
  const Isa machine = hardware_isa();
  if (bundle.generator_version != kernel::kGeneratorVersion)
    warn(
        "the bundle {} is from sinter {} (code generator {}), and this is {} (code generator {}), "
        "so its kernels will be compiled or interpreted; rebuild it with `sinter bundle "
        "OLD.bundle -o NEW.bundle`",
        name, bundle.release, bundle.generator_version, kRelease, kernel::kGeneratorVersion);
  else if (!bundle.kernels.empty() && !has_code_for(bundle.kernels.front(), machine))
    warn(
        "the bundle {} has no code for this CPU, so its kernels will be compiled or interpreted; "
        "rebuild it with `sinter bundle OLD.bundle --cpu {} -o NEW.bundle`",
        name, isa_name(machine));
}

void load(Bytes bytes, const std::string& name, const char* caller) {
  const Stopwatch stopwatch;
  Bundle bundle;
  try {
    bundle = parse_bundle(bytes);
  } catch (const ValueError& error) {
    fail<IoError>("{}: cannot load the bundle {}: {}; make it again with `sinter bundle`", caller,
                  name, error.what());
  }
  if (!keep(std::move(bytes), bundle, name)) return;
  renew_policy();
  warn_if_useless(bundle, name);
  log_event("loaded the bundle {} with {} kernels in {}", name, bundle.kernels.size(), stopwatch);
}

void load_file(const std::string& path, const char* caller) {
  Bytes bytes;
  try {
    bytes = File(path, O_RDONLY).read();
  } catch (const IoError& error) {
    fail<IoError>("{}: {}", caller, error.what());
  }
  load(std::move(bytes), path, caller);
}

}  // namespace

// Threads that arrive together each load it, so that none goes on before it is there.
void load_environment_bundle() {
  std::atomic<bool>& tried = the<Loaded>().tried_environment;
  if (tried) return;
  try {
    if (const std::string path = environment("SINTER_BUNDLE"); !path.empty())
      load_file(path, "SINTER_BUNDLE");
    tried = true;
  } catch (const IoError&) {
    if (!tried.exchange(true)) throw;
  }
}

int bundle_count() { return loaded_count; }

bool is_bundled(ByteSpan program, Isa machine) {
  const Key key = key_of(program);
  const Loaded& loaded = the<Loaded>();
  const Lock lock = lock_state();
  return best_variant(loaded, key, machine).has_value();
}

std::optional<CodeView> bundled_code(ByteSpan program, Isa machine) {
  const Key key = key_of(program);
  Loaded& loaded = the<Loaded>();
  Lock lock = lock_state();
  if (const std::optional<CodeView> best = best_variant(loaded, key, machine)) return best;
  if (loaded.misses.size() < kMaxMisses &&
      std::ranges::none_of(loaded.misses, [&](const auto& miss) { return miss.first == key; }))
    loaded.misses.emplace_back(key, Bytes(program.begin(), program.end()));
  const std::string doubtful = std::exchange(loaded.doubtful, "");
  lock.unlock();
  if (!doubtful.empty())
    warn(
        "the bundle {} and lacks kernels that {} needs, which will be compiled or interpreted; "
        "run the program with SINTER_RECORD=NEW.kernels, and rebuild it with `sinter bundle "
        "NEW.kernels -o NEW.bundle`",
        doubtful, kRelease);
  return std::nullopt;
}

}  // namespace native

void load_bundle(const Path& path) { native::load_file(path.string(), "load_bundle"); }

void load_bundle(const void* data, size_t size) {
  SINTER_CHECK(data || size == 0, ValueError, "load_bundle: the pointer to {} bytes is null", size);
  const auto* first = static_cast<const uint8_t*>(data);
  native::load(Bytes(first, first + size), "in memory", "load_bundle");
}

std::vector<BundleMiss> bundle_misses() {
  const Isa machine = active_isa();
  const auto& loaded = native::the<native::Loaded>();
  const native::Lock lock = native::lock_state();
  std::vector<BundleMiss> misses;
  for (const auto& [key, program] : loaded.misses)
    if (!native::best_variant(loaded, key, machine))
      misses.push_back({to_text(key), to_text(kernel::deserialize(program))});
  return misses;
}

void set_cache_dir(const Path& path) {
  native::DiskCache::relocate(path.string());
  native::renew_policy();
}

std::string cache_dir() { return native::DiskCache::location(); }

}  // namespace sinter
