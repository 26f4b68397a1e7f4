#include "analyzers/frontend/lower/ptx.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <set>

#include "analyzers/frontend/lower/ptx_table.h"

namespace warpsight {
namespace {

using llvm::StringRef;

struct Statement {
  llvm::SmallVector<StringRef> labels;
  StringRef mnemonic;
  StringRef guard;                     // "p" or "!p"
  llvm::SmallVector<StringRef> words;  // ld, global, v4, f32
  llvm::SmallVector<StringRef> operands;

  StringRef name() const { return words.front(); }
  bool has(StringRef prefix) const {
    return llvm::any_of(llvm::drop_begin(words),
                        [&](StringRef word) { return word.starts_with(prefix); });
  }
  StringRef operand(size_t i) const { return i < operands.size() ? operands[i] : "0"; }

  // Of its last type, such as 32 for .f16x2.
  int type_bits() const { return bits_of(words.back()); }

  static int bits_of(StringRef word) {
    int bits = 32;
    const StringRef type = word.drop_while(llvm::isAlpha);
    if (type.split('x').first.getAsInteger(10, bits) || bits < 1 || bits > 128) return 32;
    return type.ends_with("x2") ? 2 * bits : bits;
  }
};

Statement parse_statement(StringRef text) {
  Statement statement;
  text = text.ltrim(" \t\r\n{}");
  while (true) {
    const auto [label, after] = text.split(':');
    if (label.size() == text.size() || after.starts_with(":") ||
        label.rtrim().find_first_of(" \t.@[") != StringRef::npos) {
      break;
    }
    statement.labels.push_back(label.rtrim());
    text = after.ltrim(" \t\r\n{}");
  }
  if (text.consume_front("@")) std::tie(statement.guard, text) = llvm::getToken(text);
  const auto [mnemonic, rest] = llvm::getToken(text, " \t\r\n{}[");
  statement.mnemonic = mnemonic;
  mnemonic.split(statement.words, '.');
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= rest.size(); ++i) {
    const char c = i < rest.size() ? rest[i] : ',';
    depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    if (c != ',' || depth > 0) continue;
    if (!rest.slice(start, i).trim().empty())
      statement.operands.push_back(rest.slice(start, i).trim());
    start = i + 1;
  }
  return statement;
}

llvm::SmallVector<StringRef> elements(StringRef operand) {
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(operand, names, "{},| \t\r\n");
  return names;
}

class PtxTranslator {
 public:
  PtxTranslator(std::span<PtxOperand> operands, Emitter& out) : operands_(operands), out_(out) {}

  void translate(const Statement& statement) {
    const StringRef name = statement.name();
    for (const StringRef label : statement.labels) {
      passed_labels_.insert(label);
      jumps_.erase(label);
    }
    if (name.empty()) return declare(statement);
    note_least_target(statement.mnemonic, out_);
    defines_predicate_ = name == "setp" || statement.words.back() == "pred";
    // Lanes that jumped ahead sit out what lies before their label.
    predicate_ = statement.guard.empty() ? 0 : read(statement.guard);
    if (!statement.guard.empty()) predicate_ = nonzero(predicate_);
    for (const auto& [label, taken] : jumps_)
      predicate_ = both(predicate_, nonzero(out_.negate(taken)));
    if (name == "bra") {
      jump(statement);
    } else if (name == "exit") {
      out_.exit(predicate_ == 0 ? out_.constant(1) : predicate_);
    } else if (name == "membar" || name == "fence" || name == "griddepcontrol") {
      out_.fence();
    } else if (statement.has("async") && name != "cp" && !name.ends_with("mma")) {
      unknown(statement);
    } else if (name == "ld" || name == "ldu" || name == "st" || name == "atom" || name == "red") {
      move_data(statement);
    } else if (name == "ldmatrix" || name == "stmatrix") {
      move_matrix(statement);
    } else if (name == "cp") {
      copy_async(statement);
    } else if (name == "bar" || name == "barrier") {
      synchronize(statement);
    } else if (name == "shfl" && predicate_ == 0) {
      const auto results = elements(statement.operand(0));
      if (results.size() > 1) write(results[1], out_.unknown(1, ValueKind::Integer));
      write(results.front(), out_.shuffle(statement.has("up")     ? "up"
                                          : statement.has("down") ? "down"
                                          : statement.has("bfly") ? "bfly"
                                                                  : "idx",
                                          statement.has("sync") ? read(statement.operand(4))
                                                                : out_.special("activemask"),
                                          read(statement.operand(1)), read(statement.operand(2)),
                                          read(statement.operand(3)), ValueKind::Integer));
    } else if (name == "mbarrier" || name == "mapa" || (name == "wgmma" && !statement.has("mma"))) {
      out_.unmodelled_sync(name.str() + " in inline PTX");
      other(statement);
    } else if (name == "vote" || name == "match" || name == "redux" || name == "elect") {
      if (statement.has("sync") && predicate_ == 0) {
        out_.effect({.op = Op::WarpSync,
                     .a = read(statement.operands.empty() ? "0" : statement.operands.back()),
                     .imm = static_cast<int>(Meeting::Exchange)});
      }
      other(statement);
    } else if (!only_computes(name) && !is_opaque_access(statement) && name != "mma" &&
               name != "wmma" && name != "movmatrix") {
      unknown(statement);
    } else if (const auto result = arithmetic(statement)) {
      write(statement.operand(0), *result);
      if (name != "mov" && name != "cvta") out_.count(InstructionClass::Integer);
    } else {
      other(statement);
    }
  }

  // A jump to a label in another asm statement.
  void finish() {
    if (!jumps_.empty()) out_.gap(GapKind::UnknownPtx, "a jump out of inline PTX is not modelled");
  }

 private:
  static bool is_opaque_access(const Statement& statement) {
    const StringRef name = statement.name();
    return name == "tex" || name == "tld4" || name == "suld" || name == "sust" ||
           (name == "wmma" && (statement.has("load") || statement.has("store")));
  }

  // Of two predicates, where 0 is none.
  Reg both(Reg a, Reg b) {
    return a == 0 ? b : b == 0 ? a : nonzero(out_.binary(Op::And, 1, a, b));
  }

  // Register 0 would mean no predicate at all.
  Reg nonzero(Reg predicate) {
    return predicate != 0 ? predicate : out_.emit({.op = Op::Copy, .bits = 1});
  }

  void declare(const Statement& statement) {
    if (statement.has("shared") || statement.has("local") || statement.has("global")) {
      out_.gap(GapKind::UnknownPtx, "memory that inline PTX declares is not modelled");
    }
  }

  void jump(const Statement& statement) {
    const StringRef label = statement.operand(0);
    out_.count(InstructionClass::Control);
    if (!passed_labels_.contains(label)) {
      Reg& taken = jumps_[label];
      taken = out_.binary(Op::Or, 1, predicate_ == 0 ? out_.constant(1) : predicate_, taken);
    } else if (waits_) {
      out_.unmodelled_sync("a loop that waits in inline PTX");
    } else {
      out_.gap(GapKind::UnknownPtx, "a loop in inline PTX is not modelled");
    }
  }

  // It may touch any memory, and wait for anything.
  void unknown(const Statement& statement) {
    out_.gap(GapKind::UnknownPtx, "`" + statement.mnemonic.str() + "` is not modelled");
    forget_shared(0);
    other(statement);
  }

  PtxOperand* numbered(StringRef name) {
    size_t index = 0;
    const bool valid =
        name.consume_front("$") && !name.getAsInteger(10, index) && index < operands_.size();
    return valid ? &operands_[index] : nullptr;
  }

  Reg read(StringRef name) {
    name = name.trim();
    if (name.consume_front("!")) return out_.negate(read(name));
    if (const PtxOperand* operand = numbered(name)) return operand->reg;
    if (const auto local = locals_.find(name); local != locals_.end()) return local->second;
    if (int64_t number = 0; !name.rtrim('U').getAsInteger(0, number)) return out_.constant(number);
    return out_.special(name.ltrim('%'));
  }

  void write(StringRef name, Reg value) {
    if (defines_predicate_) predicates_.insert(name);
    PtxOperand* operand = numbered(name);
    Reg& target = operand ? operand->reg : locals_[name];
    if (predicate_ != 0)
      value = out_.emit({.op = Op::Select, .a = predicate_, .b = value, .c = target});
    target = value;
  }

  // Gives each element of `operand` a value from `make(bits, kind, index)`.
  template <class Make>
  void write_each(StringRef operand, Make make) {
    int index = 0;
    for (const StringRef name : elements(operand)) {
      const PtxOperand* target = numbered(name);
      write(name,
            make(target ? target->bits : 32, target ? target->kind : ValueKind::Integer, index++));
    }
  }

  Reg address(StringRef operand) {
    const auto [base, offset] = operand.trim("[] ").split('+');
    return offset.empty() ? read(base) : out_.binary(Op::Add, 64, read(base), read(offset));
  }

  void forget_shared(Reg window_offset) {
    out_.effect({.op = Op::Clobber, .a = out_.shared_address(window_offset)});
  }

  void move_data(const Statement& statement) {
    const StringRef name = statement.name();
    if (statement.has("param") || statement.has("local") || statement.has("bulk"))
      return unknown(statement);
    if (statement.has("shared::cluster")) out_.unmodelled_sync("another block's shared memory");
    const int count = statement.has("v2")   ? 2
                      : statement.has("v4") ? 4
                      : statement.has("v8") ? 8
                                            : 1;
    const int element_bytes = std::max(1, statement.type_bits() / 8);
    MemoryAccess access{.kind = name.starts_with("ld") ? AccessKind::Load
                                : name == "st"         ? AccessKind::Store
                                                       : AccessKind::Atomic,
                        .bytes = std::min(32, count * element_bytes),
                        .value = statement.has("f") ? ValueKind::Float : ValueKind::Integer,
                        .window_address = statement.has("shared"),
                        .is_volatile = statement.has("volatile")};
    access.alignment = static_cast<int>(std::bit_floor(static_cast<unsigned>(access.bytes)));
    if (statement.has("global")) access.space = MemorySpace::Global;
    if (statement.has("const")) access.space = MemorySpace::Constant;
    if (access.window_address) access.space = MemorySpace::Shared;
    if (access.space != MemorySpace::Global && (statement.has("acq") || statement.has("rel"))) {
      out_.unmodelled_sync("an ordered access in inline PTX");
    }
    const bool has_result = name != "st" && name != "red";
    const Reg at = address(statement.operand(has_result ? 1 : 0));
    std::vector<Reg> stored;
    if (name == "st" && access.space != MemorySpace::Global) {
      for (const StringRef element : elements(statement.operand(1)))
        stored.push_back(read(element));
    }
    out_.access(access, at, out_.identity_of(stored), predicate_);
    if (!access.space && access.kind != AccessKind::Load) out_.effect({.op = Op::Clobber, .a = at});
    if (access.window_address && access.kind != AccessKind::Load) forget_shared(at);
    if (!has_result) return;
    const Reg from = access.window_address ? out_.shared_address(at) : at;
    write_each(statement.operand(0), [&](int bits, ValueKind kind, int index) {
      if (access.kind == AccessKind::Atomic) return out_.unknown(bits, kind);
      return out_.emit({.op = Op::Read,
                        .bits = static_cast<uint8_t>(std::min(bits, element_bytes * 8)),
                        .kind = kind,
                        .a = from,
                        .imm = index * element_bytes});
    });
  }

  // Each lane of the first 8, 16 or 32 names one 16-byte row.
  void move_matrix(const Statement& statement) {
    const bool loads = statement.name() == "ldmatrix";
    const int rows = statement.has("x4") ? 32 : statement.has("x2") ? 16 : 8;
    const Reg at = address(statement.operand(loads ? 1 : 0));
    const Reg lanes =
        rows == 32 ? 0 : out_.pure(Op::Ult, 1, 32, out_.special("laneid"), out_.constant(rows));
    out_.effect({.op = Op::WarpSync, .a = out_.special("activemask")});
    out_.access({.kind = loads ? AccessKind::Load : AccessKind::Store,
                 .space = MemorySpace::Shared,
                 .bytes = 16,
                 .alignment = 16,
                 .window_address = true,
                 .matrix_rows = true},
                at, loads ? 0 : out_.unknown(32, ValueKind::Integer), both(lanes, predicate_));
    out_.effect({.op = Op::WarpSync, .a = out_.special("activemask")});
    if (!loads) return forget_shared(at);
    write_each(statement.operand(0),
               [&](int bits, ValueKind kind, int) { return out_.unknown(bits, kind); });
  }

  void copy_async(const Statement& statement) {
    out_.unmodelled_sync("an asynchronous copy");
    if (statement.has("commit") || statement.has("wait") || statement.has("mbarrier")) {
      if (!statement.has("bulk") || statement.operands.size() < 2)
        return out_.count(InstructionClass::Waiting);
    }
    const auto bytes = out_.value_of(read(statement.operand(2)));
    if (statement.has("bulk") || !bytes || (*bytes != 4 && *bytes != 8 && *bytes != 16)) {
      return unknown(statement);
    }
    MemoryAccess access{.space = MemorySpace::Global,
                        .bytes = static_cast<int>(*bytes),
                        .alignment = static_cast<int>(*bytes),
                        .asynchronous = true};
    // A fourth operand, unless it is the cache policy, is how many bytes to read, or a predicate
    // that says to read none. The rest of the destination is cleared.
    Reg reads = predicate_;
    Reg size = 0;
    if (statement.operands.size() > (statement.has("L2::cache_hint") ? 4U : 3U)) {
      const StringRef fourth = statement.operand(3);
      access.sized = !predicates_.contains(fourth.ltrim('!'));
      size = access.sized ? read(fourth) : 0;
      reads = both(reads, nonzero(access.sized ? out_.pure(Op::Ne, 1, 32, size, 0)
                                               : out_.negate(read(fourth))));
    }
    out_.access(access, address(statement.operand(1)), size, reads);
    access.sized = false;
    access.kind = AccessKind::Store;
    access.space = MemorySpace::Shared;
    access.window_address = true;
    const Reg to = address(statement.operand(0));
    out_.access(access, to, 0, predicate_);
    forget_shared(to);
  }

  void synchronize(const Statement& statement) {
    if (statement.has("warp") && predicate_ == 0)
      return out_.warp_sync(read(statement.operand(0)), false);
    // Warps that name different barriers do not wait for each other.
    if (statement.has("sync") && statement.operands.size() == 1 && predicate_ == 0 &&
        out_.value_of(read(statement.operand(0)))) {
      return out_.barrier();
    }
    out_.unmodelled_sync("a named barrier");
    other(statement);
  }

  std::optional<Reg> arithmetic(const Statement& statement) {
    const StringRef name = statement.name();
    const int bits = std::min(statement.type_bits(), 64);
    const auto input = [&](size_t i) { return read(statement.operand(i)); };
    if (llvm::any_of(statement.operands, [](StringRef operand) { return operand.contains('{'); }))
      return {};
    if (name == "activemask") return out_.special("activemask");
    if (name == "mov") return input(1);
    if (name == "cvta") {
      return statement.has("shared") && !statement.has("to") ? out_.shared_address(input(1))
                                                             : input(1);
    }
    if (statement.has("f") || statement.has("bf") || statement.has("tf") || statement.has("cc") ||
        statement.has("sat") || statement.has("e4") || statement.has("e5")) {
      return {};
    }
    const bool is_signed = statement.words.back().starts_with("s");
    if (name == "cvt") {
      const int to = statement.words.size() == 3 ? Statement::bits_of(statement.words[1]) : 128;
      if (to > 64) return {};
      return out_.pure(is_signed && to > bits ? Op::SExt : Op::Copy, to, bits,
                       out_.pure(Op::Copy, bits, 64, input(1)));
    }
    if (statement.words.back() == "pred" && name == "not") return out_.negate(input(1));
    if (name == "selp")
      return out_.emit({.op = Op::Select, .a = input(3), .b = input(1), .c = input(2)});
    if (name == "setp" && statement.operands.size() == 3 && !statement.operand(0).contains('|')) {
      const bool strict =
          statement.has("lt") || statement.has("gt") || statement.has("lo") || statement.has("hi");
      const bool swap =
          statement.has("gt") || statement.has("ge") || statement.has("hi") || statement.has("hs");
      const Op op = statement.has("eq")   ? Op::Eq
                    : statement.has("ne") ? Op::Ne
                    : strict              ? (is_signed ? Op::Slt : Op::Ult)
                                          : (is_signed ? Op::Sle : Op::Ule);
      const auto cut = [&](size_t i) { return out_.pure(Op::Copy, bits, 64, input(i)); };
      return out_.pure(op, 1, bits, cut(swap ? 2 : 1), cut(swap ? 1 : 2));
    }
    if (name == "bfe" && !is_signed) {
      const Reg mask = out_.binary(
          Op::Sub, 64, out_.binary(Op::Shl, 64, out_.constant(1), input(3)), out_.constant(1));
      return out_.binary(Op::And, bits, out_.binary(Op::LShr, bits, input(1), input(2)), mask);
    }
    const auto op = llvm::StringSwitch<std::optional<Op>>(name)
                        .Case("add", Op::Add)
                        .Case("sub", Op::Sub)
                        .Case("and", Op::And)
                        .Case("or", Op::Or)
                        .Case("xor", Op::Xor)
                        .Case("shl", Op::Shl)
                        .Case("shr", is_signed ? Op::AShr : Op::LShr)
                        .Case("mul", !statement.has("hi") ? Op::Mul
                                     : is_signed          ? Op::SMulHi
                                                          : Op::UMulHi)
                        .Default(std::nullopt);
    if (!op || statement.has("wide")) return {};
    return out_.binary(*op, bits, input(1), input(2));
  }

  void other(const Statement& statement) {
    const StringRef name = statement.name();
    const bool tensor = name.ends_with("mma");
    const bool collective = tensor || name == "movmatrix" || name == "redux" || name == "match" ||
                            name == "vote" || name == "elect" || name == "mbarrier";
    const bool real = statement.has("f") || statement.has("bf");
    waits_ |= name == "mbarrier";
    if (is_opaque_access(statement)) {
      out_.access(
          {.kind = name == "sust" || statement.has("store") ? AccessKind::Store : AccessKind::Load,
           .space = statement.has("shared") ? MemorySpace::Shared
                    : tensor                ? MemorySpace::Global
                                            : MemorySpace::Texture,
           .bytes = 4,
           .opaque = true},
          0);
    } else if (tensor) {
      out_.count(InstructionClass::Tensor);
    } else if (statement.has("approx")) {
      out_.count(InstructionClass::SpecialFunction, 1, 1);
    } else if (name == "nanosleep" || name.contains("bar")) {
      out_.count(InstructionClass::Waiting);
    } else if (name != "mov") {
      const int operations =
          !real || name == "cvt"
              ? 0
              : (name == "fma" ? 2 : 1) * (statement.words.back().ends_with("x2") ? 2 : 1);
      out_.count(statement.has("f64") ? InstructionClass::Fp64
                 : real               ? InstructionClass::Fp32
                                      : InstructionClass::Integer,
                 1, operations);
    }
    const bool has_result = name != "nanosleep" && name != "setmaxnreg" &&
                            (!name.starts_with("bar") || statement.has("red"));
    if (!has_result || statement.operands.empty() || statement.operand(0).starts_with("[")) return;
    std::vector<Reg> inputs;
    for (const StringRef operand : llvm::drop_begin(statement.operands)) {
      for (const StringRef element : elements(operand)) {
        if (numbered(element) || locals_.contains(element)) inputs.push_back(read(element));
      }
    }
    const Reg mixed = inputs.size() > 1 ? out_.opaque(inputs, 32, ValueKind::Integer)
                      : inputs.empty()  ? 0
                                        : inputs[0];
    write_each(statement.operand(0), [&](int bits, ValueKind kind, int) {
      return collective ? out_.unknown(bits, kind, mixed) : out_.opaque({&mixed, 1}, bits, kind);
    });
  }

  std::span<PtxOperand> operands_;
  Emitter& out_;
  std::map<StringRef, Reg> locals_;
  std::set<StringRef> predicates_;  // those of them that hold one
  std::set<StringRef> passed_labels_;
  std::map<StringRef, Reg> jumps_;  // to each label ahead, the lanes that have jumped
  bool defines_predicate_ = false;  // the present statement does
  bool waits_ = false;              // an earlier one tests an mbarrier
  Reg predicate_ = 0;
};

}  // namespace

void translate_ptx(std::string_view text, std::span<PtxOperand> operands, Emitter& emitter) {
  // LLVM writes a literal brace or bar as $( $) $|.
  std::string plain;
  for (const StringRef line : llvm::split(text, '\n')) plain += line.split("//").first.str() + ' ';
  for (size_t at = 0; (at = plain.find("${:uid}", at)) != std::string::npos;) plain.erase(at, 7);
  for (size_t at = 0; (at = plain.find("/*", at)) != std::string::npos;)
    plain.replace(at, std::min(plain.find("*/", at), plain.size()) + 2 - at, " ");
  for (size_t at = 0; (at = plain.find('$', at)) != std::string::npos; ++at) {
    const size_t which = StringRef("()|").find(plain[at + 1]);
    if (which != StringRef::npos) plain.replace(at, 2, 1, "{}|"[which]);
  }
  PtxTranslator translator(operands, emitter);
  for (const StringRef statement : llvm::split(plain, ';')) {
    Statement parsed = parse_statement(statement);
    llvm::erase_if(parsed.operands, [](StringRef operand) { return elements(operand).empty(); });
    translator.translate(parsed);
  }
  translator.finish();
}

}  // namespace warpsight
