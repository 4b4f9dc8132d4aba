#include "interpreter/tight_loop.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "interpreter/actions.hpp"

namespace sinter::interpreter {
namespace {

using namespace kernel;

// Whether the instructions of a Loop fit a tight one, whose arithmetic is that of `assign`.
class Matcher {
 public:
  Matcher(const IndexedProgram& program, Id loop, const Instruction& assign)
      : code_(program.code), loop_(loop), assign_(assign) {}

  bool fits(Id id) const {
    const Instruction& in = code_[id];
    switch (in.prim) {
      case Prim::Load: return has_fixed_offset(in) && in.b == kNone && can_hold(in.type);
      case Prim::Store: return has_fixed_offset(in) && is_at_hand(in.b);
      case Prim::Convert: return can_hold(in.type) && is_at_hand(in.a) && is_exact(in.a);
      case Prim::Read:
      case Prim::Assign: return in.type == assign_.type;
      // Each vector of a block would take in the same terms again.
      case Prim::Accumulate: return in.type == assign_.type && in.varying == assign_.varying;
      default: return in.type == assign_.type && link_of(in, in.a);
    }
  }

 private:
  bool has_fixed_offset(const Instruction& access) const {
    return access.a == kNone || (access.a < loop_ && !code_[access.a].varying);
  }

  // A loop on F64s holds an F32 as an F64 too, and rounds it only when it stores it.
  bool can_hold(Type type) const { return type == assign_.type || type == Type::F32; }
  bool is_exact(Id id) const {
    return code_[id].type == assign_.type || code_[id].prim == Prim::Load;
  }
  bool is_at_hand(Id id) const { return id > loop_ || code_[id].type == assign_.type; }

  std::span<const Instruction> code_;
  Id loop_;
  const Instruction& assign_;
};

class Writer {
 public:
  Writer(const IndexedProgram& program, std::span<const Placement> places, Id loop, Type type)
      : code_(program.code), places_(places), loop_(loop), type_(type) {}

  std::optional<TightLoop> run(std::span<const Id> body) && {
    for (const Id id : body) waiting_.insert(product_for(id));
    for (const Id id : body) write(id);
    if (slots_.size() > kMaxSlots) return std::nullopt;
    TightLoop result{type_, {}};
    std::vector<TightLoop::Entry>& all = result.actions;
    for (const auto& [id, slot] : slots_)
      if (id < loop_ || state_.contains(id)) all.push_back(transfer(Action::Import, id));
    all.insert(all.end(), body_.begin(), body_.end());
    all.push_back(
        {{.in = {static_cast<Cell>(body_.size())}, .detail = action_code(Action::Repeat)}});
    for (const auto& [id, slot] : slots_)
      if (state_.contains(id)) all.push_back(transfer(Action::Export, id));
    all.push_back({{.detail = action_code(Action::Finish)}});
    return result;
  }

 private:
  void write(Id id) {
    const Instruction& in = code_[id];
    const bool is_single = in.type != type_;
    switch (in.prim) {
      case Prim::Load:
        write_access(is_single ? Action::LoadSingle : Action::Load, id, id);
        latest_ = id;
        break;
      case Prim::Store:
        return write_access(is_single ? Action::StoreSingle : Action::Store, id, in.b);
      case Prim::Convert:
      case Prim::Read: return write_copy(id, in.a);
      case Prim::Assign: state_.insert(in.a); return write_copy(in.a, in.b);
      case Prim::Accumulate:
        state_.insert(id);
        return write_arithmetic(*link_of(in, in.a), id, in.a, id);
      default: return write_link(id);
    }
  }

  // Whether `id` is a Convert whose operand's slot cannot change before it is used.
  bool shares_slot(Id id) const {
    if (id < loop_ || code_[id].prim != Prim::Convert) return false;
    if (code_[code_[id].a].prim == Prim::Load) return places_[id].variable == kNone;
    const Instruction& next = code_[id + 1];
    return places_[id].users == 1 && next.prim == Prim::Store && next.b == id;
  }

  // The value or Variable whose slot holds `id`.
  Id owner_of(Id id) const {
    while (shares_slot(id)) id = code_[id].a;
    return id > loop_ && places_[id].variable != kNone ? places_[id].variable : id;
  }

  Cell slot(Id id) {
    return slots_.try_emplace(owner_of(id), static_cast<Cell>(slots_.size())).first->second;
  }

  bool is_latest(Id id) const { return latest_ != kNone && owner_of(id) == owner_of(latest_); }

  TightLoop::Entry transfer(Action action, Id id) {
    return {{.out = slot(id), .detail = action_code(action)}, id};
  }

  void write_access(Action action, Id access, Id value) {
    body_.push_back({{.out = slot(value), .detail = action_code(action)}, kNone, access});
  }

  void write_arithmetic(auto action, Id out, Id t, Id b, Id c = kNone) {
    const Command command{.out = slot(out),
                          .in = {slot(t), slot(b), slot(c == kNone ? b : c)},
                          .detail = action_code(action, !is_latest(t))};
    body_.push_back({command});
    latest_ = out;
  }

  void write_copy(Id to, Id from) {
    if (owner_of(to) != owner_of(from)) write_arithmetic(Action::Copy, to, from, from);
  }

  // Whether the slot of `value` is written to strictly between the two instructions.
  bool changes_between(Id value, Id from, Id to) const {
    for (Id id = from + 1; id < to; ++id) {
      const Id written = code_[id].prim == Prim::Assign ? code_[id].a : owner_of(id);
      if (code_[id].prim != Prim::Read && written == owner_of(value)) return true;
    }
    return false;
  }

  // The product that can wait for the sum or difference `id`, to share its action; or kNone.
  Id product_for(Id id) const {
    const Instruction& in = code_[id];
    if ((in.prim != Prim::Add && in.prim != Prim::Sub) || in.a == in.b) return kNone;
    for (const Id term : {std::max(in.a, in.b), std::min(in.a, in.b)})
      if (term > loop_ && code_[term].prim == Prim::Mul && places_[term].users == 1 &&
          !changes_between(code_[term].a, term, id) && !changes_between(code_[term].b, term, id))
        return term;
    return kNone;
  }

  void write_link(Id id) {
    const Instruction& in = code_[id];
    if (waiting_.contains(id)) return;
    if (const Id product = product_for(id); product != kNone)
      return write_with_product(id, product);
    const Id t = in.b != kNone && is_latest(in.b) ? in.b : in.a;
    write_arithmetic(*link_of(in, t), id, t, t == in.a && in.b != kNone ? in.b : in.a);
  }

  void write_with_product(Id id, Id product) {
    const Instruction& in = code_[id];
    const Action action = in.prim == Prim::Add ? Action::AddProduct
                          : in.b == product    ? Action::SubtractProduct
                                               : Action::SubtractFromProduct;
    write_arithmetic(action, id, in.a == product ? in.b : in.a, code_[product].a, code_[product].b);
  }

  std::span<const Instruction> code_;
  std::span<const Placement> places_;
  Id loop_;
  Type type_;
  std::map<Id, Cell> slots_;
  std::set<Id> state_;    // the Variables and Accumulates that the loop changes
  std::set<Id> waiting_;  // the products that have no action of their own
  std::vector<TightLoop::Entry> body_;
  Id latest_ = kNone;  // the value that t holds
};

}  // namespace

std::optional<TightLoop> find_tight_loop(const IndexedProgram& program,
                                         std::span<const Placement> places, Id loop) {
  const std::vector<Id> assigns = program.held_by(loop, Prim::Assign);
  if (assigns.empty()) return std::nullopt;
  const Instruction& assign = program.code[assigns.front()];
  const std::vector<Id> body = program.held_by(loop);
  const Matcher matcher(program, loop, assign);
  if (!is_float(assign.type) || !std::ranges::all_of(body, [&](Id id) { return matcher.fits(id); }))
    return std::nullopt;
  return Writer(program, places, loop, assign.type).run(body);
}

}  // namespace sinter::interpreter
