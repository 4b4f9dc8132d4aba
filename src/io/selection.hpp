#pragma once

#include <optional>
#include <set>
#include <sinter/io.hpp>
#include <string>
#include <vector>

#include "io/errors.hpp"

namespace sinter::io {

/// Which of an archive's tensors to load: by default, all.
class Selection {
 public:
  Selection() = default;
  explicit Selection(const std::vector<std::string>& names)
      : names_(std::in_place, names.begin(), names.end()) {}

  bool contains(const std::string& name) const { return !names_ || names_->contains(name); }

  void require_all_in(const TensorMap& loaded) const {
    if (!names_) return;
    for (const std::string& name : *names_)
      SINTER_CHECK(loaded.contains(name), IoError, "it has no tensor named {}", in_quotes(name));
  }

 private:
  std::optional<std::set<std::string>> names_;
};

}  // namespace sinter::io
