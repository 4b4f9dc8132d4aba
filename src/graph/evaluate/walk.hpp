// A look at the pending graph under some roots, as it is at this moment: the planner's problem, the
// arguments that go with it, and who else holds its parts.
#pragma once

#include <optional>
#include <vector>

#include "graph/evaluate/storage_index.hpp"
#include "graph/storage/node.hpp"
#include "graph/sync/section.hpp"

namespace sinter::graph {

/// A pending node, numbered as in the problem.
struct Visit {
  Storage* storage;  ///< null for the source of a write
  NodeRef node;
  bool claimed = false;
  bool exclusive = false;  ///< claimed, and no other thread had found the node by then
  bool outside = false;    ///< something other than the visited nodes holds it
  bool survives = false;   ///< it will still be needed after the run
  bool reads_destination = false;
  /// That of it and all under it, and that of all nodes up to it, once it has been asked for.
  double work = -1, work_so_far = 0;
  // These two are known with `work`.
  bool holds_a_product = false;  ///< it is as large as one under it that is costly
  bool has_a_reduction = false;  ///< in it or under it
  runtime::Buffer buffer{};
  std::exception_ptr fault{};
};

/// A body that visited nodes read.
struct Source {
  Body* body;
  int read;
  int previous;    ///< the one before it that has the same storage, or -1
  int tokens = 0;  ///< held by visited nodes
  int surviving_tokens = 0;
};

/// The thread is in a Flight while a Walk lives.
class Walk {
 public:
  Walk();
  ~Walk();
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;

  // These return false if another thread is computing a node or has just done so, which blocks the
  // walk.
  bool add(Storage& root);
  bool add(const NodeRef& root);
  /// Makes the node this thread's to compute or to replace.
  bool claim(int node);

  /// Calls `attempt` until it returns true, starting over and waiting after each time it is
  /// blocked.
  template <class Attempt>
  void until_unblocked(Attempt attempt) {
    while (!attempt()) start_over();
  }

  problem::Problem& problem() { return space_->problem; }
  std::vector<uint64_t>& arguments() { return space_->arguments; }
  std::vector<Source>& sources() { return space_->sources; }
  int size() const { return static_cast<int>(space_->visits.size()); }
  Visit& visit(int node) { return space_->visits[node]; }
  bool has(problem::Kind kind) const { return (kinds_ >> static_cast<int>(kind) & 1) != 0; }
  /// Keeps a storage alive for as long as the visits are.
  void hold(Ref<Storage> storage) { space_->held.push_back(std::move(storage)); }
  std::span<const Ref<Storage>> held() const { return space_->held; }
  /// -1 if it was not pending.
  int node_of(const Storage& storage) const { return space_->index.find(storage).node; }

  template <class Use>
  void for_each_source(int node, Use use) {
    const problem::Node& n = problem().nodes[node];
    for (int step = n.first_step; step < n.first_step + n.step_count; ++step)
      if (const int source = space_->source_of_step[step]; source >= 0) use(sources()[source]);
  }

  /// Whether nothing but the visited nodes holds the storage.
  bool holds_alone(const Storage& storage) const;
  bool reads(const Storage& storage) const { return space_->index.find(storage).last_source >= 0; }

  /// Call when all roots are added: other threads' writes then wait only for what is read.
  void narrow_flight();

 private:
  struct Frame {
    Storage* storage;
    NodeRef node;
    size_t next_step;
  };
  // Kept for the thread's next walk, so that a steady loop allocates nothing.
  struct Space {
    problem::Problem problem;
    std::vector<uint64_t> arguments;
    std::vector<Visit> visits;
    std::vector<Source> sources;
    StorageIndex index;
    std::vector<int> source_of_step;
    std::vector<Frame> stack;
    std::vector<Ref<Storage>> held;
    std::vector<std::pair<const Step*, int>> numbers;
  };

  bool enter(Storage& storage);
  bool descend();
  bool record(Frame& frame);
  int source_for(Body& body, int node);
  int argument_for(const Step& number);
  void let_go();
  void start_over();

  std::unique_ptr<Space> space_;
  std::optional<Flight> flight_;
  Ref<Storage> blocker_;
  unsigned kinds_ = 0;  // a bit for each that was visited
};

/// Whether two number steps are copies of one. Equal values alone must not count, or a kernel would
/// depend on them, so a real number carries a serial number in place of an imaginary part.
inline bool is_same_number(const Step& a, const Step& b) {
  return a.bits[1] == b.bits[1] && a.bits[0] == b.bits[0] && a.code.dtype == b.code.dtype &&
         !is_complex(a.code.dtype);
}

}  // namespace sinter::graph
