#include "analyzers/profiles/import/cubin.h"

#include <llvm/Object/ELF.h>

#include <algorithm>

#include "analyzers/profiles/import/input.h"

namespace warpsight::profiles {
namespace {

constexpr size_t kInstructionBytes = 16;  // from sm_70 on
constexpr size_t kMaxFrames = 64;

[[noreturn]] void corrupt() { throw BadProfile("a cubin in it is corrupt"); }

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) corrupt();
  return bytes.substr(offset, size);
}

template <class T>
T load(std::string_view bytes, uint64_t offset) {
  T value;
  slice(bytes, offset, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

std::string_view string_at(std::string_view strings, uint64_t offset) {
  const size_t end = strings.find('\0', offset);
  if (end == std::string_view::npos) corrupt();
  return strings.substr(offset, end - offset);
}

struct Cursor {
  std::string_view bytes;
  size_t at = 0;

  bool done() const { return at >= bytes.size(); }

  template <class T>
  T fixed() {
    at += sizeof(T);
    return load<T>(bytes, at - sizeof(T));
  }

  std::string_view string() {
    const std::string_view text = string_at(bytes, at);
    at += text.size() + 1;
    return text;
  }

  // LEB128; a signed one comes in two's complement.
  uint64_t variable(bool is_signed = false) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte & 0x80) continue;
      return is_signed && (byte & 0x40) && shift < 57 ? value | ~uint64_t{0} << (shift + 7) : value;
    }
    corrupt();
  }

  // A cursor over the next `size` bytes, which this one passes.
  Cursor enter(uint64_t size) {
    slice(bytes, at, size);
    at += size;
    return {bytes.substr(0, at), at - size};
  }
};

using Elf = llvm::object::ELF64LEFile;

template <class T>
T sound(llvm::Expected<T> read) {
  if (read) return std::move(*read);
  llvm::consumeError(read.takeError());
  corrupt();
}

// Every function starts at address 0, so only a relocation says whose lines follow.
struct Relocation {
  std::string_view symbol;
  uint64_t addend = 0;
};
using Relocations = std::map<uint64_t, Relocation>;

void read_relocations(const Elf& elf, const Elf::Elf_Shdr& table, Relocations& out) {
  const Elf::Elf_Shdr* symbols = sound(elf.getSection(table.sh_link));
  const llvm::StringRef names = sound(elf.getStringTableForSymtab(*symbols));
  const auto add = [&](const Elf::Elf_Rel& entry, uint64_t addend) {
    if (const Elf::Elf_Sym* symbol = sound(elf.getRelocationSymbol(entry, symbols)))
      out[entry.r_offset] = {sound(symbol->getName(names)), addend};
  };
  if (table.sh_type == llvm::ELF::SHT_RELA) {
    for (const Elf::Elf_Rela& entry : sound(elf.relas(table))) add(entry, entry.r_addend);
  } else {
    for (const Elf::Elf_Rel& entry : sound(elf.rels(table))) add(entry, 0);
  }
}

// One unit of .debug_line (DWARF 2, section 6.2). LLVM's reader would drop NVIDIA's opcode for
// inlining, by which a helper's instructions are traced to the kernel's line.
class LineProgram {
 public:
  LineProgram(const Relocations& relocations, Cubin::LineTable& table)
      : relocations_(relocations), table_(table), first_file_(table.files.size()) {}

  void run(Cursor unit) {
    const auto version = unit.fixed<uint16_t>();
    if (version < 2 || version > 4) return;  // nvcc writes no other
    read_header(unit.enter(unit.fixed<uint32_t>()), version);
    while (!unit.done()) step(unit);
  }

 private:
  enum Standard { kExtended, kCopy, kAdvancePc, kAdvanceLine, kSetFile, kConstAddPc = 8, kFixedPc };
  enum Extended { kEndSequence = 1, kSetAddress, kInlinedAt = 0x90 };

  void read_header(Cursor header, int version) {
    instruction_bytes_ = header.fixed<uint8_t>();
    header.enter(version >= 4 ? 2 : 1);
    line_base_ = header.fixed<int8_t>();  // NOLINT(bugprone-signed-char-misuse): it is a number
    line_range_ = header.fixed<uint8_t>();
    opcode_base_ = header.fixed<uint8_t>();
    if (line_range_ == 0 || opcode_base_ == 0) corrupt();
    for (int i = 1; i < opcode_base_; ++i) operand_counts_.push_back(header.fixed<uint8_t>());
    std::vector<std::string_view> folders = {""};
    for (auto folder = header.string(); !folder.empty(); folder = header.string()) {
      folders.push_back(folder);
    }
    for (auto name = header.string(); !name.empty(); name = header.string()) {
      const uint64_t folder = header.variable();
      header.variable();  // time
      header.variable();  // size
      std::string path(name);
      if (folder > 0 && folder < folders.size() && !name.starts_with('/')) {
        path.insert(0, std::string(folders[folder]) + '/');
      }
      table_.files.push_back(without_invalid_utf8(path));
    }
  }

  void step(Cursor& unit) {
    const int opcode = unit.fixed<uint8_t>();
    if (opcode >= opcode_base_) {
      advance((opcode - opcode_base_) / line_range_);
      state_.line += line_base_ + (opcode - opcode_base_) % line_range_;
      return emit();
    }
    switch (opcode) {
      case kExtended: return extended(unit.enter(unit.variable()));
      case kCopy: return emit();
      case kAdvancePc: return advance(unit.variable());
      case kAdvanceLine: state_.line += unit.variable(true); return;
      case kSetFile: state_.file = unit.variable(); return;
      case kConstAddPc: return advance((255 - opcode_base_) / line_range_);
      case kFixedPc: state_.address += unit.fixed<uint16_t>(); return;
      default:
        for (int i = 0; i < operand_counts_[opcode - 1]; ++i) unit.variable();
    }
  }

  void extended(Cursor operands) {
    switch (operands.fixed<uint8_t>()) {
      case kEndSequence:
        state_.file = 0;
        emit();
        state_ = {};
        break;
      case kSetAddress: {
        const auto relocation = relocations_.find(operands.at);
        state_.address = operands.fixed<uint64_t>();
        if (relocation == relocations_.end()) break;
        state_.address += relocation->second.addend;
        state_.rows = &table_.sequences[relocation->second.symbol];
        break;
      }
      case kInlinedAt: state_.caller = operands.variable(); break;
      default: break;
    }
  }

  void advance(uint64_t steps) { state_.address += steps * instruction_bytes_; }

  void emit() {
    if (!state_.rows) return;
    const bool has_file = state_.file > 0 && state_.file <= table_.files.size() - first_file_;
    state_.rows->push_back({state_.address, has_file ? first_file_ + state_.file - 1 : SIZE_MAX,
                            static_cast<int64_t>(state_.line), state_.caller});
  }

  struct State {
    std::vector<Cubin::Row>* rows = nullptr;
    uint64_t address = 0;
    uint64_t file = 1;
    uint64_t line = 1;  // unsigned, so that it wraps
    uint64_t caller = 0;
  };

  const Relocations& relocations_;
  Cubin::LineTable& table_;
  size_t first_file_;
  int instruction_bytes_ = 1;
  int line_base_ = 0;
  int line_range_ = 1;
  int opcode_base_ = 1;
  std::vector<uint8_t> operand_counts_;
  State state_;
};

}  // namespace

Cubin::Cubin(std::string_view bytes) {
  if (!bytes.starts_with("\177ELF\2\1")) return;  // PTX, or a form that we do not read
  const Elf elf = sound(Elf::create(bytes));
  Relocations relocations;
  std::string_view debug_line;
  for (const Elf::Elf_Shdr& section : sound(elf.sections())) {
    const std::string_view name = sound(elf.getSectionName(section));
    const auto contents = [&] { return slice(bytes, section.sh_offset, section.sh_size); };
    if (name.starts_with(".text.")) code_[name.substr(6)] = contents();
    if (name == ".debug_line") debug_line = contents();
    if (name == ".rel.debug_line" || name == ".rela.debug_line")
      read_relocations(elf, section, relocations);
  }
  for (Cursor cursor{debug_line}; !cursor.done();) {
    const Cursor unit = cursor.enter(cursor.fixed<uint32_t>());
    if (!unit.done()) LineProgram(relocations, lines_).run(unit);
  }
}

std::optional<uint16_t> Cubin::opcode(std::string_view function, uint64_t offset) const {
  const auto code = code_.find(function);
  if (code == code_.end() ||
      offset / kInstructionBytes >= code->second.size() / kInstructionBytes ||
      offset % kInstructionBytes != 0) {
    return std::nullopt;
  }
  return load<uint16_t>(code->second, offset) & 0xFFF;
}

std::vector<SourceLine> Cubin::frames(std::string_view function, uint64_t offset) const {
  const auto sequence = lines_.sequences.find(function);
  if (sequence == lines_.sequences.end()) return {};
  const std::vector<Row>& rows = sequence->second;
  std::vector<SourceLine> frames;
  size_t number = std::ranges::upper_bound(rows, offset, {}, &Row::offset) - rows.begin();
  for (size_t depth = 0; number > 0 && number <= rows.size() && depth < kMaxFrames; ++depth) {
    const Row& row = rows[number - 1];
    if (row.file < lines_.files.size() && row.line > 0 && row.line <= INT32_MAX) {
      frames.push_back({lines_.files[row.file], static_cast<int>(row.line)});
    }
    if (row.file == SIZE_MAX) break;
    number = row.caller;
  }
  return frames;
}

}  // namespace warpsight::profiles
