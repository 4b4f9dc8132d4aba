// Programs of the kind that people ship, each with two sizes that vary.
//
//   native_models MODEL A,... B,...
//
// It runs the model at every A with every B, and counts the runs in which a launch was interpreted.
#include <algorithm>
#include <cstdio>
#include <sinter/fft.hpp>
#include <sinter/linalg.hpp>
#include <sinter/nn.hpp>
#include <sstream>
#include <string>
#include <vector>

using namespace sinter;

namespace {

// Made without a kernel, as if it had been read from a file.
template <class T = float>
Tensor input(const IntList& sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) count *= size;
  return tensor(std::vector<T>(count, 1)).view(sizes);
}

void image(int64_t height, int64_t width) {
  const Tensor photo = input<uint8_t>({height, width, 3});
  const Tensor planes =
      ((photo / 255 - input({3})) / input({3})).permute({2, 0, 1}).contiguous().eval();
  const Tensor gray = sum(photo * input({3}), -1).eval();
  mean(planes.unfold(1, 2, 2).unfold(2, 2, 2), {3, 4}).eval();
  Tensor(abs(gray.slice(1, 1) - gray.slice(1, 0, -1))).eval();
  pad(flip(planes, {2}), {1, 1, 1, 1}).eval();
  mean(planes, {1, 2}).eval();
}

Tensor layer_norm(const Tensor& x) {
  const Tensor centred = x - mean(x, -1, true);
  const Tensor scale = rsqrt(mean(centred * centred, -1, true) + 1e-5);
  return centred * scale * input({x.size(-1)}) + input({x.size(-1)});
}

void classifier(int64_t batch, int64_t classes) {
  const Tensor hidden = layer_norm(input({batch, classes})).eval();
  const Tensor scores = Tensor(silu(hidden + input({classes})) / 0.7).eval();
  softmax(scores, -1).eval();
  argmax(scores, -1).eval();
  const Tensor labels = input<int64_t>({batch, 1});
  mean(-gather(log_softmax(scores, -1), 1, labels)).eval();
}

// Its products are broadcasts and sums, which take no BLAS.
void attention(int64_t batch, int64_t tokens) {
  constexpr int64_t kHeads = 4, kHalf = 16, kWidth = 2 * kHalf * kHeads;
  const Tensor ids = input<int64_t>({batch * tokens});
  const Tensor x = index_select(input({50, kWidth}), 0, ids).view({batch, tokens, kWidth}).eval();
  const Tensor normed = Tensor(x * rsqrt(mean(x * x, -1, true) + 1e-6) * input({kWidth})).eval();
  const Tensor heads = normed.view({batch, tokens, kHeads, 2 * kHalf}).transpose(1, 2);
  const Tensor low = heads.slice(3, 0, kHalf), high = heads.slice(3, kHalf);
  const Tensor cosine = input({tokens, kHalf}), sine = input({tokens, kHalf});
  const Tensor q = cat({low * cosine - high * sine, high * cosine + low * sine}, 3).eval();
  const Tensor scores = sum(q.unsqueeze(3) * q.unsqueeze(2), -1).eval();
  const Tensor positions = arange(tokens);
  softmax(where(positions.unsqueeze(1) >= positions, scores * 0.18, -1e9), -1).eval();
  Tensor(x + q.transpose(1, 2).reshape({batch, tokens, kWidth})).eval();
}

void statistics(int64_t rows, int64_t columns) {
  const Tensor x = input({rows, columns});
  sum(x, 1).eval();
  mean(x, 0).eval();
  amax(abs(x)).eval();
  var(x, 0, 0).eval();
  mean(square(x - input({rows, columns}))).eval();
  if (columns > 1) cumsum(x, 1).eval();  // A single step is no scan, and has other kernels.
  Tensor weights = input({rows, columns});
  weights -= 0.01 * x;
}

// Without a bundle, each of these has another form for large sizes.
void searches(int64_t rows, int64_t columns) {
  const Tensor x = input({rows, columns});
  argmax(x, 1).eval();
  bincount(input<int64_t>({rows * columns})).eval();
  Tensor(x[input<bool>({rows})]).eval();
  x.scatter_reduce_(0, input<int64_t>({2, 2}), input({2, 2}), Reduction::Mean).eval();
}

void convolutional(int64_t height, int64_t width) {
  const Tensor image = input({1, 3, height, width}), each = input({8});
  const Tensor stem = nn::conv2d(image, input({8, 3, 3, 3}), each, 2, 1);
  const Tensor pooled = nn::max_pool2d(relu(nn::batch_norm(stem, each, each)), 3, 2, 1);
  const Tensor mixed = nn::conv2d(pooled, input({8, 1, 3, 3}), {}, 1, nn::Padding::Same, 1, 8);
  const Tensor grown = nn::conv_transpose2d(mixed, input({8, 4, 3, 3}), {}, 2, 1);
  nn::interpolate(nn::avg_pool2d(grown, 2), {height, width}, nn::Interpolation::Bilinear).eval();
  nn::grid_sample(image, input({1, 5, 7, 2})).eval();
  nn::linear(nn::adaptive_avg_pool2d(mixed, 1).flatten(1), input({10, 8}), input({10})).eval();
}

void products(int64_t tokens, int64_t width) {
  const Tensor x = nn::embedding(input<int64_t>({tokens}), input({50, 4 * width}));
  const Tensor gain = input({4 * width}), square = input({4 * width, 4 * width});
  const Tensor heads =
      nn::linear(nn::rms_norm(x, 4 * width, gain), square).view({tokens, 4, width}).transpose(0, 1);
  const Tensor shared = heads.narrow(0, 0, 2);
  nn::scaled_dot_product_attention(heads, shared, shared, {}, 0, true, {}, true).eval();
  einsum("hte,hue,u->ht", {heads, heads, input({tokens})}).eval();
  addmm(gain, nn::layer_norm(x, 4 * width, gain, gain), square).eval();
  x.matmul(square, MatmulMode::Reproducible).eval();
  tensordot(heads, heads, {0, 2}, {0, 2}).eval();
  kron(inner(x, gain), gain).eval();
  cdist(x, square).eval();
}

// Transforms and small matrices, with what feeds and follows them.
void procedures(int64_t batch, int64_t length) {
  Tensor(log(square(abs(fft::rfft(input({batch, length}) * input({length})))) + 1)).eval();
  const Tensor system = input({batch, 3, 3}) + eye(3);
  Tensor(linalg::solve(system, input({batch, 3, 1})) * 2).eval();
}

const struct Model {
  std::string_view name;
  void (*run)(int64_t, int64_t);
} kModels[] = {
    {"image", image},           {"classifier", classifier},       {"attention", attention},
    {"statistics", statistics}, {"convolutional", convolutional}, {"products", products},
    {"searches", searches},     {"procedures", procedures}};

std::vector<int64_t> numbers_in(const char* list) {
  std::vector<int64_t> numbers;
  std::istringstream text(list);
  for (std::string item; std::getline(text, item, ',');) numbers.push_back(std::stoll(item));
  return numbers;
}

}  // namespace

int main(int count, char** arguments) {
  const Model* model = std::ranges::find(kModels, count == 4 ? arguments[1] : "", &Model::name);
  if (model == std::end(kModels)) return 2;
  set_num_threads(1);
  int runs = 0, missed = 0;
  for (const int64_t a : numbers_in(arguments[2]))
    for (const int64_t b : numbers_in(arguments[3])) {
      reset_stats();
      model->run(a, b);
      ++runs;
      if (stats().interpreter_launches == 0) continue;
      ++missed;
      std::printf("interpreted at %ld, %ld\n", a, b);
    }
  for (const BundleMiss& miss : bundle_misses()) std::printf("%s\n", miss.reason.c_str());
  std::printf("runs=%d missed=%d\n", runs, missed);
}
