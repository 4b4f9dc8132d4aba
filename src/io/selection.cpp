#include "io/selection.hpp"

#include "io/errors.hpp"

namespace sinter::io {
namespace {

constexpr size_t kMostShown = 40;

// Those next to `name` in the alphabet, among which a mistyped one usually is.
Names around(const Names& names, const std::string& name) {
  auto first = names.lower_bound(name), last = first;
  for (size_t count = 0; count < kMostShown; ++count) {
    if (last == names.end() || (count % 2 == 1 && first != names.begin()))
      --first;
    else
      ++last;
  }
  return {first, last};
}

}  // namespace

std::string some_of(const Names& names) {
  std::string text;
  size_t shown = 0;
  for (const std::string& name : names) {
    if (shown == kMostShown) return sinter::format("{} and {} more", text, names.size() - shown);
    text += (shown++ ? ", " : "") + in_quotes(name);
  }
  return shown ? text : "none";
}

void Selection::require_all_in(const Names& present, const char* lister) const {
  if (!names_) return;
  for (const std::string& name : *names_) {
    if (present.contains(name)) continue;
    SINTER_CHECK(present.size() > kMostShown, IoError, "it has no tensor named {}; it has {}",
                 in_quotes(name), some_of(present));
    fail<IoError>("it has no tensor named {}; it has {}, and {} more that {} names",
                  in_quotes(name), some_of(around(present, name)), present.size() - kMostShown,
                  lister);
  }
}

}  // namespace sinter::io
