#include "native/compiler.hpp"

#include <cfenv>
#include <sinter/engine.hpp>

#include "kernel/call.hpp"
#include "native/executable.hpp"
#include "native/process.hpp"
#include "os/memory.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "os/shared_library.hpp"
#include "support/log.hpp"

namespace sinter {
namespace native {
namespace {

constexpr size_t kBytesToLoad = size_t{128} << 20, kBytesToCompile = size_t{64} << 20;

struct Plugin {
  const kernel::Compiler* compiler = nullptr;
  std::string path;
  std::string problem;  // if there is no compiler
};

std::atomic<const Plugin*> loaded{nullptr};

std::string plugin_name() { return os::library_name("sinter_jit"); }

// The file that holds this code.
const std::string& own_file() {
  static std::atomic<std::string*> path{nullptr};
  return fill_once(path, [] { return std::make_unique<std::string>(os::file_holding(&loaded)); });
}

// The loader may know it by a relative path, so ask before the program can change its directory.
[[gnu::constructor]] void find_own_file() { own_file(); }

// A shared libsinter takes only the plugin beside it. Linked statically, it has to look further.
std::vector<std::string> places_to_look() {
  if (const std::string named = os::environment("SINTER_JIT_PLUGIN"); !named.empty())
    return {named};
  const std::string name = plugin_name(), &self = own_file(), beside = os::folder_of(self);
  if (self.starts_with(beside + os::library_name("sinter"))) return {beside + name};

  const std::string bin = os::folder_of(os::program_file());
  std::vector<std::string> places;
  if (self.starts_with('/') && beside != bin && self.find(".so", beside.size()) != self.npos)
    places.push_back(beside + name);
  places.insert(places.end(),
                {bin + name, bin + SINTER_BIN_TO_LIB "/" + name, bin + "../lib/" + name,
                 os::on_programs_path(name), SINTER_INSTALL_LIBDIR "/" + name});
  return places;
}

// The plugin is never unloaded.
Plugin examine(const os::SharedLibrary& library, const std::string& place) {
  const auto* compiler = library.find<const kernel::Compiler*>(kernel::kCompilerSymbol);
  if (!compiler) return {nullptr, place, format("{} is not sinter's JIT plugin", place)};
  const std::string path = os::file_holding(compiler);
  if (compiler->generator_version == kernel::kGeneratorVersion) return {compiler, path, ""};
  return {nullptr, path,
          format("{} is code generator version {}, and this library needs version {}; install the "
                 "two from one release",
                 path, compiler->generator_version, kernel::kGeneratorVersion)};
}

Plugin find_plugin() {
  if (!SINTER_WITH_JIT) return {nullptr, "", "sinter was built with SINTER_WITH_JIT=OFF"};
  const std::vector<std::string> places = places_to_look();
  for (const std::string& place : places) {
    const os::SharedLibrary library(place);
    if (library) return examine(library, place);
    if (place.find('/') != std::string::npos && os::exists(place))
      return {nullptr, place, "the JIT plugin cannot be loaded: " + library.problem()};
  }
  return {nullptr, "",
          format("the JIT plugin {} is missing; install it, or name it in SINTER_JIT_PLUGIN",
                 places.size() == 1 ? places[0] : plugin_name())};
}

void check_headroom(size_t bytes, const char* action) {
  SINTER_CHECK(os::has_headroom(bytes), LimitError, "out of memory: {} needs {} MiB to spare",
               action, bytes >> 20);
}

const Plugin& plugin() {
  SINTER_CHECK(!forked_inside_compiler(), Error,
               "this process was forked in the middle of a compile; call wait_for_compiles() "
               "before forking");
  const Plugin& plugin = fill_once(loaded, [] {
    if (SINTER_WITH_JIT) check_headroom(kBytesToLoad, "loading the compiler");
    const Stopwatch stopwatch;
    auto found = std::make_unique<const Plugin>(find_plugin());
    if (found->compiler) log_event("loaded the compiler {} in {}", found->path, stopwatch);
    return found;
  });
  SINTER_CHECK(plugin.compiler, Error, "{}", plugin.problem);
  return plugin;
}

// The caller's rounding, flushing to zero and traps must not reach the constants that LLVM folds.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_;
};

void check_target(Isa isa) {
  SINTER_CHECK(isa != Isa::Portable, Error,
               "native code needs a CPU with at least x86-64-v2, or aarch64");
}

// The image holds whichever artifact was wanted.
kernel::NativeCode run_compiler(ByteSpan program, Isa isa, kernel::Artifact wanted) {
  check_target(isa);
  const kernel::Compiler& compiler = *plugin().compiler;
  check_headroom(kBytesToCompile, "compiling");
  const DefaultFloatMode mode;
  const kernel::Deliver keep = [](void* context, const void* bytes, size_t size, uint32_t entry) {
    auto& code = *static_cast<kernel::NativeCode*>(context);
    code.image.assign(static_cast<const uint8_t*>(bytes),
                      static_cast<const uint8_t*>(bytes) + size);
    code.entry = entry;
  };
  kernel::NativeCode code{isa, 0, {}};
  SINTER_CHECK(compiler.compile(program.data(), program.size(), isa, wanted, keep, &code), Error,
               "the compiler failed: {}", as_text(code.image));
  return code;
}

}  // namespace

std::string describe_compiler() {
  return format("LLVM {} in {}", plugin().compiler->llvm_version, plugin().path);
}

void check_jit() {
  check_target(active_isa());
  check_executable_memory();
  plugin();
}

bool compiler_is_missing() {
  const Plugin* plugin = loaded.load();
  return !SINTER_WITH_JIT || forked_inside_compiler() || (plugin && !plugin->compiler);
}

kernel::NativeCode compile(ByteSpan program, Isa isa) {
  kernel::NativeCode code = run_compiler(program, isa, kernel::Artifact::Image);
  SINTER_ASSERT(code.entry < code.image.size());
  return code;
}

std::string compile_to_text(ByteSpan program, Isa isa, kernel::Artifact wanted) {
  return std::string(as_text(run_compiler(program, isa, wanted).image));
}

}  // namespace native

bool jit_available() {
  try {
    const native::CompilerTurn turn(nullptr);
    native::check_jit();
    return true;
  } catch (const Error& error) {
    log_event("no JIT: {}", error.what());
    return false;
  }
}

}  // namespace sinter
