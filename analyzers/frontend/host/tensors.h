// PyTorch's tensors, as far as their shapes and the extents of their data go.
//
// A handle holds one pointer, which its copies share, and what is known of the tensor is kept
// under that. Whatever is not modelled here falls to the stub's declaration, and so is unknown.
#pragma once

#include "analyzers/frontend/host/contents.h"

namespace warpsight {

class TensorModel : CallModel {
 public:
  TensorModel(const CallModel& base, DeviceContents& contents)
      : CallModel(base), contents_(contents) {}

  void start_entry() { known_.clear(); }
  std::optional<Term> tensor_call(const clang::CallExpr* call, Term result);
  void settle_sizes(LaunchSite& site);
  // Whether a function that is not followed may write a tensor, or give another way to write one.
  static bool may_write_tensor(const clang::FunctionDecl& function);

 private:
  struct Tensor {
    std::string name;
    bool is_input = false;
    std::optional<int64_t> rank;
    // By dimension, which is negative only while the rank is unknown.
    std::map<int64_t, Term> sizes;
    std::map<int64_t, Term> strides;
    Term count = 0;  // these three as symbols, once host code has asked
    Term dimensions = 0;
    Term contiguous = 0;
    Term data = 0;
    int64_t element_bytes = 0;
  };

  std::optional<Term> tensor_method(const clang::CXXMemberCallExpr* call, Term result);
  std::optional<Term> size_list_call(const clang::CallExpr* call);
  std::optional<Tensor> make_tensor(const Expr* shape);
  void give_data(Tensor& tensor, const Expr* at);
  void put_tensor(Tensor tensor, Term result);
  Tensor* tensor_at(Term address, const Expr* spelling);
  Tensor shape_of(Tensor& tensor);
  Term tensor_symbol(const Tensor& tensor, const std::string& part, int bits = 64);
  void settle_rank(Tensor& tensor);
  Term size_at(Tensor& tensor, int64_t dimension);
  Term stride_at(Tensor& tensor, int64_t dimension);
  Term count_of(Tensor& tensor);
  Term extent_of(Tensor& tensor);

  DeviceContents& contents_;
  std::map<Term, Tensor> known_;  // by the pointer that a tensor's handles share
};

}  // namespace warpsight
