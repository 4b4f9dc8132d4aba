#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sinter::io {

using Names = std::set<std::string>;

/// Which of an archive's tensors to load: by default, all.
class Selection {
 public:
  Selection() = default;
  explicit Selection(const std::vector<std::string>& names)
      : names_(std::in_place, names.begin(), names.end()) {}

  bool is_all() const { return !names_; }
  bool contains(const std::string& name) const { return !names_ || names_->contains(name); }

  /// Throws, with the names that there are, unless the archive has all that are selected. `lister`
  /// is the function that lists such an archive.
  void require_all_in(const Names& present, const char* lister) const;

 private:
  std::optional<Names> names_;
};

/// "'a', 'b' and 7 more", for a message.
std::string some_of(const Names& names);

}  // namespace sinter::io
