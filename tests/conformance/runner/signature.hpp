// Spells an op as the types of its parameters.
#pragma once

#include <algorithm>
#include <sinter/fft.hpp>
#include <sinter/linalg.hpp>
#include <sinter/nn.hpp>
#include <tuple>

#include "steps.hpp"

namespace conformance {

namespace nn = sinter::nn;
namespace linalg = sinter::linalg;
namespace fft = sinter::fft;
using sinter::IntList;
using sinter::Scalar;
using std::optional;
using Dim = optional<int64_t>;
using Items = std::vector<sinter::TensorIndex>;

// A tensor or a number.
struct Operand {
  Tensor tensor;
  Scalar number;

  operator sinter::TensorOrScalar() const {
    return tensor.defined() ? sinter::TensorOrScalar(tensor) : number;
  }
};

// The enumerators in their order.
template <class Enum>
inline const std::vector<std::string> kNames;
#define NAMES(Enum, ...) \
  template <>            \
  inline const std::vector<std::string> kNames<Enum> = {__VA_ARGS__}
NAMES(MemoryFormat, "Preserve", "Contiguous", "ChannelsLast", "ChannelsLast3d");
NAMES(sinter::Indexing, "Ij", "Xy");
NAMES(sinter::PadMode, "Constant", "Reflect", "Replicate", "Circular");
NAMES(sinter::QuantileInterpolation, "Linear", "Lower", "Higher", "Nearest", "Midpoint");
NAMES(sinter::Reduction, "Sum", "Prod", "Mean", "Amax", "Amin");
NAMES(sinter::Side, "Left", "Right");
NAMES(sinter::Rounding, "Trunc", "Floor");
NAMES(nn::BagMode, "Sum", "Mean", "Max");
NAMES(nn::GridPadding, "Zeros", "Border", "Reflection");
NAMES(nn::Interpolation, "Nearest", "NearestExact", "Linear", "Bilinear", "Trilinear", "Bicubic",
      "Area");
NAMES(nn::LossReduction, "None", "Mean", "Sum", "BatchMean");
NAMES(nn::Padding, "Valid", "Same");
NAMES(linalg::Driver, "Gels", "Gelsy", "Gelsd", "Gelss");
NAMES(linalg::MatrixNorm, "Fro", "Nuc");
NAMES(linalg::QrMode, "Reduced", "Complete", "R");
NAMES(linalg::Uplo, "L", "U");
NAMES(fft::Norm, "Backward", "Forward", "Ortho");
#undef NAMES

inline bool is_tensor(const Json& j) { return j.contains("t"); }
inline bool is_number(const Json& j) { return j.is_object() && !is_tensor(j); }

// How an argument of type T is recognized and read.
template <class T>
struct Argument;

#define ARGUMENT(Type, test, ...)                                                 \
  template <>                                                                     \
  struct Argument<Type> {                                                         \
    static bool fits(const Json& j) { return test; }                              \
    static Type read([[maybe_unused]] const Args& a, [[maybe_unused]] size_t i) { \
      [[maybe_unused]] const Json& j = a.list.at(i);                              \
      return __VA_ARGS__;                                                         \
    }                                                                             \
  }
ARGUMENT(bool, j.is_boolean(), a.flag(i));
ARGUMENT(int64_t, j.is_number(), a.integer(i));
ARGUMENT(double, is_number(j), a.scalar(i).real());
ARGUMENT(Scalar, is_number(j) || j.is_number(),
         j.is_number_float() ? j.get<double>()
         : j.is_number()     ? Scalar(a.integer(i))
                             : a.scalar(i));
ARGUMENT(std::string, j.is_string(), j.get<std::string>());
ARGUMENT(DType, j.is_string(), type_named(j).dtype);
ARGUMENT(sinter::Options, j.is_object(), a.options(i));
ARGUMENT(Ints, j.is_array(), a.ints(i));
ARGUMENT(IntList, j.is_array() || j.is_number(),
         j.is_array() ? IntList(a.ints(i)) : IntList(a.integer(i)));
ARGUMENT(std::vector<IntList>, j.is_array(), [&] {
  const auto lists = j.get<std::vector<Ints>>();
  return std::vector<IntList>(lists.begin(), lists.end());
}());
ARGUMENT(nn::ScaleFactor, j.contains("factors"),
         nn::ScaleFactor(j["factors"].get<std::vector<double>>()));
ARGUMENT(Tensor, j.is_null() || is_tensor(j), j.is_null() ? Tensor() : a.tensor(i));
ARGUMENT(Tensors, j.is_array(), a.tensors(i));
ARGUMENT(Items, j.is_array(), [&] {
  const Tensors tensors = a.tensors(i);
  return Items(tensors.begin(), tensors.end());
}());
ARGUMENT(Operand, j.is_object() || j.is_number(),
         is_tensor(j) ? Operand{a.tensor(i), {}} : Operand{{}, Argument<Scalar>::read(a, i)});
#undef ARGUMENT

// By its name, or by its number as in PyTorch's schemas.
template <class Enum>
  requires(std::is_enum_v<Enum> && !std::same_as<Enum, DType>)
struct Argument<Enum> {
  static bool fits(const Json& j) {
    return j.is_string() && std::ranges::count(kNames<Enum>, j.get<std::string>());
  }
  static Enum read(const Args& a, size_t i) {
    const Json& j = a.list.at(i);
    if (j.is_number()) return j.get<Enum>();
    if (!fits(j)) throw sinter::ValueError("C++ would not compile " + j.dump());
    return static_cast<Enum>(std::ranges::find(kNames<Enum>, j.get<std::string>()) -
                             kNames<Enum>.begin());
  }
};

template <class T>
struct Argument<optional<T>> {
  static bool fits(const Json& j) { return j.is_null() || Argument<T>::fits(j); }
  static optional<T> read(const Args& a, size_t i) {
    return a.list.at(i).is_null() ? optional<T>() : Argument<T>::read(a, i);
  }
};

inline Tensors results(std::nullptr_t) { return {}; }
inline Tensors results(bool answer) { return {sinter::tensor(answer)}; }
inline Tensors results(const Ints& sizes) { return {sinter::tensor(sizes)}; }
inline Tensors results(const Tensors& all) { return all; }
inline Tensors results(const sinter::TensorLike& t) { return {Tensor(sinter::TensorArg(t))}; }

// A struct of tensors, without those that are not defined.
template <class Struct>
  requires std::is_aggregate_v<Struct>
Tensors results(const Struct& several) {
  Tensors all;
  if constexpr (sizeof several == 2 * sizeof(Tensor)) {
    const auto& [a, b] = several;
    all = {a, b};
  } else if constexpr (sizeof several == 3 * sizeof(Tensor)) {
    const auto& [a, b, c] = several;
    all = {a, b, c};
  } else {
    const auto& [a, b, c, d] = several;
    all = {a, b, c, d};
  }
  std::erase_if(all, [](const Tensor& t) { return !t.defined(); });
  return all;
}

// A function with these parameters, which the table gets for each count from `least` on.
template <class... Types>
class Signature {
 public:
  template <size_t least, class Call>
  static void add(Table& table, const char* name, Call call) {
    table.insert({{name, least}, overload<Call>(std::make_index_sequence<least>())});
    if constexpr (least < sizeof...(Types)) add<least + 1>(table, name, call);
  }

 private:
  template <size_t i>
  using At = Argument<std::tuple_element_t<i, std::tuple<Types...>>>;

  template <class Call, size_t... i>
  static Overload overload(std::index_sequence<i...>) {
    return {[](const Args& a) { return results(Call()(a.spelling, At<i>::read(a, i)...)); },
            [](const Args& a) { return (At<i>::fits(a.list[i]) && ...); }};
  }
};

#define ADD(label, call, least, ...) Signature<__VA_ARGS__>::template add<least>(table, label, call)
#define NAMED(label, function, ...) \
  ADD(label, ([](Spelling, const auto&... all) { return function(all...); }), __VA_ARGS__)
#define FUNCTION(space, name, ...) NAMED(#name, space::name, __VA_ARGS__)
#define NAMED_METHOD(label, name, ...)                                            \
  ADD(label, ([](Spelling spelling, const Tensor& x, const auto&... rest) {       \
        return spelling == Spelling::Method ? x.name(rest...) : name(x, rest...); \
      }),                                                                         \
      __VA_ARGS__)
#define METHOD(name, ...) NAMED_METHOD(#name, name, __VA_ARGS__)
#define ONLY_METHOD(name, ...)                                                                 \
  ADD(#name, ([](Spelling, const Tensor& x, const auto&... rest) { return x.name(rest...); }), \
      __VA_ARGS__)

}  // namespace conformance
