#include "graph/evaluate/survivors.hpp"

#include <algorithm>

#include "fuse/worth.hpp"
#include "graph/storage/siblings.hpp"
#include "graph/storage/summary_list.hpp"
#include "problem/recurrence.hpp"
#include "support/tuning.hpp"

namespace sinter::graph {
namespace {

using problem::Kind;
using problem::Role;

// What several nodes read counts for each, but no more than all that comes before the root.
const Visit& with_work(Walk& walk, int root) {
  for (int node = 0; walk.visit(root).work < 0; ++node) {
    Visit& visit = walk.visit(node);
    if (visit.work >= 0) continue;
    visit.work = fuse::arithmetic_time(walk.problem(), node);
    visit.work_so_far = visit.work + (node > 0 ? walk.visit(node - 1).work_so_far : 0);
    visit.has_a_reduction = visit.node->recipe.kind == Kind::Reduce;
    // A product's factors are stored, and so are not computed again with it. A procedure counts as
    // a product.
    if (const Kind kind = visit.node->recipe.kind;
        kind == Kind::Contract || kind == Kind::Procedure) {
      visit.holds_a_product =
          kind == Kind::Procedure || fuse::is_product_worth_storing(walk.problem(), node);
      continue;
    }
    walk.problem().for_each_read(node, [&](const problem::Read& read) {
      if (read.node < 0) return;
      const Visit& inner = walk.visit(read.node);
      visit.work += inner.work;
      visit.has_a_reduction |= inner.has_a_reduction;
      visit.holds_a_product |=
          inner.holds_a_product && visit.node->layout->numel <= inner.node->layout->numel;
    });
    visit.work = std::min(visit.work, visit.work_so_far);
    if (visit.node->recipe.kind != Kind::Recurrence) continue;
    visit.work *= static_cast<double>(visit.node->layout->numel);
    visit.work_so_far += visit.work;
  }
  return walk.visit(root);
}

bool is_worth_keeping(Walk& walk, int node) {
  const Node& own = *walk.visit(node).node;
  if (own.reads_exposed || own.levels || own.cloned_body()) return false;
  const auto bytes = static_cast<double>(own.bytes());
  return !own.takes_no_memory() || (bytes <= tuning::kMostBytesKeptForSpeed &&
                                    with_work(walk, node).work > fuse::moving_time(bytes));
}

// Whether a held node may as well be stored now, since that would hardly show if it were in vain.
bool is_too_costly_to_repeat(Walk& walk, int node) {
  const Visit& visit = walk.visit(node);
  if (!visit.outside) return false;
  if (problem::is_result(visit.node->recipe.kind)) return visit.node->recipe.kind == Kind::Last;
  if ((walk.has(Kind::Contract) || walk.has(Kind::Procedure)) &&
      with_work(walk, node).holds_a_product)
    return true;
  if (visit.node->layout->numel == 1 && walk.has(Kind::Reduce) &&
      with_work(walk, node).has_a_reduction)
    return true;
  if (visit.node->load.weight.count <= tuning::kWorthKeeping) return false;
  double storing = 0;
  for (int other = node; other < walk.size(); ++other)
    if (other == node || walk.problem().nodes[other].role == Role::Kept)
      storing += tuning::kKernelTime +
                 fuse::moving_time(static_cast<double>(walk.visit(other).node->bytes()));
  return with_work(walk, node).work > tuning::kWorthStoringAtOnce * storing &&
         std::ranges::any_of(walk.problem().reads, [&](const problem::Read& read) {
           return read.node == node && read.layout->numel >= visit.node->layout->numel;
         });
}

}  // namespace

bool ask_for(Walk& walk, const Storage& storage) {
  const int node = walk.node_of(storage);
  if (node < 0) return true;
  if (!walk.claim(node)) return false;
  walk.problem().nodes[node].role = Role::Result;
  walk.visit(node).survives = true;
  return true;
}

bool add_siblings(Walk& walk) {
  for (int node = 0, end = walk.has(Kind::Recurrence) ? walk.size() : 0; node < end; ++node) {
    const Visit& visit = walk.visit(node);
    if (!problem::is_result(visit.node->recipe.kind) || !visit.storage->siblings) continue;
    const bool has_run = walk.visit(walk.problem().read_of(node, 0).node).storage->computed_before;
    for (Ref<Storage>&found : visit.storage->siblings->find([&](Storage& other, bool is_state) {
           return (is_state || has_run) && walk.node_of(other) < 0;
         }))
      walk.hold(std::move(found));
  }
  return std::ranges::all_of(walk.held(), [&](const Ref<Storage>& sibling) {
    return walk.add(*sibling) && ask_for(walk, *sibling);
  });
}

void judge(Walk& walk, int node) {
  Visit& visit = walk.visit(node);
  visit.outside = !walk.holds_alone(*visit.storage);
  visit.survives |= visit.outside;
  Role& role = walk.problem().nodes[node].role;
  if (role == Role::Inner && visit.survives &&
      (visit.storage->computed_before.load(std::memory_order_relaxed) ||
       is_too_costly_to_repeat(walk, node)) &&
      is_worth_keeping(walk, node) && walk.claim(node))
    role = Role::Kept;
}

void pass_survival_down(Walk& walk, int node, bool gets_new_value) {
  const Visit& visit = walk.visit(node);
  if (!visit.survives) return;
  // Another thread that has found the node already may compute it all the same.
  const bool lets_go = gets_new_value || walk.problem().nodes[node].role != Role::Inner;
  if (lets_go && visit.exclusive) return;
  walk.for_each_source(node, [&](Source& source) {
    ++source.surviving_tokens;
    if (const int inner = walk.problem().reads[source.read].node; inner >= 0)
      walk.visit(inner).survives = true;
  });
}

bool put_dying_out_of_reach(Walk& walk) {
  for (int node = 0; node < walk.size(); ++node) {
    const Visit& visit = walk.visit(node);
    if (visit.survives || !visit.storage || !visit.storage->is_summary) continue;
    forget_summary(*visit.storage);
    if (!walk.holds_alone(*visit.storage)) return false;
  }
  return true;
}

}  // namespace sinter::graph
