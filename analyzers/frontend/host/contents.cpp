#include "analyzers/frontend/host/contents.h"

#include "analyzers/model/operation.h"
#include "analyzers/model/tensor_map.h"

namespace warpsight {
namespace {

// The places of cuTensorMapEncodeTiled's arguments.
enum Place : uint8_t {
  kMap,
  kType,
  kRank,
  kAddress,
  kSizes,
  kStrides,
  kBox,
  kSteps,
  kInterleave,
  kSwizzle,
  kPromotion,
  kFill,
  kPlaces
};

// It is kept just before the allocation, as whether it is freed is, so that it follows branches.
uint64_t fresh_flag(uint64_t address) { return region_start(region_of(address)) - 2; }

bool starts_map(const Terms& terms, Term word) {
  const TermNode& node = terms[word];
  if (node.op == Op::Select) return starts_map(terms, node.b) || starts_map(terms, node.c);
  return is_tensor_map(terms.value(node.op == Op::Or ? node.b : word).value_or(0));
}

bool is_named(clang::QualType type, llvm::StringRef start) {
  const clang::TagDecl* tag = type.isNull() ? nullptr : type->getAsTagDecl();
  return tag && tag->getName().starts_with(start);
}

}  // namespace

// It is known by its arguments, since most code calls it through a pointer that the driver gives.
std::optional<Term> DeviceContents::encode_tensor_map(const clang::CallExpr* call) {
  if (call->getNumArgs() != kPlaces) return std::nullopt;
  const auto type_of = [&](unsigned i) { return call->getArg(i)->IgnoreImpCasts()->getType(); };
  if (!is_named(type_of(0)->getPointeeType(), "CUtensorMap") ||
      !is_named(type_of(1), "CUtensorMapDataType") ||
      !is_named(type_of(8), "CUtensorMapInterleave")) {
    return std::nullopt;
  }
  const auto value_of = [&](unsigned i) {
    const Expr* argument = call->getArg(i);
    if (!argument->isGLValue()) return code_.rvalue(argument);
    return argument->getType()->isArrayType() ? code_.lvalue(argument) : code_.read(argument);
  };
  std::array<Term, kPlaces> arguments{};
  for (unsigned i = 0; i < kPlaces; ++i) arguments[i] = value_of(i);
  const Term map = arguments[kMap];
  const uint64_t type = terms_.value(arguments[kType]).value_or(std::size(kTensorTypes));
  const uint64_t rank = terms_.value(arguments[kRank]).value_or(0);
  const Term box = arguments[kBox];
  const Term strides = arguments[kSteps];
  values_.zero(map, type_of(0)->getPointeeType());
  if (type < std::size(kTensorTypes) && rank >= 1 && rank <= kMostTensorRank) {
    Term bytes = number(bytes_of(kTensorTypes[type]));
    for (int64_t axis = 0; axis < static_cast<int64_t>(rank); ++axis) {
      const auto at = [&](Term array) {
        return terms_.make(
            Op::Copy, 64,
            values_.load(add(array, 4 * axis), context_.UnsignedIntTy, [] { return "boxDim"; }));
      };
      // The innermost stride is always taken as 1.
      const Term stride = axis == 0 ? number(1) : at(strides);
      const Term rounded_up = terms_.make(Op::Add, 64, at(box), add(stride, -1));
      bytes = terms_.make(Op::Mul, 64, bytes, terms_.make(Op::UDiv, 64, rounded_up, stride));
    }
    // A box of made-up size would make up a deadlock.
    if (terms_.value(bytes) || purpose_ != HostPurpose::Check) {
      values_.store(map, context_.LongTy,
                    terms_.make(Op::Or, 64, terms_.make(Op::And, 64, bytes, number(low_bits(32))),
                                number(kTensorMapMark)));
    }
    if (purpose_ != HostPurpose::Check && terms_.value(arguments[kInterleave]) == 0)
      describe_tensor(map, arguments);
  }
  return number(0, values_.bits_of(call->getType()));
}

// Fills the words of a TensorMap after its first.
void DeviceContents::describe_tensor(Term map, std::span<const Term> arguments) {
  int64_t next = offsetof(TensorMap, address);
  const auto put = [&](std::initializer_list<std::pair<Term, int>> parts) {
    Term word = number(0);
    int shift = 0;
    for (const auto& [part, bits] : parts) {
      const Term cut = terms_.make(Op::Copy, 64, terms_.make(Op::Copy, bits, part));
      const Term placed = shift == 0 ? cut : terms_.make(Op::Shl, 64, cut, number(shift));
      word = shift == 0 ? placed : terms_.make(Op::Or, 64, word, placed);
      shift += bits;
    }
    values_.store(add(map, std::exchange(next, next + 8)), context_.LongTy, word);
  };
  const auto element = [&](Place array, int64_t index, QualType type) {
    return values_.load(add(arguments[array], index * size_of(context_, type)), type,
                        [] { return "a size of a tensor map"; });
  };
  put({{arguments[kAddress], 64}});
  put({{arguments[kType], 8},
       {arguments[kSwizzle], 8},
       {arguments[kFill], 8},
       {arguments[kRank], 8}});
  for (int64_t axis = 0; axis < static_cast<int64_t>(*terms_.value(arguments[kRank])); ++axis) {
    put({{element(kSizes, axis, context_.LongTy), 32},
         {element(kBox, axis, context_.UnsignedIntTy), 16},
         {axis == 0 ? number(1) : element(kSteps, axis, context_.UnsignedIntTy), 16}});
    put({{axis == 0 ? number(0) : element(kStrides, axis - 1, context_.LongTy), 64}});
  }
}

void DeviceContents::copy_tensor_maps(Term to, Term from, Term bytes) {
  const auto source = terms_.value(from);
  if (!source || !terms_.value(to) || !terms_.value(bytes)) return;
  std::vector<std::pair<int64_t, Term>> maps;
  uint64_t end = 0;
  for (auto slot = memory_.slots().lower_bound(*source);
       slot != memory_.slots().end() && slot->first < *source + *terms_.value(bytes); ++slot) {
    if (starts_map(terms_, slot->second.term))
      end = slot->first + (purpose_ == HostPurpose::Check ? 1 : sizeof(TensorMap));
    if (slot->first < end) maps.emplace_back(slot->first - *source, slot->second.term);
  }
  for (const auto& [offset, word] : maps) values_.store(add(to, offset), context_.LongTy, word);
}

void DeviceContents::note_fresh(Term allocation) {
  fresh_.push_back(*terms_.value(allocation));
  memory_.store(fresh_flag(fresh_.back()), 1, number(1, 1));
}

void DeviceContents::note_written(Term pointer) {
  const HostObject* target = pointer == 0 ? nullptr : values_.object_of(pointer);
  for (const uint64_t address : fresh_) {
    const bool may_be =
        !target || target->kind == Kind::Unseen || target == memory_.object_at(address);
    if (may_be && memory_.load(fresh_flag(address), 1) != number(0, 1))
      memory_.store(fresh_flag(address), 1, number(0, 1));
  }
}

// A library may write the buffer that it is given, or any that a struct which it is given names.
void DeviceContents::note_handed_over(Term value) {
  if (fresh_.empty()) return;
  values_.for_each_object(value, [&](const HostObject& object) {
    if (object.kind == Kind::Unseen || object.kind == Kind::Function) return;
    const bool may_hold = object.buffer.residence != Residence::Device &&
                          terms_.value(object.buffer.bytes).value_or(0) >= sizeof(uint64_t);
    note_written(may_hold ? 0 : value);
  });
}

void DeviceContents::note_launched(const LaunchSite& site) {
  for (const Term argument : site.arguments) {
    if (terms_.bits(argument) != 64 || fresh_.empty()) continue;
    values_.for_each_object(argument, [&](const HostObject&) { note_written(argument); });
  }
  for (const uint64_t address : fresh_) {
    if (memory_.object_at(address)->accounted_for) note_written(number(address));
  }
}

void DeviceContents::describe_contents(uint64_t address, Buffer& buffer) {
  if (buffer.residence != Residence::Device && buffer.residence != Residence::Managed &&
      !memory_.object_at(address)->is_tensor) {
    return;
  }
  const Term fresh = memory_.load(fresh_flag(address), 1);
  buffer.fresh = fresh != 0 && memory_.decide(fresh) == true && parse_.errors.empty();
  for (auto slot = memory_.slots().lower_bound(region_start(region_of(address)));
       slot != memory_.slots().end() && region_of(slot->first) == region_of(address); ++slot) {
    const uint64_t word = terms_.value(slot->second.term).value_or(0);
    if (is_tensor_map(word)) buffer.tensor_maps[slot->first] = word;
    if (purpose_ != HostPurpose::Check) buffer.tensor_map_words[slot->first] = slot->second.term;
  }
}

}  // namespace warpsight
