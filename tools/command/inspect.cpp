// sinter info, sinter list, sinter show

#include <algorithm>
#include <sinter/engine.hpp>

#include "catalog.hpp"
#include "commands.hpp"
#include "io/zip.hpp"
#include "kernel/call.hpp"
#include "kernel/serialize.hpp"
#include "native/build_id.hpp"
#include "native/bundles.hpp"
#include "native/choices.hpp"
#include "native/compiler.hpp"
#include "native/host.hpp"
#include "native/policy.hpp"
#include "native/process.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "problem/text.hpp"
#include "product/blas/turn.hpp"
#include "runtime/threads.hpp"
#include "runtime/tuner.hpp"

namespace sinter::command {
namespace {

using namespace native;

constexpr size_t kMostChoicesShown = 20;

std::string describe_release() {
  return format("{} (code generator {}, build {})", kRelease, kernel::kGeneratorVersion, kBuildId);
}

std::string describe_cpu() {
  if (active_isa() == hardware_isa()) return isa_name(active_isa());
  return format("{} (by SINTER_CPU; the host is {})", isa_name(active_isa()),
                isa_name(hardware_isa()));
}

std::string describe_caches() {
  return format("{} for a core, and {} at the last level", size_text(host_caches().own),
                size_text(host_caches().shared));
}

std::string describe_threads() {
  const auto [count, reason] = runtime::default_threads();
  return format("{} ({})", count, reason);
}

std::string describe_choice(const Launches& launches, const ChoiceNote& note) {
  return format("{}  under {}{}, {}: {}", launches.kernel,
                size_text(uint64_t{1} << std::min<int>(launches.size, 63)),
                launches.in_place ? " in place" : "", counted(launches.threads, "thread"),
                runtime::names_of(note.chosen));
}

std::string describe_tuning() {
  const auto [is_on, forced] = runtime::tuner_settings();
  const std::string start = forced ? ", from " + runtime::names_of(forced) : "";
  if (!is_on) return format("off{} (by SINTER_TUNE)", start);
  if (backend() == Backend::Precompiled) return format("off{} (the backend is precompiled)", start);
  const auto choices = saved_choices();
  std::string text =
      format("on{}; {} saved for this kind of machine", start, counted(choices.size(), "choice"));
  for (size_t i = 0; i < std::min(choices.size(), kMostChoicesShown); ++i)
    text += "\n              " + describe_choice(choices[i].first, choices[i].second);
  return text;
}

std::string describe_backend() { return name_of(backend()); }

std::string describe_jit() {
  check_jit();
  return describe_compiler();
}

std::string describe_cache() {
  const std::string location = DiskCache::location();
  if (location.empty())
    return os::environment("SINTER_CACHE_DIR") == "off" ? "off"
                                                        : "off, as there is no home directory";
  const std::optional<DiskCache> disk = DiskCache::open();
  if (!disk) return format("{} (not made yet)", location);
  uint64_t size = 0, kernels = 0;
  for (const DiskCache::Item& item : disk->list()) {
    size += item.size;
    kernels += item.kind == DiskCache::Item::Kind::Code;
  }
  return format("{} ({}, {} of {}{})", location, counted(kernels, "kernel"), size_text(size),
                size_text(DiskCache::limit()), os::is_writable(location) ? "" : ", read-only");
}

std::string describe_bundle() {
  const std::string path = os::environment("SINTER_BUNDLE");
  if (path.empty()) return "none (SINTER_BUNDLE is not set)";
  load_environment_bundle();
  Catalog catalog;
  catalog.add_file(path);
  const auto usable = std::ranges::count_if(catalog.kernels, [](const auto& named) {
    return bundled_code(named.second.program, active_isa()).has_value();
  });
  return format("{} ({}, of which {} run here)", path, counted(catalog.kernels.size(), "kernel"),
                usable);
}

void print_row(const char* label, std::string (*describe)()) {
  std::string text;
  try {
    text = describe();
  } catch (const Error& error) {
    text = format("unavailable: {}", error.what());
  }
  std::printf("%-12s%s\n", label, text.c_str());
}

const Catalog::Entry& find_kernel(const Catalog& catalog, const ShowOptions& options) {
  std::vector<const Catalog::Entry*> matches;
  for (const auto& [key, kernel] : catalog.kernels)
    if (to_hex(key).starts_with(options.kernel)) matches.push_back(&kernel);
  const bool cached = options.file.empty();
  SINTER_CHECK(matches.size() == 1, ValueError,
               "{} kernels in {} have a name that begins with '{}'; see `sinter {}`",
               matches.size(), cached ? "the disk cache" : options.file, options.kernel,
               cached ? "cache list" : "list " + options.file);
  return *matches[0];
}

void list_kernels(const Catalog& catalog) {
  std::set<Isa> isas;
  for (const auto& [key, kernel] : catalog.kernels) {
    print("{}  {}", key, kernel.summary);
    isas.insert(kernel.isas.begin(), kernel.isas.end());
  }
  print("{}{}", counted(catalog.kernels.size(), "kernel"),
        isas.empty() ? "" : " for " + names_of(isas));
}

void list_problems(const Catalog& catalog) {
  for (const auto& [key, recorded] : catalog.problems) print("{}", to_text(recorded.owned.problem));
  print("{}", counted(catalog.problems.size(), "problem"));
}

}  // namespace

void info() {
  print_row("sinter", describe_release);
  print_row("CPU", describe_cpu);
  print_row("CPU caches", describe_caches);
  print_row("threads", describe_threads);
  print_row("backend", describe_backend);
  print_row("JIT", describe_jit);
  print_row("BLAS", blas::describe);
  print_row("zip", io::describe_libzip);
  print_row("disk cache", describe_cache);
  print_row("bundle", describe_bundle);
  print_row("tuning", describe_tuning);
}

void list(const ListOptions& options) {
  Catalog catalog;
  catalog.add_file(options.file);
  (options.problems ? list_problems : list_kernels)(catalog);
}

void show(const ShowOptions& options) {
  Catalog catalog;
  if (options.file.empty())
    catalog.add_disk_cache();
  else
    catalog.add_file(options.file);
  const Bytes& program = find_kernel(catalog, options).program;
  const Isa isa = options.cpu.empty() ? active_isa() : parse_cpu(options.cpu);
  std::string text;
  if (options.program || !(options.ir || options.assembly))
    text += to_text(kernel::deserialize(program));
  if (options.ir) text += compile_to_text(program, isa, kernel::Artifact::LlvmIr);
  if (options.assembly) text += compile_to_text(program, isa, kernel::Artifact::Assembly);
  std::fputs(text.c_str(), stdout);
}

}  // namespace sinter::command
