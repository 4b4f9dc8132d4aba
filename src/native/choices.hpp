// What runtime/tuner.hpp has found out on this kind of machine. A process shares it among its
// threads, and leaves it in the disk cache when it ends.
#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "native/formats.hpp"
#include "native/key.hpp"

namespace sinter::native {

/// The launches that one choice serves.
struct Launches {
  Key kernel;
  uint8_t size = 0;  ///< they move fewer than 2^size bytes, and at least half as many
  bool in_place = false;
  uint16_t threads = 1;  ///< that they may use
  uint16_t start = 0;    ///< the options that the rule gives them

  auto operator<=>(const Launches&) const = default;
};

/// A note that is missing, damaged or not trusted is none.
std::optional<ChoiceNote> recall_choice(const Launches& launches);
void remember_choice(const Launches& launches, ChoiceNote note);

/// Those in the disk cache, the latest first.
std::vector<std::pair<Launches, ChoiceNote>> saved_choices();

}  // namespace sinter::native
