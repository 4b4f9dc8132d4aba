#include <nlohmann/json.hpp>
#include <set>

#include "io/errors.hpp"
#include "io/safetensors.hpp"
#include "rules/layout.hpp"

namespace sinter::io {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kMetadataKey = "__metadata__";

// Takes the parser's events. With one base class, private to this file, the library holds the
// parser once, and none of the binary formats that come with it.
struct Builder : Json::json_sax_t {
  void parse(std::string_view json) { Json::sax_parse(json, this); }
};

// A document tree would take many times the memory of a hostile header.
class HeaderBuilder final : public Builder {
 public:
  SafetensorsHeader header;

  bool start_object(size_t) override {
    if (!ignoring() && depth_ > 1) unexpected("an object");
    ++depth_;
    return true;
  }

  bool end_object() override {
    if (--depth_ == 1 && !in_metadata()) finish_entry();
    return true;
  }

  bool start_array(size_t) override {
    if (!ignoring() && !(depth_ == 2 && in_list_field())) unexpected("a list");
    ++depth_;
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool key(std::string& text) override {
    if (depth_ == 1) {
      SINTER_CHECK(names_.insert(text).second, IoError, "its header gives {} twice",
                   in_quotes(text));
      name_ = text;
      fields_.clear();
    } else if (depth_ == 2) {
      SINTER_CHECK(fields_.insert(text).second, IoError, "its header gives {} of {} twice",
                   in_quotes(text), in_quotes(name_));
      field_ = text;
    }
    return true;
  }

  bool string(std::string& text) override {
    if (depth_ == 2 && in_metadata())
      header.metadata[field_] = text;
    else if (depth_ == 2 && field_ == "dtype")
      dtype_ = text;
    else
      other("a string");
    return true;
  }

  bool number_unsigned(uint64_t n) override {
    if (depth_ != 3 || !in_list_field()) return other("a number");
    if (n > INT64_MAX) unexpected("a number above 2^63 - 1");
    IntList& list = field_ == "shape" ? sizes_ : offsets_;
    if (list.size() == kMaxRank) unexpected(sinter::format("more than {} numbers", kMaxRank));
    list.push_back(static_cast<int64_t>(n));
    return true;
  }

  bool null() override { return (depth_ == 1 && in_metadata()) || other("null"); }
  bool boolean(bool) override { return other("a boolean"); }
  bool number_integer(int64_t) override { return other("a negative number"); }
  bool number_float(double, const std::string&) override { return other("a fraction"); }
  bool binary(Json::binary_t&) override { return other("bytes"); }

  bool parse_error(size_t position, const std::string&, const Json::exception&) override {
    fail<IoError>("its header is not valid JSON, at byte {}", position);
  }

 private:
  bool in_metadata() const { return name_ == kMetadataKey; }
  bool in_list_field() const {
    return !in_metadata() && (field_ == "shape" || field_ == "data_offsets");
  }
  // Fields that later writers may add to an entry are skipped.
  bool ignoring() const {
    return depth_ >= 2 && !in_metadata() && !in_list_field() && field_ != "dtype";
  }

  bool other(std::string_view found) const {
    if (!ignoring()) unexpected(found);
    return true;
  }

  [[noreturn]] void unexpected(std::string_view found) const {
    if (depth_ == 0) fail<IoError>("its header is {}, not an object", found);
    if (depth_ == 1) fail<IoError>("its header has {} for {}", found, in_quotes(name_));
    fail<IoError>("its header has {} in {} of {}", found, in_quotes(field_), in_quotes(name_));
  }

  void finish_entry() {
    for (const char* field : {"dtype", "shape", "data_offsets"})
      SINTER_CHECK(fields_.contains(field), IoError, "its header lacks '{}' of {}", field,
                   in_quotes(name_));
    SINTER_CHECK(offsets_.size() == 2 && offsets_[0] <= offsets_[1], IoError,
                 "the data_offsets of {} are {}, not a start and an end", in_quotes(name_),
                 offsets_);
    header.entries.push_back({name_, dtype_, sizes_, static_cast<uint64_t>(offsets_[0]),
                              static_cast<uint64_t>(offsets_[1])});
    sizes_ = offsets_ = {};
  }

  int64_t depth_ = 0;  // 1 among the names, 2 among an entry's fields, 3 in a field's list
  std::set<std::string> names_, fields_;
  std::string name_, field_, dtype_;
  IntList sizes_, offsets_;
};

class IndexBuilder final : public Builder {
 public:
  SafetensorsIndex index;
  bool has_map = false;

  bool start_object(size_t) override {
    has_map |= depth_ == 1 && section_ == kMapKey;
    return start_array(0);
  }
  bool start_array(size_t) override {
    check_not_in_map();
    ++depth_;
    return true;
  }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    --depth_;
    return true;
  }

  bool key(std::string& text) override {
    if (depth_ == 1) section_ = text;
    name_ = depth_ == 2 ? text : "";
    return true;
  }

  bool string(std::string& text) override {
    if (!in_map()) return other(text);
    const auto [entry, is_new] = index.shard_of.emplace(name_, text);
    SINTER_CHECK(is_new || entry->second == text, IoError, "the index puts {} in two shards",
                 in_quotes(name_));
    return true;
  }

  bool number_unsigned(uint64_t n) override { return other(to_text(n)); }
  bool number_integer(int64_t n) override { return other(to_text(n)); }
  bool number_float(double, const std::string& text) override { return other(text); }
  bool boolean(bool value) override { return other(value ? "true" : "false"); }
  bool binary(Json::binary_t&) override { return null(); }
  bool null() override {
    check_not_in_map();
    return true;
  }

  bool parse_error(size_t position, const std::string&, const Json::exception&) override {
    fail<IoError>("the index is not valid JSON in UTF-8, at byte {}", position);
  }

 private:
  static constexpr std::string_view kMapKey = "weight_map";

  bool in_map() const { return depth_ == 2 && section_ == kMapKey && has_map; }
  void check_not_in_map() const {
    SINTER_CHECK(!in_map(), IoError, "the index gives no file's name for {}", in_quotes(name_));
  }

  bool other(const std::string& text) {
    check_not_in_map();
    if (depth_ == 2 && section_ == "metadata" && !name_.empty()) index.metadata[name_] = text;
    return true;
  }

  int64_t depth_ = 0;  // 1 among the sections, 2 among a section's names
  std::string section_, name_;
};

}  // namespace

SafetensorsHeader parse_safetensors_header(std::string_view json) {
  HeaderBuilder builder;
  builder.parse(json);
  return std::move(builder.header);
}

SafetensorsIndex parse_safetensors_index(std::string_view json) {
  IndexBuilder builder;
  builder.parse(json);
  SINTER_CHECK(builder.has_map, IoError,
               "it has no 'weight_map'; name a .safetensors file, or the .safetensors.index.json "
               "of a sharded checkpoint");
  return std::move(builder.index);
}

std::string to_json(const SafetensorsHeader& header) {
  Json json = Json::object();
  if (!header.metadata.empty()) json[kMetadataKey] = header.metadata;
  for (const SafetensorsHeader::Entry& entry : header.entries) {
    SINTER_CHECK(entry.name != kMetadataKey, IoError, "the format reserves the name {}",
                 in_quotes(entry.name));
    json[entry.name] = {{"dtype", entry.dtype},
                        {"shape", std::vector(entry.sizes.begin(), entry.sizes.end())},
                        {"data_offsets", {entry.begin, entry.end}}};
  }
  try {
    return json.dump();
  } catch (const Json::type_error&) {
    fail<IoError>("names and metadata must be valid UTF-8");
  }
}

}  // namespace sinter::io
