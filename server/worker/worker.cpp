#include "server/worker/worker.h"

#include <fcntl.h>
#include <llvm/Support/ErrorHandling.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <new>

#include "analyzers/frontend/fiber.h"
#include "server/worker/analyze.h"
#include "server/worker/forked.h"
#include "server/worker/wire.h"

namespace warpsight {
namespace {

constexpr int kSocket = 3;
constexpr int kHeapStepBytes = 16 << 20;
constexpr uint64_t kTrimAboveBytes = uint64_t{256} << 20;

// The data limit leaves out the program's own text and mapped files, but counts the stack.
void limit_memory(uint64_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return;  // it would count terabytes of shadow memory too
#endif
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(bytes + kStackBytes, limit.rlim_max);
  setrlimit(RLIMIT_DATA, &limit);
}

// C code meets a refused allocation by aborting, or by using the null pointer.
[[maybe_unused]] void on_crash(int number) {
  if (errno == ENOMEM) _exit(kOutOfMemoryStatus);
  signal(number, SIG_DFL);
  raise(number);
}

void exit_when_out_of_memory() {
  std::set_new_handler([] { _exit(kOutOfMemoryStatus); });
  llvm::install_bad_alloc_error_handler(
      [](void*, const char*, bool) { _exit(kOutOfMemoryStatus); });
#ifndef __SANITIZE_ADDRESS__
  for (const int number : {SIGABRT, SIGSEGV}) signal(number, on_crash);
#endif
}

// What the heap and the stack hold.
uint64_t resident_bytes() {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  uint64_t file_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages >> file_pages;
  return (resident_pages - file_pages) * getpagesize();
}

void send_answer(const std::string& body, bool is_draft) {
  const AnswerHeader header{body.size(), resident_bytes(), is_draft};
  if (!write_all(kSocket, &header, sizeof header) || !write_all(kSocket, body.data(), body.size()))
    _exit(0);
}

[[noreturn]] void* serve(void*) {
  Analyzer analyzer(kSocket);
  JobHeader request;
  while (read_all(kSocket, &request, sizeof request)) {
    if (request.body_bytes == kCancelJob.body_bytes) continue;  // arriving was all it had to do
    std::string job(request.body_bytes, '\0');
    if (!read_all(kSocket, job.data(), job.size())) break;
    limit_memory(request.memory_limit_bytes);
    const std::string answer = analyzer.answer(
        decode_job(job), [](const std::string& draft) { send_answer(draft, true); });
    if (resident_bytes() > kTrimAboveBytes) malloc_trim(0);
    send_answer(answer, false);
    bury_children();
  }
  _exit(0);
}

}  // namespace

void isolate_worker(int socket, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
  dup2(socket, kSocket);
  fcntl(kSocket, F_SETFD, 0);
  // The server's standard input and output may carry a protocol.
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  close_range(kSocket + 1, ~0U, 0);
}

void run_worker() {
  prctl(PR_SET_NAME, "warpsight-work");
  const rlimit no_core_dump{};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  signal(SIGXFSZ, SIG_IGN);  // a cache entry that cannot be written is only a miss
  exit_when_out_of_memory();
  // A second thread's arena would grow a page at a time, with a system call for each.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, kHeapStepBytes);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, serve, nullptr) != 0) _exit(kOutOfMemoryStatus);
  pthread_join(thread, nullptr);
  _exit(0);
}

}  // namespace warpsight
