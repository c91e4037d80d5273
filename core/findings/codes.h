// Every code that a finding can have. A test holds docs/findings.md to this table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpugraph/v1/finding.pb.h"

namespace gpugraph {

// What it takes to find one.
enum class Evidence : uint8_t { kSnapshot, kLaunch, kMeasuredLaunch, kRecording, kCapsule };

struct CodeEntry {
  std::string_view name;
  // The gravest that it can be.
  v1::Severity severity;
  Evidence evidence;
};

inline constexpr CodeEntry kCodes[] = {
    {"race", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"use-after-free", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"use-before-alloc", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"out-of-bounds", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"cycle", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"illegal-body-node", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"conditional-in-child", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"bad-launch-size", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"endless-loop", v1::SEVERITY_ERROR, Evidence::kSnapshot},
    {"stale-pointer", v1::SEVERITY_ERROR, Evidence::kRecording},
    {"capture-invalidated", v1::SEVERITY_ERROR, Evidence::kRecording},
    {"unjoined-stream", v1::SEVERITY_ERROR, Evidence::kRecording},
    {"missed-capture", v1::SEVERITY_ERROR, Evidence::kRecording},
    {"overwritten", v1::SEVERITY_ERROR, Evidence::kRecording},
    {"update-ignored", v1::SEVERITY_ERROR, Evidence::kRecording},
    {"fault", v1::SEVERITY_ERROR, Evidence::kLaunch},
    {"hang", v1::SEVERITY_ERROR, Evidence::kLaunch},
    {"undeclared-access", v1::SEVERITY_ERROR, Evidence::kMeasuredLaunch},
    {"first-nan", v1::SEVERITY_ERROR, Evidence::kCapsule},
    {"diverges", v1::SEVERITY_ERROR, Evidence::kCapsule},
    {"possible-race", v1::SEVERITY_WARNING, Evidence::kSnapshot},
    {"leak", v1::SEVERITY_WARNING, Evidence::kSnapshot},
    {"uninitialized-read", v1::SEVERITY_WARNING, Evidence::kSnapshot},
    {"condition-never-set", v1::SEVERITY_WARNING, Evidence::kSnapshot},
    {"loop-not-rearmed", v1::SEVERITY_WARNING, Evidence::kSnapshot},
    {"empty-graph", v1::SEVERITY_WARNING, Evidence::kSnapshot},
    {"frozen-argument", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"pageable-copy", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"update-failed", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"recaptured", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"idle-device", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"pool-waste", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"slower-than-eager", v1::SEVERITY_WARNING, Evidence::kRecording},
    {"redundant-edge", v1::SEVERITY_NOTE, Evidence::kSnapshot},
    {"false-dependency", v1::SEVERITY_NOTE, Evidence::kSnapshot},
    {"dead-write", v1::SEVERITY_NOTE, Evidence::kSnapshot},
    {"host-node-stall", v1::SEVERITY_NOTE, Evidence::kSnapshot},
};

// Made from a literal, which does not compile unless the table has it.
class Code {
 public:
  consteval Code(const char* name) {  // NOLINT(google-explicit-constructor)
    while (entry_->name != name) ++entry_;
  }
  explicit Code(const CodeEntry& entry) : entry_(&entry) {}

  std::string name() const { return std::string(entry_->name); }
  const CodeEntry& entry() const { return *entry_; }

 private:
  const CodeEntry* entry_ = kCodes;
};

}  // namespace gpugraph
