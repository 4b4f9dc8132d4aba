// Runs a transformer block whose weights PyTorch saved, and compares with PyTorch's output.
//
//   example_transformer transformer.safetensors
//
// Between two matrix products, what is written here op by op runs as one kernel.
#include <cmath>
#include <cstdio>
#include <limits>
#include <map>
#include <sinter/sinter.hpp>
#include <string>

#include "../check.hpp"

using namespace sinter;

namespace {

// PyTorch's TransformerEncoderLayer, with norm_first, GELU and a causal mask.
class Block {
 public:
  Block(std::map<std::string, Tensor> weights, int64_t heads)
      : weights_(std::move(weights)), heads_(heads) {}

  // `x` is [batch, tokens, width].
  Tensor operator()(Tensor x) const {
    x = x + attention(layer_norm(x, "norm1."));
    return x + linear(gelu(linear(layer_norm(x, "norm2."), "linear1.")), "linear2.");
  }

 private:
  Tensor linear(const Tensor& x, const std::string& name) const {
    return matmul(x, weights_.at(name + "weight").t()) + weights_.at(name + "bias");
  }

  Tensor layer_norm(const Tensor& x, const std::string& name) const {
    const Tensor centred = x - mean(x, -1, true);
    const Tensor scale = rsqrt(mean(square(centred), -1, true) + 1e-5);
    return centred * scale * weights_.at(name + "weight") + weights_.at(name + "bias");
  }

  Tensor attention(const Tensor& x) const {
    const int64_t batch = x.size(0), tokens = x.size(1), head_width = x.size(2) / heads_;
    const Tensor projected = linear(x, "self_attn.in_proj_")
                                 .view({batch, tokens, 3, heads_, head_width})
                                 .permute({2, 0, 3, 1, 4})
                                 .eval();
    const Tensor queries = projected[0], keys = projected[1], values = projected[2];

    const Tensor scores = matmul(queries, keys.transpose(-2, -1)) / std::sqrt(head_width);
    const Tensor is_past = arange(tokens) <= arange(tokens).unsqueeze(1);
    const Tensor shares =
        softmax(where(is_past, scores, -std::numeric_limits<float>::infinity()), -1);
    const Tensor mixed = matmul(shares, values).transpose(1, 2).reshape(x.sizes());
    return linear(mixed, "self_attn.out_proj.");
  }

  std::map<std::string, Tensor> weights_;
  int64_t heads_;
};

}  // namespace

int main(int argc, char** argv) {
  return example::run([&] {
    const auto saved = load_safetensors(argc > 1 ? argv[1] : "transformer.safetensors");
    const Block block(saved, saved.at("heads").item<int64_t>());

    const Tensor output = block(saved.at("input")).eval();
    std::printf("%d kernels besides the matrix products\n", static_cast<int>(example::launches()));

    const float error = amax(abs(output - saved.at("output"))).item<float>();
    std::printf("the largest difference from PyTorch is %.1e\n", error);
    example::check(error < 1e-5F, "the output matches PyTorch's");
  });
}
