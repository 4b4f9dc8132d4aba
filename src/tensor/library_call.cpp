#include "tensor/library_call.hpp"

#include "support/format.hpp"

namespace sinter::detail {

profile::Label LibraryCall::label_of(const char* op, Operands operands) {
  profile::Label label{
      {profile::Kind::Library, format("{} on {}", op, operands.begin()->get().dtype())}};
  for (const Tensor& operand : operands) {
    label.operands +=
        format("{} {}", label.operands.empty() ? "" : " and", IntList(operand.sizes()));
    label.elements += static_cast<double>(operand.numel());
  }
  return label;
}

}  // namespace sinter::detail
