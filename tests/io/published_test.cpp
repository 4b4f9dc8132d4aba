// Archives and checkpoints as other people's tools leave them.
#include <sys/stat.h>

#include <future>

#include "io/files.hpp"

namespace sinter::test {
namespace {

using testing::FieldsAre;
using testing::IsEmpty;
using testing::Not;

auto listed(const char* name, std::optional<DType> dtype, const std::vector<int64_t>& sizes) {
  return FieldsAre(name, dtype, sizes);
}

template <class Work>
std::string warnings_of(Work work) {
  testing::internal::CaptureStderr();
  work();
  return testing::internal::GetCapturedStderr();
}

const fs::path kMixed = kFixtures / "mixed.npz";

TEST_F(Files, AnArchivesNumbersLoadAndOneWarningNamesTheRest) {
  const std::string warnings = warnings_of([] {
    expect_same(load_npz(kMixed), {{"data", tensor({1.5, 2.5}, DType::Float64)},
                                   {"shape", tensor({2, 3}, DType::Int64)}});
  });
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 1);
  EXPECT_THAT(warnings, AllOf(HasSubstr(kMixed.string()),
                              HasSubstr("'README.txt', '__MACOSX/._data', 'days', 'format', "
                                        "'labels', 'objects', 'table'")));
}

TEST_F(Files, AMemberThatIsAskedForMustBeNumbers) {
  EXPECT_THAT(warnings_of([] { EXPECT_EQ(load_npz(kMixed, {"data"}).size(), 1); }), IsEmpty());
  EXPECT_ERROR(load_npz(kMixed, {"labels"}), IoError, "member 'labels.npy': it holds strings");
  EXPECT_ERROR(load_npz(kMixed, {"README.txt"}), IoError, "not in .npy format");
}

TEST_F(Files, DamageIsNotMistakenForText) {
  for (const char* part : {"NUMPY", "<i4"}) {
    std::string bytes = contents(kFixtures / "stored.npz");
    bytes[bytes.find(part) + 1] = 'S';
    EXPECT_THAT([&] { load_npz(file_with(bytes)); }, refuses("it is damaged"));
  }
}

TEST_F(Files, AZipArchiveWithNoArraysIsRefused) {
  EXPECT_ERROR(load_npz(kFixtures / "no_arrays.zip"), IoError, "no .npy arrays; it has 'data.pkl'");
}

TEST_F(Files, ListingAnArchiveReadsNoElements) {
  reset_stats();
  const auto none = std::nullopt;
  EXPECT_THAT(list_npz(kMixed),
              ElementsAre(listed("README.txt", none, {}), listed("__MACOSX/._data", none, {}),
                          listed("data", DType::Float64, {2}), listed("days", none, {1}),
                          listed("format", none, {}), listed("labels", none, {3}),
                          listed("objects", none, {1}), listed("shape", DType::Int64, {2}),
                          listed("table", none, {4, 1})));
  EXPECT_EQ(stats().buffers_allocated, 0);

  save_npz(path, {{"x", zeros({100'000})}});
  std::string bytes = contents(path);
  bytes[300'000] = 1;
  EXPECT_THAT(list_npz(file_with(bytes)), ElementsAre(listed("x", DType::Float32, {100'000})));
  EXPECT_THAT([&] { load_npz(path); }, refuses("it is damaged"));
}

TEST_F(Files, ListingSafetensorsGivesTheDtypesThatTheyLoadAs) {
  file_with(safetensors(R"({"c":{"dtype":"F4","shape":[2],"data_offsets":[0,1]},
      "b":{"dtype":"F8_E4M3","shape":[1,2],"data_offsets":[1,3]},
      "a":{"dtype":"I16","shape":[],"data_offsets":[3,5]}})",
                        "12345"));
  EXPECT_THAT(list_safetensors(path),
              ElementsAre(listed("a", DType::Int16, {}), listed("b", DType::BFloat16, {1, 2}),
                          listed("c", std::nullopt, {2})));
}

TEST_F(Files, AMissingNameSaysWhichThereAre) {
  EXPECT_ERROR(load_npz(kFixtures / "stored.npz", {"r"}), IoError, "named 'r'; it has 'p', 'q'");
  save_safetensors(path, {});
  EXPECT_THAT([&] { load_safetensors(path, {"w"}); }, refuses("it has none"));
  TensorMap many;
  for (int i = 100; i < 400; ++i) many["layer" + std::to_string(i)] = ones({1});
  save_safetensors(path, many);
  for (const auto& [wrong, near] :
       {std::pair("a", "'layer100'"), {"layer350x", "'layer350'"}, {"z", "'layer399'"}}) {
    const std::vector<std::string> names{wrong};
    EXPECT_THAT([&] { load_safetensors(path, names); },
                AllOf(refuses(near), refuses("260 more that list_safetensors names")));
  }
}

// The fixture has every byte in each format, and what PyTorch converts it to.
TEST_F(Files, EightBitFloatsLoadExactlyAsBFloat16) {
  for (const Loading loading : {Loading::Read, Loading::Map}) {
    TensorMap tensors = load_safetensors(kFixtures / "float8.safetensors", loading);
    tensors["npy"] = load_npy(kFixtures / "float8_e5m2.npy", loading);
    tensors["npy wanted"] = tensors.at("F8_E5M2 wanted");
    for (const std::string name :
         {"F8_E4M3", "F8_E5M2", "F8_E4M3FNUZ", "F8_E5M2FNUZ", "F8_E8M0", "npy"}) {
      const Tensor got = tensors.at(name), wanted = tensors.at(name + " wanted");
      ASSERT_EQ(got.dtype(), DType::BFloat16);
      ASSERT_THAT(got.sizes(), ElementsAre(16, 16));
      const Tensor same_bits =
          got.to(DType::Float32).view(DType::Int32) == wanted.view(DType::Int32);
      EXPECT_TRUE(all(where(isnan(wanted), isnan(got), same_bits)).item<bool>()) << name;
    }
  }
}

TEST_F(Files, NpzPassesThroughAPipeWithTheBytesOfAFile) {
  const TensorMap tensors = {{"a", arange(100'000)}, {"b", empty({0})}, {"c", ones({3})}};
  const fs::path pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const Compression compression : {Compression::Stored, Compression::Deflated}) {
    std::future<std::string> received = std::async(std::launch::async, contents, pipe);
    save_npz(pipe, tensors, compression);
    save_npz(path, tensors, compression);
    EXPECT_TRUE(received.get() == contents(path));
    save_npz("/dev/null", tensors, compression);
  }
}

class Checkpoints : public Files {
 protected:
  void SetUp() override {
    Files::SetUp();
    path = folder / "model.safetensors.index.json";
    save_safetensors(folder / "one.safetensors", {{"a", tensors.at("a")}, {"c", tensors.at("c")}});
    save_safetensors(folder / "twö.safetensors", {{"b", tensors.at("b")}});
    file_with(kIndex);
  }

  const fs::path& with_map(const std::string& entries) {
    return file_with(R"({"weight_map": {)" + entries + "}}");
  }

  static constexpr const char* kIndex = R"({
    "metadata": {"total_size": 44, "format": "pt", "later": {"x": [1]}},
    "weight_map": {"a": "one.safetensors", "b": "twö.safetensors", "c": "./one.safetensors"}})";
  const TensorMap tensors = {{"a", ones({2, 2})}, {"b", arange(3)}, {"c", tensor({1.5f})}};
};

TEST_F(Checkpoints, AnIndexStandsForAllItsShards) {
  expect_same(load_safetensors(path), tensors);
  reset_stats();
  const TensorMap mapped = load_safetensors(path, Loading::Map);
  EXPECT_THAT(list_safetensors(path),
              ElementsAre(listed("a", DType::Float32, {2, 2}), listed("b", DType::Int64, {3}),
                          listed("c", DType::Float32, {1})));
  EXPECT_EQ(stats().buffers_allocated, 0);
  expect_same(mapped, tensors);
  EXPECT_EQ(load_safetensors_metadata(path), (Metadata{{"format", "pt"}, {"total_size", "44"}}));
}

TEST_F(Checkpoints, OnlyTheShardsOfNamedTensorsAreOpened) {
  fs::remove(folder / "twö.safetensors");
  expect_same(load_safetensors(path, {"c"}), {{"c", tensors.at("c")}});
  EXPECT_THAT([&] { load_safetensors(path, {"d"}); }, refuses("it has 'a', 'b', 'c'"));
  reset_stats();
  EXPECT_THAT([&] { load_safetensors(path); },
              AllOf(refuses("shard 'tw"), refuses("No such file")));
  EXPECT_EQ(stats().buffers_allocated, 0);
}

TEST_F(Checkpoints, ShardsAreFoundBesideTheIndexAsItWasNamed) {
  // As in a download cache: links, to files that have other names.
  fs::create_directory(folder / "blobs");
  for (const std::string name : {"model.safetensors.index.json", "one.safetensors"}) {
    fs::rename(folder / name, folder / "blobs" / name.substr(0, 3));
    fs::create_symlink("blobs/" + name.substr(0, 3), folder / name);
  }
  expect_same(load_safetensors(path), tensors);

  const fs::path before = fs::current_path();
  fs::current_path(folder);
  expect_same(load_safetensors(path.filename()), tensors);
  fs::current_path(before);
}

TEST_F(Checkpoints, AShardInAnotherFolderIsRefused) {
  const std::string around = "../" + folder.filename().string() + "/one.safetensors";
  for (const std::string& shard :
       {(folder / "one.safetensors").string(), around, "x/../one.safetensors"s,
        "..\\\\one.safetensors"s, ".."s, ""s, "one.safetensors\\u0000"s}) {
    with_map(R"("a": ")" + shard + '"');
    EXPECT_THAT([&] { load_safetensors(path); }, refuses("the index's own folder")) << shard;
    EXPECT_THAT([&] { list_safetensors(path); }, refuses("the index's own folder")) << shard;
  }
}

TEST_F(Checkpoints, ABadIndexNamesTheFileAndTheCause) {
  const std::pair<const char*, const char*> maps[] = {
      {R"("b": "one.safetensors")", "shard 'one.safetensors': it has no tensor named 'b'"},
      {R"("a": "one.safetensors", "a": "x")", "puts 'a' in two shards"},
      {R"("a": 1)", "no file's name for 'a'"},
      {R"("a": {})", "no file's name for 'a'"},
      {R"("a": "model.safetensors.index.json")", "not in safetensors format"},
      {R"("a")", "not valid JSON"}};
  for (const auto& bad : maps)
    EXPECT_THAT([&] { load_safetensors(with_map(bad.first)); }, refuses(bad.second));
  for (const char* other : {"{}", R"({"model_type": "small"})", R"({"weight_map": ["a"]})", "[]"})
    EXPECT_THAT([&] { load_safetensors(file_with(other)); }, refuses("no 'weight_map'"));
}

TEST_F(Checkpoints, ATensorThatTheIndexLacksIsNamedInAWarning) {
  with_map(R"("a": "one.safetensors")");
  EXPECT_THAT(warnings_of([&] { EXPECT_THAT(load_safetensors(path), ElementsAre(Key("a"))); }),
              AllOf(HasSubstr("does not name: 'c'"), Not(HasSubstr("'b'"))));
}

TEST_F(Checkpoints, AnIndexMayBeSavedByAWindowsEditor) {
  expect_same(load_safetensors(file_with("\xef\xbb\xbf"s + kIndex + "\r\n")), tensors);
  EXPECT_THAT([&] { load_safetensors(file_with("\xff\xfe{\0}\0\r\0\n\0"s)); }, refuses("in UTF-8"));
}

TEST_F(Checkpoints, SafetensorsMayHaveTheNameOfAnIndex) {
  save_safetensors(path, tensors);
  expect_same(load_safetensors(path), tensors);
}

}  // namespace
}  // namespace sinter::test
