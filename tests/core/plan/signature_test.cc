// What a kernel takes, from its source or its symbol, and the accesses that follow from that.

#include "core/model/signature.h"

#include "absl/strings/str_join.h"
#include "core/base/data_type.h"
#include "core/model/describe.h"
#include "core/model/footprint.h"
#include "core/plan/offline_plan.h"
#include "tests/core/plan/planning.h"

namespace gpugraph::test {
namespace {

using ::testing::ElementsAre;

// Such as "const f32*, i32", with "?" for a type that is not one of ours.
template <typename Parameters>
std::string Shapes(const Parameters& parameters) {
  return absl::StrJoin(parameters, ", ", [](std::string* out, const v1::KernelParameter& each) {
    const bool constant = each.kind() == v1::PARAMETER_KIND_CONST_POINTER;
    absl::StrAppend(out, constant ? "const " : "",
                    SizeOf(each.type()) == 0 ? "?" : TypeName(each.type()),
                    constant || each.kind() == v1::PARAMETER_KIND_POINTER ? "*" : "");
  });
}

TEST(Signature, ReadsParameterLists) {
  for (const auto& [list, shapes] : {
           std::pair("void", ""),
           std::pair("const float* __restrict__ x, float const *y, double* const z",
                     "const f32*, const f32*, f64*"),
           std::pair("unsigned n, long long m, unsigned char c, std::size_t s, short h = 1",
                     "u32, i64, u8, u64, i16"),
           std::pair("const int x[], const float** rows, float4* v", "const i32*, ?*, ?*"),
           std::pair("Pair<int, float*> p, void (*f)(int, int)", "?, ?"),
           std::pair("const Pair<int, int>* in, Pair<const int, int> *out", "const ?*, ?*"),
       }) {
    EXPECT_EQ(Shapes(ParseParameters(list)), shapes) << list;
  }
}

TEST(Signature, ReadsSymbols) {
  const v1::KernelSignature scale = SignatureOfSymbol("_ZN2ns5scaleIfEEvPKT_PS1_i");
  EXPECT_EQ(scale.name(), "ns::scale<float>");
  EXPECT_EQ(Shapes(scale.parameters()), "const f32*, f32*, i32");
  EXPECT_EQ(SignatureOfSymbol("plain").name(), "plain");
  EXPECT_EQ(Shapes(ParametersOfProbe("_Z5probeIFvPKdjEE").value()), "const f64*, u32");
}

TEST(Signature, ScansSource) {
  constexpr char kSource[] = R"cuda(
    // __global__ void retired(int n);
    __device__ const char* kPattern = "/*";
    extern "C" __global__ void __launch_bounds__(256, 2) blur(const float* in, /* w, h */
                                                              float* out) {}
    __global__ void twice(int n) {}
    __global__ void twice(float x) {}
    __global__ void cut(int n)cuda";
  EXPECT_THAT(ScanKernelNames(kSource), ElementsAre("blur", "twice", "twice"));
  EXPECT_EQ(Shapes(ScanParameters(kSource, "blur").value()), "const f32*, f32*");
  EXPECT_FALSE(ScanParameters(kSource, "twice").has_value());
  EXPECT_FALSE(ScanParameters(kSource, "retired").has_value());
}

Lines AccessesOfCall(const std::string& declared) {
  const absl::StatusOr<v1::Snapshot> plan = PlanOffline(SpecWith(
      R"pb(
        modules { name: "mine" source: "__global__ void blur(const float* in, float* out) {}" }
        nodes { name: "a"
                kernel { module: "mine" function: "blur"
                         block { x: 32 }
                         args { buffer { buffer: "x" } }
                         args { buffer { buffer: "y" begin: 8 } }
      )pb" +
      declared + "}}"));
  if (!plan.ok()) return {plan.status().ToString()};
  Lines lines;
  for (const v1::Access& access : plan->nodes(0).accesses()) {
    lines.push_back(absl::StrCat(access.guessed() ? "maybe " : "",
                                 Writes(access) ? "writes " : "reads ",
                                 AccessText(access, &plan->buffers(0))));
  }
  return lines;
}

TEST(Signature, GuidesTheGuessWhereAccessesAreNotDeclared) {
  EXPECT_THAT(AccessesOfCall(""), ElementsAre("maybe reads x[0:64]", "maybe writes y[8:64]"));
  EXPECT_THAT(AccessesOfCall("writes {buffer: 'y' begin: 8 end: 9}"),
              ElementsAre("writes y[8:9]", "maybe reads x[0:64]"));
}

}  // namespace
}  // namespace gpugraph::test
