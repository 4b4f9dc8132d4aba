// Transforms of a batch of real or complex signals, with any strides.
//
// A real signal of even length is taken as a complex one of half that length, whose spectrum is
// then untangled. One of odd length gets imaginary parts of zero.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "procedure/batch.hpp"
#include "procedure/numbers.hpp"
#include "procedure/transform.hpp"
#include "rules/promotion.hpp"
#include "runtime/sharing.hpp"
#include "support/integers.hpp"

namespace sinter::procedure {
namespace {

using interpreter::kMostLanes;
namespace option = problem::option;

// Scratch with a row for each of several signals.
class Rows {
 public:
  Rows(int count, int64_t bytes)
      : pitch_(in_odd_lines(bytes)),
        buffer_(bytes > 0 ? runtime::Buffer(count * pitch_) : runtime::Buffer()) {}

  int64_t pitch() const { return pitch_; }
  char* operator[](int row) const { return buffer_.data() + row * pitch_; }
  /// Beyond the first `count`, the last of those comes again.
  void list(int count, void** addresses) const {
    for (int lane = 0; lane < kMostLanes; ++lane)
      addresses[lane] = (*this)[std::min(lane, count - 1)];
  }

 private:
  const int64_t pitch_;
  const runtime::Buffer buffer_;
};

class Transformer {
 public:
  explicit Transformer(const Batch& batch)
      : batch_(batch),
        job_(batch.job()),
        real_(rules::real_dtype(job_.dtype)),
        length_(std::max(job_.first.rows, job_.result().rows)),
        is_halved_(job_.procedure != Procedure::Fourier && length_ % 2 == 0),
        is_strided_(job_.first.rows > 1 && batch.first(0).row_stride != 1),
        transform_(
            Transform::of(real_, is_halved_ ? length_ / 2 : length_, job_.has(option::kInverse))),
        untangling_(is_halved_ ? transform_->untangling() : nullptr),
        width_(transform_->width()) {}

  // Threads share the signals, unless there are too few and long ones.
  void run() const {
    const int threads = batch_.threads();
    const bool shares_each = width_ == 1 && batch_.count() < threads;
    // Strided signals are gathered several at a time, so that they share cache lines.
    const int group = is_strided_ ? kMostLanes : width_;
    runtime::share_out(ceil_div(batch_.count(), group), shares_each ? 1 : threads,
                       [&](int64_t first, int64_t end) {
                         run_items(first * group, std::min(end * group, batch_.count()), group,
                                   shares_each ? threads : 1);
                       });
  }

 private:
  struct Workspace {
    Rows gathered, before, after;
    runtime::Buffer scratch;
    int threads;
  };

  int64_t complex_bytes() const { return 2 * element_size(real_); }

  double scale() const {
    const auto length = static_cast<double>(length_);
    if (job_.has(option::kOverLength)) return 1 / length;
    return job_.has(option::kOverRoot) ? 1 / std::sqrt(length) : 1;
  }

  void run_items(int64_t first, int64_t end, int group, int threads) const {
    const bool is_odd = job_.procedure != Procedure::Fourier && !is_halved_;
    const bool is_merged = job_.procedure == Procedure::HermitianFourier && is_halved_;
    const int most = static_cast<int>(std::min<int64_t>(group, end - first));
    const int64_t whole = length_ * complex_bytes();
    const Workspace own{{most, is_strided_ ? job_.first.rows * element_size(job_.dtype) : 0},
                        {std::min(most, width_), is_odd      ? whole
                                                 : is_merged ? whole / 2
                                                             : 0},
                        {std::min(most, width_), is_odd ? whole : 0},
                        runtime::Buffer(transform_->scratch_bytes()),
                        threads};
    void *from[kMostLanes], *to[kMostLanes];
    for (int64_t item = first; item < end; item += group) {
      const int count = static_cast<int>(std::min<int64_t>(group, end - item));
      batch_.list_first(item, group, from);
      batch_.list_result(item, group, to);
      if (is_strided_) gather(from, count, own.gathered);
      for (int done = 0; done < count; done += width_) {
        const Signals signals{from + done, to + done, std::min(width_, count - done)};
        if (job_.procedure == Procedure::Fourier)
          transform_->run(signals, scale(), threads, own.scratch.data());
        else if (is_odd)
          run_odd(signals, own);
        else
          is_merged ? run_to_real(signals, own) : run_from_real(signals, own);
      }
    }
  }

  // Replaces the addresses by those of contiguous copies. Neighbours in memory are transposed.
  void gather(void** from, int count, const Rows& rows) const {
    const int64_t bytes = element_size(job_.dtype);
    Core core = batch_.first(0);
    core.column_stride = 1;
    for (int first = 0, end = 0; first < count; first = end) {
      core.first = static_cast<char*>(from[first]);
      for (++end; end < count && from[end] == core.first + (end - first) * bytes;) ++end;
      core.sides.columns = end - first;
      copy_core(core, bytes, rows[first], rows.pitch() / bytes);
    }
    rows.list(count, from);
  }

  void run_from_real(const Signals& signals, const Workspace& own) const {
    const int64_t half = length_ / 2;
    const double factor = scale();
    transform_->run(signals, 1, own.threads, own.scratch.data());
    for (int i = 0; i < signals.count; ++i) {
      const Numbers spectrum(real_, signals.to[i]);
      const double even = spectrum[0], odd = spectrum[1];
      spectrum.set_complex(0, (even + odd) * factor);
      spectrum.set_complex(half, (even - odd) * factor);
      loops().untangle(signals.to[i], untangling_, half, factor / 2, signals.to[i]);
    }
  }

  // The imaginary parts at both ends are ignored.
  void run_to_real(const Signals& signals, const Workspace& own) const {
    const int64_t half = length_ / 2;
    const double factor = scale();
    void* tangled[kMostLanes];
    own.before.list(signals.count, tangled);
    for (int i = 0; i < signals.count; ++i) {
      const Numbers spectrum(real_, signals.from[i]);
      const double first = spectrum[0] * factor, last = spectrum[2 * half] * factor;
      Numbers(real_, tangled[i]).set_complex(0, {first + last, first - last});
      loops().untangle(signals.from[i], untangling_, half, factor, tangled[i]);
    }
    transform_->run({tangled, signals.to, signals.count}, 1, own.threads, own.scratch.data());
  }

  void run_odd(const Signals& signals, const Workspace& own) const {
    void *before[kMostLanes], *after[kMostLanes];
    own.before.list(signals.count, before);
    own.after.list(signals.count, after);
    const auto complete = real_ == DType::Float32 ? completed<float> : completed<double>;
    const bool is_real = job_.procedure == Procedure::RealFourier;
    for (int i = 0; i < signals.count; ++i) complete(signals.from[i], length_, is_real, before[i]);
    transform_->run({before, after, signals.count}, scale(), own.threads, own.scratch.data());
    for (int i = 0; i < signals.count; ++i) {
      auto* const whole = static_cast<char*>(after[i]);
      auto* const to = static_cast<char*>(signals.to[i]);
      if (is_real) {
        Numbers(real_, whole).set(1, 0);
        std::memcpy(to, whole, (length_ / 2 + 1) * complex_bytes());
      } else {
        copy_core({whole, {length_, 1}, 2, 0}, element_size(real_), to, length_);
      }
    }
  }

  // The whole complex signal, from a real one or from half of one with conjugate symmetry.
  template <class T>
  static void completed(const void* given, int64_t length, bool is_real, void* whole) {
    const T* from = static_cast<const T*>(given);
    T* to = static_cast<T*>(whole);
    to[0] = from[0];
    to[1] = 0;
    for (int64_t k = 1; is_real && k < length; ++k) {
      to[2 * k] = from[k];
      to[2 * k + 1] = 0;
    }
    for (int64_t k = 1; !is_real && k <= length / 2; ++k) {
      to[2 * k] = to[2 * (length - k)] = from[2 * k];
      to[2 * k + 1] = from[2 * k + 1];
      to[2 * (length - k) + 1] = -from[2 * k + 1];
    }
  }

  const interpreter::LaneLoops& loops() const { return interpreter::lane_loops(real_); }

  const Batch& batch_;
  const Job& job_;
  const DType real_;
  const int64_t length_;  // of the whole signal
  const bool is_halved_, is_strided_;
  const std::shared_ptr<const Transform> transform_;
  const void* const untangling_;
  const int width_;
};

}  // namespace

void transform_signals(Batch& batch) { Transformer(batch).run(); }

}  // namespace sinter::procedure
