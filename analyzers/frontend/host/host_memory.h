// The memory of host code, and the ways through it.
//
// Both arms of an undecided branch are run, one after the other: writes are journalled, so the
// first arm can be undone, and where the arms meet each value becomes a choice between them.
// A slot that is absent is unknown.
#pragma once

#include <deque>
#include <map>

#include "analyzers/model/launch.h"

namespace clang {
class FunctionDecl;
}

namespace warpsight {

struct HostObject {
  enum class Kind : uint8_t { Automatic, Static, Allocation, Unseen, Function };

  Kind kind = Kind::Automatic;
  Buffer buffer;
  const clang::FunctionDecl* function = nullptr;
  std::string parameter_of;    // as in Symbol, for what is read from it
  Term is_null = 0;            // of an unseen object, once host code has asked
  bool is_input = false;       // the same: a caller chose it
  bool is_tensor = false;      // the data of one of PyTorch's
  bool indexed = false;        // written through a subscript, so a loop may write all of it
  bool owns = false;           // has a destructor, which may free what it holds
  bool accounted_for = false;  // an allocation that was freed or handed on somewhere
  int loop = 0;                // the run of a loop in which it was allocated
};

class HostMemory {
 public:
  struct Slot {
    Term term = 0;
    int bytes = 0;

    bool operator==(const Slot&) const = default;
  };

  // A place where ways meet.
  struct Join {
    struct Way {
      std::vector<Term> conditions;
      std::map<uint64_t, Slot> writes;
    };

    size_t journal = 0;
    size_t path = 0;
    size_t objects = 0;
    bool choice = true;  // false: the ways are a loop's iterations, not alternatives to report
    std::vector<Way> ways;
  };

  explicit HostMemory(Terms& terms) : terms_(terms) {}

  uint64_t create(HostObject object);
  HostObject* object_at(uint64_t address);
  std::deque<HostObject>& objects() { return objects_; }
  const std::map<uint64_t, Slot>& slots() const { return slots_; }

  Term load(uint64_t address, int bytes) const;  // 0 if unknown
  void store(uint64_t address, int bytes, Term term);
  // For what has been there all along, and so holds on every way.
  void remember(uint64_t address, int bytes, Term term) { slots_[address] = {term, bytes}; }
  void forget(uint64_t address, int64_t bytes);
  void forget_object(uint64_t address);

  Join open() const { return {journal_.size(), path_.size(), objects_.size()}; }
  void leave(Join& join);         // the present way goes to `join`, and ends here
  void rewind(const Join& join);  // starts another way from where `join` was opened
  void close(Join& join);
  // What was written since `turn` was opened, to objects that are older than `join`.
  std::map<uint64_t, Slot> written_since(const Join& turn, const Join& join) const;
  void forget_since(const Join& join);  // whatever further iterations would write
  void keep_since(const Join& join);    // makes those writes hold on every way

  void assume(Term condition);
  std::optional<bool> decide(Term condition);
  const std::vector<Term>& path() const { return path_; }
  void drop_conditions(const Join& join) { path_.resize(join.path); }

  bool alive = true;  // false once the present way has ended

 private:
  void set(uint64_t address, Slot slot);
  Slot exchange(uint64_t address, Slot slot);  // with no entry in the journal
  Slot slot_at(uint64_t address) const;
  Slot merged(const Join& join, std::span<const Term> conditions, uint64_t address);

  Terms& terms_;
  std::deque<HostObject> objects_;
  std::map<uint64_t, Slot> slots_;
  std::vector<std::pair<uint64_t, Slot>> journal_;  // what each write replaced
  std::vector<Term> path_;
};

}  // namespace warpsight
