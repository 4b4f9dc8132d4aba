// NumPy's format for several arrays: a zip archive of .npy files.
#include "io/npy.hpp"
#include "io/selection.hpp"
#include "io/zip.hpp"

namespace sinter {
namespace {

constexpr std::string_view kSuffix = ".npy";

std::string array_name(const std::string& member) {
  return member.ends_with(kSuffix) ? member.substr(0, member.size() - kSuffix.size()) : member;
}

TensorMap load(const Path& path, const io::Selection& selection) {
  return io::about("load_npz", path, [&] {
    TensorMap tensors;
    io::read_zip(
        path, [&](const std::string& member) { return selection.contains(array_name(member)); },
        [&](const std::string& member, io::Input& input) {
          tensors[array_name(member)] = io::read_npy("load_npz", input);
        });
    selection.require_all_in(tensors);
    return tensors;
  });
}

}  // namespace

TensorMap load_npz(const Path& path) { return load(path, {}); }

TensorMap load_npz(const Path& path, const std::vector<std::string>& names) {
  return load(path, io::Selection(names));
}

void save_npz(const Path& path, const TensorMap& tensors, Compression compression) {
  const TensorMap ordered = io::evaluate_for_saving("save_npz", tensors, io::in_npy_order);
  std::vector<io::ZipMember> members;
  for (const auto& [name, t] : ordered)
    members.push_back({name + std::string(kSuffix), io::npy_header(t), io::bytes_of(t)});
  io::about("save_npz", path, [&] { io::write_zip(path, members, compression); });
}

}  // namespace sinter
