// Cutting a pending graph into pieces, which are evaluated one after another.
//
// A piece is a run of nodes in the order in which they were made. A graph is cut where the fewest
// bytes have to be stored, and then after every node that has the same signature as the one before
// that cut. So a loop falls into its iterations, each of which has the same plan and kernel.
#pragma once

#include "graph/evaluate/walk.hpp"

namespace sinter::graph {

/// For each, the nodes that are still needed after it.
using Pieces = runtime::PooledVector<runtime::PooledVector<Ref<Storage>>>;

/// For a graph that has outgrown its budget, and has two nodes or more. There is at least one.
Pieces oldest_pieces(Walk& walk);

/// Those of a loop that has been cut before, and goes on in this graph.
Pieces further_pieces(Walk& walk);

/// Each node that another reads.
Pieces single_nodes(Walk& walk);

}  // namespace sinter::graph
