// Loop trees for people to read.
#pragma once

#include <functional>
#include <string>

#include "loops/tree.hpp"

namespace sinter::loops {

/// The loops alone, on one line: "64 { 1024 in vectors, reducing; 1024 in vectors }".
std::string outline_of(const Tree& tree);

using NameOfArgument = std::function<std::string(int argument)>;

/// A statement a line, indented by loop.
std::string to_text(const Tree& tree, const NameOfArgument& name_of);

}  // namespace sinter::loops
