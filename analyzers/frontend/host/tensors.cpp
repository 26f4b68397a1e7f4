#include "analyzers/frontend/host/tensors.h"

#include <llvm/ADT/StringSwitch.h>

namespace warpsight {
namespace {

constexpr int64_t kMostDimensions = 16;

bool is_class(clang::QualType type, llvm::StringRef name) {
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record && record->getIdentifier() && record->getName() == name &&
         isa<clang::NamespaceDecl>(record->getDeclContext()) &&
         llvm::is_contained({"at", "c10", "__warpsight"},
                            cast<clang::NamespaceDecl>(record->getDeclContext())->getName());
}

// What our stubs' catch-all parameter was made from.
std::vector<const clang::Expr*> parts_of(const clang::Expr* argument) {
  const auto* made = dyn_cast<clang::CXXConstructExpr>(argument->IgnoreImplicit());
  if (!made || !is_class(made->getType(), "__anything")) return {};
  return {made->arg_begin(), made->arg_end()};
}

bool is_factory(llvm::StringRef name) {
  name.consume_front("new_");
  name.consume_back("_like");
  return llvm::is_contained({"empty", "zeros", "ones", "full", "rand", "randn"}, name);
}

}  // namespace

TensorModel::Tensor* TensorModel::tensor_at(Term address, const Expr* spelling) {
  const auto name = [&] { return parse_.text_of(spelling->getSourceRange()); };
  const Term handle = values_.load(address, context_.VoidPtrTy, name);
  const HostObject* object = terms_.value(handle) ? values_.object_of(handle) : nullptr;
  if (!object) return nullptr;
  const auto [entry, added] = known_.try_emplace(handle);
  if (added) entry->second = {.name = object->buffer.name, .is_input = object->is_input};
  if (entry->second.name.empty() && !isa<clang::CXXThisExpr>(spelling->IgnoreImplicit()))
    entry->second.name = name();
  settle_rank(entry->second);
  return &entry->second;
}

void TensorModel::put_tensor(Tensor tensor, Term result) {
  const Term handle = values_.fresh(context_.VoidPtrTy, {});
  known_[handle] = std::move(tensor);
  values_.store(result, context_.VoidPtrTy, handle);
}

Term TensorModel::tensor_symbol(const Tensor& tensor, const std::string& part, int bits) {
  return terms_.symbol(
      {.name = tensor.name + "." + part, .provisional = true, .is_input = tensor.is_input}, bits);
}

// From a check of dim() that the present way has passed.
void TensorModel::settle_rank(Tensor& tensor) {
  for (int64_t rank = 1; !tensor.rank && tensor.dimensions != 0 && rank <= kMostDimensions / 2;
       ++rank) {
    if (memory_.decide(terms_.make(Op::Eq, 1, tensor.dimensions, number(rank))) == true)
      tensor.rank = rank;
  }
  if (!tensor.rank) return;
  for (auto* known : {&tensor.sizes, &tensor.strides}) {
    while (!known->empty() && known->begin()->first < 0) {
      auto entry = known->extract(known->begin());
      entry.key() += *tensor.rank;
      if (entry.key() >= 0) known->insert(std::move(entry));
    }
  }
}

Term TensorModel::size_at(Tensor& tensor, int64_t dimension) {
  if (dimension < 0 && tensor.rank) dimension += *tensor.rank;
  Term& size = tensor.sizes[dimension];
  if (size == 0) size = tensor_symbol(tensor, "size(" + std::to_string(dimension) + ")");
  return size;
}

Term TensorModel::stride_at(Tensor& tensor, int64_t dimension) {
  if (dimension < 0 && tensor.rank) dimension += *tensor.rank;
  if (tensor.contiguous != 0 && memory_.decide(tensor.contiguous) == true &&
      (tensor.rank || dimension < 0)) {
    Term stride = number(1);
    for (int64_t inner = dimension + 1; inner < tensor.rank.value_or(0); ++inner)
      stride = terms_.make(Op::Mul, 64, stride, size_at(tensor, inner));
    return stride;
  }
  Term& stride = tensor.strides[dimension];
  if (stride == 0) stride = tensor_symbol(tensor, "stride(" + std::to_string(dimension) + ")");
  return stride;
}

Term TensorModel::count_of(Tensor& tensor) {
  if (!tensor.rank || tensor.count != 0) {
    if (tensor.count == 0) tensor.count = tensor_symbol(tensor, "numel()");
    return tensor.count;
  }
  Term count = number(1);
  for (int64_t dimension = 0; dimension < *tensor.rank; ++dimension)
    count = terms_.make(Op::Mul, 64, count, size_at(tensor, dimension));
  return count;
}

// In elements. A tensor whose strides the host never asks for is used as if it were contiguous.
Term TensorModel::extent_of(Tensor& tensor) {
  if (tensor.strides.empty()) return count_of(tensor);
  if (!tensor.rank) return 0;
  Term extent = number(1);
  for (int64_t dimension = 0; dimension < *tensor.rank; ++dimension) {
    const Term span =
        terms_.make(Op::Mul, 64, add(size_at(tensor, dimension), -1), stride_at(tensor, dimension));
    extent = terms_.make(Op::Add, 64, extent, span);
  }
  return extent;
}

// A new, contiguous tensor of the same shape.
TensorModel::Tensor TensorModel::shape_of(Tensor& tensor) {
  const Term count = tensor.rank ? 0 : count_of(tensor);
  for (int64_t dimension = 0; dimension < tensor.rank.value_or(0); ++dimension)
    size_at(tensor, dimension);
  return {.rank = tensor.rank, .sizes = tensor.sizes, .count = count, .contiguous = number(1, 1)};
}

bool TensorModel::may_write_tensor(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  const QualType given = function.getReturnType();
  if (method && is_class(method->getFunctionObjectParameterType(), "Tensor") &&
      (given->isVoidType() || given->isPointerType() ||
       llvm::StringRef(given.getCanonicalType().getAsString()).contains("Tensor")) &&
      !is_class(given, "TensorOptions")) {
    return true;
  }
  return llvm::any_of(function.parameters(), [](const clang::ParmVarDecl* parameter) {
    return is_class(parameter->getType().getNonReferenceType(), "__anything");
  });
}

void TensorModel::give_data(Tensor& tensor, const Expr* at) {
  tensor.data = values_.allocate(at, Residence::Unknown, 0);
  values_.object_of(tensor.data)->is_tensor = true;
}

std::optional<TensorModel::Tensor> TensorModel::make_tensor(const Expr* shape) {
  const std::vector<const Expr*> parts = parts_of(shape);
  if (parts.size() == 1 &&
      (is_class(parts[0]->getType(), "Tensor") || is_class(parts[0]->getType(), "ArrayRef"))) {
    Tensor* model = tensor_at(code_.lvalue(parts[0]), parts[0]);
    return model ? shape_of(*model) : Tensor{};
  }
  if (parts.empty() ||
      !llvm::all_of(parts, [](const Expr* part) { return part->getType()->isIntegerType(); }))
    return std::nullopt;
  Tensor made{.rank = std::ssize(parts), .contiguous = number(1, 1)};
  for (const Expr* part : parts) {
    const Term size = values_.convert(part->isGLValue() ? code_.read(part) : code_.rvalue(part),
                                      part->getType(), context_.LongTy);
    made.sizes.emplace(std::ssize(made.sizes), size);
  }
  return made;
}

std::optional<Term> TensorModel::tensor_method(const clang::CXXMemberCallExpr* call, Term result) {
  enum Method : uint8_t {
    Other,
    Size,
    Stride,
    Count,
    Rank,
    Contiguous,
    Sizes,
    Data,
    Same,
    Copy,
    Packed,
    Resize
  };
  const llvm::StringRef name = name_of(call->getMethodDecl());
  const Method method = llvm::StringSwitch<Method>(name)
                            .Case("size", Size)
                            .Case("stride", Stride)
                            .Case("numel", Count)
                            .Cases({"dim", "ndimension"}, Rank)
                            .Case("is_contiguous", Contiguous)
                            .Case("sizes", Sizes)
                            .Cases({"data_ptr", "mutable_data_ptr", "const_data_ptr", "data"}, Data)
                            .Cases({"zero_", "fill_", "detach"}, Same)
                            .Cases({"contiguous", "clone"}, Copy)
                            .Cases({"resize_", "resize_as_"}, Resize)
                            .Default(name.contains("packed_accessor") ? Packed : Other);
  const Expr* object = call->getImplicitObjectArgument();
  if (method == Other || (method == Packed && !object->isLValue())) return std::nullopt;
  const Term address =
      object->getType()->isPointerType() ? code_.rvalue(object) : code_.lvalue(object);
  Tensor* tensor = tensor_at(address, object);
  if (!tensor) return std::nullopt;
  const auto lazily = [&](Term& symbol, const char* part, int bits) {
    return symbol != 0 ? symbol : symbol = tensor_symbol(*tensor, part, bits);
  };
  // These write its data, or may give another handle to it.
  if (tensor->data != 0 && (method == Same || method == Copy || method == Resize))
    contents_.note_written(tensor->data);
  switch (method) {
    case Size:
    case Stride: {
      const auto dimension = terms_.value(code_.size_argument(call, 0));
      if (!dimension || std::abs(static_cast<int64_t>(*dimension)) > kMostDimensions)
        return values_.fresh(call);
      return (this->*(method == Size ? &TensorModel::size_at : &TensorModel::stride_at))(
          *tensor, static_cast<int64_t>(*dimension));
    }
    case Count: return count_of(*tensor);
    case Rank:
      return tensor->rank && tensor->dimensions == 0 ? number(*tensor->rank)
                                                     : lazily(tensor->dimensions, "dim()", 64);
    case Contiguous:
      return call->getArg(0)->isDefaultArgument() ? lazily(tensor->contiguous, "is_contiguous()", 1)
                                                  : values_.fresh(call);
    case Data:
      if (tensor->data == 0) give_data(*tensor, call);
      values_.object_of(tensor->data)->buffer.name = tensor->name;
      tensor->element_bytes =
          std::max(tensor->element_bytes, size_of(context_, call->getType()->getPointeeType()));
      return tensor->data;
    case Packed:
      if (const clang::TemplateArgumentList* arguments =
              call->getMethodDecl()->getTemplateSpecializationArgs())
        tensor->rank = arguments->get(1).getAsIntegral().getExtValue();
      return std::nullopt;  // its body asks for the rest
    case Resize: *tensor = {.name = tensor->name}; [[fallthrough]];
    case Sizes:
    case Same:
      values_.store(result, context_.VoidPtrTy,
                    values_.load(address, context_.VoidPtrTy, [] { return ""; }));
      break;
    default: {
      Tensor copy = shape_of(*tensor);
      copy.name = tensor->name;
      copy.is_input = tensor->is_input;
      if (name == "clone") copy.contiguous = tensor->contiguous;
      put_tensor(std::move(copy), result);
    }
  }
  return result;
}

// `x.sizes()[i]`: the list that sizes() gives holds its tensor's pointer.
std::optional<Term> TensorModel::size_list_call(const clang::CallExpr* call) {
  const Expr* list = call->getArg(0);
  const Term handle =
      terms_.value(code_.lvalue(list)) ? memory_.load(*terms_.value(code_.lvalue(list)), 8) : 0;
  const auto dimension = terms_.value(code_.size_argument(call, 1));
  if (!known_.contains(handle) || !dimension || *dimension > kMostDimensions) return std::nullopt;
  settle_rank(known_[handle]);
  const Term place = values_.temporary(context_.LongTy);
  values_.store(place, context_.LongTy, size_at(known_[handle], static_cast<int64_t>(*dimension)));
  return place;
}

std::optional<Term> TensorModel::tensor_call(const clang::CallExpr* call, Term result) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (!callee || parse_.is_users(callee->getCanonicalDecl()->getLocation())) return std::nullopt;
  run_.sets_device |= name_of(callee) == "set_device";
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const QualType owner = method ? method->getFunctionObjectParameterType() : QualType();
  if (is_class(owner, "ArrayRef") && callee->getOverloadedOperator() == clang::OO_Subscript &&
      isa<clang::CXXOperatorCallExpr>(call)) {
    return size_list_call(call);
  }
  const bool makes =
      is_class(call->getType(), "Tensor") && is_factory(name_of(callee)) && call->getNumArgs() > 0;
  const auto* member =
      is_class(owner, "Tensor") ? dyn_cast<clang::CXXMemberCallExpr>(call) : nullptr;
  if (!makes && !member) return std::nullopt;
  if (result == 0 && call->getType()->isRecordType()) result = values_.temporary(call->getType());
  if (!makes) return tensor_method(member, result);
  std::optional<Tensor> made = make_tensor(call->getArg(0));
  if (!made) return std::nullopt;
  if (name_of(callee).contains("empty")) {
    give_data(*made, call);
    contents_.note_fresh(made->data);
  }
  put_tensor(std::move(*made), result);
  return result;
}

// Ties each count to its sizes, merges the sizes that the host has checked to be equal, and gives
// each tensor's data its extent.
void TensorModel::settle_sizes(LaunchSite& site) {
  std::vector<Term> extents;
  std::unordered_map<Term, Term> counts;
  for (auto& [handle, tensor] : known_) {
    settle_rank(tensor);
    if (terms_[tensor.count].op == Op::Symbol && (tensor.rank || !tensor.sizes.empty()) &&
        !counts.contains(tensor.count)) {
      Term count = number(1);
      for (int64_t dimension = 0; dimension < tensor.rank.value_or(0); ++dimension)
        size_at(tensor, dimension);
      for (const auto& [dimension, size] : tensor.sizes)
        count = terms_.make(Op::Mul, 64, count, size);
      // With no rank to say how they relate, a count beside sizes is nobody's to choose.
      if (tensor.rank) counts[tensor.count] = count;
      if (!tensor.rank) terms_.symbol_of(tensor.count).is_input = false;
    }
    const Term extent = tensor.data == 0 || tensor.element_bytes == 0 ? 0 : extent_of(tensor);
    extents.push_back(extent == 0 ? 0
                                  : terms_.make(Op::Mul, 64, extent, number(tensor.element_bytes)));
  }
  const auto rewrite = [&](const std::unordered_map<Term, Term>& facts) {
    for (const std::span<Term> roots :
         {std::span<Term>(site.grid), std::span<Term>(site.block), std::span(site.arguments),
          std::span(site.conditions), std::span(extents),
          std::span(&site.dynamic_shared_bytes, 1)}) {
      terms_.substitute(roots, facts);
    }
  };
  rewrite(counts);
  for (size_t i = 0; i < site.conditions.size(); ++i) {
    const TermNode test = terms_[site.conditions[i]];
    if (test.op != Op::Eq) continue;
    // The later unknown gives way, which keeps the name that was met first.
    for (const auto& [side, other] :
         {std::minmax(test.a, test.b, std::greater()), std::minmax(test.a, test.b)}) {
      if (terms_[side].op != Op::Symbol || terms_.bits(side) != 64 ||
          (known_.empty() && terms_.symbol_of(side).is_input) ||
          (terms_.value(other) && !terms_.symbol_of(side).is_input) ||
          llvm::is_contained(terms_.symbols_in({&other, 1}), side)) {
        continue;
      }
      rewrite({{side, other}});
      break;
    }
  }
  llvm::erase(site.conditions, number(1, 1));
  for (const auto& [entry, extent] : llvm::zip(known_, extents)) {
    if (entry.second.data != 0) values_.object_of(entry.second.data)->buffer.bytes = extent;
  }
}

}  // namespace warpsight
