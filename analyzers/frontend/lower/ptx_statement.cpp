#include "analyzers/frontend/lower/ptx_statement.h"

#include <llvm/ADT/StringExtras.h>

namespace warpsight {
namespace {

using llvm::StringRef;

PtxStatement parse_statement(StringRef text) {
  PtxStatement statement;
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
  llvm::erase_if(statement.operands, [](StringRef operand) { return elements(operand).empty(); });
  return statement;
}

}  // namespace

bool PtxStatement::has(StringRef prefix) const { return !word(prefix).empty(); }

StringRef PtxStatement::word(StringRef prefix) const {
  for (const StringRef each : llvm::drop_begin(words)) {
    if (each.starts_with(prefix)) return each;
  }
  return {};
}

int PtxStatement::number(StringRef prefix, int otherwise) const {
  for (StringRef each : llvm::drop_begin(words)) {
    if (int value = 0; each.consume_front(prefix) && !each.getAsInteger(10, value)) return value;
  }
  return otherwise;
}

std::array<int, 3> PtxStatement::shape() const {
  for (StringRef each : words) {
    std::array<int, 3> size{};
    if (each.consume_front("m") && !each.consumeInteger(10, size[0]) && each.consume_front("n") &&
        !each.consumeInteger(10, size[1]) && each.consume_front("k") &&
        !each.consumeInteger(10, size[2])) {
      return size;
    }
  }
  return {};
}

int bits_of_type(StringRef word) {
  int bits = 32;
  const StringRef type = word.drop_while(llvm::isAlpha);
  if (type.split('x').first.getAsInteger(10, bits) || bits < 1 || bits > 128) return 32;
  return type.ends_with("x2") ? 2 * bits : bits;
}

llvm::SmallVector<StringRef> elements(StringRef operand) {
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(operand, names, "{},| \t\r\n");
  return names;
}

std::string plain_ptx(std::string_view text,
                      llvm::function_ref<std::optional<uint64_t>(size_t)> constant) {
  // LLVM writes a literal brace or bar as $( $) $|.
  std::string plain;
  for (const StringRef line : llvm::split(text, '\n')) plain += line.split("//").first.str() + ' ';
  for (size_t at = 0; (at = plain.find("${:uid}", at)) != std::string::npos;) plain.erase(at, 7);
  for (size_t at = 0; (at = plain.find("/*", at)) != std::string::npos;)
    plain.replace(at, std::min(plain.find("*/", at), plain.size()) + 2 - at, " ");
  for (size_t at = 0; (at = plain.find('$', at)) != std::string::npos; ++at) {
    const size_t which = StringRef("()|").find(plain[at + 1]);
    if (which != StringRef::npos) plain.replace(at, 2, 1, "{}|"[which]);
    StringRef rest = StringRef(plain).substr(at + 1);
    size_t operand = 0;
    if (at < 2 || rest.consumeInteger(10, operand) ||
        !(llvm::isAlnum(plain[at - 1]) || StringRef(plain).take_front(at).ends_with("::"))) {
      continue;
    }
    if (const auto value = constant(operand))
      plain.replace(at, plain.size() - rest.size() - at, std::to_string(*value));
  }
  return plain;
}

std::vector<PtxStatement> parse_ptx(StringRef plain) {
  std::vector<PtxStatement> statements;
  for (const StringRef text : llvm::split(plain, ';')) statements.push_back(parse_statement(text));
  return statements;
}

}  // namespace warpsight
