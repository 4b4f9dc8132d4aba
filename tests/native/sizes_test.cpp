// A bundle that was recorded at one size, at that size and at others.
#include "native/sandbox.hpp"
#include "support/isa.hpp"

namespace sinter::test {
namespace {

class OtherSizes : public Sandbox {
 protected:
  void SetUp() override {
    if (!jit_available() || !*COMMAND) GTEST_SKIP() << "needs the JIT and the command";
  }

  Outcome models(const std::string& settings, const std::string& arguments) const {
    return shell(format("env SINTER_BACKEND=precompiled {} '{}' {}", settings, MODELS, arguments));
  }

  void bundle(const std::string& model, const std::string& sizes, const char* options = "") {
    model_ = model;
    ASSERT_EQ(models("SINTER_RECORD=app.kernels", model + " " + sizes).status, 0);
    ASSERT_THAT(sinter(format("bundle app.kernels -o app.bundle {}", options)), Ends(0, "wrote"));
  }

  Outcome run(const std::string& sizes, const std::string& settings = "") const {
    return models("SINTER_BUNDLE=app.bundle " + settings, model_ + " " + sizes);
  }

  void expect_no_miss(const std::string& sizes) const {
    const Outcome outcome = run(sizes);
    EXPECT_EQ(outcome["missed"], 0) << outcome.output;
  }

  // In at most one run of twelve.
  void expect_few_misses(const std::string& sizes) const {
    const Outcome outcome = run(sizes);
    EXPECT_LE(12 * outcome["missed"], outcome["runs"]) << outcome.output;
  }

 private:
  std::string model_;
};

TEST_F(OtherSizes, OfAnImageNeedNotBeEvenOrSquare) {
  bundle("image", "224 224");
  expect_no_miss("223,225,299,480 223,225,299,640");
  expect_few_misses("17,32,75,96,223,224,225,299,480,721 19,28,64,101,224,227,333,640,1080");
}

TEST_F(OtherSizes, OfABatchOfOneAreServed) {
  bundle("classifier", "1 1000");
  expect_no_miss("2,3,4,8,32,100 1000");
  expect_few_misses("1,2,3,4,5,7,8,13,16,32,50,128,600 2,3,5,10,21,80,100,365,768,1000,5000");
}

TEST_F(OtherSizes, OfAPromptAreServed) {
  bundle("attention", "1 12");
  expect_no_miss("1 2,3,4,5,6,7,8,9,16,33,100");
  expect_few_misses("1,2,3,8 1,2,3,4,5,6,7,8,9,11,13,16,20,31,40,64,77,130,200");
}

TEST_F(OtherSizes, OfReductionsAreServed) {
  bundle("statistics", "64 100");
  expect_few_misses("1,2,3,6,10,30,64,150,700,3000 1,2,3,7,12,20,50,100,300,1500");
}

TEST_F(OtherSizes, OfTransformsAndSystemsAreServed) {
  bundle("procedures", "100 400");
  expect_no_miss("100 400");
  expect_few_misses("20,64,100,333,5000,30000 64,100,400,512,1009");
}

TEST_F(OtherSizes, DoNotChangeTheFormOfAnOp) {
  bundle("searches", "8 20");
  expect_no_miss("8,16 20,70000");
}

TEST_F(OtherSizes, ThatMissAreToldByOpsShapesAndTheSizeThatDecided) {
  bundle("statistics", "64 100", "--recorded-sizes");
  expect_no_miss("64 100");
  const char* reason =
      "sum on Float32 [64, 3], giving Float32 [64, 1]: the size that decided is 3 in dimension 1 "
      "of [64, 3] (recorded as 100)";
  EXPECT_THAT(run("64 3"), Ends(0, reason));
  EXPECT_THAT(run("64 3", "SINTER_LOG=1"),
              Ends(0, format("bundle miss for {}: {}", isa_name(hardware_isa()), reason)));
}

using RecordedSizes = OtherSizes;

TEST_F(RecordedSizes, OfConvolutionsAndPoolingAreServed) {
  bundle("convolutional", "32 48", "--recorded-sizes");
  EXPECT_EQ(models("", "convolutional 32 48")["missed"], 1);
  expect_no_miss("32 48");
}

TEST_F(RecordedSizes, OfProductsAndAttentionAreServed) {
  bundle("products", "12 16", "--recorded-sizes");
  EXPECT_EQ(models("", "products 12 16")["missed"], 1);
  expect_no_miss("12 16");
}

}  // namespace
}  // namespace sinter::test
