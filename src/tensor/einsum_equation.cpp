// A label is a letter's code, or for a dimension under the ellipsis its place from the end: -1 for
// the last. So those line up as in broadcasting, and sort before the letters.
#include "tensor/einsum_equation.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "rules/layout.hpp"
#include "support/check.hpp"

namespace sinter::detail {
namespace {

// What is written for one tensor.
struct Subscripts {
  explicit Subscripts(std::string_view text) {
    for (size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (text.substr(i, 3) == "...") {
        SINTER_CHECK(!ellipsis, ValueError, "einsum: \"{}\" has more than one ellipsis", text);
        ellipsis = letters.size();
        i += 2;
      } else if (c != ' ') {
        SINTER_CHECK((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'), ValueError,
                     "einsum: \"{}\" may hold only the letters a to z and A to Z, and \"...\"",
                     text);
        letters.push_back(c);
      }
    }
  }

  IntList labels(int64_t under_ellipsis) const {
    IntList all = letters;
    for (int64_t i = 1; ellipsis && i <= under_ellipsis; ++i) all.insert(*ellipsis, -i);
    return all;
  }

  IntList letters;
  std::optional<size_t> ellipsis;
};

std::vector<IntList> labels_of_operands(std::string_view text, const IntList& ranks) {
  const auto count = static_cast<size_t>(std::ranges::count(text, ',') + 1);
  SINTER_CHECK(count == ranks.size(), ValueError,
               "einsum: \"{}\" has subscripts for {} operands, but the list holds {}", text, count,
               ranks.size());
  std::vector<IntList> operands;
  for (const int64_t rank : ranks) {
    const std::string_view own = text.substr(0, text.find(','));
    text.remove_prefix(std::min(own.size() + 1, text.size()));
    const Subscripts subscripts(own);
    const IntList labels = subscripts.labels(rank - std::ssize(subscripts.letters));
    SINTER_CHECK(std::ssize(labels) == rank, ShapeError,
                 "einsum: \"{}\" has {} subscripts, but operand {} has {} dimensions", own,
                 labels.size(), operands.size(), rank);
    operands.push_back(labels);
  }
  return operands;
}

using Uses = std::map<int64_t, int64_t>;

IntList implicit_result(const Uses& uses) {
  IntList labels;
  for (const auto& [label, count] : uses)
    if (label < 0 || count == 1) labels.push_back(label);
  return labels;
}

IntList explicit_result(std::string_view text, const Uses& uses) {
  const IntList labels = Subscripts(text).labels(uses.empty() ? 0 : -uses.begin()->first);
  for (const int64_t label : labels) {
    const std::string letter(1, static_cast<char>(label));
    SINTER_CHECK(uses.contains(label), ValueError,
                 "einsum: the result \"{}\" has the subscript {}, which no operand has", text,
                 letter);
    SINTER_CHECK(std::ranges::count(labels, label) == 1, ValueError,
                 "einsum: the result \"{}\" repeats the subscript {}", text, letter);
  }
  return labels;
}

}  // namespace

EinsumEquation::EinsumEquation(std::string_view text, const IntList& ranks) {
  const size_t arrow = text.find("->");
  operands = labels_of_operands(text.substr(0, arrow), ranks);
  Uses uses;
  for (const IntList& labels : operands)
    for (const int64_t label : labels) ++uses[label];
  SINTER_CHECK(uses.size() <= kMaxRank, LimitError,
               "einsum: \"{}\" has {} dimensions in all, and the most is {}; take it in steps",
               text, uses.size(), kMaxRank);

  labels_ =
      arrow == text.npos ? implicit_result(uses) : explicit_result(text.substr(arrow + 2), uses);
  result_rank = labels_.size();
  for (const auto& [label, count] : uses)
    if (std::ranges::count(labels_, label) == 0) labels_.push_back(label);
  for (IntList& labels : operands)
    for (int64_t& label : labels) label = std::ranges::find(labels_, label) - labels_.begin();
}

std::string EinsumEquation::name(size_t axis) const {
  const int64_t label = labels_[axis];
  return label < 0 ? format("dimension {} of the ellipsis", label)
                   : format("subscript {}", std::string(1, static_cast<char>(label)));
}

}  // namespace sinter::detail
