#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>

#include "analyzers/frontend/host/machine.h"

namespace warpsight {
namespace {

using clang::Expr;

// Past the nodes that only wrap another.
const Expr* unwrap(const Expr* expression) {
  while (true) {
    const Expr* inner = expression->IgnoreParens();
    if (const auto* full = dyn_cast<clang::FullExpr>(inner)) {
      inner = full->getSubExpr();
    } else if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(inner)) {
      inner = bound->getSubExpr();
    } else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(inner)) {
      inner = argument->getExpr();
    } else if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(inner)) {
      inner = member->getExpr();
    } else if (const auto* parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(inner)) {
      inner = parameter->getReplacement();
    }
    if (inner == expression || !inner) return expression;
    expression = inner;
  }
}

Op op_of(clang::BinaryOperatorKind kind, bool real, bool is_signed) {
  switch (kind) {
    case clang::BO_Add: return real ? Op::FAdd : Op::Add;
    case clang::BO_Sub: return real ? Op::FSub : Op::Sub;
    case clang::BO_Mul: return real ? Op::FMul : Op::Mul;
    case clang::BO_Div: return real ? Op::FDiv : is_signed ? Op::SDiv : Op::UDiv;
    case clang::BO_Rem: return is_signed ? Op::SRem : Op::URem;
    case clang::BO_Shl: return Op::Shl;
    case clang::BO_Shr: return is_signed ? Op::AShr : Op::LShr;
    case clang::BO_And: return Op::And;
    case clang::BO_Or: return Op::Or;
    case clang::BO_Xor: return Op::Xor;
    case clang::BO_LT:
    case clang::BO_GT: return real ? Op::FLt : is_signed ? Op::Slt : Op::Ult;
    case clang::BO_LE:
    case clang::BO_GE: return real ? Op::FLe : is_signed ? Op::Sle : Op::Ule;
    default: return real ? Op::FEq : Op::Eq;
  }
}

}  // namespace

Term Machine::variable(const clang::ValueDecl* declaration) {
  if (const auto local = frame().variables.find(declaration); local != frame().variables.end())
    return local->second;
  if (const auto* binding = dyn_cast<clang::BindingDecl>(declaration);
      binding && binding->getBinding()) {
    return lvalue(binding->getBinding());
  }
  const auto* canonical = cast<clang::ValueDecl>(declaration->getCanonicalDecl());
  if (const auto known = statics_.find(canonical); known != statics_.end()) return known->second;
  if (const auto* function = dyn_cast<clang::FunctionDecl>(canonical)) {
    return statics_[canonical] =
               number(memory_.create({.kind = Kind::Function, .function = function}));
  }
  const Term address = statics_[canonical] =
      values_.temporary(declaration->getType(), declaration->getNameAsString());
  HostObject& object = *values_.object_of(address);
  object.kind = Kind::Static;
  const auto* global = dyn_cast<clang::VarDecl>(canonical);
  if (!global || global->getType()->isReferenceType()) {
    object.buffer = {object.buffer.name};
    return address;
  }
  const auto is_written = [](const clang::Attr* attribute) {
    return attribute && !attribute->isImplicit();
  };
  if (is_written(global->getAttr<clang::CUDADeviceAttr>()) ||
      is_written(global->getAttr<clang::CUDAConstantAttr>())) {
    const bool managed =
        llvm::any_of(global->specific_attrs<clang::AnnotateAttr>(),
                     [](auto* note) { return note->getAnnotation() == "__managed__"; });
    object.buffer.residence = managed ? Residence::Managed : Residence::Symbol;
    return address;
  }
  // A constant of an enclosing function needs no capture, and so comes here too.
  const clang::VarDecl* definition = parse_.definition_of(global);
  const Expr* value = (definition ? definition : global)->getAnyInitializer();
  const bool constant = context_.getBaseElementType(global->getType()).isConstQualified();
  // A tensor map that host code keeps, and makes anew when the sizes change, must have a first
  // value.
  const clang::TagDecl* tag = global->getType()->getAsTagDecl();
  if (purpose_ != HostPurpose::Check && tag && tag->getName().starts_with("CUtensorMap")) {
    for (const Scalar& word : values_.scalars(global->getType()))
      memory_.remember(*terms_.value(address) + word.offset, sizeof(uint64_t), number(0));
    return address;
  }
  if (!value || isa<clang::ParmVarDecl>(global) || value->isValueDependent() ||
      (!constant &&
       (!global->hasGlobalStorage() || (!run_.from_main && purpose_ == HostPurpose::Check &&
                                        run_.graph.assigned().contains(global))))) {
    return address;
  }
  const Join start = memory_.open();
  const bool alive = std::exchange(memory_.alive, true);
  if (global->getType()->isIntegerType()) {
    values_.store(address, global->getType(), loose_sizes_.loosen(rvalue(value), global));
  } else {
    initialize(address, value);
  }
  memory_.keep_since(start);
  memory_.alive = alive;
  // A zero that this file never changes is waiting for another file to.
  const auto bytes = static_cast<int>(size_of(context_, global->getType()));
  if (!constant && global->isExternallyVisible() && !run_.graph.assigned().contains(global) &&
      terms_.value(memory_.load(*terms_.value(address), bytes)) == 0) {
    memory_.forget_object(*terms_.value(address));
    memory_.keep_since(start);
  }
  return address;
}

Term Machine::to_base(const clang::CastExpr* conversion, Term address) {
  const QualType from = conversion->getSubExpr()->getType();
  const clang::CXXRecordDecl* record =
      (from->isPointerType() ? from->getPointeeType() : from)->getAsCXXRecordDecl();
  for (const clang::CXXBaseSpecifier* base : conversion->path()) {
    const clang::CXXRecordDecl* parent = base->getType()->getAsCXXRecordDecl();
    if (!record || !parent || base->isVirtual() || record->isInvalidDecl()) break;
    address =
        add(address, context_.getASTRecordLayout(record).getBaseClassOffset(parent).getQuantity());
    record = parent;
  }
  return address;
}

Term Machine::converted(const clang::CastExpr* conversion) {
  const Expr* source = conversion->getSubExpr();
  switch (conversion->getCastKind()) {
    case clang::CK_LValueToRValue: return read(source);
    case clang::CK_ArrayToPointerDecay:
      // Only a command line is ever compared with text.
      if (const auto* text = dyn_cast<clang::StringLiteral>(source->IgnoreParens());
          text && text->isOrdinary() && job_.argv) {
        return values_.make_string(text->getString());
      }
      [[fallthrough]];
    case clang::CK_FunctionToPointerDecay: return lvalue(source);
    case clang::CK_NullToPointer: return number(0);
    case clang::CK_ToVoid: discard(source); return number(0);
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase: return to_base(conversion, rvalue(source));
    default:
      if (!source->getType()->isScalarType() || source->isGLValue())
        return discard(source), values_.fresh(conversion);
      return values_.convert(rvalue(source), source->getType(), conversion->getType());
  }
}

Term Machine::arithmetic(clang::BinaryOperatorKind kind, Term a, QualType a_type, Term b,
                         QualType b_type) {
  const bool equality = kind == clang::BO_EQ || kind == clang::BO_NE;
  if (equality && a_type->isPointerType() && (terms_.value(a) == 0 || terms_.value(b) == 0)) {
    const Term set = values_.truth(terms_.value(a) == 0 ? b : a, a_type);
    return kind == clang::BO_NE ? set : terms_.negate(set);
  }
  if (equality && a != b && a_type->isPointerType()) {
    for (const HostObject* object : {values_.object_of(a), values_.object_of(b)}) {
      if (object && object->kind == Kind::Unseen)
        return values_.fresh(context_.BoolTy, {"a comparison of " + object->buffer.name});
    }
  }
  // Two pointers of which we know nothing may well be into one array.
  if (!equality && a_type->isPointerType() && b_type->isPointerType() &&
      values_.object_of(a) != values_.object_of(b)) {
    return values_.fresh(kind == clang::BO_Sub ? context_.LongTy : context_.BoolTy,
                         {.name = "a distance", .provisional = true});
  }
  if (clang::BinaryOperator::isAdditiveOp(kind) &&
      (a_type->isPointerType() || b_type->isPointerType())) {
    if (!a_type->isPointerType()) return arithmetic(kind, b, b_type, a, a_type);
    const Term size = number(std::max<int64_t>(size_of(context_, a_type->getPointeeType()), 1));
    if (b_type->isPointerType())
      return terms_.make(Op::SDiv, 64, terms_.make(Op::Sub, 64, a, b), size);
    const Term bytes = terms_.make(Op::Mul, 64, values_.convert(b, b_type, context_.LongTy), size);
    return terms_.make(kind == clang::BO_Add ? Op::Add : Op::Sub, 64, a, bytes);
  }
  const Op op = op_of(kind, a_type->isFloatingType(), a_type->isSignedIntegerOrEnumerationType());
  if (!clang::BinaryOperator::isComparisonOp(kind)) return terms_.make(op, terms_.bits(a), a, b);
  if (kind == clang::BO_GT || kind == clang::BO_GE || (equality && terms_.value(a)))
    std::swap(a, b);
  const Term test = terms_.make(op, 1, a, b);
  return kind == clang::BO_NE ? terms_.negate(test) : test;
}

Term Machine::binary(const clang::BinaryOperator* binary) {
  const Expr* left = binary->getLHS();
  const Expr* right = binary->getRHS();
  if (binary->isCommaOp()) return discard(left), rvalue(right);
  if (binary->isPtrMemOp()) return values_.fresh(binary);
  const Term a = rvalue(left);
  if (!binary->isLogicalOp())
    return arithmetic(binary->getOpcode(), a, left->getType(), rvalue(right), right->getType());
  const bool both = binary->getOpcode() == clang::BO_LAnd;
  const Term first = values_.truth(a, left->getType());
  Term second = number(both, 1);
  branch(both ? first : terms_.negate(first), [&] { second = condition(right); }, [] {});
  return terms_.make(both ? Op::And : Op::Or, 1, first, second);
}

Term Machine::assign(const clang::BinaryOperator* assignment) {
  const Expr* target = assignment->getLHS();
  const QualType type = target->getType();
  Term value = rvalue(assignment->getRHS());
  const Term address = lvalue(target);
  const auto name = [&] { return spelling(target); };
  if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(assignment)) {
    const QualType common = compound->getComputationLHSType();
    value = arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(compound->getOpcode()),
                       values_.convert(values_.load(address, type, name), type, common), common,
                       value, assignment->getRHS()->getType());
    value = values_.convert(value, compound->getComputationResultType(), type);
  } else if ((!terms_.value(value) || type->isPointerType()) &&
             parse_.is_users(assignment->getExprLoc())) {
    values_.name_after(value, name());
  }
  if (HostObject* object = values_.object_of(address);
      object && !isa<clang::DeclRefExpr, clang::MemberExpr>(target)) {
    object->indexed = true;
  }
  values_.store(address, type, value);
  return address;
}

Term Machine::step(const clang::UnaryOperator* increment, Term* before) {
  const Expr* target = increment->getSubExpr();
  const QualType type = target->getType();
  const Term address = lvalue(target);
  const Term value = values_.load(address, type, [&] { return spelling(target); });
  if (before) *before = value;
  const QualType unit = type->isPointerType() ? context_.IntTy : type;
  values_.store(address, type,
                arithmetic(increment->isIncrementOp() ? clang::BO_Add : clang::BO_Sub, value, type,
                           values_.convert(number(1, 32), context_.IntTy, unit), unit));
  return address;
}

Term Machine::unary(const clang::UnaryOperator* unary) {
  const Expr* operand = unary->getSubExpr();
  const int bits = values_.bits_of(unary->getType());
  Term before = 0;
  switch (unary->getOpcode()) {
    case clang::UO_AddrOf: return lvalue(operand);
    case clang::UO_Plus: return rvalue(operand);
    case clang::UO_Minus:
      return terms_.make(unary->getType()->isFloatingType() ? Op::FSub : Op::Sub, bits,
                         number(0, bits), rvalue(operand));
    case clang::UO_Not: return terms_.make(Op::Xor, bits, rvalue(operand), number(~0ULL, bits));
    case clang::UO_LNot: return terms_.negate(condition(operand));
    case clang::UO_PostInc:
    case clang::UO_PostDec: step(unary, &before); return before;
    default: return values_.fresh(unary);
  }
}

Term Machine::choose(const clang::ConditionalOperator* choice,
                     const std::function<Term(const Expr*)>& arm) {
  const Term test = condition(choice->getCond());
  std::array<Term, 2> values{};
  const auto run_arm = [&](const Expr* expression, Term& value) {
    value = arm(expression);
    if (!memory_.alive) value = 0;
  };
  branch(
      test, [&] { run_arm(choice->getTrueExpr(), values[0]); },
      [&] { run_arm(choice->getFalseExpr(), values[1]); });
  if (values[0] != 0 && values[1] != 0) return terms_.select(test, values[0], values[1]);
  return values[0] != 0 ? values[0] : values[1] != 0 ? values[1] : values_.fresh(choice);
}

// A call that did not compile may still write to its arguments, and hold launches in them.
void Machine::discard_broken(const Expr* expression) {
  run_.lost_a_free = true;
  for (const clang::Stmt* child : expression->children()) {
    const auto* part = dyn_cast_if_present<Expr>(child);
    if (!part || part->getType().isNull()) continue;
    const auto* address = dyn_cast<clang::UnaryOperator>(part->IgnoreParenCasts());
    if (address && address->getOpcode() == clang::UO_AddrOf) {
      values_.forget(lvalue(address->getSubExpr()));
    } else if (part->isLValue() && !part->getType().isConstQualified()) {
      values_.forget(lvalue(part), size_of(context_, part->getType()));
    } else {
      discard(part);
    }
  }
}

Term Machine::rvalue(const Expr* expression) {
  if (purpose_ != HostPurpose::Check) {
    if (const std::optional<Term> size = loose_sizes_.loosened_macro(expression)) return *size;
  }
  expression = unwrap(expression);
  const QualType type = expression->getType();
  if (--run_.steps_left < 0)
    return number(0, values_.bits_of(type));  // nothing is recorded any more
  if (expression->isGLValue())
    return type->isFunctionType() ? lvalue(expression) : read(expression);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(expression)) return converted(conversion);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(expression)) return binary(operation);
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(expression)) return unary(operation);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) return call(invocation);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
    return choose(choice, [&](const Expr* arm) { return rvalue(arm); });
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(expression)) {
    return list->getNumInits() == 0 ? number(0, values_.bits_of(type)) : rvalue(list->getInit(0));
  }
  if (isa<clang::CXXThisExpr>(expression) && frame().self != 0) return frame().self;
  if (isa<clang::CXXNullPtrLiteralExpr, clang::ImplicitValueInitExpr,
          clang::CXXScalarValueInitExpr>(expression)) {
    return number(0, values_.bits_of(type));
  }
  if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(expression);
      allocation && allocation->getNumPlacementArgs() == 0) {
    Term bytes = number(size_of(context_, allocation->getAllocatedType()));
    if (const Expr* count = allocation->getArraySize().value_or(nullptr)) {
      bytes = terms_.make(Op::Mul, 64,
                          values_.convert(rvalue(count), count->getType(), context_.LongTy), bytes);
    }
    // A class may allocate itself as managed memory.
    const bool plain = allocation->getOperatorNew() &&
                       !parse_.is_users(allocation->getOperatorNew()->getLocation());
    const Term address =
        values_.allocate(allocation, plain ? Residence::Pageable : Residence::Unknown, bytes);
    if (allocation->getInitializer() && !allocation->isArray())
      initialize(address, allocation->getInitializer());
    return address;
  }
  if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(expression)) {
    return memory_calls_.release(deletion, deletion->getArgument()), number(0);
  }
  if (isa<clang::CXXThrowExpr>(expression)) memory_.alive = false;
  if (const auto* block = dyn_cast<clang::StmtExpr>(expression)) execute(block->getSubStmt());
  if (isa<clang::RecoveryExpr>(expression)) discard_broken(expression);
  Expr::EvalResult result;
  if (!expression->isValueDependent() && type->isScalarType() &&
      expression->EvaluateAsRValue(result, context_)) {
    if (result.Val.isInt())
      return number(result.Val.getInt().extOrTrunc(64).getZExtValue(), values_.bits_of(type));
    if (result.Val.isFloat() && size_of(context_, type) <= 8) {
      return number(result.Val.getFloat().bitcastToAPInt().getZExtValue(), values_.bits_of(type));
    }
  }
  return values_.fresh(expression);
}

Term Machine::lvalue(const Expr* expression) {
  expression = unwrap(expression);
  if (--run_.steps_left < 0) return number(0);
  const auto* materialized = dyn_cast<clang::MaterializeTemporaryExpr>(expression);
  if (materialized || !expression->isGLValue()) {
    const Term address = values_.temporary(expression->getType());
    initialize(address, materialized ? materialized->getSubExpr() : expression);
    return address;
  }
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(expression))
    return variable(reference->getDecl());
  if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (!field) return variable(member->getMemberDecl());
    const Term base = member->isArrow() ? rvalue(member->getBase()) : lvalue(member->getBase());
    if (field->isBitField() || field->getParent()->isDependentType()) return values_.fresh(member);
    const Term address = add(base, offset_of(context_, field));
    if (!field->getType()->isReferenceType()) return address;
    return values_.load(address, field->getType(), [&] { return field->getNameAsString(); });
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(expression);
      element && element->getBase()->getType()->isPointerType()) {
    const Term base = rvalue(element->getBase());
    return arithmetic(clang::BO_Add, base, element->getBase()->getType(), rvalue(element->getIdx()),
                      element->getIdx()->getType());
  }
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(expression)) {
    if (operation->getOpcode() == clang::UO_Deref) return rvalue(operation->getSubExpr());
    if (operation->isIncrementDecrementOp()) return step(operation);
  } else if (const auto* operation = dyn_cast<clang::BinaryOperator>(expression)) {
    if (operation->isAssignmentOp()) return assign(operation);
    if (operation->isCommaOp()) return discard(operation->getLHS()), lvalue(operation->getRHS());
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(expression)) {
    const Term address = lvalue(conversion->getSubExpr());
    return conversion->getCastKind() == clang::CK_BaseToDerived ? address
                                                                : to_base(conversion, address);
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) {
    return call(invocation);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
    return choose(choice, [&](const Expr* arm) { return lvalue(arm); });
  } else if (isa<clang::RecoveryExpr>(expression)) {
    discard_broken(expression);
  }
  return values_.fresh(expression);
}

void Machine::discard(const Expr* expression) {
  if (expression->isGLValue() || expression->getType()->isRecordType()) {
    lvalue(expression);
  } else {
    rvalue(expression);
  }
}

void Machine::initialize_member(Term address, QualType type, const Expr* value) {
  if (!value) return;
  if (type->isReferenceType()) return values_.store(address, type, lvalue(value));
  initialize(address, value);
}

void Machine::initialize_list(Term address, const clang::InitListExpr* list) {
  const QualType type = list->getType();
  if (size_of(context_, type) == 0) return;
  if (list->isTransparent() || list->isStringLiteralInit())
    return initialize(address, list->getInit(0));
  if (list->hasArrayFiller()) values_.zero(address, type);
  if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
    const int64_t step = size_of(context_, array->getElementType());
    for (unsigned i = 0; i < std::min(list->getNumInits(), 256U); ++i) {
      initialize_member(add(address, i * step), array->getElementType(), list->getInit(i));
    }
  } else if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    unsigned next = 0;
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
      if (parent && next < list->getNumInits() && !base.isVirtual()) {
        const auto offset = context_.getASTRecordLayout(record).getBaseClassOffset(parent);
        initialize(add(address, offset.getQuantity()), list->getInit(next));
      }
      ++next;
    }
    for (const clang::FieldDecl* field : record->fields()) {
      if (field->isUnnamedBitField() ||
          (record->isUnion() && field != list->getInitializedFieldInUnion()))
        continue;
      const Expr* value = next < list->getNumInits() ? list->getInit(next++) : nullptr;
      if (!field->isBitField())
        initialize_member(add(address, offset_of(context_, field)), field->getType(), value);
    }
  }
}

void Machine::initialize(Term address, const Expr* expression) {
  expression = unwrap(expression);
  const QualType type = expression->getType();
  if (type.isNull() || --run_.steps_left < 0) return;
  if (type->isScalarType()) return values_.store(address, type, rvalue(expression));
  if (expression->isGLValue()) return values_.copy(address, lvalue(expression), type);
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(expression)) {
    construct(address, construction);
  } else if (const auto* list = dyn_cast<clang::InitListExpr>(expression)) {
    initialize_list(address, list);
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) {
    call(invocation, address);
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(expression);
             conversion && !type->isVoidType()) {
    initialize(address, conversion->getSubExpr());
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
    choose(choice, [&](const Expr* arm) { return initialize(address, arm), address; });
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(expression);
             lambda && size_of(context_, type) > 0) {
    for (const auto [field, value] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
      initialize_member(add(address, offset_of(context_, field)), field->getType(), value);
    }
  } else if (const auto* elements = dyn_cast<clang::CXXStdInitializerListExpr>(expression)) {
    const auto* array = context_.getAsConstantArrayType(elements->getSubExpr()->getType());
    values_.store(address, context_.VoidPtrTy, lvalue(elements->getSubExpr()));
    values_.store(add(address, 8), context_.LongTy, number(array ? array->getZExtSize() : 0));
  } else if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expression)) {
    initialize(address, literal->getInitializer());
  } else if (isa<clang::ImplicitValueInitExpr>(expression)) {
    values_.zero(address, type);
  } else {
    rvalue(expression);
  }
}

Term Machine::read(const Expr* expression) {
  return values_.load(lvalue(expression), expression->getType(),
                      [&] { return spelling(expression); });
}

Term Machine::size_argument(const clang::CallExpr* call, unsigned index) {
  if (index >= call->getNumArgs()) return number(0);
  return values_.convert(rvalue(call->getArg(index)), call->getArg(index)->getType(),
                         context_.LongTy);
}

}  // namespace warpsight
