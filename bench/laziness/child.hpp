// Measuring in a forked child, which leaves no plan and no kernel behind.
#pragma once

#include <functional>
#include <vector>

namespace sinter::laziness {

using Numbers = std::vector<double>;

/// What `work` returns in a child, or nothing if that takes more than `cpu_seconds`. Throws Error
/// if the child fails in any other way.
Numbers in_child(double cpu_seconds, const std::function<Numbers()>& work);

/// Takes the page faults that a new child would meet in its code, its data and its heap.
void fault_in_process();

}  // namespace sinter::laziness
