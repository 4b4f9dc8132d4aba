#include "differential/script.hpp"

#include <cctype>
#include <cmath>
#include <string_view>

#include "support/format.hpp"

namespace sinter::test {
namespace {

std::string double_text(double number) {
  if (std::isnan(number)) return "NAN";
  if (std::isinf(number)) return number < 0 ? "-INFINITY" : "INFINITY";
  const std::string text = to_text(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

// `prefix` starts the names of the variables.
std::string operand_text(const Operand& operand, const char* prefix) {
  if (operand.variable >= 0)
    return format(operand.moved ? "std::move({}{})" : "{}{}", prefix, operand.variable);
  const Scalar& number = operand.number;
  switch (number.kind()) {
    case Scalar::Kind::Bool: return number.integer() ? "true" : "false";
    case Scalar::Kind::Floating: return double_text(number.real());
    case Scalar::Kind::Complex:
      return format("std::complex({}, {})", double_text(number.real()), double_text(number.imag()));
    default: return to_text(number);
  }
}

std::string list_text(const auto& list, const char* prefix = "") {
  std::string text;
  for (const int64_t item : list) text += format(text.empty() ? "{}{}" : ", {}{}", prefix, item);
  return "{" + text + "}";
}

std::string word_text(std::string_view word, const Statement& s, const char* prefix) {
  static constexpr std::string_view kOperands[] = {"out", "out2", "x", "y", "z", "w"};
  for (size_t n = 0; n < std::size(kOperands); ++n)
    if (word == kOperands[n]) return operand_text(*s.operands()[n], prefix);
  if (word == "i" || word == "j" || word == "k")
    return to_text(word == "i" ? s.i : word == "j" ? s.j : s.k);
  if (word == "p" || word == "q") return list_text(word == "p" ? s.p : s.q);
  if (word == "type") return format("DType::{}", s.type);
  if (word == "flag") return s.flag ? "true" : "false";
  return std::string(word);
}

void erase_all(std::string& text, std::string_view part, std::string_view instead = "") {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at))
    text.replace(at, part.size(), instead);
}

std::string code_text(const Statement& statement, const char* prefix) {
  std::string text, code = statement.form->code;
  for (const char* name : {"x", "y", "z"}) erase_all(code, format("pass({})", name), name);
  // A form reaches a tensor or a number through a TensorOrScalar.
  for (const char* name : {"x", "y", "z", "w"})
    erase_all(code, format("{}->", name), format("{}.", name));
  erase_all(code, ".number()");
  for (size_t at = 0, end = 0; at < code.size(); at = end) {
    while (end < code.size() && (std::isalnum(code[end]) || code[end] == '_')) ++end;
    if (end == at) ++end;
    text += word_text(code.substr(at, end - at), statement, prefix);
  }
  return text;
}

std::string line_text(const Statement& statement, const char* prefix) {
  const std::string code = code_text(statement, prefix);
  if (!statement.form->has_result()) return code + ";";
  const char* type = statement.form->kind == Form::Kind::Elementwise ? "auto" : "Tensor";
  return format("{} {}{} = {};", type, prefix, statement.result, code);
}

std::string scan_text(const Statement& s) {
  const Recurrence& r = s.recurrence;
  Ints first, inputs;
  std::string body, results;
  for (size_t n = 0; n < r.taken.size(); ++n) {
    const int variable = r.taken[n].variable;
    std::string value = format("v{}", variable);
    if (n < r.state.size()) {
      value = format("state[{}]", n);
      first.push_back(variable);
    } else if (inputs.size() < r.input_count) {
      value = format("items[{}]", inputs.size());
      inputs.push_back(variable);
    }
    body += format("    Tensor b{} = {};\n", n, value);
  }
  for (const Statement& statement : r.body) body += format("    {}\n", line_text(statement, "b"));
  body += "    return {" + list_text(r.state, "b") + ", " + list_text(r.outputs, "b") + "};\n";
  for (int n = 0, states = static_cast<int>(r.state.size()); n < s.result_count(); ++n)
    results += format("\n  Tensor v{} = std::move(r{}.{}[{}]);", s.result + n, s.result,
                      n < states ? "state" : "outputs", n < states ? n : n - states);
  const std::string options =
      format(".dim = {}{}{}", s.i, s.k < 0 ? "" : format(", .steps = {}", s.k),
             s.flag ? ", .reverse = true" : "");
  return format("Scanned r{} = scan({}, {}, ", s.result, list_text(first, "v"),
                list_text(inputs, "v")) +
         "[&](const auto& state, const auto& items) -> Scanned {\n" + body + "  }, {" + options +
         "});" + results;
}

}  // namespace

int Statement::result_count() const {
  if (form != scan_form()) return form->has_result();
  return static_cast<int>(recurrence.state.size() + recurrence.outputs.size());
}

const Form* noise_form() { return SINTER_VALUE(Other, noise(p, q, type, i)); }

const Form* sum_form() { return SINTER_VALUE(Summed, sum(x, p, flag)); }

const Form* scan_form() {
  static const Form form{Form::Kind::Scan, "scan", nullptr};
  return &form;
}

const Form* drop_form() {
  return SINTER_FORM_AS(Drop, "{ auto dropped = std::move(x); }", return {});
}

std::string to_cpp(const Statement& statement) {
  return statement.form == scan_form() ? scan_text(statement) : line_text(statement, "v");
}

std::string to_cpp(const Script& script) {
  std::string text;
  for (const Statement& statement : script) text += "  " + to_cpp(statement) + "\n";
  return text;
}

}  // namespace sinter::test
