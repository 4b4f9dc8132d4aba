// Thins out long rows of which only the first few keys are wanted.
#pragma once

#include "sort/items.hpp"
#include "sort/rank.hpp"

namespace sinter::sorting {

/// Whether that beats sorting them.
bool thinning_pays(size_t length, size_t wanted);

/// Its index counts from the start of all the rows.
using Candidate = Indexed<uint64_t>;

struct Candidates {
  runtime::PooledVector<Candidate> items;
  Segments rows;
};

/// Some elements of each row, in their order there. The first `wanted` by key are among them.
Candidates find_candidates(const Rows& rows, bool descending, size_t wanted);

}  // namespace sinter::sorting
