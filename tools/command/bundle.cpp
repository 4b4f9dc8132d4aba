// sinter bundle, sinter embed

#include <algorithm>
#include <atomic>
#include <cctype>
#include <future>
#include <thread>

#include "catalog.hpp"
#include "commands.hpp"
#include "fuse/size_classes.hpp"
#include "kernel/call.hpp"
#include "native/build_id.hpp"
#include "native/compiler.hpp"
#include "os/paths.hpp"
#include "support/log.hpp"

namespace sinter::command {
namespace {

using namespace native;

struct Job {
  Key key;
  const Catalog::Entry* kernel;
  kernel::NativeCode code;
};

std::set<Isa> targets(const BundleOptions& options, const Catalog& catalog) {
  std::set<Isa> isas;
  for (const std::string& name : options.cpus) isas.insert(parse_cpu(name));
  if (!isas.empty()) return isas;
  for (const auto& [key, kernel] : catalog.kernels)
    isas.insert(kernel.isas.begin(), kernel.isas.end());
  return isas.empty() ? std::set{active_isa()} : isas;
}

// Calls `task` with each number below `count`, and stops at the first that throws.
template <class Task>
void in_parallel(size_t count, const BundleOptions& options, Task task) {
  std::atomic<size_t> next{0};
  const auto work = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) task(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  const size_t threads = options.jobs ? options.jobs : std::thread::hardware_concurrency();
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(threads, count))
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

// What an input bundle had planned from its problems gives way to this release's plans.
void plan_all(Catalog& catalog, const BundleOptions& options) {
  const Stopwatch stopwatch;
  std::erase_if(catalog.kernels, [](const auto& named) { return !named.second.bare; });
  if (!options.quiet && !catalog.kernels.empty())
    print("keeping {} that sinter 0.1 recorded, which this release may not use; record again",
          counted(catalog.kernels.size(), "kernel"));
  std::vector<const problem::Problem*> problems;
  for (const auto& [key, recorded] : catalog.problems) problems.push_back(&recorded.owned.problem);
  std::vector<fuse::Programs> programs(problems.size());
  in_parallel(problems.size(), options, [&](size_t i) {
    programs[i] = options.only_recorded_sizes ? fuse::programs_for(*problems[i])
                                              : fuse::programs_for_all_sizes(*problems[i]);
  });
  for (const fuse::Programs& planned : programs)
    for (const Bytes& program : planned) catalog.add(program);
  if (!options.quiet && !problems.empty())
    print("planned {} in {}", counted(problems.size(), "problem"), stopwatch);
}

void compile_all(std::vector<Job>& jobs, const BundleOptions& options) {
  std::atomic<size_t> done{0};
  in_parallel(jobs.size(), options, [&](size_t i) {
    auto& [key, kernel, code] = jobs[i];
    const Stopwatch stopwatch;
    try {
      code = compile(kernel->program, code.isa);
    } catch (const Error& error) {
      fail<Error>("cannot compile kernel {} for {}: {}", key, isa_name(code.isa), error.what());
    }
    if (options.quiet) return;
    print("[{}/{}] {} for {} in {} ({})", ++done, jobs.size(), key, isa_name(code.isa), stopwatch,
          kernel->summary);
    std::fflush(stdout);
  });
}

// Replacing a device or a link would not be writing to it.
void write_output(const std::string& path, ByteSpan bytes) {
  if (os::is_regular_or_missing(path)) return os::publish(path, bytes);
  os::File(path, O_WRONLY | O_CREAT | O_TRUNC).write(bytes);
}

// A recording can be made again only by running the program again.
void check_holds_no_recording(const std::string& path) {
  if (!os::is_regular_or_missing(path) || !os::is_readable(path)) return;
  const Bytes bytes = os::File(path, O_RDONLY).read();
  SINTER_CHECK(bytes.empty() || !begins_as(kRecordFormat, bytes), IoError,
               "{} is a recording, and would be lost; name another output", path);
}

// As adjacent string literals, which compile far faster than a list of numbers.
std::string as_literal(ByteSpan bytes) {
  constexpr size_t kBytesPerLine = 24;
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i % kBytesPerLine == 0) text += i ? "\"\n    \"" : "    \"";
    text += '\\';
    for (const int shift : {6, 3, 0}) text += static_cast<char>('0' + (bytes[i] >> shift & 7));
  }
  return text + '"';
}

bool is_identifier(const std::string& name) {
  return !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

// 101 is the first priority that programs may use, so tensors in statics find the bundle loaded.
constexpr const char* kEmbedded = R"(// Written by `sinter embed`.
#include <sinter/bundles.hpp>

#pragma GCC diagnostic ignored "-Woverlength-strings"

static const char bundle[] =
{};

extern "C" __attribute__((constructor(101), visibility("hidden"))) void {}();
void {}() { sinter::load_bundle(bundle, sizeof bundle - 1); }
)";

}  // namespace

void bundle(const BundleOptions& options) {
  const Stopwatch stopwatch;
  Catalog catalog;
  for (const std::string& input : options.inputs) catalog.add_file(input);
  const std::set<Isa> isas = targets(options, catalog);
  check_holds_no_recording(options.output);
  plan_all(catalog, options);
  if (catalog.kernels.empty()) warn("the inputs hold no kernels, so the bundle is empty");

  std::vector<Job> jobs;
  for (const auto& [key, kernel] : catalog.kernels)
    for (const Isa isa : isas) jobs.push_back({key, &kernel, {isa, 0, {}}});
  compile_all(jobs, options);

  Bundle bundle{kernel::kGeneratorVersion, kRelease, {}};
  for (const Job& job : jobs) {
    if (job.code.isa == *isas.begin())
      bundle.kernels.push_back({job.kernel->program, {}, !job.kernel->bare});
    bundle.kernels.back().variants.push_back(view_of(job.code));
  }
  for (const auto& [key, recorded] : catalog.problems) bundle.problems.emplace_back(recorded.bytes);
  const Bytes bytes = encode(bundle);
  write_output(options.output, bytes);
  if (!options.quiet)
    print("wrote {}: {} for {}, {}, in {}", options.output,
          counted(bundle.kernels.size(), "kernel"), names_of(isas), size_text(bytes.size()),
          stopwatch);
}

void embed(const EmbedOptions& options) {
  SINTER_CHECK(is_identifier(options.function), ValueError,
               "--function: '{}' is not a C++ identifier", options.function);
  const Bytes bytes = os::File(options.bundle, O_RDONLY).read();
  try {
    parse_bundle(bytes);
  } catch (const ValueError& error) {
    fail<IoError>("cannot embed {}: {}", options.bundle, error.what());
  }
  check_holds_no_recording(options.output);
  const std::string source =
      format(kEmbedded, as_literal(bytes), options.function, options.function);
  write_output(options.output, as_bytes(source));
}

}  // namespace sinter::command
