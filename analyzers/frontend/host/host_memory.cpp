#include "analyzers/frontend/host/host_memory.h"

#include <set>
#include <utility>

namespace warpsight {

uint64_t HostMemory::create(HostObject object) {
  objects_.push_back(std::move(object));
  return region_start(kFirstHostRegion + objects_.size() - 1);
}

HostObject* HostMemory::object_at(uint64_t address) {
  const uint64_t index = region_of(address) - kFirstHostRegion;
  return index < objects_.size() ? &objects_[index] : nullptr;
}

HostMemory::Slot HostMemory::slot_at(uint64_t address) const {
  const auto entry = slots_.find(address);
  return entry == slots_.end() ? Slot{} : entry->second;
}

Term HostMemory::load(uint64_t address, int bytes) const {
  const Slot slot = slot_at(address);
  return slot.bytes == bytes ? slot.term : 0;
}

void HostMemory::set(uint64_t address, Slot slot) {
  journal_.emplace_back(address, exchange(address, slot));
}

HostMemory::Slot HostMemory::exchange(uint64_t address, Slot slot) {
  if (slot.term != 0) return std::exchange(slots_[address], slot);
  const auto entry = slots_.extract(address);
  return entry ? entry.mapped() : Slot{};
}

void HostMemory::store(uint64_t address, int bytes, Term term) {
  if (!alive) return;
  forget(address + 1, bytes - 1);
  set(address, {term, bytes});
}

void HostMemory::forget(uint64_t address, int64_t bytes) {
  for (auto entry = slots_.lower_bound(address);
       alive && entry != slots_.end() && entry->first < address + bytes;) {
    set(entry++->first, {});
  }
}

void HostMemory::forget_object(uint64_t address) {
  forget(region_start(region_of(address)), int64_t{1} << 38);
}

void HostMemory::leave(Join& join) {
  if (!alive) return;
  Join::Way& way = join.ways.emplace_back();
  way.conditions.assign(path_.begin() + static_cast<ptrdiff_t>(join.path), path_.end());
  for (size_t i = join.journal; i < journal_.size(); ++i) {
    const uint64_t address = journal_[i].first;
    const HostObject* object = object_at(address);
    const bool out_of_scope = object && object->kind == HostObject::Kind::Automatic &&
                              region_of(address) - kFirstHostRegion >= join.objects;
    if (!out_of_scope) way.writes[address] = slot_at(address);
  }
  alive = false;
}

void HostMemory::rewind(const Join& join) {
  for (; journal_.size() > join.journal; journal_.pop_back())
    exchange(journal_.back().first, journal_.back().second);
  path_.resize(join.path);
  alive = true;
}

HostMemory::Slot HostMemory::merged(const Join& join, std::span<const Term> conditions,
                                    uint64_t address) {
  const Slot before = slot_at(address);
  const HostObject* object = object_at(address);
  Slot result;
  for (size_t i = join.ways.size(); i-- > 0;) {
    const auto written = join.ways[i].writes.find(address);
    const bool writes = written != join.ways[i].writes.end();
    const Slot slot = writes ? written->second : before;
    if (slot.term == 0) {
      // A way that leaves a variable uninitialised, or an allocation unmade, never reads it.
      if (writes || !object || object->kind == HostObject::Kind::Unseen ||
          object->kind == HostObject::Kind::Static) {
        return {};
      }
    } else if (result.term == 0) {
      result = slot;
    } else if (terms_.bits(slot.term) != terms_.bits(result.term)) {
      return {};
    } else {
      result.term = terms_.select(conditions[i], slot.term, result.term, join.choice);
    }
  }
  return result;
}

void HostMemory::close(Join& join) {
  if (join.ways.empty()) return;
  leave(join);
  rewind(join);
  std::vector<Term> conditions;
  std::set<uint64_t> addresses;
  for (const Join::Way& way : join.ways) {
    Term all = terms_.constant(1, 1);
    for (const Term condition : way.conditions) all = terms_.make(Op::And, 1, all, condition);
    conditions.push_back(all);
    for (const auto& write : way.writes) addresses.insert(write.first);
  }
  for (const uint64_t address : addresses) set(address, merged(join, conditions, address));
  // What holds on every way still holds.
  for (const Term condition : join.ways.front().conditions) {
    const auto holds = [&](const Join::Way& way) {
      return std::ranges::count(way.conditions, condition) > 0;
    };
    if (std::ranges::all_of(join.ways, holds)) path_.push_back(condition);
  }
  join.ways.clear();
}

std::map<uint64_t, HostMemory::Slot> HostMemory::written_since(const Join& turn,
                                                               const Join& join) const {
  std::map<uint64_t, Slot> writes;
  for (size_t i = turn.journal; i < journal_.size(); ++i) {
    const uint64_t address = journal_[i].first;
    if (region_of(address) - kFirstHostRegion < join.objects) writes[address] = slot_at(address);
  }
  return writes;
}

void HostMemory::forget_since(const Join& join) {
  for (size_t i = join.journal, end = journal_.size(); i < end; ++i) {
    const uint64_t address = journal_[i].first;
    const HostObject* object = object_at(address);
    if (object && object->indexed) forget_object(address);
    // The journal has this address already, so an absent slot needs no further entry.
    if (alive && slots_.contains(address)) set(address, {});
  }
}

void HostMemory::keep_since(const Join& join) { journal_.resize(join.journal); }

void HostMemory::assume(Term condition) {
  const TermNode node = terms_[condition];
  if (node.op == Op::Constant) return;
  if (node.op == Op::And) {
    assume(node.a);
    return assume(node.b);
  }
  if (const TermNode inner = terms_[node.a];
      node.op == Op::Xor && terms_.value(node.b) && inner.op == Op::Or) {
    assume(terms_.negate(inner.a));
    return assume(terms_.negate(inner.b));
  }
  path_.push_back(condition);
}

std::optional<bool> HostMemory::decide(Term condition) {
  if (const auto known = terms_.value(condition)) return *known != 0;
  const Term opposite = terms_.negate(condition);
  const TermNode test = terms_[condition];
  for (const Term fact : path_) {
    if (fact == condition || fact == opposite) return fact == condition;
    const TermNode& known = terms_[fact];
    if (known.op == Op::Eq && known.a == test.a && is_comparison(test.op) &&
        terms_.value(known.b) && terms_.value(test.b)) {
      return apply(test.op, 1, test.from_bits, *terms_.value(known.b), *terms_.value(test.b)) != 0;
    }
  }
  return std::nullopt;
}

}  // namespace warpsight
