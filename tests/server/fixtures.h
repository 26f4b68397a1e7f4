// Made-up reports, and a runner that gives them in place of workers.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "server/workspace/workers/job_runner.h"

namespace warpsight {

inline SourceRange at(const std::string& file, int line, int column = 1, int length = 1) {
  return {file, line, column, line, column + length};
}

inline Finding finding_at(const SourceRange& range, const std::string& rule,
                          Severity severity = Severity::Warning, const std::string& kernel = "k") {
  return {.rule = rule, .severity = severity, .range = range, .kernel = kernel, .message = "m"};
}

class TestFolder {
 public:
  TestFolder() : path_(std::filesystem::temp_directory_path() / "warpsight-XXXXXX") {
    path_ = std::filesystem::canonical(mkdtemp(path_.data()));
    std::filesystem::create_directory(path_ + "/.git");  // marks it as a project's root
  }
  ~TestFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

  std::string write(const std::string& name, const std::string& text) const {
    std::string file = path_ + "/" + name;
    std::ofstream(file, std::ios::binary) << text;
    return file;
  }

 private:
  std::string path_;
};

class FakeRunner : public JobRunner {
 public:
  std::vector<Result<FileReport>> run(std::span<const Job> batch, const Options&) override {
    std::vector<Result<FileReport>> results;
    for (const Job& job : batch) {
      jobs.push_back(job);
      results.push_back(answer(job));
    }
    return results;
  }

  int concurrency() const override { return 1; }

  std::function<Result<FileReport>(const Job&)> answer = [](const Job& job) {
    return FileReport{.file = job.file};
  };
  std::vector<Job> jobs;
};

}  // namespace warpsight
