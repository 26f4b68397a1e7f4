// The only file that includes CLI11, which is slow to compile.
#include "server/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "server/cli/commands.h"
#include "server/cli/profile_commands.h"
#include "server/cli/terminal.h"

namespace warpsight {
namespace {

constexpr int kMaxJobs = 1024;
constexpr int kMaxPort = 65535;
constexpr int64_t kMaxQuantity = 0xFFFFFFFF;

// Runs the chosen command, once all arguments have been accepted.
using Deferred = std::function<int()>;

// An option that takes one value each time, so that a path after it stays a path.
void add_repeatable(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                    const std::string& value_name, const std::string& help) {
  const auto add = [&values](const std::string& value) { values.push_back(value); };
  command.add_option_function<std::string>(name, add, help)
      ->type_name(value_name)
      ->trigger_on_parse();
}

void add_choice(CLI::App& command, const std::string& name, std::string& value,
                const std::vector<std::string>& choices, const std::string& help) {
  command.add_option(name, value, help + "; default " + value)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(joined(choices, "|"));
}

void add_format(CLI::App& command, std::string& format) {
  add_choice(command, "--format", format, {"text", "json"}, "Form of the output");
}

void add_arch(CLI::App& command, std::string& arch) {
  command.add_option("--arch", arch, "Target: sm_86, 8.6, or a name such as H100")
      ->type_name("GPU");
}

void add_no_toolkit(CLI::App& command, bool& use_toolkit) {
  command.add_flag_callback(
      "--no-toolkit", [&use_toolkit] { use_toolkit = false; },
      "Use only the built-in CUDA headers");
}

void add_jobs(CLI::App& command, int& jobs) {
  command.add_option("-j,--jobs", jobs, "Files to analyse at once; default one a core")
      ->check(CLI::Range(1, kMaxJobs).description(""))
      ->type_name("N");
}

// What the commands that read sources share.
void add_project_options(CLI::App& command, CheckRequest& request, int& jobs) {
  command.add_option("-p", request.database, "Compilation database, or its folder")
      ->type_name("DIR");
  add_repeatable(command, "-I", request.include_dirs, "DIR", "Add an include folder");
  add_repeatable(command, "-D", request.defines, "NAME[=VALUE]", "Define a macro");
  add_repeatable(command, "--exclude", request.excludes, "GLOB", "Skip these in a folder's scan");
  add_repeatable(command, "--profile", request.profiles, "FILE", "Link a profiler's results");
  add_no_toolkit(command, request.use_toolkit);
  add_jobs(command, jobs);
}

void add_project_options(CLI::App& command, CheckOptions& options) {
  command.add_option("paths", options.request.paths, "Files or folders; default .")
      ->type_name("PATH");
  add_project_options(command, options.request, options.jobs);
}

void add_effort_options(CLI::App& command, CheckRequest& request) {
  command
      .add_option_function<std::string>(
          "--argv", [&request](const std::string& line) { request.argv = line; },
          "The program's command line, for main's argc and argv")
      ->type_name("ARGS");
  command.add_flag("--exhaustive", request.exhaustive, "Run every warp, not a sample");
  command.add_flag("--compile", request.compile, "Ask nvcc for registers and spills");
  command.add_flag_callback(
      "--no-cache", [&request] { request.use_cache = false; }, "Neither read nor write the cache");
}

// An empty value, as from a variable that CI did not set, must not pass for no option.
CLI::Option* add_named(CLI::App& command, const std::string& name, std::string& value,
                       const std::string& value_name, const std::string& help) {
  return command.add_option(name, value, help)
      ->check([](const std::string& text) { return text.empty() ? "its value is empty" : ""; })
      ->type_name(value_name);
}

void add_verbose(CLI::App& command, bool& verbose) {
  command.add_flag("-v,--verbose", verbose, "Leave nothing out of the text");
}

// What `check` and `merge` share.
void add_review_options(CLI::App& command, ReviewOptions& options) {
  add_choice(command, "--format", options.format, review_formats(), "Form of the output");
  add_repeatable(command, "--also", options.also, "FORMAT=FILE", "Write another format to a file");
  add_choice(command, "--fail-on", options.fail_on, {"error", "warning", "never"},
             "The mildest finding that gives exit status 1");
  add_named(command, "--baseline", options.baseline, "FILE", "Leave out the findings in this file");
  add_named(command, "--write-baseline", options.write_baseline, "FILE",
            "Accept all findings into this file")
      ->excludes("--baseline");
  add_verbose(command, options.verbose);
}

void add_check(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = *app.add_subcommand("check", "Analyse CUDA sources");
  add_project_options(command, *options);
  add_repeatable(command, "--arch", options->archs, "GPU",
                 "Target: sm_86, 8.6, or a name such as H100; may repeat");
  add_repeatable(command, "--launch", options->launches, "LAUNCH",
                 "Replace a kernel's launches: 'NAME<<<(256,256),(32,8)>>>(width=8192)'");
  add_effort_options(command, options->request);
  add_review_options(command, options->review);
  CLI::Option* since = add_named(command, "--since", options->since, "REF",
                                 "Report only what is new since the merge base with this git ref");
  command
      .add_flag("--results", options->results,
                "Also compare the results of the kernels that changed")
      ->needs(since);
  add_named(command, "--shard", options->shard, "I/N",
            "Analyse one of N shares of the files, for merge")
      ->excludes("--write-baseline");
  CLI::Option* fix = command.add_flag("--fix", options->fix, "Apply the safe fixes")
                         ->excludes("--shard", "--write-baseline");
  command.add_flag("--unsafe-fixes", options->unsafe_fixes, "Apply the other fixes too")
      ->needs(fix);
  command.callback([options, &action] { action = [options] { return run_check(*options); }; });
}

void add_compare(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<CompareOptions>();
  CLI::App& command =
      *app.add_subcommand("compare", "Say whether a change made kernels better or worse");
  command.add_option("before", options->before, "A file or a folder")
      ->required()
      ->type_name("PATH");
  command.add_option("after", options->after, "The same, after the change")
      ->required()
      ->type_name("PATH");
  add_project_options(command, options->request, options->jobs);
  add_arch(command, options->request.arch);
  add_named(command, "--kernel", options->kernel, "NAME", "Compare only this kernel");
  add_named(command, "--after-kernel", options->after_kernel, "NAME",
            "The kernel to compare it with, if that has another name");
  add_repeatable(command, "--launch", options->launches, "LAUNCH", "Replace a kernel's launches");
  add_repeatable(command, "--after-launch", options->after_launches, "LAUNCH",
                 "Take the place of --launch for the second version");
  add_repeatable(command, "--buffer", options->buffers, "PARAMETER=FILE.npy",
                 "Use this input in place of a made-up one");
  add_effort_options(command, options->request);
  add_choice(command, "--format", options->format, {"text", "json", "markdown"},
             "Form of the output");
  command.callback([options, &action] { action = [options] { return run_compare(*options); }; });
}

void add_run(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& command = *app.add_subcommand("run", "Run one launch on the CPU, with every check on");
  command.add_option("path", options->path, "The file that holds the kernel or its launch")
      ->required()
      ->type_name("PATH");
  add_named(command, "--launch", options->launch, "LAUNCH",
            "Such as 'scale<<<4,256>>>(n=1000, factor=0.5)'; default the source's own");
  add_named(command, "--kernel", options->kernel, "NAME",
            "Needed where there are several, and no --launch");
  add_repeatable(command, "--buffer", options->buffers, "PARAMETER=FILE.npy",
                 "Give a pointer or a variable its contents");
  add_repeatable(command, "--save", options->saves, "PARAMETER=FILE.npy",
                 "Write its contents to a file afterwards");
  add_project_options(command, options->request, options->jobs);
  add_arch(command, options->request.arch);
  add_effort_options(command, options->request);
  add_format(command, options->format);
  command.callback([options, &action] { action = [options] { return run_run(*options); }; });
}

void add_tune(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<TuneOptions>();
  CLI::App& command = *app.add_subcommand("tune", "Rank a kernel's variants by predicted time");
  command.add_option("path", options->path, "The file that holds the kernel or its launch")
      ->required()
      ->type_name("PATH");
  add_named(command, "--kernel", options->kernel, "NAME", "Needed where there are several");
  add_repeatable(command, "--macro", options->macros, "NAME=V1,V2", "Try these values of a macro");
  add_repeatable(command, "--block", options->blocks, "128,32x8", "Try these blocks");
  add_repeatable(command, "--template", options->templates, "ARGS", "Try these template arguments");
  add_repeatable(command, "--launch", options->launches, "LAUNCH",
                 "Use this launch, whose sizes may be formulas such as 4096/TILE");
  command.add_flag("--keep-grid", options->keep_grid, "Do not scale the grid to each --block");
  add_project_options(command, options->request, options->jobs);
  add_arch(command, options->request.arch);
  add_effort_options(command, options->request);
  add_format(command, options->format);
  add_verbose(command, options->verbose);
  command.callback([options, &action] { action = [options] { return run_tune(*options); }; });
}

void add_merge(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<MergeOptions>();
  CLI::App& command = *app.add_subcommand("merge", "Make one report of all the shards' reports");
  command.add_option("reports", options->reports, "From check --shard I/N --format json")
      ->required()
      ->type_name("REPORT");
  add_review_options(command, options->review);
  command.callback([options, &action] { action = [options] { return run_merge(*options); }; });
}

void add_doctor(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = *app.add_subcommand(
      "doctor", "Show what was found, what was not analysed, and what would help");
  add_project_options(command, *options);
  add_arch(command, options->request.arch);
  add_verbose(command, options->review.verbose);
  command.callback([options, &action] { action = [options] { return run_doctor(*options); }; });
}

void add_occupancy(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<OccupancyOptions>();
  CLI::App& command = *app.add_subcommand("occupancy", "Compute theoretical occupancy");
  const auto from = [](int64_t low, int64_t high) { return CLI::Range(low, high).description(""); };
  add_arch(command, options->arch);
  command.add_option("--block", options->block.threads, "Threads a block")
      ->required()
      ->check(from(1, kMaxQuantity))
      ->type_name("N");
  command.add_option("--registers", options->block.registers, "Registers a thread")
      ->required()
      ->check(from(0, kRegistersPerSm))
      ->type_name("R");
  command.add_option("--shared", options->block.shared_bytes, "Shared memory a block; default 0")
      ->check(from(0, kMaxQuantity))
      ->type_name("BYTES");
  add_format(command, options->format);
  command.callback([options, &action] { action = [options] { return run_occupancy(*options); }; });
}

void add_explain(CLI::App& app, Deferred& action) {
  const auto rule = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("explain", "Print a rule's page, or list the rules");
  command.add_option("rule", *rule, "Such as bank-conflict")->type_name("RULE");
  command.callback([rule, &action] { action = [rule] { return run_explain(*rule); }; });
}

void add_profile(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<ProfileOptions>();
  CLI::App& parent = *app.add_subcommand("profile", "Read, compare and keep profilers' results");
  parent.require_subcommand(1);
  const auto add = [&](const char* name, const char* help, auto run) -> CLI::App& {
    return *parent.add_subcommand(name, help)->callback([options, &action, run] {
      action = [options, run] { return run(*options); };
    });
  };
  const auto add_files = [&](CLI::App& command, const char* help) {
    return command.add_option("files", options->arguments, help)->type_name("FILE");
  };
  CLI::App& show = add("show", "List the kernels of profiles", run_profile_show);
  add_files(show, "Profiles; default the stored runs");
  CLI::App& diff = add("diff", "Compare each kernel's mean time", run_profile_diff);
  add_files(diff, "The old profile and the new")->expected(2)->required();
  diff.add_option_function<double>(
          "--threshold", [options](double percent) { options->threshold = percent; },
          "Give exit status 1 if a kernel is slower by more than this")
      ->type_name("PERCENT");
  add_files(add("import", "Keep runs in the workspace's store", run_profile_import), "Profiles")
      ->required();
  add_format(add("list", "List the stored runs", run_profile_list), options->format);
  CLI::App& remove = add("remove", "Remove runs from the store", run_profile_remove);
  remove.add_option("runs", options->arguments, "Their numbers or files")->type_name("RUN");
  remove.add_flag("--all", options->all, "Remove every run");
  for (CLI::App* command : {&show, &diff}) {
    add_format(*command, options->format);
    add_verbose(*command, options->verbose);
  }
}

void add_names(CLI::App& app, Deferred& action) {
  const auto options = std::make_shared<NamesOptions>();
  CLI::App& command = *app.add_subcommand("names", "Rewrite the kernel names in any text");
  CLI::Option* names = command.add_option("names", options->names, "Names; default standard input")
                           ->type_name("NAME");
  CLI::Option* shorten = command.add_flag("--short", options->shorten, "Shorten them for reading");
  command.add_option("--same", options->same, "Give exit status 0 if two names may be one kernel")
      ->expected(2)
      ->allow_extra_args(false)
      ->type_name("NAME")
      ->excludes(names, shorten);
  command.callback([options, &action] { action = [options] { return run_names(*options); }; });
}

void add_lsp(CLI::App& app, Deferred& action, const Servers& servers) {
  const auto use_toolkit = std::make_shared<bool>(true);
  CLI::App& command = *app.add_subcommand("lsp", "Serve an editor on standard input and output");
  add_no_toolkit(command, *use_toolkit);
  command.add_flag("--stdio")->description("Changes nothing; some editors pass it");
  const auto client = std::make_shared<int>(0);
  command.add_option("--clientProcessId", *client, "End when this process does")->type_name("PID");
  command.callback([use_toolkit, client, &action, &servers] {
    action = [use_toolkit, client, &servers] { return servers.lsp(*use_toolkit, *client); };
  });
}

void add_mcp(CLI::App& app, Deferred& action, const Servers& servers) {
  const auto options = std::make_shared<McpOptions>();
  CLI::App& command = *app.add_subcommand("mcp", "Serve an AI agent on standard input and output");
  CLI::Option* http =
      command
          .add_option_function<int>(
              "--http", [options](int port) { options->http_port = port; },
              "Serve Streamable HTTP on this loopback port instead; 0 takes a free one")
          ->check(CLI::Range(0, kMaxPort).description(""))
          ->type_name("PORT");
  command
      .add_flag_callback(
          "--no-token", [options] { options->needs_token = false; },
          "Ask HTTP clients for no token")
      ->needs(http);
  command.add_option("--root", options->root, "Read files only under this folder; default .")
      ->type_name("DIR");
  add_jobs(command, options->jobs);
  add_no_toolkit(command, options->use_toolkit);
  command.callback([options, &action, &servers] {
    action = [options, &servers] { return servers.mcp(*options); };
  });
}

}  // namespace

int run_command_line(int argc, char** argv, const Servers& servers) {
  CLI::App app("Warpsight finds what makes CUDA kernels slow or wrong, without a GPU.",
               "warpsight");
  app.set_version_flag("--version", "warpsight " + std::string(program_version()));
  app.require_subcommand(0, 1);
  Deferred action;
  add_check(app, action);
  add_compare(app, action);
  add_tune(app, action);
  add_run(app, action);
  add_merge(app, action);
  add_occupancy(app, action);
  add_profile(app, action);
  add_names(app, action);
  add_explain(app, action);
  add_doctor(app, action);
  add_lsp(app, action, servers);
  if (servers.mcp) add_mcp(app, action, servers);
  try {
    // CLI11 takes `--argv=` to have no value yet, and would use the next word.
    std::vector<std::string> words;
    for (const std::string_view word : std::span(argv, argc).subspan(1)) {
      words.emplace_back(word == "--argv=" ? "--argv" : word);
      if (word == "--argv=") words.emplace_back(" ");
    }
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return fail({std::string(error.what()) + "; see --help"});
  }
  if (action) return action();
  std::fputs(app.help().c_str(), stderr);
  return kExitFailed;
}

}  // namespace warpsight
