#include "analyzers/frontend/inactive.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include "analyzers/compile/kernel_scan.h"
#include "analyzers/gpu/gpu.h"

namespace warpsight {
namespace {

using llvm::StringRef;
using Words = std::vector<StringRef>;

StringRef text_of(const Parse& parse, clang::SourceRange range) {
  const auto [file, begin] = parse.sources().getDecomposedLoc(range.getBegin());
  return parse.sources().getBufferData(file).slice(begin,
                                                   parse.sources().getFileOffset(range.getEnd()));
}

// The tokens of some text, with those of each directive apart.
struct Tokens {
  Words code;
  std::vector<Words> directives;  // without the #
};

Tokens tokens_of(const Parse& parse, clang::SourceRange range) {
  const auto [file, begin] = parse.sources().getDecomposedLoc(range.getBegin());
  const StringRef buffer = parse.sources().getBufferData(file);
  const size_t end = parse.sources().getFileOffset(range.getEnd());
  clang::Lexer lexer({}, parse.context().getLangOpts(), buffer.begin(), buffer.begin() + begin,
                     buffer.end());
  Tokens tokens;
  Words* words = &tokens.code;
  for (clang::Token token;;) {
    lexer.LexFromRawLexer(token);
    const size_t start = lexer.getCurrentBufferOffset() - token.getLength();
    if (token.is(clang::tok::eof) || start >= end) return tokens;
    if (token.isAtStartOfLine())
      words = token.is(clang::tok::hash) ? &tokens.directives.emplace_back() : &tokens.code;
    if (!token.isAtStartOfLine() || token.isNot(clang::tok::hash))
      words->push_back(buffer.substr(start, token.getLength()));
  }
}

bool is_name(StringRef word) { return llvm::isAlpha(word.front()) || word.front() == '_'; }

// What is left without the statements that only print, assert, trap, silence a warning or order one
// grid after another.
Words without_idle_calls(const Words& words) {
  static const llvm::Regex kIdle(
      "assert|print|unused|trap$|unreachable|invalid_|no_device_code|^void$|^__builtin_assume$|"
      "^cudaGridDependencySynchronize$|^cudaTriggerProgrammaticLaunchCompletion$",
      llvm::Regex::IgnoreCase);
  Words left;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool asm_trap = words[i].contains("asm") && i + 2 < words.size() &&
                          (words[i + 2].starts_with("\"trap") ||
                           (i + 3 < words.size() && words[i + 3].starts_with("\"trap")));
    const bool casts_to_void = words[i] == "(" && i + 1 < words.size() && words[i + 1] == "void";
    const bool called = i + 1 < words.size() && (words[i + 1] == "(" || words[i + 1] == ";");
    if (asm_trap || casts_to_void || (called && is_name(words[i]) && kIdle.match(words[i]))) {
      while (i < words.size() && words[i] != ";") ++i;
    } else {
      left.push_back(words[i]);
    }
  }
  return left;
}

// What is left without the conditions of `if` statements that only test, as those before a print
// do.
Words without_plain_tests(const Words& words) {
  Words left;
  for (size_t i = 0; i < words.size(); ++i) {
    size_t end = i + 1;
    bool acts = false;
    for (int depth = 0; words[i] == "if" && end < words.size() && (end == i + 1 || depth > 0);
         ++end) {
      depth += (words[end] == "(") - (words[end] == ")");
      acts |= words[end].contains("atomic") || words[end].contains("sync") || words[end] == "[";
    }
    left.push_back(words[i]);
    if (!acts) i = end - 1;
  }
  return left;
}

// Whether it could touch memory or synchronise: it has a subscript, a dereference or a call.
bool has_work(const Words& all) {
  constexpr StringRef kKeywords[] = {"if",     "for",     "while",    "switch",    "return",
                                     "sizeof", "alignof", "decltype", "constexpr", "_Pragma"};
  const Words words = without_plain_tests(without_idle_calls(all));
  for (size_t i = 0; i < words.size(); ++i) {
    const StringRef before = i == 0 ? ";" : words[i - 1];
    if (words[i] == "->" || (words[i] == "[" && (is_name(before) || before == ")")) ||
        (words[i] == "*" && StringRef(";{}=(").contains(before)) ||
        (words[i] == "(" &&
         (before == ">" || (is_name(before) && !llvm::is_contained(kKeywords, before))))) {
      return true;
    }
  }
  return false;
}

bool is_idle(const Words& words) {
  return llvm::all_of(without_idle_calls(words), [](StringRef word) {
    return llvm::is_contained<std::initializer_list<StringRef>>(
        {";", "{", "}", "(", ")", "return", "do", "while", "0"}, word);
  });
}

std::string opening_line(const Parse& parse, const Conditional& conditional) {
  return "#" + text_of(parse, conditional.whole)
                   .split('\n')
                   .first.split("//")
                   .first.rtrim(" \t\r\\")
                   .str();
}

// Whether no target or build flag of nvcc's device pass would take the other arm.
bool is_foreign(const std::string& line) {
  static const llvm::Regex kForeign(
      "HIP|MUSA|ROCM|AMD|_WIN|_MSC_VER|__APPLE__|__CUDACC_RTC__|__clang__|__cplusplus|DOXYGEN|"
      "__CUDACC__|__NVCC__|__CUDA_ARCH__[ )]*$");
  return kForeign.match(line) && !StringRef(line).contains_insensitive("ARCH__ >");
}

// Whether it switches on a program's own diagnostics, which are no part of its work.
bool is_instrumentation(const std::string& line) {
  static const llvm::Regex kDiagnostic("DEBUG|LOG([^A-Z0-9]|GING|$)|TRACE|VERBOSE");
  return kDiagnostic.match(line);
}

// The architecture that a condition asks for, if it is newer than the present one.
std::string target_named(const Parse& parse, const std::string& line) {
  static const llvm::Regex kFeature("__CUDA_ARCH_FEAT_SM([0-9]+)_ALL");
  static const llvm::Regex kNumber("__CUDA_ARCH[A-Z_]*__[ )]*(>=|==|<|>)[ (]*([0-9]+)0");
  llvm::SmallVector<StringRef> groups;
  int sm = 0;
  const bool specific = kFeature.match(line, &groups);
  if ((!specific && !kNumber.match(line, &groups)) || groups.back().getAsInteger(10, sm)) return {};
  sm = oldest_architecture(groups[1] == ">" ? sm + 1 : sm, 0);
  const bool suffixed = specific || StringRef(line).contains("SPECIFIC");
  if (sm < parse.settings().sm || (sm == parse.settings().sm && !suffixed)) return {};
  return "sm_" + std::to_string(sm) + (suffixed ? "a" : "");
}

// The tokens of the arm that was taken.
Words active_code(const Parse& parse, const Conditional& conditional) {
  Words words = tokens_of(parse, conditional.whole).code;
  const StringRef opening = text_of(parse, conditional.whole).split('\n').first;
  std::vector<StringRef> dropped{opening};
  for (const clang::SourceRange arm : conditional.skipped) dropped.push_back(text_of(parse, arm));
  std::erase_if(words, [&](StringRef word) {
    return llvm::any_of(dropped, [&](StringRef text) {
      return text.begin() <= word.begin() && word.begin() < text.end();
    });
  });
  return words;
}

// The bodies of users' functions that a kernel reaches.
class Bodies {
 public:
  Bodies(const Parse& parse, const Reach& reach) : parse_(parse) {
    llvm::DenseSet<clang::SourceLocation> seen;  // a template's instantiations share their text
    for (const clang::FunctionDecl* function : reach.functions) {
      if (!parse.is_users(function->getLocation()) || !function->getBody() ||
          !seen.insert(function->getLocation()).second)
        continue;
      const clang::SourceRange range =
          parse.sources().getExpansionRange(function->getBody()->getSourceRange()).getAsRange();
      if (range.isValid() && parse.sources().isWrittenInSameFile(range.getBegin(), range.getEnd()))
        bodies_.emplace_back(function, range);
    }
  }

  // Whether skipped text would have put work into one of them.
  bool miss(const Conditional& conditional, bool must_be_idle) const {
    const clang::SourceRange whole = conditional.whole;
    return llvm::any_of(conditional.skipped, [&](clang::SourceRange arm) {
      for (const auto& [function, body] : bodies_) {
        // Such a function chooses constants, unless it is a lambda, which is constexpr unasked.
        if (function->isConstexprSpecified() && function->getIdentifier()) continue;
        if (body.fullyContains(whole)) {
          return has_work(tokens_of(parse_, arm).code) &&
                 (!must_be_idle || is_idle(active_code(parse_, conditional)));
        }
        if (!whole.fullyContains(body) || !function->getIdentifier()) continue;
        if (!text_of(parse_, arm).contains(function->getName()) ||
            !is_idle(tokens_of(parse_, body).code))
          continue;
        if (redefines(tokens_of(parse_, arm).code, function->getName())) return true;
      }
      return text_of(parse_, arm).contains("define") && miss_macro(tokens_of(parse_, arm));
    });
  }

 private:
  static bool redefines(const Words& words, StringRef name) {
    const auto open = std::find(std::ranges::find(words, name), words.end(), "{");
    auto close = open;
    for (int depth = 0; close != words.end() && (depth += (*close == "{") - (*close == "}")) > 0;)
      ++close;
    return has_work({open, close});
  }

  // A macro that a body uses is empty, and would not be.
  bool miss_macro(const Tokens& skipped) const {
    clang::Preprocessor& preprocessor = parse_.compiler().getPreprocessor();
    return llvm::any_of(skipped.directives, [&](const Words& line) {
      if (line.size() < 3 || line[0] != "define") return false;
      const clang::MacroInfo* active =
          preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(line[1]));
      if (!active || active->getNumTokens() > 8) return false;
      std::vector<std::string> spellings;
      for (const clang::Token& token : active->tokens())
        spellings.push_back(preprocessor.getSpelling(token));
      const auto start = active->isFunctionLike() ? std::ranges::find(line, ")") : line.begin() + 2;
      const auto uses = [&](const auto& body) {
        return text_of(parse_, body.second).contains(line[1]) &&
               llvm::is_contained(tokens_of(parse_, body.second).code, line[1]);
      };
      return is_idle({spellings.begin(), spellings.end()}) && has_work({start, line.end()}) &&
             !line[2].starts_with("__attribute") && llvm::any_of(bodies_, uses);
    });
  }

  const Parse& parse_;
  std::vector<std::pair<const clang::FunctionDecl*, clang::SourceRange>> bodies_;
};

}  // namespace

void find_inactive_code(const Parse& parse, const Reach& reach, KernelProgram& program) {
  if (parse.conditionals.empty()) return;
  // A kernel that leaves nothing behind has lost its purpose, whatever the reason.
  const bool hollow =
      program.gaps.empty() && llvm::none_of(program.accesses, [](const MemoryAccess& access) {
        return access.kind != AccessKind::Load && access.space != MemorySpace::Local &&
               access.space != MemorySpace::Shared;
      });
  const Bodies bodies(parse, reach);
  for (const Conditional& conditional : parse.conditionals) {
    const std::string line = opening_line(parse, conditional);
    if (!hollow && (is_foreign(line) || is_instrumentation(line))) continue;
    if (!bodies.miss(conditional, !hollow)) continue;
    program.gaps.push_back({GapKind::InactiveCode, static_cast<int>(program.sites.size()),
                            "the work that `" + line + "` leaves out was not analysed"});
    program.sites.push_back({.range = parse.range_of(conditional.whole.getBegin())});
    if (hollow && program.wanted_target.empty()) program.wanted_target = target_named(parse, line);
  }
}

std::vector<InactiveKernel> find_inactive_kernels(const Parse& parse) {
  std::vector<InactiveKernel> kernels;
  for (const Conditional& conditional : parse.conditionals) {
    for (const clang::SourceRange arm : conditional.skipped) {
      const StringRef text = text_of(parse, arm);
      if (!text.contains("__global__")) continue;
      const std::string line = opening_line(parse, conditional);
      if (is_foreign(line)) continue;
      const SourceRange start = parse.range_of(arm.getBegin());
      for (auto& [name, range] : scan_kernels(start.file, SourceText(text.str()))) {
        range.end_line = range.line += start.line - 1;
        Gap gap = make_gap(GapKind::InactiveKernel, range, "`" + line + "` leaves it out");
        gap.target = target_named(parse, line);
        kernels.push_back({std::move(name), std::move(gap)});
      }
    }
  }
  return kernels;
}

bool is_mentioned_while_inactive(const Parse& parse, StringRef name) {
  return llvm::any_of(parse.conditionals, [&](const Conditional& conditional) {
    return llvm::any_of(conditional.skipped, [&](clang::SourceRange arm) {
      if (!text_of(parse, arm).contains(name)) return false;
      const Tokens tokens = tokens_of(parse, arm);
      const auto has_name = [&](const Words& words) { return llvm::is_contained(words, name); };
      return has_name(tokens.code) || llvm::any_of(tokens.directives, has_name);
    });
  });
}

}  // namespace warpsight
