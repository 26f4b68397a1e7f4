// Runs a function in a copy of this process, so that what it uses up or leaks goes with the copy.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace warpsight {

// How the child answers.
struct Reply {
  int output = -1;

  // Sends what is known so far, which the parent keeps even if the child then fails.
  void send_early(const std::string& result) const;
  // Sends the child's result and ends it at once, with no destructor run.
  [[noreturn]] void finish(const std::string& result) const;
};

// `work` ends by calling finish(). Gives nothing, and kills the child, as soon as the descriptor
// `interrupt` is readable. If the child dies, this process dies in the same way.
std::optional<std::string> run_forked(const std::function<void(const Reply&)>& work, int interrupt,
                                      const std::function<void(const std::string&)>& on_early);

// A child takes milliseconds to give back its memory, which run_forked() does not wait for.
void bury_children();

// Move all of `bytes`. False once the other end has gone.
bool read_all(int descriptor, void* data, size_t bytes);
bool write_all(int descriptor, const void* data, size_t bytes);

}  // namespace warpsight
