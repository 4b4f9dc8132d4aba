#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <locale>
#include <sstream>
#include <thread>

#include "io/files.hpp"

namespace sinter::test {
namespace {

// Each tensor of these fixtures is named for its dtype, and all hold the same numbers.
void expect_named_dtypes(const TensorMap& tensors, size_t count) {
  EXPECT_EQ(tensors.size(), count);
  for (const auto& [name, t] : tensors) {
    EXPECT_EQ(dtype_name(t.dtype()), name);
    EXPECT_TRUE(equal(t, tensor({{0, 1, 2}, {3, 4, 100}}).to(t.dtype()))) << name;
  }
}

TEST_F(Files, NpyLoadsVersionsOneToThree) {
  for (const char* name : {"version1.npy", "version2.npy", "version3.npy"})
    EXPECT_TRUE(equal(load_npy(kFixtures / name), tensor({{1, 2, 3}, {4, 5, 6}}))) << name;
}

TEST_F(Files, FortranOrderBecomesColumnMajorStrides) {
  const Tensor t = load_npy(kFixtures / "fortran.npy");
  EXPECT_THAT(t.sizes(), ElementsAre(3, 2));
  EXPECT_THAT(t.strides(), ElementsAre(1, 3));
  EXPECT_THAT(t.to_vector<int>(), ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(Files, BigEndianElementsAreSwapped) {
  file_with(npy_of("'>f4'", "(2,)", "\x3f\xc0\0\0\xc0\0\0\0"s));
  for (const Loading loading : {Loading::Read, Loading::Map})
    EXPECT_THAT(load_npy(path, loading).to_vector<float>(), ElementsAre(1.5f, -2.0f));
  expect_named_dtypes(load_npz(kFixtures / "big_endian.npz"), 14);
}

TEST_F(Files, ShapesMayBeEmptyOrPast32Bits) {
  const Tensor scalar = load_npy(kFixtures / "scalar.npy");
  EXPECT_EQ(scalar.dim(), 0);
  EXPECT_EQ(scalar.item<double>(), 2.5);
  EXPECT_THAT(load_npy(kFixtures / "wide_empty.npy").sizes(), ElementsAre(0, 3'000'000'000));
}

TEST_F(Files, SavedNpyHasNumPysBytes) {
  for (const char* name :
       {"version1.npy", "fortran.npy", "scalar.npy", "wide_empty.npy", "bfloat16.npy"}) {
    save_npy(path, load_npy(kFixtures / name));
    EXPECT_EQ(contents(path), contents(kFixtures / name)) << name;
  }
}

TEST_F(Files, OtherWritersSpellingsOfTheHeaderLoad) {
  for (const char* dict : {
           R"({"shape":(2,),"fortran_order":False,"descr":"<i2"})",
           "{ u'descr' : u'=i2' ,\n\t'fortran_order' : True , 'shape' : ( 2L , ) , }  \n",
           "{'descr': 'i2', 'fortran_order': false, 'shape': [2]}",
           "{'descr': 'int16', 'fortran_order': 0, 'shape': (2)}",
           "{'descr': '<h', 'fortran_order': False, 'shape': (2,)}",
       }) {
    for (const Loading loading : {Loading::Read, Loading::Map}) {
      const Tensor t = load_npy(file_with(npy(dict, "\1\0\2\0"s)), loading);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(t.data<int16_t>()) % 2, 0);
      EXPECT_THAT(t.to_vector<int>(), ElementsAre(1, 2)) << dict;
    }
  }
}

TEST_F(Files, AnyNonzeroByteIsTrue) {
  file_with(npy_of("'|b1'", "(3,)", "\0\2\xff"s));
  EXPECT_EQ(load_npy(path, Loading::Map).sum().item<int>(), 2);
}

TEST_F(Files, BadNpyNamesTheFileAndTheCause) {
  std::string many_dimensions = "(";
  for (int d = 0; d < 65; ++d) many_dimensions += "1,";
  const std::pair<std::string, const char*> cases[] = {
      {"", "cut short"},
      {"P6 640 480 255", "not in .npy format"},
      {contents(kFixtures / "stored.npz"), "try load_npz"},
      {"\x93NUMPY\4\0\0\0"s, "version 4.0"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "claims 4294967295 bytes"},
      {npy_of("'|O'", "(1,)", "12345678"), "Python objects"},
      {npy_of("'<U2'", "(1,)", "12345678"), "strings"},
      {npy_of("[('x', '<f4')]", "(1,)", "1234"), "records"},
      {npy_of("'|V2'", "(1,)", "12"), "raw bytes"},
      {npy_of("'<M8[s]'", "(1,)", "12345678"), "dates"},
      {npy_of("'<f16'", "(0,)", ""), "'<f16'"},
      {npy_of("''", "(0,)", ""), "unsupported type"},
      {npy_of("'<f4'", "(1000000000000,)", "1234"), "should have 4000000000000 bytes"},
      {npy_of("'<f4'", "(4294967296, 4294967296)", ""), "its shape"},
      {npy_of("'<f4'", "(-1,)", ""), "expected a size"},
      {npy_of("'<f4'", "(99999999999999999999,)", ""), "expected a size"},
      {npy_of("'<f4'", many_dimensions + ")", "1234"), "more than 64 dimensions"},
      {npy("{'descr': '<f4', 'shape': ()}"), "lacks 'fortran_order'"},
      {npy("{'shape': (), 'shape': ()}"), "'shape' twice"},
      {npy("{'descr"), "closing quote"},
  };
  reset_stats();
  for (const auto& bad : cases)
    EXPECT_THAT([&] { load_npy(file_with(bad.first)); }, refuses(bad.second));
  EXPECT_EQ(stats().buffers_allocated, 0);
}

TEST_F(Files, EveryCutOfEveryFormatIsAnError) {
  const auto each_cut = [&](const char* name, auto load) {
    const std::string whole = contents(kFixtures / name);
    for (size_t size = 0; size < whole.size(); size += 3)
      EXPECT_THAT([&] { load(file_with(whole.substr(0, size))); }, refuses("cut short"));
  };
  each_cut("version2.npy", [](const Path& cut) { load_npy(cut, Loading::Map); });
  each_cut("deflated.npz", [](const Path& cut) { load_npz(cut); });
  each_cut("dtypes.safetensors", [](const Path& cut) { load_safetensors(cut); });
}

TEST_F(Files, APathThatLeadsNowhereIsAnError) {
  EXPECT_THAT([&] { load_npy(path); }, refuses("No such file"));
  EXPECT_THAT([&] { save_npy(path / "inner", ones({1})); }, refuses("No such file"));
  EXPECT_ERROR(load_safetensors(folder), IoError, "directory");
  EXPECT_ERROR(save_npy(folder, ones({1})), IoError, "directory");
  EXPECT_ERROR(save_npy("", ones({1})), IoError, "the path is empty");
  EXPECT_ERROR(save_npy(path.string() + "\0x"s, ones({1})), IoError, "zero byte");
  EXPECT_ERROR(save_npz(path, {{"x", Tensor()}}), ValueError, "'x' is not defined");
  EXPECT_EQ(files_in_folder(), 0);
}

TEST_F(Files, APathIsAnyStringOrDirectoryEntry) {
  save_npy(path.c_str(), tensor({7}));
  EXPECT_EQ(load_npy(path.string()).item<int>(), 7);
  EXPECT_EQ(load_npy(std::string_view(path.native())).item<int>(), 7);
  EXPECT_EQ(load_npy(*fs::directory_iterator(folder)).item<int>(), 7);
}

TEST_F(Files, NumPysArchivesLoadWholeOrByName) {
  for (const char* name : {"stored.npz", "deflated.npz"}) {
    // NumPy puts even these small sizes in a zip64 field.
    ASSERT_EQ(contents(kFixtures / name).substr(18, 8), std::string(8, '\xff'));
    expect_same(load_npz(kFixtures / name), {{"p", tensor({1, 2})}, {"q", tensor({3.5})}});
    expect_same(load_npz(kFixtures / name, {"q"}), {{"q", tensor({3.5})}});
    EXPECT_ERROR(load_npz(kFixtures / name, {"q", "r"}), IoError, "no tensor named 'r'");
  }
  expect_named_dtypes(load_npz(kFixtures / "dtypes.npz"), 15);
}

// It writes 4 GiB, so it runs only on request.
TEST_F(Files, DISABLED_AnArchiveMayPassFourGiB) {
  const Tensor large = arange((int64_t{1} << 32) + 5).to(DType::UInt8);
  save_npz(path, {{"p", large}, {"q", tensor({3.5})}});
  const TensorMap loaded = load_npz(path);
  EXPECT_TRUE(equal(loaded.at("p"), large));
  EXPECT_EQ(loaded.at("q").item<double>(), 3.5);
}

TEST_F(Files, ADamagedMemberFailsItsChecksum) {
  std::string bytes = contents(kFixtures / "stored.npz");
  bytes[bytes.find("\x93NUMPY") + 128] ^= 1;
  EXPECT_THAT([&] { load_npz(file_with(bytes)); }, refuses("member 'p.npy': it is damaged"));
  EXPECT_THAT(load_npz(path, {"q"}), ElementsAre(Key("q")));
}

TEST_F(Files, AMemberThatClaimsTooMuchIsRefusedBeforeAllocating) {
  std::string bytes = contents(kFixtures / "deflated.npz");
  bytes.replace(bytes.find("PK\1\2") + 24, 4, little_endian(4'000'000'000, 4));
  EXPECT_THAT([&] { load_npz(file_with(bytes)); }, refuses("claims 4000000000 bytes"));
}

TEST_F(Files, NpzKeepsEveryDtypeAndLayout) {
  TensorMap tensors = load_npz(kFixtures / "dtypes.npz");
  const Tensor grid = arange(6000).view({60, 100}) % 7;
  tensors.insert({{"columns", grid.t()},
                  {"layer/stepped é", grid.slice(1, 1, 90, 4)},
                  {"empty", empty({2, 0})},
                  {"", scalar_tensor(1)}});
  save_npz(path, tensors);
  expect_same(load_npz(path), tensors);
  const auto stored_size = fs::file_size(path);
  save_npz(path, tensors, Compression::Deflated);
  expect_same(load_npz(path), tensors);
  EXPECT_LT(fs::file_size(path), stored_size / 4);

  save_npz(path, {});
  expect_same(load_npz(path), {});
}

TEST_F(Files, SafetensorsOfThePythonPackageLoad) {
  const fs::path fixture = kFixtures / "dtypes.safetensors";
  expect_named_dtypes(load_safetensors(fixture), 14);
  expect_named_dtypes(load_safetensors(fixture, Loading::Map), 14);
  expect_named_dtypes(load_safetensors(fixture, {"Int8", "Float64"}), 2);
  EXPECT_EQ(load_safetensors_metadata(fixture), (Metadata{{"format", "pt"}}));
}

TEST_F(Files, SafetensorsKeepValuesNamesAndMetadata) {
  TensorMap tensors = load_safetensors(kFixtures / "dtypes.safetensors");
  tensors.insert({{"a \"quoted\"\nname", tensor({{1.0f, 2.0f}, {3.0f, 4.0f}}).t() * 2},
                  {"empty", empty({0, 3})},
                  {"scalar", scalar_tensor(true, DType::Bool)}});
  const Metadata metadata = {{"shape", "é"}};
  save_safetensors(path, tensors, metadata);
  expect_same(load_safetensors(path), tensors);
  EXPECT_EQ(load_safetensors_metadata(path), metadata);

  EXPECT_ERROR(save_safetensors(path, {{"z", zeros({1}, DType::Complex128)}}), TypeError,
               "use save_npz");
  EXPECT_THAT([&] { save_safetensors(path, {{"__metadata__", ones({1})}}); }, refuses("reserves"));
  EXPECT_THAT([&] { save_safetensors(path, {{"\xff", ones({1})}}); }, refuses("UTF-8"));
  expect_same(load_safetensors(path), tensors);
}

TEST_F(Files, BadSafetensorsNameTheFileAndTheCause) {
  const auto entry = [](const char* name, const char* shape, const char* offsets) {
    return "\""s + name + R"(":{"dtype":"U8","shape":)" + shape + R"(,"data_offsets":)" + offsets +
           "}";
  };
  const std::string a = entry("a", "[2]", "[0,2]");
  const std::pair<std::string, const char*> cases[] = {
      {"not a tensor file", "not in safetensors format"},
      {safetensors("{"), "not valid JSON"},
      {safetensors("[]"), "a list, not an object"},
      {safetensors(R"({"a":1})"), "a number for 'a'"},
      {safetensors(R"({"a":{"dtype":"U8"}})"), "lacks 'shape' of 'a'"},
      {safetensors(R"({"__metadata__":{"k":1}})"), "a number in 'k'"},
      {safetensors("{" + a + "," + a + "}", "12"), "'a' twice"},
      {safetensors("{" + a + "}", "123"), "1 bytes follow"},
      {safetensors("{" + a + "," + entry("b", "[2]", "[1,3]") + "}", "123"), "starts at byte 1"},
      {safetensors("{" + entry("a", "[3]", "[0,2]") + "}", "12"), "offsets span 2"},
      {safetensors("{" + entry("a", "[0]", "[2,0]") + "}"), "not a start and an end"},
      {safetensors("{" + entry("a", "[-1]", "[0,0]") + "}"), "negative"},
      {safetensors("{" + entry("a", "[[1]]", "[0,1]") + "}", "1"), "a list in 'shape'"},
      {safetensors("{" + entry("a", "[4294967296,4294967296]", "[0,0]") + "}"), "its shape"},
      {safetensors("{" + entry("a", "[9000000000]", "[0,9000000000]") + "}"), "cut short"},
  };
  reset_stats();
  for (const auto& bad : cases)
    EXPECT_THAT([&] { load_safetensors(file_with(bad.first)); }, refuses(bad.second));
  EXPECT_EQ(stats().buffers_allocated, 0);
}

TEST_F(Files, AnUnknownDtypeOrFieldLeavesTheOtherTensorsReadable) {
  file_with(safetensors(R"({"__metadata__":null,
      "a":{"dtype":"F6_E2M3","shape":[1],"data_offsets":[0,1]},
      "b":{"later":{"shape":[[-1.5]]},"dtype":"U8","shape":[],"data_offsets":[1,2]}})",
                        "\1\7"));
  EXPECT_THAT([&] { load_safetensors(path); }, refuses("'F6_E2M3' is not supported"));
  EXPECT_EQ(load_safetensors(path, {"b"}).at("b").item<int>(), 7);
}

TEST_F(Files, AMappedTensorTakesNoBufferAndItsWritesStayPrivate) {
  save_npy(path, arange(5.0));
  reset_stats();
  const Tensor mapped = load_npy(path, Loading::Map);
  EXPECT_EQ(stats().buffers_allocated, 0);
  const Tensor before = mapped * 2;
  EXPECT_FALSE(before.is_evaluated());
  mapped.add_(10);
  EXPECT_THAT(before.to_vector<float>(), ElementsAre(0, 2, 4, 6, 8));
  EXPECT_THAT(load_npy(path).to_vector<float>(), ElementsAre(0, 1, 2, 3, 4));
}

TEST_F(Files, MappedTensorsCanBeSavedOverTheirOwnFile) {
  const TensorMap tensors = {{"a", ones({3}, DType::UInt8)}, {"b", arange(5000)}};
  save_safetensors(path, tensors);
  reset_stats();
  const TensorMap mapped = load_safetensors(path, Loading::Map);
  EXPECT_EQ(stats().buffers_allocated, 0);
  save_safetensors(path, {{"b", mapped.at("b")}});
  expect_same(load_safetensors(path), {{"b", tensors.at("b")}});
  expect_same(mapped, tensors);
}

TEST_F(Files, ASaveThatRunsOutOfRoomKeepsTheOldFile) {
  const TensorMap large = {{"x", rand({100'000}).eval()}};
  file_with("old");
  rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto with_little_room = [&](auto save) {
    return [=] {
      const rlimit small = {1000, usual.rlim_max};
      const std::shared_ptr<void> restore(nullptr, [=](void*) { setrlimit(RLIMIT_FSIZE, &usual); });
      setrlimit(RLIMIT_FSIZE, &small);
      save();
    };
  };
  EXPECT_THAT(with_little_room([&] { save_npy(path, large.at("x")); }), refuses("cannot write"));
  EXPECT_THAT(with_little_room([&] { save_npz(path, large); }), refuses("cannot write"));
  EXPECT_THAT(with_little_room([&] { save_safetensors(path, large); }), refuses("cannot write"));
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(Files, AFaultInTheValueKeepsTheOldFile) {
  file_with("old");
  EXPECT_ERROR(save_npy(path, tensor({1}) % tensor({0})), Error, "zero");
  EXPECT_EQ(contents(path), "old");
}

TEST_F(Files, SavingFollowsLinksAndKeepsPermissions) {
  fs::create_symlink("file", folder / "link");
  save_npy(folder / "link", tensor({1}));
  fs::permissions(path, fs::perms(0640));
  save_npy(folder / "link", tensor({2}));
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(load_npy(path).item<int>(), 2);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_EQ(files_in_folder(), 2);
}

TEST_F(Files, NpyPassesThroughAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const Tensor sent = arange(100'000).eval();
  const std::jthread writer([&] { save_npy(path, sent); });
  EXPECT_TRUE(equal(load_npy(path, Loading::Map), sent));
}

TEST_F(Files, TheLocaleChangesNeitherFilesNorText) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale usual = std::locale::global(std::locale(std::locale(), new Commas));
  save_npy(path, empty({0, 3'000'000'000}));
  const std::string text = (std::ostringstream() << tensor({1234.5f})).str();
  std::locale::global(usual);
  EXPECT_EQ(contents(path), contents(kFixtures / "wide_empty.npy"));
  EXPECT_EQ(text, "tensor([1234.5000])");
}

TEST(Printing, MatchesPyTorch) {
  std::istringstream texts(contents(kFixtures / "printed.txt"));
  for (const auto& [name, t] : load_npz(kFixtures / "printed.npz")) {
    std::string wanted;
    std::getline(texts >> std::ws, wanted, ';');
    EXPECT_EQ(to_string(t), wanted) << name;
  }
  EXPECT_TRUE((texts >> std::ws).eof());
}

SINTER_BACKEND_SUITE(Saving);

TEST_P(Saving, APendingResultTakesOneKernelAndOneBuffer) {
  const std::string path = testing::TempDir() + "sinter-" + std::to_string(getpid()) + ".npy";
  const Tensor x = arange(24).view({2, 4, 3}).to(DType::UInt8).eval();
  reset_stats();
  save_npy(path, (x / 2 - 1).permute({2, 0, 1}));
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 1);
  EXPECT_TRUE(equal(load_npy(path), x.permute({2, 0, 1}) * 0.5 - 1));
  fs::remove(path);
}

}  // namespace
}  // namespace sinter::test
