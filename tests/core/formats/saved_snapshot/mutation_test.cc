// Whatever the check lets through, every analysis must get through.
#include <random>

#include "core/analysis/checks/checks.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/fold/fold.h"
#include "core/analysis/profile/profile.h"
#include "core/formats/outline/outline.h"
#include "core/formats/picture/picture.h"
#include "core/formats/trace/trace.h"
#include "core/snapshot/summary.h"
#include "tests/core/formats/saved_snapshot/samples.h"
#include "tests/support/random_graph.h"

namespace gpugraph::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class Mutator {
 public:
  explicit Mutator(std::mt19937_64& random) : random_(random) {}

  // Changes one field, set or not, of one message at any depth.
  void Mutate(Message& root) {
    std::vector<Message*> messages;
    Collect(root, messages);
    Message& message = *messages[Below(messages.size())];
    const auto& type = *message.GetDescriptor();
    const FieldDescriptor* field = type.field(Below(type.field_count()));
    if (Below(8) == 0) return message.GetReflection()->ClearField(&message, field);
    field->is_repeated() ? MutateList(message, field) : MutateValue(message, field);
  }

 private:
  int Below(size_t bound) { return random_() % bound; }

  uint64_t Number() { return Below(3) != 0 ? Below(12) : (uint64_t{2} << Below(64)) - Below(2); }

  static void Collect(Message& message, std::vector<Message*>& messages) {
    messages.push_back(&message);
    const auto& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) Collect(*reflection.MutableMessage(&message, field), messages);
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
        Collect(*reflection.MutableRepeatedMessage(&message, field, i), messages);
      }
    }
  }

  void MutateList(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    const int size = reflection.FieldSize(message, field);
    if (size > 0 && Below(2) == 0) {
      reflection.SwapElements(&message, field, Below(size), size - 1);
      if (Below(2) == 0) reflection.RemoveLast(&message, field);
    } else if (field->message_type() != nullptr) {
      Message& added = *reflection.AddMessage(&message, field);
      if (size > 0) added.CopyFrom(reflection.GetRepeatedMessage(message, field, Below(size)));
    } else if (size > 0 && field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) {
      reflection.SetRepeatedUInt32(&message, field, Below(size), Number());
    } else if (size > 0 && field->cpp_type() == FieldDescriptor::CPPTYPE_UINT64) {
      reflection.SetRepeatedUInt64(&message, field, Below(size), Number());
    }
  }

  void MutateValue(Message& message, const FieldDescriptor* field) {
    const auto& reflection = *message.GetReflection();
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_UINT32:
        return reflection.SetUInt32(&message, field, Number());
      case FieldDescriptor::CPPTYPE_UINT64:
        return reflection.SetUInt64(&message, field, Number());
      case FieldDescriptor::CPPTYPE_INT32:
        return reflection.SetInt32(&message, field, Number());
      case FieldDescriptor::CPPTYPE_INT64:
        return reflection.SetInt64(&message, field, Number());
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return reflection.SetDouble(&message, field, 1.0 / Below(3));
      case FieldDescriptor::CPPTYPE_BOOL:
        return reflection.SetBool(&message, field, !reflection.GetBool(message, field));
      case FieldDescriptor::CPPTYPE_ENUM:
        return reflection.SetEnumValue(&message, field,
                                       Below(field->enum_type()->value_count() + 1));
      case FieldDescriptor::CPPTYPE_STRING: {
        // Names move from field to field, so that they come to mean something else.
        std::string was = reflection.GetString(message, field);
        return reflection.SetString(&message, field, std::exchange(last_text_, std::move(was)));
      }
      default:
        reflection.MutableMessage(&message, field);
    }
  }

  std::mt19937_64& random_;
  std::string last_text_;
};

void AnalyseEverything(const v1::SavedSnapshot& saved, const v1::Snapshot& original) {
  const v1::Snapshot& snapshot = saved.snapshot();
  EXPECT_EQ(Summarize(snapshot).total_nodes(), snapshot.nodes_size());
  const Structure structure(snapshot);
  int folded = 0;
  for (const FoldedScope& scope : Fold(structure)) folded += scope.order.size();
  EXPECT_EQ(folded, snapshot.nodes_size());
  EXPECT_NE(DiffText(DiffSnapshots(original, snapshot)), "");
  EXPECT_NE(DiffText(DiffSnapshots(snapshot, snapshot)), "");
  EXPECT_NE(ProfileText(ComputeProfile(snapshot, saved.timeline())), "");
  EXPECT_NE(ChromeTrace(snapshot, saved.timeline()), "");
  EXPECT_NE(OutlineText(snapshot) + ListingText(snapshot), "");
  EXPECT_NE(DrawPicture(snapshot, RunChecks(snapshot), {.buffers = true}).dot, "");
}

// --gtest_shuffle with --gtest_repeat tries other seeds.
TEST(SavedSnapshot, NoMutantThatPassesBreaksAnAnalysis) {
  const bool shuffled = GTEST_FLAG_GET(shuffle);
  std::mt19937_64 random(shuffled ? testing::UnitTest::GetInstance()->random_seed() : 0);
  std::vector<v1::SavedSnapshot> samples = SavedSamples();
  std::erase_if(samples, [](const auto& saved) { return saved.snapshot().nodes_size() > 100; });
  for (int i = 0; i < 10; ++i) {
    samples.push_back(SavedWithTimeline(
        ValueOrFail(PlanOffline(RandomGraph(random, RandomGraphOptions::Everything())))));
  }
  Mutator mutator(random);
  int passed = 0;
  int refused = 0;
  for (const v1::SavedSnapshot& sample : samples) {
    ASSERT_OK(CheckSavedSnapshot(sample));
    // Mutations that pass pile up.
    v1::SavedSnapshot current = sample;
    for (int round = 0; round < 100; ++round) {
      v1::SavedSnapshot mutant = current;
      for (int i = 0; i < 3; ++i) mutator.Mutate(mutant);
      if (!CheckSavedSnapshot(mutant).ok()) {
        ++refused;
        continue;
      }
      ++passed;
      AnalyseEverything(mutant, sample.snapshot());
      current = std::move(mutant);
    }
  }
  EXPECT_GT(passed, 500);
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace gpugraph::test
