// A language model of Llama's kind generates tokens, from Float32, BFloat16 or Int8 weights.
//
// It has rotary positions, heads that share keys, and a cache of the keys and values so far.
// Nothing calls `eval`: a write to the cache and the choice of a token are what make the work run.
// decoder.py is the same model in PyTorch, and modes.hpp has the command line.
#include <iostream>
#include <sinter/nn.hpp>

#include "modes.hpp"
#include "weights.hpp"

using namespace sinter;
using example::Weights;

namespace {

struct Config {
  int64_t vocabulary, width, hidden, layers, heads, shared_heads;
  int64_t prompt, generated;  // tokens

  int64_t head_width() const { return width / heads; }
};
constexpr Config kSmall = {96, 32, 48, 2, 4, 2, 7, 8};
constexpr Config kLarge = {16'000, 512, 1408, 8, 8, 4, 128, 32};  // 40 million weights

// A matrix in one of the three dtypes. Int8 has a scale for each row.
class Dense {
 public:
  Dense(Weights& weights, int64_t outputs, int64_t inputs, DType dtype) {
    Tensor matrix = weights.filter({outputs, inputs});
    if (dtype == DType::Int8) {
      scales_ = amax(abs(matrix), 1) / 127;
      matrix = round(matrix / scales_.unsqueeze(1));
    }
    matrix_ = matrix.to(dtype);
  }

  Tensor operator()(const Tensor& x) const {
    if (scales_.defined()) return nn::linear(x, matrix_.to(DType::Float32)) * scales_;
    return nn::linear(x.to(matrix_.dtype()), matrix_).to(DType::Float32);
  }

 private:
  Tensor matrix_, scales_;
};

// Where some tokens stand in the text, and the angles that their queries and keys are turned by.
struct Places {
  int64_t start, end;
  Tensor cosines, sines;

  Tensor rotate(const Tensor& heads) const {
    const std::vector<Tensor> halves = heads.chunk(2, -1);
    return cat({halves[0] * cosines - halves[1] * sines, halves[1] * cosines + halves[0] * sines},
               -1);
  }
};

class Layer {
 public:
  Layer(const Config& c, Weights& weights, DType dtype)
      : head_width_(c.head_width()),
        attention_gains_(weights.gains(c.width)),
        mixing_gains_(weights.gains(c.width)),
        query_(weights, c.width, c.width, dtype),
        key_(weights, c.shared_heads * head_width_, c.width, dtype),
        value_(weights, c.shared_heads * head_width_, c.width, dtype),
        output_(weights, c.width, c.width, dtype),
        gate_(weights, c.hidden, c.width, dtype),
        up_(weights, c.hidden, c.width, dtype),
        down_(weights, c.width, c.hidden, dtype),
        keys_(zeros({c.shared_heads, c.prompt + c.generated, head_width_})),
        values_(zeros_like(keys_)) {}

  // `x` is [tokens, width].
  Tensor operator()(Tensor x, const Places& places) {
    x = x + attention(nn::rms_norm(x, x.size(1), attention_gains_), places);
    const Tensor normed = nn::rms_norm(x, x.size(1), mixing_gains_);
    return x + down_(silu(gate_(normed)) * up_(normed));
  }

 private:
  Tensor heads(const Tensor& x) const {
    return x.view({x.size(0), -1, head_width_}).transpose(0, 1);
  }

  Tensor attention(const Tensor& x, const Places& places) {
    const Slice added(places.start, places.end), all(0, places.end);
    keys_(All, added) = places.rotate(heads(key_(x)));
    values_(All, added) = heads(value_(x));
    // The prompt needs a mask. Later tokens come one at a time, and see all that is in the cache.
    const bool is_causal = places.start == 0, shares_keys = true;
    const Tensor mixed =
        nn::scaled_dot_product_attention(places.rotate(heads(query_(x))), keys_(All, all),
                                         values_(All, all), {}, 0, is_causal, {}, shares_keys);
    return output_(mixed.transpose(0, 1).flatten(1));
  }

  int64_t head_width_;
  Tensor attention_gains_, mixing_gains_;
  Dense query_, key_, value_, output_, gate_, up_, down_;
  Tensor keys_, values_;
};

class Decoder {
 public:
  Decoder(const Config& c, DType dtype, Weights weights = {})
      : table_(weights.uniform({c.vocabulary, c.width}, 1)),
        gains_(weights.gains(c.width)),
        head_(weights, c.vocabulary, c.width, dtype),
        frequencies_(pow(10'000, -arange(0, c.head_width(), 2) / c.head_width())) {
    for (int64_t i = 0; i < c.layers; ++i) layers_.emplace_back(c, weights, dtype);
  }

  // The scores for what follows `tokens`, which follow the first `start` tokens of the cache.
  Tensor operator()(const Tensor& tokens, int64_t start) {
    const int64_t end = start + tokens.size(0);
    const Tensor angles = arange(start, end).unsqueeze(1) * frequencies_;
    const Places places{start, end, cos(angles), sin(angles)};
    Tensor x = nn::embedding(tokens, table_);
    for (Layer& layer : layers_) x = layer(x, places);
    return head_(nn::rms_norm(x[-1], x.size(1), gains_));
  }

 private:
  Tensor table_, gains_;
  Dense head_;
  Tensor frequencies_;
  std::vector<Layer> layers_;
};

Tensor prompt_for(const Config& c) { return arange(c.prompt) * 61 % c.vocabulary; }

// Takes the likeliest token each time. `scores` are those that the prompt gave.
Tensor generate(Decoder& decoder, const Config& c, Tensor scores) {
  std::vector<int64_t> tokens;
  for (int64_t i = 0; i < c.generated; ++i) {
    if (i > 0) scores = decoder(tensor({tokens.back()}), c.prompt + i - 1);
    tokens.push_back(argmax(scores).item<int64_t>());
  }
  return tensor(tokens);
}

constexpr DType kDTypes[] = {DType::Float32, DType::BFloat16, DType::Int8};

std::string name_of(DType dtype, const char* part) {
  return std::string("decoder, ") + dtype_name(dtype) + ", " + part;
}

void check_all(const example::Named& expected) {
  for (const DType dtype : kDTypes) {
    Decoder decoder(kSmall, dtype);
    const Tensor scores = decoder(prompt_for(kSmall), 0),
                 tokens = generate(decoder, kSmall, scores);
    example::check_close(name_of(dtype, "prompt"), scores, expected,
                         dtype == DType::BFloat16 ? 3e-2F : 1e-5F);
    std::cout << "  it goes on with " << tokens << "\n";
    example::check(equal(tokens, expected.at(name_of(dtype, "tokens"))),
                   "the tokens are PyTorch's");
  }
}

example::Named time_all(bool large) {
  const Config& c = large ? kLarge : kSmall;
  example::Named results;
  for (const DType dtype : kDTypes) {
    Decoder decoder(c, dtype);
    const Tensor prompt = prompt_for(c);
    example::time(name_of(dtype, "prompt"), results, [&] { return decoder(prompt, 0); });
    const Tensor scores = results.at(name_of(dtype, "prompt"));
    example::time(name_of(dtype, "tokens"), results, [&] { return generate(decoder, c, scores); });
  }
  return results;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, check_all, time_all); }
