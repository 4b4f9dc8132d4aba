// The work around an object detector: letterboxing a camera's frame, and suppressing the boxes
// that repeat a better one. The frame is borrowed, with its padded rows, and never copied.
//
// In place of a network, a sliding window looks for squares of pure red, green or blue.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sinter/sinter.hpp>
#include <vector>

#include "check.hpp"

using namespace sinter;

namespace {

constexpr int64_t kInputSize = 320;  // the detector takes a square of this side
constexpr int64_t kWindow = 24;      // and finds objects of this side in it

// What a camera driver hands out: blue, green and red bytes, in rows of `pitch` bytes.
struct Frame {
  static constexpr int64_t width = 1280, height = 720, pitch = 3 * width + 64;
  std::vector<uint8_t> bytes = std::vector<uint8_t>(height * pitch, 40);

  void draw_square(int64_t left, int64_t top, int64_t side, int64_t channel) {
    for (int64_t y = top; y < top + side; ++y)
      for (int64_t x = left; x < left + side; ++x) bytes[y * pitch + 3 * x + channel] = 255;
  }
};

// Bilinear resampling of one dimension of a [height, width, channels] image.
Tensor resize(const Tensor& image, int64_t dim, int64_t size) {
  const int64_t old_size = image.size(dim);
  const double step = static_cast<double>(old_size) / static_cast<double>(size);
  const Tensor place = clamp((arange(size) + 0.5) * step - 0.5, 0, old_size - 1);
  const Tensor before = place.to(DType::Int64), after = clamp_max(before + 1, old_size - 1);
  const Tensor weight = frac(place).view(dim == 0 ? IntList{size, 1, 1} : IntList{size, 1});
  return lerp(index_select(image, dim, before), index_select(image, dim, after), weight);
}

struct Letterbox {
  Tensor image;  // [red green blue, kInputSize, kInputSize], from 0 to 1
  double scale;
  int64_t left, top;

  Tensor boxes_in_frame(const Tensor& boxes) const {
    return (boxes - tensor({left, top, left, top})) / scale;
  }
};

// Fits the pixels into the detector's square, keeping their proportions, with grey around them.
Letterbox letterbox(const Tensor& bgr) {
  const double scale = kInputSize / static_cast<double>(std::max(bgr.size(0), bgr.size(1)));
  const int64_t height = std::lround(scale * static_cast<double>(bgr.size(0)));
  const int64_t width = std::lround(scale * static_cast<double>(bgr.size(1)));
  const int64_t left = (kInputSize - width) / 2, top = (kInputSize - height) / 2;

  const Tensor small = resize(resize(bgr / 255, 0, height), 1, width);
  const Tensor planes = flip(small, 2).permute({2, 0, 1});
  const IntList margins = {left, kInputSize - width - left, top, kInputSize - height - top};
  return {pad(planes, margins, 114 / 255.0).eval(), scale, left, top};
}

struct Detections {
  Tensor boxes;  // [n, 4]: left, top, right, bottom
  Tensor scores, classes;

  Detections only(const Tensor& which) const {
    return {boxes.index({which}), scores.index({which}), classes.index({which})};
  }
};

Tensor window_means(const Tensor& planes, int64_t dim) {
  return mean(planes.unfold(dim, kWindow, 1), -1).eval();
}

// Every window that is mostly one colour, so each object is found many times over.
Detections detect(const Tensor& image) {
  const Tensor purity = 2 * image - sum(image, 0) + amin(image, 0);
  const auto [scores, classes] = max(window_means(window_means(purity, 1), 2), 0);
  const Tensor found = scores > 0.6;
  const Tensor corners = flip(nonzero(found), 1).to(DType::Float32);
  return {cat({corners, corners + kWindow}, 1), scores.index({found}), classes.index({found})};
}

// Intersection over union of [n, 4] and [m, 4] boxes, as [n, m].
Tensor overlaps(const Tensor& a, const Tensor& b) {
  const auto low = [](const Tensor& boxes) { return boxes.slice(-1, 0, 2); };
  const auto high = [](const Tensor& boxes) { return boxes.slice(-1, 2, 4); };
  const auto area = [&](const Tensor& boxes) { return prod(high(boxes) - low(boxes), -1); };
  const Tensor rows = a.unsqueeze(1);
  const Tensor both = prod(relu(minimum(high(rows), high(b)) - maximum(low(rows), low(b))), -1);
  return both / (area(rows) + area(b) - both);
}

// Goes from the best box to the worst, and drops those of its class that it overlaps.
Detections suppress(const Detections& candidates, double most_overlap) {
  const Detections ranked = candidates.only(argsort(candidates.scores, 0, /*descending=*/true));
  const Tensor repeats = triu((overlaps(ranked.boxes, ranked.boxes) > most_overlap) &
                                  (ranked.classes.unsqueeze(1) == ranked.classes),
                              1)
                             .eval();
  const Tensor kept = ones_like(ranked.scores, DType::Bool);
  for (int64_t i = 0; i < kept.numel(); ++i)
    if (kept[i].item<bool>()) kept &= ~repeats[i];
  return ranked.only(kept);
}

}  // namespace

int main() {
  return example::run([] {
    Frame frame;
    frame.draw_square(100, 80, 96, 2);
    frame.draw_square(602, 301, 96, 1);
    frame.draw_square(1030, 555, 96, 0);
    const Tensor truth =
        tensor({{100, 80, 196, 176}, {602, 301, 698, 397}, {1030, 555, 1126, 651}});

    const Tensor pixels = from_blob(frame.bytes.data(), {Frame::height, Frame::width, 3},
                                    {Frame::pitch, 3, 1}, DType::UInt8);
    // The driver leaves the frame alone while we hold it. Saying so lets ops on it stay lazy, and
    // so fuse across statements.
    const StableScope held(pixels);
    const Letterbox input = letterbox(pixels);

    const Detections candidates = detect(input.image);
    const Detections objects = suppress(candidates, 0.3);
    const Tensor boxes = input.boxes_in_frame(objects.boxes);

    std::printf("%d candidates, %d objects\n", static_cast<int>(candidates.scores.numel()),
                static_cast<int>(objects.scores.numel()));
    constexpr const char* kColours[] = {"red", "green", "blue"};
    for (int64_t i = 0; i < boxes.size(0); ++i)
      std::printf("%-5s at (%.0f, %.0f), score %.2f\n", kColours[objects.classes[i].item<int>()],
                  boxes[i][0].item<float>(), boxes[i][1].item<float>(),
                  objects.scores[i].item<float>());

    example::check(boxes.size(0) == 3, "each square was found once");
    const auto [overlap, match] = max(overlaps(truth, boxes), 1);
    example::check(all(overlap > 0.9).item<bool>(), "the boxes lie on the squares");
    example::check(equal(objects.classes.index({match}), arange(3)), "the colours are right");
  });
}
