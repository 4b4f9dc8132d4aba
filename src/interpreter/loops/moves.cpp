// Loads and stores. Unlike arithmetic, they touch exactly the block's lanes of an operand's memory.
#include "interpreter/loops/rows.hpp"

#if defined(__AVX512BW__)
#include <immintrin.h>
#endif

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// Rows are short, and for those a call of memcpy costs more than the copy. With kPad, the rest of
// the last vector may be zeroed. The two may be the same memory.
template <bool kPad>
[[gnu::always_inline]] inline void copy_bytes(void* to, const void* from, uint64_t count) {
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

// In whole vectors.
template <class T>
[[gnu::always_inline]] inline void fill(T* out, T value, int64_t count) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = T;
  const Vector copies = Vector{} + value;
  for (int64_t i = 0; i < count; i += kVectorBytes / sizeof(T))
    __builtin_memcpy(out + i, &copies, kVectorBytes);
}

template <class T>
const Command* splat(const Command* command, Frame& frame) {
  fill(lanes_in<T>(frame, command->out), value_in<T>(frame, command->in[0]), frame.count);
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
T* element_at(uint64_t address, uint64_t index) {
  return reinterpret_cast<T*>(address + index * sizeof(T));
}

template <class T>
const Command* load_one(const Command* command, Frame& frame) {
  const bool wanted = value_in<Bool>(frame, command->in[2]);
  frame.cells[command->out] = wanted ? *lanes_in<T>(frame, command->in[0]) : T{0};
  return command + 1;
}

// `offsets` is null, or has each row's own in its first lane.
template <class T>
void load_rows(T* out, uint64_t address, const Rows& rows, const uint64_t* offsets) {
  const int64_t count = rows.lanes, stride = rows.stride;
  const auto for_each_row = [&](auto load) {
    rows.for_each([&](int64_t first, uint64_t start) {
      load(out + first, element_at<const T>(address, start + (offsets ? offsets[first] : 0)));
    });
  };
  if (stride == 1) {
    for_each_row([&](T* to, const T* from) { copy_bytes<true>(to, from, count * sizeof(T)); });
  } else if (stride == 0) {
    for_each_row([&](T* to, const T* from) { fill(to, *from, count); });
  } else if (stride == -1) {
    for_each_row([&](T* to, const T* from) {
      SINTER_INDEPENDENT
      for (int64_t i = 0; i < count; ++i) to[i] = from[-i];
    });
  } else {
    for_each_row([&](T* to, const T* from) {
      SINTER_INDEPENDENT
      for (int64_t i = 0; i < count; ++i) to[i] = from[i * stride];
    });
  }
}

template <class T>
const Command* load(const Command* command, Frame& frame) {
  T* out = cleared<T>(frame, command->out);
  if (value_in<Bool>(frame, command->in[2]))
    load_rows(out, frame.cells[command->in[0]], Rows::of(*command, frame).joined(), nullptr);
  else
    fill(out, T{0}, frame.count);
  return command + 1;
}

template <class T>
const Command* look_up_rows(const Command* command, Frame& frame) {
  load_rows(cleared<T>(frame, command->out), frame.cells[command->in[0]], Rows::of(*command, frame),
            lanes_in<uint64_t>(frame, command->in[3]));
  return command + 1;
}

#if defined(__AVX512BW__)
template <class T>
void load_consecutive_where(const Bool* wanted, T* out, uint64_t address, int64_t count) {
  for (int64_t i = 0; i < count; i += kVectorBytes / sizeof(T)) {
    const __m512i flags = _mm512_loadu_si512(wanted + i);
    const __mmask64 mask =
        _bzhi_u64(_mm512_test_epi8_mask(flags, flags), count - i < 64 ? count - i : 64);
    const T* from = element_at<const T>(address, i);
    _mm512_storeu_si512(out + i, sizeof(T) == 1   ? _mm512_maskz_loadu_epi8(mask, from)
                                 : sizeof(T) == 2 ? _mm512_maskz_loadu_epi16(mask, from)
                                 : sizeof(T) == 4 ? _mm512_maskz_loadu_epi32(mask, from)
                                                  : _mm512_maskz_loadu_epi64(mask, from));
  }
}
#else
// Padding and concatenation make long runs of one predicate, which are copied or cleared whole.
template <class T>
void load_consecutive_where(const Bool* wanted, T* out, uint64_t address, int64_t count) {
  for (int64_t i = 0, end = 0; i < count; i = end) {
    const auto* change =
        static_cast<const Bool*>(__builtin_memchr(wanted + i, !wanted[i], count - i));
    end = change ? change - wanted : count;
    if (wanted[i])
      __builtin_memcpy(out + i, element_at<const T>(address, i), (end - i) * sizeof(T));
    else
      __builtin_memset(out + i, 0, (end - i) * sizeof(T));
  }
}
#endif

template <class T, bool kMasked, bool kHasOffsets>
const Command* gather(const Command* command, Frame& frame) {
  T* out = cleared<T>(frame, command->out);
  const uint64_t address = frame.cells[command->in[0]];
  const Bool* wanted = lanes_in<Bool>(frame, command->in[2]);
  const uint64_t* offsets = lanes_in<uint64_t>(frame, command->in[3]);
  const Rows rows = Rows::of(*command, frame).joined();
  rows.for_each([&](int64_t first, uint64_t place) {
    if (!kHasOffsets && rows.stride == 1)
      return load_consecutive_where(wanted + first, out + first, address + place * sizeof(T),
                                    rows.lanes);
    for (int64_t i = first; i < first + rows.lanes; ++i, place += rows.stride)
      out[i] = kMasked && !wanted[i]
                   ? T{0}
                   : *element_at<const T>(address, place + (kHasOffsets ? offsets[i] : 0));
  });
  return command + 1;
}

template <class T>
const Command* store_one(const Command* command, Frame& frame) {
  *lanes_in<T>(frame, command->in[0]) = value_in<T>(frame, command->in[2]);
  return command + 1;
}

template <class T, bool kHasOffsets>
const Command* store(const Command* command, Frame& frame) {
  const uint64_t address = frame.cells[command->in[0]];
  const T* values = lanes_in<T>(frame, command->in[2]);
  const uint64_t* offsets = lanes_in<uint64_t>(frame, command->in[3]);
  const Rows rows = kHasOffsets ? Rows::of(*command, frame) : Rows::of(*command, frame).joined();
  rows.for_each([&](int64_t first, uint64_t start) {
    T* to = element_at<T>(address, start + (kHasOffsets ? offsets[first] : 0));
    if (rows.stride == 1) return copy_bytes<false>(to, values + first, rows.lanes * sizeof(T));
    for (int64_t i = 0; i < rows.lanes; ++i) to[i * rows.stride] = values[first + i];
  });
  return command + 1;
}

template <class T, int kChannels, bool kStore>
const Command* channels(const Command* command, Frame& frame) {
  const uint64_t address = frame.cells[command->out];
  T* lanes[kChannels];
#pragma GCC unroll 4
  for (int c = 0; c < kChannels; ++c)
    lanes[c] = kStore ? lanes_in<T>(frame, command->in[c]) : cleared<T>(frame, command->in[c]);
  const Rows rows = Rows::of(kChannels, command->detail, frame).joined_at_its_stride();
  rows.for_each([&, count = rows.lanes](int64_t first, uint64_t start) {
    T* memory = element_at<T>(address, start);
    SINTER_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) {
#pragma GCC unroll 4
      for (int c = 0; c < kChannels; ++c) {
        if constexpr (kStore)
          memory[i * kChannels + c] = lanes[c][first + i];
        else
          lanes[c][first + i] = memory[i * kChannels + c];
      }
    }
  });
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
      case Move::LookUpRows: return look_up_rows<T>;
      case Move::MaskedLoad: return gather<T, true, false>;
      case Move::Gather: return gather<T, false, true>;
      case Move::MaskedGather: return gather<T, true, true>;
      case Move::StoreOne: return store_one<T>;
      case Move::Store: return store<T, false>;
      case Move::PlaceRows: return store<T, true>;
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
  constexpr int kLanes = kVectorBytes / sizeof(uint64_t);
  using Vector [[gnu::vector_size(kVectorBytes)]] = uint64_t;
  uint64_t* out = lanes_in<uint64_t>(frame, command->out);
  const Rows rows = Rows::of(*command, frame).joined();
  const auto stride = static_cast<uint64_t>(rows.stride);
  Vector from_start;
  for (int i = 0; i < kLanes; ++i) from_start[i] = frame.cells[command->in[0]] + i * stride;
  rows.for_each([&](int64_t first, uint64_t start) {
    Vector values = from_start + start;
    for (int64_t i = 0; i < rows.lanes; i += kLanes, values += kLanes * stride)
      __builtin_memcpy(out + first + i, &values, kVectorBytes);
  });
  return command + 1;
}

}  // namespace sinter::interpreter::SINTER_LEVEL
