// The real NVRTC in its sandbox, which needs no GPU.
#include "core/device/cuda/compiler.h"

#include <cuda.h>
#include <elf.h>

#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "core/base/file.h"
#include "core/device/cuda/source_lines.h"
#include "tests/support/paths.h"
#include "tests/support/status.h"

namespace gpugraph::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using enum absl::StatusCode;

constexpr char kPlainKernel[] = "__global__ void k(float* x) { *x = 1; }";

// It has 10^`powers` tokens once its macros are expanded.
std::string Swollen(int powers) {
  std::string source = "#define M0 +x\n";
  for (int i = 1; i <= powers; ++i) {
    absl::StrAppend(&source, "#define M", i);
    for (int copy = 0; copy < 10; ++copy) absl::StrAppend(&source, " M", i - 1);
    source += "\n";
  }
  return absl::StrCat(source, "__global__ void k(int x, int* y) { *y = M", powers, "; }");
}

class Compiler : public testing::Test {
 protected:
  void SetUp() override {
    device_.mutable_cuda_version()->set_major(CUDA_VERSION / 1000);
    device_.mutable_capabilities()->mutable_compute_capability()->set_major(9);
    const absl::Status status = Compile(kPlainKernel).status();
    if (status.message() == "NVRTC is not installed.") GTEST_SKIP() << status.message();
    ASSERT_OK(status);
  }

  absl::StatusOr<cuda::Compiled> Compile(const std::string& source,
                                         const std::vector<std::string>& options = {}) {
    spec_.set_name("m");
    spec_.set_source(source);
    *spec_.mutable_options() = {options.begin(), options.end()};
    return cuda::Compile(spec_, device_, limits_, log_);
  }

  v1::Device device_;
  v1::ModuleSpec spec_;
  cuda::CompileLimits limits_;
  std::string log_;
};

TEST_F(Compiler, EachInstructionHasTheLineOfItsOwnKernelInTheUsersFile) {
  spec_.mutable_location()->set_file("graphs/my solver.yaml");
  spec_.mutable_location()->set_line(10);
  ASSERT_OK_AND_ASSIGN(const cuda::Compiled compiled, Compile(R"(#include <cuda_fp16.h>
      __device__ void put(float* x) { x[threadIdx.x] = 1; }
      extern "C" __global__ void first(float* x) {
        put(x);
      }
      extern "C" __global__ void second(__half* x) {
        atomicAdd(x + threadIdx.x, __hmul(x[0], x[1]));
      })",
                                                              {cuda::WithLines(spec_).options(0)}));
  const cuda::SourceLines lines(compiled.cubin, cuda::SourceName(spec_));
  const auto lines_of = [&](const std::string& symbol) {
    std::set<uint32_t> found;
    for (uint64_t offset = 0; offset < 4096; offset += 16)
      found.insert(lines.LineOf(symbol, offset));
    return found;
  };
  EXPECT_THAT(lines_of("first"), testing::ElementsAre(0, 11, 12, 14));
  EXPECT_THAT(lines_of("second"), testing::ElementsAre(0, 15, 16, 17));
  EXPECT_EQ(lines.LineOf("first", 0), 12);
  EXPECT_EQ(cuda::SourceLines(Compile(kPlainKernel)->cubin, "m").LineOf("_Z1kPf", 0), 0);
}

TEST_F(Compiler, GivesACubinWarningsTemplatesAndParameters) {
  spec_.add_templates("t<int>");
  ASSERT_OK_AND_ASSIGN(const cuda::Compiled compiled, Compile(R"(
      template <typename T> __global__ void t(T* x) { int unused; }
      extern "C" __global__ void c(const float* x, double y) {})",
                                                              {"--split-compile=2"}));
  EXPECT_THAT(compiled.cubin, StartsWith(ELFMAG));
  EXPECT_THAT(log_, HasSubstr("unused"));
  EXPECT_EQ(compiled.template_names.at("_Z1tIiEvPT_"), "t<int>");
  const auto parameters = cuda::AskForParameters(spec_, device_, limits_, {"c"}).at("c");
  ASSERT_EQ(parameters.size(), 2);
  EXPECT_EQ(parameters[0].kind(), v1::PARAMETER_KIND_CONST_POINTER);
  EXPECT_EQ(parameters[1].type(), v1::DATA_TYPE_F64);
}

TEST_F(Compiler, AnNvrtcFromBeforeConditionalNodesCompilesAllElse) {
  constexpr char kSetter[] =
      "__global__ void k(cudaGraphConditionalHandle h) { cudaGraphSetConditional(h, 1); }";
  EXPECT_OK(Compile(kSetter)) << log_;

  const char* old = std::getenv("OLD_NVRTC_FOLDER");
  if (old == nullptr) GTEST_SKIP() << "It needs OLD_NVRTC_FOLDER, with NVRTC 12.0 to 12.2.";
  const char* was = std::getenv("LD_LIBRARY_PATH");
  const absl::Cleanup restore = [path = std::string(was == nullptr ? "" : was)] {
    setenv("LD_LIBRARY_PATH", path.c_str(), /*overwrite=*/1);
  };
  setenv("LD_LIBRARY_PATH", absl::StrCat(old, ":", was == nullptr ? old : was).c_str(),
         /*overwrite=*/1);
  device_.mutable_cuda_version()->set_major(12);
  ASSERT_OK_AND_ASSIGN(const auto compiled, Compile("extern \"C\" __global__ void c(double y) {}"));
  EXPECT_THAT(compiled.cubin, StartsWith(ELFMAG));
  EXPECT_EQ(cuda::AskForParameters(spec_, device_, limits_, {"c"}).at("c").size(), 1);
  EXPECT_FALSE(Compile(kSetter).ok());
  EXPECT_THAT(log_, HasSubstr("needs NVRTC 12.3 or later"));
}

TEST_F(Compiler, IncludesTheToolkitsHeaders) {
  EXPECT_OK(Compile(R"(
      #include <cooperative_groups.h>
      #include <cuda_fp16.h>
      #include <cuda/std/limits>
      __global__ void k(__half* x) {
        cooperative_groups::this_thread_block().sync();
        *x = __float2half(cuda::std::numeric_limits<float>::epsilon());
      })"))
      << log_;
}

TEST_F(Compiler, TheUsualStandardHeadersWorkAndOthersGetAdvice) {
  EXPECT_OK(Compile(R"(
      #include <cstdint>
      #include <stdint.h>
      #include <assert.h>
      #include <cstdio>
      #include <cmath>
      #include <cfloat>
      #include <climits>
      #include <cstddef>
      #include <limits>
      #include <cuda_bf16.h>
      #include <cooperative_groups.h>
      __global__ void k(std::uint32_t* x, int64_t n, std::size_t m, float y) {
        static_assert(FLT_MAX == std::numeric_limits<float>::max() && DBL_MIN == std::numeric_limits<double>::min());
        assert(n < INT_MAX);
        std::printf("%f", std::sqrt(y) + sqrtf(y) + std::numeric_limits<float>::epsilon());
      })"))
      << log_;
  for (const char* header : {"cassert", "assert.h", "climits", "cstddef", "cstdint", "cstdio"}) {
    EXPECT_OK(Compile(absl::StrCat("#include <", header, ">\n__global__ void k() {}"))) << log_;
  }
  EXPECT_OK(Compile(ReadFile(ExamplePath("solver/relax.cu"), 1 << 20).value())) << log_;
  const auto parameters = cuda::AskForParameters(spec_, device_, limits_, {"relax"}).at("relax");
  EXPECT_EQ(parameters.at(0).declaration(), "System");
  EXPECT_FALSE(Compile("#include <vector>").ok());
  EXPECT_THAT(log_, HasSubstr("only the CUDA toolkit's headers"));
}

TEST_F(Compiler, ReadsNoOtherFile) {
  const TempDir folder;
  const std::string secret = folder.Write("secret.h", "open sesame\n");
  const std::string up = "../../../../../../../../..";
  const std::pair<std::string, std::vector<std::string>> attempts[] = {
      {"#include \"" + secret + "\"", {}},
      {"#include <" + up + secret + ">", {}},
      {"#include <crt/" + up + secret + ">", {}},
      {"#include <secret.h>", {"-I" + folder.path().string()}},
      {kPlainKernel, {"--pre-include=" + secret}},
      {"#line 1 \"" + secret + "\"\noops", {}},
      {"__global__ void k() { asm(\".include \\\"" + secret + "\\\"\"); }", {}},
  };
  for (const auto& [source, options] : attempts) {
    EXPECT_EQ(Compile(source, options).status().code(), kInvalidArgument) << source;
    EXPECT_THAT(log_, HasSubstr("error")) << source;
    EXPECT_THAT(log_, Not(HasSubstr("sesame"))) << source;
  }
}

TEST_F(Compiler, CannotTellWhetherAFileExists) {
  const TempDir folder;
  const std::string path = folder.path() / "secret.h";
  const std::string source = absl::StrReplaceAll(
      "#if __has_include(\"@\")\n#error found\n#endif\n#include \"@\"", {{"@", path}});
  EXPECT_FALSE(Compile(source).ok());
  const std::string while_absent = log_;
  folder.Write("secret.h", "");
  EXPECT_FALSE(Compile(source).ok());
  EXPECT_EQ(log_, while_absent);
}

TEST_F(Compiler, WritesNoFile) {
  const TempDir folder;
  const std::string path = folder.path();
  Compile(kPlainKernel, {"--time=" + path + "/times"}).IgnoreError();
  Compile(kPlainKernel, {"--fdevice-time-trace=" + path + "/trace"}).IgnoreError();
  Compile("#include <cuda_fp16.h>", {"--create-pch=" + path + "/header"}).IgnoreError();
  EXPECT_TRUE(std::filesystem::is_empty(path));
}

TEST_F(Compiler, StopsAtItsTimeLimit) {
  limits_.time = absl::Milliseconds(200);
  EXPECT_THAT(Compile(Swollen(9)), FailsWith(kResourceExhausted, "200ms (--max-compile-time)"));
}

TEST_F(Compiler, StopsAtItsMemoryLimit) {
  limits_.memory_bytes = 256 << 20;
  EXPECT_OK(Compile(kPlainKernel));
  std::string doubled = "x";
  for (int i = 0; i < 30; ++i) doubled = absl::StrCat("TWICE(", doubled, ")");
  for (const std::string& source : {"#define JOIN(x) x##x\n#define TWICE(x) JOIN(x)\n" + doubled,
                                    std::string("__device__ char big[1 << 30] = {1};")}) {
    EXPECT_THAT(Compile(source), FailsWith(kResourceExhausted, "(--max-compile-memory)")) << log_;
  }
}

TEST_F(Compiler, ALogIsAlwaysUtf8) {
  EXPECT_FALSE(Compile(R"(static_assert(false, "\xff\xfe");)").ok());
  EXPECT_THAT(log_, HasSubstr("static assertion"));
  EXPECT_THAT(log_, Not(HasSubstr("\xff")));
}

}  // namespace
}  // namespace gpugraph::test
