#include "analyzers/frontend/declarations.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/StringSwitch.h>

namespace warpsight {
namespace {

constexpr size_t kMostScalars = 512;

void collect_functions(const Parse& parse, const clang::DeclContext* scope,
                       std::vector<const clang::FunctionDecl*>& found) {
  for (const clang::Decl* declaration : scope->noload_decls()) {
    if (declaration->isImplicit() || !parse.is_users(declaration->getLocation())) continue;
    if (const auto* pattern = dyn_cast<clang::ClassTemplateDecl>(declaration)) {
      declaration = pattern->getTemplatedDecl();
    }
    if (const clang::FunctionDecl* function = declaration->getAsFunction()) {
      if (!function->isTemplateInstantiation()) found.push_back(function);
    } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::CXXRecordDecl>(
                   declaration)) {
      collect_functions(parse, cast<clang::DeclContext>(declaration), found);
    }
  }
}

// The toolkit's, CUTLASS's and PyTorch's structs around the bits of a narrow format.
NumberType wrapped_type(const clang::CXXRecordDecl& record) {
  using enum NumberType;
  return llvm::StringSwitch<NumberType>(record.getName())
      .Cases({"__half", "half_t", "Half"}, F16)
      .Cases({"__nv_bfloat16", "bfloat16_t", "BFloat16"}, BF16)
      .Case("tfloat32_t", TF32)
      .Cases(
          {"__nv_fp8_e4m3", "__nv_fp8x2_e4m3", "__nv_fp8x4_e4m3", "float_e4m3_t", "Float8_e4m3fn"},
          E4M3)
      .Cases({"__nv_fp8_e5m2", "__nv_fp8x2_e5m2", "__nv_fp8x4_e5m2", "float_e5m2_t", "Float8_e5m2"},
             E5M2)
      .Default(Unknown);
}

NumberType number_type(const clang::ASTContext& context, const Scalar& scalar) {
  using enum NumberType;
  const clang::QualType type = scalar.type;
  const auto bits = static_cast<int>(8 * size_of(context, type));
  if (scalar.number != Unknown) return scalar.number;
  if (type->isPointerType() || type->isReferenceType()) return Pointer;
  if (type->isBooleanType()) return Bool;
  if (type->isIntegralOrEnumerationType())
    return integer_type(bits, type->isSignedIntegerOrEnumerationType());
  if (!type->isRealFloatingType()) return Unknown;
  return type->isBFloat16Type() ? BF16 : bits == 16 ? F16 : bits == 32 ? F32 : F64;
}

void collect_scalars(const clang::ASTContext& context, const Scalar& whole,
                     std::vector<Scalar>& found) {
  const clang::QualType type = whole.type;
  if (found.size() >= kMostScalars) return;
  if (type->isReferenceType() || type->isScalarType()) {
    if (type->isReferenceType() || size_of(context, type) <= 8) found.push_back(whole);
  } else if (size_of(context, type) == 0) {
    return;
  } else if (const auto* array = context.getAsConstantArrayType(type)) {
    const int64_t step = size_of(context, array->getElementType());
    for (int64_t i = 0; i < std::min<int64_t>(array->getSExtSize(), kMostScalars / 2); ++i) {
      collect_scalars(context,
                      {whole.path + "[" + std::to_string(i) + "]", whole.offset + i * step,
                       array->getElementType()},
                      found);
    }
  } else if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    record = record->getDefinition();
    const NumberType number =
        whole.number == NumberType::Unknown ? wrapped_type(*record) : whole.number;
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
      if (base.isVirtual() || !parent) continue;
      const auto offset = context.getASTRecordLayout(record).getBaseClassOffset(parent);
      collect_scalars(context,
                      {whole.path, whole.offset + offset.getQuantity(), base.getType(), number},
                      found);
    }
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
    clang::FieldDecl* this_capture = nullptr;
    if (record->isLambda()) record->getCaptureFields(captures, this_capture);
    for (const clang::FieldDecl* field : record->fields()) {
      const bool smaller = size_of(context, field->getType()) < size_of(context, type);
      if (field->isBitField() || (record->isUnion() && smaller)) continue;
      std::string name = field->getNameAsString();
      for (const auto& [variable, capture] : captures) {
        if (capture == field) name = variable->getNameAsString();
      }
      collect_scalars(context,
                      {name.empty() ? whole.path : whole.path + "." + name,
                       whole.offset + offset_of(context, field), field->getType(), number},
                      found);
      if (record->isUnion()) break;
    }
  }
}

}  // namespace

std::vector<const clang::FunctionDecl*> user_functions(const Parse& parse) {
  std::vector<const clang::FunctionDecl*> found;
  collect_functions(parse, parse.context().getTranslationUnitDecl(), found);
  return found;
}

std::vector<const clang::FunctionDecl*> instantiations_of(const clang::FunctionDecl* pattern) {
  std::vector<const clang::FunctionDecl*> found;
  if (const clang::FunctionTemplateDecl* function = pattern->getDescribedFunctionTemplate()) {
    for (const clang::FunctionDecl* instance : function->specializations()) {
      // Overload resolution also declares instantiations that nothing uses.
      const auto kind = instance->getTemplateSpecializationKind();
      if (instance->isTemplateInstantiation() && !instance->isDependentContext() &&
          (instance->isReferenced() || kind == clang::TSK_ExplicitInstantiationDefinition)) {
        found.push_back(instance);
      }
    }
  } else if (const auto* record = dyn_cast<clang::CXXRecordDecl>(pattern->getDeclContext());
             record && record->getDescribedClassTemplate()) {
    for (const auto* instance : record->getDescribedClassTemplate()->specializations()) {
      for (const clang::CXXMethodDecl* method : instance->methods()) {
        if (method->getTemplateInstantiationPattern() == pattern &&
            (method->isReferenced() || method->hasBody())) {
          found.push_back(method);
        }
      }
    }
  }
  return found;
}

bool is_kernel(const clang::FunctionDecl* function) {
  return function->hasAttr<clang::CUDAGlobalAttr>();
}

std::string symbol_of(const clang::FunctionDecl* function) {
  if (function->isInvalidDecl() || function->isDependentContext() ||
      isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function)) {
    return {};
  }
  const std::unique_ptr<clang::MangleContext> mangler(
      function->getASTContext().createMangleContext());
  if (!mangler->shouldMangleDeclName(function)) return function->getNameAsString();
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  mangler->mangleName(is_kernel(function)
                          ? clang::GlobalDecl(function, clang::KernelReferenceKind::Kernel)
                          : clang::GlobalDecl(function),
                      out);
  return symbol;
}

int64_t size_of(const clang::ASTContext& context, clang::QualType type) {
  if (type.isNull() || type->isDependentType() || type->containsErrors()) return 0;
  if (type->isReferenceType()) return 8;
  if (type->isIncompleteType() || type->isFunctionType() || type->isPlaceholderType() ||
      type->isUndeducedType() || !type->isConstantSizeType()) {
    return 0;
  }
  const clang::RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return record && record->isInvalidDecl() ? 0 : context.getTypeSizeInChars(type).getQuantity();
}

int64_t offset_of(const clang::ASTContext& context, const clang::FieldDecl* field) {
  if (field->isInvalidDecl() || field->getParent()->isInvalidDecl()) {
    return int64_t{field->getFieldIndex()} * 4096;  // no layout exists; keep its fields apart
  }
  return static_cast<int64_t>(context.getFieldOffset(field) / 8);
}

std::vector<Scalar> scalars_of(const clang::ASTContext& context, clang::QualType type) {
  std::vector<Scalar> found;
  if (!type.isNull()) collect_scalars(context, {"", 0, type}, found);
  return found;
}

ElementLayout layout_of(const clang::ASTContext& context, clang::QualType type) {
  if (type.isNull()) return {};
  type = context.getBaseElementType(type);
  if (size_of(context, type) == 0) return {};
  ElementLayout layout{size_of(context, type), {}};
  for (const Scalar& scalar : scalars_of(context, type)) {
    const NumberType number = number_type(context, scalar);
    for (int64_t at = 0; at < size_of(context, scalar.type); at += bytes_of(number))
      layout.members.push_back({scalar.offset + at, number});
  }
  if (layout.members.empty()) return {};
  const NumberType first = layout.members.front().type;
  const auto alike = std::ranges::count(layout.members, first, &ElementLayout::Member::type);
  return alike * bytes_of(first) == layout.bytes ? ElementLayout::of(first) : layout;
}

int64_t parameter_address(const clang::FunctionDecl* kernel, unsigned parameter) {
  int64_t address = 0;
  for (unsigned i = 0; i < parameter; ++i) {
    address +=
        (size_of(kernel->getASTContext(), kernel->getParamDecl(i)->getType()) + 15) / 16 * 16;
  }
  return address;
}

std::vector<ParameterField> fields_of(const clang::FunctionDecl* kernel) {
  const clang::ASTContext& context = kernel->getASTContext();
  std::vector<ParameterField> fields;
  for (unsigned i = 0; i < kernel->getNumParams(); ++i) {
    const clang::ParmVarDecl* parameter = kernel->getParamDecl(i);
    const int64_t address = parameter_address(kernel, i);
    for (const Scalar& scalar : scalars_of(context, parameter->getType())) {
      const auto& [path, offset, type, number] = scalar;
      const ValueKind kind = type->isPointerType() || type->isReferenceType() ? ValueKind::Pointer
                             : type->isFloatingType()                         ? ValueKind::Float
                                                                              : ValueKind::Integer;
      fields.push_back({parameter->getNameAsString() + path, static_cast<int>(i), offset,
                        address + offset,
                        static_cast<int>(std::max<int64_t>(size_of(context, type), 1)), kind,
                        type->isBooleanType(), number_type(context, scalar),
                        layout_of(context, type->getPointeeType())});
    }
  }
  return fields;
}

}  // namespace warpsight
