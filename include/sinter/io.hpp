// Tensors in files and as text.
//
// A file that cannot be read or written is an IoError that names it and the cause. Saving replaces
// a file whole or not at all.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "path.hpp"
#include "tensor.hpp"

namespace sinter {

using TensorMap = std::map<std::string, Tensor>;
using Metadata = std::map<std::string, std::string>;

enum class Loading {
  Read,
  /// Pages are read when first used, and writes to the tensor never reach the file. While the
  /// tensor lives, the file may be replaced or deleted, but not changed in place.
  Map,
};

enum class Compression { Stored, Deflated };

/// What an archive says of one of its tensors.
struct StoredTensor {
  std::string name;
  std::optional<DType> dtype;  ///< that it loads as; none if it cannot be loaded, as text cannot
  std::vector<int64_t> sizes;
};

/// A file in Fortran order gives a tensor with column-major strides, and the reverse.
SINTER_API Tensor load_npy(const Path& path, Loading loading = Loading::Read);
SINTER_API void save_npy(const Path& path, const TensorLike& t);

/// Members that a tensor cannot hold, such as text, are left out and named in one warning.
SINTER_API TensorMap load_npz(const Path& path);
/// Only the arrays with these names.
SINTER_API TensorMap load_npz(const Path& path, const std::vector<std::string>& names);
/// Every member, by name. It reads no elements.
SINTER_API std::vector<StoredTensor> list_npz(const Path& path);
SINTER_API void save_npz(const Path& path, const TensorMap& tensors,
                         Compression compression = Compression::Stored);

/// `path` is one file, or the index of a sharded checkpoint: "model.safetensors.index.json".
/// 8-bit floats load as BFloat16, exactly.
SINTER_API TensorMap load_safetensors(const Path& path, Loading loading = Loading::Read);
/// Only the tensors with these names.
SINTER_API TensorMap load_safetensors(const Path& path, const std::vector<std::string>& names,
                                      Loading loading = Loading::Read);
/// Every tensor of a file or a sharded checkpoint, by name. It reads no elements.
SINTER_API std::vector<StoredTensor> list_safetensors(const Path& path);
SINTER_API Metadata load_safetensors_metadata(const Path& path);
SINTER_API void save_safetensors(const Path& path, const TensorMap& tensors,
                                 const Metadata& metadata = {});

/// As the arguments of `torch.set_printoptions`.
struct PrintOptions {
  int precision = 4;
  int64_t threshold = 1000;  ///< a tensor with more elements is summarized
  int64_t edge_items = 3;    ///< what a summary shows at each end of a dimension
  int line_width = 80;
  std::optional<bool> scientific{};  ///< by default the values decide
};

/// What `<<` prints. A summary computes only the elements that it shows.
SINTER_API std::string to_string(const TensorLike& t, const PrintOptions& options = {});

}  // namespace sinter
