#include "graph/evaluate/cuts.hpp"

#include <algorithm>
#include <numeric>

#include "fuse/worth.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

template <class T>
using List = runtime::PooledVector<T>;

// Such as a factory. It is better computed again in each piece than stored.
bool is_trivial(const Node& node) {
  return node.load.weight.count <= tuning::kWorthKeeping && node.takes_no_memory();
}

bool is_storable(const Visit& visit) { return visit.storage && !visit.storage->is_open; }

// A *place* is a node's number in the order in which the nodes were made, and the cut after it.
class Cutter {
 public:
  explicit Cutter(Walk& walk)
      : walk_(walk), order_(walk.size()), last_reader_(walk.size()), crossing_(walk.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    // The root stays last, also if another thread has since replaced a node under it.
    std::ranges::sort(order_.begin(), order_.end() - 1, {}, [&](int node) {
      return std::pair(walk.visit(node).node->load.weight.end, node);
    });
    for (int place = 0; place < walk.size(); ++place)
      walk.problem().for_each_read(order_[place], [&](const problem::Read& read) {
        if (read.node >= 0) last_reader_[read.node] = place;
      });
    count_crossing();
  }

  // The ends of a graph are not typical of it: operands are evaluated, and readers not yet made.
  int cheapest_place() const {
    const int first = (walk_.size() - 1) / 4, last = (walk_.size() - 1) * 3 / 4;
    const auto price = [&](int place) {
      return std::tuple(!can_store(place), place < first || place > last,
                        is_trivial(node_at(place)), crossing_[place].bytes,
                        node_at(place).signature);
    };
    int best = 0;
    for (int place = 0; place + 1 < walk_.size(); ++place)
      if (price(place) <= price(best)) best = place;
    return best;
  }

  List<int> places_of(uint64_t signature) const {
    List<int> places;
    for (int place = 0; place + 1 < walk_.size(); ++place)
      if (node_at(place).signature == signature && can_store(place)) places.push_back(place);
    return places;
  }

  const Node& node_at(int place) const { return *walk_.visit(order_[place]).node; }
  bool has_several_states(int place) const { return crossing_[place].nodes > 1; }

  // Iterations stay together until their arithmetic hides what a cut costs. With several states
  // they do not, or they would get as many kernels as there are ways to end the loop.
  List<int> worth_cutting(const List<int>& places) const {
    List<int> cuts;
    int next = 0, stored = 0;
    double work = 0;
    for (const int place : places) {
      for (; next <= place; ++next) {
        work += fuse::arithmetic_time(walk_.problem(), order_[next]);
        stored += is_result(next, walk_.size());
      }
      const auto [nodes, bytes] = crossing_[place];
      if (nodes < 2 && stored < tuning::kMostStoredByAPiece &&
          work < tuning::kKernelTime + fuse::moving_time(bytes))
        continue;
      cuts.push_back(place);
      work = stored = 0;
    }
    return cuts;
  }

  Pieces pieces(const List<int>& cuts, bool may_be_a_loop) const {
    Pieces pieces;
    int next = 0;
    for (const int cut : cuts) {
      List<Ref<Storage>>& results = pieces.emplace_back();
      for (; next <= cut; ++next)
        if (next == cut || is_result(next, cut))
          results.emplace_back(walk_.visit(order_[next]).storage);
      for (const Ref<Storage>& result : results)
        result->cut_after.store(may_be_a_loop ? node_at(cut).signature : 0);
    }
    return pieces;
  }

 private:
  // What is made up to a place, and read after it.
  struct Crossing {
    int nodes = 0;
    double bytes = 0;
  };

  bool can_store(int place) const { return is_storable(walk_.visit(order_[place])); }

  bool is_result(int place, int cut) const {
    const int node = order_[place];
    return can_store(place) && !is_trivial(node_at(place)) &&
           (last_reader_[node] > cut || !walk_.holds_alone(*walk_.visit(node).storage));
  }

  void count_crossing() {
    List<Crossing> ending(order_.size());
    Crossing open;
    for (int place = 0; place < walk_.size(); ++place) {
      if (const int last = last_reader_[order_[place]]; last > place && !is_trivial(node_at(place)))
        for (Crossing* crossing : {&open, &ending[last]}) {
          ++crossing->nodes;
          crossing->bytes += static_cast<double>(node_at(place).bytes());
        }
      open = {open.nodes - ending[place].nodes, open.bytes - ending[place].bytes};
      crossing_[place] = open;
    }
  }

  Walk& walk_;
  List<int> order_;        // the node at each place
  List<int> last_reader_;  // the place of each node's
  List<Crossing> crossing_;
};

// The signature after which one of the graph's inputs was cut off, or 0.
uint64_t earlier_cut(Walk& walk) {
  for (const Source& source : walk.sources())
    if (const uint64_t signature = source.body->storage->cut_after.load(std::memory_order_relaxed))
      return signature;
  return 0;
}

}  // namespace

Pieces oldest_pieces(Walk& walk) {
  const Cutter cutter(walk);
  List<int> places = cutter.places_of(earlier_cut(walk));
  if (places.size() < 2)
    places = cutter.places_of(cutter.node_at(cutter.cheapest_place()).signature);
  const bool repeats = places.size() > 1;
  // The root may not depend on all of the latest states yet.
  if (repeats && cutter.has_several_states(places[(places.size() - 1) / 2])) places.pop_back();
  const List<int> cuts = cutter.worth_cutting(places);
  return cutter.pieces(cuts.empty() ? List<int>{places.back()} : cuts, repeats);
}

Pieces further_pieces(Walk& walk) {
  const uint64_t signature = walk.size() < 2 ? 0 : earlier_cut(walk);
  if (signature == 0) return {};
  const Cutter cutter(walk);
  return cutter.pieces(cutter.worth_cutting(cutter.places_of(signature)), true);
}

Pieces single_nodes(Walk& walk) {
  const List<uint8_t> is_read = nodes_read(walk.problem());
  // A scan's results bring each other into the walk, so one alone would be no smaller a piece.
  const int ends = walk.has(problem::Kind::Recurrence) ? 0 : walk.size() - 1;
  Pieces pieces;
  for (int node = 0; node < walk.size(); ++node)
    if (const Visit& visit = walk.visit(node);
        (is_read[node] || node < ends) && is_storable(visit) && !is_trivial(*visit.node))
      pieces.emplace_back().emplace_back(visit.storage);
  return pieces;
}

}  // namespace sinter::graph
