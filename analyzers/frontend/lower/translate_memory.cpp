// Translation of objects, addresses and accesses.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "analyzers/frontend/lower/translator.h"

namespace warpsight {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr int kWidestAccess = 16;
constexpr int64_t kLargestTable = 1 << 16;
constexpr int64_t kMostCopyRequests = 256;

bool is_shared(const llvm::Value* value) {
  return value->getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool is_dynamic_shared(const llvm::GlobalVariable& variable) {
  return is_shared(&variable) && variable.isDeclaration() &&
         (!variable.getValueType()->isSized() ||
          variable.getDataLayout().getTypeAllocSize(variable.getValueType()) == 0);
}

bool is_used_by(const llvm::Value* value, const llvm::Function& kernel) {
  return llvm::any_of(value->users(), [&](const llvm::User* user) {
    const auto* step = dyn_cast<llvm::Instruction>(user);
    return step ? step->getFunction() == &kernel
                : isa<llvm::ConstantExpr>(user) && is_used_by(user, kernel);
  });
}

// Calls `visit(offset, bytes)` for the naturally aligned requests that make up an access.
template <class Visit>
void split(int64_t bytes, int alignment, Visit visit) {
  for (int64_t offset = 0; offset < bytes;) {
    const auto width = static_cast<int>(std::bit_floor(
        static_cast<uint64_t>(std::min<int64_t>({bytes - offset, alignment, kWidestAccess}))));
    visit(offset, width);
    offset += width;
  }
}

uint32_t part_of(uint32_t byte_mask, int64_t offset, int bytes) {
  return offset >= 32 ? 0 : static_cast<uint32_t>(byte_mask >> offset & low_bits(bytes));
}

// Clang's stack slots are named after their variables; passes append to the name.
std::string variable_name(llvm::StringRef slot) { return slot.split('.').first.str(); }

}  // namespace

int Translator::add_object(MemoryObject object, const std::string& name) {
  object.name = name;
  source_.describe_object(name, object);
  program_.objects.push_back(std::move(object));
  return static_cast<int>(program_.objects.size()) - 1;
}

int Translator::object_of(const llvm::Value* storage) {
  if (const auto known = objects_.find(storage); known != objects_.end()) return known->second;
  MemoryObject object;
  std::string name = storage->getName().str();
  const auto allocate = [&](uint64_t region, int64_t& used, llvm::Align alignment) {
    used = static_cast<int64_t>(llvm::alignTo(used, alignment));
    object.address = region_start(region) + std::exchange(used, used + object.bytes.value_or(0));
  };
  if (const auto* argument = dyn_cast<llvm::Argument>(storage)) {
    const auto& addresses = source_.parameter_addresses;
    const size_t index = std::min<size_t>(argument->getArgNo(), addresses.size() - 2);
    object.space = MemorySpace::Constant;
    object.address = region_start(kParameterRegion) + addresses[index];
    object.bytes = addresses[index + 1] - addresses[index];
  } else if (const auto* slot = dyn_cast<llvm::AllocaInst>(storage)) {
    object.space = MemorySpace::Local;
    if (const auto size = slot->getAllocationSize(layout_)) object.bytes = *size;
    allocate(kLocalRegion, program_.local_bytes,
             std::max(slot->getAlign(), llvm::Align(kWidestAccess)));
    name = variable_name(name);
  } else {
    const auto* variable = llvm::cast<llvm::GlobalVariable>(storage);
    llvm::Type* type = variable->getValueType();
    if (type->isSized() && layout_.getTypeAllocSize(type) > 0)
      object.bytes = layout_.getTypeAllocSize(type);
    if (is_dynamic_shared(*variable)) {
      object.address = region_start(kSharedRegion) + program_.dynamic_shared_offset;
    } else if (is_shared(variable)) {
      allocate(kSharedRegion, program_.static_shared_bytes, variable->getAlign().valueOrOne());
    } else {
      const bool constant = variable->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST;
      object.space = constant ? MemorySpace::Constant : MemorySpace::Global;
      object.address = region_start(next_variable_region_++);
    }
    // The host can overwrite a __constant__ table, but seldom one that it gave values to.
    auto* initial = variable->hasInitializer()
                        ? const_cast<llvm::Constant*>(variable->getInitializer())
                        : nullptr;
    if (initial && object.space != MemorySpace::Shared &&
        (out_.computes() || (object.bytes <= kLargestTable &&
                             (variable->isConstant() || object.space == MemorySpace::Constant))) &&
        !initial->isNullValue()) {
      for (int64_t at = 0; at < object.bytes; ++at) {
        const auto* byte =
            llvm::dyn_cast_if_present<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
                initial, llvm::Type::getInt8Ty(type->getContext()), llvm::APInt(64, at), layout_));
        if (!byte) break;
        object.contents.push_back(static_cast<uint8_t>(byte->getZExtValue()));
      }
    }
  }
  const int index = add_object(std::move(object), name);
  return objects_[storage] = index;
}

// Dynamic shared memory follows all static arrays, so those are placed first: the most aligned
// first, which leaves the least padding.
void Translator::place_objects() {
  std::vector<const llvm::GlobalVariable*> arrays;
  for (const llvm::GlobalVariable& variable : kernel_.getParent()->globals()) {
    if (is_shared(&variable) && !is_dynamic_shared(variable) && is_used_by(&variable, kernel_)) {
      arrays.push_back(&variable);
    }
  }
  std::ranges::stable_sort(arrays, std::greater(),
                           [](const auto* array) { return array->getAlign().valueOrOne(); });
  for (const llvm::GlobalVariable* array : arrays) object_of(array);
  llvm::Align alignment(kWidestAccess);
  for (const llvm::GlobalVariable& variable : kernel_.getParent()->globals()) {
    if (is_dynamic_shared(variable) && is_used_by(&variable, kernel_))
      alignment = std::max(alignment, variable.getAlign().valueOrOne());
  }
  program_.dynamic_shared_offset =
      static_cast<int64_t>(llvm::alignTo(program_.static_shared_bytes, alignment));

  for (const llvm::Instruction& step : llvm::instructions(kernel_)) {
    const auto* call = dyn_cast<llvm::CallInst>(&step);
    if (!call || call->isInlineAsm() || isa<llvm::IntrinsicInst>(call)) continue;
    for (const llvm::Value* argument : call->args()) {
      if (argument->getType()->isPointerTy())
        passed_to_calls_.insert(llvm::getUnderlyingObject(argument, 0));
    }
  }
}

Translator::Pointee Translator::pointee_of(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> roots;
  llvm::getUnderlyingObjects(pointer, roots, nullptr, 0);
  std::optional<Pointee> merged;
  for (const llvm::Value* root : roots) {
    if (isa<llvm::UndefValue, llvm::ConstantPointerNull>(root)) continue;
    Pointee target;
    const auto* argument = dyn_cast<llvm::Argument>(root);
    if (isa<llvm::AllocaInst, llvm::GlobalVariable>(root) ||
        (argument && argument->hasByValAttr())) {
      target.object = object_of(root);
      target.space = program_.objects[target.object].space;
      target.free = argument || (isa<llvm::AllocaInst>(root) && passed_to_calls_.contains(root));
    } else if (argument) {
      target.space = MemorySpace::Global;
    } else if (const auto* read = dyn_cast<llvm::LoadInst>(root)) {
      // A pointer that the host wrote is global.
      const llvm::Value* holder = llvm::getUnderlyingObject(read->getPointerOperand(), 0);
      if (isa<llvm::Argument>(holder)) target.space = MemorySpace::Global;
    }
    if (merged && merged->object != target.object)
      target = {merged->space == target.space ? target.space : std::nullopt};
    if (merged && merged->space != target.space) target.space = std::nullopt;
    merged = target;
  }
  Pointee target = merged.value_or(Pointee{});
  if (is_shared(pointer)) target.space = MemorySpace::Shared;
  return target;
}

Reg Translator::address_of(const llvm::GEPOperator& element) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> indices;
  llvm::APInt fixed(layout_.getIndexTypeSizeInBits(element.getType()), 0);
  if (element.getType()->isVectorTy() ||
      !element.collectOffset(layout_, fixed.getBitWidth(), indices, fixed)) {
    return opaque(element).front();
  }
  Reg address = out_.offset(reg(element.getPointerOperand()), fixed.getSExtValue());
  for (const auto& [index, scale] : indices) {
    const int bits = pieces(index->getType()).front().bits;
    const Reg wide = bits < 64 ? out_.pure(Op::SExt, 64, bits, reg(index)) : reg(index);
    address = out_.emit({.op = Op::Offset,
                         .kind = ValueKind::Pointer,
                         .a = address,
                         .b = wide,
                         .imm = scale.getSExtValue()});
    out_.count(InstructionClass::Integer);
  }
  return address;
}

void Translator::request(MemoryAccess access, const llvm::Value* pointer, Reg address, Reg stored) {
  const Pointee target = pointee_of(pointer);
  if (target.free) return;
  access.space = target.space;
  access.object = target.object;
  access.dynamic_index = !out_.value_of(address);
  if (access.space == MemorySpace::Local) access.alignment = 1;  // the compiler places these itself
  if (target.space.value_or(MemorySpace::Global) == MemorySpace::Global) {
    access.limb_operations = limbs_.behind(pointer);
    const auto* argument = dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(pointer, 0));
    if (argument)
      access.pointer_parameter = offset_of(program_.objects[object_of(argument)].address);
  }
  out_.access(access, address, stored);
}

Regs Translator::load(const llvm::Instruction& at, const llvm::Value* pointer, llvm::Type* type,
                      int alignment, bool is_volatile, uint32_t unused_bytes) {
  locate(at, SiteRole::Load);
  const Reg address = reg(pointer);
  split(static_cast<int64_t>(layout_.getTypeStoreSize(type)), alignment,
        [&](int64_t offset, int bytes) {
          request({.kind = AccessKind::Load,
                   .bytes = bytes,
                   .alignment = bytes,
                   .is_volatile = is_volatile,
                   .unused_bytes = part_of(unused_bytes, offset, bytes)},
                  pointer, out_.offset(address, offset));
        });
  const Pointee target = pointee_of(pointer);
  Regs values;
  for (const Piece& piece : pieces(type)) {
    // Another warp may write it at any time, whatever it held when this one was run.
    if (is_volatile && target.space != MemorySpace::Local && !out_.computes()) {
      values.push_back(out_.opaque({&address, 1}, piece.bits, piece.kind));
      continue;
    }
    values.push_back(out_.emit({.op = Op::Read,
                                .bits = static_cast<uint8_t>(piece.bits),
                                .kind = piece.kind,
                                .a = address,
                                .object = target.holder(),
                                .imm = piece.offset}));
  }
  return values;
}

void Translator::store(const llvm::Instruction& at, const llvm::Value* pointer,
                       const llvm::Value* stored, int alignment, bool is_volatile,
                       uint32_t unused_bytes) {
  llvm::Type* type = stored->getType();
  locate(at, SiteRole::Store);
  const Reg address = reg(pointer);
  const Regs& values = regs(stored);
  const Pointee target = pointee_of(pointer);
  split(static_cast<int64_t>(layout_.getTypeStoreSize(type)), alignment,
        [&](int64_t offset, int bytes) {
          std::vector<Reg> parts;
          for (const auto [piece, value] : llvm::zip(pieces(type), values)) {
            if (piece.offset < offset + bytes && 8 * (offset - piece.offset) < piece.bits)
              parts.push_back(value);
          }
          request({.kind = AccessKind::Store,
                   .bytes = bytes,
                   .alignment = bytes,
                   .is_volatile = is_volatile,
                   .unused_bytes = part_of(unused_bytes, offset, bytes)},
                  pointer, out_.offset(address, offset),
                  target.space == MemorySpace::Local ? values.front() : out_.identity_of(parts));
        });
  if (target.space == MemorySpace::Global && !out_.computes()) {
    int& limbs = program_.accesses.back().limb_operations;
    limbs = std::max(limbs, limbs_.behind(stored));
    return;
  }
  for (const auto [piece, value] : llvm::zip(pieces(type), values)) {
    if (part_of(unused_bytes, piece.offset, 1) != 0) continue;
    out_.effect({.op = Op::Write,
                 .bits = static_cast<uint8_t>(piece.bits),
                 .a = address,
                 .b = value,
                 .object = target.object,
                 .imm = piece.offset});
  }
}

// Neighbouring accesses with a hole among them become one wide access with a constant mask.
std::optional<Regs> Translator::masked_access(const llvm::CallBase& call) {
  const bool loads = call.getIntrinsicID() == llvm::Intrinsic::masked_load;
  const unsigned pointer = loads ? 0 : 1;
  llvm::Type* type = loads ? call.getType() : call.getArgOperand(0)->getType();
  const auto* mask = dyn_cast<llvm::Constant>(call.getArgOperand(pointer + 1));
  if (!mask || layout_.getTypeStoreSize(type) > 32) return std::nullopt;
  uint32_t unused_bytes = 0;
  for (const auto [index, piece] : llvm::enumerate(pieces(type))) {
    if (mask->getAggregateElement(index)->isNullValue())
      unused_bytes |= low_bits((piece.bits + 7) / 8) << piece.offset;
  }
  const auto alignment = static_cast<int>(call.getParamAlign(pointer).valueOrOne().value());
  if (loads) return load(call, call.getArgOperand(0), type, alignment, false, unused_bytes);
  store(call, call.getArgOperand(1), call.getArgOperand(0), alignment, false, unused_bytes);
  return Regs{};
}

void Translator::tile_access(const llvm::CallBase& call, bool loads, const Tile& tile, Reg stride) {
  const llvm::Value* pointer = call.getArgOperand(0);
  const Pointee target = pointee_of(pointer);
  move_tile(out_,
            {.kind = loads ? AccessKind::Load : AccessKind::Store,
             .space = target.space,
             .object = target.object},
            tile, reg(pointer), stride);
}

void Translator::clobber(const llvm::Value* pointer, int bytes) {
  const Pointee target = pointee_of(pointer);
  if (target.space == MemorySpace::Global || target.space == MemorySpace::Constant) return;
  out_.effect({.op = Op::Clobber, .a = reg(pointer), .object = target.object, .imm = bytes});
}

Regs Translator::atomic(const llvm::Instruction& at, const llvm::Value* pointer, llvm::Type* type) {
  const auto bytes = static_cast<int>(layout_.getTypeStoreSize(type));
  locate(at, SiteRole::Store);
  // Clang marks CUDA's relaxed read-modify-writes as sequentially consistent.
  const auto* update = dyn_cast<llvm::AtomicRMWInst>(&at);
  llvm::AtomicOrdering order = update ? update->getOrdering() : llvm::AtomicOrdering::Monotonic;
  if (order == llvm::AtomicOrdering::SequentiallyConsistent)
    order = llvm::AtomicOrdering::Monotonic;
  if (const auto* read = dyn_cast<llvm::LoadInst>(&at)) order = read->getOrdering();
  if (const auto* write = dyn_cast<llvm::StoreInst>(&at)) order = write->getOrdering();
  // What is added may itself come from memory that nothing has written.
  const Reg operand =
      update && !out_.computes() && pieces(type).size() == 1 ? reg(update->getValOperand()) : 0;
  request({.kind = AccessKind::Atomic,
           .bytes = bytes,
           .alignment = bytes,
           .value = pieces(type).front().kind,
           .ordered = llvm::isStrongerThanMonotonic(order),
           .overwrites = isa<llvm::StoreInst>(at) ||
                         (update && update->getOperation() == llvm::AtomicRMWInst::Xchg)},
          pointer, reg(pointer), operand);
  if (out_.computes()) return real_atomic(at, pointer);
  clobber(pointer, bytes);
  Regs values;
  for (const Piece& piece : pieces(at.getType()))
    values.push_back(out_.unknown(piece.bits, piece.kind));
  return values;
}

// memset, memcpy and memmove, which is how structs are cleared and copied.
void Translator::fill_or_copy(const llvm::CallBase& call) {
  const auto& operation = llvm::cast<llvm::MemIntrinsic>(call);
  const auto* copy = dyn_cast<llvm::MemTransferInst>(&call);
  const llvm::Value* to = operation.getRawDest();
  const llvm::Value* from = copy ? copy->getRawSource() : nullptr;
  const auto* length = dyn_cast<llvm::ConstantInt>(operation.getLength());
  llvm::Align alignment = operation.getDestAlign().valueOrOne();
  if (copy) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  const auto width = static_cast<int>(std::min<uint64_t>(alignment.value(), kWidestAccess));
  if (!length || length->getZExtValue() > static_cast<uint64_t>(kMostCopyRequests * width)) {
    // It becomes a loop, whose requests are not followed.
    if (copy) request({.kind = AccessKind::Load, .bytes = width, .opaque = true}, from, reg(from));
    request({.kind = AccessKind::Store, .bytes = width, .opaque = true}, to, reg(to));
    if (!out_.computes()) return clobber(to);
    const Reg bytes = reg(operation.getLength());
    return out_.perform({.task = copy ? Task::Copy : Task::Fill},
                        {.a = reg(to), .b = bytes, .d = reg(call.getArgOperand(1)), .e = bytes});
  }
  out_.accounted += length->isZero();
  const Pointee source = copy ? pointee_of(from) : Pointee{};
  const Pointee target = pointee_of(to);
  split(length->getSExtValue(), width, [&](int64_t offset, int bytes) {
    const auto bits = static_cast<uint8_t>(std::min(bytes, 8) * 8);
    Regs values;
    if (copy) {
      locate(call, SiteRole::Load);
      request({.kind = AccessKind::Load, .bytes = bytes, .alignment = bytes}, from,
              out_.offset(reg(from), offset));
    }
    for (int64_t part = offset; part < offset + bytes; part += 8) {
      values.push_back(copy ? out_.emit({.op = Op::Read,
                                         .bits = bits,
                                         .a = reg(from),
                                         .object = source.holder(),
                                         .imm = part})
                            : out_.binary(Op::Mul, bits, reg(call.getArgOperand(1)),
                                          out_.constant(0x0101010101010101)));
    }
    locate(call, SiteRole::Store);
    request({.kind = AccessKind::Store, .bytes = bytes, .alignment = bytes}, to,
            out_.offset(reg(to), offset), out_.identity_of(values));
    for (size_t i = 0;
         i < values.size() && (target.space != MemorySpace::Global || out_.computes()); ++i) {
      out_.effect({.op = Op::Write,
                   .bits = bits,
                   .a = reg(to),
                   .b = values[i],
                   .object = target.object,
                   .imm = offset + static_cast<int64_t>(8 * i)});
    }
  });
}

}  // namespace warpsight
