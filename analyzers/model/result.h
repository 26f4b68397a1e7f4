// Expected failures are values. An Error says what failed and what to do next.
#pragma once

#include <boost/system/result.hpp>
#include <stdexcept>
#include <string>

namespace warpsight {

struct Error {
  std::string message;
  std::string setting;  // the one under [limits] that refused, if one did
  std::string file;     // with `line`, the place in a file that is at fault, if there is one
  int line = 0;
};

// Boost.System finds this by ADL when value() is called on a failure: a bug.
[[noreturn]] inline void throw_exception_from_error(const Error& error,
                                                    const boost::source_location&) {
  throw std::logic_error(error.message);
}

template <class T>
using Result = boost::system::result<T, Error>;

}  // namespace warpsight
