// The ops with many optional arguments. Each is spelled as the types of its parameters.
#include <sinter/nn.hpp>
#include <tuple>

#include "steps.hpp"

namespace conformance {
namespace {

namespace nn = sinter::nn;
using sinter::IntList;
using sinter::Scalar;
using Items = std::vector<sinter::TensorIndex>;

// A tensor or a number.
struct Operand {
  Tensor tensor;
  Scalar number;

  operator sinter::TensorOrScalar() const {
    return tensor.defined() ? sinter::TensorOrScalar(tensor) : number;
  }
};

template <class T>
T argument(const Args& a, size_t i) {
  return a.list.at(i).get<T>();
}
template <>
Tensor argument(const Args& a, size_t i) {
  return a.list.at(i).is_null() ? Tensor() : a.tensor(i);
}
template <>
Tensors argument(const Args& a, size_t i) {
  return a.tensors(i);
}
template <>
IntList argument(const Args& a, size_t i) {
  return a.list.at(i).is_array() ? IntList(a.ints(i)) : IntList(a.integer(i));
}
template <>
Scalar argument(const Args& a, size_t i) {
  return a.scalar(i);
}
template <>
double argument(const Args& a, size_t i) {
  return a.scalar(i).real();
}
template <>
std::optional<double> argument(const Args& a, size_t i) {
  return a.list.at(i).is_null() ? std::optional<double>() : argument<double>(a, i);
}
template <>
std::optional<int64_t> argument(const Args& a, size_t i) {
  return a.list.at(i).is_null() ? std::optional<int64_t>() : a.integer(i);
}
template <>
nn::Padding argument(const Args& a, size_t i) {
  return a.list.at(i) == "Same" ? nn::Padding::Same : nn::Padding::Valid;
}
template <>
nn::GridPadding argument(const Args& a, size_t i) {
  using enum nn::GridPadding;
  return a.list.at(i) == "Zeros" ? Zeros : a.list[i] == "Border" ? Border : Reflection;
}
template <>
nn::Interpolation argument(const Args& a, size_t i) {
  using enum nn::Interpolation;
  static const std::map<std::string, nn::Interpolation> modes = {
      {"Nearest", Nearest},   {"NearestExact", NearestExact}, {"Linear", Linear},
      {"Bilinear", Bilinear}, {"Trilinear", Trilinear},       {"Bicubic", Bicubic},
      {"Area", Area}};
  return modes.at(a.list.at(i).get<std::string>());
}
template <>
sinter::QuantileInterpolation argument(const Args& a, size_t i) {
  using enum sinter::QuantileInterpolation;
  static const std::map<std::string, sinter::QuantileInterpolation> modes = {
      {"Linear", Linear},
      {"Lower", Lower},
      {"Higher", Higher},
      {"Nearest", Nearest},
      {"Midpoint", Midpoint}};
  return modes.at(a.list.at(i).get<std::string>());
}
template <>
sinter::Reduction argument(const Args& a, size_t i) {
  using enum sinter::Reduction;
  static const std::map<std::string, sinter::Reduction> reductions = {
      {"Sum", Sum}, {"Prod", Prod}, {"Mean", Mean}, {"Amax", Amax}, {"Amin", Amin}};
  return reductions.at(a.list.at(i).get<std::string>());
}
template <>
std::optional<Tensor> argument(const Args& a, size_t i) {
  return a.list.at(i).is_null() ? std::optional<Tensor>() : a.tensor(i);
}
template <>
Items argument(const Args& a, size_t i) {
  const Tensors tensors = a.tensors(i);
  return {tensors.begin(), tensors.end()};
}
template <>
Operand argument(const Args& a, size_t i) {
  return a.is_tensor(i) ? Operand{a.tensor(i), {}} : Operand{{}, a.scalar(i)};
}

Tensors results(std::nullptr_t) { return {}; }
Tensors results(const Tensor& t) { return {t}; }
Tensors results(const sinter::ValuesAndIndices& both) { return {both.values, both.indices}; }
Tensors results(const sinter::UniqueElements& found) {
  Tensors all{found.values, found.inverse, found.counts};
  std::erase_if(all, [](const Tensor& t) { return !t.defined(); });
  return all;
}

// A function with these parameters, which the table gets for each count from `least` on.
template <class... Types>
struct Signature {
  template <size_t least, class Call>
  static void add(Table& table, const char* name, Call call) {
    table[{name, least}] = [call](const Args& a) {
      return results(with(a, call, std::make_index_sequence<least>()));
    };
    if constexpr (least < sizeof...(Types)) add<least + 1>(table, name, call);
  }

  template <class Call, size_t... i>
  static auto with(const Args& a, Call call, std::index_sequence<i...>) {
    return call(a.spelling, argument<std::tuple_element_t<i, std::tuple<Types...>>>(a, i)...);
  }
};

#define FUNCTION(space, name, least, ...)      \
  Signature<__VA_ARGS__>::template add<least>( \
      table, #name, [](Spelling, const auto&... all) { return space::name(all...); })
#define METHOD(name, least, ...)                                                  \
  Signature<__VA_ARGS__>::template add<least>(                                    \
      table, #name, [](Spelling spelling, const Tensor& x, const auto&... rest) { \
        return spelling == Spelling::Method ? x.name(rest...) : name(x, rest...); \
      })
#define IN_PLACE(name, least, ...)                                                                 \
  Signature<__VA_ARGS__>::template add<least>(table, #name,                                        \
                                              [](Spelling, const Tensor& x, const auto&... rest) { \
                                                x.name(rest...);                                   \
                                                return nullptr;                                    \
                                              })

// Sends a call to `other` if `is_other` holds for its arguments.
void overload(Table& table, const Table& other, bool (*is_other)(const Args&)) {
  for (const auto& [key, step] : other)
    table[key] = [is_other, special = step, usual = table[key]](const Args& a) {
      return is_other(a) ? special(a) : usual(a);
    };
}

Table isin_of_a_number() {
  Table table;
  FUNCTION(sinter, isin, 2, Scalar, Tensor, bool, bool);
  return table;
}

void add_order(Table& table) {
  using Dim = std::optional<int64_t>;
  METHOD(msort, 1, Tensor);
  METHOD(kthvalue, 2, Tensor, int64_t, int64_t, bool);
  METHOD(median, 1, Tensor, int64_t, bool);
  METHOD(quantile, 2, Tensor, Operand, Dim, bool);
  FUNCTION(sinter, quantile, 5, Tensor, Operand, Dim, bool, sinter::QuantileInterpolation);
  METHOD(unique, 1, Tensor, bool, bool, bool, Dim);
  METHOD(unique_consecutive, 1, Tensor, bool, bool, Dim);
  METHOD(isin, 2, Tensor, Operand, bool, bool);
  overload(table, isin_of_a_number(), [](const Args& a) { return !a.is_tensor(0); });
}

void add_running(Table& table) {
  METHOD(cummax, 2, Tensor, int64_t);
  METHOD(cummin, 2, Tensor, int64_t);
  METHOD(logcumsumexp, 2, Tensor, int64_t);
}

void add_scatters(Table& table) {
#define BOTH(name, ...)      \
  METHOD(name, __VA_ARGS__); \
  IN_PLACE(name##_, __VA_ARGS__)
  BOTH(scatter, 4, Tensor, int64_t, Tensor, Operand);
  BOTH(scatter_add, 4, Tensor, int64_t, Tensor, Tensor);
  BOTH(scatter_reduce, 5, Tensor, int64_t, Tensor, Tensor, sinter::Reduction, bool);
  BOTH(index_add, 4, Tensor, int64_t, Tensor, Tensor, Scalar);
  BOTH(index_copy, 4, Tensor, int64_t, Tensor, Tensor);
  BOTH(index_fill, 4, Tensor, int64_t, Tensor, Operand);
  BOTH(masked_fill, 3, Tensor, Tensor, Operand);
  BOTH(masked_scatter, 3, Tensor, Tensor, Tensor);
#undef BOTH
  METHOD(index_put, 3, Tensor, Items, Tensor, bool);
  METHOD(bincount, 1, Tensor, std::optional<Tensor>, int64_t);
  METHOD(histc, 1, Tensor, int64_t, Scalar, Scalar);
}

void add_products(Table& table) {
  FUNCTION(sinter, einsum, 2, std::string, Tensors);
  METHOD(tensordot, 2, Tensor, Tensor, int64_t);
  METHOD(tensordot, 4, Tensor, Tensor, IntList, IntList);
  METHOD(inner, 2, Tensor, Tensor);
  METHOD(addmm, 3, Tensor, Tensor, Tensor, Scalar, Scalar);
  METHOD(kron, 2, Tensor, Tensor);
  METHOD(cdist, 2, Tensor, Tensor, double);
}

template <class Padding, size_t least>
Table convolutions() {
  Table table;
  FUNCTION(nn, conv1d, least, Tensor, Tensor, Tensor, IntList, Padding, IntList, int64_t);
  FUNCTION(nn, conv2d, least, Tensor, Tensor, Tensor, IntList, Padding, IntList, int64_t);
  FUNCTION(nn, conv3d, least, Tensor, Tensor, Tensor, IntList, Padding, IntList, int64_t);
  return table;
}

void add_convolutions(Table& table) {
  table.merge(convolutions<IntList, 2>());
  overload(table, convolutions<nn::Padding, 5>(),
           [](const Args& a) { return a.list[4].is_string(); });
#define TRANSPOSED(name) \
  FUNCTION(nn, name, 2, Tensor, Tensor, Tensor, IntList, IntList, IntList, int64_t, IntList)
  TRANSPOSED(conv_transpose1d);
  TRANSPOSED(conv_transpose2d);
  TRANSPOSED(conv_transpose3d);
#undef TRANSPOSED
}

void add_layers(Table& table) {
  FUNCTION(nn, linear, 2, Tensor, Tensor, Tensor);
  FUNCTION(nn, embedding, 2, Tensor, Tensor);
  FUNCTION(nn, scaled_dot_product_attention, 3, Tensor, Tensor, Tensor, Tensor, double, bool,
           std::optional<double>, bool);
  FUNCTION(nn, layer_norm, 2, Tensor, IntList, Tensor, Tensor, double);
  FUNCTION(nn, rms_norm, 2, Tensor, IntList, Tensor, std::optional<double>);
  FUNCTION(nn, batch_norm, 3, Tensor, Tensor, Tensor, Tensor, Tensor, bool, double, double);
}

void add_windows(Table& table) {
#define POOL(name, ...) FUNCTION(nn, name, 2, Tensor, IntList, IntList, IntList, __VA_ARGS__)
  POOL(max_pool1d, IntList, bool);
  POOL(max_pool2d, IntList, bool);
  POOL(max_pool3d, IntList, bool);
  POOL(avg_pool1d, bool, bool);
  POOL(avg_pool2d, bool, bool, std::optional<int64_t>);
  POOL(avg_pool3d, bool, bool, std::optional<int64_t>);
#undef POOL
  FUNCTION(nn, adaptive_avg_pool1d, 2, Tensor, IntList);
  FUNCTION(nn, adaptive_avg_pool2d, 2, Tensor, IntList);
  FUNCTION(nn, adaptive_avg_pool3d, 2, Tensor, IntList);
  FUNCTION(nn, interpolate, 2, Tensor, IntList, nn::Interpolation, bool, bool);
  FUNCTION(nn, grid_sample, 2, Tensor, Tensor, nn::Interpolation, nn::GridPadding, bool);
}

}  // namespace

void add_functions(Table& table) {
  for (auto add : {add_running, add_scatters, add_order, add_products, add_convolutions, add_layers,
                   add_windows})
    add(table);
}

}  // namespace conformance
