// Loads and stores. Unlike arithmetic, they touch exactly the block's lanes of an operand's memory.
#include "interpreter/loops/level.hpp"

#if defined(__AVX512BW__)
#include <immintrin.h>
#endif

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// Ragged blocks are short, and for those a call of memcpy costs more than the copy. With kPad, the
// rest of the last vector may be zeroed. The two may be the same memory.
template <bool kPad>
void copy_bytes(void* to, const void* from, uint64_t count) {
#if defined(__AVX512BW__)
  auto* next = static_cast<__m512i*>(to);
  const auto* source = static_cast<const __m512i*>(from);
  for (; count >= kVectorBytes; count -= kVectorBytes)
    _mm512_storeu_si512(next++, _mm512_loadu_si512(source++));
  if (count == 0) return;
  const __mmask64 mask = (uint64_t{1} << count) - 1;
  const __m512i rest = _mm512_maskz_loadu_epi8(mask, source);
  if constexpr (kPad)
    _mm512_storeu_si512(next, rest);
  else
    _mm512_mask_storeu_epi8(next, mask, rest);
#else
  __builtin_memmove(to, from, count);
#endif
}

template <class T>
const Command* splat(const Command* command, Frame& frame) {
  T* out = lanes_in<T>(frame, command->out);
  const T value = value_in<T>(frame, command->in[0]);
  const uint64_t count = padded_count<T>(frame);
  for (uint64_t i = 0; i < count; ++i) out[i] = value;
  return command + 1;
}

template <class T>
const Command* copy(const Command* command, Frame& frame) {
  char* out = lanes_in<char>(frame, command->out);
  const char* from = lanes_in<char>(frame, command->in[0]);
  const uint64_t bytes = frame.count * sizeof(T);
  for (uint64_t i = 0; i < bytes; i += kVectorBytes)
    __builtin_memcpy(out + i, from + i, kVectorBytes);
  return command + 1;
}

// A load's register, with zeros after the last lane: what was left there could be subnormal, and
// slow down each operation that follows.
template <class T>
T* cleared(const Frame& frame, Cell cell) {
  constexpr uint64_t kLanes = kVectorBytes / sizeof(T);
  T* out = lanes_in<T>(frame, cell);
  const auto count = static_cast<uint64_t>(frame.count);
  if (count % kLanes != 0) __builtin_memset(out + count / kLanes * kLanes, 0, kVectorBytes);
  return out;
}

// Where the predicate is false an address may be anything, so it is no pointer until it is used.
template <class T>
T element(uint64_t address, uint64_t index) {
  return *reinterpret_cast<const T*>(address + index * sizeof(T));
}

template <class T>
const Command* load_one(const Command* command, Frame& frame) {
  const bool wanted = value_in<Bool>(frame, command->in[2]);
  frame.cells[command->out] = wanted ? *lanes_in<T>(frame, command->in[0]) : T{0};
  return command + 1;
}

template <class T>
const Command* load(const Command* command, Frame& frame) {
  T* __restrict out = cleared<T>(frame, command->out);
  const T* from = lanes_in<T>(frame, command->in[0]);
  const int64_t count = frame.count, stride = value_in<int64_t>(frame, command->in[1]);
  if (!value_in<Bool>(frame, command->in[2])) {
    __builtin_memset(out, 0, count * sizeof(T));
  } else if (stride == 1) {
    copy_bytes<true>(out, from, count * sizeof(T));
  } else if (stride == -1) {
    SINTER_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) out[i] = from[-i];
  } else {
    SINTER_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) out[i] = from[i * stride];
  }
  return command + 1;
}

// Padding and concatenation make long runs of one predicate, which are copied or cleared whole.
template <class T>
const Command* masked_load(const Command* command, Frame& frame) {
  T* out = cleared<T>(frame, command->out);
  const uint64_t address = frame.cells[command->in[0]], stride = frame.cells[command->in[1]];
  const Bool* wanted = lanes_in<Bool>(frame, command->in[2]);
  const auto count = static_cast<uint64_t>(frame.count);
  for (uint64_t i = 0, end = 0; i < count; i = end) {
    const auto* change =
        static_cast<const Bool*>(__builtin_memchr(wanted + i, !wanted[i], count - i));
    end = change ? change - wanted : count;
    if (!wanted[i])
      __builtin_memset(out + i, 0, (end - i) * sizeof(T));
    else if (stride == 1)
      __builtin_memcpy(out + i, reinterpret_cast<const T*>(address + i * sizeof(T)),
                       (end - i) * sizeof(T));
    else
      for (; i < end; ++i) out[i] = element<T>(address, i * stride);
  }
  return command + 1;
}

template <class T, bool kMasked>
const Command* gather(const Command* command, Frame& frame) {
  T* out = cleared<T>(frame, command->out);
  const uint64_t address = frame.cells[command->in[0]], stride = frame.cells[command->in[1]];
  const Bool* wanted = lanes_in<Bool>(frame, command->in[2]);
  const uint64_t* offsets = lanes_in<uint64_t>(frame, command->in[3]);
  const auto count = static_cast<uint64_t>(frame.count);
  for (uint64_t i = 0; i < count; ++i)
    out[i] = !kMasked || wanted[i] ? element<T>(address, i * stride + offsets[i]) : T{0};
  return command + 1;
}

template <class T>
const Command* store_one(const Command* command, Frame& frame) {
  *lanes_in<T>(frame, command->in[0]) = value_in<T>(frame, command->in[2]);
  return command + 1;
}

template <class T>
const Command* store(const Command* command, Frame& frame) {
  T* to = lanes_in<T>(frame, command->in[0]);
  const T* values = lanes_in<T>(frame, command->in[2]);
  const int64_t count = frame.count, stride = value_in<int64_t>(frame, command->in[1]);
  if (stride == 1)
    copy_bytes<false>(to, values, count * sizeof(T));
  else
    for (int64_t i = 0; i < count; ++i) to[i * stride] = values[i];
  return command + 1;
}

template <class T, int kChannels, bool kStore>
const Command* channels(const Command* command, Frame& frame) {
  T* memory = lanes_in<T>(frame, command->out);
  T* lanes[kChannels];
#pragma GCC unroll 4
  for (int c = 0; c < kChannels; ++c)
    lanes[c] = kStore ? lanes_in<T>(frame, command->in[c]) : cleared<T>(frame, command->in[c]);
  const int64_t count = frame.count;
  SINTER_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
#pragma GCC unroll 4
    for (int c = 0; c < kChannels; ++c) {
      if constexpr (kStore)
        memory[i * kChannels + c] = lanes[c][i];
      else
        lanes[c][i] = memory[i * kChannels + c];
    }
  }
  return command + 1;
}

template <class Pick>
Handler with_size(int size, Pick pick) {
  if (size <= 2) return size == 1 ? pick(uint8_t{}) : pick(uint16_t{});
  return size == 4 ? pick(uint32_t{}) : pick(uint64_t{});
}

}  // namespace

Handler move_handler(Move move, int element_size) {
  return with_size(element_size, [move]<class T>(T) -> Handler {
    switch (move) {
      case Move::Splat: return splat<T>;
      case Move::Copy: return copy<T>;
      case Move::LoadOne: return load_one<T>;
      case Move::Load: return load<T>;
      case Move::MaskedLoad: return masked_load<T>;
      case Move::Gather: return gather<T, false>;
      case Move::MaskedGather: return gather<T, true>;
      case Move::StoreOne: return store_one<T>;
      case Move::Store: return store<T>;
    }
    return nullptr;
  });
}

Handler channels_handler(bool store, int count, int element_size) {
  return with_size(element_size, [=]<class T>(T) -> Handler {
    if (count == 2) return store ? channels<T, 2, true> : channels<T, 2, false>;
    if (count == 3) return store ? channels<T, 3, true> : channels<T, 3, false>;
    return store ? channels<T, 4, true> : channels<T, 4, false>;
  });
}

const Command* ramp(const Command* command, Frame& frame) {
  uint64_t* out = lanes_in<uint64_t>(frame, command->out);
  const uint64_t count = padded_count<uint64_t>(frame), stride = frame.cells[command->in[1]];
  uint64_t value = frame.cells[command->in[0]];
  for (uint64_t i = 0; i < count; ++i, value += stride) out[i] = value;
  return command + 1;
}

}  // namespace sinter::interpreter::SINTER_LEVEL
