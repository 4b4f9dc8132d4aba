// The order of float sums, which users rely on from release to release.
#include "problem/sum_order.hpp"

#include <bit>

#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/plain_sum.hpp"

namespace sinter::test {
namespace {

// Values of both signs and many sizes, which come from no generator of the library's.
Tensor terms(const IntList& sizes, DType dtype = DType::Float32) {
  const Tensor x = empty(sizes, DType::Float64);
  x.write<double>([&](double* first) {
    uint64_t state = 1;
    for (int64_t i = 0; i < x.numel(); ++i) {
      state = state * 6364136223846793005 + 1442695040888963407;
      first[i] = std::ldexp(static_cast<double>(static_cast<int64_t>(state) >> 11),
                            static_cast<int>(state >> 8 & 7) - 56);
    }
  });
  return x.to(dtype).eval();
}

uint64_t digest(const Tensor& t) {
  uint64_t hash = 0;
  for (const double value : t.to_vector<double>())
    hash = (std::rotl(hash, 29) ^ std::bit_cast<uint64_t>(value)) * 1099511628211;
  return hash;
}

std::string phases(const IntList& sizes, uint64_t dims) {
  constexpr const char* kOrders[] = {"few", "serial", "lanes"};
  std::string text;
  for (const auto& [order, own, run, chunk] :
       problem::phases_of(problem::Shape(*make_layout("sum", sizes)), dims))
    text += format("{} {} {} {}; ", kOrders[static_cast<int>(order)], own, run, chunk);
  return text;
}

TEST(SumOrder, FollowsTheDimensionsFromTheInnermost) {
  EXPECT_EQ(phases({100'000}, 1), "lanes [0] 1024 16384; ");
  EXPECT_EQ(phases({1000, 3}, 0b10), "few [1] 0 0; ");
  EXPECT_EQ(phases({1000, 3}, 0b01), "lanes [0] 1024 16384; ");
  EXPECT_EQ(phases({1000, 50}, 0b01), "serial [0] 16 256; ");
  EXPECT_EQ(phases({300, 1000}, 0b11), "lanes [1] 1024 16384; serial [0] 2 2; ");
  EXPECT_EQ(phases({4096, 3, 10}, 0b111), "lanes [0, 1, 2] 32 576; ");
  EXPECT_EQ(phases({1, 5, 1}, 0b101), "");
}

struct Case {
  IntList sizes, dims;
  uint64_t of_floats, of_doubles;
};

// If one of these changes, the order has changed, and that breaks a promise.
const Case kCases[] = {
    {{7}, {}, 0xe450c4b8e0000000, 0x41d35bb0ffe4e695},
    {{1000}, {}, 0xcb3e8def40000000, 0xb9f115877b995d18},
    {{100003}, {}, 0xc7271109a0000000, 0x0a547bd836262e84},
    {{5000000}, {}, 0xf2bbcb48c0000000, 0x5320ef34ffcbdc2c},
    {{500, 3}, {1}, 0xcf22a65ea50f0d62, 0x71c3c0d534300e2e},
    {{500, 8}, {1}, 0x2a43f28d794e7e17, 0x6252fde733bcef29},
    {{500, 9}, {1}, 0x52f87c68e77898bd, 0x9362e467067240fc},
    {{20000, 3}, {0}, 0xe7cf99a407234500, 0x6ea249b6d51928fd},
    {{3, 500}, {0}, 0xc24d22da01d7e9e0, 0xab1d657a7e687a78},
    {{700, 50}, {0}, 0xc9f284655df62b1d, 0xe1b719986a695d57},
    {{70000, 5}, {0}, 0x9c33254056866b02, 0xd5dc6473e02e64cc},
    {{40, 2500}, {1}, 0x1d949a483841e393, 0x44f5d0de117a421a},
    {{300, 127}, {}, 0x0d656d9b00000000, 0xee8cd91da295fad1},
    {{300, 128}, {}, 0x0f10d61fc0000000, 0xc56b031876db3a77},
    {{4096, 3, 10}, {}, 0x1eb17ca160000000, 0xb628ff5437601399},
    {{6, 20, 7, 7}, {2, 3}, 0x1c93a6457f42d5e8, 0x57241efd6012623b},
    {{6, 20, 7, 7}, {0, 2, 3}, 0x3a78807814baf26d, 0x034652590319f676},
    {{6, 17, 19, 16}, {0, 1, 2}, 0xc23661bed1c156ad, 0xf998c87facbdf85a},
    {{5, 14, 2, 14, 2}, {2, 4}, 0xfd8380607d835d0e, 0x1c9ca1cc25b8ce0f},
};

SINTER_BACKEND_SUITE(Sums);

TEST_P(Sums, KeepTheirBits) {
  for (const auto& [sizes, dims, of_floats, of_doubles] : kCases) {
    EXPECT_EQ(digest(sum(terms(sizes), dims)), of_floats) << sizes << dims;
    EXPECT_EQ(digest(sum(terms(sizes, DType::Float64), dims)), of_doubles) << sizes << dims;
  }
}

TEST_P(Sums, AreThoseOfPlainLoopsInAnyLayout) {
  for (const Case& c : kCases) {
    const Tensor x = terms(c.sizes);
    for (const Tensor& view : std::initializer_list<Tensor>{
             x, x.transpose(0, -1), x.slice(-1, 1, -1), x.slice(0, 0, 1).expand(c.sizes)})
      EXPECT_TRUE(equal(sum(view, c.dims, true), plain_sum(view, c.dims)))
          << view.sizes() << view.strides() << c.dims;
  }
}

TEST_P(Sums, DoNotDependOnGapsInMemory) {
  const Tensor x = terms({700, 3, 14}).narrow(2, 1, 10);
  EXPECT_TRUE(equal(sum(x), sum(x.contiguous().eval())));
}

TEST_P(Sums, DoNotChangeWhenAWriteMovesTheirTermsToASnapshot) {
  const Tensor x = terms({30, 40, 9}).select(2, 0).t();
  const Tensor before = sum(x, 1).eval(), pending = sum(x, 1);
  x.zero_();
  EXPECT_TRUE(equal(pending, before));
}

}  // namespace
}  // namespace sinter::test
