// What the subcommands do. Each prints its result, or throws an Error.
#pragma once

#include <string>
#include <vector>

namespace sinter::command {

struct BundleOptions {
  std::vector<std::string> inputs, cpus;
  std::string output;
  unsigned jobs = 0;  ///< 0: one for each CPU
  bool quiet = false, only_recorded_sizes = false;
};
void bundle(const BundleOptions& options);

struct EmbedOptions {
  std::string bundle, output, function = "sinter_load_embedded_bundle";
};
void embed(const EmbedOptions& options);

struct ShowOptions {
  std::string kernel, file, cpu;
  bool program = false, ir = false, assembly = false;
};
void show(const ShowOptions& options);

struct ListOptions {
  std::string file;
  bool problems = false;
};
void list(const ListOptions& options);

void info();

void list_cache();
/// An empty `size` means the cache's limit.
void prune_cache(const std::string& size);
void clear_cache();

}  // namespace sinter::command
