#include "jit/memory/streams.hpp"

#include <algorithm>
#include <cstddef>

#include "jit/llvm/operators.hpp"
#include "kernel/analysis/strides.hpp"

namespace sinter::jit {

Value Stream::address(Operands& operands, const std::vector<Value>& values) const {
  return operands.place(slot, channel, offset == kNone ? Value{} : values[offset]).address;
}

Stream stream_of(const IndexedProgram& program, const Instruction& access, Id loop) {
  const kernel::Stride stride = stride_along(program, access, loop);
  return {access.slot, access.a, first_channel(access, stride), stride * size_of(access.type)};
}

std::vector<Stream> find_streams(const IndexedProgram& program, Id loop, Prim prim) {
  const auto role = prim == Prim::Load ? Operand::Role::Input : Operand::Role::Output;
  std::vector<Stream> streams;
  for (const Id id : program.held_by(loop, prim)) {
    const Instruction& in = program.code[id];
    if (in.a >= loop || program.operands[in.slot].role != role ||
        !kernel::is_dense(stride_along(program, in, loop)))
      continue;
    const Stream stream = stream_of(program, in, loop);
    if (std::ranges::find(streams, stream) == streams.end()) streams.push_back(stream);
  }
  return streams;
}

Value call_hints(Emitter& emitter, uint64_t wanted) {
  return call_field(emitter, offsetof(kernel::Call, hints)) & emitter.constant(Type::I64, wanted);
}

}  // namespace sinter::jit
