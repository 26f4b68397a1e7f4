// A stub for the ways in which an extension registers its functions with Python.
#pragma once

#include "../ATen/ATen.h"

namespace pybind11 {

struct arg {
  arg(const char*);
  arg& operator=(__warpsight::__anything);
};
struct gil_scoped_release {};
struct object {
  template <class _Tp>
  _Tp cast() const;
  object operator[](__warpsight::__anything) const;
  size_t size() const;
  bool is_none() const;
  void append(__warpsight::__anything);
};
using list = object;
using tuple = object;
using dict = object;
template <class... _Guards>
struct call_guard {};
template <class... _Parameters>
struct init {};

#define __WS_REGISTER(name)   \
  template <class... _Args>   \
  module_& name(_Args&&...) { \
    return *this;             \
  }
struct module_ {
  module_ __WS_ANY_ARGUMENTS;
  std::string& doc();
  arg attr(const char*);
  __WS_REGISTER(def)
  __WS_REGISTER(def_readonly)
  __WS_REGISTER(def_readwrite)
  __WS_REGISTER(def_submodule)
  __WS_REGISTER(impl)
  __WS_REGISTER(value)
  __WS_REGISTER(export_values)
};
using module = module_;
template <class... _Types>
using class_ = module_;
template <class _Tp>
using enum_ = module_;

}  // namespace pybind11

namespace py = pybind11;

namespace torch {
using Library = pybind11::module_;
template <class _Function>
_Function dispatch(c10::DispatchKey, _Function function) {
  return function;
}
template <class _Function>
_Function wrap_pybind_function(_Function function) {
  return function;
}
namespace autograd {
using Variable = Tensor;
using variable_list = std::vector<Tensor>;
using tensor_list = variable_list;
struct AutogradContext {
  void save_for_backward(variable_list), mark_non_differentiable(const variable_list&);
  variable_list get_saved_variables() const;
};
template <class _Derived>
struct Function {};
}  // namespace autograd
}  // namespace torch

#define __WS_PASTE(a, b) a##b
#define __WS_REGISTRATION(number, variable) \
  static void __WS_PASTE(__registration_, number)(pybind11::module_ & variable)
#define PYBIND11_MODULE(name, variable) __WS_REGISTRATION(__COUNTER__, variable)
#define TORCH_LIBRARY(name, variable) __WS_REGISTRATION(__COUNTER__, variable)
#define TORCH_LIBRARY_FRAGMENT(name, variable) __WS_REGISTRATION(__COUNTER__, variable)
#define TORCH_LIBRARY_IMPL(name, key, variable) __WS_REGISTRATION(__COUNTER__, variable)
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema
#define TORCH_FN(function) function
