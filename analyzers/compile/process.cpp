#include "analyzers/compile/process.h"

#define BOOST_PROCESS_USE_STD_FS

#include <fmt/core.h>
#include <unistd.h>

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/group.hpp>
#include <boost/process/io.hpp>
#include <boost/process/start_dir.hpp>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <future>

#include "analyzers/compile/files.h"

namespace warpsight {

ScratchFolder::ScratchFolder() {
  std::error_code error;
  std::string pattern = std::filesystem::temp_directory_path(error) / "warpsight-XXXXXX";
  if (!error && mkdtemp(pattern.data())) path_ = files::absolute(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

Result<Finished> run_program(const std::vector<std::string>& arguments,
                             const ScratchFolder& scratch, std::chrono::seconds time_limit) {
  namespace process = boost::process;
  const std::filesystem::path output = scratch.path() + "/output";
  // Boost.Process would write over an earlier program's output, and leave the rest of it.
  std::error_code failure;
  std::filesystem::remove(output, failure);
  // It must hold none of our sockets open.
  const auto close_others = [](auto&) { close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC); };
  process::group group;
  process::child child;
  try {
    child =
        process::child(process::exe = arguments.front(),
                       process::args = std::vector(arguments.begin() + 1, arguments.end()),
                       process::start_dir = scratch.path(), process::env["TMPDIR"] = scratch.path(),
                       process::std_in<process::null, (process::std_out & process::std_err)> output,
                       group, process::extend::on_exec_setup = close_others);
  } catch (const process::process_error& error) {
    return Error{fmt::format("cannot run {}: {}", arguments.front(), error.code().message())};
  }
  // Boost.Process's own timed wait takes over SIGCHLD, which a server with workers cannot give up.
  const pid_t leader = child.id();
  const auto ended = std::async(std::launch::async, [&] { child.wait(failure); });
  if (ended.wait_for(time_limit) == std::future_status::timeout) {
    killpg(leader, SIGKILL);
    return Error{fmt::format("{} did not finish in {} s", files::name(arguments.front()),
                             time_limit.count())};
  }
  group.detach();
  Result<std::string> text = files::read(output, int64_t{256} << 20);
  if (!text) return text.error();
  return Finished{!failure && child.native_exit_code() == 0, std::move(*text)};
}

}  // namespace warpsight
