#include "io/npy.hpp"

#include "graph/graph.hpp"
#include "io/errors.hpp"
#include "os/output.hpp"

namespace sinter {
namespace io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint64_t kLongestDict = 1 << 20;
constexpr size_t kDataAlignment = 64;

bool is_column_major(const TensorLike& t) {
  int64_t expected = 1;
  for (int64_t d = 0; d < t.dim(); expected *= t.size(d++))
    if (t.size(d) != 1 && t.stride(d) != expected) return false;
  return true;
}

Stored read_after_magic(Input& input) {
  const uint64_t major = input.read_integer(1, "the version");
  const uint64_t minor = input.read_integer(1, "the version");
  SINTER_CHECK(major >= 1 && major <= 3 && minor == 0, IoError,
               "it has .npy version {}.{}; 1.0, 2.0 and 3.0 can be read", major, minor);
  const uint64_t length = input.read_integer(major == 1 ? 2 : 4, "the header's length");
  SINTER_CHECK(length <= kLongestDict, IoError, "its header claims {} bytes; the limit is {}",
               length, kLongestDict);
  return parse_npy_dict(input.read_text(length, "the header"));
}

}  // namespace

std::optional<Stored> read_header_if_npy(Input& input) {
  if (input.remaining() < kMagic.size()) return std::nullopt;
  if (input.read_text(kMagic.size(), "the .npy signature") != kMagic) return std::nullopt;
  return read_after_magic(input);
}

Tensor read_npy(const char* op, Input& input) {
  const std::string magic = input.read_text(kMagic.size(), "the .npy signature");
  SINTER_CHECK(!magic.starts_with("PK"), IoError, "it is a zip archive, not .npy; try load_npz");
  SINTER_CHECK(magic == kMagic, IoError, "it is not in .npy format: it starts with {}",
               in_quotes(magic));
  return read_elements(op, input, read_after_magic(input));
}

Tensor in_npy_order(const TensorLike& t) { return is_column_major(t) ? Tensor(t) : t.contiguous(); }

std::string npy_header(const Tensor& t) {
  std::string dict =
      npy_dict({.dtype = t.dtype(), .sizes = t.sizes(), .column_major = !t.is_contiguous()});
  // Version 1.0 always serves: the dict of 64 dimensions is far shorter than its 65,535 bytes.
  const size_t used = kMagic.size() + 4 + dict.size();
  dict.append(kDataAlignment - 1 - used % kDataAlignment, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(dict.size() & 0xff),
                                     static_cast<char>(dict.size() >> 8)};
  return std::string(kMagic).append(version_and_length, 4) + dict;
}

}  // namespace io

Tensor load_npy(const Path& path, Loading loading) {
  return io::about("load_npy", path, [&] {
    io::FileInput input(path, loading);
    return io::read_npy("load_npy", input);
  });
}

void save_npy(const Path& path, const TensorLike& t) {
  graph::layout_of("save_npy", t);
  const Tensor ordered = io::in_npy_order(t).eval();
  io::about("save_npy", path, [&] {
    os::Output output(path);
    output.write(io::npy_header(ordered));
    output.write(io::bytes_of(ordered));
    output.commit();
  });
}

}  // namespace sinter
