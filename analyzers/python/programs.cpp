#include "analyzers/python/programs.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/python/evaluator.h"
#include "analyzers/python/kernel_tuner.h"

namespace warpsight::python {
namespace {

using Kind = Value::Kind;

constexpr size_t kNone = std::string::npos;
constexpr std::string_view kKernelMark = "__global__";
constexpr std::string_view kSpace = " \t\r\n";

// A function of some library that compiles CUDA. Each argument is a position and a keyword.
struct Compiler {
  using Argument = std::pair<size_t, const char*>;
  std::string_view function;
  Argument source;
  Argument flags{kNone, "options"};
  Argument kernel{kNone, ""};  // if it gives one kernel, and not a module
  std::string_view prelude;
};

constexpr Compiler kCompilers[] = {
    {"RawKernel", {0, "code"}, {2, "options"}, {1, "name"}},
    {"RawModule", {0, "code"}},
    {"compile_with_cache", {0, "source"}, {1, "options"}},
    {"SourceModule", {0, "source"}, {2, "options"}},
    {"DynamicSourceModule", {0, "source"}},
    {"nvrtcCreateProgram", {0, "src"}},
    {"Program", {0, "code"}},
    {"_compile_kernel", {0, "kernel_source"}, {kNone, "nvcc_options"}, {1, "kernel_name"}},
    {"load_inline",
     {2, "cuda_sources"},
     {5, "extra_cuda_cflags"},
     {kNone, ""},
     "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"},
    {"tune_kernel", {1, "kernel_source"}, {kNone, "compiler_options"}, {0, "kernel_name"}},
    {"run_kernel", {1, "kernel_source"}, {kNone, "compiler_options"}, {0, "kernel_name"}},
};

// Prose may mention the word too, and a generator may hold it alone.
bool defines_a_kernel(std::string_view text) {
  for (size_t at = text.find(kKernelMark); at != kNone; at = text.find(kKernelMark, at + 1)) {
    const std::string_view head = text.substr(at, text.find(';', at) - at);
    if (head.find('{', head.find(')', head.find('(', head.find("void")))) != kNone) return true;
  }
  return false;
}

bool is_kernel_name(const Value& name) {
  return name.is_known_text() && !name.text.text.empty() &&
         name.text.text.find_first_of("\n;{}#\"'") == kNone;
}

// Whether a string is kept or handed on, rather than being documentation or a message.
bool is_used(const Node& text) {
  const Node* user = text.parent;
  while (user->parent && !user->type.ends_with("statement") && user->type != "call" &&
         user->type != "assignment" && user->type != "augmented_assignment")
    user = user->parent;
  return user->type != "expression_statement" && user->type != "assert_statement" &&
         user->type != "raise_statement" && callee_name(*user) != "print";
}

class Finder {
 public:
  explicit Finder(std::string text)
      : syntax_(std::move(text)), evaluator_(syntax_, std::bind_front(&Finder::library, this)) {}

  std::vector<Program> find() && {
    for (const Node& node : syntax_.nodes()) {
      if (node.type == "call") evaluator_.value_of(node);
    }
    add_loose_strings();
    add_launches();
    if (evaluator_.is_exhausted()) {
      const Unfollowed all{
          GapKind::UnknownText, {}, "its strings are too many or too long to follow"};
      return {Program{.unfollowed = {all}}};
    }
    for (Program& program : programs_) fill_holes(program);
    return std::move(programs_);
  }

 private:
  size_t add(Program program) {
    const auto same = std::ranges::find_if(programs_, [&](const Program& other) {
      return other.source.text == program.source.text && other.flags == program.flags &&
             std::ranges::equal(other.source.origins, program.source.origins, {}, &Origin::span,
                                &Origin::span);
    });
    if (same != programs_.end()) return same - programs_.begin();
    programs_.push_back(std::move(program));
    return programs_.size() - 1;
  }

  std::optional<Value> library(const Node& call, const Value& callee, const Value& object,
                               const CallArguments& arguments) {
    const std::string_view name = callee_name(call);
    if (callee.is(Kind::Kernel)) return note_call(call, callee, arguments), Value{};
    if (const auto* compiler = std::ranges::find(kCompilers, name, &Compiler::function);
        compiler != std::end(kCompilers))
      return compile(*compiler, call, arguments);
    const auto kernel_named = [&](const Value& text) {
      return is_kernel_name(text)
                 ? Value{.kind = Kind::Kernel, .text = text.text, .program = object.program}
                 : Value{};
    };
    if (name == "get_function" || name == "get_kernel")
      return kernel_named(arguments.get(0, "name"));
    if (name == "cuModuleGetFunction") return kernel_named(arguments.get(1));
    if (name == "compile" && object.is(Kind::Module)) return object;
    if (name == "prepare" && object.is(Kind::Kernel)) return object;
    if (name == "LaunchConfig") return arguments.named;
    if (name == "checkCudaErrors" && arguments.get(0).is(Kind::Kernel)) return arguments.get(0);
    const std::vector<Value>& given = arguments.positional;
    const auto part = [&](size_t from, size_t to = kNone) {
      if (arguments.is_open) return Value{};
      return Value{.kind = Kind::List,
                   .items = {given.begin() + from, given.begin() + std::min(to, given.size())}};
    };
    if (name == "prepared_call" && object.is(Kind::Kernel) && given.size() >= 2)
      note({&call, object, given[0], given[1], number_at(arguments.named, "shared_size"), part(2)});
    if (name == "cuLaunchKernel" && given.size() >= 8)
      note({&call, given[0], part(1, 4), part(4, 7), given[7]});
    if (name == "launch" && given.size() >= 3) {
      const Value& config = given[1];
      note({&call, given[2], config["grid"], config["block"], number_at(config, "shmem_size"),
            part(3)});
    }
    return std::nullopt;
  }

  // One that is left out is 0.
  static Value number_at(const Value& dict, const std::string& key) {
    return dict.is(Kind::Dict) && std::ranges::count(dict.keys, key) == 0 ? number_value(0)
                                                                          : dict[key];
  }

  // CuPy takes a grid, a block and a tuple. PyCUDA takes the arguments, and the shape by keyword.
  void note_call(const Node& call, const Value& kernel, const CallArguments& arguments) {
    if (arguments.has("args") || !arguments.has("block")) {
      return note({&call, kernel, arguments.get(0, "grid"), arguments.get(1, "block"),
                   number_at(arguments.named, "shared_mem"), arguments.get(2, "args")});
    }
    note({&call, kernel, arguments.has("grid") ? arguments.named["grid"] : number_value(1),
          arguments.named["block"], number_at(arguments.named, "shared"),
          arguments.is_open ? Value{} : Value{.kind = Kind::List, .items = arguments.positional}});
  }

  void note(Launch launch) {
    if (launch.kernel.is(Kind::Kernel)) launches_.push_back(std::move(launch));
  }

  Value compile(const Compiler& compiler, const Node& call, const CallArguments& arguments) {
    const auto argument = [&](const Compiler::Argument& which) -> const Value& {
      return arguments.get(which.first, which.second);
    };
    const auto each_of = [](const Value& value) {
      return value.is(Kind::List) ? value.items : std::vector{value};
    };
    Program program;
    program.source.append(compiler.prelude, Origin{call.span});
    for (const Value& part : each_of(argument(compiler.source))) {
      program.source.append(part.is(Kind::Text) ? part.text : hole(call.span));
      program.source.append("\n", Origin{call.span});
    }
    const Value& name = argument(compiler.kernel);
    Value made{is_kernel_name(name) ? Kind::Kernel : Kind::Unknown};
    made.text = name.text;
    if (program.source.text.find(kKernelMark) == kNone) return made;
    for (const Value& instance : each_of(arguments.named["name_expressions"])) {
      if (!is_kernel_name(instance)) continue;
      program.source.append(fmt::format("auto* __python_instance_{} = &{};\n",
                                        program.source.text.size(), instance.text.text),
                            Origin{call.span});
    }
    for (const Value& flag : each_of(argument(compiler.flags))) {
      if (flag.is_known_text()) program.flags.push_back(flag.text.text);
      if (flag.is(Kind::Text) && !flag.text.is_known() && flag.text.text.starts_with("-D"))
        program.unfollowed.push_back(
            {GapKind::UnknownText, call.span, "a -D flag is not a constant"});
    }
    for (const char* keyword : {"include_dirs", "extra_include_paths"}) {
      for (const Value& folder : each_of(arguments.named[keyword])) {
        if (folder.is_known_text()) program.flags.push_back("-I" + folder.text.text);
      }
    }
    std::optional<Tuning> tuning;
    if (compiler.source.first == 1) apply(tuning.emplace(read_tuning(arguments)), call, program);
    if (arguments.named["lang"].text.text == "HIP")
      program.source.append("#include <hip/hip_runtime.h>\n", Origin{call.span});
    made.program = add(std::move(program));
    if (arguments.has("enable_cooperative_groups")) cooperative_.insert(*made.program);
    if (tuning && tuning->is_known) {
      tuning->launch.call = &call;
      tuning->launch.kernel = made;
      note(std::move(tuning->launch));
    }
    if (made.is(Kind::Unknown)) made.kind = Kind::Module;
    return tuning ? Value{} : made;
  }

  static void apply(const Tuning& tuning, const Node& call, Program& program) {
    for (const std::string& define : tuning.defines) program.flags.push_back("'-D" + define + "'");
    if (!tuning.is_known) {
      program.unfollowed.push_back(
          {GapKind::UnknownText, call.span,
           "the parameters to tune, or their restrictions, are not constants"});
    } else if (tuning.has_others) {
      program.unfollowed.push_back({GapKind::LaunchLimit, call.span,
                                    "of the configurations to tune, only the first was analysed"});
    }
  }

  static bool draws_on(const TracedText& text, Span literal) {
    return std::ranges::any_of(text.origins, [&](const Origin& origin) {
      return origin.is_literal && literal.holds(origin.span);
    });
  }

  // A kernel may reach a compiler by ways that are not followed. Of the texts that are built from
  // its string, the last is the most complete.
  void add_loose_strings() {
    std::vector<std::pair<uint32_t, TracedText>> built;
    std::vector<Span> literals;
    for (const Node& node : syntax_.nodes()) {
      if (node.type != "string" && node.type != "concatenated_string" && node.type != "call" &&
          node.type != "binary_operator" && node.role != "left")
        continue;
      const bool is_update = node.role == "left" && node.parent->type == "augmented_assignment";
      if ((node.role == "left" && node.type == "identifier" && !is_update) || !is_used(node))
        continue;
      if (node.type == "string" && node.text.find(kKernelMark) != kNone)
        literals.push_back(node.span);
      Value value = is_update ? evaluator_.value_after(*node.parent) : evaluator_.value_of(node);
      if (!defines_a_kernel(value.text.text)) continue;
      const uint32_t end = is_update ? node.parent->span.end : node.span.end;
      if (built.empty() || end != built.back().first)
        built.emplace_back(end, std::move(value.text));
    }
    std::ranges::stable_sort(built, std::greater(), [](const auto& each) { return each.first; });
    for (const Span literal : literals) {
      const auto has_it = [&](const TracedText& text) { return draws_on(text, literal); };
      if (std::ranges::any_of(programs_, has_it, &Program::source)) continue;
      const auto last =
          std::ranges::find_if(built, has_it, [](auto& each) -> auto& { return each.second; });
      if (last != built.end()) add({last->second});
    }
  }

  // Without a module, a kernel belongs to the one program that has its name.
  std::optional<size_t> home_of(const Value& kernel) const {
    const std::string name = kernel.text.text.substr(0, kernel.text.text.find('<'));
    const auto has_it = [&](const Program& program) {
      const std::string& text = program.source.text;
      for (size_t at = text.find(name); at != kNone; at = text.find(name, at + 1)) {
        const size_t next = text.find_first_not_of(kSpace, at + name.size());
        if (next != kNone && text[next] == '(' && at > 0 && std::isalnum(text[at - 1]) == 0 &&
            text[at - 1] != '_')
          return true;
      }
      return false;
    };
    if (kernel.program) return has_it(programs_[*kernel.program]) ? kernel.program : std::nullopt;
    if (std::ranges::count_if(programs_, has_it) != 1) return std::nullopt;
    return std::ranges::find_if(programs_, has_it) - programs_.begin();
  }

  void add_launches() {
    std::map<size_t, std::set<std::pair<Span, std::string>>> written;  // by program
    for (Launch& launch : std::exchange(launches_, {})) {
      const std::optional<size_t> home = home_of(launch.kernel);
      if (!home || cooperative_.contains(*home)) continue;
      for (const auto& [node, holds] : conditions_of(*launch.call)) {
        const Value condition = evaluator_.value_of(*node);
        if (condition.is(Kind::Formula) && !condition.is_name())
          launch.conditions.push_back(holds ? condition
                                            : combine(condition, "==", number_value(0)));
      }
      TracedText& source = programs_[*home].source;
      const Origin origin{launch.call->span};
      if (written[*home].empty()) source.append(launch_prelude(), origin);
      if (written[*home].emplace(origin.span, launch_code(launch, 0)).second)
        source.append(launch_code(launch, written[*home].size()), origin);
    }
  }

  // Between declarations, a hole is left empty. Elsewhere it becomes a name that does not compile.
  void fill_holes(Program& program) const {
    const TracedText whole = std::exchange(program.source, {});
    int depth = 0;
    size_t done = 0;
    for (size_t at; (at = whole.text.find(kHole, done)) != kNone; done = at + 1) {
      program.source.append(whole, done, at);
      for (size_t i = done; i < at; ++i) depth += (whole.text[i] == '{') - (whole.text[i] == '}');
      const std::string& before = program.source.text;
      const size_t last = before.find_last_not_of(" \t");
      const bool starts_line = last == kNone || before[last] == '\n';
      const Span span = whole.origins[at].span;
      program.source.append(depth == 0 && starts_line ? " " : "not_a_constant", Origin{span});
      const std::string_view spelling = syntax_.text_of(span);
      program.unfollowed.push_back(
          {GapKind::UnknownText, span,
           fmt::format("`{:.60}` is not a constant", spelling.substr(0, spelling.find('\n')))});
    }
    program.source.append(whole, done);
  }

  Syntax syntax_;
  Evaluator evaluator_;
  std::vector<Program> programs_;
  std::vector<Launch> launches_;
  std::set<size_t> cooperative_;  // programs whose launches chevrons cannot stand for
};

}  // namespace

std::vector<Program> find_programs(std::string text) {
  if (text.find(kKernelMark) == kNone) return {};
  return Finder(std::move(text)).find();
}

}  // namespace warpsight::python
