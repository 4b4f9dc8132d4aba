#include <algorithm>
#include <charconv>
#include <set>

#include "io/errors.hpp"
#include "io/npy.hpp"
#include "rules/layout.hpp"

namespace sinter::io {
namespace {

struct Spelling {
  DType dtype;
  std::string_view code;     // follows the byte order, and is what we write
  std::string_view letters;  // each may stand for the code
  std::string_view name;
};

// NumPy has no BFloat16. With ml_dtypes it saves one as "<V2", and two plain bytes as "|V2".
constexpr Spelling kSpellings[] = {
    {DType::Bool, "b1", "?", "bool"},           {DType::UInt8, "u1", "B", "uint8"},
    {DType::Int8, "i1", "b", "int8"},           {DType::Int16, "i2", "h", "int16"},
    {DType::Int32, "i4", "i", "int32"},         {DType::Int64, "i8", "lq", "int64"},
    {DType::Float16, "f2", "e", "float16"},     {DType::BFloat16, "V2", "", "bfloat16"},
    {DType::Float32, "f4", "f", "float32"},     {DType::Float64, "f8", "d", "float64"},
    {DType::Complex64, "c8", "F", "complex64"}, {DType::Complex128, "c16", "D", "complex128"},
    {DType::UInt16, "u2", "H", "uint16"},       {DType::UInt32, "u4", "I", "uint32"},
    {DType::UInt64, "u8", "LQ", "uint64"}};

const char* unsupported_kind(std::string_view code) {
  switch (code.empty() ? '\0' : code[0]) {
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'V': return "raw bytes or records";
    case 'M':
    case 'm': return "dates or durations";
    default: return "elements of an unsupported type";
  }
}

void set_dtype(Stored& stored, std::string_view descr) {
  std::string_view code = descr;
  if (code.find_first_of("<>=|") == 0) code.remove_prefix(1);
  const auto* found = std::ranges::find_if(kSpellings, [&](const Spelling& s) {
    return code == s.code || code == s.name ||
           (code.size() == 1 && s.letters.find(code) != std::string_view::npos);
  });
  if (code == "f1") {
    // ml_dtypes gives this code to one of its 8-bit floats, and saves the others as raw bytes.
    stored.dtype = DType::BFloat16;
    stored.float8 = &kE5M2;
  } else if (found == std::end(kSpellings) || (code == "V2" && descr != "<V2")) {
    stored.foreign = sinter::format("{} ({})", unsupported_kind(code), in_quotes(descr));
  } else {
    stored.dtype = found->dtype;
  }
  stored.big_endian = descr.starts_with('>');
}

class DictParser {
 public:
  explicit DictParser(std::string_view text) : rest_(text) {}

  Stored parse() {
    Stored stored;
    std::set<std::string_view> seen;
    expect("{");
    items_until("}", [&] {
      const std::string_view key = string();
      SINTER_CHECK(seen.insert(key).second, IoError, "its header gives {} twice", in_quotes(key));
      expect(":");
      value(key, stored);
    });
    skip_blanks();
    if (!rest_.empty()) unexpected("its end");
    for (const char* key : {"descr", "fortran_order", "shape"})
      SINTER_CHECK(seen.contains(key), IoError, "its header lacks '{}'", key);
    return stored;
  }

 private:
  void value(std::string_view key, Stored& stored) {
    if (key == "descr") {
      if (skip_brackets())
        stored.foreign = "records";
      else
        set_dtype(stored, string());
    } else if (key == "fortran_order") {
      stored.column_major = boolean();
    } else if (key == "shape") {
      stored.sizes = shape();
    } else {
      fail<IoError>("its header has the unknown key {}", in_quotes(key));
    }
  }

  // Passes over a list, a tuple or a dict, if one comes next.
  bool skip_brackets() {
    if (!accept("[") && !accept("(") && !accept("{")) return false;
    for (size_t depth = 1; depth > 0;) {
      if (rest_.empty()) unexpected("a closing bracket");
      const char next = rest_[0];
      if (next == '"' || next == '\'') {
        string();
        continue;
      }
      depth += next == '[' || next == '(' || next == '{';
      depth -= next == ']' || next == ')' || next == '}';
      rest_.remove_prefix(1);
    }
    return true;
  }

  template <class Item>
  void items_until(std::string_view closer, Item item) {
    while (!accept(closer)) {
      item();
      if (!accept(",")) return expect(closer);
    }
  }

  IntList shape() {
    const bool is_list = accept("[");
    if (!is_list) expect("(");
    IntList sizes;
    items_until(is_list ? "]" : ")", [&] {
      SINTER_CHECK(sizes.size() < kMaxRank, IoError, "its shape has more than {} dimensions",
                   kMaxRank);
      sizes.push_back(size());
    });
    return sizes;
  }

  int64_t size() {
    skip_blanks();
    int64_t n = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), n);
    if (error != std::errc() || n < 0) unexpected("a size from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    accept("L");  // Python 2 marked long integers.
    return n;
  }

  bool boolean() {
    if (accept("True") || accept("true") || accept("1")) return true;
    if (accept("False") || accept("false") || accept("0")) return false;
    unexpected("True or False");
  }

  std::string_view string() {
    accept("u");
    const bool double_quoted = accept("\"");
    if (!double_quoted && !accept("'")) unexpected("a string");
    size_t end = 0;
    while (end < rest_.size() && rest_[end] != (double_quoted ? '"' : '\''))
      end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) unexpected("a closing quote");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void skip_blanks() {
    while (!rest_.empty() && static_cast<unsigned char>(rest_[0]) <= ' ') rest_.remove_prefix(1);
  }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) unexpected(in_quotes(token));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    const std::string_view found = rest_.substr(0, 24);
    fail<IoError>("its header is damaged: expected {} at {}", wanted,
                  found.empty() ? "the end" : in_quotes(found));
  }

  std::string_view rest_;
};

}  // namespace

Stored parse_npy_dict(std::string_view text) { return DictParser(text).parse(); }

std::string npy_dict(const Stored& stored) {
  const char* order = element_size(stored.dtype) == 1 ? "|" : stored.big_endian ? ">" : "<";
  const std::string list = to_text(stored.sizes);
  const std::string shape = list.substr(1, list.size() - 2) + (stored.sizes.size() == 1 ? "," : "");
  return sinter::format("{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}), }", order,
                        std::ranges::find(kSpellings, stored.dtype, &Spelling::dtype)->code,
                        stored.column_major ? "True" : "False", shape);
}

}  // namespace sinter::io
