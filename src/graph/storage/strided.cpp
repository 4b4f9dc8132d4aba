#include "graph/storage/strided.hpp"

#include <cstring>

namespace sinter::graph {
namespace {

template <int64_t size>
void pack_sized(const char* first, const Layout& layout, char* out) {
  for_each_run(layout, [&](int64_t offset, int64_t count, int64_t stride) {
    if (stride == 1)
      std::memcpy(out, first + offset * size, count * size);
    else
      for (int64_t i = 0; i < count; ++i)
        std::memcpy(out + i * size, first + (offset + i * stride) * size, size);
    out += count * size;
  });
}

}  // namespace

void pack(const char* first, const Layout& layout, int64_t size, char* out) {
  switch (size) {
    case 1: return pack_sized<1>(first, layout, out);
    case 2: return pack_sized<2>(first, layout, out);
    case 4: return pack_sized<4>(first, layout, out);
    case 8: return pack_sized<8>(first, layout, out);
    default: return pack_sized<16>(first, layout, out);
  }
}

}  // namespace sinter::graph
