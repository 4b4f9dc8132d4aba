// From a scheduled nest to a program: places each reduction in its loops, lets siblings share them,
// and keeps in scratch what a later loop over the same row would compute again.
#pragma once

#include "plan/group.hpp"
#include "plan/pass_writer.hpp"

namespace sinter::plan {

void emit(const Group& group, const Nest& nest, const Schedule& schedule, PassWriter& writer);

}  // namespace sinter::plan
