#include <filesystem>
#include <set>

#include "absl/strings/str_replace.h"
#include "core/base/file.h"
#include "tests/core/formats/dot_dump/dump_text.h"
#include "tests/support/model_dump.h"
#include "tests/support/paths.h"
#include "tests/support/text_proto.h"

namespace gpugraph::test {
namespace {

struct Sample {
  std::string file;
  int nodes;
  int edges;
};

void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.file; }

std::string DumpText(const std::filesystem::path& path) { return *ReadFile(path, 1 << 20); }

void ExpectReadWhole(const std::string& text, const Sample& sample) {
  const v1::Snapshot snapshot = Imported(text);
  EXPECT_EQ(snapshot.info().origin(), v1::ORIGIN_IMPORTED);
  EXPECT_EQ(snapshot.nodes_size(), sample.nodes);
  EXPECT_EQ(snapshot.edges_size(), sample.edges);
  std::set<std::string> names;
  for (const v1::SnapshotNode& node : snapshot.nodes()) {
    EXPECT_NE(node.kind(), v1::NODE_KIND_UNSPECIFIED);
    EXPECT_THAT(node.unknown_details(), testing::IsEmpty());
    EXPECT_TRUE(names.insert(node.name()).second) << node.name();
  }
  const std::string windows = "\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}});
  EXPECT_EQ(Imported(windows).DebugString(), snapshot.DebugString());
  const std::string pasted = absl::StrReplaceAll(text, {{" ", "\xC2\xA0"}});
  EXPECT_EQ(Imported(pasted).DebugString(), snapshot.DebugString());
  // If moving every address changes nothing, the snapshot holds none.
  const std::string moved = absl::StrReplaceAll(
      text, {{"0x0000000000000000", "0x0000000000000000"}, {"0x0000", "0x0123"}});
  EXPECT_EQ(Imported(moved).DebugString(), snapshot.DebugString());
}

class OwnDump : public testing::TestWithParam<Sample> {};
class MadeUpDump : public testing::TestWithParam<Sample> {};

TEST_P(OwnDump, IsReadWhole) {
  ExpectReadWhole(DumpText(DataPath("dot/" + GetParam().file)), GetParam());
}

TEST_P(MadeUpDump, IsReadWhole) {
  ExpectReadWhole(DumpText(DataPath("dot_forms/" + GetParam().file)), GetParam());
}

INSTANTIATE_TEST_SUITE_P(All, OwnDump,
                         testing::Values(Sample{"every_kind.plain.dot", 17, 11},
                                         Sample{"every_kind.verbose.dot", 17, 11},
                                         Sample{"every_kind.runtime.dot", 17, 11},
                                         Sample{"resnet50.dot", 349, 348},
                                         Sample{"llama_decode.dot", 192, 191},
                                         Sample{"llama_decode_batch8.dot", 192, 191},
                                         Sample{"two_streams.dot", 8, 7},
                                         Sample{"late_join.dot", 8, 6}));
INSTANTIATE_TEST_SUITE_P(All, MadeUpDump,
                         testing::Values(Sample{"cuda_13_2.dot", 2, 1},
                                         Sample{"reused_addresses.dot", 11, 10},
                                         Sample{"grandchild.dot", 6, 2}));

v1::Snapshot EveryKind(const std::string& flavour) {
  return Imported(DumpText(DataPath("dot/every_kind." + flavour + ".dot")));
}

TEST(EveryKind, BodiesFollowTheirContainers) {
  for (const char* flavour : {"plain", "verbose"}) {
    const v1::Snapshot snapshot = EveryKind(flavour);
    std::string listing;
    for (const v1::SnapshotNode& node : snapshot.nodes()) {
      absl::StrAppend(&listing, node.name(), " ");
      if (node.parent_id() == 0) continue;
      absl::StrAppend(&listing, "in ", node.parent_id() - 1, ".", node.body_index(), " ");
    }
    EXPECT_EQ(listing,
              "memset_0 memcpy_1 alloc_2 bump_3 bump_4 free_5 host_6 record_7 wait_8 child_9 "
              "bump_10 in 9.0 bump_11 in 9.0 empty_12 switch_13 bump_14 in 13.1 "
              "while_15 in 13.2 until_16 in 15.0 ");
    EXPECT_EQ(snapshot.nodes(13).bodies_size(), 3);
    EXPECT_EQ(snapshot.conditions_size(), 2);
  }
}

TEST(EveryKind, DriverAndRuntimeFlavoursAgree) {
  v1::Snapshot driver = EveryKind("verbose");
  v1::Snapshot runtime = EveryKind("runtime");
  for (v1::Snapshot* snapshot : {&driver, &runtime}) {
    for (v1::SnapshotNode& node : *snapshot->mutable_nodes()) node.clear_location();
  }
  EXPECT_EQ(driver.DebugString(), runtime.DebugString());
}

TEST(EveryKind, KeepsParameters) {
  const v1::Snapshot snapshot = EveryKind("verbose");
  EXPECT_EQ(snapshot.nodes(0).memset().ShortDebugString(), Parse<v1::MemsetParameters>(R"(
    memory { buffer: "region1" } value: 7 element_size: 4 width: 256 height: 1
  )")
                                                               .ShortDebugString());
  EXPECT_EQ(snapshot.nodes(1).memcpy().ShortDebugString(), Parse<v1::MemcpyParameters>(R"(
    source { memory { buffer: "region1" } pitch: 256 x_size: 256 y_size: 8 position { x_bytes: 16 } }
    destination {
      memory { buffer: "region2" } pitch: 512 x_size: 512 y_size: 16 position { y: 2 z: 1 }
    }
    extent { width_bytes: 64 height: 4 depth: 3 }
    direction: COPY_DIRECTION_DEVICE_TO_DEVICE
  )")
                                                               .ShortDebugString());
  EXPECT_EQ(snapshot.nodes(1).accesses(1).offset(), (16 + 2) * 512);
  EXPECT_EQ(snapshot.nodes(1).location().line(), 7);
  EXPECT_EQ(snapshot.nodes(3).kernel().symbol(), "_Z4bumpPii");
  EXPECT_EQ(snapshot.nodes(3).access_source(), v1::ACCESS_SOURCE_UNSPECIFIED);
  EXPECT_EQ(snapshot.nodes(5).allocation().size_bytes(), 4096);
  EXPECT_EQ(snapshot.nodes(7).event().event(), "event1");
  EXPECT_EQ(snapshot.nodes(8).event().event(), "event1");
}

TEST(EveryKind, PlainDumpGivesSizesButNoAccesses) {
  const v1::Snapshot snapshot = EveryKind("plain");
  EXPECT_EQ(snapshot.nodes(0).memset().width(), 1024);
  EXPECT_EQ(snapshot.nodes(1).memcpy().extent().width_bytes(), 768);
  EXPECT_EQ(snapshot.nodes(1).access_source(), v1::ACCESS_SOURCE_UNSPECIFIED);
  EXPECT_FALSE(snapshot.nodes(3).kernel().has_grid());
  EXPECT_THAT(snapshot.buffers(), testing::IsEmpty());
}

TEST(EveryKind, IsCutShortWhereverItIsCut) {
  const std::string text = DumpText(DataPath("dot/every_kind.verbose.dot"));
  for (size_t size = text.find('{') + 1; size < text.rfind('}'); size += 13) {
    ASSERT_THAT(ReadDotDump(text.substr(0, size), "cut.dot"),
                FailsWith(absl::StatusCode::kInvalidArgument, "cut short"))
        << size;
  }
  EXPECT_EQ(Imported(text).nodes_size(), 17) << "a failure must leave nothing in the parser";
}

TEST(ModelDump, IsAHealthyDump) { ExpectReadWhole(ModelDump(2 * kModelLayerNodes), {"", 80, 83}); }

}  // namespace
}  // namespace gpugraph::test
