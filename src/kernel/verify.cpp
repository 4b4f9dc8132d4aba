#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>

#include "kernel/analysis/instructions.hpp"
#include "kernel/serialize.hpp"
#include "support/check.hpp"

namespace sinter::kernel {
namespace {

// Backends may recurse over loops. A tensor has at most 64 dimensions.
constexpr size_t kMaxLoopDepth = 256;

struct Signature {
  int arity;
  std::optional<Type> type;  // none for either float
};

constexpr std::optional<Type> kFloats, kF32 = Type::F32, kI64 = Type::I64, kU64 = Type::U64;
constexpr Signature kSignatures[] = {
#define SINTER_FUNCTION(name, arity, types, cost) {arity, k##types},
#include "kernel/functions.def"
};

bool is_integer(Type type) { return is_signed(type) || is_unsigned(type); }

// Whether a primitive whose operands all have its own type exists for `type`.
bool is_defined_on(Prim prim, Type type) {
  if (prim >= Prim::MinOrNan) return is_float(type);
  if (prim == Prim::FloorDiv) return is_signed(type);
  if (prim >= Prim::Shl) return is_integer(type);
  if (prim >= Prim::And) return !is_float(type);
  if (prim >= Prim::Fma) return is_float(type);
  return type != Type::Bool;
}

int arity_of(Prim prim) {
  if (prim == Prim::Fma) return 3;
  const bool unary =
      prim == Prim::Neg || prim == Prim::Abs || (prim >= Prim::Sqrt && prim <= Prim::Round);
  return unary ? 1 : 2;
}

void verify_operand(const Operand& operand, size_t slot, size_t axis_count) {
  SINTER_CHECK(operand.role <= Operand::Role::Position && operand.type <= Type::F64, ValueError,
               "kernel program: operand @{} has an unknown role or type", slot);
  SINTER_CHECK(operand.strides.size() == axis_count, ValueError,
               "kernel program: operand @{} has {} strides for {} axes", slot,
               operand.strides.size(), axis_count);
  for (const Stride stride : operand.strides)
    SINTER_CHECK(stride == kAnyStride || std::abs(stride) <= kMaxFixedStride, ValueError,
                 "kernel program: operand @{} has the fixed stride {}, which is beyond {}", slot,
                 stride, kMaxFixedStride);
}

// Each rule copies the fields that it has checked to `expected_`, which must then equal the
// instruction. So a field that a primitive has no use for must be left at its default.
class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program), holder_(program.code.size()) {}

  void run() {
    for (id_ = 0; id_ < static_cast<Id>(program_.code.size()); ++id_) {
      in_ = at(id_);
      SINTER_CHECK(in_.prim <= kLastPrim && in_.type <= Type::F64, ValueError,
                   "kernel program: %{} has an unknown primitive or type", id_);
      require(!finished_, "comes after the outermost loop");
      require(!open_.empty() || in_.prim == Prim::Loop || is_pure(in_),
              "cannot stand outside the outermost loop");
      holder_[id_] = open_.empty() ? kNone : open_.back();
      expected_ = {.prim = in_.prim, .type = in_.type};
      check();
      require(in_.varying == expected_.varying,
              in_.varying ? "is marked as varying but does not vary" : "varies but is not marked");
      require(in_ == expected_, "has a field that its primitive does not take");
      if (in_.prim != Prim::End && in_.prim != Prim::Total) just_ended_ = kNone;
    }
    SINTER_CHECK(finished_, ValueError, "kernel program: the outermost loop is missing or open");
  }

 private:
  const Instruction& at(Id id) const { return program_.code[id]; }
  bool is_earlier(Id id) const { return id >= 0 && id < id_; }

  void require(bool condition, const char* problem) const {
    SINTER_CHECK(condition, ValueError, "kernel program: %{} ({} {}) {}", id_, name_of(in_.type),
                 name_of(in_.prim), problem);
  }

  void yields(Type type) const { require(in_.type == type, "has the wrong type"); }

  bool has_value(Id id) const {
    const Prim prim = at(id).prim;
    if (prim == Prim::Accumulate) return at(holder_[id]).prim == Prim::Loop;
    return prim != Prim::Variable && !is_statement(at(id));
  }

  Type use(Id Instruction::* field) {
    const Id id = in_.*field;
    require(!is_earlier(id) || has_value(id), "uses an instruction that has no value");
    return refer_to(field);
  }

  void use_variable() {
    yields(refer_to(kA));
    require(at(in_.a).prim == Prim::Variable, "does not name a variable");
  }

  Type refer_to(Id Instruction::* field) {
    const Id id = in_.*field;
    require(is_earlier(id), "lacks an operand, or has one that does not come before it");
    require(holder_[id] == kNone || std::ranges::binary_search(open_, holder_[id]),
            "uses a value whose loop has ended");
    expected_.*field = id;
    expected_.varying |= at(id).varying;
    return at(id).type;
  }

  void use(Id Instruction::* field, Type type) {
    require(use(field) == type, "has an operand of the wrong type");
  }

  void use_all(int arity, Type type) {
    use(kA, type);
    if (arity > 1) use(kB, type);
    if (arity > 2) use(kC, type);
  }

  void use_slot(size_t count) {
    require(in_.slot < count, "names an axis or an operand that does not exist");
    expected_.slot = in_.slot;
  }

  void use_immediate(uint64_t largest) {
    require(in_.immediate <= largest, "has an immediate that is out of range");
    expected_.immediate = in_.immediate;
  }

  void check() {
    switch (in_.prim) {
      case Prim::Constant: return use_immediate(~uint64_t{0});
      case Prim::Scalar:
        require(in_.immediate < program_.scalar_count, "names a scalar that does not exist");
        return use_immediate(in_.immediate);
      case Prim::Extent: yields(Type::I64); return use_slot(program_.axis_count);
      case Prim::Loop:
      case Prim::VectorLoop: return check_loop();
      case Prim::End: return check_end();
      case Prim::Load:
      case Prim::Store:
      case Prim::Position: return check_access();
      case Prim::Fault:
        use(kA, Type::Bool);
        use(kB, Type::I64);
        return use_immediate(kMaxFaults - 1);
      case Prim::Accumulate: return check_accumulate();
      case Prim::Total: return check_total();
      case Prim::Variable: expected_.varying = vector_loop_ != kNone; return use(kA, in_.type);
      case Prim::Read: return use_variable();
      case Prim::Assign: return check_assign();
      case Prim::Scatter: return check_scatter();
      case Prim::Eq:
      case Prim::Ne:
      case Prim::Lt:
      case Prim::Le: return check_comparison();
      case Prim::Select:
        use(kA, Type::Bool);
        use(kB, in_.type);
        return use(kC, in_.type);
      case Prim::Convert: use(kA); return;
      case Prim::Bitcast: return check_bitcast();
      case Prim::FromHalf:
      case Prim::UnpackBFloat16: yields(Type::F32); return use(kA, Type::U16);
      case Prim::ToHalf:
      case Prim::PackBFloat16: yields(Type::U16); return use(kA, Type::F32);
      case Prim::Call: return check_call();
      default:
        require(is_defined_on(in_.prim, in_.type), "does not exist for this type");
        return use_all(arity_of(in_.prim), in_.type);
    }
  }

  void check_loop() {
    const bool vector = in_.prim == Prim::VectorLoop;
    yields(Type::I64);
    use_all(!vector && in_.c != kNone ? 3 : 2, Type::I64);
    require(!expected_.varying, "has bounds that vary");
    use_slot(!vector && in_.slot == kNoAxis ? size_t{kNoAxis} + 1 : program_.axis_count);
    require(open_.size() < kMaxLoopDepth, "is nested too deeply");
    if (open_.empty()) {
      const Instruction &begin = at(in_.a), &end = at(in_.b);
      require(in_.slot == 0 && begin.prim == Prim::Constant && begin.immediate == 0 &&
                  end.prim == Prim::Extent && end.slot == 0,
              "is outermost, and so must run over axis 0 from 0 to its extent");
    }
    if (vector) {
      require(vector_loop_ == kNone, "is inside another vector loop");
      vector_loop_ = id_;
      expected_.varying = true;
      use_immediate(kMaxFewLanes);
      require(in_.immediate == 0 ||
                  (in_.immediate >= kMinFewLanes && std::has_single_bit(in_.immediate)),
              "has a hint that is too small, or no power of two");
    }
    holder_[id_] = id_;
    open_.push_back(id_);
  }

  void check_end() {
    require(in_.a == open_.back(), "does not close the innermost loop");
    just_ended_ = expected_.a = in_.a;
    if (vector_loop_ == in_.a) vector_loop_ = kNone;
    open_.pop_back();
    finished_ = open_.empty();
  }

  void check_access() {
    using Role = Operand::Role;
    use_slot(program_.operands.size());
    const Operand& operand = program_.operands[in_.slot];
    require((in_.prim == Prim::Position) == (operand.role == Role::Position) &&
                (in_.prim != Prim::Store || operand.role != Role::Input),
            "does not fit its operand's role");
    if (in_.prim == Prim::Position)
      yields(Type::I64);
    else
      check_memory_access(operand.type);
    if (vector_loop_ != kNone) expected_.varying |= operand.strides[at(vector_loop_).slot] != 0;
  }

  void check_memory_access(Type type) {
    yields(type);
    const auto channel = static_cast<int64_t>(in_.immediate);
    require(channel == static_cast<int32_t>(channel), "has an immediate that is out of range");
    expected_.immediate = in_.immediate;
    if (in_.a != kNone) use(kA, Type::I64);
    if (in_.prim == Prim::Store) {
      require(!expected_.varying, "has an offset that varies");
      use(kB, type);
    } else if (in_.b != kNone) {
      use(kB, Type::Bool);
    }
  }

  void use_combine(Combine last) {
    use_immediate(static_cast<uint64_t>(last));
    require(in_.type != Type::Bool || combine_of(in_) >= Combine::Min,
            "does not exist for this type");
  }

  void check_accumulate() {
    use(kA, in_.type);
    use_combine(Combine::Max);
  }

  void check_assign() {
    use_variable();
    require(vector_loop_ == kNone || at(in_.a).varying,
            "is in a vector loop, and its variable is outside");
    use(kB, in_.type);
  }

  void check_scatter() {
    use_slot(program_.operands.size());
    const Operand& operand = program_.operands[in_.slot];
    require(operand.role == Operand::Role::Output, "does not fit its operand's role");
    const auto touches_it = [&](const Instruction& in) {
      return (is_access(in) || in.prim == Prim::Scatter) && in.slot == in_.slot;
    };
    require(std::ranges::count_if(program_.code, touches_it) == 1,
            "shares its operand with another access");
    yields(operand.type);
    if (in_.a != kNone) use(kA, Type::I64);
    use(kB, in_.type);
    use_combine(Combine::Replace);
    expected_.varying = vector_loop_ != kNone;
  }

  void check_total() {
    require(just_ended_ != kNone && is_earlier(in_.a) && at(in_.a).prim == Prim::Accumulate &&
                holder_[in_.a] == just_ended_,
            "does not name an accumulate of the loop that has just ended");
    yields(at(in_.a).type);
    expected_.a = in_.a;
    expected_.varying = at(in_.a).varying && at(just_ended_).prim == Prim::Loop;
  }

  void check_comparison() {
    yields(Type::Bool);
    const Type compared = use(kA);
    use(kB, compared);
    require(compared != Type::Bool || in_.prim <= Prim::Ne, "cannot order Bools");
  }

  void check_bitcast() {
    const Type from = use(kA);
    require(size_of(from) == size_of(in_.type) && from != Type::Bool && in_.type != Type::Bool,
            "needs two types of one size, neither of them Bool");
  }

  void check_call() {
    use_immediate(std::size(kSignatures) - 1);
    const auto& [arity, type] = kSignatures[in_.immediate];
    require(type ? in_.type == *type : is_float(in_.type), "does not exist for this type");
    use_all(arity, in_.type);
  }

  static constexpr Id Instruction::* kA = &Instruction::a;
  static constexpr Id Instruction::* kB = &Instruction::b;
  static constexpr Id Instruction::* kC = &Instruction::c;

  const Program& program_;
  std::vector<Id> holder_;  // for each value, the loop with which it ends
  std::vector<Id> open_;    // outermost first
  Id vector_loop_ = kNone;
  Id just_ended_ = kNone;
  bool finished_ = false;
  Id id_ = 0;
  Instruction in_, expected_;
};

}  // namespace

void verify(const Program& program) {
  for (size_t slot = 0; slot < program.operands.size(); ++slot)
    verify_operand(program.operands[slot], slot, program.axis_count);
  Verifier(program).run();
}

}  // namespace sinter::kernel
