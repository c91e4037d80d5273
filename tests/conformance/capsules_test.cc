// Capsules in a daemon: loading them, running them, and taking them apart.
#include "client/cpp/capsule.h"
#include "core/capsule/divergence.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/daemon/made_capsule.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// `wide` takes three pieces, and `odd` ends within a word.
constexpr char kEveryPart[] = R"(
buffers:
  - {name: wide, type: f32, count: 600000}
  - {name: odd, type: u8, data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
  - {name: i, type: i32, count: 1}
  - {name: seen, type: i32, count: 2}
  - {name: pinned, type: f32, count: 4, memory: host}
  - {name: scratch, type: f32, count: 4, memory: graph}
conditions: [{name: more, default: 1}, {name: which}]
nodes:
  - {name: ramp, kernel: {function: iota, args: [wide]}}
  - {name: take, alloc: scratch, after: [ramp]}
  - {name: part, memcpy: {from: "wide[4:8]", to: scratch}}
  - {name: out, memcpy: {from: scratch, to: pinned}}
  - {name: give, free: scratch}
  - {name: bump, kernel: {function: increment, args: [odd]}, after: [give]}
  - name: loop
    after: [bump]
    while:
      condition: more
      body:
        - {name: pick, kernel: {function: set_condition, args: [i, which]}}
        - name: choose
          switch:
            condition: which
            cases:
              - [{name: case0, kernel: {function: increment, args: ["seen[0]"]}}]
              - [{name: case1, kernel: {function: increment, args: ["seen[1]"]}}]
        - {name: step, kernel: {function: increment, args: [i]}, after: [choose]}
        - {name: again, kernel: {function: set_if_less, args: [i, 3, more]}})";

class Capsules : public OnDevice {
 protected:
  MadeCapsule Made(const std::string& yaml, int earlier_launches = 0) const {
    return MadeCapsule::OfRun(yaml, device(), earlier_launches);
  }
  absl::StatusOr<client::Capsule> Load(const MadeCapsule& made, const client::Context& into) const {
    return client::Capsule::Load(into,
                                 CapsuleFile::Open(folder_.Write("c", made.FileBytes())).value());
  }
  absl::StatusOr<client::Capsule> Load(const MadeCapsule& made) const {
    return Load(made, context());
  }
  // Each as its severity's number, its node and its message.
  std::vector<std::string> NansOf(const MadeCapsule& made) const {
    const v1::ReplayCapsuleResponse replay = Load(made).value().Replay({.find_nan = true}).value();
    EXPECT_TRUE(replay.matches());
    EXPECT_THAT(replay.report().skipped(), IsEmpty());
    std::vector<std::string> texts;
    for (const v1::Finding& one : replay.report().findings()) {
      texts.push_back(absl::StrCat(one.severity(), " ", one.nodes(0), ": ", one.message()));
    }
    return texts;
  }

  TempDir folder_;
};
GG_ON_DEVICES(Capsules, "cpu", "cuda");

TEST_P(Capsules, EndAsTheirProgramsDidInEveryModeAndCanBePutBack) {
  ASSERT_OK_AND_ASSIGN(const client::Capsule capsule, Load(Made(kEveryPart)));
  for (const auto mode : {v1::LAUNCH_MODE_UNSPECIFIED, v1::LAUNCH_MODE_TRAIL}) {
    ASSERT_OK_AND_ASSIGN(const auto replay,
                         capsule.Replay({.find_nan = true, .twice = true, .mode = mode}));
    EXPECT_TRUE(replay.matches());
    EXPECT_EQ(replay.compared_regions(), 5);
    EXPECT_EQ(replay.report().ShortDebugString(), "");
    EXPECT_THAT(Read("pinned"), ElementsAre(4, 5, 6, 7));
  }
  ASSERT_OK(capsule.graph().TimeLaunches({.launches = 2}));
  EXPECT_EQ(Read<uint8_t>("odd").back(), 14);
  ASSERT_OK(capsule.Reset());
  EXPECT_EQ(Read<uint8_t>("odd").back(), 11);
  EXPECT_EQ(Read("wide").back(), 0);
}

TEST_P(Capsules, ARealOneOfVersion1RunsWhereItsCodeDoes) {
  ASSERT_OK_AND_ASSIGN(const CapsuleFile file,
                       CapsuleFile::Open(DataPath("formats/capsule_v1/loop_sm90.capsule")));
  const auto capsule = client::Capsule::Load(context(), file);
  if (!on_gpu() || context().device().capabilities().compute_capability().major() != 9) {
    EXPECT_THAT(capsule, FailsWith(absl::StatusCode::kFailedPrecondition, "cannot run them"));
    return;
  }
  ASSERT_OK_AND_ASSIGN(const auto replay, capsule.value().Replay({.find_nan = true}));
  EXPECT_TRUE(replay.matches());
  EXPECT_THAT(replay.report().findings().at(0).message(), HasSubstr("`Descend_1`, in pass 5"));
}

TEST_P(Capsules, SayWhichRegionEndsOtherwise) {
  MadeCapsule made = Made(kMakesNan);
  made.index.mutable_regions(1)->set_end_checksum(1);
  made.index.add_doubts("A doubt.");
  ASSERT_OK_AND_ASSIGN(const auto replay, Load(made)->Replay());
  EXPECT_FALSE(replay.matches());
  EXPECT_THAT(replay.different_regions(), ElementsAre(made.index.regions(1).name()));
  EXPECT_THAT(replay.doubts(), testing::Contains("A doubt."));
}

TEST_P(Capsules, StepThroughLoopsAndStopBeforeOrAfterANode) {
  ASSERT_OK_AND_ASSIGN(const client::Capsule capsule, Load(Made(kEveryPart)));
  EXPECT_EQ(capsule.Step({})->checksums_size(), 4 + 4 + 4 + 3);
  EXPECT_THAT(Read<int32_t>("seen"), ElementsAre(1, 1));
  v1::StepCapsuleRequest request;
  request.set_node("case1");
  ASSERT_OK_AND_ASSIGN(const auto after, capsule.Step(request));
  EXPECT_EQ(after.pass(), 2);
  ASSERT_EQ(after.operands_size(), 1);
  EXPECT_EQ(
      after.operands(0).ShortDebugString(),
      "buffer: \"seen\" offset: 4 size_bytes: 4 argument: 1 type: DATA_TYPE_I32 changed: true");
  request.set_before(true);
  ASSERT_OK(capsule.Step(request));
  EXPECT_THAT(Read<int32_t>("seen"), ElementsAre(1, 0));
  request.set_node("nobody");
  EXPECT_THAT(capsule.Step(request), FailsWith(absl::StatusCode::kNotFound, "no node"));
}

TEST_P(Capsules, TheFirstNanIsFoundInAnyLaunchEvenWhereItIsWrittenOverItself) {
  const auto birth =
      AllOf(HasSubstr("1 bad: "), HasSubstr("2 f32 values"), HasSubstr("2 infinities"));
  EXPECT_THAT(NansOf(Made(kMakesNan)),
              ElementsAre(AllOf(birth, HasSubstr("argument, which `grow`"))));
  EXPECT_THAT(NansOf(Made(kMakesNan, /*earlier_launches=*/2)), ElementsAre(birth));
}

TEST_P(Capsules, ANanFromOutsideIsToldFromOneThatVanishesAndInfinitiesAreNone) {
  const std::string buffers = R"(
buffers:
  - {name: mask, type: f16, data: [-.inf, 0, -.inf]}
  - {name: given, type: f16, data: [1, .nan, 2]}
  - {name: t, type: f16, count: 3}
  - {name: out, type: f16, count: 3}
nodes:
  - {name: masked, kernel: {function: add, args: [mask, mask, t]}})";
  EXPECT_THAT(NansOf(Made(buffers)), IsEmpty());
  const std::string vanishing = buffers + R"(
  - {name: zero, kernel: {function: scale, args: [0, t]}}
  - {name: hide, kernel: {function: fill, args: [1, t]}})";
  EXPECT_THAT(NansOf(Made(vanishing)),
              ElementsAre(AllOf(HasSubstr("3 zero: "), HasSubstr("No result keeps it"))));
  EXPECT_THAT(
      NansOf(Made(vanishing + "\n  - {name: use, kernel: {function: add, args: [t, given, out]}}")),
      ElementsAre(AllOf(HasSubstr("1 use: "), HasSubstr("came from outside the graph"),
                        HasSubstr("2nd argument")),
                  HasSubstr("3 zero: ")));
}

TEST_P(Capsules, ASearchThatRunsOutOfTimeSaysSo) {
  ASSERT_OK_AND_ASSIGN(const client::Capsule capsule, Load(Made(R"(
      buffers: [{name: n, type: i32, count: 1}]
      conditions: [{name: go, default: 1}]
      nodes: [{name: loop, while: {condition: go, max_passes: 9, body: [{name: nap, kernel: {function: sleep, args: [20000]}}]}}])")));
  v1::StepCapsuleRequest request;
  request.mutable_timeout()->set_nanos(50'000'000);
  EXPECT_TRUE(capsule.Step(request)->cut_short());
}

TEST_P(Capsules, AFaultNamesItsNodeKeepsTheNanBeforeItAndHarmsNoOtherContext) {
  const client::Graph bystander = Build(kMakesNan);
  ASSERT_OK_AND_ASSIGN(const auto own, SharedDaemon().CreateContext({.device = device()}));
  ASSERT_OK_AND_ASSIGN(const client::Capsule capsule,
                       Load(Made(absl::StrCat(kMakesNan,
                                              "\n  - {name: crash, kernel: {function: "
                                              "fault}, after: [total]}")),
                            own));
  EXPECT_EQ(DetailOf(capsule.Replay({.find_nan = true}).status(), Detail::kNode), "crash");
  ASSERT_OK_AND_ASSIGN(const v1::CheckReport report, capsule.graph().Check());
  EXPECT_EQ(report.findings(0).code() + " " + report.findings(1).code(), "first-nan fault");
  EXPECT_OK(bystander.Launch());
}

TEST_P(Capsules, AreRefusedWholeWhenDamagedAndLeaveNothing) {
  const MadeCapsule whole = Made(kEveryPart);
  const auto expect = [&](const std::function<void(MadeCapsule&)>& change, absl::StatusCode code,
                          const char* text) {
    MadeCapsule made = whole;
    change(made);
    EXPECT_THAT(Load(made), FailsWith(code, text));
    EXPECT_THAT(*context().ListBuffers(), IsEmpty());
  };
  using enum absl::StatusCode;
  expect([](auto& made) { made.data[made.data.size() / 2] ^= 1; }, kInvalidArgument, "damaged");
  expect([](auto& made) { made.data.pop_back(); }, kInvalidArgument, "cut short");
  expect([](auto& made) { made.data += made.data; }, kInvalidArgument, "more pieces");
  expect([](auto& made) { made.index.mutable_regions(0)->set_start_checksum(1); }, kInvalidArgument,
         "checksum");
  expect([](auto& made) { made.index.set_gpugraph_capsule_version(2); }, kInvalidArgument,
         "version 2");
  expect(
      [](auto& made) {
        auto& copy = *made.index.mutable_snapshot()->mutable_nodes(3)->mutable_memcpy();
        copy.mutable_destination()->mutable_memory()->set_offset(4);
      },
      kInvalidArgument, "outside its memory");
  expect([](auto& made) { made.index.add_modules()->set_architecture(35); }, kFailedPrecondition,
         "compute capability 3.5");
  const auto add_region = [](MadeCapsule& made, uint64_t address, uint64_t size) {
    v1::CapsuleRegion& region = *made.index.add_regions();
    region.set_name("more");
    region.set_memory(v1::MEMORY_KIND_DEVICE);
    region.set_address(address);
    region.set_size_bytes(size);
  };
  expect([&](auto& made) { add_region(made, 1 << 30, uint64_t{1} << 43); }, kResourceExhausted,
         "has only");
  expect([&](auto& made) { add_region(made, uint64_t{1} << 56, 8); }, kFailedPrecondition,
         "needs the addresses");
  EXPECT_TRUE(Load(whole)->Replay()->matches());
}

TEST_P(Capsules, MoveWhereNoPointerInMemoryForbidsIt) {
  MadeCapsule made = Made(kMakesNan);
  made.index.mutable_regions(0)->set_address(uint64_t{1} << 56);
  EXPECT_TRUE(Load(made)->Replay()->matches());
}

TEST_P(Capsules, NeedAContextOfTheirOwnAndCannotBeChanged) {
  const MadeCapsule made = Made(kMakesNan);
  ASSERT_OK_AND_ASSIGN(const client::Capsule capsule, Load(made));
  const auto refused = [](const char* text) {
    return FailsWith(absl::StatusCode::kFailedPrecondition, text);
  };
  EXPECT_THAT(Load(made), refused("holds nothing else"));
  EXPECT_THAT(capsule.graph().SetEnabled("bad", false), refused("is a capsule"));
  EXPECT_THAT(capsule.graph().Clone("twin"), refused("is a capsule"));
  EXPECT_THAT(context().OpenBuffer("x")->Delete(), refused("uses `x`"));
  const Daemon small({"--max-context-memory", "40"});
  EXPECT_THAT(Load(made, *small.client->CreateContext({.device = device()})),
              FailsWith(absl::StatusCode::kResourceExhausted, "--max-context-memory"));
}

// A device that computes wrongly in the runs that have an x in the pattern.
class UnreliableRunner final : public capsule::Runner {
 public:
  UnreliableRunner(const client::Capsule& sound, const client::Context& sound_context,
                   const client::Capsule& wrong, const client::Context& wrong_context,
                   const std::string& name, std::string wrong_runs)
      : capsules_{&sound, &wrong},
        contexts_{&sound_context, &wrong_context},
        wrong_runs_(std::move(wrong_runs)) {
    label = name;
  }

  absl::StatusOr<v1::StepCapsuleResponse> Step(v1::StepCapsuleRequest request) override {
    wrong_ = wrong_runs_[runs_++ % wrong_runs_.size()] == 'x';
    return capsules_[wrong_]->Step(std::move(request));
  }
  absl::StatusOr<std::string> Read(const v1::Operand& operand) override {
    return contexts_[wrong_]
        ->OpenBuffer(operand.buffer())
        ->ReadBytes(operand.offset(), operand.size_bytes());
  }

 private:
  const client::Capsule* capsules_[2];
  const client::Context* contexts_[2];
  const std::string wrong_runs_;
  size_t runs_ = 0;
  bool wrong_ = false;
};

TEST_P(Capsules, AKernelThatVariesIsToldFromADeviceThatDisagrees) {
  const auto scaled_by = [&](const char* factor) {
    return Made(absl::StrCat(R"(
      buffers: [{name: x, type: f32, count: 4}]
      nodes:
        - {name: ramp, kernel: {function: iota, args: [x]}}
        - {name: odd, kernel: {function: scale, args: [)",
                             factor, R"(, x]}}
        - {name: later, kernel: {function: increment, args: [x]}})"));
  };
  const MadeCapsule made = scaled_by("2");
  ASSERT_OK_AND_ASSIGN(const auto other, SharedDaemon().CreateContext({.device = device()}));
  ASSERT_OK_AND_ASSIGN(const client::Capsule sound, Load(made));
  ASSERT_OK_AND_ASSIGN(const client::Capsule wrong, Load(scaled_by("2.5"), other));
  const auto compare = [&](const char* first_runs, const char* second_runs) {
    UnreliableRunner first(sound, context(), wrong, other, "A", first_runs);
    UnreliableRunner second(sound, context(), wrong, other, "B", second_runs ? second_runs : "");
    const auto report =
        capsule::FindDivergence(made.index.snapshot(), first, second_runs ? &second : nullptr)
            .value();
    return report.findings().empty() ? "" : report.findings(0).message();
  };
  EXPECT_EQ(compare(".", "."), "");
  EXPECT_THAT(compare(".x", nullptr),
              AllOf(HasSubstr("`odd` is the first"), HasSubstr("not deterministic"),
                    HasSubstr("3 of 4 f32 values differ, by up to 1.5 where the largest is 6")));
  EXPECT_THAT(compare(".x", "x."), HasSubstr("on both devices"));
  EXPECT_THAT(compare(".", "x"), HasSubstr("between A and B, each of which agrees with itself"));
  EXPECT_THAT(compare(".", "x..."), HasSubstr("Suspect B"));
  EXPECT_THAT(compare("x...", "."), HasSubstr("Suspect A"));
}

}  // namespace
}  // namespace gpugraph::test
