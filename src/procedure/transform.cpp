#include "procedure/transform.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <tuple>

#include "os/per_thread.hpp"
#include "procedure/numbers.hpp"
#include "runtime/sharing.hpp"
#include "support/integers.hpp"

namespace sinter::procedure {
namespace {

using interpreter::kLargestRadix;
using interpreter::kMostLanes;

// In lanes, a longer signal would overflow the first cache. This decides bits.
constexpr int64_t kLongestShort = 512;

// The larger come first, since the first pass has no twiddle factors. None if a prime is too large.
std::vector<int> radices_of(int64_t length) {
  std::vector<int> radices;
  for (int radix = 3; radix <= kLargestRadix; radix += 2)
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  for (const int radix : {4, 2})
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  if (length > 1) radices.clear();
  std::ranges::sort(radices, std::greater());
  return radices;
}

// An inverse transform is a forward one, with the two parts swapped before and after.
class Short : public Transform {
 public:
  Short(DType real, int64_t length, bool is_inverse)
      : Transform(real, length, is_inverse), radices_(radices_of(length)) {
    auto* places = reinterpret_cast<int32_t*>(new_table(4 * length * int64_t{sizeof(int32_t)}));
    entering = {2 * length, places, nullptr};
    leaving = {2 * length, places + 2 * length, nullptr};
    for (int64_t i = 0; i < 2 * length; ++i) {
      places[i] = static_cast<int32_t>(2 * reversed(i / 2) + (i % 2 ^ is_inverse));
      places[2 * length + i] = static_cast<int32_t>(i ^ is_inverse);
    }
    passes = {length, static_cast<int>(radices_.size()), radices_.data(), factors()};
  }

  int width() const override { return loops_.lanes; }
  int64_t scratch_bytes() const override { return length_ * loops_.lanes * complex_bytes(); }

  void run(const Signals& signals, double scale, int, char* scratch) const override {
    loops_.enter(signals.from, 0, entering, scratch);
    loops_.transform(passes, scale, nullptr, scratch);
    loops_.leave(signals.to, 0, leaving, scratch);
  }

  interpreter::Moves entering, leaving;
  interpreter::Passes passes;

 private:
  // With its digits in the opposite order.
  int64_t reversed(int64_t index) const {
    int64_t place = 0, span = length_;
    for (auto radix = radices_.rbegin(); radix != radices_.rend(); index /= *radix++)
      place += index % *radix * (span /= *radix);
    return place;
  }

  char* factors() const {
    char* table = new_table((length_ + kLargestRadix * std::ssize(radices_)) * complex_bytes());
    const Numbers numbers(real_, table);
    int64_t next = 0, span = 1;
    for (const int radix : radices_) {
      for (int q = 0; q < radix; ++q) numbers.set_complex(next++, root_of_unity(q, radix));
      for (int64_t j = 0; j < span; ++j)
        for (int q = 1; q < radix; ++q)
          numbers.set_complex(next++, root_of_unity(j * q, span * radix));
      span *= radix;
    }
    return table;
  }

  const std::vector<int> radices_;
};

// The side of a matrix of `length` elements that wastes the fewest of the widest vectors' lanes,
// and is about as long as the other.
int64_t rows_for(int64_t length) {
  const auto cost = [&](int64_t rows) {
    const int64_t columns = length / rows;
    return (round_up(rows, kMostLanes) + kMostLanes) * columns +
           (round_up(columns, kMostLanes) + kMostLanes) * rows;
  };
  int64_t best = 1;
  for (int64_t rows = 2; rows * rows <= length; ++rows)
    if (length % rows == 0 && cost(rows) <= cost(best)) best = rows;
  return best;
}

// Bailey's four steps. The columns are transformed, turned, and stored as rows. The columns of that
// matrix are then transformed in place, which leaves the elements in their order.
class Long : public Transform {
 public:
  Long(DType real, int64_t length, bool is_inverse)
      : Transform(real, length, is_inverse),
        rows_(rows_for(length)),
        columns_(length / rows_),
        first_(real, rows_, is_inverse),
        second_(real, columns_, is_inverse),
        turns_(new_table(round_up(columns_, loops_.lanes) * rows_ * complex_bytes())) {
    const Numbers numbers(real, turns_);
    const int64_t lanes = loops_.lanes;
    for (int64_t j = 0; j < round_up(columns_, lanes); ++j)
      for (int64_t i = 0; i < rows_; ++i) {
        const std::complex<double> turn = root_of_unity(i * j % length, length);
        const int64_t place = 2 * (j / lanes * rows_ + i) * lanes + j % lanes;
        numbers.set(place, turn.real());
        numbers.set(place + lanes, turn.imag());
      }
  }

  int width() const override { return 1; }
  // Lanes beyond the last column leave for a row at its end, which nobody reads.
  int64_t scratch_bytes() const override {
    return second_.scratch_bytes() +
           round_up(rows_ * complex_bytes(), kMostLanes * int64_t{sizeof(float)});
  }

  void run(const Signals& signals, double scale, int threads, char* scratch) const override {
    auto* const from = static_cast<char*>(*signals.from);
    auto* const to = static_cast<char*>(*signals.to);
    for_each_strip(columns_, threads, scratch, [&](int64_t j, int count, char* buffer) {
      loops_.enter_columns(from + j * complex_bytes(), 2 * columns_, count, first_.entering,
                           buffer);
      loops_.transform(first_.passes, 1, turns_ + j * rows_ * complex_bytes(), buffer);
      void* rows[kMostLanes];
      for (int lane = 0; lane < loops_.lanes; ++lane)
        rows[lane] = lane < count ? to + (j + lane) * rows_ * complex_bytes()
                                  : buffer + second_.scratch_bytes();
      loops_.leave(rows, 0, first_.leaving, buffer);
    });
    for_each_strip(rows_, threads, scratch, [&](int64_t i, int count, char* buffer) {
      loops_.enter_columns(to + i * complex_bytes(), 2 * rows_, count, second_.entering, buffer);
      loops_.transform(second_.passes, scale, nullptr, buffer);
      loops_.leave_columns(to + i * complex_bytes(), 2 * rows_, count, second_.leaving, buffer);
    });
  }

 private:
  // Calls `visit(first, count, buffer)` with as many columns at a time as there are lanes.
  template <class Visit>
  void for_each_strip(int64_t columns, int threads, char* scratch, Visit visit) const {
    const int64_t lanes = loops_.lanes;
    const auto visit_all = [&](int64_t first, int64_t end, char* buffer) {
      for (int64_t j = first; j < end; j += lanes)
        visit(j, static_cast<int>(std::min(lanes, columns - j)), buffer);
    };
    if (threads == 1) return visit_all(0, columns, scratch);
    runtime::share_out(ceil_div(columns, lanes), threads, [&](int64_t first, int64_t end) {
      visit_all(first * lanes, end * lanes, runtime::Buffer(scratch_bytes()).data());
    });
  }

  const int64_t rows_, columns_;  // there are no more rows than columns
  const Short first_, second_;
  char* const turns_;
};

// At least `least`, and quick to transform: a power of two, or 3 or 5 times one.
int64_t quick_length(int64_t least) {
  int64_t best = INT64_MAX;
  for (int64_t length : {1, 3, 5}) {
    while (length < least) length *= 2;
    best = std::min(best, length);
  }
  return best;
}

std::unique_ptr<Transform> smooth_transform(DType real, int64_t length, bool is_inverse) {
  if (length <= kLongestShort) return std::make_unique<Short>(real, length, is_inverse);
  return std::make_unique<Long>(real, length, is_inverse);
}

// Since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a product with the chirp exp(-pi i j^2 / n),
// a convolution with its conjugate, and another such product.
class Chirped : public Transform {
 public:
  Chirped(DType real, int64_t length, bool is_inverse)
      : Transform(real, length, is_inverse),
        padded_(quick_length(2 * length - 1)),
        there_(smooth_transform(real, padded_, false)),
        back_(smooth_transform(real, padded_, true)),
        chirp_(new_table(length * complex_bytes())),
        spectrum_(new_table(padded_ * complex_bytes())) {
    const runtime::Buffer room(there_->scratch_bytes() + padded_ * complex_bytes());
    char* const filter = room.data() + there_->scratch_bytes();
    std::memset(filter, 0, padded_ * complex_bytes());
    for (int64_t j = 0, square = 0; j < length; square = (square + 2 * j++ + 1) % (2 * length)) {
      const std::complex<double> root = root_of_unity(square, 2 * length);
      Numbers(real, chirp_).set_complex(j, is_inverse ? std::conj(root) : root);
      for (const int64_t place : {j, (padded_ - j) % padded_})
        Numbers(real, filter).set_complex(place, is_inverse ? root : std::conj(root));
    }
    void *from[kMostLanes], *to[kMostLanes];
    std::ranges::fill(from, filter);
    std::ranges::fill(to, spectrum_);
    there_->run({from, to, 1}, 1 / static_cast<double>(padded_), 1, room.data());
    count_tables_of(*there_);
    count_tables_of(*back_);
  }

  int width() const override { return there_->width(); }
  int64_t scratch_bytes() const override {
    return there_->scratch_bytes() + 2 * width() * padded_ * complex_bytes();
  }

  void run(const Signals& signals, double scale, int threads, char* scratch) const override {
    const int64_t bytes = padded_ * complex_bytes(), used = length_ * complex_bytes();
    void *padded[kMostLanes], *spectra[kMostLanes];
    for (int lane = 0; lane < width(); ++lane) {
      char* const own =
          scratch + there_->scratch_bytes() + 2 * bytes * std::min(lane, signals.count - 1);
      padded[lane] = own;
      spectra[lane] = own + bytes;
    }
    for (int i = 0; i < signals.count; ++i) {
      loops_.multiply(signals.from[i], chirp_, length_, padded[i]);
      std::memset(static_cast<char*>(padded[i]) + used, 0, bytes - used);
    }
    there_->run({padded, spectra, signals.count}, 1, threads, scratch);
    for (int i = 0; i < signals.count; ++i)
      loops_.multiply(spectra[i], spectrum_, padded_, spectra[i]);
    back_->run({spectra, padded, signals.count}, scale, threads, scratch);
    for (int i = 0; i < signals.count; ++i)
      loops_.multiply(padded[i], chirp_, length_, signals.to[i]);
  }

 private:
  const int64_t padded_;
  const std::unique_ptr<Transform> there_, back_;
  char *const chirp_, *const spectrum_;
};

struct Kept {
  std::tuple<DType, int64_t, bool> key;
  std::shared_ptr<const Transform> transform;
};

}  // namespace

Transform::Transform(DType real, int64_t length, bool is_inverse)
    : real_(real),
      length_(length),
      is_inverse_(is_inverse),
      loops_(interpreter::lane_loops(real)) {}

std::shared_ptr<const Transform> Transform::of(DType real, int64_t length, bool is_inverse) {
  std::list<Kept>& kept = os::PerThread<std::list<Kept>>::mine();
  const std::tuple key(real, length, is_inverse);
  if (const auto found = std::ranges::find(kept, key, &Kept::key); found != kept.end()) {
    kept.splice(kept.begin(), kept, found);
  } else {
    const runtime::StandardFloatMode mode;
    const bool is_smooth = length == 1 || !radices_of(length).empty();
    kept.push_front({key, is_smooth ? smooth_transform(real, length, is_inverse)
                                    : std::make_unique<Chirped>(real, length, is_inverse)});
    size_t bytes = 0, count = 0;
    kept.erase(std::find_if(std::next(kept.begin()), kept.end(),
                            [&](const Kept& older) {
                              bytes += older.transform->table_bytes();
                              return bytes > tuning::kKeptTransformBytes ||
                                     ++count == tuning::kKeptTransforms;
                            }),
               kept.end());
  }
  return kept.front().transform;
}

char* Transform::new_table(int64_t bytes) const {
  table_bytes_ += bytes;
  return tables_.emplace_back(bytes).data();
}

// -i exp(-pi i k / length), or its conjugate.
const void* Transform::untangling() const {
  if (untangling_) return untangling_;
  const runtime::StandardFloatMode mode;
  untangling_ = new_table((length_ / 2 + 1) * complex_bytes());
  for (int64_t k = 0; k <= length_ / 2; ++k) {
    const std::complex<double> factor = root_of_unity(2 * k + length_, 4 * length_);
    Numbers(real_, untangling_).set_complex(k, is_inverse_ ? std::conj(factor) : factor);
  }
  return untangling_;
}

}  // namespace sinter::procedure
