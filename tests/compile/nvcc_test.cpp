#include "analyzers/compile/nvcc.h"

#include "tree.h"

#include "analyzers/compile/machine.h"
#include "analyzers/compile/machine_code.h"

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

  const Toolkit toolkit{.root = at("targets/linux"), .nvcc = at("nvcc")};
  NvccRequest request{.file = at("a.cu"), .arch = "sm_86", .cache = {at("cache"), 1 << 20}};
};

TEST_F(NvccTest, RunsAgainOnlyWhenAnInputChanges) {
  EXPECT_THAT(run_nvcc(toolkit, request).value().log, HasSubstr("run 1"));
  EXPECT_THAT(run_nvcc(toolkit, request).value().log, HasSubstr("run 1"));
  write("my sizes.h", "// edited");
  EXPECT_THAT(run_nvcc(toolkit, request).value().log, HasSubstr("run 2"));
  request.options.max_registers = 32;
  EXPECT_THAT(run_nvcc(toolkit, request).value().log, HasSubstr("run 3"));
  request.cache = {};
  EXPECT_THAT(run_nvcc(toolkit, request).value().log, HasSubstr("run 4"));
}

TEST_F(NvccTest, NothingThatAShellExpandsIsAnArgument) {
  request.options.defines = {"N=4", "TEXT=\"$(date)\""};
  const std::string log = run_nvcc(toolkit, request).value().log;
  EXPECT_THAT(log.substr(0, log.find('\n')), AllOf(HasSubstr("-DN=4"), Not(HasSubstr("$"))));
  EXPECT_THAT(log, HasSubstr("#define TEXT \"$(date)\""));
  request.options.include_dirs = {at("`date`")};
  EXPECT_THAT(run_nvcc(toolkit, request).error().message, HasSubstr("through a shell"));
}

TEST_F(NvccTest, ReportsFailureAndTimeOut) {
  write_script("nvcc", "echo note; echo 'a.cu(3): error: no such name'; exit 1");
  EXPECT_THAT(run_nvcc(toolkit, request).error().message, HasSubstr("a.cu(3): error"));
  write_script("nvcc", "sleep 60");
  request.time_limit = {};
  EXPECT_THAT(run_nvcc(toolkit, request).error().message, HasSubstr("did not finish"));
}

// As in conda's toolkit, it is not under the root.
TEST_F(NvccTest, TheDisassemblerBesideNvccIsUsed) {
  write_script("nvdisasm",
               "printf '%s\\n' .text.k: '//## File \"a.cu\", line 7' '/*0*/ MOV R1, R2 ;' "
               "'/*1*/ S2R R4, SR_TID.X ;' '/*2*/ STG.E [R4], R1 ;'");
  const std::string log = run_nvcc(toolkit, request)->log;
  EXPECT_THAT(instructions_an_operation(log)["k"], testing::ElementsAre(std::pair(7, 3.0)));
}

TEST_F(NvccTest, AFailedListingIsToldAndNotCached) {
  write_script("nvdisasm", "echo 'too new'; exit 1");
  const NvccAnswer answer = run_nvcc(toolkit, request).value();
  EXPECT_THAT(answer.log, HasSubstr("run 1"));
  EXPECT_EQ(answer.listing_failure.value_or(Error{}).message, "nvdisasm failed: too new");
  EXPECT_THAT(run_nvcc(toolkit, request)->log, HasSubstr("run 2"));
}

TEST_F(NvccTest, TheRealNvccReportsRegistersAndIsCached) {
  const std::optional<Toolkit> installed = find_toolkit();
  if (!installed || installed->nvcc.empty()) GTEST_SKIP() << "no nvcc is installed";
  write("a.cu", "#include \"my sizes.h\"\n__global__ void fill(int* p) { *p = sizeof(TEXT); }");
  request.options.defines = {"TEXT=\"a, b\""};
  const std::string log = run_nvcc(*installed, request).value().log;
  EXPECT_THAT(log, AllOf(HasSubstr("_Z4fillPi"), HasSubstr("registers")));
  request.time_limit = {};
  EXPECT_EQ(run_nvcc(*installed, request).value().log, log);
}

}  // namespace
}  // namespace warpsight
