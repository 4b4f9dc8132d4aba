#include "scans.hpp"

#include <sinter/sinter.hpp>

#include "loops.hpp"

namespace recurrences {

using namespace sinter;

Tensor FilterBank::filter(const Tensor& x, int64_t dim) const {
  const Tensor rest = zeros_like(b0);
  const auto step = [&](const auto& state, const auto& items) -> Scanned {
    const Tensor y = b0 * items[0] + state[0];
    return {{b1 * items[0] - a1 * y + state[1], b2 * items[0] - a2 * y}, {y}};
  };
  return scan({rest, rest}, {x}, step, {.dim = dim}).outputs[0];
}

Tensor rollout(const Tensor& map, const Tensor& push_x, const Tensor& push_y) {
  const auto cell_of = [](const Tensor& position) {
    return clamp(position, 0, kMapSide - 1).to(DType::Int64);
  };
  const auto step = [&](const auto& state, const auto& items) -> Scanned {
    const Tensor &ax = items[0], &ay = items[1];
    const Tensor vx = kDrag * state[2] + kTimeStep * ax, vy = kDrag * state[3] + kTimeStep * ay;
    const Tensor x = state[0] + kTimeStep * vx, y = state[1] + kTimeStep * vy;
    const Tensor cost = state[4] + map(cell_of(y), cell_of(x)) + kEffort * (ax * ax + ay * ay);
    return {{x, y, vx, vy, cost}, {}};
  };
  const Tensor middle = full({kTrajectories}, kMapSide / 2.0), zero = zeros({kTrajectories});
  return scan({middle, middle, zero, zero, zero}, {push_x, push_y}, step).state[4];
}

}  // namespace recurrences
