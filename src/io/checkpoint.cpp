// Reading safetensors as they are published: one file, or shards with an index beside them.
#include <functional>

#include "io/errors.hpp"
#include "io/safetensors.hpp"
#include "os/paths.hpp"
#include "support/log.hpp"

namespace sinter {
namespace io {
namespace {

constexpr uint64_t kLongestIndex = 100'000'000;

// Nothing if it is no index. Whatever its name, a file that begins as safetensors do is one.
std::optional<SafetensorsIndex> read_index(const Path& path) {
  if (!path.string().ends_with(".json")) return std::nullopt;
  FileInput input(path);
  const std::optional<uint64_t> size = input.remaining();
  if (!size || (*size >= 8 && is_header_length(input.read_integer(8, "its start"))))
    return std::nullopt;
  SINTER_CHECK(*size <= kLongestIndex, IoError, "the index has {} bytes; the limit is {}", *size,
               kLongestIndex);
  return parse_safetensors_index(FileInput(path).read_text(*size, "the index"));
}

// An index may come from anywhere, so it must not lead to files in other folders.
std::string name_beside_index(std::string_view shard) {
  const std::string_view name = shard.starts_with("./") ? shard.substr(2) : shard;
  const bool is_plain = name.find_first_of(std::string_view("/\\\0", 3)) == name.npos;
  SINTER_CHECK(is_plain && !name.empty() && name != "." && name != "..", IoError,
               "it names the shard {}; a shard must be a file in the index's own folder",
               in_quotes(shard));
  return std::string(name);
}

// Those shards of a checkpoint that hold selected tensors.
class Shards {
 public:
  Shards(const Path& index_path, const SafetensorsIndex& index, const Selection& selection)
      : folder_(os::folder_of(index_path.string())) {
    for (const auto& [name, shard] : index.shard_of) {
      indexed_.insert(name);
      if (selection.contains(name)) names_in_[name_beside_index(shard)].push_back(name);
    }
    selection.require_all_in(indexed_, "list_safetensors");
  }

  // Adds to `unindexed` the tensors that the shards have and the index lacks.
  Listing list(Names& unindexed) const {
    Listing listing;
    for_each(Loading::Read, [&](Input& shard, const Selection& its_part) {
      const SafetensorsHeader header = read_safetensors_header(shard);
      listing.merge(listing_of(header, its_part));
      for (const SafetensorsHeader::Entry& entry : header.entries)
        if (!indexed_.contains(entry.name)) unindexed.insert(entry.name);
    });
    return listing;
  }

  TensorMap load(Loading loading) const {
    TensorMap tensors;
    for_each(loading, [&](Input& shard, const Selection& its_part) {
      tensors.merge(read_safetensors(shard, its_part));
    });
    return tensors;
  }

 private:
  void for_each(Loading loading, const std::function<void(Input&, const Selection&)>& visit) const {
    for (const auto& shard : names_in_) {
      about("shard " + in_quotes(shard.first), [&] {
        FileInput input(folder_ + shard.first, loading);
        visit(input, Selection(shard.second));
      });
    }
  }

  // As it was given: a download cache may make the index and each shard a link.
  std::string folder_;
  Names indexed_;
  std::map<std::string, std::vector<std::string>> names_in_;
};

TensorMap load(const Path& path, const Selection& selection, Loading loading) {
  return about("load_safetensors", path, [&] {
    const std::optional<SafetensorsIndex> index = read_index(path);
    if (!index) {
      FileInput input(path, loading);
      return read_safetensors(input, selection);
    }
    const Shards shards(path, *index, selection);
    Names unindexed;
    // A fault in the last shard should not show only after gigabytes were read.
    require_loadable(shards.list(unindexed));
    if (selection.is_all() && !unindexed.empty())
      warn("load_safetensors: '{}': left out what the shards have and the index does not name: {}",
           path.string(), some_of(unindexed));
    return shards.load(loading);
  });
}

SafetensorsHeader header_of(const Path& path) {
  FileInput input(path);
  return read_safetensors_header(input);
}

}  // namespace
}  // namespace io

TensorMap load_safetensors(const Path& path, Loading loading) {
  return io::load(path, {}, loading);
}

TensorMap load_safetensors(const Path& path, const std::vector<std::string>& names,
                           Loading loading) {
  return io::load(path, io::Selection(names), loading);
}

std::vector<StoredTensor> list_safetensors(const Path& path) {
  return io::about("list_safetensors", path, [&] {
    const std::optional<io::SafetensorsIndex> index = io::read_index(path);
    io::Names unindexed;
    return io::in_order(index ? io::Shards(path, *index, {}).list(unindexed)
                              : io::listing_of(io::header_of(path), {}));
  });
}

Metadata load_safetensors_metadata(const Path& path) {
  return io::about("load_safetensors_metadata", path, [&] {
    const std::optional<io::SafetensorsIndex> index = io::read_index(path);
    return index ? index->metadata : io::header_of(path).metadata;
  });
}

}  // namespace sinter
