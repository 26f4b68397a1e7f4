#include "analyzers/frontend/host/values.h"

namespace warpsight {
namespace {

// An array of up to this many elements, read at an unknown index, gives a choice among them.
constexpr int64_t kMostChoices = 16;

bool is_pointer(clang::QualType type) { return type->isPointerType() || type->isReferenceType(); }

}  // namespace

int HostValues::bits_of(QualType type) const {
  if (type->isBooleanType()) return 1;
  const int64_t bytes = size_of(context_, type);
  return bytes >= 1 && bytes <= 8 ? static_cast<int>(bytes * 8) : 64;
}

const std::vector<Scalar>& HostValues::scalars(QualType type) {
  const auto [entry, added] = scalars_.try_emplace(type.getCanonicalType().getTypePtr());
  if (added) entry->second = scalars_of(context_, type);
  return entry->second;
}

Term HostValues::temporary(QualType type, std::string name) {
  const int64_t bytes = size_of(context_, type);
  const clang::CXXRecordDecl* record =
      bytes == 0 ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return number(memory_.create(
      {.buffer = {std::move(name), Residence::Pageable, bytes == 0 ? 0 : number(bytes)},
       .owns = record && record->hasNonTrivialDestructor()}));
}

Term HostValues::fresh(QualType type, Symbol symbol) {
  if (is_pointer(type)) {
    return number(memory_.create({.kind = Kind::Unseen,
                                  .buffer = {symbol.name},
                                  .parameter_of = symbol.parameter_of,
                                  .is_input = symbol.is_input}));
  }
  symbol.is_float = type->isFloatingType();
  return terms_.symbol(std::move(symbol), bits_of(type));
}

Term HostValues::fresh(const Expr* expression) {
  const QualType type = expression->isGLValue() ? context_.VoidPtrTy : expression->getType();
  return fresh(type, {.name = spelling(expression), .provisional = true});
}

HostObject* HostValues::object_of(Term pointer) {
  while (terms_[pointer].op == Op::Add || terms_[pointer].op == Op::Sub)
    pointer = terms_[pointer].a;
  const auto address = terms_.value(pointer);
  return address ? memory_.object_at(*address) : nullptr;
}

void HostValues::for_each_object(Term pointer, const std::function<void(HostObject&)>& visit) {
  if (terms_.bits(pointer) != 64) return;
  for (const Term term : terms_.closure({&pointer, 1})) {
    if (HostObject* object = terms_.value(term) ? object_of(term) : nullptr) visit(*object);
  }
}

Term HostValues::load(Term address, QualType type, const std::function<std::string()>& name) {
  const auto bytes = static_cast<int>(std::max<int64_t>(size_of(context_, type), 1));
  const TermNode node = terms_[address];
  if (node.op == Op::Constant) {
    if (const Term known = memory_.load(node.value, bytes))
      return terms_.make(Op::Copy, bits_of(type), known);
    const HostObject* object = memory_.object_at(node.value);
    const Term made = fresh(type, {.name = name(),
                                   .parameter_of = object ? object->parameter_of : "",
                                   .provisional = true,
                                   .is_input = object && object->is_input});
    memory_.remember(node.value, bytes, made);
    return made;
  }
  const TermNode base = terms_[node.a];
  if (--run_.steps_left > 0 && node.op == Op::Select) {
    return terms_.select(node.a, load(node.b, type, name), load(node.c, type, name),
                         node.value == 0);
  }
  if (run_.steps_left > 0 && node.op == Op::Add && base.op == Op::Select && terms_.value(node.b)) {
    const auto arm = [&](Term start) {
      return load(terms_.make(Op::Add, 64, start, node.b), type, name);
    };
    return terms_.select(base.a, arm(base.b), arm(base.c), base.value == 0);
  }
  const HostObject* array =
      node.op == Op::Add && base.op == Op::Constant ? object_of(address) : nullptr;
  const auto count =
      static_cast<int64_t>(array ? terms_.value(array->buffer.bytes).value_or(0) / bytes : 0);
  if (count > 0 && count <= kMostChoices && offset_of(base.value) == 0 &&
      memory_.load(base.value, bytes) != 0) {
    Term result = load(add(node.a, (count - 1) * bytes), type, name);
    for (int64_t i = count - 1; i-- > 0;) {
      result = terms_.select(terms_.make(Op::Eq, 1, node.b, number(i * bytes)),
                             load(add(node.a, i * bytes), type, name), result);
    }
    return result;
  }
  Term& result = run_.pure_results[{address, static_cast<uint64_t>(bits_of(type))}];
  if (result == 0) result = fresh(type, {name()});
  return result;
}

void HostValues::store(Term address, QualType type, Term value) {
  const auto known = terms_.value(address);
  const HostObject* holder = object_of(address);
  if (!known || !holder || holder->kind != Kind::Automatic || holder->owns) {
    for_each_object(value, [](HostObject& object) { object.accounted_for = true; });
  }
  if (!known) return forget(address);
  memory_.store(*known, static_cast<int>(std::max<int64_t>(size_of(context_, type), 1)), value);
}

// With 0 bytes, or an address that is not known, the whole of each object that it may be in.
void HostValues::forget(Term address, int64_t bytes) {
  if (const auto known = terms_.value(address); known && bytes > 0)
    return memory_.forget(*known, bytes);
  for (const Term term : terms_.closure({&address, 1})) {
    if (terms_.value(term) && object_of(term)) memory_.forget_object(*terms_.value(term));
  }
}

void HostValues::copy(Term to, Term from, QualType type) {
  const HostObject* source = object_of(from);
  const std::string name = source ? source->buffer.name : "";
  for (const Scalar& scalar : scalars(type)) {
    --run_.steps_left;
    const Term value = load(add(from, scalar.offset), scalar.type, [&] {
      return name.empty() && !scalar.path.empty() ? scalar.path.substr(1) : name + scalar.path;
    });
    store(add(to, scalar.offset), scalar.type, value);
  }
}

void HostValues::zero(Term address, QualType type) {
  for (const Scalar& scalar : scalars(type)) {
    store(add(address, scalar.offset), scalar.type, number(0, bits_of(scalar.type)));
  }
}

// `rows` reads better than `in.size(0)`.
void HostValues::name_after(Term value, const std::string& name) {
  while (terms_[value].op == Op::Copy || terms_[value].op == Op::SExt) value = terms_[value].a;
  if (terms_[value].op == Op::Select && terms_.value(terms_[value].c) == 0)
    return name_after(terms_[value].b, name);  // as in `tensor ? tensor->rows : 0`
  if (terms_[value].op == Op::Symbol && std::exchange(terms_.symbol_of(value).provisional, false)) {
    terms_.symbol_of(value).name = name;
  }
  HostObject* object = terms_.value(value) ? object_of(value) : nullptr;
  if (object && object->kind == Kind::Allocation && object->buffer.name.empty())
    object->buffer.name = name;
}

Term HostValues::truth(Term value, QualType type) {
  const TermNode node = terms_[value];
  if (node.bits == 1) return value;
  if (type->isFloatingType())
    return terms_.negate(terms_.make(Op::FEq, 1, value, number(0, node.bits)));
  if (type->isPointerType() && node.op == Op::Select && --run_.steps_left > 0) {
    return terms_.select(node.a, truth(node.b, type), truth(node.c, type));
  }
  HostObject* object = type->isPointerType() ? object_of(value) : nullptr;
  if (!object) return terms_.negate(terms_.make(Op::Eq, 1, value, number(0, node.bits)));
  if (object->kind != Kind::Unseen) return number(1, 1);
  if (object->is_null == 0)
    object->is_null = terms_.negate(terms_.symbol({object->buffer.name + " != nullptr"}, 1));
  return terms_.negate(object->is_null);
}

Term HostValues::convert(Term value, QualType from, QualType to) {
  if (to->isBooleanType()) return truth(value, from);
  const int bits = bits_of(to);
  const bool is_signed = from->isSignedIntegerOrEnumerationType();
  if (from->isFloatingType()) {
    return to->isFloatingType() && bits == terms_.bits(value)
               ? value
               : terms_.make(to->isFloatingType() ? Op::FConvert : Op::FloatToInt, bits, value);
  }
  if (to->isFloatingType())
    return terms_.make(is_signed ? Op::SIntToFloat : Op::UIntToFloat, bits, value);
  return terms_.make(is_signed && bits > terms_.bits(value) ? Op::SExt : Op::Copy, bits, value);
}

Term HostValues::allocate(const Expr* at, Residence residence, Term bytes) {
  return number(
      memory_.create({.kind = Kind::Allocation,
                      .buffer = {"", residence, bytes, parse_.range_of(at->getSourceRange())},
                      .loop = run_.loops.empty() ? 0 : run_.loops.back()}));
}

Term HostValues::make_string(llvm::StringRef text) {
  const uint64_t start = memory_.create({.buffer = {"", Residence::Pageable}});
  for (size_t i = 0; i <= text.size(); ++i)
    memory_.remember(start + i, 1, number(i < text.size() ? text[i] : 0, 8));
  return number(start);
}

}  // namespace warpsight
