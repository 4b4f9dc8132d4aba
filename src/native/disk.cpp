#include "native/disk.hpp"

#include <algorithm>
#include <charconv>

#include "native/build_id.hpp"
#include "native/process.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "os/replacement.hpp"
#include "support/log.hpp"

namespace sinter::native {
namespace {

using os::File, os::Replacement;
using Item = DiskCache::Item;

constexpr uint64_t kDefaultLimit = uint64_t{64} << 20, kBlock = 4096;
constexpr std::chrono::minutes kLongestWrite{10};
constexpr std::string_view kCodeSuffix = ".kernel", kHeatSuffix = ".heat";

std::string resolve(const std::string& path) {
  return path == "off" ? "" : os::absolute_path(path);
}

std::string location_from_environment() {
  if (const std::string named = os::environment("SINTER_CACHE_DIR"); !named.empty())
    return resolve(named);
  if (const std::string caches = os::environment("XDG_CACHE_HOME"); caches.starts_with('/'))
    return caches + "/sinter";
  const std::string home = os::environment("HOME");
  return home.starts_with('/') && os::exists(home) ? home + "/.cache/sinter" : "";
}

uint64_t limit_from_environment() {
  const std::string text = os::environment("SINTER_CACHE_SIZE");
  const std::optional<uint64_t> size = parse_size(text);
  if (!size && !text.empty())
    warn("SINTER_CACHE_SIZE: '{}' is not a size such as 500K, 64M or 1G; using {}M", text,
         kDefaultLimit >> 20);
  return size.value_or(kDefaultLimit);
}

struct Settings {
  std::string location = location_from_environment();
  const uint64_t limit = limit_from_environment();
  // What may still be written before the directory is measured again.
  std::atomic<int64_t> allowance{0};
};

std::string code_name(const Key& key, Isa isa) {
  return format("{}.{}.{}{}", to_hex(key), isa_name(isa), kBuildId, kCodeSuffix);
}

std::string heat_name(const Key& key) { return format("{}{}", to_hex(key), kHeatSuffix); }

// The directory may hold other people's files too, which are none of our business.
std::optional<Item::Kind> kind_of(std::string_view name) {
  if (name.starts_with(Replacement::kPrefix) && name.ends_with(Replacement::kSuffix))
    return Item::Kind::Partial;
  if (name.find_first_not_of("0123456789abcdef") != 32 || name[32] != '.') return std::nullopt;
  if (name.ends_with(kCodeSuffix)) return Item::Kind::Code;
  if (name.ends_with(kHeatSuffix) || name.ends_with(DiskCache::kChoiceSuffix))
    return Item::Kind::Note;
  return std::nullopt;
}

uint64_t in_blocks(uint64_t size) { return std::max((size + kBlock - 1) / kBlock, 1ul) * kBlock; }

}  // namespace

std::optional<uint64_t> parse_size(std::string_view text) {
  const size_t unit = text.empty() ? text.npos : std::string_view("KMG").find(text.back());
  const size_t shift = unit == text.npos ? 0 : 10 * (unit + 1);
  if (shift) text.remove_suffix(1);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number > UINT64_MAX >> shift)
    return std::nullopt;
  return number << shift;
}

std::string DiskCache::location() {
  const Settings& settings = the<Settings>();
  const Lock lock = lock_state();
  return settings.location;
}

void DiskCache::relocate(const std::string& path) {
  Settings& settings = the<Settings>();
  std::string location = resolve(path);
  const Lock lock = lock_state();
  settings.location = std::move(location);
  settings.allowance = 0;
}

uint64_t DiskCache::limit() { return the<Settings>().limit; }

DiskCache::DiskCache(File folder) : folder_(std::move(folder)) { folder_.check_private(); }

std::optional<DiskCache> DiskCache::open() {
  const std::string path = location();
  if (path.empty()) return std::nullopt;
  std::optional<File> folder = File::if_present(path, O_RDONLY | O_DIRECTORY);
  if (!folder) return std::nullopt;
  return DiskCache(std::move(*folder));
}

std::optional<DiskCache> DiskCache::create() {
  if (const std::string path = location(); !path.empty()) os::make_private_folders(path);
  return open();
}

std::optional<File> DiskCache::open_item(const std::string& name) const {
  std::optional<File> file = File::if_present(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, &folder_);
  if (file) file->check_private();
  return file;
}

std::optional<CodeView> DiskCache::load(ByteSpan program, Isa isa, Bytes& buffer) const {
  const std::optional<File> file = open_item(code_name(key_of(program), isa));
  if (!file) return std::nullopt;
  buffer = file->read();
  const CacheEntry entry = parse_cache_entry(buffer);
  SINTER_CHECK(entry.build_id == kBuildId && entry.code.isa == isa &&
                   std::ranges::equal(entry.program, program),
               ValueError, "it holds other code than its name says");
  file->touch();
  return entry.code;
}

void DiskCache::store(ByteSpan program, const CodeView& code) const {
  const Key key = key_of(program);
  add(code_name(key, code.isa), encode(CacheEntry{kBuildId, program, code}));
  remove(heat_name(key));
}

uint64_t DiskCache::load_heat(const Key& key) const {
  const std::optional<File> file = open_item(heat_name(key));
  return file ? parse_heat_note(file->read()) : 0;
}

void DiskCache::store_heat(const Key& key, uint64_t nanoseconds) const {
  add(heat_name(key), encode_heat_note(nanoseconds));
}

std::optional<ChoiceNote> DiskCache::load_choice(const std::string& name) const {
  const std::optional<File> file = open_item(name);
  return file ? std::optional(parse_choice_note(file->read())) : std::nullopt;
}

void DiskCache::store_choice(const std::string& name, const ChoiceNote& note) const {
  add(name, encode(note));
}

// Measuring the directory takes a while, so each time it is cut back far enough for many writes.
void DiskCache::add(const std::string& name, ByteSpan bytes) const {
  os::publish(name, bytes, 0600, &folder_);
  std::atomic<int64_t>& allowance = the<Settings>().allowance;
  if ((allowance -= static_cast<int64_t>(in_blocks(bytes.size()))) >= 0) return;
  const uint64_t room = limit() / 16;
  allowance = static_cast<int64_t>(room);
  if (const size_t removed = prune(limit() - room).size())
    log_event("removed {} old files from the disk cache", removed);
}

std::vector<Item> DiskCache::list() const {
  std::vector<Item> items;
  const auto is_ours = [](std::string_view name) { return kind_of(name).has_value(); };
  for (const File::Entry& entry : folder_.list(is_ours))
    items.push_back({entry.name, *kind_of(entry.name), in_blocks(entry.size), entry.changed});
  std::ranges::sort(items, std::greater(), &Item::last_used);
  return items;
}

Bytes DiskCache::read(const Item& item) const {
  const std::optional<File> file = open_item(item.name);
  return file ? file->read() : Bytes();
}

std::vector<Item> DiskCache::prune(uint64_t size) const {
  const std::chrono::nanoseconds abandoned_before =
      (std::chrono::system_clock::now() - kLongestWrite).time_since_epoch();
  std::vector<Item> removed;
  uint64_t total = 0;
  for (Item& item : list()) {
    const bool abandoned =
        item.kind == Item::Kind::Partial && item.last_used < abandoned_before.count();
    if (!abandoned) total += item.size;
    if ((abandoned || total > size) && remove(item.name)) removed.push_back(std::move(item));
  }
  return removed;
}

bool DiskCache::remove(const std::string& name) const { return folder_.remove(name); }

}  // namespace sinter::native
