#include "jit/vector/avx512.hpp"

#include <string>

#include "jit/llvm/operators.hpp"

namespace sinter::jit::avx512 {
namespace {

// The intrinsics take whole registers, and then the lanes to keep, a mask and a rounding mode.
class Registers {
 public:
  explicit Registers(const Value& model) : model_(model), emitter_(*model.emitter) {}

  Value of(const Value& value) const {
    return to_whole_vectors(emitter_.broadcast(value, model_.shape),
                            emitter_.target.lanes_of(model_.type));
  }
  Value all_lanes() const { return integer(emitter_, -1, is_single() ? Type::I16 : Type::I8); }
  Value current_rounding() const { return integer(emitter_, 4, Type::I32); }
  std::string suffix() const { return is_single() ? ".ps.512" : ".pd.512"; }

  Value call(const std::string& name, Type type, std::initializer_list<Value> arguments) const {
    return from_whole_vectors(emitter_.intrinsic("llvm.x86.avx512." + name, type, arguments),
                              model_.shape);
  }

 private:
  bool is_single() const { return model_.type == Type::F32; }

  const Value& model_;
  Emitter& emitter_;
};

}  // namespace

Value range(Range which, const Value& a, const Value& b) {
  const Registers r(a);
  return r.call("mask.range" + r.suffix(), a.type,
                {r.of(a), r.of(b), integer(*a.emitter, static_cast<int>(which), Type::I32), r.of(a),
                 r.all_lanes(), r.current_rounding()});
}

Value scale(const Value& a, const Value& n) {
  const Registers r(a);
  return r.call("mask.scalef" + r.suffix(), a.type,
                {r.of(a), r.of(n), r.of(a), r.all_lanes(), r.current_rounding()});
}

Value to_integers(const Value& a, bool rounds) {
  const Registers r(a);
  return r.call(rounds ? "mask.cvtps2dq.512" : "mask.cvttps2dq.512", Type::I32,
                {r.of(a), bitcast(r.of(a), Type::I32), r.all_lanes(), r.current_rounding()});
}

}  // namespace sinter::jit::avx512
