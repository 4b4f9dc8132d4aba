#include "native/key.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cinttypes>
#include <cstdio>

namespace sinter::native {
namespace {

// Appends `word` unless it is there already.
void mention(std::string& words, const char* word) {
  if ((words + " ").find(format(" {} ", word)) == std::string::npos) words += format(" {}", word);
}

}  // namespace

Key key_of(ByteSpan program) {
  const XXH128_hash_t hash = XXH3_128bits(program.data(), program.size());
  return {hash.high64, hash.low64};
}

std::string to_hex(const Key& key) {
  char digits[33];
  std::snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
  return digits;
}

std::string to_text(const Key& key) { return to_hex(key).substr(0, 12); }

uint64_t checksum(ByteSpan bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string summary_of(const kernel::Program& program) {
  using namespace kernel;
  std::string inputs, outputs, features;
  for (const Operand& operand : program.operands) {
    if (operand.role == Operand::Role::Input) mention(inputs, name_of(operand.type));
    if (operand.role == Operand::Role::Output) mention(outputs, name_of(operand.type));
  }
  for (const Instruction& in : program.code) {
    if (in.prim == Prim::Call) mention(features, name_of(static_cast<Function>(in.immediate)));
    if (in.prim == Prim::Accumulate) mention(features, name_of(static_cast<Combine>(in.immediate)));
    if (in.prim == Prim::Assign) mention(features, "scan");
    if (in.prim == Prim::Scatter) mention(features, "scatter");
  }
  return format("{} ->{}, {} instructions{}{}", inputs, outputs, program.code.size(),
                features.empty() ? "" : ",", features)
      .substr(1);
}

}  // namespace sinter::native
