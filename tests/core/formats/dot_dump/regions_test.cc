#include "absl/strings/str_join.h"
#include "tests/core/formats/dot_dump/dump_text.h"

namespace gpugraph::test {
namespace {

constexpr uint64_t kBase = 0x7F0000000000;

std::string Set(uint64_t offset, uint64_t bytes) {
  return absl::StrFormat(
      "{MEMSET | {{dptr | pitch | value | elementSize | width | height} | {%#x | 0 | 0 | 1 | %d | "
      "1}}}",
      kBase + offset, bytes);
}

std::string CopyToHost(uint64_t from, uint64_t to, uint64_t bytes) {
  return absl::StrFormat(
      "{MEMCPY | {kind | DtoH (DEVICE to HOST PINNED)} | {{srcPtr | dstPtr} | {pitch | ptr | xsize "
      "|"
      " ysize | pitch | ptr | xsize | ysize} | {0 | %#x | 0 | 0 | 0 | %#x | 0 | 0}} | {{srcPos |"
      " {{x | 0} | {y | 0} | {z | 0}}} | {dstPos | {{x | 0} | {y | 0} | {z | 0}}} | {Extent |"
      " {{Width | %d} | {Height | 1} | {Depth | 1}}}}}",
      kBase + from, kBase + to, bytes);
}

std::string Alloc(uint64_t offset, uint64_t bytes) {
  return absl::StrFormat("{MEM_ALLOC | {{bytesize | dptr} | {%d | %#x}}}", bytes, kBase + offset);
}

std::string Free(uint64_t offset) {
  return absl::StrFormat("{MEM_FREE | {{dptr} | {%#x}}}", kBase + offset);
}

// Each access as "REGION@OFFSET".
std::string Places(const v1::Snapshot& snapshot) {
  std::vector<std::string> places;
  for (const v1::SnapshotNode& node : snapshot.nodes()) {
    for (const v1::Access& access : node.accesses()) {
      EXPECT_EQ(node.access_source(), v1::ACCESS_SOURCE_DECLARED);
      places.push_back(absl::StrCat(access.name().substr(6), "@", access.offset()));
    }
  }
  return absl::StrJoin(places, " ");
}

TEST(Regions, OverlapsShareOneAndNeighboursDoNot) {
  const v1::Snapshot snapshot =
      ImportedChain({Set(180, 20), Set(100, 50), CopyToHost(140, 0, 50), Set(200, 8)});
  EXPECT_EQ(Places(snapshot), "1@80 1@0 1@40 2@0 3@0");
  EXPECT_EQ(snapshot.buffers(1).memory(), v1::MEMORY_KIND_HOST);
  EXPECT_EQ(snapshot.nodes(2).memcpy().direction(), v1::COPY_DIRECTION_DEVICE_TO_HOST);
}

TEST(Regions, NumbersFollowTheNodesAndNotTheAddresses) {
  EXPECT_EQ(ImportedChain({Set(0, 8), Set(4096, 8)}).DebugString(),
            ImportedChain({Set(4096, 8), Set(0, 8)}).DebugString());
}

TEST(Regions, EachAllocationOfAnAddressHasItsOwn) {
  const v1::Snapshot snapshot = ImportedChain(
      {Alloc(0, 256), Set(64, 8), Free(0), Alloc(32, 64), Set(64, 8), Set(128, 8), Free(32)});
  EXPECT_EQ(Places(snapshot), "1@0 1@64 1@0 2@0 2@32 1@128 2@0");
  EXPECT_EQ(snapshot.buffers(1).memory(), v1::MEMORY_KIND_GRAPH);
  EXPECT_EQ(snapshot.buffers(1).size_bytes(), 64);
}

TEST(Regions, EdgesPairUsersWithAllocations) {
  // Declared last, the memset and the free still come before the second allocation.
  EXPECT_EQ(Places(Imported(Digraph(Cluster(1, {Alloc(0, 64), Alloc(0, 64), Set(8, 8), Free(0)},
                                            {{0, 2}, {2, 3}, {3, 1}})))),
            "1@0 2@0 1@8 1@0");
  // The memset is ordered after the first allocation only.
  EXPECT_EQ(Places(Imported(Digraph(Cluster(1, {Alloc(0, 64), Free(0), Alloc(0, 64), Set(8, 8)},
                                            {{0, 1}, {1, 2}, {0, 3}})))),
            "1@0 1@0 2@0 1@8");
  // A child takes its place in the order from its node.
  EXPECT_EQ(Places(Imported(Digraph(Cluster(1, {Alloc(0, 64), Free(0), Alloc(0, 64), "3\ngraph_2"},
                                            {{0, 3}, {3, 1}, {1, 2}}) +
                                    Cluster(2, {Set(8, 8)})))),
            "1@0 1@0 2@0 1@8");
}

TEST(Regions, AUseBeforeItsAllocationBelongsToIt) {
  EXPECT_EQ(Places(ImportedChain({Set(8, 8), Alloc(0, 64)})), "1@8 1@0");
}

TEST(Regions, MemoryAllocatedElsewhereMayBeFreedAndReused) {
  const v1::Snapshot snapshot = ImportedChain({Set(0, 8), Free(0), Alloc(0, 64), Free(0)});
  EXPECT_EQ(Places(snapshot), "1@0 1@0 2@0 2@0");
  EXPECT_NE(snapshot.buffers(0).memory(), v1::MEMORY_KIND_GRAPH);
}

TEST(Regions, ACopyOfUnknownLayoutHasUnknownAccesses) {
  const v1::Snapshot snapshot =
      ImportedChain({"{MEMCPY | {{from | bytes} | {0x00007F9C2DE00000 | 64}}}"});
  EXPECT_EQ(snapshot.nodes(0).access_source(), v1::ACCESS_SOURCE_UNSPECIFIED);
  EXPECT_THAT(snapshot.nodes(0).unknown_details(),
              testing::ElementsAre("from: (address)", "bytes: 64"));
}

}  // namespace
}  // namespace gpugraph::test
