#include "tests/support/daemon/every_call.h"

#include <google/protobuf/text_format.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "gpugraph/v1/archive_service.pb.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/timed_model.h"

namespace gpugraph::test {
namespace {

constexpr char kEveryKind[] = R"(
buffers:
  - {name: x, type: f32, count: 16}
  - {name: pinned, type: f32, count: 16, memory: host}
  - {name: array, type: f32, shape: [4, 4], memory: array}
  - {name: scratch, type: f32, count: 16, memory: graph}
variables: [{name: a, value: 2}]
conditions: [{name: c}]
nodes:
  - {name: take, alloc: scratch}
  - {name: set, kernel: {function: fill, args: [a, scratch]}}
  - {name: copy, memcpy: {from: scratch, to: pinned}}
  - {name: tile, memcpy: {from: pinned, to: array}}
  - {name: give, free: scratch}
  - {name: clear, memset: {buffer: x}}
  - {name: ask, kernel: {function: set_if_less, args: [x, 1, c]}}
  - {name: maybe, if: {condition: c, then: [{name: in, child: [{name: idle, empty: {}}]}]}}
  - {name: mark, record: done}
  - {name: hold, wait: done}
  - {name: tick, host: {}})";

std::string AsText(const google::protobuf::Message& message) {
  std::string text;
  google::protobuf::TextFormat::PrintToString(message, &text);
  return text;
}

}  // namespace

std::vector<const google::protobuf::MethodDescriptor*> AllMethods() {
  std::vector<const google::protobuf::MethodDescriptor*> methods;
  for (const auto* request :
       {v1::ListDevicesRequest::descriptor(), v1::GetUsageRequest::descriptor(),
        v1::GetSummaryRequest::descriptor(), v1::UploadSnapshotRequest::descriptor(),
        v1::FeedProgramRequest::descriptor(), v1::LoadCapsuleRequest::descriptor()}) {
    const google::protobuf::ServiceDescriptor& service = *request->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) methods.push_back(service.method(i));
  }
  return methods;
}

std::vector<SampleCall> EveryCall(const std::string& device) {
  const bool gpu = device != "cpu";
  const std::string module = "module { name: 'm' source: '__global__ void k(float* x) {}' }";
  const std::string content =
      "content: '" + absl::CEscape(RecordingOf({{.layers = 1, .launches = 1}})) + "'";
  const std::string recording = "{ " + content + " }";
  std::vector<SampleCall> calls = {
      {"ListDevices", ""},
      {"SelectDevice", "requirements { min_warp_size: 64 }"},
      {"CreateContext", "context_id: 'sample' device: '" + device + "'"},
      {"RenewContext", "name: '@'"},
      {"LoadCapsule",
       "parent: '@' capsule { gpugraph_capsule_version: 1 nodes {} snapshot { info { name: 'held' "
       "} "
       "nodes { id: 1 name: 'idle' kind: NODE_KIND_EMPTY } } }"},
      {"ReplayCapsule", "name: '@/graphs/held' find_nan: true twice: true"},
      {"StepCapsule", "name: '@/graphs/held'"},
      {"ResetCapsule", "name: '@/graphs/held'"},
      {"DeleteGraph", "name: '@/graphs/held'"},
      {"CreateBuffer", "parent: '@' buffer { name: 'b' type: DATA_TYPE_U8 count: 8 }"},
      {"WriteBuffer", "name: '@/buffers/b' data: 'text'"},
      {"ReadBuffer", "name: '@/buffers/b'"},
      {"DeleteBuffer", "name: '@/buffers/b'"},
      {"CheckModule", "parent: '@' " + module, gpu},
      {"CreateModule", "parent: '@' " + module, gpu},
      {"ListModules", "parent: '@'"},
      {"CreateGraph", "parent: '@' graph { " + AsText(Yaml(kEveryKind)) + " }"},
      {"EditGraph",
       "name: '@/graphs/g' edits { add_nodes { nodes { name: 'own' kernel { module: 'm' "
       "function: 'k' block { x: 1 } args { buffer { buffer: 'x' } } } } } }",
       gpu},
      {"InstantiateGraph", "name: '@/graphs/g' upload: true"},
      {"CloneGraph", "name: '@/graphs/g' graph_id: 'twin'"},
      {"EditGraph", "name: '@/graphs/twin' edits { remove_node: 'tile' }"},
      {"LaunchGraph", "launch { graph: '@/graphs/g' request_id: 'first' }"},
      {"StreamLaunches",
       "launch { graph: '@/graphs/g' variables { name: 'a' value { real: 3 } } }"},
      {"GetLaunch", "parent: '@' request_id: 'first'"},
      {"ProfileGraph", "name: '@/graphs/g' launches: 2 include_timeline: true"},
      {"ListBuffers", "parent: '@'"},
      {"GetUsage", "name: '@'"},
      {"TrimGraphMemory", "name: '@'"},
      {"GetSummary", "snapshot { graph: '@/graphs/g' }"},
      {"GetSnapshot", "snapshot { graph: '@/graphs/g' }"},
      {"GetNode", "snapshot { graph: '@/graphs/g' } node: 'copy'"},
      {"GetProfile", "snapshot { graph: '@/graphs/g' } include_timeline: true"},
      {"WatchGraphs", "", false},  // it never ends, so it is cancelled
      {"CheckGraph", "snapshot { graph: '@/graphs/g' }"},
      {"DiffGraphs", "before { graph: 'g' } after { graph: 'twin' min_revision: 2 }"},
      {"GetRecordingProfile", "recording " + recording},
      {"GetRecordingMemory", "recording " + recording},
      {"DiffRecordings", "before " + recording + " after " + recording},
      {"DeleteGraph", "name: '@/graphs/twin'"},
      {"DeleteModule", "name: '@/modules/m'", false},
      {"EditGraph",
       "name: '@/graphs/g' edits { add_nodes { nodes { name: 'bad' kernel { function: 'fault' } } "
       "} }"},
      {"LaunchGraph", "launch { graph: '@/graphs/g' mode: LAUNCH_MODE_TRAIL }", false},
      {"UploadSnapshot",
       "graph_id: 'kept' saved { gpugraph_snapshot_version: 1 snapshot { nodes { id: 1 name: "
       "'idle' kind: NODE_KIND_EMPTY } } }"},
      {"GetSnapshot", "snapshot { graph: 'archive/kept' }"},
      {"SetLaunchCount", "name: 'archive/kept' launch_count: 3"},
      {"DeleteSnapshot", "name: 'archive/kept'"},
      {"FeedProgram", "start { uid: 'run' command: 'fed' } lines { end {} }"},
      {"UploadProgram", "program_id: 'sent' " + content},
      {"ListPrograms", ""},
      {"GetProgram", "name: 'programs/fed'"},
      {"CheckProgram", "name: 'programs/sent'"},
      {"ReadProgram", "name: 'programs/sent'"},
      {"ProfileProgram", "name: 'programs/fed'", false},
      {"DeleteProgram", "name: 'programs/fed'"},
      {"DeleteProgram", "name: 'programs/sent'"},
      {"GetContext", "name: '@'"},
      {"ListContexts", ""},
      {"ListGraphs", ""},
      {"DeleteContext", "name: '@' discard_post_mortem: true"},
  };
  for (SampleCall& call : calls) absl::StrReplaceAll({{"@", kSampleContext}}, &call.request);
  return calls;
}

RawReply CallRaw(const std::shared_ptr<grpc::Channel>& channel, const SampleCall& call) {
  const auto methods = AllMethods();
  const auto& method =
      **std::ranges::find_if(methods, [&](auto* known) { return known->name() == call.method; });
  const std::unique_ptr<google::protobuf::Message> request(
      google::protobuf::MessageFactory::generated_factory()
          ->GetPrototype(method.input_type())
          ->New());
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(call.request, request.get()));
  return CallRaw(channel, absl::StrCat("/", method.service()->full_name(), "/", method.name()),
                 request->SerializeAsString());
}

RawReply CallRaw(const std::shared_ptr<grpc::Channel>& channel, const std::string& path,
                 const std::string& request_bytes) {
  const grpc::Slice slice(request_bytes);
  // On the wire, every kind of call is a stream.
  grpc::ClientContext context;
  grpc::CompletionQueue queue;
  const auto completes = [&] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  const auto stream = grpc::GenericStub(channel).PrepareCall(&context, path, &queue);
  stream->StartCall(&queue);
  completes();
  stream->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &queue);
  completes();
  RawReply reply;
  for (grpc::ByteBuffer message; stream->Read(&message, &queue), completes();) {
    grpc::Slice whole;
    message.DumpToSingleSlice(&whole);
    reply.bytes.append(whole.begin(), whole.end());
    if (absl::StrContains(path, "/Watch")) context.TryCancel();
  }
  stream->Finish(&reply.status, &queue);
  completes();
  return reply;
}

}  // namespace gpugraph::test
