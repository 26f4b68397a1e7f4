// The little of SQLite that importers and the store need. Failures throw DatabaseError.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace warpsight {

struct DatabaseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Statement {
 public:
  bool step();  // false after the last row

  int column(std::string_view name) const;  // -1 if there is none, which reads as NULL
  std::optional<int64_t> integer(int column) const;
  std::string text(int column) const;

 private:
  friend class SqliteFile;
  Statement(sqlite3* database, std::string_view sql);
  void bind(int64_t value);
  void bind(std::string_view value);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

class SqliteFile {
 public:
  // A foreign file is only read, and takes no lock. No file can run views or triggers.
  enum class Access { Foreign, Existing, Create };
  SqliteFile(const std::string& path, Access access);

  // Each `?` takes a value.
  template <class... Values>
  Statement query(std::string_view sql, const Values&... values) {
    Statement statement(database_.get(), sql);
    (statement.bind(values), ...);
    return statement;
  }

  template <class... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).step();
  }

  // Those whose names match a glob.
  std::vector<std::string> tables(std::string_view pattern) {
    Statement row =
        query("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ?", pattern);
    std::vector<std::string> names;
    while (row.step()) names.push_back(row.text(0));
    return names;
  }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace warpsight
