// NumPy's format for several arrays: a zip archive of .npy files.
#include "io/errors.hpp"
#include "io/npy.hpp"
#include "io/selection.hpp"
#include "io/zip.hpp"
#include "support/log.hpp"

namespace sinter {
namespace {

constexpr std::string_view kSuffix = ".npy";

std::string array_name(const std::string& member) {
  return member.ends_with(kSuffix) ? member.substr(0, member.size() - kSuffix.size()) : member;
}

// Only a member that was asked for by name has to be loadable.
TensorMap load(const Path& path, const io::Selection& selection) {
  return io::about("load_npz", path, [&] {
    TensorMap tensors;
    io::Names present, left_out;
    bool has_arrays = false;
    const auto wanted = [&](const std::string& member) {
      return selection.contains(*present.insert(array_name(member)).first);
    };
    io::read_zip(path, wanted, io::Checksums::Verify,
                 [&](const std::string& member, io::Input& in) {
                   const std::optional<io::Stored> stored = io::read_header_if_npy(in);
                   has_arrays |= stored.has_value();
                   SINTER_CHECK(stored || selection.is_all(), IoError, "it is not in .npy format");
                   if (stored && (stored->foreign.empty() || !selection.is_all()))
                     tensors[array_name(member)] = io::read_elements("load_npz", in, *stored);
                   else
                     left_out.insert(array_name(member));
                 });
    selection.require_all_in(present, "list_npz");
    if (left_out.empty()) return tensors;
    SINTER_CHECK(has_arrays, IoError, "it is a zip archive with no .npy arrays; it has {}",
                 io::some_of(left_out));
    warn("load_npz: '{}': left out what a tensor cannot hold: {}", path.string(),
         io::some_of(left_out));
    return tensors;
  });
}

}  // namespace

TensorMap load_npz(const Path& path) { return load(path, {}); }

TensorMap load_npz(const Path& path, const std::vector<std::string>& names) {
  return load(path, io::Selection(names));
}

std::vector<StoredTensor> list_npz(const Path& path) {
  return io::about("list_npz", path, [&] {
    io::Listing listing;
    const auto all = [](const std::string&) { return true; };
    io::read_zip(path, all, io::Checksums::Ignore, [&](const std::string& member, io::Input& in) {
      const std::optional<io::Stored> stored = io::read_header_if_npy(in);
      listing[array_name(member)] = stored.value_or(io::Stored{.sizes = {}, .foreign = "a file"});
    });
    return io::in_order(listing);
  });
}

void save_npz(const Path& path, const TensorMap& tensors, Compression compression) {
  const TensorMap ordered = io::evaluate_for_saving("save_npz", tensors, io::in_npy_order);
  std::vector<io::ZipMember> members;
  for (const auto& [name, t] : ordered)
    members.push_back({name + std::string(kSuffix), io::npy_header(t), io::bytes_of(t)});
  io::about("save_npz", path, [&] { io::write_zip(path, members, compression); });
}

}  // namespace sinter
