#include "native/bundles.hpp"

#include <algorithm>
#include <map>
#include <sinter/bundles.hpp>

#include "kernel/call.hpp"
#include "native/build_id.hpp"
#include "native/disk.hpp"
#include "native/policy.hpp"
#include "native/process.hpp"
#include "os/process.hpp"
#include "support/log.hpp"

namespace sinter {
namespace native {
namespace {

struct Loaded {
  std::map<Key, Bytes> files;         // by their hash, so that loading again costs nothing
  std::multimap<Key, CodeView> code;  // this and `problems` point into `files`
  std::vector<ByteSpan> problems;
  std::vector<std::string> warnings;  // for the next miss
  std::atomic<bool> has_outdated{false};
  std::atomic<bool> tried_environment{false};
};

std::atomic<int> loaded_count{0};

bool runs_here(const Bundle& bundle) {
  const auto runs = [](const CodeView& code) { return runs_on(code.isa, hardware_isa()); };
  return bundle.generator_version == kernel::kGeneratorVersion &&
         (bundle.kernels.empty() || std::ranges::any_of(bundle.kernels.front().variants, runs));
}

bool can_be_planned_again(const Bundle& bundle) {
  return std::ranges::all_of(bundle.kernels, &BundledKernel::planned);
}

const char* way_to_renew(const Bundle& bundle) {
  return can_be_planned_again(bundle)
             ? "rebuild it with `sinter bundle OLD.bundle -o NEW.bundle`"
             : "record the program again with SINTER_RECORD=NEW.kernels, and rebuild it with "
               "`sinter bundle NEW.kernels -o NEW.bundle`";
}

bool is_outdated(const Bundle& bundle) {
  return bundle.release != kRelease || !can_be_planned_again(bundle);
}

std::string warning_of_misses(const Bundle& bundle, const std::string& name) {
  return format(
      "the bundle {} {} and lacks kernels that {} needs, which will be compiled or interpreted; {}",
      name,
      bundle.release == kRelease ? "was recorded with sinter 0.1"
                                 : format("is from sinter {}", bundle.release),
      kRelease, way_to_renew(bundle));
}

// Returns false if these bytes were loaded before. Moving them keeps `bundle` valid.
bool keep(Bytes bytes, const Bundle& bundle, const std::string& name) {
  const Key hash = key_of(bytes);
  Loaded& loaded = the<Loaded>();
  const Lock lock = lock_state();
  if (!loaded.files.try_emplace(hash, std::move(bytes)).second) return false;
  ++loaded_count;
  if (is_outdated(bundle)) loaded.has_outdated = true;
  if (!runs_here(bundle)) return true;
  if (is_outdated(bundle)) loaded.warnings.push_back(warning_of_misses(bundle, name));
  for (const BundledKernel& kernel : bundle.kernels)
    for (const CodeView& code : kernel.variants) loaded.code.emplace(key_of(kernel.program), code);
  loaded.problems.insert(loaded.problems.end(), bundle.problems.begin(), bundle.problems.end());
  return true;
}

void warn_if_useless(const Bundle& bundle, const std::string& name) {
  if (bundle.generator_version != kernel::kGeneratorVersion)
    warn(
        "the bundle {} is from sinter {} (code generator {}), and this is {} (code generator {}), "
        "so its kernels will be compiled or interpreted; {}",
        name, bundle.release, bundle.generator_version, kRelease, kernel::kGeneratorVersion,
        way_to_renew(bundle));
  else if (!runs_here(bundle))
    warn(
        "the bundle {} has no code for this CPU, so its kernels will be compiled or interpreted; "
        "rebuild it with `sinter bundle OLD.bundle --cpu {} -o NEW.bundle`",
        name, isa_name(hardware_isa()));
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
    bytes = os::File(path, O_RDONLY).read();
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
    if (const std::string path = os::environment("SINTER_BUNDLE"); !path.empty())
      load_file(path, "SINTER_BUNDLE");
    tried = true;
  } catch (const IoError&) {
    if (!tried.exchange(true)) throw;
  }
}

int bundle_count() { return loaded_count; }

std::optional<CodeView> bundled_code(ByteSpan program, Isa machine) {
  const Key key = key_of(program);
  const Loaded& loaded = the<Loaded>();
  const Lock lock = lock_state();
  std::optional<CodeView> best;
  for (auto [it, end] = loaded.code.equal_range(key); it != end; ++it) {
    const CodeView& code = it->second;
    if (runs_on(code.isa, machine) && (!best || code.isa > best->isa)) best = code;
  }
  return best;
}

std::vector<ByteSpan> bundled_problems() {
  const Loaded& loaded = the<Loaded>();
  const Lock lock = lock_state();
  return loaded.problems;
}

bool has_outdated_bundle() { return the<Loaded>().has_outdated; }

void warn_of_outdated_bundles() {
  Loaded& loaded = the<Loaded>();
  Lock lock = lock_state();
  const std::vector<std::string> warnings = std::exchange(loaded.warnings, {});
  lock.unlock();
  for (const std::string& warning : warnings) warn("{}", warning);
}

}  // namespace native

void load_bundle(const Path& path) { native::load_file(path.string(), "load_bundle"); }

void load_bundle(const void* data, size_t size) {
  SINTER_CHECK(data || size == 0, ValueError, "load_bundle: the pointer to {} bytes is null", size);
  const auto* first = static_cast<const uint8_t*>(data);
  native::load(Bytes(first, first + size), "in memory", "load_bundle");
}

void set_cache_dir(const Path& path) {
  native::DiskCache::relocate(path.string());
  native::renew_policy();
}

std::string cache_dir() { return native::DiskCache::location(); }

}  // namespace sinter
