// A stub for PyTorch's tensors. The front end knows their sizes and pointers by
// name; operations on whole tensors take anything.
#pragma once

#include <array>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>
#ifdef __WARPSIGHT_STANDARD_LIBRARY__
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <unordered_map>
#endif

#include "Dispatch.h"
#include "TensorAccessor.h"

#define __WS_ANY_ARGUMENTS                                                                   \
  (__warpsight::__anything = {}, __warpsight::__anything = {}, __warpsight::__anything = {}, \
   __warpsight::__anything = {}, __warpsight::__anything = {})

namespace c10 {

using std::make_optional, std::nullopt, std::nullopt_t, std::optional;
using string_view = std::string;
using DeviceIndex = int8_t;

template <class _Tp>
struct ArrayRef {
  using value_type = _Tp;
  ArrayRef();
  ArrayRef(const _Tp&);
  ArrayRef(const _Tp*, size_t);
  ArrayRef(std::initializer_list<_Tp>);
  ArrayRef(const std::vector<_Tp>&);
  template <size_t _Count>
  ArrayRef(const _Tp (&)[_Count]);
  template <size_t _Count>
  ArrayRef(const std::array<_Tp, _Count>&);
  const _Tp& operator[](size_t) const, &at(size_t) const, &front() const, &back() const;
  const _Tp *begin() const, *end() const, *data() const;
  size_t size() const;
  bool empty() const, equals(ArrayRef) const;
  ArrayRef slice(size_t, size_t = 0) const;
  std::vector<_Tp> vec() const;
  friend bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }
  friend bool operator!=(ArrayRef a, ArrayRef b) { return !a.equals(b); }

 private:
  void* tensor_;  // whose sizes it lists, if that is what it does
};
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;
// A symbolic size is a plain one by the time that a kernel is launched.
struct SymInt {
  constexpr SymInt(int64_t value = 0) : value_(value) {}
  constexpr int64_t guard_int(const char*, int64_t) const { return value_; }
  constexpr int64_t expect_int() const { return value_; }
  int64_t value_;
};
using SymIntArrayRef = ArrayRef<SymInt>;

template <class _Tp>
struct MaybeOwned {
  constexpr const _Tp& operator*() const { return held_; }
  constexpr const _Tp* operator->() const { return &held_; }
  _Tp held_;
};
std::ostream& operator<<(std::ostream&, IntArrayRef), &operator<<(std::ostream&, ScalarType);

enum class DeviceType : int8_t { CPU, CUDA };
enum class Layout : int8_t { Strided, Sparse };
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
constexpr Layout kStrided = Layout::Strided;
enum class DispatchKey : uint16_t { CPU, CUDA, Meta, Autograd, AutogradCPU, AutogradCUDA };
std::string DeviceTypeName(DeviceType, bool = false);

struct Device {
  Device(DeviceType, DeviceIndex = -1);
  Device(const std::string&);
  DeviceType type() const;
  DeviceIndex index() const;
  bool is_cuda() const, has_index() const, is_meta() const,
      is_cpu() const, operator==(const Device&) const, operator!=(const Device&) const;
};

// What dtype() and the older type() give.
struct TypeMeta {
  operator ScalarType() const;
  ScalarType toScalarType() const, scalarType() const;
  size_t itemsize() const;
  const char* name() const;
  bool is_cuda() const;
};

struct TensorOptions {
  TensorOptions __WS_ANY_ARGUMENTS;
  TypeMeta dtype() const;
  Device device() const;
  TensorOptions dtype(__warpsight::__anything) const,
      device(__warpsight::__anything, int = 0) const, layout(Layout) const,
      memory_format(MemoryFormat) const, requires_grad(bool) const, pinned_memory(bool) const;
};
TensorOptions dtype(__warpsight::__anything), device(__warpsight::__anything);

struct Scalar {
  template <class _Tp, class = __warpsight::__if<__is_convertible(_Tp, double)>>
  Scalar(_Tp);
  template <class _Tp>
  _Tp to() const;
  double toDouble() const;
  float toFloat() const;
  int toInt() const;
  int64_t toLong() const;
  bool toBool() const;
};

struct DeviceGuard {
  DeviceGuard __WS_ANY_ARGUMENTS;
  void set_index(DeviceIndex), set_device(Device), reset_device(Device);
};
using OptionalDeviceGuard = DeviceGuard;

template <class _Tp>
std::vector<_Tp> irange(_Tp);

}  // namespace c10

namespace at {

#define __WS_PACKED_ACCESSOR(name, index, ...)                                                     \
  template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,            \
            ##__VA_ARGS__>                                                                         \
  constexpr GenericPackedTensorAccessor<_Tp, _Rank, _Traits, index> name() const {                 \
    GenericPackedTensorAccessor<_Tp, _Rank, _Traits, index> packed{data_ptr<_Tp>()};               \
    for (size_t i = 0; i < _Rank; ++i) packed.sizes_[i] = size(i), packed.strides_[i] = stride(i); \
    return packed;                                                                                 \
  }

// Operations that are both methods and functions.
#define __WS_TENSOR_OPERATIONS(each)                                                               \
  each(abs) each(add) each(addmm) each(all) each(any) each(argmax) each(argsort) each(bmm)         \
      each(clamp) each(clone) each(cumsum) each(div) each(exp) each(flatten) each(flip)            \
          each(gather) each(index_select) each(log) each(masked_select) each(matmul) each(mean)    \
              each(mm) each(mul) each(narrow) each(nonzero) each(norm) each(permute) each(pow)     \
                  each(reshape) each(select) each(sigmoid) each(slice) each(softmax) each(sqrt)    \
                      each(squeeze) each(sub) each(sum) each(t) each(tanh) each(transpose)         \
                          each(unsqueeze) each(bernoulli) each(ceil) each(eq) each(floor) each(ge) \
                              each(gt) each(le) each(lt) each(masked_fill) each(ne) each(isinf)    \
                                  each(isnan)
#define __WS_TENSOR_METHOD(name) Tensor name __WS_ANY_ARGUMENTS const;
#define __WS_TENSOR_FUNCTION(name)                                                       \
  Tensor name(const Tensor&, __warpsight::__anything = {}, __warpsight::__anything = {}, \
              __warpsight::__anything = {});
#define __WS_TENSOR_OUT(name) Tensor& name##_out __WS_ANY_ARGUMENTS;
#define __WS_TENSOR_FACTORY(name) Tensor name __WS_ANY_ARGUMENTS;
#define __WS_TENSOR_METHODS(each)                                                                  \
  each(add_) each(clamp_) each(contiguous) each(copy_) each(cpu) each(cuda) each(detach)           \
      each(div_) each(expand) each(expand_as) each(fill_) each(index) each(index_put_)             \
          each(masked_fill_) each(mul_) each(new_empty) each(new_full) each(new_ones)              \
              each(new_zeros) each(repeat) each(resize_) each(resize_as_) each(sub_) each(to)      \
                  each(toType) each(type_as) each(view) each(view_as) each(zero_) each(as_strided) \
                      each(grad)
#define __WS_TENSOR_FACTORIES(each)                                                         \
  each(arange) each(cat) each(empty) each(empty_like) each(empty_strided) each(eye)         \
      each(from_blob) each(full) each(full_like) each(ones) each(ones_like) each(rand)      \
          each(rand_like) each(randint) each(randn) each(randperm) each(stack) each(tensor) \
              each(where) each(zeros) each(zeros_like)

class Tensor {
 public:
  int64_t size(int64_t dimension) const, stride(int64_t dimension) const;
  int64_t numel() const, dim() const, ndimension() const, element_size() const, itemsize() const,
      nbytes() const, storage_offset() const, get_device() const;
  IntArrayRef sizes() const, strides() const;
  ScalarType scalar_type() const;
  TypeMeta dtype() const, type() const;
  Device device() const;
  Layout layout() const;
  TensorOptions options() const;
  MemoryFormat suggest_memory_format() const;
  bool defined() const, is_cuda() const, is_cpu() const, is_sparse() const, is_complex() const,
      is_floating_point() const, requires_grad() const, is_same_size(const Tensor&) const,
      is_meta() const, is_mtia() const, is_xpu() const, is_non_overlapping_and_dense() const,
      is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const;
  std::string toString() const;

  void *data_ptr() const, *mutable_data_ptr() const;
  const void* const_data_ptr() const;
  template <class _Tp>
  _Tp* data_ptr() const;
  template <class _Tp>
  _Tp* mutable_data_ptr() const;
  template <class _Tp>
  const _Tp* const_data_ptr() const;
  template <class _Tp>
  _Tp* data() const;
  template <class _Tp>
  _Tp item() const;
  Scalar item() const;

  template <class _Tp, size_t _Rank>
  TensorAccessor<_Tp, _Rank> accessor() const;
  __WS_PACKED_ACCESSOR(packed_accessor32, int32_t)
  __WS_PACKED_ACCESSOR(packed_accessor64, int64_t)
  __WS_PACKED_ACCESSOR(packed_accessor, _Index, class _Index = int64_t)
  __WS_PACKED_ACCESSOR(generic_packed_accessor, _Index, class _Index = int64_t)

  Tensor operator[](__warpsight::__anything) const, operator-() const, max() const, min() const;
  Tensor& operator=(Scalar);
  std::tuple<Tensor, Tensor> max(int64_t, bool = false) const, min(int64_t, bool = false) const,
      sort __WS_ANY_ARGUMENTS const, topk __WS_ANY_ARGUMENTS const;
  std::vector<Tensor> chunk __WS_ANY_ARGUMENTS const, split __WS_ANY_ARGUMENTS const;
  __WS_TENSOR_OPERATIONS(__WS_TENSOR_METHOD)
  __WS_TENSOR_METHODS(__WS_TENSOR_METHOD)
  template <class _Self = Tensor>
  constexpr MaybeOwned<_Self> expect_contiguous() const {
    return {contiguous()};
  }

 private:
  void* impl_ = nullptr;
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

// Kernels in this namespace still mean the mathematical functions by these names.
using ::abs, ::ceil, ::exp, ::floor, ::isinf, ::isnan, ::log, ::max, ::min, ::pow, ::sqrt, ::tanh;
__WS_TENSOR_OPERATIONS(__WS_TENSOR_FUNCTION)
__WS_TENSOR_OPERATIONS(__WS_TENSOR_OUT)
__WS_TENSOR_FACTORIES(__WS_TENSOR_FACTORY)
Tensor max(const Tensor&), min(const Tensor&), max(const Tensor&, const Tensor&),
    min(const Tensor&, const Tensor&);
std::tuple<Tensor, Tensor> max(const Tensor&, int64_t, bool = false),
    min(const Tensor&, int64_t, bool = false), sort(const Tensor&, int64_t = -1, bool = false);

#define __WS_TENSOR_OPERATOR(symbol)                                                            \
  Tensor operator symbol(const Tensor&, const Tensor&), operator symbol(const Tensor&, Scalar), \
                                                        operator symbol(Scalar, const Tensor&);
#define __WS_TENSOR_ARITHMETIC(symbol) \
  __WS_TENSOR_OPERATOR(symbol) Tensor operator symbol## = (const Tensor&, __warpsight::__anything);
// clang-format off
__WS_TENSOR_ARITHMETIC(+) __WS_TENSOR_ARITHMETIC(-) __WS_TENSOR_ARITHMETIC(*)
__WS_TENSOR_ARITHMETIC(/) __WS_TENSOR_OPERATOR(==) __WS_TENSOR_OPERATOR(!=) __WS_TENSOR_OPERATOR(<)
__WS_TENSOR_OPERATOR(<=) __WS_TENSOR_OPERATOR(>) __WS_TENSOR_OPERATOR(>=)
    // clang-format on

    std::ostream& operator<<(std::ostream&, const Tensor&);
optional<Device> device_of(const Tensor&);

struct TensorArg {
  TensorArg(const Tensor&, const char*, int);
  const Tensor* operator->() const;
};
using CheckedFrom = const char*;
void checkAllSameGPU __WS_ANY_ARGUMENTS, checkAllSameType __WS_ANY_ARGUMENTS,
    checkContiguous __WS_ANY_ARGUMENTS;

struct Context {
  bool deterministicAlgorithms() const;
  void alertNotDeterministic(const char*) const;
};
Context& globalContext();

template <class _Tp>
constexpr _Tp ceil_div(_Tp a, _Tp b) {
  return (a + b - 1) / b;
}
template <class _Tp>
constexpr _Tp round_up(_Tp a, _Tp b) {
  return ceil_div(a, b) * b;
}

namespace indexing {
using Slice = __warpsight::__anything;
constexpr int None = 0, Ellipsis = 0;
}  // namespace indexing

}  // namespace at

namespace caffe2 {
using c10::TypeMeta;
}
namespace torch {
using Dtype = ScalarType;
struct NoGradGuard {};
}  // namespace torch
