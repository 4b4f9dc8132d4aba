// NumPy's format for one array: a magic string, a version, a Python dict as text, the elements.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/stored.hpp"

namespace sinter::io {

/// Parses the dict, in any spelling that Python would read.
Stored parse_npy_dict(std::string_view text);
/// The dict as NumPy spells it.
std::string npy_dict(const Stored& stored);

/// For an input of known size. Nothing if it has another format.
std::optional<Stored> read_header_if_npy(Input& input);
Tensor read_npy(const char* op, Input& input);

/// `t` itself if it is row-major or column-major, and else a row-major copy.
Tensor in_npy_order(const TensorLike& t);
/// All that comes before the elements of a tensor that is in such an order.
std::string npy_header(const Tensor& t);

}  // namespace sinter::io
