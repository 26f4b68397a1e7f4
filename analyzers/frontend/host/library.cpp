#include "analyzers/frontend/host/library.h"

#include <llvm/ADT/StringSwitch.h>

namespace warpsight {
namespace {

// The element type, if `record` is a std::vector.
clang::QualType vector_element(const clang::CXXRecordDecl* record) {
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (!instance || !instance->isInStdNamespace() || instance->getName() != "vector") return {};
  return instance->getTemplateArgs()[0].getAsType();
}

// The result of `typeid(A) == typeid(B)`, or of `!=`.
std::optional<bool> compare_types(const clang::ASTContext& context, const clang::CallExpr* call) {
  const auto* comparison = dyn_cast<clang::CXXOperatorCallExpr>(call);
  if (!comparison || !comparison->isComparisonOp()) return std::nullopt;
  const auto* a = dyn_cast<clang::CXXTypeidExpr>(call->getArg(0)->IgnoreParenImpCasts());
  const auto* b = dyn_cast<clang::CXXTypeidExpr>(call->getArg(1)->IgnoreParenImpCasts());
  if (!a || !b || !a->isTypeOperand() || !b->isTypeOperand()) return std::nullopt;
  return context.hasSameType(a->getTypeOperand(context), b->getTypeOperand(context)) ==
         (comparison->getOperator() == clang::OO_EqualEqual);
}

}  // namespace

// By the name of a cudaDeviceProp member or of a cudaDeviceAttr, in lower case. 0 if unknown.
Term LibraryCalls::device_attribute(llvm::StringRef name) {
  const Architecture& arch = run_.gpu.arch;
  const auto value =
      llvm::StringSwitch<int64_t>(name)
          .Case("warpsize", kWarpSize)
          .Cases({"maxthreadsperblock", "maxthreadsdim[0]", "maxthreadsdim[1]", "maxblockdimx",
                  "maxblockdimy"},
                 kMaxThreadsPerBlock)
          .Cases({"maxthreadsdim[2]", "maxblockdimz"}, kMaxBlockZ)
          .Cases({"maxgridsize[0]", "maxgriddimx"}, kMaxGridX)
          .Cases({"maxgridsize[1]", "maxgridsize[2]", "maxgriddimy", "maxgriddimz"}, kMaxGridYZ)
          .Cases({"major", "computecapabilitymajor"}, arch.sm / 10)
          .Cases({"minor", "computecapabilityminor"}, arch.sm % 10)
          .Case("maxthreadspermultiprocessor", int64_t{arch.max_warps_per_sm} * kWarpSize)
          .Case("maxblockspermultiprocessor", arch.max_blocks_per_sm)
          .Cases({"sharedmemperblock", "maxsharedmemoryperblock"}, kSharedBytesWithoutOptIn)
          .Cases({"sharedmemperblockoptin", "maxsharedmemoryperblockoptin"},
                 arch.max_shared_bytes_per_block())
          .Cases({"sharedmempermultiprocessor", "maxsharedmemorypermultiprocessor"},
                 arch.shared_bytes_per_sm)
          .Cases({"regsperblock", "regspermultiprocessor"}, kRegistersPerSm)
          .Case("multiprocessorcount",
                run_.gpu.product_named ? run_.gpu.product.multiprocessors : -1)
          .Default(-1);
  return value < 0 ? 0 : number(value);
}

void LibraryCalls::describe_device(Term address, QualType properties) {
  values_.forget(address, size_of(context_, properties));
  const clang::RecordDecl* record = properties->getAsRecordDecl();
  if (!record) return;
  for (const clang::FieldDecl* field : record->fields()) {
    if (size_of(context_, field->getType()) > 12) continue;
    for (const Scalar& scalar : values_.scalars(field->getType())) {
      const Term value = device_attribute(field->getName().lower() + scalar.path);
      if (value == 0) continue;
      values_.store(add(address, offset_of(context_, field) + scalar.offset), scalar.type,
                    terms_.make(Op::Copy, values_.bits_of(scalar.type), value));
    }
  }
}

std::optional<Term> LibraryCalls::math_call(const clang::CallExpr* call, llvm::StringRef name) {
  const QualType type = call->getType();
  if (call->isGLValue() || !type->isArithmeticType() || call->getNumArgs() == 0 ||
      !llvm::all_of(call->arguments(),
                    [](const Expr* argument) { return argument->getType()->isArithmeticType(); })) {
    return std::nullopt;
  }
  const bool real = type->isFloatingType();
  const bool is_signed = type->isSignedIntegerType();
  const auto argument = [&](unsigned i) -> Term {
    return i < call->getNumArgs()
               ? values_.convert(code_.rvalue(call->getArg(i)), call->getArg(i)->getType(), type)
               : 0;
  };
  if (name == "expect") return argument(0);
  if (name == "gcd" && !real && call->getNumArgs() == 2) {
    const std::array both{argument(0), argument(1)};
    const auto is_power = [&](Term term) {
      return std::has_single_bit(terms_.value(term).value_or(0));
    };
    if (llvm::none_of(both, is_power)) return values_.fresh(call);
    // With a power of two, it is the lowest bit that either has.
    const int bits = values_.bits_of(type);
    const Term either = terms_.make(Op::Or, bits, both[0], both[1]);
    return terms_.make(Op::And, bits, either, terms_.make(Op::Sub, bits, number(0, bits), either));
  }
  const auto op = llvm::StringSwitch<std::optional<Op>>(name)
                      .Cases({"min", "umin", "fmin", "fminf"}, real        ? Op::FMin
                                                               : is_signed ? Op::SMin
                                                                           : Op::UMin)
                      .Cases({"max", "umax", "fmax", "fmaxf"}, real        ? Op::FMax
                                                               : is_signed ? Op::SMax
                                                                           : Op::UMax)
                      .Cases({"ceil", "ceilf"}, Op::FCeil)
                      .Cases({"floor", "floorf"}, Op::FFloor)
                      .Cases({"sqrt", "sqrtf"}, Op::FSqrt)
                      .Cases({"log2", "log2f"}, Op::FLog2)
                      .Cases({"pow", "powf"}, Op::FPow)
                      .Case("clz", Op::Clz)
                      .Case("ctz", Op::Ctz)
                      .Case("popcount", Op::Popcount)
                      .Default(std::nullopt);
  if (!op) return std::nullopt;
  const Term first = argument(0);
  return terms_.make(*op, values_.bits_of(type), first, argument(1));
}

// A vector is its data and its size, until a call that we do not follow changes it.
bool LibraryCalls::construct_vector(Term address, const clang::CXXConstructExpr* construction) {
  const QualType element = vector_element(construction->getConstructor()->getParent());
  if (element.isNull() || construction->getNumArgs() == 0) return false;
  const Expr* first = construction->getArg(0);
  if (isa<clang::CXXStdInitializerListExpr>(first->IgnoreImplicit())) {
    code_.initialize(address, first);
    return true;
  }
  if (!first->getType()->isIntegerType()) return false;
  const Term count = values_.convert(code_.rvalue(first), first->getType(), context_.LongTy);
  const auto& arguments =
      cast<clang::ClassTemplateSpecializationDecl>(construction->getConstructor()->getParent())
          ->getTemplateArgs();
  const clang::CXXRecordDecl* allocator =
      arguments.size() > 1 ? arguments[1].getAsType()->getAsCXXRecordDecl() : nullptr;
  const Term data = values_.allocate(
      construction,
      !allocator || allocator->isInStdNamespace() ? Residence::Pageable : Residence::Unknown,
      terms_.make(Op::Mul, 64, count, number(size_of(context_, element))));
  if (const HostObject* holder = values_.object_of(address))
    values_.name_after(data, holder->buffer.name);
  values_.store(address, context_.VoidPtrTy, data);
  values_.store(add(address, 8), context_.LongTy, count);
  return true;
}

std::optional<Term> LibraryCalls::vector_call(const clang::CallExpr* call,
                                              const clang::CXXMethodDecl* method) {
  const QualType element = vector_element(method->getParent());
  const bool subscript = method->getOverloadedOperator() == clang::OO_Subscript &&
                         isa<clang::CXXOperatorCallExpr>(call);
  const auto* member = dyn_cast<clang::CXXMemberCallExpr>(call);
  if (element.isNull() || element->isBooleanType() ||
      !(subscript || (member && (name_of(method) == "data" || name_of(method) == "size")))) {
    return std::nullopt;
  }
  const Expr* object = subscript ? call->getArg(0) : member->getImplicitObjectArgument();
  const Term address =
      object->getType()->isPointerType() ? code_.rvalue(object) : code_.lvalue(object);
  const auto name = [&] { return spelling(call); };
  if (name_of(method) == "size") return values_.load(add(address, 8), context_.LongTy, name);
  const Term data = values_.load(address, context_.VoidPtrTy, name);
  if (!subscript) return data;
  return terms_.make(
      Op::Add, 64, data,
      terms_.make(Op::Mul, 64, code_.rvalue(call->getArg(1)), number(size_of(context_, element))));
}

// False if the call must still be treated as one that we cannot see into.
bool LibraryCalls::runtime_call(const clang::CallExpr* call, const RuntimeFunction& function) {
  const auto argument = [&](unsigned index) { return code_.rvalue(call->getArg(index)); };
  switch (function.role) {
    case RuntimeRole::Allocate: memory_calls_.allocate(call, function); break;
    case RuntimeRole::Free: memory_calls_.release(call, call->getArg(0), &function); break;
    case RuntimeRole::Copy: memory_calls_.copy(call, function); break;
    case RuntimeRole::Set: memory_calls_.set(call, function); break;
    case RuntimeRole::Launch: launches_.runtime_launch(call, function.form); break;
    case RuntimeRole::OptIn: launches_.note_opt_in(call); break;
    case RuntimeRole::KernelHandle:
      values_.store(argument(0), context_.VoidPtrTy, argument(1));
      break;
    case RuntimeRole::Pin:
      values_.for_each_object(
          argument(0), [](HostObject& object) { object.buffer.residence = Residence::Pinned; });
      break;
    case RuntimeRole::DeviceProperties:
      describe_device(argument(0), call->getArg(0)->getType()->getPointeeType());
      break;
    case RuntimeRole::DeviceAttribute: {
      const auto* attribute = dyn_cast<clang::DeclRefExpr>(call->getArg(1)->IgnoreParenImpCasts());
      llvm::StringRef which = attribute ? attribute->getDecl()->getName() : "";
      which.consume_front("cudaDevAttr");
      const Term value = device_attribute(which.lower());
      if (value == 0) return false;
      values_.store(argument(0), context_.IntTy, terms_.make(Op::Copy, 32, value));
      break;
    }
    case RuntimeRole::UnreadableOptIn: launches_.note_unreadable_opt_in(); return false;
    case RuntimeRole::SetDevice: run_.sets_device = true; return false;
    case RuntimeRole::FreeAll: run_.lost_a_free = true; return false;
  }
  return true;
}

std::optional<Term> LibraryCalls::library_call(const clang::CallExpr* call,
                                               const clang::FunctionDecl* callee) {
  if (const auto same = compare_types(context_, call)) return number(*same, 1);
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(callee)) return vector_call(call, method);
  const llvm::StringRef name = name_of(callee);
  const unsigned count = call->getNumArgs();
  const Term success = number(0, values_.bits_of(call->getType()));
  if (count == 1 &&
      (name == "move" || name == "forward" || name == "addressof" || name == "__addressof")) {
    return code_.lvalue(call->getArg(0));
  }
  if ((name == "malloc" && count == 1) || (name == "calloc" && count == 2)) {
    const Term bytes = code_.size_argument(call, 0);
    return values_.allocate(
        call, Residence::Pageable,
        count == 1 ? bytes : terms_.make(Op::Mul, 64, bytes, code_.size_argument(call, 1)));
  }
  if (name == "free" && count == 1) return memory_calls_.release(call, call->getArg(0)), success;
  const RuntimeFunction* function = find_runtime_function(name);
  if (function && count >= function->least_arguments && runtime_call(call, *function))
    return success;
  if (const auto value = command_line_.string_call(call, name)) return value;
  return math_call(call, name);
}

}  // namespace warpsight
