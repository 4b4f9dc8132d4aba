// Launches a sweep in the variant that is quickest on this machine, as far as that is known.
#pragma once

#include "runtime/launch.hpp"
#include "runtime/variant.hpp"

namespace sinter::runtime {

/// What SINTER_TUNE says.
struct TunerSettings {
  bool is_on = true;
  Options forced = 0;  ///< a kernel starts with these, whatever the rule or a saved choice says

  /// Throws ValueError for a word that it does not know.
  static TunerSettings parse(std::string_view text);
};
const TunerSettings& tuner_settings();

/// Returns whether native code had taken over by the end.
bool run_tuned(const Sweep& sweep, kernel::Entry native, const uint64_t* arguments, uint64_t hints,
               Faults& faults);

}  // namespace sinter::runtime
