// Plays recorded PyTorch programs, and compares dtypes, sizes, strides, aliasing, values and
// errors.
//
// Metadata is checked as each step returns; no element is read until the last step is done.
#include <unistd.h>
#include <zlib.h>

#include <csignal>
#include <cstdio>
#include <memory>

#include "steps.hpp"

namespace conformance {
namespace {

struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void expect_same(const std::string& what, const Json& got, const Json& want) {
  if (got != want) throw Mismatch(what + " is " + got.dump() + ", expected " + want.dump());
}

template <class List>
Ints to_ints(const List& list) {
  return Ints(list.begin(), list.end());
}

Tensor make_input(const Json& j) {
  const TypeInfo& type = type_named(j.at("dtype"));
  const Json& data = j.at("data");
  Tensor storage = sinter::empty(Ints{std::ssize(data)}, type.dtype);
  storage.write<void>([&](void* first) {
    for (size_t i = 0; i < data.size(); ++i)
      store(static_cast<char*>(first) + i * type.bytes, parse_element(data[i], type), type);
  });
  return storage.as_strided(j.at("sizes").get<Ints>(), j.at("strides").get<Ints>(),
                            j.at("offset").get<int64_t>());
}

void check_metadata(const Tensor& t, const Json& want) {
  const bool evaluated = t.is_evaluated();
  expect_same("dtype", type_of(t.dtype()).name, want.at("dtype"));
  expect_same("sizes", to_ints(t.sizes()), want.at("sizes"));
  expect_same("storage offset", t.storage_offset(), want.at("offset"));
  int64_t numel = 1;
  for (int64_t n : want["sizes"].get<Ints>()) numel *= n;
  expect_same("numel", t.numel(), numel);
  expect_same("dim", t.dim(), want["sizes"].size());
  Json formats = Json::array();
  for (const char* name : {"Contiguous", "ChannelsLast", "ChannelsLast3d"})
    if (t.is_contiguous(format_named(name))) formats.push_back(name);
  if (want.contains("strides")) {
    expect_same("strides", to_ints(t.strides()), want["strides"]);
    expect_same("is_contiguous", formats, want.at("formats"));
  }
  expect_same("is_evaluated after asking", t.is_evaluated(), evaluated);
}

std::vector<Element> converted_elements(const Tensor& t, const TypeInfo& type) {
  std::vector<Element> result;
  if (type.kind == 'c')
    for (auto z : t.to_vector<std::complex<double>>()) result.push_back({0, z});
  else if (type.kind == 'f')
    for (double x : t.to_vector<double>()) result.push_back({0, x});
  else if (type.dtype == DType::UInt64)
    for (uint64_t n : t.to_vector<uint64_t>()) result.push_back({n, {}});
  else
    for (int64_t n : t.to_vector<int64_t>()) result.push_back({static_cast<uint64_t>(n), {}});
  return result;
}

// Reads memory at the strides that the tensor claims.
std::vector<Element> stored_elements(const Tensor& t, const TypeInfo& type) {
  std::vector<Element> result;
  const char* first = static_cast<const char*>(t.data<void>());
  const Ints sizes = to_ints(t.sizes()), strides = to_ints(t.strides());
  for (int64_t i = 0; i < t.numel(); ++i) {
    int64_t offset = 0, rest = i;
    for (size_t d = sizes.size(); d-- > 0; rest /= sizes[d]) offset += rest % sizes[d] * strides[d];
    result.push_back(load(first + offset * type.bytes, type));
  }
  return result;
}

void check_elements(const std::vector<Element>& got, const TypeInfo& type, const Json& check) {
  const Json &data = check.at("data"), slack = check.value("abs", Json(0));
  expect_same("the number of elements", got.size(), data.size());
  for (size_t i = 0; i < got.size(); ++i) {
    const Element want = parse_element(data[i], type);
    const Tolerance tolerance{check.value("ulp", -1),
                              (slack.is_array() ? slack.at(i) : slack).get<double>()};
    if (!matches(got[i], want, type, tolerance))
      throw Mismatch("element " + std::to_string(i) + " is " + show(got[i], type) + ", expected " +
                     show(want, type));
  }
}

class Run {
 public:
  // The id picks the spellings and the order of evaluation, so a case does the same when run alone.
  explicit Run(const Json& c) : case_(c) {
    for (char ch : c.at("id").get<std::string>())
      turn_ = (turn_ ^ static_cast<uint8_t>(ch)) * 16777619u;
    turn_ >>= 8;
  }

  // Why the case fails, or nothing. Without LAPACK, saying so is all that some ops can do.
  std::optional<std::string> failure() {
    try {
      plan_lifetimes();
      for (const Json& input : case_.at("inputs")) add_value(make_input(input), values_.size());
      for (size_t i = 0; i < case_.at("steps").size(); ++i) step(i);
      read_results();
      return std::nullopt;
    } catch (const Mismatch& e) {
      return place_ + ": " + e.what();
    } catch (const std::exception& e) {
      if (std::strstr(e.what(), "needs LAPACK") && !sinter::blas_available()) return std::nullopt;
      return place_ + ": threw \"" + e.what() + "\"";
    }
  }

 private:
  static constexpr size_t kForever = SIZE_MAX, kAnyBase = SIZE_MAX;

  void note_uses(const Json& arg, size_t step) {
    if (arg.contains("t")) last_use_[arg["t"].get<size_t>()] = step;
    if (arg.is_array())
      for (const Json& item : arg) note_uses(item, step);
  }

  void plan_lifetimes() {
    const Json& steps = case_.at("steps");
    for (size_t i = 0; i < steps.size(); ++i) note_uses(steps[i].at("args"), i);
    note_uses(case_.at("checks"), kForever);
  }

  void add_value(const Tensor& t, size_t base) {
    for (size_t i = 0; i < values_.size(); ++i)
      if (values_[i] && base != kAnyBase && bases_[i] != kAnyBase)
        expect_same("aliasing with value " + std::to_string(i), t.is_alias_of(*values_[i]),
                    base == bases_[i]);
    values_.emplace_back(t);
    bases_.push_back(base);
  }

  void step(size_t i) {
    const Json& s = case_["steps"][i];
    const std::string op = s.at("op"), raises = s.value("raises", "");
    const auto spelling = static_cast<Spelling>((turn_ + i) % 3);
    place_ = "step " + std::to_string(i) + " (" + op + ")";
    const Args args{s.at("args"), values_, spelling};
    if (!raises.empty()) {
      try {
        const Tensors outs = run_step(op, args);
        if (raises == "eval") sinter::eval(outs);
      } catch (const sinter::Error&) {
        return;
      }
      throw Mismatch("did not throw");
    }
    const Tensors outs = run_step(op, args);
    expect_same("the number of results", outs.size(), s.at("out").size());
    for (size_t k = 0; k < outs.size(); ++k) {
      check_metadata(outs[k], s["out"][k]);
      add_value(outs[k], s["out"][k].value("base", kAnyBase));
    }
    // Like temporaries in a real program, handles go as soon as they can.
    for (size_t v = 0; v < values_.size(); ++v)
      if (!last_use_.contains(v) || last_use_[v] <= i) values_[v].reset();
  }

  void read_results() {
    std::vector<Json> checks = case_["checks"];
    const unsigned order = turn_ / 3 % 3;  // first to last, last to first, or all together
    if (order == 1) std::reverse(checks.begin(), checks.end());
    if (order == 2) {
      place_ = "eval of all results";
      Tensors all;
      for (const Json& check : checks)
        all.push_back(values_.at(check.at("t").get<size_t>()).value());
      sinter::eval(all);
    }
    for (const Json& check : checks) {
      const Tensor& t = values_.at(check.at("t").get<size_t>()).value();
      const TypeInfo& type = type_of(t.dtype());
      place_ = "value " + check["t"].dump() + " by data()";
      check_elements(stored_elements(t, type), type, check);
      place_ = "value " + check["t"].dump() + " by to_vector()";
      check_elements(converted_elements(t, type), type, check);
    }
  }

  const Json& case_;
  uint32_t turn_ = 2166136261u;
  std::string place_ = "inputs";
  Values values_;
  std::vector<size_t> bases_;
  std::map<size_t, size_t> last_use_;
};

char crash_message[128];

void report_crash(int signal) {
  [[maybe_unused]] auto written = write(STDOUT_FILENO, crash_message, std::strlen(crash_message));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::vector<std::string> read_lines(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::invalid_argument("cannot open " + path);
  std::vector<std::string> lines(1);
  for (char piece[4096]; gzgets(file.get(), piece, sizeof piece);)
    if ((lines.back() += piece).ends_with('\n')) lines.emplace_back();
  int status = Z_OK;
  const char* problem = gzerror(file.get(), &status);
  if (status != Z_OK) throw std::invalid_argument(problem);
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

struct Settings {
  size_t every = 1;
  int show = 5;
  int least_percent = 100;  // of the cases, which must pass
  std::string only;
  std::vector<std::string> files;
};

Settings parse_arguments(const std::vector<std::string>& words) {
  Settings settings;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    if (words[i] == "--every" && has_value)
      settings.every = std::stoul(words[++i]);
    else if (words[i] == "--show" && has_value)
      settings.show = std::stoi(words[++i]);
    else if (words[i] == "--least-percent" && has_value)
      settings.least_percent = std::stoi(words[++i]);
    else if (words[i] == "--case" && has_value)
      settings.only = '"' + words[++i] + '"';
    else
      settings.files.push_back(words[i]);
  }
  if (settings.files.empty() || settings.every == 0)
    throw std::invalid_argument(
        "usage: conformance [--every N] [--show FAILURES] [--least-percent P] [--case ID] "
        "FILE.jsonl.gz...");
  return settings;
}

struct Tally {
  int played = 0, failed = 0;
};

Tally play(const std::string& path, const Settings& settings) {
  const std::vector<std::string> lines = read_lines(path);
  Tally tally;
  for (size_t i = 0; i < lines.size(); i += settings.every) {
    if (lines[i].find(settings.only) == std::string::npos) continue;
    const Json c = Json::parse(lines[i]);
    const std::string id = c.at("id");
    std::snprintf(crash_message, sizeof crash_message, "CRASH in %s\n", id.c_str());
    ++tally.played;
    if (const auto why = Run(c).failure(); why && ++tally.failed <= settings.show)
      std::printf("FAIL %s %s\n", id.c_str(), why->c_str());
  }
  return tally;
}

bool play_all(const Settings& settings) {
  Tally all;
  for (const std::string& path : settings.files) {
    const Tally tally = play(path, settings);
    std::printf("%s: %d of %d pass\n", path.substr(path.rfind('/') + 1).c_str(),
                tally.played - tally.failed, tally.played);
    all.played += tally.played;
    all.failed += tally.failed;
  }
  std::printf("in all: %d of %d pass\n", all.played - all.failed, all.played);
  return all.played > 0 && 100 * (all.played - all.failed) >= settings.least_percent * all.played;
}

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS})
    std::signal(signal, conformance::report_crash);
  return conformance::play_all(conformance::parse_arguments({argv + 1, argv + argc})) ? 0 : 1;
} catch (const std::exception& e) {
  std::fprintf(stderr, "conformance: %s\n", e.what());
  return 2;
}
