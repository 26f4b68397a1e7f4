#include "analyzers/compile/nvcc.h"

#include "tree.h"

#include "analyzers/compile/machine.h"

namespace warpsight {
namespace {

using testing::HasSubstr;
using testing::Not;

using ToolkitTest = TreeTest;

TEST_F(ToolkitTest, FindsACondaLayoutThroughThePath) {
  const std::string target = std::string("env") + kToolkitTargets.front();
  write(target + "/include/cuda_runtime.h");
  write(target + "/include/cuda_runtime_api.h", "#define CUDART_VERSION  12040\n");
  write_script("env/bin/nvcc", "");
  const ScopedVariable home("CUDA_HOME", at("missing"));
  const ScopedVariable cuda_path("CUDA_PATH", "");
  const ScopedVariable path("PATH", at("env/bin"));
  const Toolkit toolkit = find_toolkit().value();
  EXPECT_EQ(toolkit.root, at(target));
  EXPECT_EQ(toolkit.nvcc, at("env/bin/nvcc"));
  EXPECT_EQ(toolkit.version, "12.4");

  write("chosen/include/cuda_runtime.h");
  const ScopedVariable chosen("CUDA_HOME", at("chosen"));
  EXPECT_EQ(find_toolkit()->root, at("chosen"));
  EXPECT_EQ(find_toolkit()->nvcc, "");
}

TEST_F(ToolkitTest, IgnoresFoldersRelativeToTheRepository) {
  write("include/cuda_runtime.h");
  write_script("bin/nvcc", "");
  const std::string here = std::filesystem::relative(at("."));
  const ScopedVariable home("CUDA_HOME", here);
  const ScopedVariable path("PATH", here + "/bin");
  EXPECT_NE(find_toolkit().value_or(Toolkit{}).root, at("."));
}

class NvccTest : public TreeTest {
 protected:
  // The log of this nvcc is its arguments, and then how often it has run.
  NvccTest() {
    write("a.cu");
    write("my sizes.h");
    write_script("nvcc", "echo \"$@\"; cat warpsight_macros.h; echo >> " + at("runs") +
                             "; echo run $(wc -l < " + at("runs") + ")\n" +
                             "printf '%s\\n' 'k.cubin : " + at("a.cu") + " \\' ' " +
                             at("my\\ sizes.h") + "' > dependencies.d\n");
  }

  const Toolkit toolkit{.root = at("."), .nvcc = at("nvcc")};
  NvccRequest request{.file = at("a.cu"), .arch = "sm_86", .cache = {at("cache"), 1 << 20}};
};

TEST_F(NvccTest, RunsAgainOnlyWhenAnInputChanges) {
  EXPECT_THAT(ptxas_log(toolkit, request).value(), HasSubstr("run 1"));
  EXPECT_THAT(ptxas_log(toolkit, request).value(), HasSubstr("run 1"));
  write("my sizes.h", "// edited");
  EXPECT_THAT(ptxas_log(toolkit, request).value(), HasSubstr("run 2"));
  request.options.max_registers = 32;
  EXPECT_THAT(ptxas_log(toolkit, request).value(), HasSubstr("run 3"));
  request.cache = {};
  EXPECT_THAT(ptxas_log(toolkit, request).value(), HasSubstr("run 4"));
}

TEST_F(NvccTest, NothingThatAShellExpandsIsAnArgument) {
  request.options.defines = {"N=4", "TEXT=\"$(date)\""};
  const std::string log = ptxas_log(toolkit, request).value();
  EXPECT_THAT(log.substr(0, log.find('\n')), AllOf(HasSubstr("-DN=4"), Not(HasSubstr("$"))));
  EXPECT_THAT(log, HasSubstr("#define TEXT \"$(date)\""));
  request.options.include_dirs = {at("`date`")};
  EXPECT_THAT(ptxas_log(toolkit, request).error().message, HasSubstr("through a shell"));
}

TEST_F(NvccTest, ReportsFailureAndTimeOut) {
  write_script("nvcc", "echo note; echo 'a.cu(3): error: no such name'; exit 1");
  EXPECT_THAT(ptxas_log(toolkit, request).error().message, HasSubstr("a.cu(3): error"));
  write_script("nvcc", "sleep 60");
  request.time_limit = {};
  EXPECT_THAT(ptxas_log(toolkit, request).error().message, HasSubstr("did not finish"));
}

TEST_F(NvccTest, TheRealNvccReportsRegistersAndIsCached) {
  const std::optional<Toolkit> installed = find_toolkit();
  if (!installed || installed->nvcc.empty()) GTEST_SKIP() << "no nvcc is installed";
  write("a.cu", "#include \"my sizes.h\"\n__global__ void fill(int* p) { *p = sizeof(TEXT); }");
  request.options.defines = {"TEXT=\"a, b\""};
  const std::string log = ptxas_log(*installed, request).value();
  EXPECT_THAT(log, AllOf(HasSubstr("_Z4fillPi"), HasSubstr("registers")));
  request.time_limit = {};
  EXPECT_EQ(ptxas_log(*installed, request).value(), log);
}

}  // namespace
}  // namespace warpsight
