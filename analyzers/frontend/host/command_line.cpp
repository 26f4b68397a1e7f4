#include "analyzers/frontend/host/command_line.h"

#include <llvm/ADT/StringSwitch.h>

namespace warpsight {
namespace {

constexpr uint64_t kLongestString = 4096;

// The characters behind `std::stoi(argv[1])`, which makes a string of them first.
const clang::Expr* characters_of(const clang::Expr* argument) {
  const clang::Expr* inner = argument->IgnoreImplicit()->IgnoreParenCasts()->IgnoreImplicit();
  const auto* made = dyn_cast<clang::CXXConstructExpr>(inner);
  if (made && made->getNumArgs() > 0) argument = made->getArg(0);
  return argument->getType()->isPointerType() ? argument : nullptr;
}

}  // namespace

void CommandLineModel::pass_command_line(std::span<const Term> parameters) {
  const std::vector<std::string>& words = *job_.argv;
  const uint64_t list = memory_.create({.buffer = {"argv", Residence::Pageable}});
  memory_.remember(list, 8, values_.make_string("program"));
  for (size_t i = 0; i <= words.size(); ++i)
    memory_.remember(list + 8 * (i + 1), 8,
                     i < words.size() ? values_.make_string(words[i]) : number(0));
  memory_.remember(*terms_.value(parameters[0]), 4, number(words.size() + 1, 32));
  memory_.remember(*terms_.value(parameters[1]), 8, number(list));
  next_argument_ = 0;
}

std::optional<std::string> CommandLineModel::string_at(Term pointer) {
  const auto start = terms_.value(pointer);
  std::string text;
  while (start && text.size() < kLongestString) {
    const auto letter = terms_.value(memory_.load(*start + text.size(), 1));
    if (!letter) break;
    if (*letter == 0) return text;
    text += static_cast<char>(*letter);
  }
  return std::nullopt;
}

// sscanf of one whole number.
std::optional<Term> CommandLineModel::scan_number(const clang::CallExpr* call) {
  const auto text = string_at(code_.rvalue(call->getArg(0)));
  const auto form = string_at(code_.rvalue(call->getArg(1)));
  const QualType type = call->getArg(2)->getType()->getPointeeType();
  int64_t value = 0;
  if (!text || !form || type.isNull() || !type->isIntegerType() ||
      !llvm::StringRef(*form).ltrim("%lzdiu").empty() ||
      llvm::StringRef(*text).getAsInteger(10, value)) {
    return std::nullopt;
  }
  values_.store(code_.rvalue(call->getArg(2)), type, number(value, values_.bits_of(type)));
  return number(1, 32);
}

// getopt, for options of one letter that stand before any other argument.
std::optional<Term> CommandLineModel::next_option(const clang::CallExpr* call) {
  const std::vector<std::string>& words = *job_.argv;
  const auto letters = string_at(code_.rvalue(call->getArg(2)));
  if (!letters) return std::nullopt;
  const auto set = [&](llvm::StringRef name, Term value) {
    for (const clang::NamedDecl* found :
         context_.getTranslationUnitDecl()->lookup(&context_.Idents.get(name))) {
      if (const auto* global = dyn_cast<clang::VarDecl>(found))
        values_.store(code_.variable(global), global->getType(), value);
    }
  };
  Term result = number(-1, 32);
  const std::string word = next_argument_ < words.size() ? words[next_argument_] : "";
  if (word.size() >= 2 && word[0] == '-') {
    const bool takes_value = letters->find(std::string{word[1], ':'}) != std::string::npos;
    if (word[1] == '-' || (!takes_value && word.size() > 2)) return std::nullopt;
    ++next_argument_;
    if (takes_value && word.size() > 2) {
      set("optarg", values_.make_string(word.substr(2)));
    } else if (takes_value && next_argument_ < words.size()) {
      set("optarg", values_.make_string(words[next_argument_++]));
    }
    result = number(word[1], 32);
  }
  set("optind", number(next_argument_ + 1, 32));
  return result;
}

std::optional<Term> CommandLineModel::string_call(const clang::CallExpr* call,
                                                  llvm::StringRef name) {
  const unsigned count = call->getNumArgs();
  if (!job_.argv || !run_.from_main || count == 0) return std::nullopt;
  if (name == "sscanf" && count == 3) return scan_number(call);
  if (name.starts_with("getopt") && count >= 3) return next_option(call);
  enum Function : uint8_t { Other, Whole, Real, Length, Compare, Find };
  const Function function = llvm::StringSwitch<Function>(name)
                                .Cases({"atoi", "atol", "atoll", "strtol", "strtoll", "strtoul",
                                        "strtoull", "stoi", "stol", "stoll", "stoul", "stoull"},
                                       Whole)
                                .Cases({"atof", "strtod", "strtof", "stof", "stod"}, Real)
                                .Case("strlen", Length)
                                .Cases({"strcmp", "strncmp", "strcasecmp", "strncasecmp"}, Compare)
                                .Case("strchr", Find)
                                .Default(Other);
  const Expr* first = function == Other ? nullptr : characters_of(call->getArg(0));
  if (!first || (function >= Compare && count < 2)) return std::nullopt;
  // From here on the call is ours, since an argument such as `argv[++i]` must run only once.
  const Term pointer = code_.rvalue(first);
  const std::optional<std::string> text = string_at(pointer);
  const int bits = values_.bits_of(call->getType());
  if (function == Compare) {
    const std::optional<std::string> other = string_at(code_.rvalue(call->getArg(1)));
    const auto length = count > 2 ? terms_.value(code_.size_argument(call, 2)) : kLongestString;
    if (!text || !other || !length) return values_.fresh(call);
    const llvm::StringRef a = llvm::StringRef(*text).take_front(*length);
    const llvm::StringRef b = llvm::StringRef(*other).take_front(*length);
    return number(name.contains("case") ? a.compare_insensitive(b) : a.compare(b), bits);
  }
  if (!text) return values_.fresh(call);
  if (function == Length) return number(text->size(), bits);
  if (function == Find) {
    const auto letter = terms_.value(code_.rvalue(call->getArg(1)));
    if (!letter) return values_.fresh(call);
    const size_t at = text->find(static_cast<char>(*letter));
    return at == std::string::npos ? number(0) : add(pointer, static_cast<int64_t>(at));
  }
  const uint64_t base = count > 2 ? terms_.value(code_.size_argument(call, 2)).value_or(10) : 10;
  char* end = nullptr;
  const uint64_t value = function == Real
                             ? from_real(std::strtod(text->c_str(), &end), bits)
                             : std::strtoull(text->c_str(), &end, static_cast<int>(base));
  if (name.starts_with("strto") && count > 1) {
    const Term rest = code_.rvalue(call->getArg(1));
    if (values_.object_of(rest))
      values_.store(rest, context_.VoidPtrTy, add(pointer, end - text->c_str()));
  }
  return number(value, bits);
}

}  // namespace warpsight
