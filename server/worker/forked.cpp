#include "server/worker/forked.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace warpsight {
namespace {

struct Header {
  uint64_t bytes = 0;
  uint64_t is_early = 0;
};

template <class Byte, class Call>
bool transfer(Call call, int descriptor, Byte* data, size_t bytes) {
  while (bytes > 0) {
    const ssize_t moved = call(descriptor, data, bytes);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    bytes -= moved;
  }
  return true;
}

[[noreturn]] void die_as(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

[[noreturn]] void be_child(const std::function<void(const Reply&)>& work, int output,
                           pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
  work(Reply{output});
  std::terminate();
}

void send(int output, const std::string& result, bool is_early) {
  const Header header{result.size(), is_early};
  if (!write_all(output, &header, sizeof header) ||
      !write_all(output, result.data(), result.size()))
    _exit(0);
}

}  // namespace

void Reply::send_early(const std::string& result) const { send(output, result, true); }

void Reply::finish(const std::string& result) const {
  send(output, result, false);
  _exit(0);
}

bool read_all(int descriptor, void* data, size_t bytes) {
  return transfer(read, descriptor, static_cast<char*>(data), bytes);
}

bool write_all(int descriptor, const void* data, size_t bytes) {
  return transfer(write, descriptor, static_cast<const char*>(data), bytes);
}

void bury_children() {
  while (wait(nullptr) > 0) {
  }
}

std::optional<std::string> run_forked(const std::function<void(const Reply&)>& work, int interrupt,
                                      const std::function<void(const std::string&)>& on_early) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) be_child(work, ends[1], parent);
  const int fork_error = errno;
  close(ends[1]);
  if (child < 0) {
    close(ends[0]);
    throw std::system_error(fork_error, std::generic_category(), "fork");
  }

  std::optional<std::string> result;
  while (!result) {
    std::array<pollfd, 2> waits{{{interrupt, POLLIN}, {ends[0], POLLIN}}};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    if (waits[0].revents != 0) {
      kill(child, SIGKILL);
      break;
    }
    Header header;
    if (!read_all(ends[0], &header, sizeof header)) die_as(child);
    std::string bytes(header.bytes, '\0');
    if (!read_all(ends[0], bytes.data(), bytes.size())) die_as(child);
    if (header.is_early != 0) {
      on_early(bytes);
    } else {
      result = std::move(bytes);
    }
  }
  close(ends[0]);
  return result;
}

}  // namespace warpsight
