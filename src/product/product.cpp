// Cutting a product into blocks and chunks, which threads share.
#include "product/product.hpp"

#include <algorithm>

#include "product/blas/product.hpp"
#include "product/dotted.hpp"
#include "product/filtered.hpp"
#include "product/symmetry.hpp"
#include "product/tiled.hpp"
#include "runtime/sharing.hpp"
#include "support/integers.hpp"
#include "support/tuning.hpp"

namespace sinter::product {
namespace {

using problem::kTermsOfAChunk;

Range range_of(int64_t index, int64_t length, int64_t total) {
  return {index * length, std::min(length, total - index * length)};
}

int64_t results_of(const Matrices& m) {
  return m.batch.count() * m.rows.count() * m.columns.count();
}

// Each job is one chunk of one block. The sums of chunk i go `i * results_of(m)` elements further.
class Jobs {
 public:
  Jobs(DType dtype, const Matrices& m, Block block, int64_t chunk)
      : m_(m), bytes_(element_size(dtype)), block_(block), chunk_(chunk) {}

  /// Halves the longer side of the blocks, in multiples of `grain`, until there are enough.
  void cut_for(int64_t wanted, Block grain) {
    while (count() < wanted && (block_.rows > grain.rows || block_.columns > grain.columns)) {
      const bool cuts_rows = block_.columns <= grain.columns ||
                             (block_.rows > grain.rows && block_.rows > 2 * block_.columns);
      int64_t& length = cuts_rows ? block_.rows : block_.columns;
      length = round_up(ceil_div(length, 2), cuts_rows ? grain.rows : grain.columns);
    }
  }

  /// Leaves out what lies under the diagonal, and under each strip of `width` columns.
  void stop_at_diagonal(int64_t width) {
    block_.columns = width;
    stops_at_diagonal_ = true;
  }

  /// `make_blocks` gives each thread an object like TiledBlocks.
  template <class Make>
  void run(const Places& places, int threads, Make make_blocks) const {
    runtime::take_turns(count(), threads, [&](auto for_each_job) {
      auto blocks = make_blocks();
      for_each_job([&, down = down(), across = across()](int64_t job) {
        const int64_t block = job % (down * across), matrix = job / (down * across);
        const int64_t chunk = matrix / m_.batch.count();
        const Range columns = range_of(block / down, block_.columns, m_.columns.count());
        const Range rows =
            range_of(block % down, block_.rows,
                     stops_at_diagonal_ ? columns.first + columns.count : m_.rows.count());
        if (rows.count > 0)
          blocks.multiply(moved(places, matrix % m_.batch.count(), chunk), rows, columns,
                          range_of(chunk, chunk_, m_.terms.count()));
      });
    });
  }

 private:
  int64_t down() const { return ceil_div(m_.rows.count(), block_.rows); }
  int64_t across() const { return ceil_div(m_.columns.count(), block_.columns); }
  int64_t count() const {
    return ceil_div(m_.terms.count(), chunk_) * m_.batch.count() * down() * across();
  }

  Places moved(const Places& places, int64_t matrix, int64_t chunk) const {
    return {places.left + m_.batch.offset(&Dim::left, matrix) * element_size(m_.left.dtype),
            places.right + m_.batch.offset(&Dim::right, matrix) * element_size(m_.right.dtype),
            places.out + (m_.batch.offset(&Dim::out, matrix) + chunk * results_of(m_)) * bytes_};
  }

  const Matrices& m_;
  const int64_t bytes_;
  Block block_;
  const int64_t chunk_;
  bool stops_at_diagonal_ = false;
};

// `strip` is 0, or the width of a symmetric product's strips.
void multiply_chunks(const Product& product, const Matrices& m, const Places& places,
                     int64_t strip) {
  const int threads = runtime::threads_for(product.nanoseconds);
  const int64_t wanted = threads == 1 ? 1 : tuning::kBlocksPerThread * threads;
  if (product.loops == Loops::Filter) {
    const Block block = FilteredBlocks::block_for(m);
    Jobs jobs(product.dtype, m, block, kTermsOfAChunk);
    jobs.cut_for(wanted, {tuning::kGroupRows, tuning::kMostFilterChannels});
    return jobs.run(places, threads, [&] { return FilteredBlocks(product.dtype, m); });
  }
  if (product.loops == Loops::Dots) {
    const Block block = DottedBlocks::block_for(product.dtype, m);
    Jobs jobs(product.dtype, m, block, kTermsOfAChunk);
    jobs.cut_for(wanted, {block.rows, tuning::kLanes});
    return jobs.run(places, threads, [&] { return DottedBlocks(product.dtype, m); });
  }
  const Method method(product.dtype, m);
  Jobs jobs(product.dtype, m, method.block, kTermsOfAChunk);
  // A factor that streams from memory is best read in long rows.
  jobs.cut_for(method.tile_terms < problem::kTermsOfAChain ? threads : wanted,
               {tuning::kGroupRows / method.tile_rows * method.tile_rows, method.tile_columns});
  if (strip) jobs.stop_at_diagonal(strip);
  jobs.run(places, threads, [&] { return TiledBlocks(product.dtype, m, method); });
}

// The same product, with its results in row-major order.
Matrices with_dense_results(const Matrices& m) {
  Matrices dense{m.left, m.right, {}, {}, {}, m.terms};
  int64_t stride = results_of(m);
  for (Dims Matrices::* group : {&Matrices::batch, &Matrices::rows, &Matrices::columns})
    for (const Dim& dim : (m.*group).all())
      (dense.*group).add({dim.size, dim.left, dim.right, stride /= dim.size});
  return dense;
}

template <class T, class Total>
void add_chunks(const Matrices& m, int64_t chunks, const char* sums, char* out) {
  Dims results;
  for (const Dims* group : {&m.batch, &m.rows, &m.columns})
    for (const Dim& dim : group->all()) results.add({.size = dim.size, .out = dim.out});
  const runtime::StandardFloatMode mode;
  for (int64_t i = 0; i < results.count(); ++i) {
    Total total = 0;
    for (int64_t chunk = 0; chunk < chunks; ++chunk)
      total += reinterpret_cast<const T*>(sums)[chunk * results.count() + i];
    reinterpret_cast<T*>(out)[results.offset(&Dim::out, i)] = static_cast<T>(total);
  }
}

void multiply_in_tiles(const Product& product, const Places& places, int64_t strip) {
  const Matrices& m = product.matrices;
  const int64_t chunks = ceil_div(m.terms.count(), kTermsOfAChunk);
  if (chunks == 1) return multiply_chunks(product, m, places, strip);
  const runtime::Buffer sums(chunks * results_of(m) * element_size(product.dtype));
  multiply_chunks(product, with_dense_results(m), {places.left, places.right, sums.data()}, strip);
  const auto add = product.dtype == DType::Float32   ? add_chunks<float, double>
                   : product.dtype == DType::Float64 ? add_chunks<double, double>
                   : product.dtype == DType::Int32   ? add_chunks<uint32_t, uint32_t>
                                                     : add_chunks<uint64_t, uint64_t>;
  add(m, chunks, sums.data(), places.out);
}

// Each call packs both factors anew, so there is one for each thread or strip, and no more.
void multiply_by_blas(const Product& product, const Places& places, int64_t strip) {
  const Matrices& m = product.matrices;
  const int threads = std::min(runtime::threads_for(product.nanoseconds), blas::max_turns());
  const int64_t pieces = ceil_div(threads, m.batch.count());
  Block block{m.rows.count(), m.columns.count()};
  int64_t& longer = block.rows >= block.columns ? block.rows : block.columns;
  if (!strip) longer = ceil_div(longer, pieces);
  Jobs jobs(product.dtype, m, block, m.terms.count());
  if (strip) jobs.stop_at_diagonal(strip);
  jobs.run(places, threads, [&] { return blas::Blocks(product.dtype, m); });
}

bool is_fma_emulated(const Product& product) {
  return interpreter::product_loops(product.dtype, product.dtype)->is_emulated;
}

int64_t strip_of(const Product& product, const Places& places) {
  const Matrices& m = product.matrices;
  if (product.loops != Loops::Tiles || !is_symmetric(m, places)) return 0;
  const Method method(product.dtype, m);
  return std::min(method.block.columns,
                  round_up(tuning::kSymmetricStripColumns, method.tile_columns));
}

}  // namespace

bool uses_blas(const Product& product) {
  const Matrices& m = product.matrices;
  if (!product.is_free || product.loops == Loops::Filter || !blas::can_multiply(product.dtype, m))
    return false;
  const int64_t rows = m.rows.count(), columns = m.columns.count(), terms = m.terms.count();
  const double work = static_cast<double>(rows * columns) * static_cast<double>(terms);
  const bool gains = blas_takes_any_size || is_fma_emulated(product) ||
                     (work >= tuning::kFewestBlasTerms &&
                      std::min({rows, columns, terms}) >= tuning::kShortestBlasSide);
  return gains && blas::available();
}

bool run(const Product& product, const uint64_t* arguments) {
  const auto address = [&](const runtime::Binding& binding) {
    return reinterpret_cast<char*>(arguments[binding.argument] + binding.addend);
  };
  const Matrices& m = product.matrices;
  const Places places{address(m.left.address), address(m.right.address), address(product.out)};
  const int64_t strip = strip_of(product, places);
  const bool calls_blas = uses_blas(product);
  if (calls_blas) count(Counter::LibraryCalls);
  (calls_blas ? multiply_by_blas : multiply_in_tiles)(product, places, strip);
  if (strip) mirror(m, element_size(product.dtype), strip, places.out);
  return calls_blas;
}

}  // namespace sinter::product
