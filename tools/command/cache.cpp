// sinter cache list, prune, clear
#include <ctime>

#include "catalog.hpp"
#include "commands.hpp"

namespace sinter::command {
namespace {

using native::DiskCache;
using Item = DiskCache::Item;

std::optional<DiskCache> open_or_say_why() {
  std::optional<DiskCache> disk = DiskCache::open();
  if (!disk) print("the disk cache is {}", DiskCache::location().empty() ? "off" : "empty");
  return disk;
}

std::string time_text(int64_t nanoseconds) {
  const std::time_t seconds = nanoseconds / 1'000'000'000;
  char text[32];
  return {text, std::strftime(text, sizeof text, "%F %R", std::localtime(&seconds))};
}

void print_total(const char* prefix, const std::vector<Item>& items) {
  uint64_t size = 0, kernels = 0;
  for (const Item& item : items) {
    size += item.size;
    kernels += item.kind == Item::Kind::Code;
  }
  print("{}{}, {}, in {}", prefix, counted(kernels, "kernel"), size_text(size),
        DiskCache::location());
}

}  // namespace

void list_cache() {
  const std::optional<DiskCache> disk = open_or_say_why();
  if (!disk) return;
  const std::vector<Item> items = disk->list();
  for (const Item& item : items) {
    if (item.kind != Item::Kind::Code) continue;
    const std::optional<CachedKernel> kernel = read_cached(*disk, item);
    std::printf("%.12s  %-9s  %8s  %s  %s%s\n", item.name.c_str(),
                kernel ? isa_name(kernel->isa) : "", size_text(item.size).c_str(),
                time_text(item.last_used).c_str(), kernel ? kernel->summary.c_str() : "damaged",
                kernel && !kernel->from_this_build ? " (from another build)" : "");
  }
  print_total("", items);
}

void prune_cache(const std::string& size) {
  const std::optional<uint64_t> limit =
      size.empty() ? DiskCache::limit() : native::parse_size(size);
  SINTER_CHECK(limit, ValueError, "--size: '{}' is not a size such as 500K, 16M or 1G", size);
  const std::optional<DiskCache> disk = open_or_say_why();
  if (!disk) return;
  std::vector<Item> removed;
  for (const Item& item : disk->list())
    if (item.kind == Item::Kind::Code && !read_cached(*disk, item) && disk->remove(item.name))
      removed.push_back(item);
  for (const Item& item : disk->prune(*limit)) removed.push_back(item);
  print_total("removed ", removed);
}

void clear_cache() {
  if (const std::optional<DiskCache> disk = open_or_say_why())
    print_total("removed ", disk->prune(0));
}

}  // namespace sinter::command
