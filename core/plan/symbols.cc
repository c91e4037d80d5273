#include "core/plan/symbols.h"

#include <algorithm>

#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"
#include "core/model/footprint.h"

namespace gpugraph {
namespace {

absl::StatusOr<v1::Scalar> CheckedValue(const v1::Variable& variable, v1::DataType declared) {
  const v1::Scalar& value = variable.value();
  if (value.value_case() == v1::Scalar::VALUE_NOT_SET) {
    return InvalidField("value", "The variable ", Quote(variable.name()), " needs a value.");
  }
  const v1::DataType type = declared == v1::DATA_TYPE_UNSPECIFIED ? value.type() : declared;
  if (type == v1::DATA_TYPE_UNSPECIFIED) return value;
  GG_ASSIGN_OR_RETURN_IN(v1::Scalar typed, ConvertScalar(value, type), "value");
  return typed;
}

}  // namespace

absl::Status Symbols::DeclareAll(const v1::GraphSpec& spec) {
  for (int i = 0; i < spec.buffers_size(); ++i) {
    if (spec.buffers(i).memory() != v1::MEMORY_KIND_GRAPH) continue;
    GG_RETURN_IF_ERROR_IN(Declare(spec.buffers(i)), "buffers", i);
  }
  for (int i = 0; i < spec.variables_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(Declare(spec.variables(i)), "variables", i);
  }
  for (int i = 0; i < spec.conditions_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(Declare(spec.conditions(i)), "conditions", i);
  }
  for (const auto& [name, buffer] : spec.bindings()) {
    GG_RETURN_IF_ERROR_IN(Bind(name, buffer), "bindings");
  }
  return absl::OkStatus();
}

absl::Status Symbols::CheckUnused(const std::string& name, absl::string_view what) const {
  GG_RETURN_IF_ERROR_IN(CheckName(name, what), "name");
  if (graph_memory_.contains(name) || variables_.contains(name) || conditions_.contains(name)) {
    return InvalidField("name", Quote(name), " is declared twice.");
  }
  return absl::OkStatus();
}

absl::Status Symbols::Declare(const v1::BufferSpec& graph_memory) {
  GG_ASSIGN_OR_RETURN(v1::SnapshotBuffer buffer, DescribeBuffer(graph_memory));
  if (buffer.memory() != v1::MEMORY_KIND_GRAPH) {
    return InvalidField("memory", "An edit declares only graph memory. Use CreateBuffer for ",
                        Quote(buffer.name()), ".");
  }
  GG_RETURN_IF_ERROR(CheckUnused(buffer.name(), "buffer"));
  if (UsesBuffer(buffer.name())) {
    return InvalidField("name", "The graph already uses a buffer ", Quote(buffer.name()), ".");
  }
  graph_memory_[graph_memory.name()] = std::move(buffer);
  return absl::OkStatus();
}

absl::Status Symbols::Declare(const v1::Variable& variable) {
  GG_RETURN_IF_ERROR(CheckUnused(variable.name(), "variable"));
  GG_ASSIGN_OR_RETURN(variables_[variable.name()],
                      CheckedValue(variable, v1::DATA_TYPE_UNSPECIFIED));
  return absl::OkStatus();
}

absl::Status Symbols::Declare(const v1::Condition& condition) {
  GG_RETURN_IF_ERROR(CheckUnused(condition.name(), "condition"));
  v1::Condition& kept = conditions_[condition.name()] = condition;
  kept.set_default_value(condition.default_value());
  return absl::OkStatus();
}

absl::Status Symbols::Bind(const std::string& name, const std::string& buffer) {
  const v1::SnapshotBuffer* original = FindBuffer(name);
  const v1::SnapshotBuffer* stand_in = FindBuffer(buffer);
  if (original == nullptr) return InField("name", NoSuchBuffer(name));
  if (stand_in == nullptr) return InField("buffer", NoSuchBuffer(buffer));
  if (original->memory() == v1::MEMORY_KIND_GRAPH) {
    return InvalidField("name", Quote(name), " is graph memory, which cannot be bound.");
  }
  if (original->type() != stand_in->type() || original->size_bytes() != stand_in->size_bytes() ||
      original->memory() != stand_in->memory() ||
      !std::ranges::equal(original->shape(), stand_in->shape())) {
    return InvalidField("buffer", Quote(buffer), " cannot stand in for ", Quote(name),
                        ": both must have the same type, size, shape and kind of memory.");
  }
  bindings_[name] = buffer;
  if (name == buffer) bindings_.erase(name);
  resolved_.erase(name);
  return absl::OkStatus();
}

absl::StatusOr<v1::Scalar> Symbols::Assign(const v1::Variable& variable) {
  GG_ASSIGN_OR_RETURN_IN(const v1::Scalar* old, UseVariable(variable.name()), "name");
  GG_ASSIGN_OR_RETURN(v1::Scalar value, CheckedValue(variable, old->type()));
  return variables_[variable.name()] = value;
}

const v1::SnapshotBuffer* Symbols::FindBuffer(const std::string& name) const {
  for (const auto* buffers : {&graph_memory_, &catalog_->buffers}) {
    if (buffers->empty()) continue;
    if (const auto found = buffers->find(name); found != buffers->end()) return &found->second;
  }
  return nullptr;
}

bool Symbols::UsesBuffer(const std::string& name) const {
  return used_buffers_.contains(name) || std::ranges::any_of(bindings_, [&](const auto& binding) {
           return binding.first == name || binding.second == name;
         });
}

absl::Status Symbols::NoSuchBuffer(const std::string& name) const {
  std::string hint = DidYouMeanKey(name, catalog_->buffers);
  if (hint.empty()) hint = DidYouMeanKey(name, graph_memory_);
  return Invalid("There is no buffer ", Quote(name), ".", hint);
}

absl::StatusOr<const v1::SnapshotBuffer*> Symbols::UseBuffer(const std::string& name) {
  if (const auto found = resolved_.find(name); found != resolved_.end()) return found->second;
  const auto bound = bindings_.find(name);
  const v1::SnapshotBuffer* buffer = FindBuffer(bound == bindings_.end() ? name : bound->second);
  if (buffer == nullptr) return NoSuchBuffer(name);
  if (used_buffers_.insert(buffer->name()).second) *newly_used_.add_buffers() = *buffer;
  return resolved_[name] = buffer;
}

absl::StatusOr<BufferSpan> Symbols::UseRange(const v1::BufferRange& range) {
  GG_ASSIGN_OR_RETURN(const v1::SnapshotBuffer* buffer, UseBuffer(range.buffer()));
  const uint32_t element = SizeOf(buffer->type());
  // An open range that starts past the end stands for its first element, which is out of bounds.
  const uint64_t end =
      range.has_end() ? range.end()
                      : std::max(buffer->size_bytes() / element, SaturatingAdd(range.begin(), 1));
  if (end <= range.begin()) {
    return Invalid("The range ", Printable(range.buffer()), "[", range.begin(), ":", end,
                   "] is empty. Its end must be above its start.");
  }
  return BufferSpan{buffer, SaturatingMultiply(range.begin(), element),
                    SaturatingMultiply(end - range.begin(), element)};
}

absl::StatusOr<const v1::Module*> Symbols::UseModule(const std::string& name) {
  const auto found = catalog_->modules.find(name);
  if (found == catalog_->modules.end()) {
    return Invalid("There is no module ", Quote(name), ".", DidYouMeanKey(name, catalog_->modules));
  }
  used_modules_.insert(name);
  return &found->second;
}

absl::StatusOr<const v1::Scalar*> Symbols::UseVariable(const std::string& name) const {
  const auto found = variables_.find(name);
  if (found != variables_.end()) return &found->second;
  return Invalid("There is no variable ", Quote(name), ".", DidYouMeanKey(name, variables_));
}

absl::Status Symbols::UseCondition(const std::string& name) {
  const auto found = conditions_.find(name);
  if (found == conditions_.end()) {
    return Invalid("There is no condition ", Quote(name), ".", DidYouMeanKey(name, conditions_));
  }
  if (used_conditions_.insert(name).second) *newly_used_.add_conditions() = found->second;
  return absl::OkStatus();
}

void Symbols::MoveNewlyUsedTo(v1::Snapshot& plan) {
  plan.MergeFrom(newly_used_);
  newly_used_.Clear();
}

void Symbols::Describe(v1::Snapshot& snapshot) const {
  snapshot.clear_buffers();
  snapshot.clear_variables();
  snapshot.clear_conditions();
  for (const std::string& name : used_buffers_) *snapshot.add_buffers() = *FindBuffer(name);
  for (const auto& [name, value] : variables_) {
    v1::Variable& variable = *snapshot.add_variables();
    variable.set_name(name);
    *variable.mutable_value() = value;
  }
  for (const auto& [name, condition] : conditions_) *snapshot.add_conditions() = condition;
}

}  // namespace gpugraph
