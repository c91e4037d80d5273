#include "server/contexts/workspace/resources.h"

#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/base/uid.h"
#include "server/records/list_page.h"

namespace gpugraph {
namespace {

std::string CodeOf(v1::ModuleSpec spec) {
  spec.clear_location();
  return spec.SerializeAsString();
}

absl::Status NameTaken(absl::string_view what, const std::string& id, absl::string_view advice) {
  return With(absl::AlreadyExistsError(
                  absl::StrCat("The context already has a ", what, " ", Quote(id), ".", advice)),
              Detail::kField, "name");
}

}  // namespace

Resources::Resources(ContextRecord& record, WorkerLink& worker)
    : record_(record),
      worker_(worker),
      catalog_{record.device()},
      quota_(record.limits().context_memory_bytes) {}

absl::Status Resources::CreateBuffer(const v1::BufferSpec& spec, v1::Buffer& created) {
  const std::string& id = spec.name();
  internal::WorkerRequest request;
  GG_ASSIGN_OR_RETURN(*request.mutable_create_buffer(), DescribeBuffer(spec));
  if (spec.memory() == v1::MEMORY_KIND_GRAPH) {
    return InvalidField("memory", "Graph memory belongs to one graph. Declare ", Quote(id),
                        " in that graph's spec.");
  }
  if (buffers_.contains(id)) return NameTaken("buffer", id, "");
  if (buffers_.size() >= record_.limits().buffers) {
    return PastLimit("The context is at its limit of " + Count(buffers_.size(), "buffer"),
                     "--max-buffers");
  }
  GG_RETURN_IF_ERROR_IN(quota_.CheckRoomFor(request.create_buffer().size_bytes()), "count");
  GG_RETURN_IF_ERROR_IN(worker_.Call(request), "count");
  quota_.Take(request.create_buffer().size_bytes());
  created = Register(request.create_buffer(), spec.shape());

  absl::Status written = Write(id, 0, spec.data());
  if (!written.ok()) DeleteBuffer(id).IgnoreError();
  return written;
}

const v1::Buffer& Resources::Register(const v1::SnapshotBuffer& described,
                                      const google::protobuf::RepeatedField<uint64_t>& shape) {
  const std::string& id = described.name();
  record_.CountBuffer(1, described.size_bytes());
  catalog_.buffers[id] = described;
  v1::Buffer& buffer = buffers_[id];
  buffer.set_name(ChildName(record_.name(), kBuffers, id));
  buffer.set_uid(record_.NewChildUid());
  buffer.set_size_bytes(described.size_bytes());
  v1::BufferSpec& declared = *buffer.mutable_spec();
  declared.set_name(id);
  declared.set_type(described.type());
  declared.set_count(described.size_bytes() / SizeOf(described.type()));
  declared.set_memory(described.memory());
  *declared.mutable_shape() = shape;
  return buffer;
}

void Resources::Adopt(const v1::SnapshotBuffer& region) {
  v1::SnapshotBuffer described;
  described.set_name(region.name());
  described.set_memory(region.memory());
  described.set_type(SizeOf(region.type()) == 0 ? v1::DATA_TYPE_U8 : region.type());
  described.set_size_bytes(region.size_bytes());
  Register(described, {});
}

void Resources::ListBuffers(const v1::ListBuffersRequest& request,
                            v1::ListBuffersResponse& response) const {
  ListPage page(request, response);
  for (auto at = buffers_.upper_bound(request.page_token()); at != buffers_.end(); ++at) {
    if (!page.Offer(at->first, *response.mutable_buffers(), [&] { return at->second; })) break;
  }
}

absl::StatusOr<const v1::Buffer*> Resources::FindBuffer(const std::string& id) const {
  if (const auto found = buffers_.find(id); found != buffers_.end()) return &found->second;
  return With(absl::NotFoundError(
                  absl::StrCat("There is no buffer ", Quote(id), ".", DidYouMeanKey(id, buffers_))),
              Detail::kField, "name");
}

absl::Status Resources::CheckBufferIs(const std::string& id, absl::string_view uid) const {
  GG_ASSIGN_OR_RETURN(const v1::Buffer* buffer, FindBuffer(id));
  return InField("name", CheckUid(buffer->name(), buffer->uid(), uid));
}

absl::Status Resources::DeleteBuffer(const std::string& id) {
  GG_ASSIGN_OR_RETURN(const v1::Buffer* buffer, FindBuffer(id));
  quota_.GiveBack(buffer->size_bytes());
  record_.CountBuffer(-1, buffer->size_bytes());
  internal::WorkerRequest request = About(id);
  request.mutable_delete_buffer();
  catalog_.buffers.erase(id);
  buffers_.erase(id);
  return worker_.Call(request);
}

absl::StatusOr<uint64_t> Resources::CheckRange(const std::string& id, uint64_t offset,
                                               std::optional<uint64_t> size) const {
  GG_ASSIGN_OR_RETURN(const v1::Buffer* buffer, FindBuffer(id));
  const uint64_t held = buffer->size_bytes();
  if (offset <= held && size.value_or(0) <= held - offset) return size.value_or(held - offset);
  return With(absl::OutOfRangeError(absl::StrCat(
                  Quote(id), " holds ", Count(held, "byte"), ", so it has no room for ",
                  Count(size.value_or(0), "byte"), " from byte ", Grouped(offset), " on.")),
              Detail::kField, "offset");
}

absl::Status Resources::Write(const std::string& id, uint64_t offset, absl::string_view data) {
  GG_RETURN_IF_ERROR(CheckRange(id, offset, data.size()).status());
  internal::WorkerRequest request = About(id);
  for (size_t done = 0; done < data.size(); done += kChunkBytes) {
    const absl::string_view chunk = data.substr(done, kChunkBytes);
    request.mutable_write()->set_offset(offset + done);
    request.mutable_write()->set_data(chunk.data(), chunk.size());
    GG_RETURN_IF_ERROR(worker_.Call(request));
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> Resources::Read(const std::string& id, uint64_t offset,
                                                  uint64_t size) {
  GG_RETURN_IF_ERROR(CheckRange(id, offset, size).status());
  internal::WorkerRequest request = About(id);
  request.mutable_read()->set_offset(offset);
  request.mutable_read()->set_size(size);
  GG_RETURN_IF_ERROR(worker_.Call(request));
  return absl::string_view(worker_.window().data(), size);
}

absl::Status Resources::CheckLoadable(const v1::ModuleSpec& spec) const {
  const uint64_t most = record_.limits().module_bytes;
  if (spec.source().size() + spec.ptx().size() + spec.cubin().size() > most) {
    return PastLimit(
        absl::StrCat("The module ", Quote(spec.name()), " is over the limit of ", ByteSize(most)),
        "--max-module-size");
  }
  GG_RETURN_IF_ERROR(CheckModuleSpec(spec));
  return RequireFeature(catalog_.device,
                        spec.has_source() ? v1::FEATURE_SOURCE_MODULES : v1::FEATURE_USER_KERNELS);
}

absl::Status Resources::CreateModule(const v1::ModuleSpec& spec, v1::Module& created) {
  GG_RETURN_IF_ERROR(CheckLoadable(spec));
  if (module_code_.contains(spec.name())) {
    return NameTaken("module", spec.name(), " Give other code another name.");
  }
  if (module_code_.size() >= record_.limits().modules) {
    return PastLimit("The context is at its limit of " + Count(module_code_.size(), "module"),
                     "--max-modules");
  }
  internal::WorkerRequest request;
  *request.mutable_load_module() = spec;
  internal::WorkerReply reply;
  GG_RETURN_IF_ERROR(worker_.CallToLoad(request, spec, reply));
  created = reply.module();
  created.set_name(ChildName(record_.name(), kModules, spec.name()));
  created.set_uid(record_.NewChildUid());
  catalog_.modules[spec.name()] = created;
  module_code_[spec.name()] = CodeOf(spec);
  return absl::OkStatus();
}

absl::Status Resources::CheckModule(const v1::ModuleSpec& spec, v1::CheckModuleResponse& response) {
  GG_RETURN_IF_ERROR(CheckLoadable(spec));
  internal::WorkerRequest request;
  *request.mutable_check_module() = spec;
  internal::WorkerReply reply;
  absl::Status status = worker_.CallToLoad(request, spec, reply);
  if (!status.ok() && !absl::IsInvalidArgument(status)) return status;
  const std::string& log = reply.module().log();
  response.set_valid(status.ok());
  response.set_log(log.empty() ? std::string(status.message()) : log);
  return absl::OkStatus();
}

void Resources::ListModules(const v1::ListModulesRequest& request,
                            v1::ListModulesResponse& response) const {
  ListPage page(request, response);
  for (auto at = module_code_.upper_bound(request.page_token()); at != module_code_.end(); ++at) {
    const auto describe = [&] { return catalog_.modules.at(at->first); };
    if (!page.Offer(at->first, *response.mutable_modules(), describe)) break;
  }
}

absl::Status Resources::CheckModuleIs(const std::string& id, absl::string_view uid) const {
  const auto found = catalog_.modules.find(id);
  if (found == catalog_.modules.end()) {
    return With(absl::NotFoundError(absl::StrCat("There is no module ", Quote(id), ".",
                                                 DidYouMeanKey(id, module_code_))),
                Detail::kField, "name");
  }
  return InField("name", CheckUid(found->second.name(), found->second.uid(), uid));
}

absl::Status Resources::DeleteModule(const std::string& id) {
  module_code_.erase(id);
  catalog_.modules.erase(id);
  internal::WorkerRequest request = About(id);
  request.mutable_delete_module();
  return worker_.Call(request);
}

absl::Status Resources::Provide(const v1::GraphSpec& spec, Added& added) {
  GG_RETURN_IF_ERROR(CheckNoRepeats(spec));
  for (int i = 0; i < spec.buffers_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(ProvideBuffer(spec.buffers(i), added), "buffers", i);
  }
  for (int i = 0; i < spec.modules_size(); ++i) {
    const v1::ModuleSpec& module = spec.modules(i);
    const auto held = module_code_.find(module.name());
    if (held != module_code_.end() && held->second == CodeOf(module)) continue;
    v1::Module created;
    GG_RETURN_IF_ERROR_IN(CreateModule(module, created), "modules", i);
    added.modules.push_back(module.name());
  }
  return absl::OkStatus();
}

absl::Status Resources::ProvideBuffer(const v1::BufferSpec& spec, Added& added) {
  if (spec.memory() == v1::MEMORY_KIND_GRAPH) return absl::OkStatus();
  if (const auto held = catalog_.buffers.find(spec.name()); held != catalog_.buffers.end()) {
    GG_ASSIGN_OR_RETURN(const v1::SnapshotBuffer wanted, DescribeBuffer(spec));
    if (spec.data().empty() && wanted.SerializeAsString() == held->second.SerializeAsString()) {
      return absl::OkStatus();
    }
    return NameTaken("buffer", spec.name(),
                     " To share it, declare it the same way and without data.");
  }
  v1::Buffer created;
  GG_RETURN_IF_ERROR(CreateBuffer(spec, created));
  added.buffers.push_back(spec.name());
  return absl::OkStatus();
}

void Resources::TakeBack(const Added& added) {
  // These fail only if the worker has gone, and its memory with it.
  for (const std::string& id : added.buffers) DeleteBuffer(id).IgnoreError();
  for (const std::string& id : added.modules) DeleteModule(id).IgnoreError();
}

absl::Status Resources::GetUsage(bool trim, v1::Usage& usage) {
  internal::WorkerRequest request;
  request.set_get_usage(trim);
  internal::WorkerReply reply;
  GG_RETURN_IF_ERROR(worker_.Call(request, reply));
  usage = reply.usage();
  return absl::OkStatus();
}

}  // namespace gpugraph
