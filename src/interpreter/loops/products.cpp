// The loops of interpreter/products.hpp, in the shapes that this level's registers hold.
#include "interpreter/loops/dots.hpp"
#include "interpreter/loops/filters.hpp"
#include "interpreter/loops/tiles.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// The registers for sums. An emulated `fma` is a call, which gains nothing from a larger tile.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kSumRegisters = 24;
#else
constexpr int kSumRegisters = math::kHasFma ? 12 : 4;
#endif
// Up to a vector of them.
template <class T, class S>
void convert_each(const S* from, int64_t stride, T* to, int64_t count) {
  if constexpr (std::is_enum_v<S>) {
    S halves[kLanes<T>] = {};
    for (int i = 0; i < count; ++i) halves[i] = from[i * stride];
    T floats[kLanes<T>];
    load_as<T>(halves).store(floats);
    for (int i = 0; i < count; ++i) to[i] = floats[i];
  } else {
    for (int i = 0; i < count; ++i) to[i] = static_cast<T>(from[i * stride]);
  }
}

template <class T, class S>
void convert(const Rows& block) {
  const int64_t whole = block.from_stride == 1 ? block.columns - kLanes<T> : -1;
  for (int64_t row = 0; row < block.rows; ++row) {
    const S* const from = static_cast<const S*>(block.from) + block.from_rows[row];
    T* to = static_cast<T*>(block.to) + row * block.pitch;
    int64_t column = 0, room = block.panel;
    const auto advance = [&, panel = block.panel, gap = block.panel_step - block.panel] {
      to += kLanes<T>;
      if ((room -= kLanes<T>) > 0) return;
      to += gap;
      room = panel;
    };
    const int64_t ahead =
        row + tuning::kPrefetchedRows < block.rows
            ? block.from_rows[row + tuning::kPrefetchedRows] - block.from_rows[row]
            : 0;
    for (; column <= whole; column += kLanes<T>, advance()) {
      prefetch_after(from + column, ahead * int64_t{sizeof(S)});
      load_as<T>(from + column).store(to);
    }
    // The last vector overlaps the one before it, unless that lies in another panel.
    if (column > 0 && column < block.columns && room < block.panel) {
      const int64_t overlap = column - whole;
      load_as<T>(from + whole).store(to - overlap);
      continue;
    }
    for (; column < block.columns; column += kLanes<T>, advance())
      convert_each(from + column * block.from_stride, block.from_stride, to,
                   block.columns - column < kLanes<T> ? block.columns - column : kLanes<T>);
  }
}

template <class T, class S, int kRows, int kVectors>
constexpr auto tiles_of() -> void (*)(const Tiles&) {
  if constexpr (kRows * kVectors <= kSumRegisters &&
                (std::is_same_v<T, S> || kRows <= tuning::kMostConvertingRows))
    return Tile<T, S, kRows, kVectors>::multiply;
  else
    return nullptr;
}

template <class T, class S, int kLefts>
constexpr auto dots_of() -> void (*)(const Dots&) {
  constexpr int kFitting = kSumRegisters / kDotRegisters / kLefts;
  if constexpr (kFitting < (kLefts == 1 ? 1 : 2))
    return nullptr;
  else
    return DotTile<T, S, kLefts,
                   (kFitting < tuning::kMostDotStreams ? kFitting
                                                       : tuning::kMostDotStreams)>::multiply;
}

template <class T, class S, int... kRow>
constexpr ProductLoops loops_of(std::integer_sequence<int, kRow...>) {
  return {kLanes<T>,
          std::is_floating_point_v<T> && !math::kHasFma,
          {{tiles_of<T, S, kRow + 1, 1>(), tiles_of<T, S, kRow + 1, 2>(),
            tiles_of<T, S, kRow + 1, 4>(), tiles_of<T, S, kRow + 1, 8>()}...},
          {dots_of<T, S, 1>(), dots_of<T, S, 2>(), dots_of<T, S, 3>(), dots_of<T, S, 4>()},
          {filter_rows<T, false, 1>, filter_rows<T, true, 1>, filter_rows<T, true, 2>},
          convert<T, S>};
}

template <class T, class S>
constexpr ProductLoops kLoopsOf =
    loops_of<T, S>(std::make_integer_sequence<int, ProductLoops::kMostRows>());

template <class T>
const ProductLoops* loops_for_bytes(DType factor) {
  if (factor == DType::Int8) return &kLoopsOf<T, int8_t>;
  return factor == DType::UInt8 ? &kLoopsOf<T, uint8_t> : nullptr;
}

}  // namespace

const ProductLoops* products(DType sums, DType factor) {
  switch (sums) {
    case DType::Float32:
      if (factor == DType::BFloat16) return &kLoopsOf<float, BFloat16>;
      if (factor == DType::Float16) return &kLoopsOf<float, Float16>;
      return factor == sums ? &kLoopsOf<float, float> : loops_for_bytes<float>(factor);
    case DType::Int32:
      return factor == sums ? &kLoopsOf<int32_t, int32_t> : loops_for_bytes<int32_t>(factor);
    case DType::Float64: return factor == sums ? &kLoopsOf<double, double> : nullptr;
    case DType::Int64: return factor == sums ? &kLoopsOf<int64_t, int64_t> : nullptr;
    default: return nullptr;
  }
}

}  // namespace sinter::interpreter::SINTER_LEVEL
