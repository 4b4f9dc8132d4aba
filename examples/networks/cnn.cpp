// A residual network classifies images. At its large size it has the layers of ResNet-18.
//
// Nothing calls `eval`, and no normalization is folded into its convolution by hand. cnn.py is the
// same model in PyTorch, and modes.hpp has the command line.
#include <optional>
#include <sinter/nn.hpp>

#include "modes.hpp"
#include "weights.hpp"

using namespace sinter;
using example::Weights;

namespace {

struct Config {
  int64_t side, channels, blocks_per_stage, classes;
};
constexpr Config kSmall = {45, 4, 1, 10};
constexpr Config kLarge = {224, 64, 2, 1000};

// A convolution and its batch normalization.
class Filter {
 public:
  Filter(Weights& weights, int64_t inputs, int64_t outputs, int64_t side, int64_t stride)
      : kernel_(weights.filter({outputs, inputs, side, side})),
        means_(weights.uniform(outputs, 0.25)),
        variances_(weights.gains(outputs)),
        gains_(weights.gains(outputs)),
        biases_(weights.uniform(outputs, 0.25)),
        stride_(stride) {}

  Tensor operator()(const Tensor& x) const {
    const Tensor sums = nn::conv2d(x, kernel_, {}, stride_, kernel_.size(2) / 2);
    return nn::batch_norm(sums, means_, variances_, gains_, biases_);
  }

 private:
  Tensor kernel_, means_, variances_, gains_, biases_;
  int64_t stride_;
};

// A block that doubles the channels also halves the sides.
class Block {
 public:
  Block(Weights& weights, int64_t inputs, int64_t outputs)
      : first_(weights, inputs, outputs, 3, outputs / inputs),
        second_(weights, outputs, outputs, 3, 1) {
    if (outputs != inputs) shortcut_.emplace(weights, inputs, outputs, 1, 2);
  }

  Tensor operator()(const Tensor& x) const {
    return relu(second_(relu(first_(x))) + (shortcut_ ? (*shortcut_)(x) : x));
  }

 private:
  Filter first_, second_;
  std::optional<Filter> shortcut_;
};

class Network {
 public:
  explicit Network(const Config& c, Weights weights = {})
      : stem_(weights, 3, c.channels, 7, 2),
        head_(weights.filter({c.classes, 8 * c.channels})),
        biases_(weights.uniform(c.classes, 0.25)) {
    int64_t channels = c.channels;
    for (const int64_t factor : {1, 2, 4, 8})
      for (int64_t i = 0; i < c.blocks_per_stage; ++i)
        blocks_.emplace_back(weights, std::exchange(channels, factor * c.channels),
                             factor * c.channels);
  }

  // The scores of the classes, for images of sizes [batch, 3, height, width].
  Tensor operator()(const Tensor& images) const {
    Tensor x = nn::max_pool2d(relu(stem_(images)), 3, 2, 1);
    for (const Block& block : blocks_) x = block(x);
    return nn::linear(nn::adaptive_avg_pool2d(x, 1).flatten(1), head_, biases_);
  }

 private:
  Filter stem_;
  Tensor head_, biases_;
  std::vector<Block> blocks_;
};

const struct Batch {
  const char* name;
  int64_t count;
  MemoryFormat format;

  Tensor images(const Config& c) const {
    return Weights().uniform({count, 3, c.side, c.side}, 2).contiguous(format);
  }
} kBatches[] = {{"cnn, 1 image", 1, MemoryFormat::Contiguous},
                {"cnn, 1 image, channels last", 1, MemoryFormat::ChannelsLast},
                {"cnn, 8 images, channels last", 8, MemoryFormat::ChannelsLast}};

void check_all(const example::Named& expected) {
  const Network network(kSmall);
  for (const Batch& batch : kBatches)
    example::check_close(batch.name, network(batch.images(kSmall)), expected, 2e-5F);
}

example::Named time_all(bool large) {
  const Config& c = large ? kLarge : kSmall;
  const Network network(c);
  example::Named results;
  for (const Batch& batch : kBatches) {
    const Tensor images = batch.images(c);
    example::time(batch.name, results, [&] { return network(images); });
  }
  return results;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, check_all, time_all); }
