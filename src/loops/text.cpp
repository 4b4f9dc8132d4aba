#include "loops/text.hpp"

#include <ranges>

#include "ops/ops.hpp"
#include "support/format.hpp"

namespace sinter::loops {
namespace {

using Does = Statement::Does;
using Is = Term::Is;
using Kind = Loop::Kind;

void append(std::string& list, const char* separator, const std::string& item) {
  if (!item.empty()) list.append(list.empty() ? "" : separator).append(item);
}

// Strips and a single row are left out.
std::string outline_of(const Tree& tree, const Loop& loop) {
  std::string inner;
  bool reduces = false;
  for (const Statement& statement : loop.body) {
    if (statement.does == Does::Loop) {
      append(inner, "; ", outline_of(tree, tree.loops[statement.subject]));
      continue;
    }
    reduces |= statement.does == Does::Combine || statement.does == Does::Collect;
  }
  const Dataflow& flow = tree.nest.flow;
  const Axes axes = loop.replay < 0 ? axis_bit(loop.axis) : axes_in(tree.buffers[loop.replay].axes);
  const auto extent = static_cast<int64_t>(flow.volume(axes));
  if (loop.kind == Kind::Strips || (loop.axis == tree.schedule.row && extent == 1)) return inner;
  return format("{}{}{}{}", extent, loop.kind == Kind::Vector ? " in vectors" : "",
                loop.axis == tree.nest.steps ? " steps"
                : reduces                    ? ", reducing"
                                             : "",
                inner.empty() ? "" : " { " + inner + " }");
}

class Printer {
 public:
  Printer(const Tree& tree, const NameOfArgument& name_of)
      : tree_(tree), flow_(tree.nest.flow), name_of_(name_of), numbers_(flow_.size(), -1) {}

  std::string run() && {
    for (const int axis : tree_.schedule.outer) {
      line(format("for {} < {}", axis_name(axis), flow_.extents[axis]));
      ++depth_;
    }
    print(tree_.loops[0]);
    return std::move(text_);
  }

 private:
  void line(const std::string& words) { text_.append(2 * depth_, ' ').append(words).append("\n"); }

  // Axes are lettered as their loops appear.
  std::string axis_name(int axis) {
    if (!std::ranges::count(axes_, axis)) axes_.push_back(axis);
    const auto place = std::ranges::find(axes_, axis) - axes_.begin();
    return place < 6 ? std::string(1, static_cast<char>('i' + place)) : format("i{}", place);
  }

  // Terms are numbered as they appear, and a number of the user's is only ever named.
  std::string name(int term) {
    if (flow_[term].is == Is::Number) return "number";
    if (numbers_[term] < 0) numbers_[term] = count_++;
    return format("v{}", numbers_[term]);
  }

  std::string text_of(const Linear& index) {
    std::string text;
    List<Linear::Part> parts = index.parts;
    std::ranges::sort(parts, {},
                      [](const Linear::Part& p) { return std::pair(-abs(p.factor), p.variable); });
    for (const auto [variable, factor] : parts) {
      const std::string own =
          variable < kMaxAxes ? axis_name(variable) : name(Dataflow::term_of(variable));
      append(text, " + ", factor == 1 ? own : format("{} {}", factor, own));
    }
    if (index.constant != 0 || text.empty()) append(text, " + ", format("{}", index.constant));
    return text;
  }

  std::string element(int argument, const Linear& index, int access, bool writes) {
    const bool is_staged = std::ranges::any_of(tree_.schedule.staged, [&](const StagedAccess& s) {
      return s.access == access && s.writes == writes;
    });
    return format("{}{}[{}]", is_staged ? "tile of " : "", name_of_(argument), text_of(index));
  }

  std::string function_of(const Term& term) {
    switch (term.is) {
      case Is::Convert: return dtype_name(term.dtype);
      case Is::Apply: return ops::name_of(std::bit_cast<detail::StepCode>(term.code).op);
      case Is::Part: return term.bound == 1 ? "imag" : "real";
      case Is::Pair: return kernel::name_of(term.combine);
      case Is::Fma: return "add_product";
      case Is::Select: return "select";
      case Is::Checked: return format("checked<{}>", term.bound);
      default: return "";
    }
  }

  std::string formula_of(int id) {
    const Term& term = flow_[id];
    std::string operands;
    for (const int operand : term.operands)
      if (operand >= 0) append(operands, ", ", name(operand));
    const std::string guard = operands.empty() ? "" : " if " + operands;
    switch (term.is) {
      case Is::Load: return element(term.argument, term.index, id, false) + guard;
      case Is::Position: return (term.argument ? "band + " : "") + text_of(term.index);
      case Is::Within: return format("0 <= {} < {}{}", text_of(term.index), term.bound, guard);
      default: return format("{}({})", function_of(term), operands);
    }
  }

  std::string buffer_name(int buffer) {
    std::string axes;
    for (const int axis : tree_.buffers[buffer].axes) append(axes, ", ", axis_name(axis));
    return format("buffer{}[{}]", buffer, axes);
  }

  std::string head_of(const Loop& loop) {
    if (loop.replay >= 0) return format("for each of {}, in vectors", buffer_name(loop.replay));
    std::string head = format("for {} < {}", axis_name(loop.axis), flow_.extents[loop.axis]);
    if (loop.chunk >= 0)
      head +=
          format(", in chunk {} of {}", axis_name(tree_.nest.chunk_axis), flow_[loop.chunk].chunk);
    switch (loop.kind) {
      case Kind::Serial: return head;
      case Kind::Vector: return head + ", in vectors";
      case Kind::Folded: return head + ", in the order of lanes";
      case Kind::Strips: break;
    }
    return head + format(", in strips of {}", loop.step);
  }

  void print(const Loop& loop) {
    line(head_of(loop));
    ++depth_;
    for (const Statement& statement : loop.body) print(statement);
    --depth_;
  }

  void assign(int term, const std::string& value) { line(format("{} = {}", name(term), value)); }

  void take_in(int reduction, const std::string& term) {
    line(format("{} {}= {}", name(reduction), kernel::name_of(flow_[reduction].combine), term));
  }

  void compute(int term) {
    if (flow_[term].is == Is::Anchor || flow_[term].is == Is::Last)
      numbers_[term] = numbers_[flow_[term].operands[flow_[term].is == Is::Last]];
    else if (flow_[term].is != Is::Number && flow_[term].is != Is::Carry)
      assign(term, formula_of(term));
  }

  void print(const Statement& statement) {
    const auto [does, subject, buffer] = statement;
    switch (does) {
      case Does::Loop: return print(tree_.loops[subject]);
      case Does::Compute: return compute(subject);
      case Does::Keep: return line(format("{} = {}", buffer_name(buffer), name(subject)));
      case Does::Recall: return assign(subject, buffer_name(buffer));
      case Does::Combine:
        return take_in(subject,
                       buffer < 0 ? name(flow_[subject].operands[0]) : buffer_name(buffer));
      case Does::Collect: return take_in(subject, "that loop's");
      case Does::Start: return assign(subject, name(flow_[subject].operands[0]));
      case Does::Pass:
        return line(format("next {} = {}", name(flow_[subject].operands[1]),
                           name(flow_[subject].operands[0])));
      case Does::Store: break;
    }
    const Output& output = tree_.nest.outputs[subject];
    const bool combines = output.scatter && output.scatter != kernel::Combine::Replace;
    line(format("{} {}= {}", element(output.argument, output.index, subject, true),
                combines ? kernel::name_of(*output.scatter) : "", name(output.term)));
  }

  const Tree& tree_;
  const Dataflow& flow_;
  const NameOfArgument& name_of_;
  List<int> numbers_;
  List<int> axes_;
  int count_ = 0;
  size_t depth_ = 0;
  std::string text_;
};

}  // namespace

std::string outline_of(const Tree& tree) {
  std::string text = outline_of(tree, tree.loops[0]);
  for (const int axis : std::views::reverse(tree.schedule.outer))
    text = format("{} { {} }", tree.nest.flow.extents[axis], text);
  return tree.schedule.staged.empty() ? text : text + ", in transposed tiles";
}

std::string to_text(const Tree& tree, const NameOfArgument& name_of) {
  return Printer(tree, name_of).run();
}

}  // namespace sinter::loops
