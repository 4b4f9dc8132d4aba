#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "commands.hpp"
#include "native/build_id.hpp"
#include "support/log.hpp"

namespace sinter::command {
namespace {

constexpr const char* kCpus = "x86-64-v2, x86-64-v3, x86-64-v4, aarch64 or host";

void add_bundle(CLI::App& app) {
  static BundleOptions options;
  CLI::App* command = app.add_subcommand("bundle", "Plan and compile recordings into a bundle");
  command->add_option("inputs", options.inputs, "Recordings (see SINTER_RECORD) or older bundles")
      ->required();
  command->add_option("-o,--output", options.output, "The bundle to write")->required();
  command
      ->add_option("--cpu", options.cpus,
                   format("{}; may be repeated. Default: an input bundle's, else the host", kCpus))
      ->allow_extra_args(false)
      ->delimiter(',');
  command->add_option("-j,--jobs", options.jobs, "Compiles at once. Default: one for each CPU");
  command->add_flag("--recorded-sizes", options.only_recorded_sizes,
                    "Leave out the kernels that only other sizes need");
  command->add_flag("-q,--quiet", options.quiet, "Show no progress");
  command->callback([] { bundle(options); });
}

void add_embed(CLI::App& app) {
  static EmbedOptions options;
  CLI::App* command =
      app.add_subcommand("embed", "Turn a bundle into a C++ file that loads it before main");
  command->add_option("bundle", options.bundle, "The bundle")->required();
  command->add_option("-o,--output", options.output, "The C++ file to write")->required();
  command->add_option("--function", options.function, "The name of the function that loads it");
  command->callback([] { embed(options); });
}

void add_list(CLI::App& app) {
  static ListOptions options;
  CLI::App* command = app.add_subcommand("list", "List the kernels of a recording or a bundle");
  command->add_option("file", options.file, "A recording or a bundle")->required();
  command->add_flag("--problems", options.problems, "Print the recorded problems instead");
  command->callback([] { list(options); });
}

void add_show(CLI::App& app) {
  static ShowOptions options;
  CLI::App* command = app.add_subcommand("show", "Print a kernel's program, LLVM IR or assembly");
  command->add_option("kernel", options.kernel, "Its name, or the start of it")->required();
  command->add_option("file", options.file, "A recording or a bundle. Default: the disk cache");
  command->add_flag("--program", options.program, "The program (the default)");
  command->add_flag("--ir", options.ir, "The LLVM IR");
  command->add_flag("--asm", options.assembly, "The assembly");
  command->add_option("--cpu", options.cpu, kCpus);
  command->callback([] { show(options); });
}

void add_cache(CLI::App& app) {
  static std::string size;
  CLI::App* command = app.add_subcommand("cache", "Look after the disk cache");
  command->require_subcommand(1);
  command->add_subcommand("list", "List its kernels, the most recently used first")
      ->callback(list_cache);
  command->add_subcommand("prune", "Remove damaged entries, and the oldest ones beyond its size")
      ->callback([] { prune_cache(size); })
      ->add_option("--size", size, "Such as 500K or 16M. Default: SINTER_CACHE_SIZE");
  command->add_subcommand("clear", "Remove all entries")->callback(clear_cache);
}

int run(int argc, char** argv) {
  CLI::App app("Compiles sinter's kernels ahead of time, and shows what they are.", "sinter");
  app.set_version_flag("--version", native::kRelease);
  app.require_subcommand(0, 1);
  for (const auto add : {add_bundle, add_embed, add_list, add_show, add_cache}) add(app);
  app.add_subcommand("info", "Say how kernels would run here, and why")->callback(info);
  CLI11_PARSE(app, argc, argv);
  if (!app.get_subcommands().empty()) return 0;
  std::fputs(app.help().c_str(), stderr);
  return 1;
}

}  // namespace
}  // namespace sinter::command

int main(int argc, char** argv) {
  try {
    return sinter::command::run(argc, argv);
  } catch (const std::exception& error) {
    sinter::write_log_line(error.what());
    return 1;
  }
}
