// One run of Clang's parser, kept alive so that templates can be instantiated when they are needed.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

#include <memory>
#include <set>

#include "analyzers/frontend/parse_settings.h"

namespace clang {
class CompilerInstance;
class FrontendAction;
}  // namespace clang

namespace warpsight {

class ParseFiles;

struct CompileError {
  clang::SourceLocation location;
  unsigned id = 0;
  std::string message;
  const clang::FunctionDecl* instantiating = nullptr;
  std::vector<std::string> names;  // of what it is about, such as the one that is not declared
};

// An #if in a user's file, of which the preprocessor skipped some arm.
struct Conditional {
  clang::SourceRange whole;                 // from the `if` to the `endif`
  std::vector<clang::SourceRange> skipped;  // each with the directives at its ends
};

class Parse {
 public:
  Parse(const Job& job, JobFiles& files, ParseSettings settings);
  Parse(const Parse&) = delete;
  ~Parse();

  void run();

  // For what a paused parse has yet to read.
  void rebind(JobFiles& files, ParseSettings settings);

  const ParseFiles& files() const { return *files_; }
  const ParseSettings& settings() const { return settings_; }
  clang::CompilerInstance& compiler() const { return *compiler_; }
  clang::ASTContext& context() const;
  const clang::SourceManager& sources() const { return context().getSourceManager(); }

  // The declaration that has the body, instantiated if need be; null if there is none.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* function);
  const clang::VarDecl* definition_of(const clang::VarDecl* variable);

  // An instantiation with the template's defaults, else `type` and `number`. Null if invalid.
  const clang::FunctionDecl* assume_instantiation(const clang::FunctionTemplateDecl* pattern,
                                                  clang::QualType type, int number);

  bool is_users(clang::SourceLocation location) const;
  std::string file_of(clang::SourceLocation location) const;
  SourceRange range_of(clang::SourceRange tokens) const;  // in the file, for text from a macro
  std::string text_of(clang::SourceRange tokens) const;   // on one line, cut if long

  // The first error within `tokens` that no function's instantiation alone caused.
  const CompileError* error_within(clang::SourceRange tokens) const;

  std::vector<CompileError> errors;
  std::set<std::string> missing_includes;
  std::vector<clang::FileID> user_files;
  std::vector<clang::SourceLocation> kernel_keywords;  // each use of __global__
  std::vector<std::pair<clang::SourceLocation, unsigned>> counting_macros;  // __LINE__, __COUNTER__
  std::vector<Conditional> conditionals;
  std::set<std::string_view> stubs_read;  // as stubbed_library() names them
  bool hides_launch = false;              // __CUDA_ARCH__ skipped text that has one

 private:
  class Action;
  class ErrorCollector;

  int original_column(const std::string& file, int line, int column) const;

  ParseSettings settings_;
  Texts earlier_texts_;          // Clang still points into them
  ParseFiles* files_ = nullptr;  // the compiler's
  const clang::FunctionDecl* instantiating_ = nullptr;
  std::unique_ptr<clang::CompilerInstance> compiler_;
  std::unique_ptr<clang::FrontendAction> action_;
};

std::vector<std::string> clang_flags(const Job& job, JobFiles& files,
                                     const ParseSettings& settings);

std::string normal_path(llvm::StringRef path);

// Marks, in place of __shared__, a variable whose constructor Clang will not accept.
inline constexpr std::string_view kSharedMarker = "__wsshrd__";

}  // namespace warpsight
